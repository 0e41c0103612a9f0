"""Files as large as the game's, from the benchmark's generator."""

import tracemalloc
from contextlib import closing

import pytest

from acecs.assets import load
from acecs.assets.audit import audit
from acecs.assets.dat.container import DatFile
from acecs.bench import synthetic_dat as made


@pytest.mark.parametrize("count", [0, 1, 61, 62, 63, 62 * 62 - 1, 62 * 62, 5000])
def test_a_directory_of_any_size_lists_and_finds_every_record(tmp_path, count):
    records = {id * 7: str(id % 100).encode() * 150 for id in reversed(range(count))}
    with closing(DatFile(made.write_dat(tmp_path / "c.dat", records, kind=made.CELL))) as file:
        assert [entry.id for entry in file.entries()] == sorted(records)
        assert all(file.read(file.find(id)) == data for id, data in records.items())


def test_one_effect_of_a_four_level_tree_is_read_without_indexing_it(tmp_path):
    small = load(made.write_small(tmp_path / "small.dat"))
    effect = (small.setup(made.SETUP), small.script(made.SCRIPT), small.emitter(made.EMITTER), small.mesh(made.MESH))
    path = made.write_retail_sized(tmp_path / "large.dat", 250_000)
    tracemalloc.start()
    try:
        with load(path) as large:
            assert (
                large.setup(made.SETUP),
                large.script(made.SCRIPT),
                large.emitter(made.EMITTER),
                large.mesh(made.MESH),
            ) == effect
        assert tracemalloc.get_traced_memory()[1] < 1 << 20
    finally:
        tracemalloc.stop()


def test_the_generated_files_are_whole(tmp_path):
    portal = made.write_retail_counts(tmp_path / "p.dat", fraction=0.002)
    assets = load(portal, made.write_landblock(tmp_path / "c.dat", 2000, landblocks=2))
    reports = audit(assets)
    assert [(report.damaged, report.dangling) for report in reports] == [([], [])] * 2
    assert len(reports[0].counts) == 11
    assert reports[1].counts == {"EnvCell": 200, "LandBlockInfo": 2}
    assert len(assets.scene(made.LANDBLOCK).statics) == 2000
