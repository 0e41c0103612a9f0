"""The sample files, and helpers that make damaged ones."""

import json
import struct
from contextlib import closing
from functools import cache
from pathlib import Path

import numpy as np

from acecs.assets import KINDS, ContentError, load
from acecs.assets.dat.container import DatFile
from acecs.bench.synthetic_dat import effect_records, write_dat

DATA = Path(__file__).parents[1] / "data"
PORTAL, CELL, BRAZIER = DATA / "synthetic_portal.dat", DATA / "synthetic_cell.dat", DATA / "brazier.toml"
EVERYTHING = Path(__file__).parent / "format_1" / "everything.toml"
ADDITIONS = Path(__file__).parent / "format_1_additions" / "additions.toml"
MORE = sorted((Path(__file__).parent / "format_1_more").glob("*.toml"))
JET, WHIRL = (Path(__file__).parent / "particle_designer" / name for name in ("jet.pex", "whirl.plist"))
EXPECTED = json.loads((DATA / "expected.json").read_text())
IDS = {name: int(id, 16) for name, id in EXPECTED["names"].items()}


def stored(name):
    """A portal record's fields, as the independent reader found them."""
    return EXPECTED["portal"]["records"][EXPECTED["names"][name]]


@cache
def records_of(path):
    """The bytes of the records that expected.json describes."""
    known = EXPECTED["portal" if path == PORTAL else "cell"]["records"]
    with closing(DatFile(path)) as file:
        return {int(id, 16): file.read(file.find(int(id, 16))) for id in known}


def patched(data, offset, codes, *values):
    data = bytearray(data)
    struct.pack_into("<" + codes, data, offset, *values)
    return bytes(data)


def load_with(tmp_path, records):
    """A portal file of the generator's effect, with these records added or replaced."""
    return load(write_dat(tmp_path / "portal.dat", effect_records() | records))


def load_text(tmp_path, text, name="pack.toml"):
    path = tmp_path / name
    path.write_text(f"format = 1\n{text}" if name.endswith(".toml") else text, encoding="utf-8")
    return load(path)


def readable(assets):
    """Every asset that can be read, by kind and id. Any error but ContentError escapes."""
    found = {}
    for kind in KINDS:
        for id in assets.ids(kind):
            try:
                found[kind, id] = assets.pixels(id) if kind == "texture" else assets.definition(kind, id)
            except ContentError:
                continue
    return found


def same_assets(first, second):
    return first.keys() == second.keys() and all(
        np.array_equal(value, second[key]) if key[0] == "texture" else value == second[key]
        for key, value in first.items()
    )
