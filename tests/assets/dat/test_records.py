"""Our reader against files that an independent library wrote."""

import base64
import json
import zlib
from contextlib import closing

import numpy as np
import pytest

from acecs.assets.dat.container import DatFile
from acecs.assets.dat.cursor import Cursor
from acecs.assets.dat.pixels import decode_pixels
from tests.assets.samples import DATA, EXPECTED

RECORDS = EXPECTED["portal"]["records"] | EXPECTED["cell"]["records"]


def of_type(name):
    return [id for id, record in RECORDS.items() if record["record"] == name and record.get("decoded")]


def assert_pixels(pixels, image, rgba):
    wanted = np.frombuffer(base64.b64decode(rgba), np.uint8).reshape(image["height"], image["width"], 4)
    assert pixels.dtype == np.uint8
    assert pixels.shape == wanted.shape
    assert np.abs(pixels.astype(int) - wanted).max() <= image["tolerance"]


@pytest.mark.parametrize("name", ["portal", "cell"])
def test_header_and_directory_match(name):
    wanted = EXPECTED[name]
    with closing(DatFile(DATA / wanted["file"])) as file:
        assert {field: getattr(file, field) for field in wanted["header"]} == wanted["header"]
        assert file.iteration() == wanted["iteration"]
        entries = list(file.entries())
        assert [[f"0x{e.id:08X}", e.size, zlib.crc32(file.read(e))] for e in entries] == wanted["directory"]
        assert [file.find(entry.id) for entry in entries] == entries
        assert file.find(0) is None
        assert file.find(entries[-1].id + 1) is None
        for first, last in [(0, 0), (3, 70), (40, 41), (60, len(entries) - 1)]:
            assert list(file.entries(entries[first].id, entries[last].id)) == entries[first : last + 1]


@pytest.mark.parametrize("id", RECORDS)
def test_every_field_matches(synthetic, id):
    record = synthetic.record(id)
    record.pop("data", None)
    assert json.loads(json.dumps(record)) == {name: value for name, value in RECORDS[id].items() if name != "decoded"}


@pytest.mark.parametrize("id", of_type("RenderSurface"))
def test_every_image_matches(synthetic, id):
    record = RECORDS[id]
    palette = RECORDS[f"0x{record['palette']:08X}"]["colors"] if record["palette"] else ()
    assert_pixels(decode_pixels(synthetic.record(id), palette), record["decoded"], record["decoded"]["rgba"])


@pytest.mark.parametrize("id", of_type("Surface"))
def test_a_surface_shows_its_last_level_and_a_clip_map_loses_its_first_colours(synthetic, id):
    surface = RECORDS[id]["decoded"]
    image = RECORDS[f"0x{surface['image']:08X}"]["decoded"]
    assert_pixels(synthetic.pixels(id), image, surface.get("rgba") or image["rgba"])


def test_the_samples_hold_all_thirteen_pixel_formats():
    assert len({RECORDS[id]["format"] for id in of_type("RenderSurface")}) == 13


@pytest.mark.parametrize(("data", "value"), [("7F", 127), ("8090", 144), ("C0014523", 0x12345)])
def test_packed_integers_take_one_two_or_four_bytes(data, value):
    cursor = Cursor(bytes.fromhex(data))
    assert (cursor.packed(), cursor.position) == (value, len(data) // 2)
