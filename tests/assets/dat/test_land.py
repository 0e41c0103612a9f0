"""Terrain, scenery, buildings and rooms, against answers from independent code."""

import math
import struct

import numpy as np
import pytest

from acecs.assets import ContentError, Pack, Scene, Static, load
from acecs.assets.audit import audit
from acecs.assets.land.scenery import rotated
from acecs.assets.packs.export import export_pack
from acecs.bench import synthetic_dat as made
from tests.assets.land_samples import (
    EAST,
    IDS,
    LAND,
    LAND_CELL,
    LAND_PORTAL,
    NORTH,
    TOWN,
    all_records,
    close,
    load_land_with,
    same_rotation,
)
from tests.assets.samples import patched

by_landblock = pytest.mark.parametrize("wanted", LAND["landblocks"], ids=lambda block: f"{block['id']:08X}")
ROOMS = {IDS["room_hall"], IDS["room_back"], IDS["room_vault"]}
SCENES = [id for name, id in IDS.items() if name.startswith("scene_")]


def triangles_of(assets, static):
    """As (n, 3, 3), from the landblock's corner."""
    (part,) = assets.setup(static.setup).parts
    corners = [s.vertices[corner] for s in assets.mesh(part.mesh).surfaces for each in s.triangles for corner in each]
    return np.add([rotated(static.rotation, corner) for corner in corners], static.position).reshape(-1, 3, 3)


def bounds_of(triangles):
    return [triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1))]


def scene_record(id, object, *, rotation=(1, 0, 0, 0), frequency=1.0, scales=(1, 1), max_rotation=0.0):
    numbers = (6, 7, math.nan, *rotation, frequency, 0, 0, *scales, max_rotation, 0, 1)
    return struct.pack("<3I15f3I", id, 1, object, *numbers, 0, 0xCDCDCDCD, 0)


def with_scenes(tmp_path, object, **item):
    return load_land_with(tmp_path, {id: scene_record(id, object, **item) for id in SCENES})


def test_the_region_has_its_fields(land):
    region, wanted = land.record(IDS["region"]), LAND["region"]
    assert (region["name"], region["parts"]) == (wanted["name"], wanted["parts"])
    assert close(region["heights"], wanted["heights"])
    assert list(map(list, region["scene_lists"])) == wanted["scene_lists"]
    grounds = {ground["type"]: ground for ground in region["ground"]}
    for type in wanted["terrain_types"]:
        stored = region["terrain_types"][type["type"] : type["type"] + 1]
        found = grounds[type["type"]] | ({**stored[0], "slots": list(stored[0]["slots"])} if stored else {})
        assert found == {name: value for name, value in type.items() if name in found}
        assert len(found) == (3 if type["type"] == 32 else len(type))


@by_landblock
def test_terrain_has_its_heights_splits_and_roads(land, wanted):
    terrain = land.landblock(wanted["id"] >> 16).terrain
    assert close(terrain.heights.ravel(), wanted["vertex_heights"])
    assert "".join(str(int(split)) for split in terrain.splits.ravel()) == wanted["splits"]
    i, j = np.indices((48, 48))
    assert ["".join(row) for row in np.where(terrain.on_road(4 * i + 2.25, 4 * j + 1.5), "#", ".")] == wanted["roads"]


def test_any_point_has_the_height_and_normal_of_its_triangle(land):
    for point in LAND["heights"]:
        height, normal = land.landblock(point["landblock"] >> 16).terrain.surface(point["x"], point["y"])
        assert close(height, point["z"])
        assert point["normal"] is None or close(normal, point["normal"])


@by_landblock
def test_scenery_is_generated_in_order(land, wanted):
    scenery = land.landblock(wanted["id"] >> 16).scenery
    assert [static.setup for static in scenery] == [each["id"] for each in wanted["scenery"]]
    for static, each in zip(scenery, wanted["scenery"], strict=True):
        assert close(static.position, each["position"])
        assert close(static.scale, each["scale"])
        assert same_rotation(static.rotation, each["rotation"])


@by_landblock
def test_buildings_leave_out_their_doorways_and_list_the_rooms_behind_them(land, wanted):
    block = land.landblock(wanted["id"] >> 16)
    assert sorted(id & 0xFFFF for id in block.rooms_in_view()) == wanted["rooms_from_outdoors"]
    for static, building in zip(block.buildings, wanted["buildings"], strict=True):
        assert close(static.position, building["position"])
        assert same_rotation(static.rotation, building["rotation"])
        assert len(land.record(building["id"])["polygons"]) == building["polygons"]
        triangles = triangles_of(land, static)
        assert len(triangles) == building["triangles"]
        assert close(bounds_of(triangles), building["bounds"])
        assert sum(len(each.triangles) for each in land.mesh(building["id"]).surfaces) > len(triangles)


