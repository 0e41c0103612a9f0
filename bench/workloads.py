"""The named workloads, and what each is measured against."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from acecs import Assets
from acecs.bench import levels, scenes
from acecs.bench.fountain import Look
from acecs.bench.scenes import Scene

TOWN, CITY, STORM = (200, 30), (10_000, 30), (100, 10_000)  # Emitters, and live particles in each.
MOST_PARTICLES = 50_000_000


class Workload(NamedTuple):
    name: str
    build: Callable[[int | None], Scene]  # Given the number of threads.
    particles: int | None = None  # How many must be alive, if that is known.
    look: Look | None = None  # Of a fountain.
    peer_size: tuple[int, int] | None = None  # What the peers run beside it.
    baseline: Workload | None = None  # Another that is run beside it with the peers.


def _fountain(name: str, size: tuple[int, int], look: Look, **extra: int) -> Workload:
    return Workload(name, partial(scenes.fountain, *size, look=look, **extra), size[0] * size[1], look, size)


def named_workloads(look: Look) -> dict[str, Workload]:
    town, city, storm = _fountain("town", TOWN, look), _fountain("city", CITY, look), _fountain("storm", STORM, look)
    workloads = (
        town,
        city,
        storm,
        _fountain("forces", CITY, Look(additive=look.additive, forces=True)),
        _fountain("offscreen", CITY, look, out_of_view=True)._replace(peer_size=None, baseline=city),
        Workload("flat", partial(scenes.flat, 2000), 120_000),
        Workload("platformer", levels.Platformer, 20_000),
        Workload("children", partial(scenes.fireworks, 1000), 101_000),
        Workload("ribbons", lambda threads: scenes.Ribbons(2000, threads).warm(), 120_000),
        Workload("mixed", partial(scenes.mixed, 10_000), 300_000, baseline=city),
        Workload("battle", lambda threads: scenes.Battle(2000, threads).warm(200), 50_000),
        _fountain("idle", TOWN, look, idle=100_000)._replace(peer_size=None, baseline=town),
        _fountain("far", TOWN, look, far=100_000)._replace(peer_size=None, baseline=town),
        _fountain("huge", (1000, 10_000), look)._replace(peer_size=None, baseline=storm),
    )
    return {each.name: each for each in workloads}


def choose_workloads(
    names: Sequence[str],
    look: Look,
    emitters: int | None,
    per_emitter: int | None,
    effect: str | None,
    assets: Assets | None,
) -> list[Workload]:
    known = named_workloads(look)
    if unknown := [name for name in names if name not in known]:
        raise ValueError(f"there is no workload {unknown[0]!r}; choose from {', '.join(known)}")
    chosen = [known[name] for name in names]
    if effect is not None and assets is not None:
        if per_emitter:
            raise ValueError("--per-emitter does not apply to --effect, which makes its own particles")
        count = emitters or TOWN[0]
        chosen.append(Workload(f"{count} x {effect}", partial(scenes.copies, assets, effect, count)))
    elif emitters or per_emitter:
        size = emitters or TOWN[0], per_emitter or TOWN[1]
        if size[0] * size[1] > MOST_PARTICLES:
            raise ValueError(
                f"{size[0] * size[1]:,} particles is more than the benchmark's limit of {MOST_PARTICLES:,}"
            )
        chosen.append(_fountain("{} x {}".format(*size), size, look))
    return chosen or [known[name] for name in ("town", "city", "storm")]
