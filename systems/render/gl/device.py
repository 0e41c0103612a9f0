"""A renderer's GL objects, and the calls that draw a list with them."""

import itertools
from functools import partial

import numpy as np

from acecs.components.buffers import Drawable
from acecs.systems.render.drawlist import DrawList
from acecs.systems.render.geometry import PATCH_INDICES, PATCH_VERTICES
from acecs.systems.render.gl import api as gl
from acecs.systems.render.gl.context import context_version, extensions
from acecs.systems.render.gl.copies import ColorCopy, DepthCopy
from acecs.systems.render.gl.destination import MappedDestination
from acecs.systems.render.gl.drawing_state import DrawingState
from acecs.systems.render.gl.objects import Objects
from acecs.systems.render.gl.programs import PATCHES_PER_INSTANCE, UNIFORM_VECTORS, Program, link
from acecs.systems.render.gl.state import Borrowed, query, viewport
from acecs.systems.render.gl.textures import AtlasTexture, BufferTexture
from acecs.systems.render.library import GLLimits, Library
from acecs.systems.render.point_lights import NearestLights, as_uniform, find_nearest
from acecs.systems.render.records import Run
from acecs.systems.render.tables import Need

_GENERAL, _SOFT, _SCREEN = map(int, (Need.GENERAL, Need.SOFT, Need.SCREEN))
_MATERIAL, _LIT, _DECAL, _DISTORT = map(int, (Need.MATERIAL, Need.LIT, Need.DECAL, Need.DISTORT))
_LINEAR = int(Need.LINEAR)
_MIXED = _GENERAL | _SOFT | _SCREEN | _MATERIAL  # Each mix of these has a program.


