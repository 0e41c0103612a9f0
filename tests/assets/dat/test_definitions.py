"""Stored records as the definitions that the engine plays."""

import math
import struct

import numpy as np
import pytest

from acecs.assets import ContentError, Frame, Level, MissingAsset, Part, Retail, Scene, Setup, hooks, load
from acecs.assets.packs.export import export_pack
from acecs.bench import synthetic_dat as made
from tests.assets.samples import CELL, EXPECTED, IDS, PORTAL, load_with, patched, records_of, stored

JUNK = -431602080.0  # The debug fill that some of the game's fields hold.


def frame(values):
    return Frame(origin=tuple(values[:3]), rotation=tuple(values[3:]))


def test_a_setup_has_its_parts_placements_and_defaults(synthetic):
    setup, record = synthetic.setup(IDS["setup_portal"]), stored("setup_portal")
    poses = {pose["key"]: tuple(map(frame, pose["parts"])) for pose in record["placements"]}
    assert tuple(Frame(origin=part.origin, rotation=part.rotation) for part in setup.parts) == poses.pop(0)
    assert setup.placements == poses
    assert [part.mesh for part in setup.parts] == record["parts"]
    assert [list(part.scale) for part in setup.parts] == record["scales"]
    assert {key: (held.part, [*held.origin, *held.rotation]) for key, held in setup.holding.items()} == {
        held["key"]: (held["part"], held["frame"]) for held in record["holding"]
    }
    assert (setup.default_script, setup.default_animation, setup.script_table) == (
        IDS["script_portal"],
        None,
        IDS["table"],
    )


def test_a_setup_with_no_default_placement_has_identity_parts(tmp_path):
    record = patched(made.setup_record(made.SETUP, parts=2), 32, "I", 101)
    setup = load_with(tmp_path, {made.SETUP: record}).setup(made.SETUP)
    assert setup.parts == (Part(mesh=made.MESH),) * 2
    assert setup.placements == {101: (Frame(), Frame(origin=(0, 0, 0.25)))}


def test_a_bare_mesh_is_a_setup_of_one_part(synthetic):
    assert synthetic.setup(IDS["gfxobj_box"]) == Setup(parts=(Part(mesh=IDS["gfxobj_box"]),))
    assert not synthetic.has("setup", IDS["gfxobj_box"])


@pytest.mark.parametrize("name", [name for name in IDS if name.startswith("emitter_")])
def test_an_emitter_keeps_its_fields_and_draws_its_hardware_mesh(synthetic, name):
    emitter, record = synthetic.emitter(IDS[name]), stored(name)
    assert emitter.mesh == record["hw_gfxobj_id"]
    for field in Retail.__struct_fields__:
        assert np.array_equal(getattr(emitter.retail, field), record[field])


def test_every_hook_becomes_its_own_class(synthetic):
    script = synthetic.script(IDS["script_hooks_1_to_26_unsorted"])
    for hook, entry in zip(script.hooks, stored("script_hooks_1_to_26_unsorted")["entries"], strict=True):
        record = entry["hook"]
        assert type(hook) is hooks.HOOK_TYPES[record["type"]]
        assert (hook.time, getattr(hook, "duration", None)) == (entry["time"], record.get("time"))
        assert (getattr(hook, "emitter", None), getattr(hook, "id", None)) == (
            record.get("definition"),
            record.get("emitter_id"),
        )
        assert list(getattr(hook, "offset", ())) == record.get("offset", [])[:3]


def test_an_animation_has_its_poses_and_hooks(synthetic):
    animation, record = synthetic.animation(IDS["animation_hooks_1_to_26"]), stored("animation_hooks_1_to_26")
    for pose, wanted in zip(animation.frames, record["frames"], strict=True):
        assert pose.parts == tuple(map(frame, wanted["parts"]))
        assert [hook.direction for hook in pose.hooks] == [hook["direction"] for hook in wanted["hooks"]]


def test_the_first_of_a_repeated_table_key_wins(tmp_path):
    record = struct.pack("<2I" + "2IfI" * 2, 0x34000001, 2, 4, 1, 1.0, 0x33000001, 4, 1, 1.0, 0x33000002)
    table = load_with(tmp_path, {0x34000001: record}).script_table(0x34000001)
    assert [row.script for row in table.types[4]] == [0x33000001]


