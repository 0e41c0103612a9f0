"""The worked examples of vectors.json, against the kernels that a World runs."""

import numpy as np
import pytest
from pytest import approx

import acecs
from acecs import (
    Animation,
    Clip,
    Emitter,
    EmitterDef,
    Frame,
    Level,
    Mesh,
    Part,
    PartTransforms,
    Pose,
    Retail,
    Scene,
    ScriptTable,
    Setup,
    Static,
    TableRow,
    Transform,
    hooks,
)
from acecs.world.messages import decode
from tests.kit import VECTORS, finished, make_world, sounds

CLOSE = {"abs": VECTORS["tolerance"]}


def cases(key):
    return pytest.mark.parametrize("case", VECTORS[key], ids=lambda case: case.get("name"))


def emitter_of(case, **changes):
    return {"it": {"retail": VECTORS["emitter_defaults"] | case["emitter"] | changes}}


def load_dice(world, draws):
    table = world._state.loaded_draws
    table.count = 0
    table.extend(20)
    table.used[:] = [*draws, *[0.25] * (20 - len(draws))]


def same_rotation(left, right):
    return np.asarray(left) * np.sign(np.dot(left, right)) == approx(right, **CLOSE)


@cases("motion")
def test_motion(case):
    world = make_world(emitters=emitter_of(case))
    if "draws" in case:
        load_dice(world, case["draws"])
    owner, part = case["object"], case["part"]
    entity = world.create(Transform(owner["origin"], owner["rotation"], owner["scale"]))
    if part:
        world.add(entity, PartTransforms([part["origin"]], [part["rotation"]], [part.get("default_scale", (1, 1, 1))]))
    world.fire(entity, hooks.CreateParticle(emitter="it", part=0 if part else -1, offset=case["hook_offset"]["origin"]))
    assert world.emitters(entity)[0].anchor == approx(case["anchor"], **CLOSE)
    if moved := case.get("moved"):
        world.move(entity, moved["object"]["origin"], moved["object"]["rotation"])
        world.set_parts(entity, [moved["part"]["origin"]], [moved["part"]["rotation"]])
    for sample in case["samples"]:
        world.step(sample["age"] - world.time)
        particles, buffers = world.particles(), world.buffers()
        assert len(particles) == 1
        assert particles.position[0] == approx(sample["position"], **CLOSE)
        assert buffers.instances["position"][0] + buffers.origin == approx(sample["position"], **CLOSE)
        assert same_rotation(particles.rotation[0], sample["rotation"])
        for name in ("age", "scale", "translucency"):
            assert getattr(particles, name)[0] == approx(sample[name], **CLOSE)


def born(case, draws, **changes):
    """The pool that holds the one particle of a birth case."""
    world = make_world(emitters=emitter_of(case, **changes))
    load_dice(world, draws)
    world.create(Emitter("it"))
    return next(pool for pool in world._state.pools.members if pool.count)


@cases("birth")
def test_birth(case):
    expect, draws = case["expect"], case["draws"]
    pool = born(case, draws)
    particle, trajectory = pool.particles.array[0], pool.trajectories.array[0]
    assert 1 / particle["velocity"][3] == approx(expect["lifespan"], **CLOSE)
    assert particle["start"][:3] == approx(expect["offset"], **CLOSE)
    assert trajectory["look"] == approx([expect["start_scale"], expect["start_trans"]], **CLOSE)
    assert trajectory["look"] + trajectory["change"] == approx([expect["final_scale"], expect["final_trans"]], **CLOSE)
    a = np.array(expect["a"])
    if "direction" in expect:
        assert particle["velocity"][:3] == approx(a[0] * np.array(expect["direction"]) + (0, 0, a[2]), **CLOSE)
        assert trajectory["pull"] == approx(expect["b"], **CLOSE)
    else:
        assert particle["velocity"][:3] == approx(a, **CLOSE)
        assert trajectory["pull"] * 2 == approx(expect["b"], **CLOSE)
    swarming = born(case, draws, particle_type=5)  # Swarm keeps c' as it was drawn.
    assert swarming.waves.array[0]["amplitude"] == approx(expect["c"], **CLOSE)


@cases("birth")
def test_a_birth_uses_just_its_draws(case):
    draws = case["draws"][: case["expect"]["draws_used"]]
    particle = born(case, draws).particles.array[0]
    assert born(case, [*draws, 0.9, 0.9]).particles.array[0] == particle
    assert born(case, [*draws[:-1], 0.011]).particles.array[0] != particle


@cases("emission")
def test_emission(case):
    tick = case["ticks"][0] - case["created_at"]
    world = make_world(emitters=emitter_of(case), tick=tick)
    world.step(case["created_at"])
    entity = world.create(Transform(case.get("created_anchor", (0, 0, 0))), Emitter("it"))
    (handle,) = world.emitters(entity)
    seen, last = {"live": [], "emitted": [], "stopped": [], "exists": []}, None
    for index, time in enumerate(case["ticks"]):
        if "anchors" in case:
            world.move(entity, case["anchors"][index])
        if "in_range" in case:
            world.viewer = (0, 0, 0) if case["in_range"][index] else (500, 0, 0)
        if index == case.get("stop_before"):
            handle.stop()
        world.step(time - world.time)
        last = last or next(iter(finished(world)), None)
        values = handle.live, (last or handle).emitted, handle.stopped, handle.alive
        for column, value in zip(seen.values(), values, strict=True):
            column.append(int(value))
    assert seen | {"final_ages": approx(sorted(world.particles().age), **CLOSE)} == case["expect"]


