"""pyglet's OpenGL functions and constants, for use in anyone's context. Each is loaded when it is first named.

pyglet follows every call with `glGetError`, and refuses one unless it made the context itself. These copies do neither.
"""

import ctypes
import sys
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

from acecs.systems.render.gl.errors import INSTALL_HINT, GLError

_INTEGERS = {ctypes.c_int, ctypes.c_uint, ctypes.c_ubyte}


def import_pyglet() -> ModuleType:
    """Raises GLError if the installed version is not one that acecs works with."""
    import pyglet

    if not pyglet.version.startswith("2.") or pyglet.version.startswith("2.0"):
        raise GLError(f'acecs needs pyglet 2.1, and {pyglet.version} is installed: pip install "pyglet>=2.1.5,<3"')
    return pyglet


@cache
def _bindings() -> ModuleType:
    options = import_pyglet().options
    wanted, options.shadow_window = options.shadow_window, False  # That window would take the host's place.
    try:
        return import_module("pyglet.gl")
    except ImportError as error:
        raise GLError(f"cannot load OpenGL ({error}). {INSTALL_HINT}") from error
    finally:
        options.shadow_window = wanted


def _unchecked(name: str, function: Any) -> Any:
    if hasattr(function, "ftype"):  # On Windows, most functions can only be looked up once a context is current.
        return ctypes.cast(sys.modules["pyglet.gl.lib_wgl"].wglGetProcAddress(function.name.encode()), function.ftype)
    if not hasattr(function, "argtypes"):  # The stand-in for one that the driver lacks, which raises when called.
        return function
    copy: Any = ctypes.cast(function, type(function))
    copy.restype = function.restype
    # Converting arguments is half the cost of a call, and ints, like the array that `query` passes, need none.
    if not (name == "glGetIntegerv" or set(function.argtypes or ()) <= _INTEGERS):
        copy.argtypes = function.argtypes
    return copy


def __getattr__(name: str) -> Any:
    if not name.startswith(("gl", "GL")):
        raise AttributeError(name)
    found = getattr(_bindings(), name)
    return globals().setdefault(name, _unchecked(name, found) if name.startswith("gl") else found)
