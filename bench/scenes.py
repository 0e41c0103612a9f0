"""The Worlds that the benchmark steps."""

import math
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

import acecs
from acecs import (
    Animation,
    Assets,
    DefaultScript,
    Emitter,
    EmitterDef,
    Frame,
    Mesh,
    Pack,
    Part,
    Pose,
    Retail,
    Script,
    Setup,
    Transform,
    World,
    hooks,
)
from acecs.assets import AssetId
from acecs.bench.fountain import GRAVITY, LIFE, SPEED, STEP, WARM_UP_STEPS, grid, phases


class Scene:
    """A World whose timed step is all that a game does before it draws."""

    def __init__(self, world: World) -> None:
        self.world = world

    def step(self) -> None:
        self.world.step(STEP)
        self.world.buffers()

    def warm(self, steps: int = WARM_UP_STEPS) -> "Scene":
        for _ in range(steps):
            self.step()
        return self

    def live(self) -> int:
        return len(self.world.buffers().instances)

    def heights(self) -> NDArray[Any]:
        buffers = self.world.buffers()
        return np.asarray(buffers.instances["position"][:, 2] + buffers.origin[2])


def fountain(emitters: int, per_emitter: int, threads: int | None, *, idle: int = 0, far: int = 0) -> Scene:
    """The common work. `idle` entities have no effect, and `far` ones have an emitter out of a still viewer's range."""
    jet = EmitterDef(
        mesh="drop",
        rate=per_emitter / LIFE,
        lifespan=LIFE,
        velocity=(0, 0, SPEED),
        spread=12,
        speed_jitter=0.2,
        acceleration=(0, 0, GRAVITY),
        scale_over_life=(1, 2),
        opacity_over_life=(1, 0),
    )
    setups = {"rock": Setup(parts=(Part(),)), "spring": Setup(default_script="jet")}
    pack = Pack(meshes={"drop": Mesh(range=200)}, emitters={"jet": jet}, setups=setups)
    world = World(acecs.load(pack), threads=threads, max_particles=2 * emitters * per_emitter + 1000)
    if far:
        world.viewer = (50, 0, 0)
    world.spawn_many("rock", grid(idle))
    world.spawn_many("spring", np.add(grid(far), (0, 500, 0)))
    handles = [world.emitters(world.create(Transform(at), Emitter("jet", rate=0)))[0] for at in grid(emitters).tolist()]
    # Neighbours start at unrelated times, as in the peers, so that a step's births are scattered through the tables.
    waves = (phases(emitters) * 64).astype(int)
    for wave in range(64):
        for index in np.flatnonzero(waves == wave):
            handles[index].rate = jet.rate
        world.step(1 / jet.rate / 64)
    return Scene(world).warm()


def mixed(emitters: int, threads: int | None) -> Scene:
    """Retail emitters of all 12 motion types, 40% parent-local, over 300 meshes. Lives, speeds and places vary."""
    common = Retail(
        birthrate=0.05, max_particles=45, lifespan=LIFE, lifespan_rand=0.5, final_scale=2, final_trans=1,
        offset_dir=(0, 0, 1), min_offset=0.1, max_offset=0.4,
        a=(0.5, 0.3, 2), min_a=0.5, b=(1, 2, -3), c=(0.5, 0.6, 0.7), min_c=0.8,
    )  # fmt: skip
    definitions = {
        f"e{n}": EmitterDef(mesh=f"m{n}", retail=replace(common, particle_type=n % 12 + 1, is_parent_local=n % 5 < 2))
        for n in range(300)
    }
    meshes = {f"m{number}": Mesh(blend="additive" if number % 3 else "alpha") for number in range(300)}
    world = World(acecs.load(Pack(meshes=meshes, emitters=definitions)), threads=threads)
    kinds = np.random.default_rng(0).integers(300, size=emitters)
    for number, at in enumerate(grid(emitters).tolist()):
        world.create(Transform(at), Emitter(f"e{kinds[number]}"))
        if number == emitters // 2:
            world.step(2 * STEP)  # These emitters give birth every other tick: half of them in each.
    return Scene(world).warm(4 * WARM_UP_STEPS)


class Battle(Scene):
    """Animated figures that the host moves every frame, and casts 1,000 spells a second on."""

    PARTS, PLAYS_PER_SECOND = 34, 1000

    def __init__(self, figures: int, threads: int | None) -> None:
        poses = [
            Pose(
                parts=tuple(Frame(origin=(math.sin(frame / 5 + n), 0, n / 17)) for n in range(self.PARTS)),
                hooks=(hooks.SoundTable(sound_type=1),) if frame == 10 else (),
            )
            for frame in range(40)
        ]
        spell = (
            hooks.CreateParticle(emitter="trail", part=20),
            hooks.Sound(time=0.1, wave=1),
            hooks.CreateParticle(time=0.3, emitter="flash", part=33),
        )
        trail = Retail(particle_type=4, max_particles=40, total_seconds=1, a=(0, 0, 1), c=(0, 1, 0), max_offset=0.2)
        pack = Pack(
            emitters={"trail": EmitterDef(retail=trail), "flash": EmitterDef(burst=20, velocity=(0, 0, 3), spread=180)},
            scripts={"spell": Script(hooks=spell)},
            animations={"run": Animation(frames=tuple(poses))},
            setups={"figure": Setup(parts=(Part(),) * self.PARTS, default_animation="run")},
        )
        super().__init__(World(acecs.load(pack), threads=threads))
        self.positions = grid(figures)
        self.figures = self.world.spawn_many("figure", self.positions)
        angles = phases(figures) * math.pi
        self.rotations = np.column_stack([np.cos(angles), 0 * angles, 0 * angles, np.sin(angles)])
        self.strides = np.column_stack([np.cos(2 * angles), np.sin(2 * angles), 0 * angles]) * 3 * STEP
        self.casters, self.plays = np.random.default_rng(0).permutation(self.figures).tolist(), 0

    def step(self) -> None:
        world = self.world
        self.positions += self.strides
        world.move_many(self.figures, self.positions, self.rotations)
        while self.plays < world.time * self.PLAYS_PER_SECOND:
            world.play(self.casters[self.plays % len(self.casters)], "spell")
            self.plays += 1
        super().step()
        world.events()


def copies(assets: Assets, effect: AssetId, count: int, threads: int | None) -> Scene:
    """A grid of the user's own effect. One that ends is replayed at once."""
    kind, effect = assets.find(effect, ("setup", "script", "emitter"))
    assets.definition(kind, effect)
    world = World(assets, threads=threads)
    for number, at in enumerate((grid(count) * 4).tolist()):
        entity = world.spawn(effect, at) if kind == "setup" else world.create(Transform(at), DefaultScript(effect))
        if script := world.get(entity, DefaultScript):
            script.refire_after = 0.0
        if number % (count // 30 + 1) == 0:
            world.step(STEP)
    return Scene(world).warm(4 * WARM_UP_STEPS)
