"""Any sequence of calls, interrupted or not, keeps the tables whole, spares a bystander, and can be undone."""

import os
import struct
from contextlib import suppress

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

import acecs
from acecs import (
    Clip,
    Collider,
    DefaultScript,
    Emitter,
    Force,
    Look,
    Pack,
    PartTransforms,
    Transform,
    Velocity,
    World,
    hooks,
)
from tests.assets.samples import ADDITIONS, MORE
from tests.content_invariants import check_content
from tests.interruptions import interrupted, press_ctrl_c
from tests.invariants import check_empty, check_tables
from tests.kit import BRAZIER, CELL_DAT, EMITTERS, NAMES, PORTAL_DAT, snapshot

FANCY = {
    "styled": {"spacing": 2, "drag": 1, "color_over_life": ["#ff0000", "#0000ff"], "duration": 3},
    "hail": {"rate": 5, "acceleration": [0, 0, -9], "collide": {"events": True}, "forces": 1, "on_hit": "burst"},
    "shell": {"burst": 2, "lifespan": 0.3, "velocity": [0, 1, 4], "on_death": "shell", "trail": "styled", "tail": 0.2},
    "homing": {"rate": 5, "seek": 9, "orbit": 90, "turbulence": True, "follow": True, "max_particles": 3},
    "band": {"rate": 20, "ribbon": True, "inherit_velocity": 0.5},
    "ray": {"rate": 2, "beam": True},
    "leaves": {"rate": [3, 9], "shape": "box", "box": 2, "wrap": True, "sway": True, "events": True, "trail": "heir"},
    "heir": {"rate": 5, "duration": 1, "rate_over_time": [2, 0], "inherit": ["color", "scale"]},
}
FILES = PORTAL_DAT, CELL_DAT, BRAZIER, ADDITIONS, *MORE
ASSETS = acecs.load(*FILES, Pack(emitters=EMITTERS | FANCY))
# Other saves of the same content: one with edits to each kind of definition, and one that has lost most of it.
EDITS = Pack(
    emitters={name: {**FANCY[name], "lifespan": 0.4, "mesh": "chip"} for name in ("styled", "hail", "band", "leaves")}
    | {"halo": {"burst": 3}, "burst": {"rate": 4}, "absent": {"rate": 3}},
    meshes={"chip": {"size": 2}},
    scripts={"burn": {"hooks": [hooks.CreateParticle(emitter="hail"), hooks.CallPES(script="burn", time=9)]}},
    animations={id: {"frames": [{"parts": [{}]}] * 2} for name, id in NAMES.items() if name.startswith("animation_")}
    | {id: ASSETS.animation(id) for id in [ASSETS.setup(NAMES["setup_portal"]).default_animation] if id},
    setups={
        "brazier": {"parts": [{"mesh": "chip"}], "default_script": "halo", "lights": [{"radius": 2}] * 2},
        "lamplighter": {},
    },
)
SAVES = [
    ASSETS,
    acecs.load(*FILES, Pack(emitters=EMITTERS | FANCY)),
    acecs.Assets([*ASSETS.sources, EDITS]),
    acecs.load(PORTAL_DAT, CELL_DAT, Pack(emitters={"stream": EMITTERS["stream"]})),
]


def named(prefix, *more):
    return st.sampled_from([id for name, id in NAMES.items() if name.startswith(prefix)] + list(more))


