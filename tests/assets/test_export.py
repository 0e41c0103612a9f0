"""Exported packs define what the originals did."""

import os

import msgspec
import numpy as np
import pytest

from acecs.assets import ContentError, Mesh, Pack, hooks, load
from acecs.assets.files import replace_file
from acecs.assets.packs.export import export_pack
from acecs.bench import synthetic_dat as made
from tests.assets.samples import ADDITIONS, EVERYTHING, IDS, load_with, patched, readable, same_assets


@pytest.mark.parametrize("suffix", [".toml", ".json"])
def test_every_dat_asset_exports_to_equal_definitions_and_pixels(synthetic, tmp_path, suffix):
    originals = readable(synthetic)
    for index, key in enumerate(originals):
        path = tmp_path / f"{index}{suffix}"
        export_pack(synthetic, *key, path)
        copies = readable(load(path))
        assert key in copies
        assert same_assets(copies, {key: originals[key] for key in copies})


def test_an_export_holds_all_that_its_effect_reaches(tmp_path):
    assets = load_with(tmp_path, {})
    export_pack(assets, "setup", made.SETUP, tmp_path / "new folder" / "effect.toml")
    assert same_assets(readable(load(tmp_path / "new folder")), readable(assets))


def test_a_pack_exports_to_an_equal_pack_with_its_own_texture_files(tmp_path):
    original = load(EVERYTHING)
    export_pack(original, "scene", "yard", tmp_path / "copy.toml")
    copy = load(tmp_path / "copy.toml")
    copies, texture = readable(copy), copy.mesh("sprite").texture
    assert np.array_equal(copies.pop(("texture", texture)), original.pixels(original.mesh("sprite").texture))
    assert copies.pop(("mesh", "sprite")) == msgspec.structs.replace(original.mesh("sprite"), texture=texture)
    assert same_assets(copies, {key: value for key, value in readable(original).items() if key in copies})
    assert all(file.is_relative_to(tmp_path.resolve()) for file in copy.files)


@pytest.mark.parametrize("suffix", [".toml", ".json"])
def test_an_emitter_exports_with_its_children_and_the_mesh_of_its_shape(tmp_path, suffix):
    original = load(ADDITIONS)
    reached = {"rocket": {"bolt", "streamer"}, "swirl": {"glow", "dust"}, "confetti": {"dust"}}
    for name in original.ids("emitter"):
        export_pack(original, "emitter", name, tmp_path / f"{name}{suffix}")
        copies = readable(load(tmp_path / f"{name}{suffix}"))
        assert {id for _, id in copies} == {name, *reached.get(name, ())}
        assert copies.items() <= readable(original).items()


def test_dangling_references_stay_and_are_reported(synthetic, tmp_path):
    exported = export_pack(synthetic, "script", IDS["script_bad_references"], tmp_path / "e.toml")
    assert set(exported.left_out) == {("emitter", 0x3200FFF0), ("script", 0x3300FFF0)}


def test_a_reference_that_nothing_could_answer_is_written_as_none(tmp_path):
    script = patched(made.effect_records()[made.SCRIPT], 24, "I", 0x12345678)
    export_pack(load_with(tmp_path, {made.SCRIPT: script}), "script", made.SCRIPT, tmp_path / "e.toml")
    assert load(tmp_path / "e.toml").script(made.SCRIPT).hooks == (
        hooks.CreateParticle(emitter=0, part=0, offset=(0, 0, 0.5)),
    )


def test_a_damaged_effect_writes_nothing(tmp_path):
    with pytest.raises(ContentError):
        export_pack(load_with(tmp_path, {made.SETUP: b"junk"}), "setup", made.SETUP, tmp_path / "out" / "e.toml")
    assert not (tmp_path / "out").exists()


def test_names_never_choose_a_path(tmp_path):
    name = "../../escape.png"
    assets = load(Pack(textures={name: np.zeros((1, 1, 4), np.uint8)}, meshes={name: Mesh(texture=name)}))
    folder = tmp_path / "a" / "b" / "c"
    export_pack(assets, "mesh", name, folder / "e.toml")
    assert all(file.is_relative_to(folder) and "escape" not in file.name for file in tmp_path.rglob("*.*"))
    assert same_assets(readable(load(folder)), readable(assets))


def test_edited_files_are_replaced_only_when_asked(tmp_path):
    assets, path = load_with(tmp_path, {}), tmp_path / "e.toml"
    for file in export_pack(assets, "setup", made.SETUP, path).files:
        file.write_text("edited")
        with pytest.raises(FileExistsError):
            export_pack(assets, "setup", made.SETUP, path)
        assert file.read_text() == "edited"
        export_pack(assets, "setup", made.SETUP, path, overwrite=True)
        assert file.read_bytes() != b"edited"


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "picture.png"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), replace_file(path) as draft:
        assert draft.suffix == ".png"
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("picture.png", "old")]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such permissions")
def test_a_replaced_file_keeps_its_permissions(tmp_path):
    path = tmp_path / "private.toml"
    path.touch(0o600)
    with replace_file(path) as draft:
        draft.write_text("new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)
