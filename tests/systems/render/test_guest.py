import ctypes
import gc
import os
import subprocess
import sys
import textwrap

import numpy as np
import pyglet
import pytest
from pyglet.math import Mat4, Vec3

from acecs.assets import Level, Mesh
from acecs.systems.render import Fog, GLError, Light, Renderer
from acecs.systems.render.gl import api
from tests.systems.render.rig import (
    MIDDLE,
    PROJECTION,
    SIDE,
    VIEW,
    Y_UP,
    CountingGL,
    Screen,
    Still,
    card,
    extent,
    near,
    solid,
    square,
)

PIXEL_CAMERA = Mat4(), Mat4.orthogonal_projection(0, SIDE, 0, SIDE, -100, 100)


def sample():
    noise = np.random.default_rng(4).integers(0, 256, (9, 13, 4), np.uint8)
    wall = Mesh(surfaces=(square(color="#406080", blend="opaque"),), facing="fixed")
    return (
        Still({"m": Mesh(texture="t", size=(3, 3), soft=0.1), "wall": wall}, {"t": noise})
        .add("m")
        .add("wall", (1, 1, 0))
    )


def test_the_hosts_geometry_hides_particles_behind_it(screen, gl):
    screen.clear()
    gl.glEnable(gl.GL_DEPTH_TEST)
    program = pyglet.gl.current_context.create_program(
        ("#version 330\nin vec3 at; uniform mat4 m; void main() { gl_Position = m * vec4(at, 1); }", "vertex"),
        ("#version 330\nout vec4 c; void main() { c = vec4(1, 0, 0, 1); }", "fragment"),
    )
    with program:
        program["m"] = PROJECTION @ VIEW
        program.vertex_list(3, gl.GL_TRIANGLES, at=("f", (0, 0, -9, 0, 0, 9, -9, 0, 0))).draw(gl.GL_TRIANGLES)
    gl.glDisable(gl.GL_DEPTH_TEST)
    world = Still({"green": card("#00ff00", "additive"), "blue": card("#0000ff", "additive")})
    shown = screen.show(world.add("green", (0, 0.1, 0)).add("blue", (0, -0.1, 0)), background=None)
    assert shown[MIDDLE, [56, 72]].tolist() == [[255, 0, 255], [0, 255, 255]]


def test_a_reversed_depth_buffer_is_tested_the_other_way(screen):
    reversed_projection = np.diag([1, 1, -1, 1]) @ np.reshape(PROJECTION, (4, 4)).T
    world = Still({"red": card("#ff0000", "opaque"), "blue": card("#0000ff")}).add("red").add("blue", (0, 1, 0))
    screen.clear(depth=0)
    assert screen.middle(world, VIEW, reversed_projection, background=None, reversed_depth=True) == near(255, 0, 0)


SWITCHES = """BLEND DEPTH_TEST DEPTH_CLAMP CULL_FACE POLYGON_OFFSET_FILL RASTERIZER_DISCARD COLOR_LOGIC_OP
    CLIP_DISTANCE0 SAMPLE_ALPHA_TO_COVERAGE PRIMITIVE_RESTART FRAMEBUFFER_SRGB"""
VALUES = """CURRENT_PROGRAM VERTEX_ARRAY_BINDING ARRAY_BUFFER_BINDING ELEMENT_ARRAY_BUFFER_BINDING ACTIVE_TEXTURE
    PIXEL_UNPACK_BUFFER_BINDING DRAW_FRAMEBUFFER_BINDING READ_FRAMEBUFFER_BINDING VIEWPORT DEPTH_FUNC DEPTH_WRITEMASK
    BLEND_SRC_RGB BLEND_DST_RGB BLEND_SRC_ALPHA BLEND_DST_ALPHA BLEND_EQUATION_RGB BLEND_EQUATION_ALPHA FRONT_FACE
    CULL_FACE_MODE POLYGON_MODE COLOR_WRITEMASK SCISSOR_TEST STENCIL_TEST UNPACK_ALIGNMENT UNPACK_ROW_LENGTH
    UNPACK_SKIP_PIXELS UNPACK_SKIP_ROWS UNPACK_SKIP_IMAGES UNPACK_IMAGE_HEIGHT UNPACK_SWAP_BYTES COPY_WRITE_BUFFER"""
PER_UNIT = "TEXTURE_BINDING_2D TEXTURE_BINDING_2D_ARRAY TEXTURE_BINDING_BUFFER SAMPLER_BINDING"


