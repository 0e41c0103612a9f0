"""Arguments: what is accepted, what is refused, and that a refusal changes nothing."""

import math

import numpy as np
import pytest
from pytest import approx

import acecs
from acecs import (
    Clip,
    DefaultScript,
    Emitter,
    EmitterDef,
    EntityError,
    Part,
    PartTransforms,
    Setup,
    Transform,
    World,
    hooks,
)
from tests.kit import NAMES, PORTAL_DAT, QUARTER_TURN, make_world, run, snapshot

NAN, INF = math.nan, math.inf
SETUPS = {"lamp": Setup(parts=(Part(), Part(origin=(0, 0, 1), scale=(1, 2, 3))), default_script="stream")}

BAD_CALLS = {
    "position must be": lambda w, e: w.spawn("lamp", (NAN, 0, 0), guid=1),
    "position must be 2": lambda w, e: w.move(e, (0, INF, 0)),
    "position must be 2 or 3": lambda w, e: w.move(e, (0, 0, 0, 0)),
    "finite numbers": lambda w, e: w.play_at("burst", "abc"),
    "be 2 or 3 finite": lambda w, e: w.move(e, np.array([INF, 0, 0], np.float16)),
    "no further than": lambda w, e: setattr(w.get(e, Transform), "position", (1e300, 0, 0)),
    "non-zero quaternion": lambda w, e: w.move(e, (1, 1, 1), (0, 0, 0, 0)),
    "rotation must be": lambda w, e: w.spawn("lamp", rotation=(1, 0, 0), guid=1),
    "scale must be": lambda w, e: w.spawn("lamp", scale=-1, guid=1),
    "guid must be": lambda w, e: w.spawn("lamp", guid=2**32),
    "cell must be": lambda w, e: w.move(e, (1, 1, 1), cell=-1),
    "translucency must be": lambda w, e: w.set_state(e, no_draw=True, translucency=2),
    "did you mean 'Fizzle'": lambda w, e: w.spawn("lamp", guid=1, default_play=("Fizle", 1)),
    "dt must be": lambda w, e: w.step(-0.01),
    "dt must be from": lambda w, e: w.step(NAN),
    "dt must be from 0": lambda w, e: w.step(INF),
    "dt must be a number": lambda w, e: w.step("1"),
    "row 1 is": lambda w, e: w.spawn_many("lamp", [(0, 0, 0), (0, NAN, 0)]),
    "row 1 is zero": lambda w, e: w.move_many([e, e], np.ones((2, 3)), [(1, 0, 0, 0), (0, 0, 0, 0)]),
    "must have the shape": lambda w, e: w.move_many([e], np.ones((2, 3))),
    "2 positions and 1 guids": lambda w, e: w.spawn_many("lamp", np.ones((2, 3)), guids=[1]),
    "never been an entity 999": lambda w, e: w.move_many([e, 999], np.ones((2, 3))),
    "entity 1 has been despawned": lambda w, e: w.move_many([e, 1], np.ones((2, 3))),
    "has been despawned": lambda w, e: w.play(1, "burst"),
    "an entity is a whole number": lambda w, e: w.despawn("lamp"),
    "holds one Emitter": lambda w, e: w.create(Emitter("dot"), Emitter("dot"), guid=1),
    "already on an entity": lambda w, e: w.create(w.get(e, Transform)),
    "not the class": lambda w, e: w.add(e, Emitter("dot"), Transform),
    "rotations must have": lambda w, e: w.set_parts(e, np.ones((2, 3)), np.ones((3, 4))),
    "number of parts": lambda w, e: w.set_parts(e, np.ones((5000, 3))),
    "size must be": lambda w, e: w.play(e, "burst", size=NAN),
    "1 is unchanged": lambda w, e: w.play(e, "burst", tint=(255, 128, 0)),
    "no alpha": lambda w, e: w.emit(e, "burst", tint="#ff000010"),
    "#rrggbb": lambda w, e: w.play_at("burst", (0, 0), tint="red"),
    "rate must be": lambda w, e: w.animate(e, Clip("walk", rate=NAN)),
    "rate must be from": lambda w, e: setattr(w.emitters(e)[0], "rate", -1),
    "seconds must be": lambda w, e: w.prewarm(e, 1e9),
    "viewer must be": lambda w, e: setattr(w, "viewer", (NAN, 0, 0)),
    "radius must be": lambda w, e: w.stream(1000),
    "has 16 bytes": lambda w, e: w.feed(bytes.fromhex("55f700000100000004000000")),
    "offset": lambda w, e: w.fire(e, hooks.CreateParticle(emitter="dot", offset=(NAN, 0, 0))),
}


