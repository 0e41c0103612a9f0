"""Making GL objects, and deleting them in the context that they belong to."""

import weakref
from collections import defaultdict
from itertools import count
from typing import Literal, NamedTuple

from acecs.systems.render.gl import api as gl
from acecs.systems.render.gl.context import current_context
from acecs.systems.render.gl.errors import GLError
from acecs.systems.render.gl.state import Borrowed

Kind = Literal["Buffers", "Textures", "VertexArrays", "Framebuffers", "Programs"]


# A new context may get a closed one's handle, and counts its names, even those of sync objects, from 1 again. But no
# two contexts share a vertex array, so ours holds a number of its own, as the divisor of an attribute that is off.
_MARKED_ATTRIBUTE = 1
_marks = count(0xACEC5)
_ANOTHER_CONTEXT = (
    "this Renderer belongs to another window's context: make that current first, as pyglet's switch_to() does, or "
    "make a new Renderer if the window has been opened again"
)


class _Owned(NamedTuple):
    context: int
    array: int
    mark: int
    names: set[tuple[Kind, int]]


_orphans: defaultdict[int, list[_Owned]] = defaultdict(list)  # By context: let go while another was current.


class Objects:
    """Objects of the current context, which are freed by `close` or when this is collected."""

    def __init__(self) -> None:
        array = _make("VertexArrays")
        with Borrowed() as state:
            state.vertex_array(array)
            gl.glVertexAttribDivisor(_MARKED_ATTRIBUTE, next(_marks))
            self._owned = _Owned(current_context() or 0, array, _bound_mark(), {("VertexArrays", array)})
        self.close = weakref.finalize(self, _free, self._owned)
        self.close.atexit = False
        self.check_current()

    def check_current(self) -> None:
        """Raises GLError unless the current context has the handle of theirs."""
        context = current_context()
        if context is None:
            raise GLError("no OpenGL context is current on this thread: has the Renderer's window been closed?")
        if context != self._owned.context:
            raise GLError(_ANOTHER_CONTEXT)
        if _orphans:
            for owned in _orphans.pop(context, ()):
                _free(owned)

    def bind_array(self, state: Borrowed) -> None:
        """Bind their vertex array, before any other is used. Raises GLError if their context has gone."""
        if not _bind_array(self._owned, state):
            raise GLError(_ANOTHER_CONTEXT)

    def make(self, kind: Kind) -> int:
        name = _make(kind)
        self._owned.names.add((kind, name))
        return name

    def delete(self, kind: Kind, name: int) -> None:
        self._owned.names.remove((kind, name))
        _delete(kind, name)


def _bound_mark() -> int:
    mark = gl.GLint()
    gl.glGetVertexAttribiv(_MARKED_ATTRIBUTE, gl.GL_VERTEX_ATTRIB_ARRAY_DIVISOR, mark)
    return int(mark.value)


def _bind_array(owned: _Owned, state: Borrowed) -> bool:
    """False if the name is not that of their array in the current context."""
    if not gl.glIsVertexArray(owned.array):
        return False
    state.vertex_array(owned.array)
    return _bound_mark() == owned.mark


def _make(kind: Kind) -> int:
    if kind == "Programs":
        return int(gl.glCreateProgram())
    name = gl.GLuint()
    getattr(gl, f"glGen{kind}")(1, name)
    return int(name.value)


def _delete(kind: Kind, name: int) -> None:
    if kind == "Programs":
        gl.glDeleteProgram(name)
    else:
        getattr(gl, f"glDelete{kind}")(1, gl.GLuint(name))


def _free(owned: _Owned) -> None:
    if current_context() != owned.context:
        _orphans[owned.context].append(owned)
        return
    with Borrowed() as state:
        is_theirs = _bind_array(owned, state)
    if is_theirs:
        for kind, name in owned.names:
            _delete(kind, name)
