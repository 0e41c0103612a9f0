"""How threads share a kernel's numbered jobs. Worker 0 offers them and waits; any other may join in at any time."""

from acecs.components.tables.jobs import Job, JobQueue
from acecs.jit import Table, append, atomic_add, atomic_read, atomic_swap, inline
from acecs.jit.locks import acquire_lock, new_held_lock, release_lock

# Rows of `JobQueue.counters`, a cache line apart. From the last on, there is a lock for each worker.
_UNCLAIMED, _UNFINISHED, _LOCKS = 0, 8, 16
_ASLEEP = 1 << 40  # Worker 0 adds this to the unfinished jobs, for whoever ends the last to wake it.
_SPINS = 60_000  # About as long as a job, or as waking a thread.
NO_JOB = -1


def prepare_queue(queue: JobQueue, workers: int) -> None:
    """Once, since no thread may ever see the counters move."""
    queue.counters.extend(_LOCKS + workers)
    queue.lock = new_held_lock()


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
    if atomic_add(queue.counters, _UNFINISHED, -1) == _ASLEEP + 1:
        release_lock(queue.lock)
    return claim(queue)


@inline
def wait_for(queue: JobQueue) -> None:
    """A thread that keeps us longer than a job may have lost its core, which spinning would only deny it."""
    for _ in range(_SPINS):
        if not atomic_read(queue.counters, _UNFINISHED):
            return
    if atomic_add(queue.counters, _UNFINISHED, _ASLEEP):
        acquire_lock(queue.lock)


@inline
def wait_for_offer(queue: JobQueue) -> None:
    """For another thread, between two sets of jobs. It gives up after the time of a few."""
    for _ in range(4 * _SPINS):
        if atomic_read(queue.counters, _UNCLAIMED) > 0:
            return


@inline
def sign_in(queue: JobQueue, worker: int) -> bool:
    """False if a thread that woke late is using this worker's scratch memory."""
    return atomic_swap(queue.counters, _LOCKS + worker, 1) == 0


@inline
def sign_out(queue: JobQueue, worker: int) -> None:
    atomic_swap(queue.counters, _LOCKS + worker, 0)


@inline
def add_job(jobs: Table[Job], pool: int, start: int, stop: int, row: int) -> None:
    index = append(jobs)
    job = jobs[index]
    job.pool, job.start, job.stop, job.row = pool, start, stop, row


@inline
def add_jobs(jobs: Table[Job], pool: int, count: int, size: int) -> None:
    for start in range(0, count, size):
        add_job(jobs, pool, start, min(start + size, count), 0)
