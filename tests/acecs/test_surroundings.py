"""A landblock's scenery and surroundings in a World."""

import numpy as np
import pytest

import acecs
from acecs import Collider, Transform, World
from acecs.bench import synthetic_dat as made
from tests.assets.land_samples import EAST, IDS, LAND, LAND_CELL, LAND_PORTAL, NORTH, TOWN, close, load_land_with
from tests.invariants import check_empty

WANTED = {block["id"] >> 16: block for block in LAND["landblocks"]}
SCRIPTED = (IDS["setup_firefly_bush"], IDS["setup_vent"])


@pytest.fixture
def world():
    with World(acecs.load(LAND_PORTAL, LAND_CELL)) as world:
        yield world


def corner(landblock):
    return np.array([192.0 * (landblock >> 8), 192.0 * (landblock & 0xFF), 0])


def cell_of(world, entity):
    return world._state.objects[world._entities.bindings[entity].row].cell


@pytest.mark.parametrize("landblock", WANTED)
def test_scenery_stands_in_its_cells_and_plays_its_scripts(world, landblock):
    statics = world.load_landblock(landblock, scenery=False)
    everything = world.load_landblock(landblock)
    assert everything[: len(statics)] == statics
    scenery = list(zip(everything[len(statics) :], WANTED[landblock]["scenery"], strict=True))
    for entity, wanted in scenery:
        transform = world.get(entity, Transform)
        assert close(
            [*(transform.position - corner(landblock)), transform.scale], [*wanted["position"], wanted["scale"]]
        )
        assert cell_of(world, entity) == wanted["cell"]
    world.step(2)
    assert set(world.particles().entity) - set(statics) == {
        entity for entity, each in scenery if each["id"] in SCRIPTED
    }
    assert world.stats.missing == 0
    world.unload_landblock(landblock)
    check_empty(world)


def test_surroundings_are_added_once_and_stand_where_the_files_say(world):
    before = world.load_landblock(TOWN)
    ground, building, *rooms = world.load_landblock(TOWN, surroundings=True)[len(before) :]
    assert world.load_landblock(TOWN) == world.load_landblock(TOWN, True, True) == [*before, ground, building, *rooms]
    assert close(world.get(ground, Transform).position, corner(TOWN))
    wanted = WANTED[TOWN]["buildings"][0]
    assert cell_of(world, building) == wanted["cell"]
    for entity, each in zip([building, *rooms], [wanted, *LAND["rooms"]], strict=True):
        parts = world.parts(entity)
        vertices = np.concatenate(
            [surface.vertices for surface in world.assets.mesh(world.meshes[parts.mesh[0]]).surfaces]
        )
        w, *axis = parts.rotation[0]
        points = parts.position[0] + vertices + 2 * np.cross(axis, np.cross(axis, vertices) + w * vertices)
        assert close([points.min(axis=0), points.max(axis=0)], each["world_bounds"])


def test_rooms_can_be_chosen_and_more_added(world):
    block = world.assets.landblock(TOWN)
    vault = world.load_landblock(TOWN, surroundings=True, rooms=[IDS["room_vault"]], outdoors=False)
    assert [cell_of(world, entity) for entity in vault] == [IDS["room_vault"]] * 2
    town = world.load_landblock(TOWN, rooms=block.rooms_in_view())[2:]
    assert {cell for entity in town if (cell := cell_of(world, entity)) & 0xFF00} == {
        IDS["room_hall"],
        IDS["room_back"],
    }
    assert world.load_landblock(TOWN) == vault + town


def test_streaming_takes_the_same_choices(world):
    world.viewer = corner(TOWN) + 96
    counts = []
    for options in ({"scenery": False}, {}, {"surroundings": True}, {"scenery": False}):
        world.stream(1, **options)
        counts.append(world.stats.entities)
    assert {TOWN, EAST, NORTH} < set(world.landblocks)
    assert np.diff(counts).tolist() == [382, 3 + 1 + 3, -389]


def test_a_snapshot_holds_what_was_loaded(world):
    before, saved = world.load_landblock(TOWN), world.snapshot()
    after = world.load_landblock(TOWN, surroundings=True)
    world.restore(saved)
    assert world.stats.entities == len(before)
    assert world.load_landblock(TOWN, surroundings=True) == after


def test_damaged_scenery_is_reported_and_the_rest_loads(tmp_path, caplog):
    world = World(load_land_with(tmp_path, {IDS["scene_wood"]: b"junk"}))
    assert 0 < len(world.load_landblock(EAST)) < len(WANTED[EAST]["scenery"])
    assert world.stats.missing == 1
    assert "record 0x12000E01" in caplog.text


def test_a_landblock_that_could_not_be_read_is_streamed_once_it_can_be(tmp_path):
    world, path = World(load_land_with(tmp_path)), tmp_path / LAND_CELL.name
    whole = path.read_bytes()
    path.write_bytes(whole[:500])
    world.viewer = corner(EAST) + 96
    world.stream(0)
    assert world.landblocks == []
    path.write_bytes(whole)
    world.viewer = corner(EAST) + 97
    assert world.stats.entities == len(WANTED[EAST]["scenery"])


def test_the_benchmarks_landblocks_have_the_scenery_that_they_claim(tmp_path):
    world = World(acecs.load(*made.write_scenery(tmp_path / "p.dat", tmp_path / "c.dat", 300, landblocks=10)))
    assert np.mean([len(world.load_landblock(id)) for id in world.assets.ids("scene")]) == pytest.approx(300, rel=0.05)


@pytest.mark.parametrize(("up", "units"), [("z", 1), ("y", 50), ("-y", 3)])
def test_particles_hit_the_ground_at_its_height(up, units):
    rain = {"burst": 1, "lifespan": 9, "velocity": (0, 0, -20), "collide": {"die": True, "events": True}}
    world = World(acecs.load(LAND_PORTAL, LAND_CELL, acecs.Pack(emitters={"rain": rain})), up=up, units_per_meter=units)
    for landblock in WANTED:
        world.load_landblock(landblock, scenery=False, surroundings=True)
    assert len(world.query(Collider)) == 3
    inside = [point for point in LAND["heights"] if point["normal"]]
    points = [np.add(corner(point["landblock"] >> 16), [point[axis] for axis in "xyz"]) for point in inside]
    basis = world.buffers().basis
    drops = [world.play_at("rain", basis @ np.add(point, (0, 0, 5))) for point in points]
    world.step(1)
    hits = {event.entity: event for event in world.events() if isinstance(event, acecs.ParticleHit)}
    assert np.allclose([np.linalg.solve(basis, hits[drop].position) for drop in drops], points, rtol=0, atol=0.01)
    world.clear()
    check_empty(world)
