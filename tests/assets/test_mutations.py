"""Mutated records, packs and models give ContentError, or definitions that pass every check that a pack must."""

import json
import math
import plistlib
import re
from contextlib import suppress
from itertools import chain

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from acecs.assets import ContentError, Pack, Scene, load
from acecs.assets.audit import audit
from acecs.assets.motions import Motions
from acecs.assets.packs.pack import SECTIONS
from acecs.bench import synthetic_dat as made
from tests.assets.land_samples import IDS, LAND_CELL, LAND_PORTAL, TOWN, all_records, load_land_with
from tests.assets.model_samples import FACE, SQUARE, glb, textured
from tests.assets.samples import CELL, JET, PORTAL, WHIRL, readable, records_of
from tests.live import SOUNDS
from tests.mutations import EDITS, QUICK, TYPOS, VALUES, WORDS, WRITTEN, any_value_changed, mutated


def assert_passes_as_a_pack(kind, definition):
    assert Pack(**{SECTIONS[kind]: {1: definition}}).get(kind, 1) == definition


def assert_all_safe(*sources):
    try:
        assets = load(*sources)
    except ContentError:
        return
    with assets:
        audit(assets)
        for (kind, _), definition in readable(assets).items():
            if kind != "texture":
                assert_passes_as_a_pack(kind, definition)


def assert_pack_is_safe(folder, sections):
    try:
        pack = Pack(**sections, folder=folder)
    except ContentError:
        return
    assert_all_safe(pack)


@settings(QUICK, max_examples=15)
@given(st.dictionaries(st.sampled_from(list(records_of(PORTAL))), EDITS, min_size=30))
def test_mutated_portal_records(tmp_path_factory, edits):
    records = {id: mutated(data, edits.get(id, [])) for id, data in records_of(PORTAL).items()}
    assert_all_safe(made.write_dat(tmp_path_factory.mktemp("dat") / "p.dat", records))


@QUICK
@given(st.sampled_from(list(records_of(CELL))), EDITS)
def test_mutated_cell_records(tmp_path_factory, id, edits):
    folder = tmp_path_factory.mktemp("dat")
    made.write_dat(folder / "c.dat", records_of(CELL) | {id: mutated(records_of(CELL)[id], edits)}, kind=made.CELL)
    made.write_dat(folder / "p.dat", {})
    assert_all_safe(folder)


LAND_RECORDS = [
    *(id for id in all_records(LAND_PORTAL) if id >> 24 in (0x09, 0x0D, 0x12, 0x13)),
    *(IDS[name] for name in ("gfxobj_rock", "gfxobj_trunk", "setup_tree", "gfxobj_house")),
    *(id for id in all_records(LAND_CELL) if id >> 16 == TOWN),
]


@pytest.mark.filterwarnings("error")
@settings(QUICK, max_examples=30)
@given(st.dictionaries(st.sampled_from(LAND_RECORDS), EDITS, min_size=2, max_size=4))
def test_mutated_land_and_motion_records(tmp_path_factory, edits):
    changes = [
        {id: mutated(data, edits[id]) for id, data in all_records(path).items() if id in edits}
        for path in (LAND_PORTAL, LAND_CELL)
    ]
    with load_land_with(tmp_path_factory.mktemp("dat"), *changes) as assets:
        audit(assets)
        block = assets.landblock(TOWN)
        found = [("scene", Scene(statics=block.surroundings, scenery=block.scenery))]
        for room in block.rooms:
            assert all(map(math.isfinite, block.room_bounds(room)[0]))
        for static in block.surroundings:
            with suppress(ContentError):
                found.append(("mesh", assets.mesh(static.setup)))
        with suppress(ContentError):
            found.append(("motion_table", assets.motion_table(IDS["motion_table_caster"])))
            list(Motions(found[-1][1]).offered())
    for kind, definition in found:
        assert_passes_as_a_pack(kind, definition)


@QUICK
@given(st.lists(st.tuples(st.floats(0, 1), WORDS.map(bytes.fromhex)), min_size=5, max_size=60))
def test_mutated_containers(tmp_path_factory, edits):
    path = made.write_retail_sized(tmp_path_factory.mktemp("dat") / "p.dat", 130)
    path.write_bytes(mutated(path.read_bytes(), [(fraction, word.ljust(4, b"\4")) for fraction, word in edits]))
    assert_all_safe(path)


PACKS = {folder: any_value_changed(sections) for folder, sections in WRITTEN.items()}


@pytest.mark.parametrize("folder", PACKS, ids=lambda folder: folder.name)
@settings(QUICK, max_examples=150)
@given(st.data())
def test_mutated_packs(folder, data):
    assert_pack_is_safe(folder, data.draw(PACKS[folder]))


MODELS = {
    "m.obj": ("mtllib m.mtl\n" + SQUARE + "usemtl skin\n" + FACE).encode(),
    "m.mtl": b"newmtl skin\nKd 1 0.5 0\nd 0.6\nmap_Kd skin.png\n",
    "m.glb": glb(),
}


def assert_model_is_safe(folder, name, content):
    Image.new("RGB", (2, 1)).save(folder / "skin.png")
    for each, data in (MODELS | {name: content}).items():
        (folder / each).write_bytes(data)
    assert_pack_is_safe(folder, {"meshes": {"m": {"model": name.replace(".mtl", ".obj")}}})


@QUICK
@given(st.sampled_from(list(MODELS)), EDITS | TYPOS)
def test_mutated_model_bytes(tmp_path_factory, name, edits):
    assert_model_is_safe(tmp_path_factory.mktemp("model"), name, mutated(MODELS[name], edits))


@QUICK
@given(any_value_changed(textured("skin.png")))
def test_mutated_gltf_values(tmp_path_factory, model):
    assert_model_is_safe(tmp_path_factory.mktemp("model"), "m.gltf", json.dumps(model).encode())


@QUICK
@given(st.sampled_from(list(SOUNDS)), EDITS)
def test_mutated_sounds(tmp_path_factory, id, edits):
    path = made.write_dat(tmp_path_factory.mktemp("dat") / "p.dat", {id: mutated(SOUNDS[id], edits)})
    with load(path) as assets, suppress(ContentError):
        if id >> 24 == 0x20:
            assert all(map(math.isfinite, chain(*assets.sound(id, 86))))
        else:
            assert isinstance(assets.wave(id), bytes)


EFFECTS = {
    "jet.pex": JET.read_bytes(),
    "whirl.plist": WHIRL.read_bytes(),
    "binary.plist": plistlib.dumps(plistlib.loads(WHIRL.read_bytes()), fmt=plistlib.FMT_BINARY),
}


@QUICK
@given(st.sampled_from(list(EFFECTS)), EDITS)
def test_mutated_particle_designer_bytes(tmp_path_factory, name, edits):
    path = tmp_path_factory.mktemp("effect") / name
    path.write_bytes(mutated(EFFECTS[name], edits))
    assert_all_safe(path)


@settings(QUICK, max_examples=150)
@given(st.sampled_from([JET, WHIRL]), st.data(), VALUES)
def test_mutated_particle_designer_values(tmp_path_factory, original, data, value):
    text = original.read_text()
    spans = [match.span() for match in re.finditer('(?<==")[^"]*|(?<=<real>)[^<]*|(?<=<string>)', text)]
    start, end = data.draw(st.sampled_from(spans))
    path = tmp_path_factory.mktemp("effect") / original.name
    path.write_text(f"{text[:start]}{value}{text[end:]}", encoding="utf-8")
    assert_all_safe(path)
