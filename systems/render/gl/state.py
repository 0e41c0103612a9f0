"""Borrowing the host's GL state, and giving it back."""

from collections.abc import Callable
from ctypes import c_int
from typing import Any, Self

from acecs.systems.render.gl import api as gl

type Call = tuple[Callable[..., Any], tuple[Any, ...]]
_Answer = c_int * 4  # Some states have several values.


def query(name: int) -> int:
    values = _Answer()
    gl.glGetIntegerv(name, values)
    return values[0]


def viewport() -> list[int]:
    """Its left, bottom, width and height."""
    values = _Answer()
    gl.glGetIntegerv(gl.GL_VIEWPORT, values)
    return values[:]


class Borrowed:
    """Each method changes one piece of state. Leaving the `with` block restores them all, last first."""

    def __init__(self) -> None:
        self.undo: list[Call] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for function, arguments in reversed(self.undo):
            function(*arguments)

    def callback(self, function: Callable[..., Any], *arguments: Any) -> None:
        self.undo.append((function, arguments))

    def set(self, setter: Callable[..., Any], *values: tuple[int, int], target: int | None = None) -> None:
        """Call `setter` with these values, each given as (the name that queries it, the value)."""
        before, wanted = ([], []) if target is None else ([target], [target])
        for name, value in values:
            before.append(query(name))
            wanted.append(value)
        self.undo.append((setter, tuple(before)))
        if before != wanted:
            setter(*wanted)

    def keep(self, setter: Callable[[int], Any], name: int) -> None:
        """Restore a state of one value, which the caller is about to set."""
        self.undo.append((setter, (query(name),)))

    def bind(self, binder: Callable[[int, int], Any], target: int, binding: int, name: int) -> None:
        """Bind a buffer, texture, sampler or framebuffer. `binding` queries what the target holds."""
        self.undo.append((binder, (target, query(binding))))
        binder(target, name)

    def enable(self, capability: int) -> None:
        if not gl.glIsEnabled(capability):
            self.undo.append((gl.glDisable, (capability,)))
            gl.glEnable(capability)

    def disable(self, *capabilities: int) -> None:
        for capability in filter(gl.glIsEnabled, capabilities):
            self.undo.append((gl.glEnable, (capability,)))
            gl.glDisable(capability)

    def vertex_array(self, name: int) -> None:
        self.keep(gl.glBindVertexArray, gl.GL_VERTEX_ARRAY_BINDING)
        gl.glBindVertexArray(name)

    def plain_unpacking(self) -> None:
        """Read texture data from tightly packed client memory."""
        self.bind(gl.glBindBuffer, gl.GL_PIXEL_UNPACK_BUFFER, gl.GL_PIXEL_UNPACK_BUFFER_BINDING, 0)
        self.bind(gl.glPixelStorei, gl.GL_UNPACK_ALIGNMENT, gl.GL_UNPACK_ALIGNMENT, 4)
        for name in (
            gl.GL_UNPACK_SWAP_BYTES,
            gl.GL_UNPACK_ROW_LENGTH,
            gl.GL_UNPACK_IMAGE_HEIGHT,
            gl.GL_UNPACK_SKIP_PIXELS,
            gl.GL_UNPACK_SKIP_ROWS,
            gl.GL_UNPACK_SKIP_IMAGES,
        ):
            self.bind(gl.glPixelStorei, name, name, 0)

    def program(self) -> None:
        """Restore the program, which the caller is about to change."""
        self.undo.append((_use_program, (query(gl.GL_CURRENT_PROGRAM),)))

    def texture(self, unit: int, target: int, binding: int, texture: int) -> None:
        """Bind a texture, and leave its unit active. The caller keeps `GL_ACTIVE_TEXTURE`."""
        gl.glActiveTexture(gl.GL_TEXTURE0 + unit)
        self.undo.append((_bind_texture, (unit, target, query(binding))))
        gl.glBindTexture(target, texture)
        if target != gl.GL_TEXTURE_BUFFER and (sampler := query(gl.GL_SAMPLER_BINDING)):
            self.callback(gl.glBindSampler, unit, sampler)
            gl.glBindSampler(unit, 0)


def _use_program(program: int) -> None:
    """A program that the host deleted while it was in use ceases to exist once ours replaces it."""
    gl.glUseProgram(program if program and gl.glIsProgram(program) else 0)


def _bind_texture(unit: int, target: int, texture: int) -> None:
    gl.glActiveTexture(gl.GL_TEXTURE0 + unit)
    gl.glBindTexture(target, texture)
