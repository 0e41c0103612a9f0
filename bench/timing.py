"""Timing one call."""

import statistics
import time
from collections.abc import Callable

Timing = tuple[str, float]  # What was timed, and its seconds.


def typical(call: Callable[[], object], seconds: float = 0.3, before: Callable[[], object] = lambda: None) -> float:
    """The median seconds of a call, over at least three runs. `before` runs ahead of each and is not timed."""
    times: list[float] = []
    deadline = time.perf_counter() + seconds
    while len(times) < 3 or time.perf_counter() < deadline:
        before()
        began = time.perf_counter()
        call()
        times.append(time.perf_counter() - began)
    return statistics.median(times)
