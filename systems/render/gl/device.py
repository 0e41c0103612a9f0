"""A renderer's GL objects, and the calls that draw a list with them."""

import ctypes
import weakref
from collections.abc import Callable
from importlib import resources
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from pyglet import gl

from acecs.systems.render.drawlist import DrawList
from acecs.systems.render.geometry import PATCH_VERTICES
from acecs.systems.render.gl.context import GLError
from acecs.systems.render.gl.state import Borrowed, query
from acecs.systems.render.library import FACINGS, Library
from acecs.systems.render.tables import Look, Trait
from acecs.systems.render.viewpoint import Viewpoint

if TYPE_CHECKING:
    from pyglet.gl.base import Context

PATCHES_PER_INSTANCE = 256  # GPUs and Mesa both waste most of their time on instances of a few vertices.

# The shaders' buffer textures, in the order of their texture units, with the format and bytes of a texel.
_TABLES = {
    "items": ("GL_RG32UI", 8),
    "starts": ("GL_R32UI", 4),
    "instances": ("GL_RG32UI", 8),
    "rotations": ("GL_RGBA32F", 16),
    "details": ("GL_RGBA32F", 16),
    "scrolls": ("GL_RG32F", 8),
    "looks": ("GL_RGBA32I", 16),
    "vertices": ("GL_RGBA32F", 16),
}
_ATLAS_UNIT = len(_TABLES)
_DEFINES = {
    "PATCH_VERTICES": PATCH_VERTICES,
    "PATCHES_PER_INSTANCE": PATCHES_PER_INSTANCE,
    "LOOK_TEXELS": ctypes.sizeof(Look) // 16,
    **{f"FACING_{name.upper()}": code for code, name in enumerate(FACINGS)},
    **{name: trait.value for name, trait in Trait.__members__.items()},
}


