"""Real windows on a private X server, driven by real key and mouse events."""

import json
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from tests.acecs.viewer.packs import BLUE, GREEN, PACK, RED, where, write_pack

PATIENCE = 300


@contextmanager
def python(*arguments, env, cwd):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, *arguments], env=env, cwd=cwd, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def xdotool(env, command):
    subprocess.run(["xdotool", *command.split()], env=env, check=True, timeout=PATIENCE, stdout=subprocess.DEVNULL)


class Remote:
    def __init__(self, process, env, folder):
        self.process, self.env, self.folder = process, env, folder

    def until(self, condition):
        for _ in range(PATIENCE):
            print(file=self.process.stdin, flush=True)
            state = SimpleNamespace(**json.loads(self.process.stdout.readline()))
            with Image.open(self.folder / "window.png") as picture:
                state.picture = picture.convert("RGB").crop((0, 0, 640, 440))  # The timeline is colourful too.
            if condition(state):
                return state
        pytest.fail(f"the viewer stayed at {state}")

    def do(self, command, condition):
        xdotool(self.env, command)
        return self.until(condition)


@pytest.fixture
def viewer(xvfb, tmp_path):
    script = Path(__file__).with_name("reporting_viewer.py")
    with python(script, write_pack(tmp_path), "lamp", env=xvfb, cwd=tmp_path) as process:
        remote = Remote(process, xvfb, tmp_path)
        remote.until(lambda state: state.time > 0.3 and where(state.picture, RED).any())
        xdotool(xvfb, "search --name acecs windowfocus --sync mousemove 320 240")
        remote.paused = remote.do("key space", lambda state: state.paused)
        yield remote
        xdotool(xvfb, "key Escape")
        assert process.wait(PATIENCE) == 0


def changed(before, after):
    return np.any(np.asarray(before.picture) != np.asarray(after.picture), axis=2).sum()


def test_keys_control_time_and_choose_the_effect(viewer):
    start = viewer.paused.time
    viewer.do("key Right key Right", lambda state: state.time == pytest.approx(start + 2 / 30))
    viewer.do("key Left", lambda state: state.time == pytest.approx(start + 1 / 30))
    viewer.do("key Down key Down key Up", lambda state: state.speed == 0.5)
    viewer.do("key r", lambda state: state.time == 0 and not where(state.picture, RED).any())
    viewer.do("key space", lambda state: state.time > 0)
    viewer.do("key n", lambda state: state.id == "yard" and state.target[0] > 39_000)
    viewer.do("key p key t", lambda state: state.id == "lamp" and 1 < state.target[2] - viewer.paused.target[2] < 2)
    viewer.do("key p", lambda state: state.id == "trail" and where(state.picture, GREEN).any())


def test_the_mouse_orbits_pans_zooms_and_scrubs(viewer):
    home = viewer.paused
    state = viewer.do("mousedown 1 mousemove 220 280 mouseup 1", lambda state: state.yaw > home.yaw + 20)
    assert state.pitch > home.pitch
    assert state.target == home.target
    viewer.do("mousedown 3 mousemove 220 380 mouseup 3", lambda state: state.target[2] > home.target[2] + 0.2)
    viewer.do("click 4", lambda state: state.distance < home.distance)
    viewer.do("key f", lambda state: changed(home, state) == 0)

    for moment, burst_is_on in (6.0, False), (2.3, True):
        x = 16 + round(608 * moment / home.timeline)
        drag = f"mousemove 100 463 mousedown 1 mousemove {x} 463 mouseup 1 mousemove 320 240"
        state = viewer.do(drag, lambda state, at=moment: state.time == pytest.approx(at, abs=0.11))
        assert (where(state.picture, GREEN).sum() > 20) == burst_is_on


def test_keys_walk_and_switch_to_2d_and_change_the_background(viewer):
    home = viewer.paused
    state = viewer.do("keydown w", lambda state: state.eye[1] > home.eye[1] + 0.2)
    xdotool(viewer.env, "keyup w")
    assert state.eye[2] == pytest.approx(home.eye[2])
    viewer.do("key b key b key b", lambda state: state.picture.getpixel((630, 100)) == (255, 255, 255))
    flat = viewer.do("key v", lambda state: state.flat)
    state = viewer.do("mousedown 1 mousemove 220 240 mouseup 1", lambda state: state.target[0] > flat.target[0])
    assert (state.yaw, state.pitch) == (0, 0)


