"""Times the engines of one workload in turns, so that whatever else the machine does falls on all alike."""

import gc
import time
import tracemalloc
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any

import numpy as np

import acecs
from acecs.bench.drawing import Frames, device, hidden_window, shaders_skipped
from acecs.bench.fountain import STEP, Contender, verify
from acecs.bench.peers import is_installed, make_peer, peers_for
from acecs.bench.scenes import Scene
from acecs.bench.workloads import Workload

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


def _ours(name: str, workload: Workload, scene: Scene, draws: bool) -> Entrant:
    contender = Frames(scene) if draws else scene
    live = verify(name, contender, workload.particles, workload.look)
    if isinstance(contender, Frames):
        contender.verify(name)
    return Entrant(name, contender, live)


def _rivals(workload: Workload, threads: int | None, draws: bool) -> tuple[list[Entrant], list[str]]:
    """The other entrants, and the peers that are not installed."""
    rivals, absent = [], []
    if threads != 1:
        rivals.append(_ours("acecs, 1 thread", workload, workload.build(1), draws))
    if other := workload.baseline:
        rivals.append(_ours(f"acecs on {other.name}", other, other.build(threads), draws))
    # The peers of plain particles do not draw, and that of styled ones does a frame's work.
    if workload.peer_size and workload.look and workload.look.plain != draws:
        for name in peers_for(workload.look):
            if is_installed(name):
                peer = make_peer(name, *workload.peer_size, workload.look)
                rivals.append(Entrant(name, peer, verify(name, peer, workload.particles, workload.look)))
            else:
                absent.append(name)
    return rivals, absent


def _systems(scene: Scene, contender: Contender, seconds: float) -> dict[str, float]:
    """Milliseconds a step in each system."""
    scene.world.profiling = True
    steps = len(_time_steps(contender, seconds, False)) + 1
    spent = scene.world.stats.seconds
    scene.world.profiling = False
    return {system: total * 1e3 / steps for system, total in sorted(spent.items(), key=lambda item: -item[1])}


def _build(workload: Workload, threads: int | None, draws: bool) -> tuple[Scene, int]:
    """The scene, and the bytes that it takes with a renderer or its buffers. GL's own memory is not seen."""
    tracemalloc.start()
    try:
        scene = workload.build(threads)
        contender = Frames(scene) if draws else scene
        tracemalloc.reset_peak()
        with shaders_skipped() if draws else nullcontext():
            for _ in range(4):
                contender.step()
        return scene, tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def _take_turns(entrants: list[Entrant], seconds: float) -> None:
    gc.collect()
    gc.freeze()  # Or every engine would pay to have one engine's million objects scanned.
    try:
        for _ in range(ROUNDS):
            for entrant in entrants:
                entrant.rounds.append(_time_steps(entrant.contender, seconds / 2 / ROUNDS, False))
                entrant.paced += _time_steps(entrant.contender, seconds / 2 / ROUNDS, True)
    finally:
        gc.unfreeze()


def run(
    workload: Workload, *, threads: int | None, peers: bool, draws: bool, shaders: bool, seconds: float
) -> dict[str, Any]:
    """With `draws`, a frame is a step and a draw that runs no shader. Without, it is a step and `buffers()`."""
    acecs.warm_up()
    with hidden_window() if draws else nullcontext():
        scene, peak_bytes = _build(workload, threads, draws)
        ours = _ours("acecs", workload, scene, draws)
        rivals, absent = _rivals(workload, threads, draws) if peers else ([], [])
        with shaders_skipped() if draws else nullcontext():
            _take_turns([ours, *rivals], seconds)
            systems = _systems(scene, ours.contender, seconds / 4)
        result = {
            "workload": workload.name,
            "engines": [entrant.summary() for entrant in (ours, *rivals)],
            "not_installed": absent,
            "systems_ms": systems,
            "peak_mb": peak_bytes / 1e6,
            "peak_bytes_per_particle": peak_bytes / max(ours.particles, 1),
        }
        if shaders and isinstance(ours.contender, Frames):
            result["drawing"] = {"frame_ms": ours.contender.seconds_with_shaders(seconds) * 1e3, **device()}
    return result
