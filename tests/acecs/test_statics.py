import gc
import tracemalloc

import numpy as np
import pytest
from pytest import approx

from acecs import Emitter, Scene, Setup, Static, Transform
from tests.kit import CELL_DAT, EXPECTED, NAMES, PORTAL_DAT, make_world, run

CORNER = np.array([192 * 0xA9, 192 * 0xB4, 0])
RECORDS = EXPECTED["cell"]["records"]
STORED = [each for record in RECORDS.values() for each in record.get("objects", record.get("statics"))]


@pytest.fixture
def world():
    return make_world(PORTAL_DAT, CELL_DAT)


def test_every_indoor_and_outdoor_static_is_created_once(world):
    entities = world.load_landblock(0xA9B4)
    assert world.load_landblock("0xA9B4") == world.load_landblock(0xA9B40100) == entities
    positions = sorted(world.get(entity, Transform).position for entity in entities)
    assert np.array(positions) == approx(np.array(sorted(each["frame"][:3] for each in STORED)) + CORNER, abs=1e-9)
    assert (world.stats.entities, world.stats.missing, world.entity(0)) == (len(STORED), 0, None)


@pytest.mark.parametrize("name", ["setup_fireplace", "setup_chimney"])
def test_effects_47_km_out_are_within_a_millimetre_of_the_same_at_the_origin(world, name):
    frame = next(each["frame"] for each in STORED if each["id"] == NAMES[name])
    static = next(
        e for e in world.load_landblock(0xA9B4) if world.get(e, Transform).position == approx(CORNER + frame[:3])
    )
    near = make_world(PORTAL_DAT)
    twin = near.spawn(NAMES[name], (0, 0, 0), frame[3:], static=True)
    # The same draws in both, though their places differ.
    rows = [
        each._state.objects[each._entities.bindings[entity].row] for each, entity in ((world, static), (near, twin))
    ]
    rows[1].key = rows[0].key
    for each in (world, near):
        run(each, 1.5)
    far, buffers = world.particles(), world.buffers()
    drawn = buffers.instances["position"] + buffers.origin
    expected = np.sort(near.particles().position + CORNER + frame[:3], axis=0)
    assert len(expected) > 3
    for positions in (far.position, drawn):
        assert np.abs(np.sort(positions[far.entity == static], axis=0) - expected).max() < 1e-3
    anchors = [np.add(each.anchor, CORNER + frame[:3]) for each in near.emitters()]
    assert np.abs(np.subtract([each.anchor for each in world.emitters(static)], anchors)).max() < 1e-6


def test_a_default_animation_starts_with_its_landblock(world):
    world.load_landblock(0xA9B4)
    before = world.parts().position
    run(world, 0.2)
    assert (world.parts().position != before).any()


def test_a_thousand_loads_and_unloads_leave_tables_and_memory_flat(world):
    def cycles(count):
        for _ in range(count):
            world.load_landblock(0xA9B4)
            world.step(0.1)
            world.unload_landblock(0xA9B4)
            world.events()
        gc.collect()
        tables = [getattr(world._state, name) for name in ("objects", "parts", "emitters", "entries", "lanes", "clips")]
        return [table.count for table in tables], tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    (rows_before, bytes_before), (rows_after, bytes_after) = cycles(20), cycles(1000)
    tracemalloc.stop()
    assert rows_after == rows_before
    assert bytes_after - bytes_before < 60_000  # Two bytes for each entity made; dictionaries settle within it.
    stats = world.stats
    assert (stats.entities, stats.scripts, stats.emitters, stats.particles, world.landblocks) == (0, 0, 0, 0, [])


def test_streaming_follows_the_viewer_and_leaves_what_was_loaded_by_hand(world):
    world.load_landblock(0x0101)
    world.stream(1)
    assert world.landblocks == [0x0101]
    world.viewer = CORNER + np.array((-1, 0, 0))
    assert set(world.landblocks) == {0x0101} | {x << 8 | y for x in (0xA7, 0xA8, 0xA9) for y in (0xB3, 0xB4, 0xB5)}
    entities = world.load_landblock(0x0101), world.query(Transform)
    world.viewer = CORNER + np.array((200, 0, 0))
    assert (world.load_landblock(0x0101), world.query(Transform)) == entities
    assert world.stats.entities == len(STORED)
    world.unload_landblock(0xA9B4)
    world.viewer = CORNER + np.array((201, 0, 0))
    assert world.stats.entities == len(STORED)
    world.viewer = (0, 0, 0)
    assert (set(world.landblocks), world.stats.entities) == ({0x0000, 0x0001, 0x0100, 0x0101}, 0)
    world.stream(None)
    assert world.landblocks == [0x0101]


def test_only_rooms_and_visible_cells_show_their_effects(world):
    world.load_landblock(0xA9B4)
    cell_less = world.create(Emitter("dot"))
    run(world, 0.5)
    everything = world.stats.particles
    world.visible_cells = []
    owners = {world.get(entity, Transform).position for entity in set(world.particles().entity) - {cell_less}}
    indoors = {tuple(CORNER + each["frame"][:3]) for room in RECORDS.values() for each in room.get("statics", ())}
    assert set() < owners <= indoors
    assert cell_less in world.particles().entity
    always = sum(each.in_range for each in world.emitters())
    world.visible_cells = [0xA9B40000 | 8 * (96 // 24) + 100 // 24 + 1]  # The portal stands at (96, 100).
    assert sum(each.in_range for each in world.emitters()) == 8 + always
    world.visible_cells = None
    assert world.stats.particles == everything


def test_a_packs_scene_loads_by_name_and_a_missing_one_is_counted():
    scene = Scene(statics=(Static(setup="lamp", position=(1, 2, 3)), Static(setup="lamp", position=(-500, 0, 0))))
    world = make_world(setups={"lamp": Setup(default_script="dot")}, scenes={"yard": scene})
    first, _ = world.load_landblock("yard")
    world.step(0)
    assert sorted(world.particles().position.tolist()) == [[-500, 0, 0], [1, 2, 3]]
    world.despawn(first)
    world.unload_landblock("yard"), world.unload_landblock("yard")
    assert (world.load_landblock("cellar"), world.stats.missing, world.stats.entities) == ([], 1, 0)
