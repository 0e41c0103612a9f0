import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from pyglet.math import Mat4

from acecs.systems.render import Renderer
from tests.kit import ROOT
from tests.systems.render.rig import MIDDLE, PROJECTION, SIDE, VIEW, CountingGL, Screen, Still, card, near

FLAT = Mat4.orthogonal_projection(-4, 4, -4, 4, 0.1, 20)


def before_a_wall(gap, blend="alpha"):
    """A white card that fades over 2 m, and a black wall behind the left half of it."""
    meshes = {"mist": card(blend=blend, size=(4, 4), soft=2), "wall": card("#000000", "opaque", (4, 8))}
    return Still(meshes).add("mist").add("wall", (-2, gap, 0))


def levels(pixels):
    return pixels[MIDDLE + 9, [MIDDLE - 14, MIDDLE + 14], 0].tolist()


@pytest.mark.parametrize("projection", [PROJECTION, FLAT])
@pytest.mark.parametrize("blend", ["alpha", "additive", "premultiplied", "screen", "opaque"])
def test_it_fades_by_its_distance_from_what_is_behind_it(screen, projection, blend):
    for gap, level in (0.5, 64), (1.5, 191), (3, 255):
        assert levels(screen.show(before_a_wall(gap, blend), VIEW, projection)) == near(level, 255)


@pytest.mark.parametrize("samples", [0, 4])
@pytest.mark.parametrize(
    "depth", ["DEPTH_COMPONENT16", "DEPTH_COMPONENT24", "DEPTH_COMPONENT32F", "DEPTH24_STENCIL8", "DEPTH32F_STENCIL8"]
)
def test_any_depth_buffer_will_do(gl, screen, depth, samples):
    with closing(Screen(gl, depth=depth, samples=samples)) as theirs, Renderer(before_a_wall(1)) as renderer:
        theirs.clear()
        renderer.draw(VIEW, PROJECTION)
        gl.glBindFramebuffer(gl.GL_DRAW_FRAMEBUFFER, screen.framebuffer)
        gl.glBlitFramebuffer(0, 0, SIDE, SIDE, 0, 0, SIDE, SIDE, gl.GL_COLOR_BUFFER_BIT, gl.GL_NEAREST)
    gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, screen.framebuffer)
    assert levels(screen.pixels()) == near(128, 255)


def test_with_no_depth_buffer_it_does_not_fade(gl):
    with closing(Screen(gl, depth=None)) as screen:
        assert levels(screen.show(before_a_wall(1))) == [255, 255]


def test_reversed_depth_a_depth_range_and_a_viewport_are_allowed_for(gl, screen):
    screen.clear(depth=0.25)
    gl.glDepthRange(0.25, 0.75)
    gl.glViewport(MIDDLE, 0, MIDDLE, SIDE)
    projection = np.diag([1, 1, -1, 1]) @ np.reshape(PROJECTION, (4, 4)).T
    shown = screen.show(before_a_wall(1), VIEW, projection, background=None, reversed_depth=True)
    gl.glDepthRange(0, 1)
    assert shown[MIDDLE, [90, 102], 0].tolist() == near(128, 255)


def test_the_depth_is_copied_only_while_something_soft_is_in_view(screen, monkeypatch):
    screen.show(before_a_wall(1))
    counter = CountingGL(monkeypatch)
    screen.show(Still({"mist": card(soft=1), "hard": card()}).add("mist", (50, 0, 0)).add("hard"))
    assert counter.calls["glBlitFramebuffer"] == 0
    screen.show(before_a_wall(1))
    assert counter.calls["glBlitFramebuffer"] == 1


IN_A_WINDOW = """
import sys, numpy, pyglet
from tests.systems.render.test_soft import *
gl = pyglet.gl
options = {"sample_buffers": 1, "samples": 4} if sys.argv[1] == "4" else {"stencil_size": 8}
window = pyglet.window.Window(SIDE, SIDE, config=gl.Config(double_buffer=True, depth_size=24, **options))
window.clear()
Renderer(before_a_wall(1)).draw(VIEW, PROJECTION)
pixels = numpy.empty((SIDE, SIDE, 4), numpy.uint8)
gl.glReadPixels(0, 0, SIDE, SIDE, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels.ctypes.data)
print(*levels(pixels))
"""


@pytest.mark.parametrize("samples", ["0", "4"])
def test_a_windows_own_depth_buffer_will_do(xvfb, samples):
    said = subprocess.check_output([sys.executable, "-c", IN_A_WINDOW, samples], cwd=ROOT, env=xvfb, timeout=600)
    assert list(map(int, said.split()[-2:])) == near(128, 255)
