import json

import pytest
from PIL import Image
from typer.testing import CliRunner

from acecs import ContentError, load
from acecs.cli import app

PACK = """
format = 1
meshes.run = { texture = "hero", flipbook = [3, 1], pixels_per_meter = 16 }
meshes.icon = { texture = "hero", region = [200, 90, 16, 16] }
emitters.ghost = { mesh = "run", rate = 5 }
"""


@pytest.fixture
def pack(tmp_path):
    (path := tmp_path / "game.toml").write_text(PACK)
    return str(path)


def test_a_game_must_still_supply_its_textures(pack):
    with pytest.raises(ContentError, match="hero"):
        load(pack)


def test_check_gives_one_notice_and_finds_that_the_stand_in_fits_every_mesh(pack):
    result = CliRunner().invoke(app, ["check", "-s", pack, "--json"])
    (notice,) = (each for report in json.loads(result.stdout) for each in report["warnings"] + report["damaged"])
    assert result.exit_code == 0 and "stand-in" in notice and "'hero'" in notice


def test_render_shows_it(pack, gl, tmp_path, caplog):
    result = CliRunner().invoke(app, ["render", "-s", pack, "ghost", "-o", str(tmp_path / "ghost.png")])
    assert result.exit_code == 0 and "stand-in" in caplog.text + result.output
    with Image.open(tmp_path / "ghost.png") as picture:
        assert picture.convert("L").getextrema()[1] == 255
