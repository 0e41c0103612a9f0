"""The viewer's window, and what its keys and mouse do."""

import signal
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from itertools import cycle

import pyglet
from PIL import Image

from acecs.systems.render.gl.windows import open_window
from acecs.viewer.camera import Camera
from acecs.viewer.canvas import Canvas
from acecs.viewer.environment import Rgba
from acecs.viewer.files import save_still, unused_path
from acecs.viewer.overlay import TIMELINE_HEIGHT, Overlay, timeline_fraction
from acecs.viewer.painter import Painter
from acecs.viewer.session import Session
from acecs.viewer.walking import walked

_DEGREES_PER_POINT = 0.35
_ZOOM_PER_NOTCH = 1.15
_NOTICE_SECONDS = 4.0
_HURRY = 4.0
_LONGEST_STRIDE = 0.25  # Seconds.
_BACKGROUNDS: tuple[Rgba, ...] = ((0.0, 0.0, 0.0, 1.0), (0.5, 0.5, 0.5, 1.0), (1.0, 1.0, 1.0, 1.0))


class ViewerWindow:
    """Shows a session in a window until it is closed. Raises GLError if none can be opened."""

    camera: Camera

    def __init__(
        self, session: Session, size: tuple[int, int] = (1280, 720), background: Rgba | Image.Image | None = None
    ) -> None:
        self.session = session
        self.window = open_window(width=size[0], height=size[1], resizable=True, caption="acecs", samples=4)
        self.overlay = Overlay()
        self._painter, self._held = Painter(), pyglet.window.key.KeyStateHandler()
        self._backgrounds = cycle([background, *_BACKGROUNDS])
        self._background = next(self._backgrounds)
        self._scrubbing = self._interrupted = False
        self._scrub_to: float | None = None  # Only the last place of each frame is worth going to.
        self._present(parts=True)
        self.window.set_minimum_size(320, 200)
        self.window.push_handlers(self._held)
        self.window.push_handlers(self)

    @property
    def _aspect(self) -> float:
        return max(self.window.width, 1) / max(self.window.height, 1)

    def _in_points(self, x: float, y: float) -> tuple[float, float]:
        """pyglet gives sizes and positions in pixels, of which a Retina screen has two to a point."""
        return x / self.window.scale, y / self.window.scale

    def run(self) -> None:
        # On some Macs the event loop calls Python from C, which would swallow a KeyboardInterrupt.
        usual = signal.signal(signal.SIGINT, lambda *_: setattr(self, "_interrupted", True))
        pyglet.clock.schedule_interval(self._update, 1 / 60)
        try:
            pyglet.app.run(None)
        finally:
            signal.signal(signal.SIGINT, usual)
            pyglet.clock.unschedule(self._update)
            self.window.switch_to()
            self._painter.close()
            self.window.close()
        if self._interrupted:
            raise KeyboardInterrupt

    def _update(self, dt: float) -> None:
        if self._interrupted:
            pyglet.app.exit()
            return
        if self._scrub_to is not None:
            self.session.seek(self._scrub_to)
            self._scrub_to = None
        self._walk(min(dt, _LONGEST_STRIDE))
        self.session.update(0.0 if self._scrubbing else dt)
        self.window.draw(dt)

    def _walk(self, dt: float) -> None:
        key, held = pyglet.window.key, self._held
        ways = [held[to] - held[fro] for to, fro in ((key.D, key.A), (key.W, key.S), (key.E, key.Q))]
        if any(ways):
            seconds = dt * (_HURRY if held[key.LSHIFT] or held[key.RSHIFT] else 1.0)
            self.camera = walked(self.camera, self.session.preview, *(way * seconds for way in ways))
            self._on_foot = self.session.preview.place is not None

    def on_draw(self) -> None:
        self._painter.paint(self.session.playback.world, self.camera, self.environment, self._aspect)
        place = self.session.preview.place
        self.overlay.shaded = self._background is not None or bool(place and place.surroundings)
        self.overlay.draw(self.session, self.camera, *self._in_points(*self.window.size), self.window.scale)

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
            key.N: lambda: self._change(lambda: session.browse(1)),
            key.P: lambda: self._change(lambda: session.browse(-1)),
            key.T: lambda: self._change(session.toggle_moving),
            key.V: lambda: self._change(session.toggle_flat),
            key.F: lambda: self._frame(self._view),
            key.TAB: lambda: self._frame(self._view + 1),
            key.O: lambda: setattr(overlay, "details", not overlay.details),
            key.H: lambda: setattr(overlay, "help", not overlay.help),
            key.M: lambda: setattr(self, "environment", replace(self.environment, parts=not self.environment.parts)),
            key.G: lambda: setattr(self, "environment", replace(self.environment, grid=not self.environment.grid)),
            key.B: self._next_background,
            key.C: self._screenshot,
        }
        if symbol in actions:
            actions[symbol]()

    def on_text_motion(self, motion: int) -> None:
        """Unlike key presses, these repeat while the key is held."""
        steps = {pyglet.window.key.MOTION_LEFT: -1, pyglet.window.key.MOTION_RIGHT: 1}
        if motion in steps:
            self.session.step(steps[motion])

    def on_mouse_motion(self, x: int, y: int, _dx: int, _dy: int) -> None:
        self.overlay.pointer = self._in_points(x, y)

    def on_mouse_press(self, x: int, y: int, button: int, modifiers: int) -> None:
        self.overlay.pointer = self._in_points(x, y)
        self._scrubbing = self.overlay.pointer[1] < TIMELINE_HEIGHT and button == pyglet.window.mouse.LEFT
        self.on_mouse_drag(x, y, 0, 0, button, modifiers)

    def on_mouse_release(self, _x: int, _y: int, _button: int, _modifiers: int) -> None:
        self._scrubbing = False

    def on_mouse_drag(self, x: int, y: int, _dx: int, _dy: int, buttons: int, modifiers: int) -> None:
        """pyglet's own distances are not used: they are points on macOS, and pixels elsewhere."""
        now, (width, height) = self._in_points(x, y), self._in_points(*self.window.size)
        before, self.overlay.pointer = self.overlay.pointer or now, now
        dx, dy = now[0] - before[0], now[1] - before[1]
        if self._scrubbing:
            self._scrub_to = timeline_fraction(now[0], width) * self.session.timeline
        elif self.camera.flat or buttons != pyglet.window.mouse.LEFT or modifiers & pyglet.window.key.MOD_SHIFT:
            self.camera = self.camera.panned(-dx / height, -dy / height)
        else:
            turn = self.camera.turned if self._on_foot else self.camera.orbited
            self.camera = turn(-dx * _DEGREES_PER_POINT, -dy * _DEGREES_PER_POINT)

    def on_mouse_scroll(self, _x: int, _y: int, _across: float, notches: float) -> None:
        self.camera = self.camera.zoomed(_ZOOM_PER_NOTCH ** min(max(notches, -20), 20))

    def _change(self, change: Callable[[], None]) -> None:
        before = self.session.framing
        change()
        if self.session.framing is not before:
            self._present(self.environment.parts)

    def _present(self, parts: bool) -> None:
        """Show a new subject."""
        self.camera, usual, _ = self.session.framing.shot(self._aspect, parts)
        self.environment, self._usual_background = usual.before(self._background), usual.background
        self._view, self._on_foot = 0, False
        self.window.set_caption(f"acecs: {self.session.subject}")

    def _frame(self, view: int) -> None:
        self.camera = self.session.framing.shot(self._aspect, self.environment.parts, view=view).camera
        self._view, self._on_foot = view, False

    def _next_background(self) -> None:
        self._background = next(self._backgrounds)
        self.environment = replace(self.environment, background=self._background or self._usual_background)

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
