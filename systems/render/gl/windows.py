"""Opening OpenGL for ourselves, with a display or without one."""

import os
import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import TYPE_CHECKING, Any

from acecs.systems.render.gl.api import import_pyglet
from acecs.systems.render.gl.context import context_version
from acecs.systems.render.gl.errors import INSTALL_HINT, GLError

if TYPE_CHECKING:
    from pyglet.window import BaseWindow


def has_display() -> bool:
    """Whether a window can be opened. It is safe to ask before pyglet has chosen between a display and EGL."""
    pyglet = import_pyglet()
    if pyglet.options.headless:
        return False
    if not pyglet.compat_platform.startswith("linux"):
        return True
    if not os.environ.get("DISPLAY"):
        return False
    try:
        from pyglet.libs.x11 import xlib
    except ImportError:
        return False
    connection = xlib.XOpenDisplay(None)
    if connection:
        xlib.XCloseDisplay(connection)
    return bool(connection)


def open_window(*, samples: int = 0, **options: Any) -> BaseWindow:
    """A window with OpenGL 3.3 and a depth buffer. With no display it is an EGL surface. Raises GLError."""
    pyglet = import_pyglet()
    if "pyglet.gl" not in sys.modules:  # pyglet reads these once.
        pyglet.options.headless = not has_display()
        pyglet.options.debug_gl = False
        # Windows lets a program ask for samples or a version only once it has a context.
        pyglet.options.shadow_window = pyglet.compat_platform == "win32"
    try:
        with warnings.catch_warnings(), _signal_handlers_kept():
            warnings.simplefilter("ignore")  # pyglet warns before it fails for want of an EGL device.
            with suppress(pyglet.window.NoSuchConfigException):
                return _window(samples, options)
            return _window(0, options)
    except Exception as error:  # Each missing library fails in its own way, and pyglet's errors share no base.
        raise GLError(f"cannot open OpenGL ({str(error) or type(error).__name__}). {INSTALL_HINT}") from error


@contextmanager
def _signal_handlers_kept() -> Iterator[None]:
    """On macOS, pyglet's first window makes these signals end the process on the spot."""
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            if handler is not None and signal.getsignal(number) is not handler:
                signal.signal(number, handler)


def _window(samples: int, options: dict[str, Any]) -> BaseWindow:
    pyglet = import_pyglet()
    wanted: dict[str, Any] = {"sample_buffers": 1, "samples": samples} if samples else {}
    wanted |= {"red_size": 8, "green_size": 8, "blue_size": 8}  # EGL would give the fewest bits that it has.
    config = pyglet.gl.Config(major_version=3, minor_version=3, double_buffer=True, depth_size=24, **wanted)
    window: BaseWindow = pyglet.window.Window(config=config, **options)
    return window


def _open_hidden_window() -> BaseWindow:
    window = open_window(width=16, height=16, visible=False)
    import_pyglet().app.windows.remove(window)  # An event loop must not wait for it to close.
    return window


_hidden_window = cache(_open_hidden_window)


def use_hidden_context() -> None:
    """Make current a context that lasts as long as the process and shows nothing. Raises GLError."""
    _hidden_window().switch_to()
    context_version()
