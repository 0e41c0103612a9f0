"""The shader program, in a variant for each mix of what a draw call needs."""

import ctypes
from collections.abc import Callable
from importlib import resources
from typing import Any, NamedTuple

from acecs.systems.particles.evaluation import OUTPUT_DEFAULTS
from acecs.systems.particles.feature import DECLARED_OUTPUTS
from acecs.systems.render import records
from acecs.systems.render.geometry import VERTEX_TEXELS
from acecs.systems.render.gl import api as gl
from acecs.systems.render.gl.errors import GLError
from acecs.systems.render.gl.objects import Objects
from acecs.systems.render.looks import FACINGS
from acecs.systems.render.point_lights import MOST_LIGHTS
from acecs.systems.render.tables import Look, Need, Option, Trait
from acecs.systems.render.viewpoint import Uniforms

PATCHES_PER_INSTANCE = 256  # GPUs and Mesa both waste most of their time on instances of a few vertices.
UNITS = {
    name: unit
    for unit, name in enumerate(
        ("atlas", "records", "looks", "vertices", "extras", "starts", "scrolls", "scene_depth", "scene_color")
    )
}
UNIFORM_VECTORS = ctypes.sizeof(Uniforms) // 16

_DEFINES: dict[str, object] = {
    "PATCHES_PER_INSTANCE": PATCHES_PER_INSTANCE,
    "LOOK_TEXELS": ctypes.sizeof(Look) // 16,
    "VERTEX_TEXELS": VERTEX_TEXELS,
    "MOST_LIGHTS": MOST_LIGHTS,
    "UNIFORM_VECTORS": UNIFORM_VECTORS,
    "HAS_OUTPUTS": records.HAS_OUTPUTS,
    "DEFAULT_OUTPUTS": f"vec4{OUTPUT_DEFAULTS}",
    **{each.name.upper(): f"outputs[{lane}]" for lane, each in enumerate(DECLARED_OUTPUTS)},
    "COLOR_STEPS": records.COLOR_STEPS,
    **{name.upper(): f"uniforms[{getattr(Uniforms, name).offset // 16}]" for name, *_ in Uniforms._fields_},
    **{f"FACING_{name.upper()}": code for code, name in enumerate(FACINGS)},
    **{f"KIND_{name}": kind.value for name, kind in records.Kind.__members__.items()},
    **{name: trait.value for name, trait in (Trait.__members__ | Option.__members__).items()},
}


class Program(NamedTuple):
    name: int
    uniforms: int  # Locations.
    run: int
    lights: int


def link(objects: Objects, needs: int) -> Program:
    """Leaves it in use. pyglet's own ShaderProgram would not do, as it does not know buffer samplers."""
    defines = _DEFINES | {f"NEEDS_{name}": int(bool(needs & need)) for name, need in Need.__members__.items()}
    program = objects.make("Programs")
    shaders = (
        _compile("patch.vert", gl.GL_VERTEX_SHADER, defines),
        _compile("patch.frag", gl.GL_FRAGMENT_SHADER, defines),
    )
    for shader in shaders:
        gl.glAttachShader(program, shader)
        gl.glDeleteShader(shader)  # It lives on until the program goes.
    gl.glLinkProgram(program)
    linked = gl.GLint()
    gl.glGetProgramiv(program, gl.GL_LINK_STATUS, linked)
    if not linked.value:
        logs = [_log(gl.glGetShaderInfoLog, shader) for shader in shaders] + [_log(gl.glGetProgramInfoLog, program)]
        objects.delete("Programs", program)
        raise GLError(f"this OpenGL driver rejects the particle shaders: {' '.join(logs).strip()}")
    gl.glUseProgram(program)
    for name, unit in UNITS.items():
        gl.glUniform1i(gl.glGetUniformLocation(program, name.encode()), unit)
    return Program(program, *(gl.glGetUniformLocation(program, name.encode()) for name in Program._fields[1:]))


def _compile(file: str, kind: int, defines: dict[str, object]) -> int:
    version, body = (resources.files(__package__) / "shaders" / file).read_text("utf-8").split("\n", 1)
    lines = [version, *(f"#define {name} {value}" for name, value in defines.items()), "#line 2", body]
    source = ctypes.create_string_buffer("\n".join(lines).encode())
    shader: int = gl.glCreateShader(kind)
    gl.glShaderSource(shader, 1, ctypes.cast(source, ctypes.POINTER(gl.GLchar)), None)
    gl.glCompileShader(shader)
    return shader


def _log(read: Callable[..., Any], name: int) -> str:
    text = ctypes.create_string_buffer(4096)
    read(name, len(text), None, text)
    return text.value.decode(errors="replace")
