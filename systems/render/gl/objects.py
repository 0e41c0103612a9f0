"""Making GL objects, and deleting them in the context that they belong to."""

import weakref
from collections import defaultdict
from typing import Literal, NamedTuple

from acecs.systems.render.gl import api as gl
from acecs.systems.render.gl.context import current_context
from acecs.systems.render.gl.errors import GLError

Kind = Literal["Buffers", "Textures", "VertexArrays", "Framebuffers", "Renderbuffers", "Programs"]


class _Owned(NamedTuple):
    context: int
    mark: object  # A sync object. Unlike names, which every context counts from 1, it is known to this context alone.
    names: set[tuple[Kind, int]]


_orphans: defaultdict[int, list[_Owned]] = defaultdict(list)  # By context: let go while another was current.


class Objects:
    """Objects of the current context, which are freed by `close` or when this is collected."""

    def __init__(self) -> None:
        self._owned = _Owned(current_context() or 0, gl.glFenceSync(gl.GL_SYNC_GPU_COMMANDS_COMPLETE, 0), set())
        self.close = weakref.finalize(self, _free, self._owned)
        self.close.atexit = False
        self.check_current()

    def check_current(self) -> None:
        """Raises GLError unless their context is current."""
        context = current_context()
        if context is None:
            raise GLError("no OpenGL context is current on this thread: has the Renderer's window been closed?")
        if context != self._owned.context or not gl.glIsSync(self._owned.mark):
            raise GLError(
                "this Renderer belongs to another window's context: make that current first, as pyglet's switch_to() "
                "does, or make a new Renderer if the window has been opened again"
            )
        if _orphans:
            for owned in _orphans.pop(context, ()):
                _free(owned)

    def make(self, kind: Kind) -> int:
        name = gl.GLuint()
        if kind == "Programs":
            name.value = gl.glCreateProgram()
        else:
            getattr(gl, f"glGen{kind}")(1, name)
        self._owned.names.add((kind, name.value))
        return int(name.value)

    def delete(self, kind: Kind, name: int) -> None:
        self._owned.names.remove((kind, name))
        _delete(kind, name)


def _delete(kind: Kind, name: int) -> None:
    if kind == "Programs":
        gl.glDeleteProgram(name)
    else:
        getattr(gl, f"glDelete{kind}")(1, gl.GLuint(name))


def _free(owned: _Owned) -> None:
    if current_context() != owned.context:
        _orphans[owned.context].append(owned)
    elif gl.glIsSync(owned.mark):  # Or their context has gone, and a new one has its handle.
        gl.glDeleteSync(owned.mark)
        for kind, name in owned.names:
            _delete(kind, name)
