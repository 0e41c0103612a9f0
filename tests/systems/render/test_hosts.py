"""The examples for hosts other than pyglet, each in a real window."""

import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import acecs
from tests.kit import ROOT

# Each gives an example a steady clock, and calls `look` once a frame with a way to save what its window shows.
WATCHERS = {
    "pygame": """
import pygame
from PIL import Image

def save(path):
    screen = pygame.display.get_surface()
    if screen.get_flags() & pygame.OPENGL:
        import numpy
        from acecs.systems.render.gl import api as gl
        pixels = numpy.empty((screen.height, screen.width, 4), numpy.uint8)
        gl.glReadPixels(0, 0, *screen.size, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels.ctypes.data)
        Image.fromarray(pixels[::-1]).save(path)
    else:
        pygame.image.save(screen, path)

flip = pygame.display.flip
pygame.display.flip = lambda: (look(save), flip())
pygame.time.Clock = lambda: type("Clock", (), {"tick": lambda *_: 100})()
""",
    "raylib": """
import pyray
end = pyray.end_drawing
pyray.end_drawing = lambda: (look(lambda path: pyray.export_image(pyray.load_image_from_screen(), path)), end())
pyray.get_frame_time, pyray.update_camera = lambda: 0.1, lambda *_: None
""",
    "panda3d": """
from direct.showbase.ShowBase import ShowBase
from panda3d.core import ClockObject, Filename

def run(base):
    ClockObject.get_global_clock().mode = ClockObject.M_non_real_time
    ClockObject.get_global_clock().dt = 0.1
    while True:
        base.task_mgr.step()
        look(lambda path: base.win.save_screenshot(Filename.from_os_specific(path)))

ShowBase.run = run
""",
}
RUN = """
import os, runpy, sys
frames = iter(range(30))

def look(save):
    if next(frames, None) is None:
        save(sys.argv[2])
        os._exit(0)
{watcher}
runpy.run_path(sys.argv[1], run_name="__main__")
"""


def picture_of(example, host, env, folder):
    script, path = RUN.format(watcher=WATCHERS[host]), folder / "window.png"
    command = [sys.executable, "-c", script, str(ROOT / "docs" / "examples" / example), str(path)]
    done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True, timeout=600, check=False)
    assert done.returncode == 0, done.stderr
    assert "GL error" not in done.stderr, done.stderr  # Panda3D checks.
    with Image.open(path) as picture:
        return np.asarray(picture.convert("RGB")).astype(int)


def flame(pixels, x):
    """The rows of the fire that is near a column."""
    near = pixels[:, x - 50 : x + 50]
    return np.nonzero((near[..., 0] > 180) & (near[..., 0] > near[..., 2] + 40))[0]


# With the second setting SDL shows the Surface through an OpenGL context of its own.
@pytest.mark.parametrize("acceleration", ["0", "opengl"])
def test_pygame_shows_torches_that_burn_upward_from_the_ground(xvfb, tmp_path, acceleration):
    env = xvfb | {"SDL_FRAMEBUFFER_ACCELERATION": acceleration, "SDL_AUDIODRIVER": "dummy"}
    pixels = picture_of("pygame_game.py", "pygame", env, tmp_path)
    for x in 380, 780:
        assert len(flame(pixels, x)) > 50
        assert flame(pixels, x).mean() < 330
    assert pixels[500, 580].tolist() == [30, 50, 30]


def test_the_platformers_water_lies_on_its_tiles_and_not_in_them(xvfb, tmp_path):
    pixels = picture_of("platformer.py", "pygame", xvfb | {"SDL_AUDIODRIVER": "dummy"}, tmp_path)
    is_water = pixels[..., 2] > pixels[..., 0] + 60
    assert is_water[430:448].sum() > 300
    assert not is_water[455:].any() and not is_water[168:186, 360:568].any()


def test_the_readmes_game_shows_a_torch_at_the_mouse(xvfb, tmp_path):
    game, readme = tmp_path / "game.py", (ROOT / "README.md").read_text(encoding="utf-8")
    code = readme.partition("```python\n")[2].partition("```")[0]
    game.write_text("import pygame; pygame.mouse.get_pos = lambda: (200, 400)\n" + code)
    pixels = picture_of(game, "pygame", xvfb | {"SDL_AUDIODRIVER": "dummy"}, tmp_path)
    assert len(flame(pixels, 200)) > 50 and 330 < flame(pixels, 200).mean() < 400
    assert not len(flame(pixels, 400))


@pytest.mark.host("moderngl")
def test_pygame_with_moderngl_shows_a_torch_that_burns_upward(xvfb, tmp_path):
    pixels = picture_of("pygame_moderngl.py", "pygame", xvfb | {"SDL_AUDIODRIVER": "dummy"}, tmp_path)
    assert len(flame(pixels, 480)) > 100
    assert flame(pixels, 480).mean() < 340


@pytest.mark.parametrize("host", ["raylib", pytest.param("panda3d", marks=pytest.mark.host("panda3d"))])
def test_a_3d_host_shows_a_portal_behind_its_own_pillar(xvfb, tmp_path, host):
    middle = picture_of(f"{host}_game.py", host, xvfb, tmp_path)[250:350]
    is_lit = (middle.max(axis=2) > 130).mean(axis=0)
    pillar = np.flatnonzero((np.abs(middle - 75).max(axis=2) < 10).mean(axis=0) > 0.8)
    assert len(pillar) > 20
    assert is_lit[pillar.max() + 5 : 520].mean() > 0.3


