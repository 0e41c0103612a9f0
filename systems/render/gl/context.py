"""The thread's current OpenGL context, as the operating system knows it, whichever library made it."""

import ctypes
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from ctypes import c_int, c_void_p
from functools import cache, partial
from typing import Any, NamedTuple

from acecs.systems.render.gl import api as gl
from acecs.systems.render.gl.errors import INSTALL_HINT, GLError
from acecs.systems.render.gl.state import query

_EGL_DRAW, _EGL_READ = 0x3059, 0x305A


class _System(NamedTuple):
    """One of WGL, CGL, GLX and EGL."""

    context: Callable[[], int | None]
    surroundings: tuple[Callable[[], int | None], ...]  # The display and surfaces that go before it in `bind`.
    bind: Callable[..., int]
    kept: int = 0  # How many of those `bind` needs in order to release a context.
    success: bool = True  # What `bind` returns then.


class CurrentContext(NamedTuple):
    """A context and what it draws on."""

    system: _System
    arguments: tuple[int | None, ...]

    def make_current(self) -> None:
        if bool(self.system.bind(*self.arguments)) != self.system.success:
            raise GLError("the system refuses to make an OpenGL context current; is another thread using it?")

    def release(self) -> None:
        kept = self.arguments[: self.system.kept]
        self.system.bind(*kept, *[None] * (len(self.arguments) - len(kept)))


def _system(library: Any, context: str, surroundings: list[Any], bind: str, **more: Any) -> _System:
    def getter(name: str, *arguments: int) -> Callable[[], int | None]:
        function = library[name]
        function.restype = c_void_p
        return partial(function, *arguments)

    binder = library[bind]
    binder.restype, binder.argtypes = c_int, [c_void_p] * (len(surroundings) + 1)
    return _System(getter(context), tuple(getter(*each) for each in surroundings), binder, **more)


@cache
def _systems() -> list[_System]:
    found = []
    if sys.platform == "win32":
        found.append(_system(gl.library(), "wglGetCurrentContext", [["wglGetCurrentDC"]], "wglMakeCurrent"))
    elif sys.platform == "darwin":
        found.append(_system(gl.library(), "CGLGetCurrentContext", [], "CGLSetCurrentContext", success=False))
    else:
        glx = [["glXGetCurrentDisplay"], ["glXGetCurrentDrawable"], ["glXGetCurrentReadDrawable"]]
        egl = [["eglGetCurrentDisplay"], ["eglGetCurrentSurface", _EGL_DRAW], ["eglGetCurrentSurface", _EGL_READ]]
        with suppress(OSError):
            found.append(_system(gl.library(), "glXGetCurrentContext", glx, "glXMakeContextCurrent", kept=1))
        with suppress(OSError):
            found.append(_system(ctypes.CDLL("libEGL.so.1"), "eglGetCurrentContext", egl, "eglMakeCurrent", kept=1))
    return found


def current_context() -> int | None:
    """Its handle."""
    for system in _systems():
        if context := system.context():
            return context
    return None


def current_binding() -> CurrentContext | None:
    for system in _systems():
        if context := system.context():
            return CurrentContext(system, (*(get() for get in system.surroundings), context))
    return None


@contextmanager
def context_set_aside() -> Iterator[None]:
    """No context is current at the start of the block, and the one that was is current again after it."""
    if theirs := current_binding():
        theirs.release()  # GLX and EGL each refuse while the other has a context.
    try:
        yield
    finally:
        if ours := current_binding():
            ours.release()
        if theirs:
            theirs.make_current()


def gl_text(name: int) -> str:
    return (ctypes.cast(gl.glGetString(name), ctypes.c_char_p).value or b"").decode(errors="replace")


def extensions() -> set[bytes]:
    names = (gl.glGetStringi(gl.GL_EXTENSIONS, index) for index in range(query(gl.GL_NUM_EXTENSIONS)))
    return set(map(ctypes.string_at, names))


def context_version() -> tuple[int, int]:
    """That of the current context. Raises GLError if there is none, or if acecs cannot draw in it."""
    if not _systems():
        raise GLError(f"no OpenGL library is installed. {INSTALL_HINT}")
    if current_context() is None:
        raise GLError(
            "no OpenGL context is current on this thread: open your game's OpenGL window first. "
            "For a pygame window without the OPENGL flag, use acecs.SurfaceRenderer"
        )
    text = gl_text(gl.GL_VERSION)
    number = re.match(r"(\d+)\.(\d+)", text)  # That of OpenGL ES starts with its name.
    if number is None or (version := (int(number[1]), int(number[2]))) < (3, 3):
        raise GLError(
            f"the current context is version {text}, and acecs needs desktop OpenGL 3.3: ask for a 3.3 core context "
            "when you open the window. If none is to be had, update the driver for your graphics card"
        )
    return version
