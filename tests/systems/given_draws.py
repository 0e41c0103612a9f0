"""The worked examples that name their random draws. test_vectors.py runs these in a process of their own.

There, the one function that makes a draw is replaced before any kernel sees it, so the product needs no hook for it.
"""

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from pytest import approx

from acecs.jit import BLOCK
from acecs.systems.core import rng

DRAWS = np.zeros(len(rng.Draw), np.float32)
ADDRESS = DRAWS.ctypes.data
WORLDS = []  # Kept, so that their pools are.


@intrinsic
def given(_, key, draw):
    def emit(_, builder, __, values):
        first = builder.inttoptr(ir.IntType(64)(ADDRESS), ir.FloatType().as_pointer())
        return builder.load(builder.gep(first, [values[1]]))

    return types.float32(types.uint64, types.int64), emit


rng.uniform = given

from acecs import Emitter, PartTransforms, Setup, Transform, hooks  # noqa: E402
from acecs.systems.particles.features.trajectory import trajectories  # noqa: E402
from acecs.systems.particles.features.wave import waves  # noqa: E402
from tests.kit import make_world, sounds  # noqa: E402
from tests.systems.test_vectors import CLOSE, cases, emitter_of  # noqa: E402


def give_draws(draws):
    DRAWS[:] = [*draws, *[0.25] * len(DRAWS)][: len(DRAWS)]


def same_rotation(left, right):
    return np.asarray(left) * np.sign(np.dot(left, right)) == approx(right, **CLOSE)


@cases("motion")
def test_motion(case):
    world = make_world(emitters=emitter_of(case))
    give_draws(case.get("draws", []))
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


def first_row(table):
    """Of a table of columns."""
    return table.array.view(np.uint32)[: table.row_size // 4 * BLOCK : BLOCK].copy().view(table.array.dtype)[0]


def born(case, draws, **changes):
    """The pool that holds the one particle of a birth case."""
    world = make_world(emitters=emitter_of(case, **changes))
    give_draws(draws)
    world.create(Emitter("it"))
    WORLDS.append(world)
    return next(pool for pool in world._state.pools.members if pool.count)


@cases("birth")
def test_birth(case):
    expect, draws = case["expect"], case["draws"]
    pool = born(case, draws)
    particle, trajectory = first_row(pool.particles), first_row(trajectories(pool))
    assert 1 / particle["per_life"] == approx(expect["lifespan"], **CLOSE)
    assert particle["start"][:3] == approx(expect["offset"], **CLOSE)
    assert trajectory["look"] == approx([expect["start_scale"], 1 - expect["start_trans"]], **CLOSE)
    assert trajectory["look"] + trajectory["change"] == approx(
        [expect["final_scale"], 1 - expect["final_trans"]], **CLOSE
    )
    a = np.array(expect["a"])
    if "direction" in expect:
        assert particle["velocity"][:3] == approx(a[0] * np.array(expect["direction"]) + (0, 0, a[2]), **CLOSE)
        assert trajectory["pull"] == approx(expect["b"], **CLOSE)
    else:
        assert particle["velocity"][:3] == approx(a, **CLOSE)
        assert trajectory["pull"] * 2 == approx(expect["b"], **CLOSE)
    swarming = born(case, draws, particle_type=5)  # Swarm keeps c' as it was drawn.
    assert first_row(waves(swarming))["amplitude"] == approx(expect["c"], **CLOSE)


@cases("birth")
def test_a_birth_uses_just_its_draws(case):
    draws = case["draws"][: case["expect"]["draws_used"]]
    particle = first_row(born(case, draws).particles)
    assert first_row(born(case, [*draws, 0.9, 0.9]).particles) == particle
    assert first_row(born(case, [*draws[:-1], 0.011]).particles) != particle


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
            give_draws(case["draws"][world._state.objects[1].timers_made :])
        world.step(time - world.time)
    assert sounds(world) == [tuple(each) for each in case["fired"]]