def lamp_world():
    world = make_world(setups=SETUPS)
    world.despawn(world.spawn("lamp"))
    lamp = world.spawn("lamp", guid=1)
    run(world, 0.3)
    return world, lamp


@pytest.mark.parametrize("words", BAD_CALLS)
def test_a_bad_call_names_its_cause_and_changes_nothing(words):
    (world, lamp), (untouched, _) = lamp_world(), lamp_world()
    with pytest.raises((ValueError, TypeError, acecs.ContentError), match=words):
        BAD_CALLS[words](world, lamp)
    run(world, 0.3), run(untouched, 0.3)
    assert (world.stats, world.time, world.entity(1)) == (untouched.stats, untouched.time, lamp)
    assert snapshot(world).tolist() == snapshot(untouched).tolist()
    assert not world.parts().no_draw.any()


@pytest.mark.parametrize(
    "options",
    [{"seed": 1.5}, {"threads": 0}, {"up": "x"}, {"units_per_meter": 0}, {"max_particles": -1}, {"tick": NAN}],
)
def test_bad_options_are_named(options):
    with pytest.raises((ValueError, TypeError), match=next(iter(options))):
        make_world(**options)


def test_none_for_an_entity_makes_any_call_do_nothing():
    world, lamp = lamp_world()
    before = world.stats
    assert not (world.play(None, "burst") or world.play_type(None, 4) or world.attach(None, lamp))
    assert (world.get(None, Transform), world.remove(None, Transform), world.emitters(None)) == (None, None, [])
    assert len(world.parts(None)) == 0
    world.move(None, (0, 0, 0)), world.move_many([None], [(0, 0, 0)]), world.set_parts(None, [(0, 0, 0)])
    world.stop(None), world.despawn(None), world.despawn_many([None]), world.detach(None), world.prewarm(None, 1)
    (
        world.animate(None, "x"),
        world.fire(None, hooks.NoOp()),
        world.set_state(None, hidden=True),
        world.add(None, Emitter()),
    )
    assert world.stats == before


def test_bulk_calls_equal_single_calls():
    positions, turns = np.arange(12.0).reshape(4, 3), np.random.default_rng(0).normal(size=(4, 4))
    bulk, single = make_world(PORTAL_DAT), make_world(PORTAL_DAT)
    setup, cell = NAMES["setup_portal"], 0x0102_0001
    entities = bulk.spawn_many(setup, positions, turns, scale=[1, 2, 3, 4], guids=[5, 0, 7, 0], cell=cell)
    for n, guid in enumerate([5, 0, 7, 0]):
        single.spawn(setup, positions[n], turns[n], scale=n + 1, guid=guid, cell=cell)
    run(bulk, 0.5), run(single, 0.5)
    bulk.move_many(entities[::-1], positions + 200, turns), bulk.despawn_many(entities[:2])
    for n, entity in enumerate(entities[::-1]):
        single.move(entity, positions[n] + 200, turns[n])
    single.despawn(entities[0]), single.despawn(entities[1])
    run(bulk, 0.5), run(single, 0.5)
    assert snapshot(bulk) == approx(snapshot(single), abs=1e-5)
    assert (bulk.entity(7), bulk.entity(5), len(bulk.spawn_many(setup, []))) == (entities[2], None, 0)


