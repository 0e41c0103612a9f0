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
    Collide,
    Collider,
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
    Surface,
    Transform,
    Turbulence,
    World,
    hooks,
)
from acecs.assets import AssetId
from acecs.bench.fountain import BOUNCE, DRAG, FRAMES, GRAVITY, LIFE, SPEED, STEP, WARM_UP_STEPS, Look, grid, phases
from acecs.systems.render.atlas import soft_dot


class Scene:
    """A World, and all that a game does to it in a frame before it draws."""

    has_parts = is_flat = out_of_view = False
    least_shown = 0.9  # The share of its particles that a draw must show.

    def __init__(self, world: World) -> None:
        self.world = world

    def advance(self) -> None:
        self.world.step(STEP)

    def step(self) -> None:
        """A frame with no Renderer."""
        self.advance()
        self.world.buffers()

    def warm(self, steps: int = WARM_UP_STEPS) -> Scene:
        for _ in range(steps):
            self.advance()
        return self

    def live(self) -> int:
        return self.world.stats.particles

    def heights(self) -> NDArray[Any]:
        return self.world.particles().position[:, 1 if self.is_flat else 2]


_STYLE: dict[str, Any] = {
    "drag": DRAG,
    "color_over_life": ("#ffffff", "#ffc040", "#c03000", "#303030"),
    "scale_over_life": ((0, 1), (0.2, 1.6), (1, 2)),
    "spin_jitter": 57,
}


def _drop(look: Look, **emitters: EmitterDef) -> Pack:
    """A pack of these emitters, and of the mesh "drop"."""
    mesh = Mesh(range=200, blend="additive" if look.additive else "alpha")
    side = math.isqrt(FRAMES)
    meshes = {"drop": mesh if look.plain else replace(mesh, texture="dots", flipbook=(side, side))}
    setups = {"rock": Setup(parts=(Part(),)), "spring": Setup(default_script=next(iter(emitters)))}
    return Pack(
        meshes=meshes, textures={"dots": np.tile(soft_dot(32), (side, side, 1))}, emitters=emitters, setups=setups
    )


def fountain(
    emitters: int,
    per_emitter: int,
    threads: int | None,
    look: Look,
    *,
    idle: int = 0,
    far: int = 0,
    out_of_view: int = 0,
) -> Scene:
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
    if not look.plain:
        jet = replace(jet, **_STYLE)
    if look.forces:
        jet = replace(jet, turbulence=Turbulence(), collide=Collide(bounce=BOUNCE))
    world = World(acecs.load(_drop(look, jet=jet)), threads=threads, max_particles=2 * emitters * per_emitter + 1000)
    if look.forces:
        world.create(Transform((0, 0, -0.01)), Collider.plane())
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
    scene = Scene(world).warm()
    scene.out_of_view = bool(out_of_view)
    return scene


def _start(world: World, emitter: str, positions: NDArray[Any]) -> list[int]:
    """An emitter at each position. They start over half a second, so that they do not all give birth together."""
    entities = []
    for number, at in enumerate(positions.tolist()):
        entities.append(world.create(Transform(at), Emitter(emitter)))
        if number % (len(positions) // 30 + 1) == 0:
            world.step(STEP)
    return entities


def flat(emitters: int, threads: int | None) -> Scene:
    """A 2D game. All its particles are at one depth, so their ages decide the order."""
    puff = EmitterDef(mesh="drop", rate=30, lifespan=LIFE, flat=True, velocity=(0, 0, 1), spread=40, **_STYLE)
    scene = Scene(World(acecs.load(_drop(Look(), puff=puff)), up="-y", units_per_meter=100, threads=threads))
    scene.is_flat = True
    _start(scene.world, "puff", grid(emitters) * 40)
    return scene.warm()


def fireworks(launchers: int, threads: int | None) -> Scene:
    """Each launches a rocket a second, which bursts into 50 stars."""
    rocket = EmitterDef(mesh="drop", rate=1, lifespan_jitter=0.5, velocity=(0, 0, 9), spread=9, on_death="stars")
    stars = EmitterDef(mesh="drop", burst=50, lifespan=LIFE, velocity=(0, 0, 4), spread=180, **_STYLE)
    world = World(acecs.load(_drop(Look(), rocket=rocket, stars=stars)), threads=threads)
    _start(world, "rocket", grid(launchers))
    return Scene(world).warm(2 * WARM_UP_STEPS)


class Ribbons(Scene):
    """Entities that the host swings in circles, each with a second of ribbon behind it."""

    least_shown = 0.05  # A ribbon has only as many segments as its size on the screen needs.

    def __init__(self, count: int, threads: int | None) -> None:
        ribbon = EmitterDef(mesh="drop", ribbon=True, rate=60, velocity=(0, 0, 0.5), opacity_over_life=(1, 0))
        super().__init__(World(acecs.load(_drop(Look(plain=True), ribbon=ribbon)), threads=threads))
        self.centers = grid(count)
        self.entities = np.array(_start(self.world, "ribbon", self.centers))

    def advance(self) -> None:
        angle = 5 * self.world.time
        self.world.move_many(self.entities, np.add(self.centers, (math.sin(angle), 1 - math.cos(angle), 0)))
        super().advance()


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
    has_parts = True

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
        corners = (0, 0, 0), (0.1, 0, 0), (0, 0.1, 0), (0, 0, 0.1)
        limb = Surface(vertices=corners, triangles=((0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)), blend="opaque")
        pack = Pack(
            meshes={"limb": Mesh(surfaces=(limb,), facing="fixed")},
            emitters={"trail": EmitterDef(retail=trail), "flash": EmitterDef(burst=20, velocity=(0, 0, 3), spread=180)},
            scripts={"spell": Script(hooks=spell)},
            animations={"run": Animation(frames=tuple(poses))},
            setups={"figure": Setup(parts=(Part(mesh="limb"),) * self.PARTS, default_animation="run")},
        )
        super().__init__(World(acecs.load(pack), threads=threads))
        self.positions = grid(figures)
        self.figures = self.world.spawn_many("figure", self.positions)
        angles = phases(figures) * math.pi
        self.rotations = np.column_stack([np.cos(angles), 0 * angles, 0 * angles, np.sin(angles)])
        self.strides = np.column_stack([np.cos(2 * angles), np.sin(2 * angles), 0 * angles]) * 3 * STEP
        self.casters, self.plays = np.random.default_rng(0).permutation(self.figures).tolist(), 0

    def advance(self) -> None:
        world = self.world
        self.positions += self.strides
        world.move_many(self.figures, self.positions, self.rotations)
        while self.plays < world.time * self.PLAYS_PER_SECOND:
            world.play(self.casters[self.plays % len(self.casters)], "spell")
            self.plays += 1
        super().advance()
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
    scene = Scene(world).warm(4 * WARM_UP_STEPS)
    scene.least_shown = 0.0  # Nothing is known of it.
    return scene
