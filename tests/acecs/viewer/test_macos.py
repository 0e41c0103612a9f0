"""What pyglet does differently on a Mac, faked: two pixels to a point, and signal handlers of its own."""

import signal
from contextlib import closing, contextmanager

import numpy as np
import pyglet
import pytest
from PIL import Image

from acecs.assets import load
from acecs.systems.render.gl import windows
from acecs.viewer.session import Session
from acecs.viewer.subject import Subject
from acecs.viewer.window import ViewerWindow


@pytest.fixture
def screen(gl, sources, monkeypatch):
    @contextmanager
    def opened(ratio):
        with closing(Session(lambda: load(*sources), Subject("lamp"))) as session:
            viewer = ViewerWindow(session, (400 * ratio, 300 * ratio))
            monkeypatch.setattr(type(viewer.window), "scale", ratio)
            yield viewer
            viewer.window.close()

    return opened


def test_the_overlay_is_as_large_on_a_retina_screen(screen):
    inked = {}
    for ratio in 1, 2:
        with screen(ratio) as viewer:
            viewer.session.seek(4)
            viewer.window.dispatch_event("_on_internal_resize", *viewer.window.size)
            viewer.on_draw()
            pixels = pyglet.image.get_buffer_manager().get_color_buffer().get_image_data()
            picture = Image.frombytes("RGBA", viewer.window.size, pixels.get_bytes("RGBA"))
            white = np.asarray(picture)[..., :3].min(axis=2) > 150  # Its first row is the lowest.
            title, playhead = white[-32 * ratio :, : 150 * ratio], white[: 25 * ratio]
            inked[ratio] = [(np.ptp(np.argwhere(each), axis=0) + 1) / ratio for each in (title, playhead)]
    assert np.array(inked[2]) == pytest.approx(np.array(inked[1]), abs=3)
    assert inked[2][1] == pytest.approx((18, 3), abs=0.5)


@pytest.mark.parametrize("ratio", [1, 2])
def test_a_drag_carries_the_picture_with_the_pointer(screen, ratio):
    with screen(ratio) as viewer:
        point, right = np.array([viewer.camera.target]), pyglet.window.mouse.RIGHT
        viewer.on_mouse_press(200 * ratio, 150 * ratio, right, 0)
        viewer.on_mouse_drag(260 * ratio, 120 * ratio, 60, -30, right, 0)  # Cocoa's distances are in points.
        assert viewer.camera.to_screen(point, 400, 300)[0] == pytest.approx((260, 120))


def test_the_timeline_is_hit_where_it_is_drawn(screen):
    with screen(2) as viewer:
        viewer.on_mouse_press(400, 60, pyglet.window.mouse.LEFT, 0)
        viewer._update(0.0)
        assert viewer.session.time == pytest.approx(4)


def test_opening_a_window_leaves_ctrl_c_to_the_program(gl, monkeypatch):
    def as_cocoa_does(*_):
        for number in signal.SIGINT, signal.SIGTERM:
            signal.signal(number, lambda *_: None)

    before = signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM)
    monkeypatch.setattr(windows, "_window", as_cocoa_does)
    windows.open_window()
    assert (signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM)) == before