def test_components_are_views_of_their_entity():
    world, lamp = lamp_world()
    transform, parts, emitter = (world.get(lamp, kind) for kind in (Transform, PartTransforms, Emitter))
    world.add(lamp, Emitter("dot", part=1))
    world.move(lamp, (1, 2, 3))
    assert transform.position == (1, 2, 3)
    transform.rotation, transform.scale, parts.origins = QUARTER_TURN, 2, [(0, 0, 0), (1, 0, 0)]
    assert [each.anchor for each in world.get(lamp, Emitter)] == [approx((1, 2, 3)), approx((1, 4, 3))]
    assert (len(emitter), world.get(lamp, DefaultScript).script) == (0, "stream")
    with pytest.raises(ValueError, match="read-only"):
        parts.origins[0] = 1
    world.despawn(lamp)
    world.spawn("lamp", (9, 9, 9))
    transform.scale = 5
    assert transform.position == (1, 2, 3)
    assert world.parts().scale[0].tolist() == [1, 1, 1]


def test_removing_a_component_ends_what_it_started():
    world, lamp = lamp_world()
    world.add(lamp, Emitter("dot"))
    removed = world.remove(lamp, Emitter)
    assert [each.asset for each in world.emitters(lamp)] == ["stream"]
    world.remove(lamp, DefaultScript)
    assert world.emitters(lamp)[0].stopped
    world.add(lamp, removed)
    assert [each.asset for each in removed] == ["stream", "dot"]
    world.remove(lamp, Transform)
    assert (world.stats.emitters, lamp in world) == (0, True)


def test_the_hosts_components_live_beside_ours():
    class Health:
        pass

    world, lamp = lamp_world()
    health = Health()
    world.add(lamp, health)
    plain = world.create(Health())
    assert world.query(Health, Transform) == [(lamp, (health, world.get(lamp, Transform)))]
    assert (world.stats.entities, world.get(plain, Transform)) == (1, None)
    assert world.play(plain, "burst")


def test_a_y_up_world_in_pixels_is_the_same_effect_turned_and_scaled():
    to_host = np.array([[100, 0, 0], [0, 0, 100], [0, -100, 0]])
    plain, game = make_world(PORTAL_DAT), make_world(PORTAL_DAT, up="y", units_per_meter=100)
    plain.spawn(NAMES["setup_portal"], (3, 0, 2), QUARTER_TURN, guid=1)
    entity = game.spawn(NAMES["setup_portal"], (300, 200), (0.5**0.5, 0, 0.5**0.5, 0), guid=1)
    (
        plain.add(plain.entity(1), Emitter("dot", offset=(1, 2, 3))),
        game.add(entity, Emitter("dot", offset=(100, 300, -200))),
    )
    run(plain, 1), run(game, 1)
    assert game.particles().position == approx(plain.particles().position @ to_host.T)
    assert game.parts().position == approx(plain.parts().position @ to_host.T)
    assert game.parts().scale == approx(plain.parts().scale[:, (0, 2, 1)])
    assert game.parts().rotation[:, 1:] == approx(plain.parts().rotation[:, 1:] @ to_host.T / 100)
    buffers = game.buffers()
    assert (buffers.instances["position"] + buffers.origin) @ buffers.basis.T == approx(
        game.particles().position, abs=1e-3
    )
    assert game.get(entity, Transform).position == (300, 200, 0)
    game.move_many([entity], [(50, 60)], [(0, 0, 0, 1)])
    assert (game.get(entity, Transform).position, game.get(entity, Transform).rotation) == ((50, 60, 0), (0, 0, 0, 1))


def test_buffers_are_read_only_and_particles_are_copies():
    world = make_world(emitters={"turning": EmitterDef(burst=2, spin=1)})
    entity = world.create(Emitter("dot", "turning"), layer=3)
    buffers, particles = world.buffers(), world.particles()
    assert not any(
        array.flags.writeable
        for array in (buffers.instances, buffers.rotations, buffers.styles, buffers.widths, buffers.outputs)
    )
    assert world.buffers().instances.ctypes.data == buffers.instances.ctypes.data
    particles.position[:] = 9
    world.set_state(entity, layer=4)
    assert (particles.layer.tolist(), world.buffers().instances["layer"].tolist()) == ([3] * 3, [4] * 3)
    assert not world.particles().position.any()


