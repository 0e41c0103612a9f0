"""After a restore, the same calls give the same results, bit for bit."""

import copy
import pickle
import struct

import pytest

import acecs
from acecs import Collider, Emitter, Force, PartTransforms, Transform, World
from tests.assets.samples import ADDITIONS
from tests.invariants import check_tables

ASSETS = acecs.load(acecs.BUILTIN, ADDITIONS)


def everything(world):
    buffers = world.buffers()
    arrays = (buffers.instances, buffers.rotations, buffers.styles, world.strips().segments, world.parts().position)
    return world.time, [each.tobytes() for each in arrays], world.events(), [e for e, _ in world.query(Transform)]


def scene():
    world = World(ASSETS, seed=3)
    world.create(Transform((0, 0, -1)), Collider.plane(), Force.vortex(5, 9))
    entities = [world.spawn(name, (number, 0, 0)) for number, name in enumerate(ASSETS.ids("setup"))]
    entities += [world.create(Emitter(name, target=entities[0])) for name in ASSETS.ids("emitter")]
    world.step(0.4)
    world.events()
    return world, entities


def play_on(world, entities):
    seen = []
    for frame in range(12):
        world.despawn(entities[frame], fade=frame % 2 == 0)
        world.move_many(entities[12:], (frame / 3, 1, 0), frame * 20)
        world.play_at("explosion", (frame, 0, 0))
        world.viewer = (0, 400 * (frame == 5), 0)
        world.step(4 if frame == 8 else 0.07)
        seen.append(everything(world))
    return seen


def test_the_same_calls_give_the_same_results_any_number_of_times():
    world, entities = scene()
    saved = world.snapshot()
    first = play_on(world, entities)
    assert first == play_on(*scene())  # Taking it changed nothing.
    for _ in range(2):
        world.step(40)
        world.restore(saved)
        check_tables(world)
        assert play_on(world, entities) == first


def test_a_world_can_go_forward_to_a_snapshot_too():
    world, entities = scene()
    early = world.snapshot()
    play_on(world, entities)
    late, expected = world.snapshot(), everything(world)
    world.restore(early)
    world.restore(late)
    assert everything(world) == expected


def test_despawned_entities_come_back_with_their_components_and_later_ones_go():
    world, name = World(), "torch"
    frame = Transform((1, 2, 3))
    kept = world.create(frame, Emitter("smoke"), name, guid=7)
    (handle,) = world.emitters(kept)
    saved = world.snapshot()
    world.despawn(kept)
    later = world.create(Transform())
    world.restore(saved)
    assert later not in world and world.entity(7) == kept and handle.alive
    assert world.get(kept, Transform) is frame and world.get(kept, str) is name
    frame.position = (4, 5, 6)
    assert handle.anchor == (4, 5, 6)


def test_a_message_that_was_waiting_waits_again():
    world = World()
    world.feed(struct.pack("<IIIf", 0xF755, 9, acecs.PlayScript.Fizzle, 1.0))
    saved = world.snapshot()
    for _ in range(2):
        world.restore(saved)
        world.spawn("caster", guid=9, script_table="person")
        world.step(0.3)
        assert world.stats.particles > 0


def test_what_cannot_be_done_says_what_to_do():
    world = World()
    for refused, advice in ((world, "snapshot"), (world.snapshot(), "To save a game")):
        with pytest.raises(TypeError, match=advice):
            pickle.dumps(refused)
    with pytest.raises(TypeError, match="snapshot"):
        copy.deepcopy(world)
    with pytest.raises(ValueError, match="another World"):
        World().restore(world.snapshot())


def test_set_parts_gives_the_component():
    world = World()
    entity = world.create(Transform())
    world.set_parts(entity, [(1, 2, 3)])
    assert world.get(entity, PartTransforms).origins.tolist() == [[1, 2, 3]]
