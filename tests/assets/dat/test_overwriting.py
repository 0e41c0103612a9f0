"""Files that another program overwrites while they are open."""

import os

import pytest

from acecs.assets import ContentError, load
from acecs.assets.base import UnreadableNow
from acecs.assets.dat.disk import OpenFile
from acecs.bench import synthetic_dat as made
from tests.assets.land_samples import IDS, LAND_CELL, TOWN, all_records, load_land_with
from tests.assets.samples import CELL, patched

RECORDS = made.effect_records()
LONGER_LIFE = patched(RECORDS[made.EMITTER], 52, "d", 7.0)


@pytest.fixture
def path(tmp_path):
    return made.write_small(tmp_path / "p.dat")


def overwrite(path):
    """With another emitter, and every record and node somewhere else."""
    made.write_dat(path, {0x0A000001: bytes(5000)} | RECORDS | {made.EMITTER: LONGER_LIFE})


@pytest.mark.parametrize("left", [0, 0x200, 3000])
def test_a_record_fails_while_the_file_is_half_written_and_is_read_once_it_is_whole(path, left):
    assets, whole = load(path), path.read_bytes()
    setup = assets.setup(made.SETUP)
    path.write_bytes(whole[:left])
    for lookup in (assets.emitter, assets.record, lambda id: assets.has("emitter", id), lambda id: assets.ids("mesh")):
        with pytest.raises(UnreadableNow, match=r"p\.dat"):
            lookup(made.EMITTER)
    assert assets.setup(made.SETUP) is setup
    path.write_bytes(whole)
    assert assets.emitter(made.EMITTER).retail.lifespan == 1


def test_nothing_is_remembered_from_before_an_overwrite(path):
    assets = load(path)
    assert assets.emitter(made.EMITTER).retail.lifespan == 1
    overwrite(path)
    assert assets.emitter(made.EMITTER).retail.lifespan == 7
    assert assets.mesh(made.MESH) == load(path).mesh(made.MESH)


@pytest.mark.parametrize("reads", range(1, 5))
def test_an_overwrite_between_any_two_reads_of_one_asset_is_noticed(path, monkeypatch, reads):
    assets, read, done = load(path), OpenFile.read, []

    def read_then_overwrite(file, offset, size):
        done.append(read(file, offset, size))
        if len(done) == reads:
            overwrite(path)
        return done[-1]

    monkeypatch.setattr("acecs.assets.dat.container._CLOCK_STEP_NS", 0)  # Or a new file's header is read each time.
    assets.has("mesh", made.MESH)
    monkeypatch.setattr(OpenFile, "read", read_then_overwrite)
    with pytest.raises(UnreadableNow, match="changed while it was being read"):
        assets.mesh(made.MESH) and assets.pixels(made.SURFACE)
    assert assets.emitter(made.EMITTER).retail.lifespan == 7


def test_damage_is_lasting_only_in_a_file_that_has_not_changed(tmp_path):
    path = made.write_dat(tmp_path / "p.dat", RECORDS | {made.SCRIPT: b"junk"})
    assets = load(path)
    with pytest.raises(ContentError) as lasting:
        assets.script(made.SCRIPT)
    assert not isinstance(lasting.value, UnreadableNow)
    made.write_dat(path, {made.SCRIPT: b"other junk"})
    with pytest.raises(UnreadableNow, match="record 0x33000001"):
        assets.script(made.SCRIPT)


def test_a_file_of_another_kind_is_not_read_as_the_first(path):
    assets = load(path)
    path.write_bytes(CELL.read_bytes())
    with pytest.raises(UnreadableNow, match="another kind"):
        assets.emitter(made.EMITTER)


def test_a_landblock_never_joins_two_versions(tmp_path):
    assets = load_land_with(tmp_path)
    before = assets.landblock(TOWN)
    assert before.terrain
    made.write_dat(
        tmp_path / LAND_CELL.name,
        {id: data for id, data in all_records(LAND_CELL).items() if id != IDS["room_vault"]},
        kind=made.CELL,
    )
    with pytest.raises(UnreadableNow):
        before.rooms  # noqa: B018
    assert len(assets.landblock(TOWN).rooms) == 2


@pytest.mark.skipif(os.name == "nt", reason="Windows does not let an open file be replaced")
def test_a_file_that_is_replaced_by_renaming_goes_on_being_the_old_one(path, tmp_path):
    assets = load(path)
    overwrite(tmp_path / "next.dat")
    (tmp_path / "next.dat").replace(path)
    assert assets.emitter(made.EMITTER).retail.lifespan == 1