def test_text_blows_away_as_particles_of_its_colours(xvfb, tmp_path):
    pixels = picture_of("dissolve_text.py", "pygame", xvfb | {"SDL_AUDIODRIVER": "dummy"}, tmp_path)
    is_warm = pixels[..., 0] > pixels[..., 2] + 60
    assert is_warm[:130].sum() > 300  # Above where the text was.
    assert is_warm[150:220, 40:150].mean() < 0.02


# Two cameras face each other across a sprite. A card hides its lower half from the first, which may have a filter.
PANDA_SCENE = """
import sys
import numpy as np
from panda3d.core import *
for line in "win-size 256 128", "audio-library-name null", "textures-power-2 none", f"coordinate-system {sys.argv[1]}":
    load_prc_file_data("", line)
from direct.filter.FilterManager import FilterManager
from direct.showbase.ShowBase import ShowBase
import acecs

base, (right, forward, up) = ShowBase(), (Vec3.right(), Vec3.forward(), Vec3.up())
base.set_background_color(0, 0, 0)
base.cam.node().get_display_region(0).set_dimensions(0, 0.5, 0, 1)
other = base.make_camera(base.win, displayRegion=(0.5, 1, 0, 1))
for camera, side in (base.cam, -4), (other, 4):
    camera.node().set_lens(lens := PerspectiveLens())
    lens.set_fov(90, 90)
    camera.set_pos(forward * side)
    camera.look_at(0, 0, 0)
maker = CardMaker("card")
maker.set_frame(*(Point3(right * x + up * z - forward) for x, z in ((-9, -9), (9, -9), (9, 0), (-9, 0))))
base.render.attach_new_node(maker.generate()).set_color(0, 0, 1, 1)
if sys.argv[2] == "filtered":
    wanted, manager, scene = FrameBufferProperties(), FilterManager(base.win, base.cam), Texture()
    wanted.set_float_color(True), wanted.set_rgba_bits(16, 16, 16, 16)
    quad = manager.render_scene_into(colortex=scene, fbprops=wanted)
    quad.set_color(1, 1, 1, 1), quad.set_texture(scene)

halves = np.array([[(128, 0, 0, 255), (0, 255, 0, 255)]], np.uint8)
pack = acecs.Pack(
    textures={"t": halves},
    meshes={"m": {"texture": "t", "size": 4, "filter": "nearest"}},
    emitters={"e": {"mesh": "m", "burst": 1}},
)
world = acecs.World(acecs.load(pack), **({"up": "y", "handedness": "left"} if "left" in sys.argv[1] else {}))
world.play_at("e", (0, 0, 0))
with acecs.PandaRenderer(world, base.render):
    for _ in range(3):
        base.task_mgr.step()
    pixels = np.frombuffer(base.win.get_screenshot().get_ram_image_as("RGB"), np.uint8).reshape(128, 256, 3)
base.task_mgr.step()
print(*pixels[np.ix_((80, 48), (48, 80, 176, 208))].ravel())
"""


@pytest.mark.host("panda3d")
@pytest.mark.parametrize(("axes", "target", "red"), [("z-up-right", "filtered", 55), ("y-up-left", "window", 128)])
def test_a_panda_renderer_draws_for_each_camera_behind_the_hosts_walls(xvfb, axes, target, red):
    command = [sys.executable, "-c", PANDA_SCENE, axes, target]
    done = subprocess.run(command, cwd=ROOT, env=xvfb, capture_output=True, text=True, timeout=600, check=False)
    assert done.returncode == 0 and "GL error" not in done.stderr, done.stderr
    above, below = np.array(done.stdout.splitlines()[-1].split(), int).reshape(2, 4, 3)
    assert np.abs(above - [(red, 0, 0), (0, 255, 0), (128, 0, 0), (0, 255, 0)]).max() <= 1
    assert np.abs(below - [(0, 0, 255), (0, 0, 255), (128, 0, 0), (0, 255, 0)]).max() <= 1


@pytest.mark.host("panda3d")
def test_a_panda_renderer_refuses_a_bad_value_when_it_is_given_and_not_in_the_drawing_task():
    from panda3d import core

    world, scene = acecs.World(), core.NodePath("scene")
    bad = {"ambient": (1, 1), "light": core.DirectionalLight("sun"), "fog": acecs.Fog(1, 9, 2), "layer": -1}
    with acecs.PandaRenderer(world, scene, ambient=core.LColor(0.2, 0.3, 0.4, 1)) as renderer:
        for name, value in bad.items():
            before = getattr(renderer, name)
            with pytest.raises(ValueError, match=name):
                setattr(renderer, name, value)
            with pytest.raises(ValueError, match=name):
                acecs.PandaRenderer(world, scene, **{name: value})
            assert getattr(renderer, name) is before
        with pytest.raises(ValueError, match="right-handed"):
            renderer.world = acecs.World(up="y", handedness="left")
        assert scene.get_num_children() == 1
