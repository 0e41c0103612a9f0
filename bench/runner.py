"""Times the engines of one workload in turns, so that whatever else the machine does falls on all alike."""

import gc
import time
import tracemalloc
from dataclasses import dataclass, field
from typing import Any

import numpy as np

import acecs
from acecs.bench.fountain import STEP, Contender, verify
from acecs.bench.peers import is_installed, make_peer
from acecs.bench.scenes import Scene
from acecs.bench.workloads import WORKLOADS, Workload

ROUNDS = 8


@dataclass
class Entrant:
    name: str
    contender: Contender
    particles: int
    rounds: list[list[float]] = field(default_factory=list)  # Seconds a step, back to back.
    paced: list[float] = field(default_factory=list)

    def summary(self) -> dict[str, Any]:
        # A round has as many steps with a tick as without. The median round stands for all, as others' work varies.
        mean = float(np.median([np.mean(steps) for steps in self.rounds]))
        steps, particles = np.concatenate(self.rounds), max(self.particles, 1)
        return {
            "engine": self.name,
            "particles": self.particles,
            "ns_per_particle": mean * 1e9 / particles,
            "particles_per_second": self.particles / mean,
            "mean_ms": mean * 1e3,
            "median_ms": float(np.median(steps)) * 1e3,
            "p99_ms": float(np.quantile(steps, 0.99)) * 1e3,
            "paced_ms": float(np.mean(self.paced)) * 1e3,
            "paced_ns_per_particle": float(np.mean(self.paced)) * 1e9 / particles,
            "steps": len(steps),
        }


def _time_steps(contender: Contender, seconds: float, paced: bool) -> list[float]:
    """The times of an even number of steps. Paced, each starts 1/60 s after the last, with a sleep between."""
    step, clock, times = contender.step, time.perf_counter, []
    step()  # After another engine's turn, this one finds nothing in the cache.
    deadline = clock() + seconds
    while True:
        began = clock()
        step()
        ended = clock()
        times.append(ended - began)
        if ended >= deadline and len(times) % 2 == 0:
            return times[1:-1] if paced and len(times) > 2 else times
        if paced:
            time.sleep(max(began + STEP - ended, 0.0))


def _enter(name: str, contender: Contender, expected: int | None, is_fountain: bool) -> Entrant:
    return Entrant(name, contender, verify(name, contender, expected, is_fountain))


def _rivals(workload: Workload, threads: int | None) -> tuple[list[Entrant], list[str]]:
    """The other entrants, and the peers that are not installed."""
    rivals, absent = [], []
    if threads != 1:
        rivals.append(_enter("acecs, 1 thread", workload.build(1), workload.particles, workload.is_fountain))
    if workload.baseline:
        other = WORKLOADS[workload.baseline]
        rivals.append(_enter(f"acecs on {other.name}", other.build(threads), other.particles, other.is_fountain))
    if size := workload.peer_size:
        label = "" if workload.is_fountain else " on {} x {}".format(*size)
        absent = [peer for peer in workload.peers if not is_installed(peer)]
        for peer in workload.peers:
            if peer not in absent:
                rivals.append(_enter(peer + label, make_peer(peer, *size), size[0] * size[1], True))
    return rivals, absent


def _systems(scene: Scene, seconds: float) -> dict[str, float]:
    """Milliseconds a step in each system."""
    scene.world.profiling = True
    steps = len(_time_steps(scene, seconds, False)) + 1
    spent = scene.world.stats.seconds
    scene.world.profiling = False
    return {system: total * 1e3 / steps for system, total in sorted(spent.items(), key=lambda item: -item[1])}


def run(workload: Workload, *, threads: int | None, peers: bool, render: bool, seconds: float) -> dict[str, Any]:
    acecs.warm_up()
    tracemalloc.start()
    scene = workload.build(threads)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    ours = _enter("acecs", scene, workload.particles, workload.is_fountain)
    rivals, absent = _rivals(workload, threads) if peers else ([], [])
    gc.collect()
    gc.freeze()  # Or every engine would pay to have one engine's million objects scanned.
    try:
        for _ in range(ROUNDS):
            for entrant in (ours, *rivals):
                entrant.rounds.append(_time_steps(entrant.contender, seconds / 2 / ROUNDS, False))
                entrant.paced += _time_steps(entrant.contender, seconds / 2 / ROUNDS, True)
    finally:
        gc.unfreeze()
    result = {
        "workload": workload.name,
        "engines": [entrant.summary() for entrant in (ours, *rivals)],
        "not_installed": absent,
        "systems_ms": _systems(scene, seconds / 4),
        "peak_mb": peak_bytes / 1e6,
        "peak_bytes_per_particle": peak_bytes / max(ours.particles, 1),
    }
    if render:
        from acecs.bench.drawing import time_drawing

        result["drawing"] = time_drawing(scene, seconds)
    return result
