"""How threads share a kernel's numbered jobs. Worker 0 offers them and waits; any other may join in at any time."""

from acecs.components.tables.particles import Crew, Job
from acecs.jit import Table, append, atomic_add, atomic_read, atomic_swap, inline

# Rows of `Crew.counters`, a cache line apart. From the last on, there is a lock for each worker.
_UNCLAIMED, _UNFINISHED, _EXPECTED, _LOCKS = 0, 8, 16, 24
NO_JOB = -1


def prepare_crew(crew: Crew, workers: int) -> None:
    """Once, since no thread may ever see the counters move."""
    crew.counters.extend(_LOCKS + workers)


def expect_jobs(crew: Crew, expected: bool) -> None:
    """Say whether workers are to wait for one offer after another."""
    crew.counters[_EXPECTED] = expected


@inline
def more_expected(crew: Crew) -> bool:
    return atomic_read(crew.counters, _EXPECTED) != 0


@inline
def offer(crew: Crew, count: int) -> None:
    """A thread that claims one sees all that was written before this."""
    crew.jobs = crew.counters[_UNFINISHED] = count
    atomic_swap(crew.counters, _UNCLAIMED, count)


@inline
def claim(crew: Crew) -> int:
    """A job's number, or NO_JOB."""
    left = atomic_add(crew.counters, _UNCLAIMED, -1) if atomic_read(crew.counters, _UNCLAIMED) > 0 else 0
    return crew.jobs - left if left > 0 else NO_JOB


@inline
def next_job(crew: Crew) -> int:
    """Count one as done, and claim another."""
    atomic_add(crew.counters, _UNFINISHED, -1)
    return claim(crew)


@inline
def wait_for(crew: Crew) -> None:
    while atomic_read(crew.counters, _UNFINISHED):
        pass  # At most one job's time.


@inline
def sign_in(crew: Crew, worker: int) -> bool:
    """False if a thread that woke late is using this worker's scratch memory."""
    return atomic_swap(crew.counters, _LOCKS + worker, 1) == 0


@inline
def sign_out(crew: Crew, worker: int) -> None:
    atomic_swap(crew.counters, _LOCKS + worker, 0)


@inline
def add_jobs(jobs: Table[Job], number: int, count: int, shift: int, size: int) -> None:
    for start in range(0, count, size):
        index = append(jobs)
        job = jobs[index]
        job.pool, job.start, job.stop, job.shift = number, start, min(start + size, count), shift
