"""The named workloads, and what each is measured against."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from acecs import Assets
from acecs.bench import scenes
from acecs.bench.scenes import Scene

TOWN, CITY, STORM = (200, 30), (10_000, 30), (100, 10_000)  # Emitters, and live particles in each.
MOST_PARTICLES = 50_000_000


class Workload(NamedTuple):
    name: str
    build: Callable[[int | None], Scene]  # Given the number of threads.
    particles: int | None  # How many must be alive, if that is known.
    is_fountain: bool
    peer_size: tuple[int, int] | None = None  # What the peers run beside it.
    peers: Sequence[str] = ("numpy", "warp", "panda3d", "esper")
    baseline: str | None = None  # Another workload, run beside it with the peers.


def _fountain(name: str, size: tuple[int, int], **extra: int) -> Workload:
    return Workload(name, partial(scenes.fountain, *size, **extra), size[0] * size[1], True, size)


WORKLOADS = {
    each.name: each
    for each in (
        _fountain("town", TOWN),
        _fountain("city", CITY),
        _fountain("storm", STORM),
        Workload("mixed", partial(scenes.mixed, 10_000), 300_000, False, baseline="city"),
        Workload("battle", lambda threads: scenes.Battle(2000, threads).warm(200), 50_000, False, CITY, ("numpy",)),
        _fountain("idle", TOWN, idle=100_000)._replace(peers=("numpy",), baseline="town"),
        _fountain("far", TOWN, far=100_000)._replace(peers=("numpy",), baseline="town"),
        _fountain("huge", (1000, 10_000))._replace(peer_size=None, baseline="storm"),
    )
}


def choose_workloads(
    names: Sequence[str], emitters: int | None, per_emitter: int | None, effect: str | None, assets: Assets | None
) -> list[Workload]:
    if unknown := [name for name in names if name not in WORKLOADS]:
        raise ValueError(f"there is no workload {unknown[0]!r}; choose from {', '.join(WORKLOADS)}")
    chosen = [WORKLOADS[name] for name in names]
    if effect is not None and assets is not None:
        if per_emitter:
            raise ValueError("--per-emitter does not apply to --effect, which makes its own particles")
        count = emitters or TOWN[0]
        chosen.append(Workload(f"{count} x {effect}", partial(scenes.copies, assets, effect, count), None, False))
    elif emitters or per_emitter:
        size = emitters or TOWN[0], per_emitter or TOWN[1]
        if size[0] * size[1] > MOST_PARTICLES:
            raise ValueError(
                f"{size[0] * size[1]:,} particles is more than the benchmark's limit of {MOST_PARTICLES:,}"
            )
        chosen.append(_fountain("{} x {}".format(*size), size))
    return chosen or [WORKLOADS[name] for name in ("town", "city", "storm")]