class Device:
    """Everything here belongs to one context, and is freed by `close` or when the device is collected."""

    def __init__(self, context: "Context") -> None:
        self.context = context
        self.max_texture_side = query(gl.GL_MAX_TEXTURE_SIZE)
        self._max_texels = query(gl.GL_MAX_TEXTURE_BUFFER_SIZE)
        self._program = _link(
            _compile("patch.vert", gl.GL_VERTEX_SHADER), _compile("patch.frag", gl.GL_FRAGMENT_SHADER)
        )
        self._array = _generate(gl.glGenVertexArrays)
        self._buffers = {name: _generate(gl.glGenBuffers) for name in _TABLES}
        self._textures = {name: _generate(gl.glGenTextures) for name in (*_TABLES, "atlas")}
        self._locations: dict[str, int] = {}
        self._library: Library | None = None
        self._sent_looks = self._sent_blocks = 0
        self._atlas_shape = (0, 0)
        owned = self._program, self._array, [*self._buffers.values()], [*self._textures.values()]
        self.close = weakref.finalize(self, _delete, context, *owned)
        self.close.atexit = False

        with Borrowed() as state:
            self._bind(state)
            for unit, name in enumerate(self._textures):
                self._set(**{name: unit})
            for unit, (name, (texel_format, _)) in enumerate(_TABLES.items()):
                self._upload(name)
                gl.glActiveTexture(gl.GL_TEXTURE0 + unit)
                gl.glTexBuffer(gl.GL_TEXTURE_BUFFER, getattr(gl, texel_format), self._buffers[name])
            gl.glActiveTexture(gl.GL_TEXTURE0 + _ATLAS_UNIT)
            gl.glTexParameteri(gl.GL_TEXTURE_2D_ARRAY, gl.GL_TEXTURE_MIN_FILTER, gl.GL_LINEAR)

    def draw(
        self,
        todo: DrawList,
        library: Library,
        view: Viewpoint,
        scrolls: NDArray[np.float32],
        lighting: dict[str, NDArray[np.float64]],
        reversed_depth: bool,
    ) -> None:
        """Two draw calls at most: what writes depth, then what does not (rule D8)."""
        with Borrowed() as state:
            self._bind(state)
            self._send_library(library, state)
            self._send_list(todo, scrolls)
            gl.glUniformMatrix4fv(self._location("clip"), 1, True, (gl.GLfloat * 16)(*view.clip.ravel()))
            self._set(right=view.right, up=view.up, forward=view.forward, orthographic=view.orthographic, **lighting)

            state.blend()
            state.plain_rasterizer()
            state.switch(gl.GL_DEPTH_TEST, True)
            state.switch(gl.GL_DEPTH_CLAMP, view.orthographic)
            state.set(gl.glDepthFunc, (gl.GL_DEPTH_FUNC, gl.GL_GEQUAL if reversed_depth else gl.GL_LEQUAL))
            state.set(gl.glFrontFace, (gl.GL_FRONT_FACE, gl.GL_CW if view.mirrored else gl.GL_CCW))
            for writes_depth, first, end in ((True, 0, todo.solid_patches), (False, todo.solid_patches, todo.patches)):
                if first < end:
                    state.set(gl.glDepthMask, (gl.GL_DEPTH_WRITEMASK, writes_depth))
                    self._set(first_patch=first, end_patch=end)
                    per_instance = min(end - first, PATCHES_PER_INSTANCE)
                    instances = -((first - end) // per_instance)
                    gl.glDrawArraysInstanced(gl.GL_TRIANGLES, 0, per_instance * PATCH_VERTICES, instances)

    def _bind(self, state: Borrowed) -> None:
        """Bind all our objects. The atlas's unit is left active."""
        state.program(self._program)
        state.set(gl.glBindVertexArray, (gl.GL_VERTEX_ARRAY_BINDING, self._array))
        state.set(gl.glBindBuffer, (gl.GL_ARRAY_BUFFER_BINDING, 0), target=gl.GL_ARRAY_BUFFER)
        for unit, name in enumerate(_TABLES):
            state.texture(unit, gl.GL_TEXTURE_BUFFER, gl.GL_TEXTURE_BINDING_BUFFER, self._textures[name])
        state.texture(_ATLAS_UNIT, gl.GL_TEXTURE_2D_ARRAY, gl.GL_TEXTURE_BINDING_2D_ARRAY, self._textures["atlas"])

    def _send_list(self, todo: DrawList, scrolls: NDArray[np.float32]) -> None:
        particles, parts = todo.particles, todo.parts
        self._upload("items", todo.items)
        self._upload("starts", todo.starts)
        self._upload("instances", particles.instances, parts.instances)
        self._upload("rotations", particles.rotations, parts.rotations)
        self._upload("details", particles.details, parts.details)
        self._upload("scrolls", np.ascontiguousarray(scrolls, np.float32))
        self._set(
            item_count=len(todo.items),
            extra_patches=todo.patches - len(todo.items),
            particle_count=len(particles.instances),
            rotation_count=len(particles.rotations),
            style_count=len(particles.details),
            particle_shift=particles.shift,
        )

    def _send_library(self, library: Library, state: Borrowed) -> None:
        if library is not self._library:
            self._library, self._sent_looks, self._atlas_shape = library, 0, (0, 0)
        looks, atlas = library.tables.looks, library.atlas
        if looks.count == self._sent_looks:
            return
        self._upload("looks", looks.used)
        self._upload("vertices", np.concatenate(library.patches))
        state.plain_unpacking()
        target, layout = gl.GL_TEXTURE_2D_ARRAY, (gl.GL_RGBA, gl.GL_UNSIGNED_BYTE)
        if self._atlas_shape != (atlas.side, atlas.pages):
            self._atlas_shape, self._sent_blocks = (atlas.side, atlas.pages), 0
            gl.glTexImage3D(target, 0, gl.GL_RGBA8, atlas.side, atlas.side, atlas.pages, 0, *layout, None)
        for region, pixels in atlas.blocks[self._sent_blocks :]:
            height, width, _ = pixels.shape
            place = region.x, region.y, region.page
            gl.glTexSubImage3D(target, 0, *place, width, height, 1, *layout, pixels.ctypes.data)
        self._sent_looks, self._sent_blocks = looks.count, len(atlas.blocks)

    def _upload(self, table: str, *arrays: NDArray[Any]) -> None:
        """Replace a table by these arrays, end to end. Fresh storage spares a wait for the last frame's draw."""
        size = sum(array.nbytes for array in arrays)
        if size // _TABLES[table][1] > self._max_texels:
            raise GLError(f"too many {table} to draw: this OpenGL's buffer textures hold {self._max_texels} texels")
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self._buffers[table])
        gl.glBufferData(gl.GL_ARRAY_BUFFER, max(size, 16), None, gl.GL_STREAM_DRAW)
        offset = 0
        for array in arrays:
            if array.nbytes:
                gl.glBufferSubData(gl.GL_ARRAY_BUFFER, offset, array.nbytes, array.ctypes.data)
                offset += array.nbytes

    def _location(self, name: str) -> int:
        if name not in self._locations:
            self._locations[name] = gl.glGetUniformLocation(self._program, name.encode())
        return self._locations[name]

    def _set(self, **uniforms: int | NDArray[np.float64]) -> None:
        for name, value in uniforms.items():
            if isinstance(value, int):
                gl.glUniform1i(self._location(name), value)
            else:
                gl.glUniform3f(self._location(name), *value.tolist())


