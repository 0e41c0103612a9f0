"""Work that threads share."""

from collections.abc import Callable

from acecs.jit import Struct, Table, struct
from acecs.jit.locks import free_lock


@struct
class Job(Struct):
    """Some blocks of one pool, or some other items, for one thread."""

    pool: int
    start: int
    stop: int
    row: int  # That of its first particle in the target.


@struct
class JobQueue(Struct):
    """What the threads that do a kernel's jobs have in common."""

    jobs: int  # How many are on offer.
    lock: int  # On which worker 0 sleeps. It is held at all other times.
    counters: Table[int]

    def __del__(self, free: Callable[[int], None] = free_lock) -> None:
        if self.lock:
            free(self.lock)
