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
from acecs.viewer.player import Player

_DEGREES_PER_PIXEL = 0.35
_ZOOM_PER_NOTCH = 1.15
_NOTICE_SECONDS = 4.0


class Viewer:
    """Shows a player in a window until it is closed. Raises GLError if none can be opened."""

    def __init__(self, player: Player, size: tuple[int, int] = (1280, 720)) -> None:
        self.player = player
        self.window = open_window(width=size[0], height=size[1], resizable=True, caption="acecs", samples=4)
        self.overlay = Overlay()
        self.camera, self.setting, _ = player.survey.shot(self._aspect)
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
            self.player.seek(self._scrub_to)
            self._scrub_to = None
        self.player.update(0.0 if self._scrubbing else dt)
        self.window.draw(dt)

    def on_draw(self) -> None:
        self._painter.paint(self.player.playback.world, self.camera, self.setting, self._aspect)
        self.overlay.draw(self.player, self.camera, self.window.width, self.window.height)

    def on_close(self) -> bool:
        pyglet.app.exit()
        return True  # `run` closes the window, once its GL objects are freed.

    def on_key_press(self, symbol: int, _modifiers: int) -> None:
        key, player, overlay = pyglet.window.key, self.player, self.overlay
        actions: dict[int, Callable[[], object]] = {
            key.SPACE: lambda: setattr(player, "paused", not player.paused),
            key.DOWN: lambda: player.change_speed(-1),
            key.UP: lambda: player.change_speed(1),
            key.R: player.restart,
            key.N: lambda: self._browse(1),
            key.P: lambda: self._browse(-1),
            key.T: self._toggle_moving,
            key.F: self._frame,
            key.O: lambda: setattr(overlay, "details", not overlay.details),
            key.H: lambda: setattr(overlay, "help", not overlay.help),
            key.M: lambda: setattr(self, "setting", replace(self.setting, parts=not self.setting.parts)),
            key.G: lambda: setattr(self, "setting", replace(self.setting, grid=not self.setting.grid)),
            key.S: self._screenshot,
        }
        if symbol in actions:
            actions[symbol]()

    def on_text_motion(self, motion: int) -> None:
        """Unlike key presses, these repeat while the key is held."""
        steps = {pyglet.window.key.MOTION_LEFT: -1, pyglet.window.key.MOTION_RIGHT: 1}
        if motion in steps:
            self.player.step(steps[motion])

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
            self._scrub_to = timeline_fraction(x, self.window.width) * self.player.timeline
        elif buttons == pyglet.window.mouse.LEFT and not modifiers & pyglet.window.key.MOD_SHIFT:
            self.camera = self.camera.orbited(-dx * _DEGREES_PER_PIXEL, -dy * _DEGREES_PER_PIXEL)
        else:
            self.camera = self.camera.panned(-dx / self.window.height, -dy / self.window.height)

    def on_mouse_scroll(self, _x: int, _y: int, _across: float, notches: float) -> None:
        self.camera = self.camera.zoomed(_ZOOM_PER_NOTCH ** min(max(notches, -20), 20))

    def _browse(self, offset: int) -> None:
        before = self.player.survey
        self.player.browse(offset)
        if self.player.survey is not before:
            self.setting = self.player.survey.shot(self._aspect, self.setting.parts).setting
            self._frame()

    def _toggle_moving(self) -> None:
        self.player.toggle_moving()
        self._frame()

    def _frame(self) -> None:
        self.camera = self.player.survey.shot(self._aspect, self.setting.parts).camera
        self.window.set_caption(f"acecs: {format_id(self.player.subject.id)}")

    def _screenshot(self) -> None:
        """The effect without the overlay, as a new file in the working folder."""
        path = unused_path(f"acecs-{datetime.now():%Y%m%d-%H%M%S}")
        try:
            with closing(Canvas(*self.window.get_framebuffer_size())) as canvas:
                save_still(canvas.picture(self.player.playback.world, self.camera, self.setting), path)
            self.overlay.notice = f"Saved {path}"
        except (OSError, ValueError) as error:
            self.overlay.notice = f"Cannot save a screenshot: {error}"
        pyglet.clock.unschedule(self._clear_notice)
        pyglet.clock.schedule_once(self._clear_notice, _NOTICE_SECONDS)

    def _clear_notice(self, _dt: float) -> None:
        self.overlay.notice = ""
