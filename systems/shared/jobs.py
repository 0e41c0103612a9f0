"""How threads share a kernel's numbered jobs. Worker 0 offers them and waits; any other may join in at any time."""

from acecs.jit import Struct, Table, atomic_add, atomic_read, atomic_swap, inline, struct

# Rows of `Jobs.counters`, a cache line apart. From the last on, there is a lock for each worker.
_UNCLAIMED, _UNFINISHED, _EXPECTED, _LOCKS = 0, 8, 16, 24
NO_JOB = -1


@struct
class Jobs(Struct):
    count: int
    counters: Table[int]


def prepare_jobs(jobs: Jobs, workers: int) -> None:
    """Once, since no thread may ever see the counters move."""
    jobs.counters.extend(_LOCKS + workers)


def expect_jobs(jobs: Jobs, expected: bool) -> None:
    """Say whether workers are to wait for one offer after another."""
    jobs.counters[_EXPECTED] = expected


@inline
def more_expected(jobs: Jobs) -> bool:
    return atomic_read(jobs.counters, _EXPECTED) != 0


@inline
def offer(jobs: Jobs, count: int) -> None:
    """A thread that claims one sees all that was written before this."""
    jobs.count = jobs.counters[_UNFINISHED] = count
    atomic_swap(jobs.counters, _UNCLAIMED, count)


@inline
def claim(jobs: Jobs) -> int:
    """A job's number, or NO_JOB."""
    left = atomic_add(jobs.counters, _UNCLAIMED, -1) if atomic_read(jobs.counters, _UNCLAIMED) > 0 else 0
    return jobs.count - left if left > 0 else NO_JOB


@inline
def next_job(jobs: Jobs) -> int:
    """Count one as done, and claim another."""
    atomic_add(jobs.counters, _UNFINISHED, -1)
    return claim(jobs)


@inline
def wait_for(jobs: Jobs) -> None:
    while atomic_read(jobs.counters, _UNFINISHED):
        pass  # At most one job's time.


@inline
def sign_in(jobs: Jobs, worker: int) -> bool:
    """False if a thread that woke late is using this worker's scratch memory."""
    return atomic_swap(jobs.counters, _LOCKS + worker, 1) == 0


@inline
def sign_out(jobs: Jobs, worker: int) -> None:
    atomic_swap(jobs.counters, _LOCKS + worker, 0)
