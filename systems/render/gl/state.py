"""Borrowing the host's GL state, and giving it back."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from pyglet import gl


def query(name: int) -> int:
    values = (gl.GLint * 4)()  # Some drivers answer with a value for each face.
    gl.glGetIntegerv(name, values)
    return int(values[0])


class Borrowed(ExitStack):
    """Each method changes one piece of state. Leaving the `with` block restores them all, last first."""

    def set(self, setter: Callable[..., Any], *values: tuple[int, int], target: int | None = None) -> None:
        """Call `setter` with these values, each given as (the name that queries it, the value)."""
        lead = () if target is None else (target,)
        before, wanted = [query(name) for name, _ in values], [value for _, value in values]
        self.callback(setter, *lead, *before)
        if before != wanted:
            setter(*lead, *wanted)

    def switch(self, capability: int, on: bool) -> None:
        if bool(gl.glIsEnabled(capability)) != on:
            self.callback(gl.glDisable if on else gl.glEnable, capability)
            (gl.glEnable if on else gl.glDisable)(capability)

    def blend(self) -> None:
        """Blend premultiplied colour into the first colour buffer."""
        if not gl.glIsEnabledi(gl.GL_BLEND, 0):
            self.callback(gl.glDisablei, gl.GL_BLEND, 0)
            gl.glEnablei(gl.GL_BLEND, 0)
        self.set(
            gl.glBlendEquationSeparate,
            (gl.GL_BLEND_EQUATION_RGB, gl.GL_FUNC_ADD),
            (gl.GL_BLEND_EQUATION_ALPHA, gl.GL_FUNC_ADD),
        )
        self.set(
            gl.glBlendFuncSeparate,
            (gl.GL_BLEND_SRC_RGB, gl.GL_ONE),
            (gl.GL_BLEND_DST_RGB, gl.GL_ONE_MINUS_SRC_ALPHA),
            (gl.GL_BLEND_SRC_ALPHA, gl.GL_ONE),
            (gl.GL_BLEND_DST_ALPHA, gl.GL_ONE_MINUS_SRC_ALPHA),
        )

    def plain_rasterizer(self) -> None:
        """Turn off whatever would lose, shift or recolour triangles."""
        for capability in (
            gl.GL_CULL_FACE,
            gl.GL_POLYGON_OFFSET_FILL,
            gl.GL_POLYGON_SMOOTH,
            gl.GL_RASTERIZER_DISCARD,
            gl.GL_COLOR_LOGIC_OP,
            gl.GL_SAMPLE_ALPHA_TO_COVERAGE,
            gl.GL_SAMPLE_ALPHA_TO_ONE,
            gl.GL_SAMPLE_COVERAGE,
            gl.GL_PRIMITIVE_RESTART,
            *range(gl.GL_CLIP_DISTANCE0, gl.GL_CLIP_DISTANCE0 + 8),
        ):
            self.switch(capability, False)
        self.set(gl.glPolygonMode, (gl.GL_POLYGON_MODE, gl.GL_FILL), target=gl.GL_FRONT_AND_BACK)

    def plain_unpacking(self) -> None:
        """Read texture data from tightly packed client memory."""
        self.set(gl.glBindBuffer, (gl.GL_PIXEL_UNPACK_BUFFER_BINDING, 0), target=gl.GL_PIXEL_UNPACK_BUFFER)
        self.set(gl.glPixelStorei, (gl.GL_UNPACK_ALIGNMENT, 4), target=gl.GL_UNPACK_ALIGNMENT)
        for name in (
            gl.GL_UNPACK_SWAP_BYTES,
            gl.GL_UNPACK_ROW_LENGTH,
            gl.GL_UNPACK_IMAGE_HEIGHT,
            gl.GL_UNPACK_SKIP_PIXELS,
            gl.GL_UNPACK_SKIP_ROWS,
            gl.GL_UNPACK_SKIP_IMAGES,
        ):
            self.set(gl.glPixelStorei, (name, 0), target=name)

    def program(self, program: int) -> None:
        before = query(gl.GL_CURRENT_PROGRAM)
        # A program that the host deleted while it was in use ceases to exist once ours replaces it.
        self.callback(lambda: gl.glUseProgram(before if gl.glIsProgram(before) else 0))
        gl.glUseProgram(program)

    def texture(self, unit: int, target: int, binding: int, texture: int) -> None:
        """Bind a texture, and leave its unit active."""
        self.set(gl.glActiveTexture, (gl.GL_ACTIVE_TEXTURE, gl.GL_TEXTURE0 + unit))
        self.set(gl.glBindTexture, (binding, texture), target=target)
        self.set(gl.glBindSampler, (gl.GL_SAMPLER_BINDING, 0), target=unit)