def test_overlays_come_and_go_and_screenshots_leave_them_out(viewer, tmp_path):
    home = viewer.paused
    for key in "ohmg":
        viewer.do(f"key {key}", lambda state: changed(home, state) > 300)
        viewer.do(f"key {key}", lambda state: changed(home, state) == 0)
    viewer.do("key h key c key c", lambda _: len(list(tmp_path.glob("acecs-*.png"))) == 2)
    with Image.open(next(tmp_path.glob("acecs-*.png"))) as shot:
        assert shot.size == (640, 480)
        assert where(shot, BLUE).sum() == pytest.approx(where(home.picture, BLUE).sum(), rel=0.05)
        assert np.asarray(shot)[:60, :150].max() < 60


def test_saving_the_pack_reloads_it_and_a_mistake_leaves_the_last_good_version(viewer, tmp_path):
    home = viewer.paused
    write_pack(tmp_path, PACK.replace("rate = 40", "raet = 40"))
    state = viewer.until(lambda state: "raet" in state.problem)
    assert np.array_equal(np.asarray(state.picture)[:300], np.asarray(home.picture)[:300])
    assert changed(home, state) > 10_000
    viewer.do("key Right", lambda state: state.time > home.time)

    draft = tmp_path / "draft"
    draft.write_text(PACK.replace("#ff0000", "#00ff00"))
    draft.replace(tmp_path / "pack.toml")
    state = viewer.until(lambda state: not state.problem)
    assert where(state.picture, GREEN).any()
    assert not where(state.picture, RED).any()
    assert (state.time, state.target) == (pytest.approx(home.time + 1 / 30), home.target)


@pytest.mark.parametrize("command", ["view", "demo"])
def test_the_commands_open_a_window_that_escape_closes(xvfb, tmp_path, command):
    with python("-m", "acecs", command, "--size", "320x200", env=xvfb, cwd=tmp_path) as process:
        xdotool(xvfb, "search --sync --onlyvisible --name acecs: windowfocus --sync")
        xdotool(xvfb, "key Escape")
        assert process.wait(PATIENCE) == 0
    assert not list(tmp_path.iterdir())


def test_ctrl_c_closes_the_window_with_the_usual_status(xvfb, tmp_path):
    with python("-m", "acecs", "view", "--size", "320x200", env=xvfb, cwd=tmp_path) as process:
        xdotool(xvfb, "search --sync --onlyvisible --name acecs:")
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == 130


ARCADE_GAME = """
import arcade
import acecs
from acecs.assets import EmitterDef, Mesh, Pack

window = arcade.Window(200, 100, antialiasing=False)
pack = Pack(meshes={"m": Mesh(color="#ff0000")}, emitters={"e": EmitterDef(mesh="m", burst=1)})
world = acecs.World(acecs.load(pack), up="y", units_per_meter=100)
world.play_at("e", (150, 70))
world.step(0.1)
sprites = arcade.SpriteList()
sprites.append(arcade.SpriteSolidColor(20, 20, 90, 30, arcade.color.BLUE))
camera = arcade.Camera2D(position=(140, 50))
with acecs.Renderer(world) as renderer:
    window.clear()
    arcade.draw_lbwh_rectangle_filled(10, 10, 20, 20, arcade.color.GREEN)
    renderer.draw(window.view, window.projection)
    with camera.activate():
        renderer.draw(window.view, window.projection)
    sprites.draw()
    arcade.get_image().save("game.png")
"""


@pytest.mark.host("arcade")
def test_particles_take_their_place_among_an_arcade_games_own_drawing(xvfb, tmp_path):
    subprocess.run([sys.executable, "-c", ARCADE_GAME], env=xvfb, cwd=tmp_path, check=True, timeout=PATIENCE)
    with Image.open(tmp_path / "game.png") as picture:
        for channel, x, y in (RED, 150, 70), (RED, 110, 70), (GREEN, 20, 20), (BLUE, 90, 30):
            assert where(picture, channel)[100 - y, x]
        assert not where(picture, RED)[30, 130]
