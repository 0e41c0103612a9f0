"""Damaged, hostile and wrong files."""

import io
import struct
import tracemalloc
import zlib
from contextlib import closing

import pytest
from PIL import Image

from acecs.assets import ContentError, load
from acecs.assets.audit import audit
from acecs.assets.dat.container import DatFile
from acecs.bench import synthetic_dat as made
from tests.assets.samples import CELL, EXPECTED, PORTAL, load_with, patched, readable, same_assets

RECORDS = made.effect_records()
ROOT_AT, COUNT_AT, ENTRIES_AT = 0x160, 4 + 248, 4 + 252


def root_of(path):
    return struct.unpack_from("<I", path.read_bytes(), ROOT_AT)[0]


def patch_file(path, offset, codes, *values):
    path.write_bytes(patched(path.read_bytes(), offset, codes, *values))
    return path


def entry_of(path, id):
    with closing(DatFile(path)) as file:
        return file.find(id)


def image(width, height, format, data):
    return struct.pack("<6I", made.IMAGE, 0, width, height, format, len(data)) + data


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not a DAT file"),
        (b"text " * 200, "not a DAT file"),
        (patched(bytes(2000), 0x12C, "I", 0x5442), "pre-2005"),
        (patched(PORTAL.read_bytes(), 0x14C, "I", 3), "language file"),
        (patched(PORTAL.read_bytes(), 0x150, "I", 0x69466948), "high-resolution file"),
        (patched(PORTAL.read_bytes(), 0x14C, "I", 9), "not a kind of DAT file"),
        (patched(PORTAL.read_bytes(), 0x144, "I", 4), "blocks cannot be 4 bytes"),
        (patched(PORTAL.read_bytes(), ROOT_AT, "I", 0), "directory is damaged"),
        (PORTAL.read_bytes()[:5000], "truncated to 5,000 of 375,808 bytes"),
        (CELL.read_bytes(), "give client_portal.dat with it"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_wrong_file_has_its_own_message(tmp_path, data, message):
    path = tmp_path / "wrong.dat"
    path.write_bytes(data)
    with pytest.raises(ContentError, match=rf"wrong\.dat: .*{message}"):
        load(path)


def test_a_file_truncated_anywhere_gives_errors_and_never_other_values(tmp_path, synthetic):
    data, whole = PORTAL.read_bytes(), readable(synthetic)
    root = EXPECTED["portal"]["header"]["root"]
    for size in [*range(0, root, 40_000), *range(root, len(data), 7001)]:
        path = tmp_path / f"{size}.dat"
        path.write_bytes(data[:size])
        try:
            found = readable(load(path))
        except ContentError as error:
            assert path.name in str(error)
        else:
            assert same_assets(found, {key: whole[key] for key in found})


@pytest.mark.parametrize(
    ("link", "message"),
    [(None, "loops"), (0, "breaks off"), (0x80000400, "breaks off"), (0x7FFF0000, "beyond the end")],
)
def test_a_broken_chain_is_named(tmp_path, link, message):
    path = made.write_small(tmp_path / "p.dat")
    first = entry_of(path, made.IMAGE).offset
    assets = load(patch_file(path, first, "I", first if link is None else link))
    with pytest.raises(ContentError, match=rf"p\.dat: record 0x06000001: .*{message}"):
        assets.pixels(made.SURFACE)
    assert assets.emitter(made.EMITTER)


@pytest.mark.parametrize(
    ("size", "message"), [(0xFFFFFFFF, "more than the limit"), (1 << 20, "more than the whole file")]
)
def test_a_size_beyond_the_file_is_refused(tmp_path, size, message):
    path = made.write_small(tmp_path / "p.dat")
    with pytest.raises(ContentError, match=message):
        load(patch_file(path, root_of(path) + ENTRIES_AT + 12, "I", size)).mesh(made.MESH)


def test_a_looping_directory_ends_and_the_rest_of_it_still_serves(tmp_path):
    path = made.write_retail_sized(tmp_path / "p.dat", 200)
    assets = load(patch_file(path, root_of(path) + 4, "I", root_of(path)))
    with pytest.raises(ContentError, match="record 0x02000001: the directory loops"):
        assets.setup(made.SETUP)
    assert assets.ids("setup") == []
    assert assets.emitter(made.EMITTER)
    assert "directory loops" in audit(assets)[0].damaged[0]


@pytest.mark.parametrize(("offset", "message"), [(COUNT_AT, "claims"), (ENTRIES_AT + 4, "out of order")])
def test_a_nonsense_node_is_refused(tmp_path, offset, message):
    path = made.write_small(tmp_path / "p.dat")
    with pytest.raises(ContentError, match=message):
        load(patch_file(path, root_of(path) + offset, "I", 0xFFFFFFF0))


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (RECORDS[made.SCRIPT] + b"\0", "1 bytes are left over"),
        (RECORDS[made.SCRIPT][:-1], "but has only 63"),
        (b"", "but has only 0"),
        (patched(RECORDS[made.SCRIPT], 0, "I", 7), "begins with another id"),
        (patched(RECORDS[made.SCRIPT], 4, "I", 0xFFFFFFFF), "hooks is more than the limit"),
        (patched(RECORDS[made.SCRIPT], 16, "I", 27), "unknown hook type 27"),
        (patched(RECORDS[made.SCRIPT], 8, "d", float("nan")), r"hooks\[0\]\.time"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_record_is_named_and_the_others_still_load(tmp_path, record, message):
    assets = load_with(tmp_path, {made.SCRIPT: record})
    with pytest.raises(ContentError, match=rf"portal\.dat: record 0x33000001: .*{message}"):
        assets.script(made.SCRIPT)
    assert assets.setup(made.SETUP).default_script == made.SCRIPT


def test_the_limit_on_hooks_covers_a_whole_animation(tmp_path):
    record = struct.pack("<4I", 0x03000001, 0, 0, 2) + (struct.pack("<I", 6000) + bytes(8 * 6000)) * 2
    with pytest.raises(ContentError, match="10,001 hooks is more than the limit"):
        load_with(tmp_path, {0x03000001: record}).animation(0x03000001)


def test_compressed_records_read_the_same(tmp_path):
    plain = load(made.write_small(tmp_path / "plain.dat"))
    compressed = load(made.write_dat(tmp_path / "zlib.dat", RECORDS, compress=True))
    assert len(readable(plain)) == 5
    assert same_assets(readable(compressed), readable(plain))


@pytest.mark.parametrize(
    ("claimed", "message"), [(64, "does not hold the 64 bytes"), (50 << 20, "more than the limit")]
)
def test_a_zlib_bomb_is_not_inflated(tmp_path, claimed, message):
    path = made.write_dat(
        tmp_path / "p.dat", {made.SCRIPT: struct.pack("<I", claimed) + zlib.compress(bytes(50 << 20))}
    )
    assets = load(patch_file(path, root_of(path) + ENTRIES_AT, "H", 1))
    tracemalloc.start()
    try:
        with pytest.raises(ContentError, match=message):
            assets.script(made.SCRIPT)
        assert tracemalloc.get_traced_memory()[1] < 1 << 20
    finally:
        tracemalloc.stop()


def huge_jpeg():
    file = io.BytesIO()
    Image.new("RGB", (8, 8)).save(file, "JPEG")
    data = file.getvalue()
    size_at = data.index(b"\xff\xc0") + 5
    return data[:size_at] + struct.pack(">2H", 9000, 9000) + data[size_at + 4 :]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (image(60_000, 60_000, 0x31545844, bytes(8)), "60000 x 60000"),
        (image(0, 0, 21, b""), "0 x 0"),
        (image(4, 4, 21, bytes(8)), "64 bytes, not 8"),
        (image(1, 1, 99, bytes(4)), "unknown pixel format 99"),
        (image(0, 0, 500, b"not a JPEG"), "not an image"),
        (image(0, 0, 500, huge_jpeg()), "9000 x 9000"),
        (image(1, 1, 41, b"\5") + struct.pack("<I", 0x04000001), "colour 5 of a palette of 1"),
        (image(1, 1, 41, b"\0") + struct.pack("<I", 0x04000002), "Palette 0x04000002, which is missing"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_image_is_named(tmp_path, record, message):
    assets = load_with(tmp_path, {made.IMAGE: record, 0x04000001: struct.pack("<3I", 0x04000001, 1, 0)})
    with pytest.raises(ContentError, match=f"record 0x06000001: .*{message}"):
        assets.pixels(made.SURFACE)


def mesh_with_tree(depth):
    tree = (b"nnPB" + bytes(16)) * depth + b"FAEL" + bytes(4) + bytes(20) * depth
    return RECORDS[made.MESH].replace(b"LOPB" + bytes(36), tree)


def test_a_deep_bsp_tree_needs_no_recursion_and_has_a_limit(tmp_path):
    with load_with(tmp_path, {made.MESH: mesh_with_tree(20_000)}) as assets:
        assert assets.mesh(made.MESH).levels
    with pytest.raises(ContentError, match="BSP nodes is more than the limit"):
        load_with(tmp_path, {made.MESH: mesh_with_tree(200_001)}).mesh(made.MESH)


def test_a_closed_file_gives_an_error_but_what_was_read_stays(tmp_path):
    with load_with(tmp_path, {}) as assets:
        setup = assets.setup(made.SETUP)
    assert assets.setup(made.SETUP) is setup
    with pytest.raises(ContentError, match="closed"):
        assets.script(made.SCRIPT)