@pytest.mark.parametrize("wanted", LAND["rooms"], ids=lambda room: f"{room['id']:08X}")
def test_a_room_is_its_structure_with_its_own_surfaces(land, wanted):
    block = land.landblock(TOWN)
    shell, structure = block.rooms[wanted["id"]].shell, land.record(wanted["environment"])["structures"]
    stored = structure[wanted["structure"]]
    assert (len(stored["polygons"]), list(stored["portals"])) == (wanted["polygons"], wanted["portals"])
    triangles = triangles_of(land, shell)
    assert (len(triangles), shell.cell) == (wanted["triangles"], wanted["id"])
    assert close(bounds_of(triangles), wanted["bounds"])
    assert close(block.room_bounds(wanted["id"]), wanted["bounds"])
    textures = {surface.texture for surface in land.mesh(shell.setup).surfaces}
    assert textures == set(wanted["surfaces"]) - {IDS["surface_portal"]}
    statics = [static for static in land.scene(TOWN).statics if static.cell == wanted["id"]]
    assert [static.setup for static in statics] == [each["id"] for each in wanted["statics"]]
    assert close([static.position for static in statics], [each["position"] for each in wanted["statics"]])


@by_landblock
def test_the_ground_covers_the_landblock_once_with_roads_and_the_nearest_type(land, wanted):
    block = land.landblock(wanted["id"] >> 16)
    grounds = {type["texture"]: type for type in LAND["region"]["terrain_types"]}
    i, j = np.indices((48, 48))
    points = np.stack([4 * i + 2.25, 4 * j + 1.5], -1).reshape(-1, 1, 1, 2)
    found = np.zeros((48 * 48, 33), int)
    for surface in land.mesh(block.ground.setup).surfaces:
        vertices, ground = np.array(surface.vertices), grounds[surface.texture]
        assert close(vertices[:, 2], block.terrain.height(vertices[:, 0], vertices[:, 1]))
        assert close(np.abs(surface.uvs), vertices[:, :2] / 24 * ground["tiling"])
        assert land.pixels(surface.texture).size
        corners = vertices[np.array(surface.triangles), :2]
        edges, to = np.roll(corners, -1, axis=1) - corners, points - corners
        found[:, ground["type"]] = (edges[..., 0] * to[..., 1] > edges[..., 1] * to[..., 0]).all(-1).sum(-1)
    words = np.reshape(land.record(wanted["id"])["terrain"], (9, 9))
    nearest = words[(i + 3) // 6, (j + 3) // 6] >> 2 & 31
    assert (found.sum(axis=1) == 1).all()
    assert (
        found.argmax(axis=1).reshape(48, 48) == np.where(np.array(list(map(list, wanted["roads"]))) == "#", 32, nearest)
    ).all()


def test_a_room_sees_its_own_list_and_perhaps_the_outdoors(land):
    block = land.landblock(TOWN)
    assert block.rooms_in_view(IDS["room_hall"]) == ROOMS - {IDS["room_vault"]}
    assert block.rooms_in_view(IDS["room_vault"]) == {IDS["room_vault"]}
    assert [block.outdoors_in_view(IDS[room]) for room in ("room_hall", "room_vault")] == [True, False]


def test_a_dungeon_has_no_ground_and_shows_every_room(tmp_path):
    flat = all_records(LAND_CELL)[IDS["landblock_town"]][:170] + bytes(82)
    cells = {
        IDS["landblock_town"]: flat,
        IDS["info_town"]: None,
        IDS["landblock_east"]: patched(flat, 0, "I", IDS["landblock_east"]),
    }
    assets = load_land_with(tmp_path, cell=cells)
    dungeon = assets.landblock(TOWN)
    assert {static.cell for static in dungeon.surroundings} == dungeon.rooms_in_view() == ROOMS
    assert assets.landblock(EAST).ground  # As flat, with no rooms: the sea.


def test_a_building_that_is_a_setup_is_its_first_part_and_plays_nothing(tmp_path):
    info = all_records(LAND_CELL)[IDS["info_town"]]
    info = info.replace(struct.pack("<I", IDS["gfxobj_house"]), struct.pack("<I", IDS["setup_firefly_bush"]))
    assets = load_land_with(tmp_path, cell={IDS["info_town"]: info})
    setup, whole = assets.setup(assets.landblock(TOWN).buildings[0].setup), assets.setup(IDS["setup_firefly_bush"])
    assert (len(setup.parts), setup.default_script, setup.parts[0].origin) == (1, None, whole.parts[0].origin)
    assert assets.mesh(setup.parts[0].mesh).surfaces == assets.mesh(whole.parts[0].mesh).surfaces


def test_a_landblock_with_only_terrain_is_a_scene(land):
    assert land.ids("scene") == [TOWN, NORTH, EAST]
    assert land.find("0xC759") == ("scene", EAST)
    assert land.landblock(0x0101).surroundings == land.landblock(0x0101).scenery == ()


def test_a_heading_keeps_the_pitch_of_a_tilted_base(tmp_path):
    tilted = (math.cos(0.25), math.sin(0.25), 0, 0)
    scenery = with_scenes(tmp_path, IDS["gfxobj_tuft"], rotation=tilted, max_rotation=360).landblock(EAST).scenery
    forwards = np.array([rotated(static.rotation, (0, 1, 0)) for static in scenery])
    assert close(forwards[:, 2], [math.sin(math.atan(math.sin(0.5)))] * len(scenery))
    assert close([rotated(static.rotation, (1, 0, 0))[2] for static in scenery], [0] * len(scenery))
    assert np.ptp(forwards[:, 0]) > 1


@pytest.mark.parametrize(("object", "scales"), [(0x0200FFFF, (1, 1)), (IDS["gfxobj_tuft"], (0, 1))])
def test_scenery_that_is_missing_or_has_no_size_is_dropped(tmp_path, object, scales):
    block = with_scenes(tmp_path, object, scales=scales).landblock(EAST)
    assert (block.scenery, block.skipped) == ((), {})


@pytest.mark.parametrize("record", [None, b"junk", scene_record(IDS["scene_wood"], 1, frequency=math.nan)])
def test_a_missing_or_damaged_scene_costs_only_its_own_scenery(land, tmp_path, record):
    block = load_land_with(tmp_path, {IDS["scene_wood"]: record}).landblock(TOWN)
    assert set() < set(block.scenery) < set(land.landblock(TOWN).scenery)
    assert ["record 0x12000E01" in error for error in block.skipped] == [True] * (record is not None)


def test_a_type_of_ground_whose_slots_are_empty_has_no_scenery(tmp_path):
    unused = next(type for type in range(32) if type not in [each["type"] for each in LAND["region"]["terrain_types"]])
    record = patched(all_records(LAND_CELL)[IDS["landblock_east"]], 8, "81H", *[unused << 2] * 81)
    assets = load_land_with(tmp_path, cell={IDS["landblock_east"]: record})
    assert set(assets.record(IDS["region"])["terrain_types"][unused]["slots"]) == {-1}
    assert assets.landblock(EAST).scenery == ()


@pytest.mark.parametrize(
    ("offset", "code", "value", "message"), [(8, "I", 2, "unknown version 2"), (60, "f", math.inf, "height is out of")]
)
def test_a_damaged_region_costs_the_terrain_and_no_more(tmp_path, offset, code, value, message):
    assets = load_land_with(
        tmp_path, {IDS["region"]: patched(all_records(LAND_PORTAL)[IDS["region"]], offset, code, value)}
    )
    block = assets.landblock(TOWN)
    assert (block.terrain, block.scenery, len(block.surroundings)) == (None, (), 4)
    assert [message in error for error in block.skipped] == [True]
    assert [message in error for error in audit(assets)[0].damaged] == [True]


def test_a_room_whose_structure_is_not_there_is_named(tmp_path):
    assets = load_land_with(tmp_path, {IDS["environment_house"]: struct.pack("<2I", IDS["environment_house"], 0)})
    with pytest.raises(ContentError, match="0x0D000E01 has no structure 1"):
        assets.mesh(assets.landblock(TOWN).rooms[IDS["room_back"]].shell.setup)
    assert len(audit(assets)[1].damaged) == 3


def test_a_later_cell_file_with_only_terrain_keeps_the_objects(land, tmp_path):
    record = all_records(LAND_CELL)[IDS["landblock_town"]][:170] + bytes([1] * 82)
    assets = load(
        LAND_PORTAL, LAND_CELL, made.write_dat(tmp_path / "c.dat", {IDS["landblock_town"]: record}, kind=made.CELL)
    )
    assert (assets.landblock(TOWN).terrain.heights == 2).all()
    assert (assets.scene(TOWN), set(assets.landblock(TOWN).rooms)) == (land.scene(TOWN), ROOMS)


def test_an_exported_landblock_has_its_scenery_once(land, tmp_path):
    export_pack(land, "scene", TOWN, path := tmp_path / "town.toml")
    assert len(land.whole_scene(TOWN).scenery) == len(LAND["landblocks"][0]["scenery"])
    assert (
        load(path).whole_scene(TOWN) == load(LAND_PORTAL, LAND_CELL, path).whole_scene(TOWN) == land.whole_scene(TOWN)
    )


@pytest.mark.parametrize(("scenery", "count"), [(None, len(LAND["landblocks"][0]["scenery"])), ((), 0)])
def test_a_packs_landblock_keeps_the_scenery_unless_it_gives_its_own(scenery, count):
    pack = Pack(scenes={TOWN: Scene(statics=(Static(setup=IDS["setup_lamp"]),), scenery=scenery)})
    assert len(load(LAND_PORTAL, LAND_CELL, pack).whole_scene(TOWN).scenery) == count


def test_check_reads_every_record_of_the_land(land):
    portal, cell = audit(land)
    assert (portal.damaged, portal.dangling, cell.damaged, cell.dangling) == ([], [], [], [])
    assert [portal.counts[name] for name in ("Region", "Scene", "Environment", "MotionTable")] == [1, 5, 1, 1]
    assert cell.counts == {"EnvCell": 3, "LandBlockInfo": 1, "LandBlock": 3}
