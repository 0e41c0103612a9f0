"""What other drivers insist on, or the specification allows them, and Mesa forgives."""

import ctypes
import gc
import os
import subprocess
import sys
from contextlib import closing

import numpy as np
import pyglet
import pytest

from acecs.systems.render import GLError, Renderer
from acecs.systems.render.gl import api, device, objects, windows
from acecs.systems.render.gl.state import query
from tests.kit import ROOT
from tests.systems.render.rig import MIDDLE, PROJECTION, SIDE, VIEW, CountingGL, Screen, Still, card, near
from tests.systems.render.test_guest import live_objects, sample
from tests.systems.render.test_soft import before_a_wall, levels


def answer(monkeypatch, name, value):
    """Make the driver give this value for a state."""
    real = api.glGetIntegerv
    monkeypatch.setattr(
        api, "glGetIntegerv", lambda asked, out: out.__setitem__(0, value) if asked == name else real(asked, out)
    )


def crowd(count):
    world = sample()
    world.scrolls["m"] = 0.5, 0
    for place in np.random.default_rng(1).uniform(-2, 2, (count, 3)):
        world.add("m", place, scale=0.01)
    return world


def test_no_buffer_is_changed_while_a_buffer_texture_is_bound(screen, gl, monkeypatch):
    def bound():
        active, found = query(gl.GL_ACTIVE_TEXTURE), []
        for unit in range(16):
            gl.glActiveTexture(gl.GL_TEXTURE0 + unit)
            found.append(query(gl.GL_TEXTURE_BINDING_BUFFER))
        gl.glActiveTexture(active)
        return any(found)

    seen = []
    for name in "glBufferData", "glBufferSubData", "glMapBufferRange", "glUnmapBuffer":
        real = getattr(api, name)
        monkeypatch.setattr(api, name, lambda *given, real=real: (seen.append(bound()), real(*given))[1])
    answer(monkeypatch, gl.GL_MAX_TEXTURE_BUFFER_SIZE, 65_536)
    counter = CountingGL(monkeypatch)
    assert screen.show(crowd(33_000)).any()
    assert counter.calls["glDrawElementsInstanced"] > 1
    assert not any(seen)


def test_a_buffer_is_attached_to_its_texture_again_whenever_its_size_changes(screen, gl, monkeypatch):
    sizes, attached, stale = {}, {}, []

    def watch(name, note):
        real = getattr(api, name)
        monkeypatch.setattr(api, name, lambda *given: (note(*given), real(*given))[1])

    watch("glBufferData", lambda _, size, *__: sizes.update({query(gl.GL_COPY_WRITE_BUFFER): size}))
    watch("glTexBuffer", lambda _, __, buffer: attached.update({buffer: sizes[buffer]}))
    watch("glDrawElementsInstanced", lambda *_: stale.append(not attached.items() <= sizes.items()))
    world = sample()
    with Renderer(world) as renderer:
        renderer.draw(VIEW, PROJECTION)
        renderer.world = crowd(300)
        renderer.draw(VIEW, PROJECTION)
    assert len(attached) == 6
    assert stale and not any(stale)


def test_nothing_is_drawn_from_records_that_the_driver_has_lost(screen, monkeypatch):
    real = api.glUnmapBuffer
    with Renderer(sample()) as renderer:
        with monkeypatch.context() as patch:
            patch.setattr(api, "glUnmapBuffer", lambda target: not real(target))
            screen.clear()
            renderer.draw(VIEW, PROJECTION)
        assert not screen.pixels().any()
        renderer.draw(VIEW, PROJECTION)
        assert screen.pixels().any()


def test_the_depth_copy_names_no_colour_buffer(screen, gl, monkeypatch):
    real, targets = api.glBlitFramebuffer, []
    monkeypatch.setattr(
        api, "glBlitFramebuffer", lambda *given: (targets.append(query(gl.GL_DRAW_FRAMEBUFFER_BINDING)), real(*given))
    )
    with Renderer(before_a_wall(1)) as renderer:
        renderer.draw(VIEW, PROJECTION)
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, *targets)
        assert query(gl.GL_READ_BUFFER) == query(gl.GL_DRAW_BUFFER0) == gl.GL_NONE


def test_a_viewport_may_reach_past_the_largest_texture(screen, gl, monkeypatch):
    answer(monkeypatch, gl.GL_MAX_TEXTURE_SIZE, 1024)
    gl.glViewport(0, 0, 3000, SIDE)
    _ = api.glTexImage2D
    counter = CountingGL(monkeypatch)
    screen.show(before_a_wall(1))
    assert [given[3:5] for given in counter.arguments["glTexImage2D"]] == [(1024, SIDE)]


