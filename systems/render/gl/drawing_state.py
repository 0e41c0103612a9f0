"""The state that every draw depends on. A kernel reads it, as so many calls from Python would slow a small frame."""

from acecs.jit import Struct, Table, i32, kernel, struct
from acecs.jit.addresses import call_at
from acecs.systems.render.gl import api as gl
from acecs.systems.render.gl.state import Borrowed, Call, query
from acecs.systems.render.viewpoint import Viewpoint

_ALPHA_TEST = 0x0BC0  # It is not in pyglet's bindings of the core profile.


@struct
class _Questions(Struct):
    is_enabled: int  # These two are the addresses of functions.
    get_integer: int
    capabilities: int  # How many of the names are those.
    names: Table[i32]
    answers: Table[i32]


@kernel
def _ask(asked: _Questions) -> None:
    for i in range(asked.capabilities):
        asked.answers[i] = call_at(asked.is_enabled, asked.names[i], 0)
    for i in range(asked.capabilities, asked.names.count):
        call_at(asked.get_integer, asked.names[i], asked.answers.data + 4 * i)


class DrawingState:
    def __init__(self, extended: set[bytes]) -> None:
        self._unwanted = _unwanted_capabilities(extended)
        self._equations = gl.GL_BLEND_EQUATION_RGB, gl.GL_BLEND_EQUATION_ALPHA
        self._factors = gl.GL_BLEND_SRC_RGB, gl.GL_BLEND_DST_RGB, gl.GL_BLEND_SRC_ALPHA, gl.GL_BLEND_DST_ALPHA
        capabilities = *self._unwanted, gl.GL_BLEND, gl.GL_FRAMEBUFFER_SRGB, gl.GL_DEPTH_TEST, gl.GL_DEPTH_CLAMP
        numbers = *self._equations, *self._factors, gl.GL_DEPTH_WRITEMASK, gl.GL_DEPTH_FUNC, gl.GL_DRAW_BUFFER1
        asked = self._asked = _Questions()
        asked.is_enabled, asked.get_integer = gl.address_of("glIsEnabled"), gl.address_of("glGetIntegerv")
        asked.capabilities = len(capabilities)
        for table in asked.names, asked.answers:
            table.extend(len(capabilities) + len(numbers))
        asked.names.used[:], self._answers = (*capabilities, *numbers), asked.answers.used
        self._planned_for: object = None
        self._calls: list[Call] = []
        self._undo: list[Call] = []

    def borrow(self, state: Borrowed, view: Viewpoint) -> None:
        """The caller then sets the blend's factors and the depth mask."""
        _ask(self._asked)
        situation = self._answers.tobytes(), view.is_linear, view.orthographic, view.reversed_depth
        if situation != self._planned_for:
            self._calls, self._undo = self._plan(view)
            self._planned_for = situation
        state.undo += self._undo
        for function, arguments in self._calls:
            function(*arguments)
        if self._answers[-1]:
            _use_one_color_buffer(state)

    def _plan(self, view: Viewpoint) -> tuple[list[Call], list[Call]]:
        """The calls that make the host's state ours, and those that give it back."""
        theirs = dict(zip(self._asked.names.used.tolist(), self._answers.tolist(), strict=True))
        wanted = dict.fromkeys(self._unwanted, False) | {gl.GL_DEPTH_TEST: True, gl.GL_DEPTH_CLAMP: view.orthographic}
        if not view.is_linear:
            wanted[gl.GL_FRAMEBUFFER_SRGB] = False  # Colours are picked, and blends are tuned, in sRGB already.
        switches, changed = (gl.glDisable, gl.glEnable), [name for name in wanted if wanted[name] != bool(theirs[name])]
        calls: list[Call] = [(switches[wanted[name]], (name,)) for name in changed]
        undo: list[Call] = [(switches[not wanted[name]], (name,)) for name in changed]
        if not theirs[gl.GL_BLEND]:
            calls.append((gl.glEnablei, (gl.GL_BLEND, 0)))
            undo.append((gl.glDisablei, (gl.GL_BLEND, 0)))
        if (equations := tuple(theirs[name] for name in self._equations)) != (gl.GL_FUNC_ADD, gl.GL_FUNC_ADD):
            calls.append((gl.glBlendEquation, (gl.GL_FUNC_ADD,)))
            undo.append((gl.glBlendEquationSeparate, equations))
        calls.append((gl.glDepthFunc, (gl.GL_GEQUAL if view.reversed_depth else gl.GL_LEQUAL,)))
        undo.append((gl.glDepthFunc, (theirs[gl.GL_DEPTH_FUNC],)))
        undo.append((gl.glDepthMask, (theirs[gl.GL_DEPTH_WRITEMASK],)))
        undo.append((gl.glBlendFuncSeparate, tuple(theirs[name] for name in self._factors)))
        return calls, undo


def _use_one_color_buffer(state: Borrowed) -> None:
    """GL leaves undefined values in any other, and refuses the screen blend."""
    count = query(gl.GL_MAX_DRAW_BUFFERS)
    theirs = (gl.GLenum * count)(*(query(gl.GL_DRAW_BUFFER0 + index) for index in range(count)))
    state.callback(gl.glDrawBuffers, count, theirs)
    gl.glDrawBuffers(1, theirs)


def _unwanted_capabilities(extended: set[bytes]) -> tuple[int, ...]:
    """Whatever would lose, shift or recolour triangles."""
    profile = query(gl.GL_CONTEXT_PROFILE_MASK)  # NVIDIA's drivers can answer 0, for either profile.
    is_core = profile & gl.GL_CONTEXT_CORE_PROFILE_BIT if profile else b"GL_ARB_compatibility" not in extended
    is_core |= query(gl.GL_CONTEXT_FLAGS) & gl.GL_CONTEXT_FLAG_FORWARD_COMPATIBLE_BIT
    return (
        gl.GL_CULL_FACE,
        gl.GL_POLYGON_OFFSET_FILL,
        gl.GL_POLYGON_SMOOTH,
        gl.GL_RASTERIZER_DISCARD,
        gl.GL_COLOR_LOGIC_OP,
        gl.GL_SAMPLE_ALPHA_TO_COVERAGE,
        gl.GL_PRIMITIVE_RESTART,
        *range(gl.GL_CLIP_DISTANCE0, gl.GL_CLIP_DISTANCE0 + 8),
        *([] if is_core else [_ALPHA_TEST]),
    )