def snapshot(gl):
    def read(name):
        values = (gl.GLint * 4)()
        gl.glGetIntegerv(getattr(gl, "GL_" + name), values)
        return tuple(values)

    found = {name: read(name) for name in (SWITCHES + " " + VALUES).split()}
    for unit in range(16):
        gl.glActiveTexture(gl.GL_TEXTURE0 + unit)
        found |= {(name, unit): read(name) for name in PER_UNIT.split()}
    gl.glActiveTexture(found["ACTIVE_TEXTURE"][0])
    return found | dict(pyglet.options.items())


def leave_odd_state(gl):
    def made(generate):
        name = gl.GLuint()
        generate(1, name)
        return name.value

    for name in SWITCHES.split():
        (gl.glDisable if name in ("BLEND", "DEPTH_TEST") else gl.glEnable)(getattr(gl, "GL_" + name))
    gl.glCullFace(gl.GL_FRONT_AND_BACK)
    gl.glFrontFace(gl.GL_CW)
    gl.glLogicOp(gl.GL_CLEAR)
    gl.glDepthFunc(gl.GL_NEVER)
    gl.glDepthMask(False)
    gl.glBlendEquationSeparate(gl.GL_FUNC_REVERSE_SUBTRACT, gl.GL_MIN)
    gl.glBlendFuncSeparate(gl.GL_DST_COLOR, gl.GL_SRC_COLOR, gl.GL_ZERO, gl.GL_DST_ALPHA)
    for name in VALUES.split():
        if name.startswith("UNPACK"):
            gl.glPixelStorei(getattr(gl, "GL_" + name), 8)
    gl.glBindVertexArray(made(gl.glGenVertexArrays))
    for target in gl.GL_ARRAY_BUFFER, gl.GL_ELEMENT_ARRAY_BUFFER, gl.GL_PIXEL_UNPACK_BUFFER, gl.GL_COPY_WRITE_BUFFER:
        gl.glBindBuffer(target, made(gl.glGenBuffers))
    for unit in reversed(range(12)):
        gl.glActiveTexture(gl.GL_TEXTURE0 + unit)
        gl.glBindSampler(unit, made(gl.glGenSamplers))
        for target in gl.GL_TEXTURE_2D, gl.GL_TEXTURE_2D_ARRAY, gl.GL_TEXTURE_BUFFER:
            gl.glBindTexture(target, made(gl.glGenTextures))


@pytest.fixture
def other_window(gl):
    """A context to spoil, so that the shared one stays clean."""
    from acecs.systems.render.gl.windows import open_window, use_hidden_context

    window = open_window(width=SIDE, height=SIDE, visible=False)
    use_hidden_context()
    yield window
    window.close()
    use_hidden_context()


def test_odd_host_state_neither_changes_the_picture_nor_is_changed(gl, other_window):
    other_window.switch_to()
    screen = Screen(gl)
    expected = screen.show(sample())
    screen.clear()
    leave_odd_state(gl)
    program = pyglet.shapes.get_default_shader()
    program.use()
    before = snapshot(gl)
    renderer = Renderer(sample())
    assert snapshot(gl) == before
    renderer.draw(VIEW, PROJECTION)
    assert snapshot(gl) == before
    renderer.close()
    assert snapshot(gl) == before
    assert expected.any()
    assert np.array_equal(screen.pixels(), expected)


def test_default_host_state_is_left_as_it_was(screen, gl):
    before = snapshot(gl)
    screen.show(sample(), *PIXEL_CAMERA)
    screen.show(sample())
    assert snapshot(gl) == before


def test_the_hosts_scissor_is_obeyed(screen, gl):
    screen.clear()
    gl.glEnable(gl.GL_SCISSOR_TEST)
    gl.glScissor(0, 0, MIDDLE, SIDE)
    shown = screen.show(Still({"m": card()}).add("m"), background=None)
    gl.glDisable(gl.GL_SCISSOR_TEST)
    assert extent(shown) == (48, 64, 48, 80)


def live_objects(gl):
    tests = gl.glIsTexture, gl.glIsBuffer, gl.glIsProgram, gl.glIsShader, gl.glIsVertexArray
    return {(kind, name) for kind, test in enumerate(tests) for name in range(1, 3000) if test(name)}


@pytest.mark.parametrize("ending", ["closed", "dropped", "closed elsewhere"])
def test_a_renderer_frees_all_its_objects(screen, gl, other_window, ending):
    gc.collect()
    before, context = live_objects(gl), gl.current_context
    renderer = Renderer(sample())
    renderer.draw(VIEW, PROJECTION)
    assert live_objects(gl) > before
    if ending == "closed elsewhere":
        other_window.switch_to()
    if ending == "dropped":
        del renderer
    else:
        renderer.close()
        renderer.close()
    context.set_current()
    if ending == "closed elsewhere":
        Renderer(sample()).close()  # The next one in that context clears up.
    assert live_objects(gl) <= before


