"""How threads share a kernel's numbered jobs. Worker 0 offers them and waits; any other may join in at any time."""

from acecs.components.tables.particles import Job, JobQueue
from acecs.jit import Table, append, atomic_add, atomic_read, atomic_swap, inline

# Rows of `JobQueue.counters`, a cache line apart. From the last on, there is a lock for each worker.
_UNCLAIMED, _UNFINISHED, _EXPECTED, _LOCKS = 0, 8, 16, 24
NO_JOB = -1


def prepare_queue(queue: JobQueue, workers: int) -> None:
    """Once, since no thread may ever see the counters move."""
    queue.counters.extend(_LOCKS + workers)


def expect_jobs(queue: JobQueue, expected: bool) -> None:
    """Say whether workers are to wait for one offer after another."""
    queue.counters[_EXPECTED] = expected


@inline
def more_expected(queue: JobQueue) -> bool:
    return atomic_read(queue.counters, _EXPECTED) != 0


@inline
def offer(queue: JobQueue, count: int) -> None:
    """A thread that claims one sees all that was written before this."""
    queue.jobs = queue.counters[_UNFINISHED] = count
    atomic_swap(queue.counters, _UNCLAIMED, count)


@inline
def claim(queue: JobQueue) -> int:
    """A job's number, or NO_JOB."""
    left = atomic_add(queue.counters, _UNCLAIMED, -1) if atomic_read(queue.counters, _UNCLAIMED) > 0 else 0
    return queue.jobs - left if left > 0 else NO_JOB


@inline
def next_job(queue: JobQueue) -> int:
    """Count one as done, and claim another."""
    atomic_add(queue.counters, _UNFINISHED, -1)
    return claim(queue)


@inline
def wait_for(queue: JobQueue) -> None:
    while atomic_read(queue.counters, _UNFINISHED):
        pass  # At most one job's time.


@inline
def sign_in(queue: JobQueue, worker: int) -> bool:
    """False if a thread that woke late is using this worker's scratch memory."""
    return atomic_swap(queue.counters, _LOCKS + worker, 1) == 0


@inline
def sign_out(queue: JobQueue, worker: int) -> None:
    atomic_swap(queue.counters, _LOCKS + worker, 0)


@inline
def add_jobs(jobs: Table[Job], number: int, count: int, shift: int, size: int) -> None:
    for start in range(0, count, size):
        index = append(jobs)
        job = jobs[index]
        job.pool, job.start, job.stop, job.shift = number, start, min(start + size, count), shift