@pytest.mark.parametrize("ending", ["drawn", "closed"])
def test_a_new_context_with_an_old_ones_handle_and_names_is_told_from_it(gl, monkeypatch, ending):
    gc.collect()
    monkeypatch.setattr(objects, "current_context", lambda: 1)
    with closing(windows.open_window(width=SIDE, height=SIDE, visible=False)):
        old = Renderer(sample())
    with closing(windows.open_window(width=SIDE, height=SIDE, visible=False)), Renderer(sample()) as new:
        if ending == "drawn":
            with pytest.raises(GLError, match="opened again"):
                old.draw(VIEW, PROJECTION)
        before = live_objects(gl)
        old.close()
        assert live_objects(gl) == before
        new.draw(VIEW, PROJECTION)


@pytest.mark.parametrize("blend", ["alpha", "screen"])
def test_only_the_first_of_several_colour_buffers_is_drawn_to(screen, gl, blend):
    with closing(Screen(gl)) as other:
        other.clear((0, 0, 255))
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, screen.framebuffer)
        screen.clear()
        both = gl.GL_COLOR_ATTACHMENT0, gl.GL_COLOR_ATTACHMENT1
        gl.glFramebufferRenderbuffer(gl.GL_FRAMEBUFFER, both[1], gl.GL_RENDERBUFFER, other._storage[0])
        gl.glDrawBuffers(2, (gl.GLenum * 2)(*both))
        assert screen.middle(Still({"m": card("#ff0000", blend)}).add("m"), background=None) == near(255, 0, 0)
        assert (query(gl.GL_DRAW_BUFFER0), query(gl.GL_DRAW_BUFFER1)) == both
        gl.glReadBuffer(both[1])
        assert screen.pixels()[MIDDLE, MIDDLE].tolist() == [0, 0, 255]


def test_a_core_context_that_names_no_profile_is_not_asked_for_the_alpha_test(screen, gl, monkeypatch):
    if b"GL_ARB_compatibility" in device.extensions():
        pytest.skip("this is not a core context")
    answer(monkeypatch, gl.GL_CONTEXT_PROFILE_MASK, 0)
    assert screen.show(sample()).any()
    assert gl.glGetError() == gl.GL_NO_ERROR


def test_clip_control_is_allowed_for_where_it_is_only_an_extension(screen, gl, monkeypatch):
    if b"GL_ARB_clip_control" not in device.extensions():
        pytest.skip("this driver has no clip control")
    monkeypatch.setattr(api, "glGetString", lambda name: ctypes.create_string_buffer(b"3.3.0 NVIDIA"))
    from_zero = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0.5, 0.5], [0, 0, 0, 1]] @ np.reshape(PROJECTION, (4, 4)).T
    gl.glClipControl(gl.GL_LOWER_LEFT, gl.GL_ZERO_TO_ONE)
    shown = screen.show(before_a_wall(1), VIEW, from_zero)
    gl.glClipControl(gl.GL_LOWER_LEFT, gl.GL_NEGATIVE_ONE_TO_ONE)
    assert levels(shown) == near(128, 255)


IN_PYGAME = """
import sys, acecs, pygame
pygame.display.set_mode((64, 64), pygame.OPENGL)
acecs.Renderer(acecs.World())
print([name for name in ("gl", "display", "window", "libs") if f"pyglet.{name}" in sys.modules])
"""


def test_a_renderer_loads_none_of_pyglets_windowing_which_would_make_windows_rescale_the_host(xvfb):
    said = subprocess.check_output([sys.executable, "-c", IN_PYGAME], cwd=ROOT, env=xvfb, text=True, timeout=600)
    assert said.splitlines()[-1] == "[]"


@pytest.mark.parametrize(("platform", "wanted"), [("win32", True), ("darwin", False)])
def test_on_windows_a_first_context_is_made_so_that_samples_can_be_asked_for(gl, monkeypatch, platform, wanted):
    for name in "headless", "debug_gl", "shadow_window":
        monkeypatch.setattr(pyglet.options, name, False)
    with monkeypatch.context() as patch:
        patch.delitem(sys.modules, "pyglet.gl")
        patch.setattr(pyglet, "compat_platform", platform)
        patch.setattr(windows, "_window", lambda *_: pyglet.options.shadow_window)
        assert windows.open_window(samples=4) is wanted


@pytest.mark.skipif("MESA_GL_VERSION_OVERRIDE" not in os.environ, reason="only for the run on a bare OpenGL 3.3")
def test_the_bare_context_is_3_3_core_without_later_extensions(gl):
    assert device.context_version() == (3, 3)
    assert query(gl.GL_CONTEXT_PROFILE_MASK) == gl.GL_CONTEXT_CORE_PROFILE_BIT
    assert not device.extensions() & {b"GL_ARB_ES2_compatibility", b"GL_ARB_texture_buffer_range"}
