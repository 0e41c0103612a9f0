"""Any sequence of calls keeps the tables whole, leaves a bystander alone, and can be undone."""

import os
import struct

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

import acecs
from acecs import Clip, DefaultScript, Emitter, EmitterDef, Pack, PartTransforms, Transform, World, hooks
from tests.invariants import check_empty, check_tables
from tests.kit import BRAZIER, CELL_DAT, EMITTERS, NAMES, PORTAL_DAT, snapshot

STYLED = EmitterDef(spacing=2, drag=1, color_over_life=("#ff0000", "#0000ff"), duration=3)
ASSETS = acecs.load(PORTAL_DAT, CELL_DAT, BRAZIER, Pack(emitters=EMITTERS | {"styled": STYLED}))


def named(prefix, *more):
    return st.sampled_from([id for name, id in NAMES.items() if name.startswith(prefix)] + list(more))


setups, animations = named("setup_", "brazier", "absent"), named("animation_", "absent")
emitters = named("emitter_", *EMITTERS, "styled", "absent")
scripts = named("script_", "burn", "absent") | emitters
places = st.sampled_from([(0, 0, 0), (3, -2, 1), (70, 0, 0), (400, 0, 0), (32_540, 34_660, 66)])
turns = st.sampled_from([(1, 0, 0, 0), (0.3, -1, 2, 0.5)])
picks, guids, flags, parts = st.integers(0, 99), st.integers(0, 3), st.booleans(), st.integers(-1, 7)
cells = st.sampled_from([None, None, 0, 0xA9B40100])
any_hook = st.sampled_from(ASSETS.script(NAMES["script_hooks_1_to_26_unsorted"]).hooks) | st.builds(
    hooks.CreateParticle, emitter=emitters, id=st.integers(0, 2)
)
components = st.one_of(
    st.builds(Transform, places, turns),
    st.builds(PartTransforms, st.lists(places, max_size=4)),
    st.builds(DefaultScript, scripts, refire_after=st.sampled_from([None, 0, 0.3])),
    st.builds(Emitter, emitters, part=parts, linger=flags, tint=st.sampled_from([None, "#ff0000"])),
)


class Calls(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.world, self.quiet = World(ASSETS), World(ASSETS)
        self.entities, self.handles, self.finished = [], [], []
        for world in (self.world, self.quiet):
            self.bystander = world.spawn(NAMES["setup_portal"], (1, 1, 1))
            world.add(self.bystander, Emitter("stream"))

    def pick(self, number):
        self.entities = [entity for entity in self.entities if entity in self.world]
        return self.entities[number % len(self.entities)] if self.entities else None

    @rule(dt=st.sampled_from([0, 0.004, 1 / 60, 0.1, 0.7, 36.0]))
    def step(self, dt):
        self.world.step(dt), self.quiet.step(dt)

    @rule(setup=setups, at=places, turn=turns, guid=guids, static=flags, cell=cells, hidden=flags)
    def spawn(self, setup, at, turn, guid, static, cell, hidden):
        state = {"script_table": NAMES["table"], "default_play": (5, 1), "hidden": hidden}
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

    @rule(n=picks, kind=st.sampled_from([Transform, PartTransforms, DefaultScript, Emitter]))
    def remove(self, n, kind):
        self.world.remove(self.pick(n), kind)

    @rule(n=st.lists(picks, max_size=3), fade=flags)
    def despawn(self, n, fade):
        self.world.despawn_many(list(map(self.pick, n)), fade)

    @rule(n=picks, script=scripts, queue=flags, rate=st.sampled_from([0, 1, 3]))
    def play(self, n, script, queue, rate):
        self.world.play(self.pick(n), script, queue, rate=rate)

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

    @rule(n=picks, hidden=flags, layer=guids)
    def set_state(self, n, hidden, layer):
        self.world.set_state(self.pick(n), hidden=hidden, layer=layer, translucency=0.2)

    @rule(n=picks, seconds=st.sampled_from([0, 0.5, 36]))
    def prewarm(self, n, seconds):
        self.world.prewarm(self.pick(n), seconds)

    @rule(n=picks, call=st.sampled_from(["stop", "destroy", "rate"]))
    def use_handle(self, n, call):
        self.handles += self.world.emitters(self.pick(n))[:2]
        for handle in self.handles[n % 3 :: 3]:
            if call != "rate":
                getattr(handle, call)()
            elif handle.rate:
                handle.rate = n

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
        assert len(buffers.instances) == world.stats.particles
        assert np.isfinite(buffers.instances["position"]).all()
        assert np.isfinite(world.parts().position).all()
        check_tables(world)

    @rule()
    def compare_bystander(self):
        assert snapshot(self.world, self.bystander).tolist() == snapshot(self.quiet).tolist()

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
    max_examples=int(os.environ.get("ACECS_EXAMPLES", "60")), stateful_step_count=80, deadline=None, derandomize=True
)
