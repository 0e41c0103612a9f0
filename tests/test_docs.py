"""Every snippet and example in the manual runs, and every link leads somewhere."""

import re
import shlex
import subprocess
import sys

import esper
import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

import acecs
from acecs.cli import app
from docs import snippets
from tests.kit import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
EXAMPLES = ROOT / "docs" / "examples"
by_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())

# Runs an example for a second and a half of frames, and prints how many pixels of its window are bright.
WATCH_EXAMPLE = """
import os, runpy, sys
import numpy, pyglet

def look(dt):
    global frames
    frames -= 1
    if not frames:
        (window,) = pyglet.app.windows
        window.switch_to()
        window.dispatch_event("on_draw")
        pixels = pyglet.image.get_buffer_manager().get_color_buffer().get_image_data().get_bytes("RGBA")
        print((numpy.frombuffer(pixels, numpy.uint8).reshape(-1, 4)[:, :3].max(axis=1) > 150).sum(), flush=True)
        os._exit(0)

frames = 90
pyglet.clock.schedule_interval(look, 1 / 60)
runpy.run_path(sys.argv[1], run_name="__main__")
"""


@by_page
def test_snippets_run(page, request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for text in snippets.blocks(page, "toml"):
        path = snippets.save_pack(text)
        assert path.resolve() in acecs.load(acecs.BUILTIN, path).files
    names = {"__name__": "__main__"}
    for number, code in enumerate(snippets.blocks(page, "python"), 1):
        if "display.flip" not in code:  # A whole game has a test of its own.
            if "acecs.Renderer(" in code:
                request.getfixturevalue("gl")
            exec(compile(code, f"{page.name}, block {number}", "exec"), names)
            assert esper.current_world == "default"
    for command in re.findall(r"^\$ acecs (.*)", "".join(snippets.blocks(page, "console")), re.MULTILINE):
        if command.startswith("render"):
            request.getfixturevalue("gl")
        assert CliRunner().invoke(app, shlex.split(command), catch_exceptions=False).exit_code == 0, command


def test_the_tutorials_game_lights_the_woodpiles_that_the_torch_has_passed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for text in snippets.blocks(ROOT / "docs" / "tutorial.md", "toml"):
        snippets.save_pack(text)
    picture = snippets.play_tutorial()
    assert [picture.getpixel((x, 265))[0] > 200 for x in (200, 400, 600)] == [True, True, False]


def test_the_recipes_do_what_they_say():
    films = {name: np.array(frames)[..., 0] > 100 for name, frames in snippets.play_recipes(10).items()}
    later = films["slow-motion"][20]
    assert later[:, 240:].sum() > 1000 > later[:, :240].sum()
    assert films["a-hud"][-1, 25, 20:180].all() and not films["a-hud"][0, 25, 40:180].any()
    assert films["weather"][-1, :, :240].sum() > 500 < films["weather"][-1, :, 240:].sum()
    assert films["a-throttle"][16, :, :250].any() and not films["a-throttle"][2, :, :250].any()


@by_page
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text(encoding="utf-8")):
        name, _, anchor = target.partition("#")
        path = page.parent / name if name else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings], target


def test_the_api_pages_name_every_public_call():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES if page.name == "api.md")
    names = [name for kind in (acecs.World, acecs.EmitterHandle, acecs.Stats) for name in dir(kind) if name[0] != "_"]
    assert [name for name in names if not re.search(rf"`(world\.)?{name}\b", text)] == []


def run_example(name, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    exec(compile((EXAMPLES / name).read_text(), name, "exec"), {"__name__": "__main__"})


def test_the_server_example(monkeypatch, tmp_path, capsys):
    run_example("server.py", monkeypatch, tmp_path)
    assert capsys.readouterr().out == "0.0 s: whoosh at (10.0, 20.0, 0.0)\n0.4 s: 0x50000001 strikes within 1.5 m\n"


def test_the_example_of_a_renderer(monkeypatch, tmp_path):
    run_example("own_renderer.py", monkeypatch, tmp_path)
    with Image.open("fountain.png") as picture:
        left, top, right, _ = picture.getbbox()
    assert left < 200 < right
    assert top < 250


@pytest.mark.parametrize(
    "name", ["pyglet_game.py", "esper_game.py", pytest.param("arcade_window.py", marks=pytest.mark.host("arcade"))]
)
def test_a_windowed_example_shows_its_effects(name, xvfb):
    command = [sys.executable, "-c", WATCH_EXAMPLE, str(EXAMPLES / name)]
    done = subprocess.run(command, cwd=ROOT, env=xvfb, capture_output=True, text=True, timeout=600, check=False)
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) > 200