setups, animations = (
    named("setup_", "absent") | st.sampled_from(["brazier", "lamplighter"]),
    named("animation_", "stride", "absent"),
)
emitters = named("emitter_", *EMITTERS, "absent") | st.sampled_from(
    [*FANCY, "confetti", "whirl", "paint", "beacon", "coins"]
)
scripts = named("script_", "burn", "either", "absent") | emitters
places = st.sampled_from([(0, 0, 0), (3, -2, 1), (70, 0, 0), (400, 0, 0), (32_540, 34_660, 66)])
turns = st.sampled_from([(1, 0, 0, 0), (0.3, -1, 2, 0.5)])
picks, guids, flags, parts = st.integers(0, 99), st.integers(0, 3), st.booleans(), st.integers(-1, 7)
cells = st.sampled_from([None, None, 0, 0xA9B40100])
sprites = st.sampled_from([None, None, *(np.full((2, 3, 4), value, np.uint8) for value in (9, 99))])
looks = st.sampled_from(
    [
        None,
        Look(parts={0: "coin", 1: "chip"}),
        Look(parts={0: "shimmer", 9: "absent"}, textures=[(0, "atlas.png", "absent")]),
    ]
)
placements = st.sampled_from([None, "Default", "Resting", "RightHandCombat"])
any_hook = st.sampled_from(ASSETS.script(NAMES["script_hooks_1_to_26_unsorted"]).hooks) | st.builds(
    hooks.CreateParticle, emitter=emitters, id=st.integers(0, 2)
)
components = st.one_of(
    st.builds(Transform, places, turns),
    st.builds(PartTransforms, st.lists(places, max_size=4)),
    st.builds(DefaultScript, scripts, refire_after=st.sampled_from([None, 0, 0.3])),
    st.builds(Emitter, emitters, part=parts, linger=flags, tint=st.sampled_from([None, "#ff0000"]), mirror=flags),
    st.builds(Emitter, emitters, sprite=sprites),
    st.builds(Velocity, places, acceleration=places, angular=places, face=flags, max_speed=st.sampled_from([0, 50])),
    st.builds(Collider.plane) | st.builds(Collider.sphere, guids) | st.builds(Collider.box, guids),
    st.builds(Collider.heights, st.just([[0, 1], [2, -1]]), st.just(9)),
    st.builds(Collider.tiles, st.sampled_from([[[1]], [[1, 0, 1], [0, 1, 1]]]), st.just(2)),
    st.builds(Collider.mesh, st.just([(-9, -9, 0), (9, -9, 1), (0, 9, -1)]), st.just([(0, 1, 2)])),
    st.builds(Force.wind, st.just((1, 2, 0))) | st.builds(Force.vortex, parts, guids),
    st.builds(Force.custom, st.just(lambda positions, velocities, ages: -velocities)),
)
# Calls that take a World and an entity, to be interrupted.
interruptible = st.one_of(
    st.builds(lambda component: lambda world, entity: world.add(entity, component), components),
    st.builds(lambda script: lambda world, entity: world.play(entity, script), scripts),
    st.builds(lambda script, image: lambda world, _: world.play_at(script, (0, 0, 1), sprite=image), scripts, sprites),
    st.builds(lambda setup: lambda world, _: world.spawn_many(setup, [(0, 0), (9, 9)]), setups),
    st.builds(lambda fade: lambda world, entity: world.despawn(entity, fade), flags),
    st.builds(lambda look: lambda world, entity: world.set_state(entity, look=look), looks),
    st.just(lambda world, entity: world.prewarm(entity, 0.3)),
    st.just(lambda world, _: world.load_landblock(0xA9B4)),
    st.just(lambda world, _: world.unload_landblock(0xA9B4)),
    st.just(lambda world, _: (world.particles(), world.strips())),
    st.just(lambda world, _: world.step(0.1)),
    st.builds(lambda assets: lambda world, _: world.reload(assets), st.sampled_from(SAVES)),
)


