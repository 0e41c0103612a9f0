"""The viewer's window, and what its keys and mouse do."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from datetime import datetime

import pyglet

from acecs.assets import format_id
from acecs.systems.render.gl.windows import open_window
from acecs.viewer.canvas import Canvas
from acecs.viewer.files import save_still, unused_path
from acecs.viewer.overlay import TIMELINE_HEIGHT, Overlay, timeline_fraction
from acecs.viewer.painter import Painter
from acecs.viewer.session import Session

_DEGREES_PER_PIXEL = 0.35
_ZOOM_PER_NOTCH = 1.15
_NOTICE_SECONDS = 4.0


class ViewerWindow:
    """Shows a session in a window until it is closed. Raises GLError if none can be opened."""

    def __init__(self, session: Session, size: tuple[int, int] = (1280, 720)) -> None:
        self.session = session
        self.window = open_window(width=size[0], height=size[1], resizable=True, caption="acecs", samples=4)
        self.overlay = Overlay()
        self.camera, self.environment, _ = session.framing.shot(self._aspect)
        self._painter = Painter()
        self._scrubbing = False
        self._scrub_to: float | None = None  # Only the last place of each frame is worth replaying to.
        self._frame()
        self.window.set_minimum_size(320, 200)
        self.window.push_handlers(self)

    @property
    def _aspect(self) -> float:
        return max(self.window.width, 1) / max(self.window.height, 1)

    def run(self) -> None:
        pyglet.clock.schedule_interval(self._update, 1 / 60)
        try:
            pyglet.app.run(None)
        finally:
            pyglet.clock.unschedule(self._update)
            self.window.switch_to()
            self._painter.close()
            self.window.close()

    def _update(self, dt: float) -> None:
        if self._scrub_to is not None:
            self.session.seek(self._scrub_to)
            self._scrub_to = None
        self.session.update(0.0 if self._scrubbing else dt)
        self.window.draw(dt)

    def on_draw(self) -> None:
        self._painter.paint(self.session.playback.world, self.camera, self.environment, self._aspect)
        self.overlay.draw(self.session, self.camera, self.window.width, self.window.height)

    def on_close(self) -> bool:
        pyglet.app.exit()
        return True  # `run` closes the window, once its GL objects are freed.

    def on_key_press(self, symbol: int, _modifiers: int) -> None:
        key, session, overlay = pyglet.window.key, self.session, self.overlay
        actions: dict[int, Callable[[], object]] = {
            key.SPACE: lambda: setattr(session, "paused", not session.paused),
            key.DOWN: lambda: session.change_speed(-1),
            key.UP: lambda: session.change_speed(1),
            key.R: session.restart,
            key.N: lambda: self._browse(1),
            key.P: lambda: self._browse(-1),
            key.T: self._toggle_moving,
            key.F: self._frame,
            key.O: lambda: setattr(overlay, "details", not overlay.details),
            key.H: lambda: setattr(overlay, "help", not overlay.help),
            key.M: lambda: setattr(self, "environment", replace(self.environment, parts=not self.environment.parts)),
            key.G: lambda: setattr(self, "environment", replace(self.environment, grid=not self.environment.grid)),
            key.S: self._screenshot,
        }
        if symbol in actions:
            actions[symbol]()

    def on_text_motion(self, motion: int) -> None:
        """Unlike key presses, these repeat while the key is held."""
        steps = {pyglet.window.key.MOTION_LEFT: -1, pyglet.window.key.MOTION_RIGHT: 1}
        if motion in steps:
            self.session.step(steps[motion])

    def on_mouse_motion(self, x: int, y: int, _dx: int, _dy: int) -> None:
        self.overlay.pointer = x, y

    def on_mouse_press(self, x: int, y: int, button: int, modifiers: int) -> None:
        self._scrubbing = y < TIMELINE_HEIGHT and button == pyglet.window.mouse.LEFT
        self.on_mouse_drag(x, y, 0, 0, button, modifiers)

    def on_mouse_release(self, _x: int, _y: int, _button: int, _modifiers: int) -> None:
        self._scrubbing = False

    def on_mouse_drag(self, x: int, y: int, dx: int, dy: int, buttons: int, modifiers: int) -> None:
        self.overlay.pointer = x, y
        if self._scrubbing:
            self._scrub_to = timeline_fraction(x, self.window.width) * self.session.timeline
        elif buttons == pyglet.window.mouse.LEFT and not modifiers & pyglet.window.key.MOD_SHIFT:
            self.camera = self.camera.orbited(-dx * _DEGREES_PER_PIXEL, -dy * _DEGREES_PER_PIXEL)
        else:
            self.camera = self.camera.panned(-dx / self.window.height, -dy / self.window.height)

    def on_mouse_scroll(self, _x: int, _y: int, _across: float, notches: float) -> None:
        self.camera = self.camera.zoomed(_ZOOM_PER_NOTCH ** min(max(notches, -20), 20))

    def _browse(self, offset: int) -> None:
        before = self.session.framing
        self.session.browse(offset)
        if self.session.framing is not before:
            self.environment = self.session.framing.shot(self._aspect, self.environment.parts).environment
            self._frame()

    def _toggle_moving(self) -> None:
        self.session.toggle_moving()
        self._frame()

    def _frame(self) -> None:
        self.camera = self.session.framing.shot(self._aspect, self.environment.parts).camera
        self.window.set_caption(f"acecs: {format_id(self.session.subject.id)}")

    def _screenshot(self) -> None:
        """The effect without the overlay, as a new file in the working folder."""
        path = unused_path(f"acecs-{datetime.now():%Y%m%d-%H%M%S}")
        try:
            with closing(Canvas(*self.window.get_framebuffer_size())) as canvas:
                save_still(canvas.picture(self.session.playback.world, self.camera, self.environment), path)
            self.overlay.notice = f"Saved {path}"
        except (OSError, ValueError) as error:
            self.overlay.notice = f"Cannot save a screenshot: {error}"
        pyglet.clock.unschedule(self._clear_notice)
        pyglet.clock.schedule_once(self._clear_notice, _NOTICE_SECONDS)

    def _clear_notice(self, _dt: float) -> None:
        self.overlay.notice = ""
