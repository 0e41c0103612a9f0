"""The worked examples of vectors.json, against the kernels that a World runs."""

import os
import shutil
import subprocess
import sys

import numba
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
from acecs.jit import cache
from acecs.world.messages import decode
from tests.kit import ROOT, VECTORS, finished, make_world, sounds

CLOSE = {"abs": VECTORS["tolerance"]}


def cases(key):
    return pytest.mark.parametrize("case", VECTORS[key], ids=lambda case: case.get("name"))


def emitter_of(case, **changes):
    return {"it": {"retail": VECTORS["emitter_defaults"] | case["emitter"] | changes}}


def test_the_examples_that_name_their_draws(tmp_path, monkeypatch):
    """With a copy of the cache, since the kernels that make no draw need not be compiled again."""
    cached = [path for folder in cache._folders() for path in folder.glob("*.nbc")]
    with monkeypatch.context() as patch:
        patch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
        (copy,) = cache._folders()
    copy.mkdir()
    for path in cached:
        shutil.copy(path, copy)
    command = [sys.executable, "-m", "pytest", "-q", "tests/systems/given_draws.py"]
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout
    assert f"{len(VECTORS['motion']) + 2 * len(VECTORS['birth']) + len(VECTORS['scripts'])} passed" in done.stdout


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
        world._engine.simulation.run(world._engine.simulation.programs.tick)  # One tick, of just this length.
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
