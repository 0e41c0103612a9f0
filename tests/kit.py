"""Small things that the engine's tests share."""

import json
from pathlib import Path

import numpy as np

import acecs
from acecs import EmitterDef, Pack, Retail, Script, World

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
PORTAL_DAT, CELL_DAT, BRAZIER = DATA / "synthetic_portal.dat", DATA / "synthetic_cell.dat", DATA / "brazier.toml"
VECTORS = json.loads((DATA / "vectors.json").read_text())
EXPECTED = json.loads((DATA / "expected.json").read_text())
NAMES = {name: int(id, 16) for name, id in EXPECTED["names"].items()}
TICK = 0.033334
QUARTER_TURN = (0.5**0.5, 0, 0, 0.5**0.5)  # About +Z: east becomes north.

EMITTERS = {
    "dot": EmitterDef(burst=1, lifespan=1000),
    "burst": EmitterDef(burst=10, lifespan=0.5, velocity=(0, 0, 1), spread=180),
    "stream": EmitterDef(rate=20, lifespan=1, lifespan_jitter=0.2, velocity=(0, 0, 2), spread=30, radius=0.2),
    "halo": EmitterDef(rate=10, lifespan=1, follow=True),
    "smoke": EmitterDef(
        retail=Retail(particle_type=2, birthrate=0.1, max_particles=30, lifespan=2, a=(0, 0, 1), max_offset=0.3)
    ),
}


def make_world(*sources, emitters=None, scripts=None, **rest):
    """A World with the emitters above. A script is given as a list of hooks; other keywords go to Pack or World."""
    sections = ("meshes", "textures", "setups", "animations", "script_tables", "motion_tables", "scenes")
    pack = Pack(
        emitters=EMITTERS | (emitters or {}),
        scripts={name: Script(hooks=tuple(hooks)) for name, hooks in (scripts or {}).items()},
        **{name: rest.pop(name) for name in sections if name in rest},
    )
    return World(acecs.load(*sources, pack), **rest)


def run(world, seconds, hertz=60):
    for _ in range(round(seconds * hertz)):
        world.step(1 / hertz)


def snapshot(world, entity=None):
    """One row a particle (age, position, rotation, scale, translucency), in an order that does not depend on slots."""
    p = world.particles()
    rows = np.column_stack([p.age, p.position, p.rotation, p.scale, p.translucency])
    rows = rows if entity is None else rows[p.entity == entity]
    return rows[np.lexsort(np.round(rows[:, 3::-1] + 0.000137, 3).T)]


def assert_same_particles(left, right, tolerance=1e-4):
    """Each row of one snapshot has its twin in the other."""
    assert left.shape == right.shape
    assert len(left), "there are no particles to compare"
    gaps = np.abs(left[:, None] - right[None]).max(axis=2)
    assert gaps.min(axis=0).max() <= tolerance
    assert gaps.min(axis=1).max() <= tolerance


def sounds(world):
    """(time, wave) of each sound since the last call."""
    return [(event.time, event.wave) for event in world.events() if isinstance(event, acecs.SoundEvent)]


def finished(world):
    return [event for event in world.events() if isinstance(event, acecs.EmitterFinished)]
