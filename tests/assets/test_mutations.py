"""Mutated records and packs give ContentError, or definitions that pass every check that a pack must."""

import copy
import math
import plistlib
import re
import tomllib
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from acecs.assets import ContentError, Pack, Scene, load
from acecs.assets.audit import audit
from acecs.assets.motions import Motions
from acecs.assets.packs.pack import SECTIONS
from acecs.bench import synthetic_dat as made
from tests.assets.land_samples import IDS, LAND_CELL, LAND_PORTAL, TOWN, all_records, load_land_with
from tests.assets.samples import ADDITIONS, CELL, EVERYTHING, JET, PORTAL, WHIRL, readable, records_of

QUICK = settings(max_examples=150, derandomize=True, deadline=None, database=None)
WORDS = st.sampled_from(["00000000", "ffffffff", "0000c07f", "0000807f", "cdcdcdcd", "ffffff7f", "01000000", ""])
EDITS = st.lists(
    st.tuples(st.floats(0, 1), WORDS.map(bytes.fromhex) | st.binary(min_size=4, max_size=4)), min_size=1, max_size=3
)
VALUES = st.recursive(
    st.sampled_from([None, True, -1, 0, 2**64, 1e-300, math.nan, math.inf, "", "ring", "0x0", "../x.png", "a\0.png"])
    | st.floats()
    | st.integers()
    | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(["type", "0", "degrees"]), inner),
    max_leaves=4,
)
WRITTEN = {
    path: {name: section for name, section in tomllib.loads(path.read_text()).items() if name in SECTIONS.values()}
    for path in (EVERYTHING, ADDITIONS)
}


def mutated(data, edits):
    data = bytearray(data)
    for fraction, word in edits:
        at = int(fraction * len(data)) // 4 * 4
        data[at : at + 4] = word
    return bytes(data)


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


def places(value, place=()):
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield (*place, key)
            yield from places(item, (*place, key))


@settings(QUICK, max_examples=40)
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
@settings(QUICK, max_examples=60)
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


@pytest.mark.parametrize("path", WRITTEN, ids=lambda path: path.stem)
@settings(QUICK, max_examples=400)
@given(st.data(), VALUES)
def test_mutated_packs(path, data, value):
    place = data.draw(st.sampled_from(list(places(WRITTEN[path]))))
    table = sections = copy.deepcopy(WRITTEN[path])
    for key in place[:-1]:
        table = table[key]
    table[place[-1]] = value
    try:
        pack = Pack(**sections, folder=path.parent)
    except ContentError:
        return
    assert_all_safe(pack)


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


@settings(QUICK, max_examples=400)
@given(st.sampled_from([JET, WHIRL]), st.data(), VALUES)
def test_mutated_particle_designer_values(tmp_path_factory, original, data, value):
    text = original.read_text()
    spans = [match.span() for match in re.finditer('(?<==")[^"]*|(?<=<real>)[^<]*|(?<=<string>)', text)]
    start, end = data.draw(st.sampled_from(spans))
    path = tmp_path_factory.mktemp("effect") / original.name
    path.write_text(f"{text[:start]}{value}{text[end:]}", encoding="utf-8")
    assert_all_safe(path)
