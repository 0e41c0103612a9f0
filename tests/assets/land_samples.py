"""The landblocks, rooms and motion table that independent code wrote and worked out."""

import json
from contextlib import closing
from functools import cache

import numpy as np

from acecs.assets import load
from acecs.assets.dat.container import DatFile
from acecs.bench import synthetic_dat as made
from tests.assets.samples import DATA

LAND_PORTAL, LAND_CELL = DATA / "land_portal.dat", DATA / "land_cell.dat"
LAND = json.loads((DATA / "land_expected.json").read_text())
IDS = {name: int(id, 16) for name, id in LAND["names"].items()}
TOWN, EAST, NORTH = 0xC659, 0xC759, 0xC65A


def close(found, wanted):
    return np.shape(found) == np.shape(wanted) and np.allclose(found, wanted, rtol=0, atol=LAND["tolerance"])


def same_rotation(found, wanted):
    return close(found, wanted) or close(np.negative(found), wanted)


@cache
def all_records(path):
    with closing(DatFile(path)) as file:
        return {entry.id: file.read(entry) for entry in file.entries()}


def load_land_with(folder, portal=(), cell=()):
    """The two files with these records added or replaced, or removed where they are None."""
    paths = []
    for path, changes, kind in ((LAND_PORTAL, portal, made.PORTAL), (LAND_CELL, cell, made.CELL)):
        records = {id: data for id, data in (all_records(path) | dict(changes)).items() if data is not None}
        paths.append(made.write_dat(folder / path.name, records, kind=kind))
    return load(*paths)