def test_drawing_when_closed_or_in_another_window_is_an_error(gl, other_window):
    with Renderer(sample()) as renderer:
        other_window.switch_to()
        with pytest.raises(GLError, match="another window"):
            renderer.draw(VIEW, PROJECTION)
    with pytest.raises(GLError, match="closed"):
        renderer.draw(VIEW, PROJECTION)


def test_gl_calls_do_not_grow_with_particles_textures_meshes_or_blends(screen, gl, monkeypatch):
    def calls(kinds, particles):
        blends = ("opaque", "alpha", "additive", "clip", "inverse_alpha")
        meshes = {f"m{i}": Mesh(texture=f"t{i}", blend=blends[i % 5]) for i in range(kinds)}
        meshes["solid"] = Mesh(surfaces=(square(), square(1)))
        world = Still(meshes, {f"t{i}": solid(i, 0, 0, side=i + 1) for i in range(kinds)})
        for i, position in enumerate(np.random.default_rng(5).uniform(-1, 1, (particles, 3))):
            world.add(world.meshes[i % len(meshes)], position, scale=0.1)
        with Renderer(world) as renderer, monkeypatch.context() as patch:
            renderer.draw(VIEW, PROJECTION)
            counter = CountingGL(patch)
            renderer.draw(VIEW, PROJECTION)
        return counter.calls

    few, many = calls(2, 3), calls(200, 4000)
    assert many["glDrawElementsInstanced"] == 2
    assert many.total() <= few.total() + 2  # One more upload, for where each mesh's patches start.


def test_numpy_matrices_act_on_column_vectors_like_pyglets(screen):
    view = [[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, -4], [0, 0, 0, 1]]
    projection = np.asfortranarray(np.reshape(PROJECTION, (4, 4)).T, np.float32)
    assert np.array_equal(screen.show(sample(), view, projection), screen.show(sample()))


def test_a_projection_that_flips_the_picture_keeps_the_fronts_of_surfaces(screen):
    flipped = screen.show(sample(), VIEW, Mat4.from_scale(Vec3(1, -1, 1)) @ PROJECTION)
    assert np.abs(flipped[::-1] - screen.show(sample())).max() <= 2


@pytest.mark.parametrize("by_origin", [True, False])
def test_nothing_shakes_49_km_out(screen, by_origin):
    def picture(place):
        world = Still({"m": card(size=(0.01, 0.01))}, origin=tuple(place + 0.25))
        world.add("m", (-0.26, -0.25, -0.25)).add_part("m", position=np.add(place, (0.011, 0, 0.003)))
        view = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, -0.03], [0, 0, 0, 1]])
        if not by_origin:
            view[:3, 3] -= view[:3, :3] @ place
        projection = Mat4.perspective_projection(1, 0.001, 10, 90)
        return screen.show(world, view, projection, origin=place * by_origin, parts=True)

    at_home = picture(np.zeros(3))
    assert extent(at_home) == (32, 98, 47, 75)
    assert np.array_equal(picture(np.array([48_960.0013, 48_777.7771, 94.0007])), at_home)


@pytest.mark.parametrize(
    ("layer", "expected"), [(None, (255, 0, 255)), (0, (255, 0, 0)), (7, (0, 0, 255)), (1, (0, 0, 0))]
)
def test_layers_are_drawn_separately(screen, layer, expected):
    world = Still({"red": card("#ff0000", "additive"), "blue": card("#0000ff", "additive")})
    assert screen.middle(world.add("red").add_part("blue", layer=7), layer=layer, parts=True) == near(*expected)


def test_parts_are_scaled_along_their_own_axes_and_then_turned(screen):
    world = Still({"m": card(facing="fixed")}).add_part("m", scale=(2, 1, 0.5), rotation=(0.5**0.5, 0, 0.5**0.5, 0))
    assert extent(screen.show(world, parts=True)) == (56, 72, 32, 96)


@pytest.mark.parametrize("depth", [0, 500, -500])
def test_a_2d_pixel_camera_loses_nothing_to_depth_or_detail(screen, depth):
    levels = (Level(max_distance=1, mesh="quad", facing="viewer"), Level(max_distance=1e9))
    world = Still({"m": Mesh(levels=levels), "quad": Mesh(surfaces=(square(),))}, basis=100 * Y_UP)
    assert extent(screen.show(world.add("m", (0.3, depth, 1.0), scale=0.1), *PIXEL_CAMERA)) == (20, 40, 18, 38)