def _generate(generate: Callable[..., Any]) -> int:
    name = gl.GLuint()
    generate(1, name)
    return name.value


def _compile(file: str, kind: int) -> int:
    """pyglet's own ShaderProgram cannot be used, as it does not know buffer samplers."""
    version, body = (resources.files(__package__) / "shaders" / file).read_text("utf-8").split("\n", 1)
    lines = [version, *(f"#define {name} {value}" for name, value in _DEFINES.items()), "#line 2", body]
    source = ctypes.create_string_buffer("\n".join(lines).encode())
    shader: int = gl.glCreateShader(kind)
    gl.glShaderSource(shader, 1, ctypes.cast(source, ctypes.POINTER(gl.GLchar)), None)
    gl.glCompileShader(shader)
    return shader


def _link(*shaders: int) -> int:
    program: int = gl.glCreateProgram()
    for shader in shaders:
        gl.glAttachShader(program, shader)
        gl.glDeleteShader(shader)  # It lives on until the program goes.
    gl.glLinkProgram(program)
    linked = gl.GLint()
    gl.glGetProgramiv(program, gl.GL_LINK_STATUS, linked)
    if not linked.value:
        logs = [_log(gl.glGetShaderInfoLog, shader) for shader in shaders] + [_log(gl.glGetProgramInfoLog, program)]
        gl.glDeleteProgram(program)
        raise GLError(f"this OpenGL driver rejects the particle shaders: {' '.join(logs).strip()}")
    return program


def _log(read: Callable[..., Any], name: int) -> str:
    text = ctypes.create_string_buffer(4096)
    read(name, len(text), None, text)
    return text.value.decode(errors="replace")


def _delete(context: "Context", program: int, array: int, buffers: list[int], textures: list[int]) -> None:
    """pyglet puts off whatever cannot be deleted now until a context that shares it is current."""
    context.delete_vao(array)
    if gl.current_context is None:  # pyglet's own calls fail in this case.
        context.object_space.doomed_shader_programs.append(program)
        context.object_space.doomed_textures += textures
        context.object_space.doomed_buffers += buffers
        return
    context.delete_shader_program(program)
    for texture in textures:
        context.delete_texture(texture)
    for buffer in buffers:
        context.delete_buffer(buffer)
