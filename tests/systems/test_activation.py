import logging

import numpy as np
import pytest
from pytest import approx

from acecs import DefaultScript, Emitter, EntityError, Frame, Part, PartTransforms, Setup, Transform, hooks
from tests.kit import EXPECTED, NAMES, PORTAL_DAT, QUARTER_TURN, finished, make_world, run, sounds

TWO_PARTS = (Part(), Part(origin=(0, 0, 1)))


def lamp_world(part=1, offset=(0, 0, 0), **setup):
    scripts = {"light": [hooks.CreateParticle(emitter="dot", part=part, offset=offset), hooks.Sound(time=1, wave=7)]}
    return make_world(
        scripts=scripts, setups={"lamp": Setup(**{"parts": TWO_PARTS, "default_script": "light"} | setup)}
    )


def only_position(world):
    world.step(0.1)
    (position,) = world.particles().position
    return position


def test_a_hook_on_part_one_gives_a_particle_on_part_one():
    world = lamp_world()
    world.spawn("lamp")
    assert only_position(world) == approx((0, 0, 1))


def test_components_place_a_particle_as_a_setup_does():
    world = lamp_world()
    world.create(DefaultScript("light"), PartTransforms(origins=[(0, 0, 0), (0, 0, 1)]), Transform((5, 0, 0)))
    assert only_position(world) == approx((5, 0, 1))


def test_a_rotated_entity_rotates_the_hook_offset():
    world = lamp_world(offset=(2, 0, 0))
    world.spawn("lamp", (10, 0, 0), QUARTER_TURN)
    assert only_position(world) == approx((10, 2, 1), abs=1e-5)


def test_a_rotated_entity_rotates_the_part_origin():
    world = lamp_world(parts=(Part(), Part(origin=(3, 0, 0))))
    world.spawn("lamp", rotation=QUARTER_TURN)
    assert only_position(world) == approx((0, 3, 0), abs=1e-5)


@pytest.mark.parametrize(("placement", "height"), [(None, 2), ("Resting", 2), ("lefthand", 3), (52, 1), (0, 1)])
def test_the_pose_is_the_placement_or_else_the_default(placement, height):
    placements = {101: (Frame(), Frame(origin=(0, 0, 2))), 3: (Frame(), Frame(origin=(0, 0, 3)))}
    world = lamp_world(placements=placements)
    world.spawn("lamp", placement=placement)
    assert only_position(world) == approx((0, 0, height))


def test_a_part_that_is_not_there_falls_back_to_the_entity_and_is_reported(caplog):
    world = lamp_world(part=9)
    world.spawn("lamp", (1, 2, 3))
    assert only_position(world) == approx((1, 2, 3))
    assert world.stats.misplaced == 1
    assert "stats.misplaced" in caplog.text


def test_the_ten_hook_portal_spreads_over_its_parts_at_their_own_times():
    records = EXPECTED["portal"]["records"]
    (resting,) = (each["parts"] for each in records["0x02000F01"]["placements"] if each["key"] == 101)
    lines = []
    world = make_world(PORTAL_DAT, trace=lines.append)
    world.spawn(NAMES["setup_portal"], (84, 7, 94))
    run(world, 1)
    fired = [line for line in lines if line.hook]
    assert len(fired) == len(world.emitters()) == 10
    for line, handle, entry in zip(fired, world.emitters(), records["0x33000F01"]["entries"], strict=True):
        hook = entry["hook"]
        *origin, w, _, y, _ = resting[hook["part"]] if hook["part"] >= 0 else (0, 0, 0, 1, 0, 0, 0)
        angle = 2 * np.arctan2(y, w)  # Every part of this Setup is turned about Y alone.
        turn = [[np.cos(angle), 0, np.sin(angle)], [0, 1, 0], [-np.sin(angle), 0, np.cos(angle)]]
        anchor = np.add((84, 7, 94), origin) + np.dot(turn, hook["offset"][:3])
        assert line.anchor == handle.anchor == approx(anchor, abs=1e-5)
        assert entry["time"] <= line.time < entry["time"] + 0.0334


