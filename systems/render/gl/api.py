"""pyglet's OpenGL functions and constants, for use in anyone's context. Each is loaded when it is first named.

Importing `pyglet.gl` would load pyglet's windowing too, which on Windows makes the whole process DPI-aware. And its
functions follow every call with `glGetError`, and refuse a context that pyglet did not make. So this runs only
pyglet's list of declarations, and links them itself.
"""

import builtins
import ctypes
import sys
from contextlib import suppress
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec
from types import ModuleType, SimpleNamespace
from typing import Any

from acecs.systems.render.gl.errors import INSTALL_HINT, GLError

_INTEGERS = {ctypes.c_int, ctypes.c_uint, ctypes.c_ubyte}


def import_pyglet() -> ModuleType:
    """Raises GLError if the installed version is not one that acecs works with."""
    import pyglet

    if not pyglet.version.startswith("2.") or pyglet.version.startswith("2.0"):
        raise GLError(f'acecs needs pyglet 2.1, and {pyglet.version} is installed: pip install "pyglet>=2.1.19,<3"')
    return pyglet


@cache
def library() -> ctypes.CDLL:
    """The system's OpenGL. Raises OSError if there is none."""
    if sys.platform == "win32":
        return ctypes.WinDLL("opengl32")
    if sys.platform == "darwin":
        return ctypes.CDLL("/System/Library/Frameworks/OpenGL.framework/OpenGL")
    return ctypes.CDLL("libGL.so.1")


@cache
def _declarations() -> dict[str, Any]:
    """What `pyglet.gl.gl` defines, with a pair of result and argument types for each function."""
    linker = SimpleNamespace(
        link_GL=lambda _, result, arguments, **__: (result, arguments), c_ptrdiff_t=ctypes.c_ssize_t
    )

    def importer(name: str, *more: Any) -> Any:
        return linker if name == "pyglet.gl.lib" else __import__(name, *more)

    import_pyglet()
    package: Any = find_spec("pyglet.gl")
    module: Any = PathFinder.find_spec("pyglet.gl.gl", package.submodule_search_locations)
    found = {"__name__": module.name, "__builtins__": vars(builtins) | {"__import__": importer}}
    exec(module.loader.get_code(module.name), found)
    return found


def _address(name: str) -> int | None:
    with suppress(AttributeError):
        return ctypes.cast(library()[name], ctypes.c_void_p).value
    # Windows exports only OpenGL 1.1, and the rest can be looked up once a context is current.
    look_up = library()["wglGetProcAddress" if sys.platform == "win32" else "glXGetProcAddressARB"]
    look_up.restype = ctypes.c_void_p
    address: int | None = look_up(name.encode())
    return address


def address_of(name: str) -> int:
    try:
        address = _address(name)
    except OSError as error:
        raise GLError(f"cannot load OpenGL ({error}). {INSTALL_HINT}") from error
    if not address:
        raise GLError(f"this OpenGL driver has no {name}. {INSTALL_HINT}")
    return address


def _function(name: str, result: Any, arguments: list[Any]) -> Any:
    function: Any = library()._FuncPtr(address_of(name))
    function.restype = result
    # Converting arguments is half the cost of a call, and ints, like the array that `query` passes, need none.
    if not (name == "glGetIntegerv" or set(arguments) <= _INTEGERS):
        function.argtypes = arguments
    return function


def __getattr__(name: str) -> Any:
    if not name.startswith(("gl", "GL")) or name not in _declarations():
        raise AttributeError(name)
    found = _declarations()[name]
    return globals().setdefault(name, _function(name, *found) if name.startswith("gl") else found)