def test_an_orthographic_camera_sorts_along_its_view_not_by_distance(screen):
    world = Still({"red": card("#ff0000"), "blue": card("#0000ff")}, basis=100 * Y_UP)
    world.add("red", (1, -0.01, 1)).add("blue", (0.1, 0.01, 0.1))
    assert screen.middle(world, *PIXEL_CAMERA) == near(255, 0, 0)


def test_light_fog_and_origin_are_in_the_hosts_axes_and_units(screen):
    world = Still({"m": card(luminosity=0)}, basis=100 * Y_UP).add("m", (10, 0, 20))
    view = Mat4.from_translation(Vec3(0, 0, -400))
    options = {"ambient": 0, "light": Light((0, 0, -1), (1, 0, 0)), "fog": Fog((0, 0, 1), 300, 700)}
    assert screen.middle(world, view, origin=(1000, 2000, 0), **options) == near(191, 0, 64)


def test_one_renderer_serves_worlds_that_number_their_meshes_differently(screen):
    meshes = {"red": card("#ff0000"), "blue": card("#0000ff")}
    first, second, other_assets = Still(meshes), Still(meshes), Still({"red": card("#00ff00")})
    second.assets, second.meshes = first.assets, ["blue", "red"]
    with Renderer(first) as renderer:
        for world, mesh, expected in (first, "red", 0), (second, "blue", 2), (other_assets, "red", 1):
            renderer.world = world.add(mesh)
            screen.clear()
            renderer.draw(VIEW, PROJECTION)
            assert screen.pixels()[MIDDLE, MIDDLE].tolist() == near(*np.eye(3)[expected] * 255)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"view": np.eye(3)}, "view must be a pyglet Mat4"),
        ({"view": np.full((4, 4), np.nan)}, "view must be 16 finite"),
        ({"projection": np.zeros((4, 4))}, "do not make a camera"),
        ({"origin": (0, np.inf, 0)}, "origin must be"),
        ({"ambient": (1, 1)}, "ambient must be"),
        ({"fog": Fog(1, 5, 5)}, "fog must end beyond"),
        ({"light": Light((0, 0, 0))}, "must not be zero"),
        ({"layer": -1}, "layer must be"),
    ],
)
def test_a_bad_argument_is_named(screen, arguments, message):
    with pytest.raises(ValueError, match=message):
        screen.show(sample(), **arguments)


def said_by(script):
    preamble = "import sys, acecs\nworld = acecs.World()\ntry:\n"
    ending = "\nexcept acecs.GLError as error:\n    print(error, 'pyglet.gl' in sys.modules)"
    command = [sys.executable, "-c", preamble + textwrap.indent(script, "    ") + ending]
    return subprocess.check_output(command, text=True, env={**os.environ, "DISPLAY": ""}).strip()


def test_with_no_context_the_error_says_what_to_do_and_pyglet_is_untouched(gl):
    said = said_by("acecs.Renderer(world)")
    assert "no OpenGL context is current" in said
    assert said.endswith("False")


def test_a_wrong_pyglet_is_named():
    script = (
        "import pyglet\npyglet.version = '1.5.27'\nfrom acecs.systems.render.gl import windows\nwindows.open_window()"
    )
    assert "needs pyglet 2.1, and 1.5.27 is installed" in said_by(script)


@pytest.mark.parametrize("version", [b"2.1 Metal - 83", b"OpenGL ES 3.2 Mesa"])
def test_a_context_that_will_not_do_is_named(gl, monkeypatch, version):
    monkeypatch.setattr(api, "glGetString", lambda name: ctypes.create_string_buffer(version))
    with pytest.raises(GLError, match=f"is version {version.decode()}, and acecs needs desktop OpenGL 3.3"):
        Renderer(sample())


def test_a_context_that_pyglet_did_not_make_is_drawn_in_and_keeps_its_pending_error(screen, gl, monkeypatch):
    expected = screen.show(sample())
    screen.clear()
    api.glEnable(0)
    with monkeypatch.context() as patch:
        patch.setattr(gl, "current_context", None)
        with Renderer(sample()) as renderer:
            renderer.draw(VIEW, PROJECTION)
    assert gl.glGetError() == gl.GL_INVALID_ENUM
    assert np.array_equal(screen.pixels(), expected)
