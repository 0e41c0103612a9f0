"""No command writes over a file that it read."""

import os
import shutil
import sys

import pytest
from PIL import Image
from typer.testing import CliRunner

from acecs.cli import app
from tests.assets.samples import PORTAL
from tests.assets.test_particle_designer import embedded_red, whirl_with


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "art").mkdir()
    for name in ("art/dot.png", "sky.png", "page-2.png", "stale.png"):
        Image.new("RGB", (2, 2), "red").save(name)
    (tmp_path / "e.toml").write_text(
        'format = 1\ntextures = { a = "art/dot.png", b = "page-2.png" }\nemitters = { x.rate = 1, y.rate = 1 }'
    )
    whirl_with(tmp_path, textureFileName="whirl.png", textureImageData=embedded_red())
    (tmp_path / "bad.pex").write_text('<particleEmitterConfig><texture name="stale.png"/></particleEmitterConfig>')
    shutil.copy(PORTAL, "portal.dat")
    os.link("art/dot.png", "hard.png")
    os.link("portal.dat", "portal.webp")
    if sys.platform != "win32":
        (tmp_path / "soft.png").symlink_to("art/dot.png")
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*.*")}


@pytest.mark.parametrize(
    "command",
    [
        "render -s e.toml x -o art/dot.png",
        "render -s e.toml x -o art/../art/dot.png",
        "render -s e.toml x -o hard.png",
        pytest.param("render -s e.toml x -o soft.png", marks=pytest.mark.skipif(os.name == "nt", reason="no links")),
        "render -s e.toml x -o sky.png --background ./sky.png",
        "render -s e.toml x y -o page.png --per-page 1",
        "render -s portal.dat -s e.toml x -o portal.webp",
        "render -s . x -o stale.png",
        "render -s whirl.plist whirl -o whirl.png",
        "export -s e.toml x -o e.toml --force",
        "export -s . x -o e.toml --force",
        "patch -s portal.dat -s e.toml -o art/dot.png --force",
        "bench -s e.toml --effect x --plot hard.png",
    ],
)
def test_an_output_cannot_be_an_input(folder, command):
    if "--plot" in command:
        pytest.importorskip("matplotlib")
    before = contents(folder)
    with pytest.raises(ValueError, match="one of the sources"):
        CliRunner().invoke(app, command.split(), catch_exceptions=False)
    assert contents(folder) == before


def test_an_export_leaves_alone_a_texture_that_it_shares_with_its_source(folder):
    for source, output in (("whirl.plist", "copy.toml"), ("copy.toml", "copy.json")):
        result = CliRunner().invoke(app, ["export", "whirl", "-s", source, "-o", output], catch_exceptions=False)
        assert result.exit_code == 0
    assert len(list((folder / "copy-textures").iterdir())) == 1
