"""The thread's current OpenGL context, as the operating system knows it, whichever library made it."""

import ctypes
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from ctypes import c_void_p
from functools import cache

from acecs.systems.render.gl import api as gl
from acecs.systems.render.gl.errors import INSTALL_HINT, GLError
from acecs.systems.render.gl.state import query


@cache
def _systems() -> list[Callable[[], int | None]]:
    """What asks WGL, CGL, or GLX and EGL, for their current context."""
    names = {"win32": "wglGetCurrentContext", "darwin": "CGLGetCurrentContext"}
    found = []
    with suppress(OSError):
        found.append(gl.library()[names.get(sys.platform, "glXGetCurrentContext")])
    if sys.platform not in names:
        with suppress(OSError):
            found.append(ctypes.CDLL("libEGL.so.1")["eglGetCurrentContext"])
    for function in found:
        function.restype = c_void_p
    return list(found)


def current_context() -> int | None:
    """Its handle."""
    systems = _systems()
    for system in systems:
        if context := system():
            if system is not systems[0]:
                systems.reverse()  # So that next time it is asked first.
            return context
    return None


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