def test_profiling_gives_time_by_system_and_skips_idle_systems():
    world, _ = lamp_world()
    world.profiling = True
    run(world, 0.3)
    world.buffers()
    assert set(world.stats.seconds) == {"expiry", "emission", "birth", "evaluation"}


def test_a_closed_world_says_so():
    with World(acecs.load(acecs.Pack())) as world:
        entity = world.create(Transform())
    world.close()
    for call in (lambda: world.step(1), world.buffers, lambda: world.move(entity, (0, 0)), lambda: world.spawn("x")):
        with pytest.raises(RuntimeError, match="closed"):
            call()


def test_entity_errors_are_lookup_errors():
    with pytest.raises(LookupError) as caught:
        make_world().get(3, Transform)
    assert caught.type is EntityError


def test_reading_or_a_refused_call_gives_an_entity_no_effects():
    world, lamp = lamp_world()
    plain = world.create("a component of the host's")
    world.remove(lamp, Transform)
    for entity in (lamp, plain):
        world.emitters(entity), world.parts(entity), world.stop(entity), world.detach(entity), world.add(entity, 1.5)
        with pytest.raises(EntityError):
            world.attach(entity, 1)
    assert (world.stats.entities, world.stats.scripts) == (0, 0)


def test_turn_makes_the_quaternion_of_an_angle():
    assert acecs.turn(90) == approx(QUARTER_TURN)
    assert acecs.turn(-120, (2, 2, 2)) == approx((0.5, -0.5, -0.5, -0.5))


def test_a_handle_dies_with_its_world():
    world, lamp = lamp_world()
    handle = world.emit(lamp, "halo")
    assert (handle.alive, handle.base_rate, world.emit(lamp, "nothing")) == (True, 10, None)
    world.close()
    assert (handle.alive, handle.live) == (False, 0)


def test_set_parts_many_poses_each_entity_with_its_own_block():
    world = World(up="y", units_per_meter=10)
    first, second = world.create(Transform((100, 0, 0))), world.create(Transform())
    origins = np.arange(18).reshape(3, 2, 3)
    world.set_parts_many([first, None, second], origins, [[0, 180]] * 3, np.full((3, 2, 3), 2))
    assert world.parts(first).position == approx(np.array([[100, 1, 2], [103, 4, 5]]))
    parts = world.get(second, acecs.PartTransforms)
    assert parts.origins == approx(origins[2]) and (parts.scales == 2).all()
    assert parts.rotations == approx(np.array([[1, 0, 0, 0], [0, 0, 0, 1]]))
    with pytest.raises(ValueError, match="2 for each of 3"):
        world.set_parts_many([first, None, second], origins, [[0, 0, 0]] * 2)


def turns_of(rotations, count):
    return acecs.PartTransforms(np.zeros((count, 3)), rotations).rotations


@pytest.mark.parametrize(
    ("rotations", "count"), [([0, 0, 0, 1], 4), ([0.7, 0, 0, 0.7], 4), ([0, 90, 180, 270], 3), ([0, 90, 180, 270], 5)]
)
def test_four_numbers_are_never_guessed_at(rotations, count):
    with pytest.raises(ValueError, match="one quaternion for all as"):
        turns_of(rotations, count)


@pytest.mark.parametrize("count", [3, 4])
def test_rotations_can_be_spelt_so_that_the_count_does_not_matter(count):
    for quarter in (90, acecs.turn(90), [QUARTER_TURN], [90] * count, [[90]] * count, [QUARTER_TURN] * count):
        assert turns_of(quarter, count) == approx(np.array([QUARTER_TURN] * count))
    world, _ = lamp_world()
    assert len(world.spawn_many("lamp", np.zeros((count, 3)))) == count


def test_a_table_of_scales_is_not_taken_as_a_list():
    with pytest.raises(ValueError, match="scale must have the shape"):
        lamp_world()[0].spawn_many("lamp", np.zeros((6, 3)), scale=np.ones((2, 3)))