@cases("scripts")
def test_scripts(case):
    def hook(entry):
        if "mark" in entry:
            return hooks.Sound(time=entry["t"], wave=entry["mark"])
        return hooks.CallPES(time=entry["t"], script=ids.get(entry["call"], absent), pause=entry["pause"])

    ids, absent = {name: name for name in case["scripts"]}, 0x33000001
    scripts = {name: [hook(entry) for entry in entries] for name, entries in case["scripts"].items()}
    setups = {"thing": Setup(default_script="idle")}
    world = make_world(scripts=scripts | {"idle": []}, setups=setups, tick=case["ticks"][0])
    world.step(0)
    entity = world.spawn("thing", static=case["kind"] == "static")
    plays = list(case["plays"])
    for time in case["ticks"]:
        while plays and plays[0][0] <= time:
            at, name = plays.pop(0)
            world.step(at - world.time)
            world.play(entity, name, queue=True)
        if "draws" in case:
            load_dice(world, case["draws"][world._state.objects[1].timers_made :])
        world.step(time - world.time)
    assert sounds(world) == [tuple(each) for each in case["fired"]]


@cases("tables")
def test_tables(case):
    types = {int(kind): [TableRow(threshold=t, script=s) for t, s in rows] for kind, rows in case["table"].items()}
    scripts = {row.script: [hooks.Sound(wave=row.script)] for rows in types.values() for row in rows}
    world = make_world(scripts=scripts, script_tables={"t": ScriptTable(types=types)}, setups={"thing": Setup()})
    entity = world.spawn("thing", script_table="t")
    for query in case["queries"]:
        assert world.play_type(entity, query["type"], query["intensity"]) == (query["script"] is not None)
        world.step(0.1)
        assert [wave for _, wave in sounds(world)] == ([query["script"]] if query["script"] else [])
    assert world.stats.missing == 0


@cases("ramps")
def test_ramps(case):
    ramp = hooks.Transparent(time=case["fired_at"], start=case["start"], end=case["end"], duration=case["time"])
    world = make_world(scripts={"s": [ramp]}, setups={"thing": Setup(parts=(Part(),), default_script="s")}, tick=0.125)
    entity = world.spawn("thing", static=True, translucency=case.get("floor", 0))  # Its ramps step after its scripts.
    for now, value in case["samples"]:
        world.step(now - world.time)
        assert world.parts(entity).translucency[0] == approx(value, **CLOSE)


@cases("animation")
def test_animation(case):
    def pose(frame):
        marks = (hooks.Sound(wave=h["mark"], direction=h["direction"]) for h in case["hooks"] if h["frame"] == frame)
        return Pose(parts=(Frame(origin=(frame, 0, 0)),), hooks=tuple(marks))

    world = make_world(animations={"a": Animation(frames=tuple(map(pose, range(case["frames"]))))})
    entity = world.create(PartTransforms([(0, 0, 0)]))
    world.animate(entity, Clip("a", case["low"], case["high"], case["rate"]))
    for dt, frame, fired in zip(case["steps"], case["expect"]["frame"], case["expect"]["fired"], strict=True):
        world._state.tick_length = dt
        world._engine.simulation.process(world.time + dt, world._state.tick + 1)  # One tick, of just this length.
        assert world.parts(entity).position[0, 0] == frame
        assert [wave for _, wave in sounds(world)] == fired


@cases("degrade")
def test_range_comes_from_the_degrade_table(case):
    mesh = Mesh(levels=tuple(Level(max_distance=level[2], mesh="plain") for level in case["levels"]))
    emitter = EmitterDef(mesh="m", retail=Retail(initial_particles=1))
    world = make_world(meshes={"m": mesh, "plain": Mesh()}, emitters={"it": emitter})
    world.create(Emitter("it"))
    for beyond, count in ((-0.01, 1), (0.01, 0), (-0.01, 1)):
        world.viewer = (0, case["emitter_range"] + beyond, 0)
        assert len(world.particles()) == count


@cases("statics")
def test_statics(case):
    scene = Scene(statics=(Static(setup="thing", position=case["static_origin"], cell=case["cell"]),))
    world = make_world(setups={"thing": Setup()}, scenes={case["cell"] >> 16: scene})
    (static,) = world.load_landblock(case["cell"] >> 16)
    spawned = world.spawn("thing", case["static_origin"], cell=case["cell"])
    for entity in (static, spawned):
        assert world.get(entity, acecs.Transform).position == approx(case["world"], **CLOSE)


@cases("messages")
def test_messages(case):
    expected = (case["object"], case.get("script", case.get("type")), case.get("intensity"))
    assert decode(bytes.fromhex(case["hex"])) == expected