@pytest.mark.parametrize("name", [name for name in IDS if name.startswith("gfxobj_")])
def test_a_mesh_has_a_fan_for_each_side_of_each_polygon(synthetic, name):
    record = stored(name)
    position = {vertex["id"]: tuple(vertex["position"]) for vertex in record["vertices"]}
    wanted = []
    for polygon in record["polygons"]:
        first, *rest = (position[id] for id in polygon["vertices"])
        for second, third in zip(rest, rest[1:]):  # noqa: B905, RUF007
            wanted.append((first, second, third, polygon["sides"] == 1))
            if polygon["sides"] == 2:
                wanted.append((first, third, second, False))
    surfaces = synthetic.mesh(IDS[name]).surfaces
    found = [(*(s.vertices[corner] for corner in triangle), s.two_sided) for s in surfaces for triangle in s.triangles]
    assert sorted(found) == sorted(wanted)


def test_a_mesh_has_its_uvs_material_and_levels(tmp_path):
    mesh = load_with(tmp_path, {}).mesh(made.MESH)
    (surface,) = mesh.surfaces
    assert surface.uvs == ((0, 1), (1, 1), (1, 0), (0, 0))
    assert (surface.texture, surface.flags, surface.luminosity) == (made.SURFACE, 0x10102, 1)
    assert mesh.levels[0] == Level(max_distance=128, mesh=made.MESH, facing="viewer")
    assert (mesh.levels[1].mesh, mesh.facing, mesh.emitter_range) == (None, "fixed", 128)


def test_a_solid_surface_has_a_colour_and_gains_the_translucent_flag(tmp_path):
    solid = struct.pack("<2I3f", 1, 0xFF102030, 0.5, 0, 1)
    (surface,) = load_with(tmp_path, {made.SURFACE: solid}).mesh(made.MESH).surfaces
    assert (surface.color, surface.texture, surface.flags) == ("#102030", None, 0x11)


def test_a_mesh_does_not_need_its_pixels(tmp_path):
    assets = load_with(tmp_path, {made.IMAGE: b"damaged"})
    assert assets.mesh(made.MESH).surfaces
    with pytest.raises(ContentError, match="record 0x06000001"):
        assets.pixels(made.SURFACE)


def test_a_later_portal_file_patches_an_earlier_one(tmp_path):
    base = made.write_small(tmp_path / "base.dat")
    patch = made.write_dat(tmp_path / "patch.dat", {made.SURFACE: struct.pack("<2I3f", 1, 0xFF102030, 0, 0, 1)})
    assert load(base, patch).mesh(made.MESH).surfaces[0].color == "#102030"


@pytest.mark.parametrize("junk", [JUNK, math.nan, math.inf])
def test_junk_matters_only_in_fields_that_are_used(tmp_path, junk):
    records = made.effect_records()
    unused = {
        made.EMITTER: patched(records[made.EMITTER], 128, "f", junk),  # LocalVelocity has no use for `c`.
        made.SCRIPT: patched(records[made.SCRIPT], 44, "4f", *[junk] * 4),  # The rotation of the hook's offset.
        made.DEGRADE: patched(records[made.DEGRADE], 16, "2f", junk, junk),
    }
    with load_with(tmp_path, unused) as assets:
        assert assets.emitter(made.EMITTER).retail.c == (0, 0, 0)
        assert assets.script(made.SCRIPT).hooks
        assert assets.mesh(made.MESH).levels
    with pytest.raises(ContentError, match=r"0x32000001.*retail\.a"):
        load_with(tmp_path, {made.EMITTER: patched(records[made.EMITTER], 88, "f", junk)}).emitter(made.EMITTER)


def test_a_zero_quaternion_is_refused(tmp_path):
    with pytest.raises(ContentError, match="rotation cannot be zero"):
        load_with(tmp_path, {made.SETUP: patched(made.setup_record(made.SETUP), 44, "f", 0)}).setup(made.SETUP)


def test_an_id_of_another_kind_is_missing_rather_than_misread(synthetic):
    with pytest.raises(MissingAsset, match="no emitter 0x33000F01"):
        synthetic.emitter(IDS["script_portal"])


def test_a_landblock_has_its_objects_and_the_statics_of_its_rooms(synthetic):
    records = EXPECTED["cell"]["records"]
    wanted = [(item["id"], item["frame"], None) for item in records["0xA9B4FFFE"]["objects"]]
    wanted += [
        (item["id"], item["frame"], int(id, 16)) for id in sorted(records) for item in records[id].get("statics", [])
    ]
    assert [(s.setup, [*s.position, *s.rotation], s.cell) for s in synthetic.scene(0xA9B4).statics] == wanted
    assert synthetic.ids("scene") == [0xA9B4]


@pytest.mark.parametrize("landblock", [0xA9B3, 0, 0xFFFF])
def test_a_landblock_with_no_objects_is_an_empty_scene(synthetic, landblock):
    assert synthetic.scene(landblock) == Scene()