class Calls(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.world, self.quiet = World(ASSETS), World(ASSETS)
        self.entities, self.handles, self.finished, self.saved = [], [], [], []
        for world in (self.world, self.quiet):
            self.bystander = world.spawn(NAMES["setup_portal"], (1, 1, 1))
            world.add(self.bystander, Emitter("stream"))
            # An idle World skips ticks, which would move its epoch and so its rounding.
            world.set_state(world.create(Emitter("stream")), always_in_range=True)

    def pick(self, number):
        self.entities = [entity for entity in self.entities if entity in self.world]
        return self.entities[number % len(self.entities)] if self.entities else None

    @rule(dt=st.sampled_from([0, 0.004, 1 / 60, 0.1, 0.7, 36.0]))
    def step(self, dt):
        self.world.step(dt), self.quiet.step(dt)

    @rule(setup=setups, at=places, turn=turns, guid=guids, static=flags, cell=cells, hidden=flags, look=looks)
    def spawn(self, setup, at, turn, guid, static, cell, hidden, look):
        state = {"script_table": NAMES["table"], "default_play": (5, 1), "hidden": hidden, "look": look}
        self.entities.append(self.world.spawn(setup, at, turn, guid=guid, static=static, cell=cell, **state))

    @rule(setup=setups, at=st.lists(places, max_size=20))
    def spawn_many(self, setup, at):
        self.entities += self.world.spawn_many(setup, at).tolist()

    @rule(given=st.lists(components, max_size=3, unique_by=type), guid=guids)
    def create(self, given, guid):
        self.entities.append(self.world.create(*given, guid=guid))

    @rule(script=scripts, at=places)
    def play_at(self, script, at):
        self.entities.append(self.world.play_at(script, at))

    @rule(n=picks, component=components)
    def add(self, n, component):
        self.world.add(self.pick(n), component)

    @rule(n=picks, kind=st.sampled_from([Transform, PartTransforms, DefaultScript, Emitter, Collider, Force, Velocity]))
    def remove(self, n, kind):
        self.world.remove(self.pick(n), kind)

    @rule(n=st.lists(picks, max_size=3), fade=flags)
    def despawn(self, n, fade):
        self.world.despawn_many(list(map(self.pick, n)), fade)

    @rule(n=picks, script=scripts, queue=flags, rate=st.sampled_from([0, 1, 3]), sprite=sprites)
    def play(self, n, script, queue, rate, sprite):
        self.world.play(self.pick(n), script, queue, rate=rate, sprite=sprite, target=self.pick(n + 1))

    @rule(n=picks, name=st.sampled_from(["size", "rate", "speed", "opacity"]), value=st.sampled_from([0, 0.5, 1]))
    def control(self, n, name, value):
        self.world.set_state(self.pick(n), **{name: value})

    @rule(emitter=st.sampled_from([*FANCY, "dot", "absent"]), at=st.lists(places, max_size=5))
    def burst(self, emitter, at):
        self.entities.append(self.world.burst(emitter, at, at))

    @rule(call=interruptible, n=picks, after=st.integers(0, 120), raises=flags)
    def interrupt(self, call, n, after, raises):
        world, entity, victim = self.world, self.pick(n), self.pick(n + 1)

        def reenter():
            world.stop(victim) if victim == entity else world.despawn(victim)
            with suppress(RuntimeError):
                world.parts()

        with interrupted(after, press_ctrl_c if raises else reenter):
            call(world, entity)
        if world.time != self.quiet.time:
            self.quiet.step(0.1)

    @rule()
    def save(self):
        self.no_emitter_finishes_twice()
        snapshots = self.world.snapshot(), self.quiet.snapshot()
        future = self.future(snapshots[0])
        self.saved = [*self.saved[-1:], (*snapshots, list(self.entities), list(self.finished), future)]

    def future(self, snapshot_of_now):
        """What some calls give, which are then undone."""
        world = self.world
        entity = world.spawn("brazier")
        world.play(entity, "burn"), world.play(self.pick(0), "hail"), world.step(0.3)
        meshes = [world.mesh_sources[index].definition for index in np.unique(world.particles().mesh).tolist()]
        found = world.assets, snapshot(world).tolist(), world.events(), sorted(map(hash, meshes))
        world.restore(snapshot_of_now)
        return found

    @precondition(lambda self: self.saved)
    @rule(n=picks)
    def restore(self, n):
        ours, quiet, entities, finished, future = self.saved[n % len(self.saved)]
        self.world.restore(ours), self.quiet.restore(quiet)
        self.entities, self.handles, self.finished = list(entities), [], list(finished)
        check_content(self.world)
        assert self.future(ours) == future

    @rule(quality=st.sampled_from([0.3, 1]))
    def set_quality(self, quality):
        self.world.quality = self.quiet.quality = quality

    @rule(assets=st.sampled_from(SAVES))
    def reload(self, assets):
        """The bystander's definitions are the same in every save, so its twin is never reloaded."""
        self.world.reload(assets)
        check_content(self.world)
        before = snapshot(self.world).tolist(), self.world.emitters(), self.world.stats.scripts
        self.world.reload(assets)
        assert (snapshot(self.world).tolist(), self.world.emitters(), self.world.stats.scripts) == before

    @rule(guid=guids, kind=st.sampled_from([4, 5, 81, 138]))
    def feed(self, guid, kind):
        self.world.feed(struct.pack("<3If", 0xF755, guid, kind, 0.5))
        self.world.play_type(self.world.entity(guid), kind)

    @rule(n=picks, emitter=emitters, part=parts)
    def emit(self, n, emitter, part):
        self.world.emit(self.pick(n), emitter, part=part)

    @rule(n=picks, fade=flags)
    def stop(self, n, fade):
        self.world.stop(self.pick(n), fade)

    @rule(n=picks, at=places, turn=turns, teleport=flags, cell=cells)
    def move(self, n, at, turn, teleport, cell):
        self.world.move(self.pick(n), at, turn, teleport=teleport, cell=cell)
        self.world.move_many([self.pick(n + 1)], [at])

    @rule(n=picks, origins=st.lists(places, max_size=8))
    def set_parts(self, n, origins):
        self.world.set_parts(self.pick(n), origins)

    @rule(n=picks, clips=st.lists(st.builds(Clip, animations, parts, parts, st.sampled_from([-45, 0, 30])), max_size=3))
    def animate(self, n, clips):
        self.world.animate(self.pick(n), *clips)

    @rule(n=picks, hook=any_hook)
    def fire(self, n, hook):
        self.world.fire(self.pick(n), hook)

    @rule(child=picks, parent=picks, part=parts)
    def attach(self, child, parent, part):
        try:
            self.world.attach(self.pick(child), self.pick(parent), part)
        except ValueError:
            self.world.detach(self.pick(child))

    @rule(n=picks, hidden=flags, layer=guids, frozen=flags, always=flags, aim=st.none() | places)
    def set_state(self, n, hidden, layer, frozen, always, aim):
        state = {"hidden": hidden, "frozen": frozen, "always_in_range": always, "target": aim}
        self.world.set_state(self.pick(n), layer=layer, translucency=0.2, **state)

    @rule(n=picks, look=looks, placement=placements, light=flags)
    def change_appearance(self, n, look, placement, light):
        self.world.set_state(self.pick(n), look=look, placement=placement, light=light)

    @rule(n=picks, root_motion=flags, speed=st.sampled_from([0, 1, -2]))
    def walk(self, n, root_motion, speed):
        self.world.set_state(self.pick(n), motion_table="strider", root_motion=root_motion)
        self.world.play_motion(self.pick(n), "SideStepRight", speed=speed)

    @rule(n=picks, linear=places)
    def change_velocity(self, n, linear):
        if velocity := self.world.get(self.pick(n), Velocity):
            velocity.linear = linear

    @rule(n=picks, seconds=st.sampled_from([0, 0.5, 36]))
    def prewarm(self, n, seconds):
        self.world.prewarm(self.pick(n), seconds)

    @rule(n=picks, call=st.sampled_from(["stop", "destroy", "tune"]))
    def use_handle(self, n, call):
        self.handles += self.world.emitters(self.pick(n))[:2]
        for handle in self.handles[n % 3 :: 3]:
            if call != "tune":
                getattr(handle, call)()
            elif handle.rate:
                handle.rate, handle.size, handle.tint = n, n / 50, (1, n / 99, 0)

    @rule(at=st.none() | places, cells=st.sampled_from([None, [], [0xA9B40100]]), radius=st.sampled_from([None, 0]))
    def look(self, at, cells, radius):
        for world in (self.world, self.quiet):
            world.viewer, world.visible_cells = at, cells
        self.world.stream(radius)

    @rule(load=flags)
    def landblock(self, load):
        self.world.load_landblock(0xA9B4) if load else self.world.unload_landblock(0xA9B4)

    @rule()
    def read(self):
        world = self.world
        buffers = world.buffers()
        assert len(buffers.instances) <= len(world.particles()) == world.stats.particles
        assert np.isfinite(world.strips().segments["start"]["position"]).all()
        assert np.isfinite(buffers.instances["position"]).all()
        assert np.isfinite(world.parts().position).all() and np.isfinite(world.lights().position).all()
        check_tables(world), check_content(world)

    @rule()
    def compare_bystander(self):
        assert snapshot(self.world, self.bystander).tolist() == snapshot(self.quiet, self.bystander).tolist()

    @invariant()
    def no_emitter_finishes_twice(self):
        self.finished += [event.serial for event in self.world.events() if isinstance(event, acecs.EmitterFinished)]
        assert len(set(self.finished)) == len(self.finished)

    def teardown(self):
        self.read(), self.compare_bystander()
        self.world.despawn_many([*self.entities, *(entity for entity, _ in self.world.query(Transform))])
        for handle in self.world.emitters():  # Those of faded entities.
            handle.destroy()
        self.world.step(0.1)
        check_empty(self.world)
        self.world.close(), self.quiet.close()


TestCalls = Calls.TestCase
TestCalls.settings = settings(
    max_examples=int(os.environ.get("ACECS_EXAMPLES", "25")), stateful_step_count=80, deadline=None, derandomize=True
)