def test_missing_content_is_counted_every_time_and_logged_once(caplog):
    world = make_world(PORTAL_DAT)
    with caplog.at_level(logging.WARNING):
        for _ in range(3):
            entity = world.spawn(0x02001234)
    assert world.play(entity, 0x33001234) is False
    world.create(Emitter("nothing"))
    run(world, 0.2)
    assert (world.stats.missing, world.stats.entities, world.stats.particles) == (5, 4, 0)
    assert sum("0x02001234" in record.getMessage() for record in caplog.records) == 1


def test_a_script_with_dangling_references_plays_the_rest():
    world = make_world(PORTAL_DAT)
    assert world.play(world.spawn(NAMES["setup_plain"]), NAMES["script_bad_references"])
    run(world, 2)
    assert world.stats.missing > 0
    assert world.stats.particles > 0


def test_no_script_and_no_mesh_are_not_faults():
    world = make_world(PORTAL_DAT)
    entity = world.spawn(NAMES["setup_plain"])
    world.add(entity, Emitter(NAMES["emitter_no_mesh"]))
    assert world.play(entity, NAMES["script_empty"]) is False
    run(world, 0.2)
    assert (world.stats.missing, world.stats.emitters, world.get(entity, DefaultScript)) == (0, 0, None)


def test_a_guid_spawned_twice_replaces_the_first():
    world = lamp_world()
    first = world.spawn("lamp", guid=77)
    world.step(0.1)
    second = world.spawn("lamp", (4, 0, 0), guid=77)
    assert only_position(world) == approx((4, 0, 1))
    assert (world.entity(77), first in world, world.stats.entities) == (second, False, 1)


def test_guid_zero_is_none():
    world = lamp_world()
    world.spawn("lamp", guid=0), world.spawn("lamp", guid=0)
    assert (world.stats.entities, world.entity(0)) == (2, None)


def test_despawn_drops_pending_hooks_and_particles_at_once():
    world = lamp_world()
    entity = world.spawn("lamp", guid=5)
    world.step(0.1)
    world.despawn(entity)
    assert len(world.particles()) == len(world.buffers().instances) == 0
    run(world, 2)
    assert sounds(world) == []
    assert (world.stats.scripts, world.stats.emitters, world.entity(5)) == (0, 0, None)


def test_despawning_twice_or_an_unknown_guid_is_harmless_but_an_unissued_id_is_not():
    world = lamp_world()
    entity, bystander = world.spawn("lamp"), world.spawn("lamp")
    world.despawn(entity), world.despawn(entity), world.despawn(world.entity(12345))
    with pytest.raises(EntityError, match="never been"):
        world.despawn_many([bystander, 999])
    assert bystander in world


def test_a_faded_entity_is_gone_at_once_and_its_particles_finish():
    world = make_world()
    entity = world.create(Emitter("stream"), guid=3)
    run(world, 1)
    before = world.stats.particles
    world.despawn(entity, fade=True)
    assert (entity in world, world.entity(3), world.stats.particles) == (False, None, before)
    run(world, 1.3)
    assert [event.reason for event in finished(world)] == ["despawned"]
    assert world.stats.particles == 0
    world.create(Transform())
    assert world._state.objects.count == 2  # The ghost's row was free again.


def test_stop_ends_scripts_and_emitters_and_keeps_the_entity():
    world = lamp_world()
    entity = world.spawn("lamp")
    world.step(0.1)
    world.stop(entity, fade=False)
    run(world, 2)
    assert (entity in world, world.stats.particles, sounds(world)) == (True, 0, [])


@pytest.mark.parametrize(("refire_after", "starts"), [(None, [0]), (1.0, [0, 1.5, 3.0])])
def test_a_finite_effect_replays_only_if_asked(refire_after, starts):
    world = make_world(scripts={"pop": [hooks.Sound(wave=1), hooks.CreateParticle(emitter="burst")]})
    world.create(DefaultScript("pop", refire_after=refire_after))
    run(world, 4)
    assert [time for time, _ in sounds(world)] == approx(starts, abs=0.14)


def test_an_endless_or_stopped_effect_does_not_refire():
    world = make_world(scripts={"pop": [hooks.Sound(wave=1), hooks.CreateParticle(emitter="stream")]})
    entity = world.create(DefaultScript("pop", refire_after=0.1))
    run(world, 2)
    world.stop(entity)
    run(world, 3)
    assert len(sounds(world)) == 1