def test_rooms_are_found_by_id_and_only_outdoor_objects_must_be_in_their_block(tmp_path):
    places = [(made.SETUP, (x, 5, 0)) for x in (-1, 0, 191.5, 192)]
    records = {
        0x0102FFFE: made.landblock_record(0x0102, places, rooms=0),
        0x01020200: made.room_record(0x01020200, places),
    }
    scene = load(PORTAL, made.write_dat(tmp_path / "cell.dat", records, kind=made.CELL)).scene(0x0102)
    assert [static.position[0] for static in scene.statics] == [0, 191.5, -1, 0, 191.5, 192]


def test_a_damaged_room_does_not_take_its_landblock_with_it(synthetic, tmp_path):
    records = records_of(CELL) | {0xA9B40102: records_of(CELL)[0xA9B40102][:-3]}
    assets = load(PORTAL, made.write_dat(tmp_path / "cell.dat", records, kind=made.CELL))
    others = tuple(static for static in synthetic.scene(0xA9B4).statics if static.cell != 0xA9B40102)
    assert assets.scene(0xA9B4).statics == others
    (error,) = assets.skipped_records(0xA9B4)
    assert "record 0xA9B40102" in str(error)
    assert export_pack(assets, "scene", 0xA9B4, tmp_path / "e.toml").left_out["scene", 0xA9B4] == str(error)


def two_quads(tmp_path, *edits):
    """The one surface of a mesh of two quads, after edits at (vertex or None, offset, codes, values)."""
    record = made.gfxobj_record(made.MESH, quads=2)
    for vertex, offset, codes, *values in edits:
        record = patched(record, 21 + (6 * 36 + 13 if vertex is None else 36 * vertex) + offset, codes, *values)
    (surface,) = load_with(tmp_path, {made.MESH: record}).mesh(made.MESH).surfaces
    return surface


def test_one_polygon_that_repeats_its_texture_makes_all_of_its_surface_repeat(tmp_path):
    assert not two_quads(tmp_path).repeat
    surface = two_quads(tmp_path, (None, 3, "B", 1))
    assert (surface.repeat, len(surface.triangles)) == (True, 4)


@pytest.mark.parametrize("bad", [0, math.nan])
def test_one_bad_normal_is_mended_and_the_others_stay(tmp_path, bad):
    normals = two_quads(tmp_path, (0, 16, "3f", bad, bad, bad), (2, 16, "3f", 0, 0, 1)).normals
    assert normals[:3] == ((0, -1, 0), (0, 0, 1), (0, -1, 0))


@pytest.mark.parametrize("junk", [JUNK, math.nan])
def test_junk_in_a_uv_costs_only_that_number(tmp_path, junk):
    assert two_quads(tmp_path, (2, 28, "f", junk)).uvs[:3] == ((0, 1), (0, 1), (1, 0))


def test_a_solid_colours_alpha_is_ignored(tmp_path):
    solid = struct.pack("<2I3f", 1, 0x00102030, 0, 0, 1)
    assert load_with(tmp_path, {made.SURFACE: solid}).mesh(made.MESH).surfaces[0].color == "#102030"


@pytest.mark.parametrize(("bad", "good"), [(3, 0), (0, 101)])
def test_a_zero_quaternion_in_a_placement_that_is_not_in_use_costs_only_that_placement(tmp_path, bad, good):
    record = made.setup_record(made.SETUP)
    poses = struct.pack("<2I7fI", 2, bad, *[0] * 7, 0) + struct.pack("<I7fI", good, 0, 0, 5, 1, 0, 0, 0, 0)
    setup = load_with(tmp_path, {made.SETUP: record[:24] + poses + record[64:]}).setup(made.SETUP)
    assert list(setup.placements) == [101] * (good == 101)
    assert setup.placements.get(101, setup.parts)[0].origin == (0, 0, 5)


@pytest.mark.parametrize(
    ("edits", "used"),
    [
        ([(12, "I", 6), (92, "f", JUNK)], (88, "f", JUNK)),  # Explode has no use for the y of `a`.
        ([(12, "I", 7), (92, "2f", math.nan, JUNK)], (88, "f", JUNK)),  # Implode uses only its x.
        ([(88, "5f", 0, 0, 0, JUNK, JUNK)], (88, "f", 1)),
        ([(8, "I", 0), (24, "d", -6e66)], (8, "I", 1)),
        ([(68, "5f", JUNK, JUNK, JUNK, 0, 0)], (84, "f", 1)),
    ],
)
def test_junk_that_an_emitter_ignores_is_dropped_until_it_is_used(tmp_path, edits, used):
    record = made.effect_records()[made.EMITTER]
    for edit in edits:
        record = patched(record, *edit)
    assert load_with(tmp_path, {made.EMITTER: record}).emitter(made.EMITTER).retail.max_particles == 30
    with pytest.raises(ContentError, match="out of range"):
        load_with(tmp_path, {made.EMITTER: patched(record, *used)}).emitter(made.EMITTER)