class Device:
    """Everything here belongs to the context that is current when it is made."""

    def __init__(self) -> None:
        # Some drivers give just the version that was asked for, with all that came later as extensions.
        version, extended = context_version(), extensions()
        self._has_clip_control = version >= (4, 5) or b"GL_ARB_clip_control" in extended
        self.limits = GLLimits(query(gl.GL_MAX_TEXTURE_SIZE), query(gl.GL_MAX_TEXTURE_BUFFER_SIZE))
        self.objects = objects = Objects()
        self._drawing = DrawingState(extended)
        self._atlas = AtlasTexture(objects)
        self._depth: DepthCopy | None = None
        self._color: ColorCopy | None = None
        self._lights = NearestLights()
        self._has_depth: bool | None = None  # In this draw; None until it has been asked for.
        with Borrowed() as state:
            self._borrow_bindings(state)
            self._programs = {needs: link(objects, needs) for needs in (0, _GENERAL)}
            self._number_vertices(state)
            self._records = BufferTexture(objects, "records", gl.GL_RGBA32UI)
            self._looks = BufferTexture(objects, "looks", gl.GL_RGBA32I)
            self._vertices = BufferTexture(objects, "vertices", gl.GL_RGBA32F)
            self._extras = BufferTexture(objects, "extras", gl.GL_RGBA32F)
            self._starts = BufferTexture(objects, "starts", gl.GL_R32I)
            self._scrolls = BufferTexture(objects, "scrolls", gl.GL_RG32F)

    def _borrow_bindings(self, state: Borrowed) -> None:
        self.objects.bind_array(state)
        state.program()
        state.keep(gl.glActiveTexture, gl.GL_ACTIVE_TEXTURE)
        state.callback(gl.glBindBuffer, gl.GL_COPY_WRITE_BUFFER, query(gl.GL_COPY_WRITE_BUFFER))

    def _number_vertices(self, state: Borrowed) -> None:
        """Some compatibility contexts draw nothing without attribute 0, so that stands in for `gl_VertexID`."""
        numbers = np.arange(PATCHES_PER_INSTANCE * PATCH_VERTICES, dtype=np.int32)
        indices = (numbers[::PATCH_VERTICES, None] + PATCH_INDICES).astype(np.uint16)
        state.bind(gl.glBindBuffer, gl.GL_ARRAY_BUFFER, gl.GL_ARRAY_BUFFER_BINDING, self.objects.make("Buffers"))
        gl.glBindBuffer(gl.GL_ELEMENT_ARRAY_BUFFER, self.objects.make("Buffers"))
        for target, array in (gl.GL_ARRAY_BUFFER, numbers), (gl.GL_ELEMENT_ARRAY_BUFFER, indices):
            gl.glBufferData(target, array.nbytes, array.ctypes.data, gl.GL_STATIC_DRAW)
        gl.glVertexAttribIPointer(0, 1, gl.GL_INT, 0, None)
        gl.glEnableVertexAttribArray(0)

    def draw(self, todo: DrawList, world: Drawable, layer: int | None, parts: bool) -> None:
        """Build a list, with its records straight in GL's memory, and draw it."""
        with (
            Borrowed() as state,
            MappedDestination(
                {"records": self._records, "extras": self._extras}, partial(self._borrow_bindings, state)
            ) as destination,
        ):
            todo.build(world, destination, layer=layer, parts=parts)
            if todo.count:
                self._lights.gaps.count = 0
                if todo.needs & _LIT:
                    world._lend_state(find_nearest, self._lights, todo.view)
                    todo.view.uniforms.scene[2:3] = [self._lights.gaps.count]
                self._draw_list(state, todo, destination)

    def _draw_list(self, state: Borrowed, todo: DrawList, destination: MappedDestination) -> None:
        destination.borrow()
        if todo.view.orthographic:
            todo.view.uniforms.viewport[:] = viewport()
        self._send_library(todo.library)
        self._borrow_for_drawing(state, todo)
        if todo.scrolls is not None:
            self._scrolls.replace(todo.scrolls.ctypes.data, todo.scrolls.nbytes)
        self._has_depth = None
        for runs, has_list, records, extras, starts in todo.batches():
            is_whole = destination.send("records", records, todo.is_lent)
            if not (destination.send("extras", extras, todo.are_extras_lent) and is_whole):
                return
            if starts.size:
                self._starts.replace(*starts)
            with Borrowed() as tables:  # They must be unbound for the next batch's uploads.
                self._bind_tables(tables, todo.needs)
                self._draw_runs(state, todo, runs, has_list)

    def _draw_runs(self, state: Borrowed, todo: DrawList, runs: list[Run], has_list: bool) -> None:
        """Rule D9. Decals go under all that is blended, and what distorts goes over it."""
        decals = [run for run in runs if run.needs & _DECAL]
        for run in runs:
            if decals and not run.solid:
                self._draw_decals(state, todo, decals, has_list)
                decals = []
            self._draw_run(todo, run, has_list, self._variant(state, todo, run.needs))
        if todo.needs & _DISTORT:
            self._distort(state, todo, [run for run in runs if run.needs & _DISTORT], has_list)

    def _variant(self, state: Borrowed, todo: DrawList, needs: int) -> int:
        if not needs:
            return _LINEAR if todo.view.is_linear else 0
        if needs & _SOFT and not self._take_depth(state, todo):  # By now, all that writes depth has been drawn.
            needs &= ~_SOFT
        return needs & _MIXED | (_MATERIAL if needs & _LIT and self._lights.gaps.count else 0)

    def _draw_decals(self, state: Borrowed, todo: DrawList, runs: list[Run], has_list: bool) -> None:
        """The far sides of their boxes are drawn, wherever those are."""
        if self._take_depth(state, todo):
            with Borrowed() as own:
                own.disable(gl.GL_DEPTH_TEST)
                own.enable(gl.GL_DEPTH_CLAMP)
                for run in runs:
                    self._draw_run(todo, run, has_list, _MIXED | _DECAL)

    def _distort(self, state: Borrowed, todo: DrawList, runs: list[Run], has_list: bool) -> None:
        needs = self._variant(state, todo, _GENERAL | _SOFT | _MATERIAL) | _DISTORT
        todo.view.uniforms.viewport[:] = viewport()
        self._color = self._color or ColorCopy(self.objects, self.limits.texture_side)
        with Borrowed() as own:
            own.enable(gl.GL_FRAMEBUFFER_SRGB)  # The copy of an sRGB target is decoded as it is read.
            for run in runs if self._color.take(own) else ():
                self._draw_run(todo, run, has_list, needs)

    def _bind_tables(self, state: Borrowed, needs: int) -> None:
        self._records.bind(state)
        self._looks.bind(state)
        if needs:
            for table in self._vertices, self._extras, self._starts, self._scrolls:
                table.bind(state)

    def prepare(self, todo: DrawList) -> None:
        """Send the library, and draw a patch out of view in each way that it may need: drivers compile only then."""
        used = int(np.bitwise_or.reduce(todo.library.tables.looks.used["needs"])) | Need.OUTPUTS.value
        variants = sorted({0, _LINEAR, *(_GENERAL | used & each for each in range(_MIXED + 1))})
        variants += [each for each in (_MIXED | _DECAL, _MIXED & ~_SCREEN | _DISTORT) if used & each & ~_MIXED]
        run, todo.needs, todo.view.uniforms.clip_w[:] = Run(), _GENERAL, (0.0, 0.0, 0.0, -1.0)
        run.count = run.patches = 1
        for todo.view.orthographic in False, True:
            with Borrowed() as state:
                self._borrow_bindings(state)
                self._send_library(todo.library)
                self._borrow_for_drawing(state, todo)
                self._bind_tables(state, _GENERAL)
                for needs, run.solid in itertools.product(variants, (False, True)):
                    self._draw_run(todo, run, False, needs)

    def _send_library(self, library: Library) -> None:
        if library.unsent_looks:
            self._looks.update(library.tables.looks.used, library.unsent_looks)
            self._vertices.update(library.vertices.used, library.unsent_vertices)
            self._atlas.update(library.atlas)
            library.unsent_looks = library.unsent_vertices = range(0)

    def _borrow_for_drawing(self, state: Borrowed, todo: DrawList) -> None:
        view = todo.view
        self._atlas.bind(state)
        if todo.needs:
            state.set(gl.glFrontFace, (gl.GL_FRONT_FACE, gl.GL_CW if view.mirrored else gl.GL_CCW))
        self._drawing.borrow(state, view)

    def _take_depth(self, state: Borrowed, todo: DrawList) -> bool:
        if self._has_depth is None:
            self._has_depth = self._copy_depth(state, todo)
        return self._has_depth

    def _copy_depth(self, state: Borrowed, todo: DrawList) -> bool:
        from_zero = self._has_clip_control and query(gl.GL_CLIP_DEPTH_MODE) == gl.GL_ZERO_TO_ONE
        todo.view.uniforms.depths[:] = 0.0 if from_zero else -1.0, float(not todo.view.reversed_depth), 0.0, 0.0
        self._depth = self._depth or DepthCopy(self.objects, self.limits.texture_side)
        return self._depth.take(state)

    def _program(self, needs: int) -> Program:
        if needs not in self._programs:
            self._programs[needs] = link(self.objects, needs)
        return self._programs[needs]

    def _draw_run(self, todo: DrawList, run: Run, has_list: bool, needs: int) -> None:
        program, patches = self._program(needs), run.patches
        gl.glUseProgram(program.name)
        gl.glUniform4fv(program.uniforms, UNIFORM_VECTORS, todo.uniforms)
        gl.glUniform4i(program.run, run.first, run.count, patches, has_list | (todo.scrolls is not None) << 1)
        if needs & _MATERIAL and self._lights.gaps.count:
            gl.glUniform4fv(program.lights, 2 * self._lights.gaps.count, as_uniform(self._lights))
        gl.glDepthMask(run.solid)  # Rule D8.
        kept = gl.GL_ONE_MINUS_SRC1_COLOR if needs & _SCREEN else gl.GL_ONE_MINUS_SRC_ALPHA
        alpha = (gl.GL_ZERO, gl.GL_ONE) if needs & _DISTORT else (gl.GL_ONE, gl.GL_ONE_MINUS_SRC_ALPHA)
        gl.glBlendFuncSeparate(gl.GL_ONE, kept, *alpha)
        each = min(patches, PATCHES_PER_INSTANCE)
        gl.glDrawElementsInstanced(
            gl.GL_TRIANGLES, each * len(PATCH_INDICES), gl.GL_UNSIGNED_SHORT, 0, -(-patches // each)
        )
