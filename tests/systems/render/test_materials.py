"""The rarer fields of a material, in a World, against values worked out by hand."""

from contextlib import closing

import numpy as np
import pygame
import pytest
from pyglet.math import Mat4, Vec3
from pytest import approx

from acecs import Fog, Renderer, SurfaceRenderer, World, load
from acecs.assets import ContentError, Pack
from tests.live import CORNER, LIVE_CELL, LIVE_PORTAL
from tests.systems.render.rig import MIDDLE, PROJECTION, SIDE, VIEW, CountingGL, Screen, extent, near, solid

FLAT = Mat4.orthogonal_projection(0, SIDE, SIDE, 0, -100, 100)
ABOVE = Mat4.look_at(Vec3(0, 0, 4), Vec3(0, 0, 0), Vec3(0, 1, 0))
RAMP = solid(0, 0, 0).repeat(SIDE, axis=1)
RAMP[0, :, 0] = np.arange(SIDE) * 2
TEXTURES = {
    "white": solid(255, 255, 255),
    "ramp": RAMP,
    "frames": np.hstack([solid(200, 0, 0), solid(0, 100, 0)]),
    "rightward": solid(255, 128, 0),
}
GROUND = {"facing": "ground", "size": 40, "blend": "opaque"}


def world_of(meshes, emitter=None, **options):
    """Each mesh has an emitter of its name, of one particle that lives for 4 s. The first has `emitter`'s fields."""
    emitters = {name: {"mesh": name, "burst": 1, "lifespan": 4} for name in meshes}
    emitters[next(iter(meshes))] |= emitter or {}
    meshes = {
        name: mesh if "surfaces" in mesh else {"texture": "white", "size": 2} | mesh for name, mesh in meshes.items()
    }
    return World(load(Pack(meshes=meshes, emitters=emitters, textures=TEXTURES)), **options)


def one(mesh, emitter=None, *, at=(0, 0, 0), age=0, tint=(1, 1, 1), **options):
    world = world_of({"it": mesh}, emitter, **options)
    world.play_at("it", at, tint=tint)
    world.step(age)
    return world


def flat(mesh, emitter=None, age=0):
    """A metre is a pixel, and the particle is in the middle."""
    return one(mesh, emitter, at=(MIDDLE, MIDDLE), age=age, up="-y")


@pytest.fixture(params=["Renderer", "SurfaceRenderer"])
def show(request):
    def with_gl(world, background=(0, 0, 0)):
        return request.getfixturevalue("screen").show(world, Mat4(), FLAT, background=background, parts=True)

    def on_a_surface(world, background=(0, 0, 0)):
        (surface := pygame.Surface((SIDE, SIDE))).fill(background)
        SurfaceRenderer(world, parts=True).draw(surface)
        return pygame.surfarray.array3d(surface).swapaxes(0, 1).astype(int)

    return with_gl if request.param == "Renderer" else on_a_surface


@pytest.fixture
def floats(gl):
    with closing(Screen(gl, "RGBA32F")) as screen:

        def middle(world, **options):
            screen.show(world, **options)
            return screen._read(gl.GL_RGBA, gl.GL_FLOAT, np.float32, 4)[MIDDLE, MIDDLE, :3]

        yield middle


def test_nothing_is_clamped_on_a_float_target(floats):
    assert floats(one({"blend": "additive"}, tint=(8, 4, 1))) == approx((8, 4, 1), rel=1e-3)
    assert floats(one({"intensity": 50, "color": "#ffffff80"}, tint=(8, 4, 1))) == approx((200, 100, 25), rel=1e-2)


@pytest.mark.parametrize(("more", "factor"), [({}, 1), ({"facing": "fixed"}, 1), ({"intensity": 4}, 4)])
def test_a_linear_target_gets_linear_light(floats, more, factor):
    wanted = np.multiply((1, 0.2159, 0.0144), factor)
    assert floats(one({"color": "#ff8020"} | more), linear=True) == approx(wanted, rel=1e-2)


@pytest.mark.parametrize(
    ("mesh", "wanted"),
    [({"blend": "additive"}, 150), ({"blend": "screen"}, 130), ({"blend": "multiply"}, 70), ({"flags": 0x10100}, 200)],
)
def test_fog_fades_what_hides_nothing_unless_it_is_retail(screen, mesh, wanted):
    world = one(mesh | {"color": "#646464"})
    assert screen.middle(world, background=(100,) * 3, fog=Fog(1.0, 2, 6)) == near(wanted, wanted, wanted)


def test_multiply_darkens_as_far_as_its_alpha(show):
    picture = show(flat({"blend": "multiply", "color": "#ff800080", "size": 8}), (200, 200, 200))
    assert picture[MIDDLE, MIDDLE] == near(200, 150, 100)


def test_a_texture_scrolls_with_its_particles_age(show):
    world = flat({"texture": "ramp", "size": SIDE, "uv_scroll": [0.25, 0]}, age=1)
    assert show(world)[MIDDLE, :, 0] == approx(np.roll(RAMP[0, :, 0], -32), abs=2)


def test_a_parts_texture_scrolls_with_the_worlds_time(show):
    world = world_of({"it": {"texture": "ramp", "size": SIDE, "uv_scroll": [0.25, 0]}}, up="-y")
    world.spawn("it", (MIDDLE, MIDDLE))
    world.step(2)
    assert show(world)[MIDDLE, :, 0] == approx(np.roll(RAMP[0, :, 0], -64), abs=2)


@pytest.mark.parametrize(
    ("emitter", "age", "wanted"),
    [({}, 0.5, (150, 25)), ({}, 3, (0, 100)), ({"frame_rate": 1}, 1.75, (150, 25)), ({"frame_rate": 1}, 2, (200, 0))],
)
def test_frames_fade_into_each_other(show, emitter, age, wanted):
    world = flat({"texture": "frames", "flipbook": [2, 1], "frame_blend": True, "size": 8}, emitter, age)
    assert show(world)[MIDDLE, MIDDLE] == near(*wanted, 0)


def test_a_rim_is_brighter_and_more_solid_and_vertices_have_colours(show):
    surface = {
        "vertices": [(-9, 0, -9), (9, 0, -9), (0, 0, 9)],
        "triangles": [(0, 1, 2)],
        "normals": [(0.75**0.5, -0.5, 0)] * 3,  # 60 degrees away, so a quarter of the rim applies.
        "vertex_colors": [(0.4, 0.2, 0, 0.25)] * 3,
        "rim": 4,
    }
    assert show(flat({"surfaces": [surface], "facing": "fixed"}))[MIDDLE, MIDDLE] == near(102, 51, 0)


@pytest.mark.parametrize(("reach", "wanted"), [(4, 255), (16 / 3, 128), (8, 0)])
def test_it_fades_near_the_eye(screen, reach, wanted):
    assert screen.middle(one({"near_fade": reach, "blend": "opaque"})) == near(wanted, wanted, wanted)


def test_height_over_life_stretches_it_into_view(show):
    assert extent(show(flat({"size": 10}, {"height_over_life": [1, 5]}, age=2))) == (59, 69, 49, 79)
    assert extent(show(one({"size": 10}, {"height_over_life": 20}, at=(20, -60), up="-y"))) == (15, 25, 0, 40)


def test_spin_turns_a_mesh_about_its_axis():
    world = one({"facing": "fixed"}, {"spin": 90, "spin_axis": [0, 0, 2]}, age=1)
    assert world.particles().rotation[0] == approx((0.5**0.5, 0, 0, 0.5**0.5), abs=1e-3)


def test_distortion_bends_even_blended_particles_but_not_what_is_in_front(show):
    haze = {"texture": "rightward", "blend": "distort", "size": 50, "intensity": 2}
    post = {"size": [4, 100], "blend": "opaque", "color": "#0000ff"}
    world = world_of({"haze": haze, "ramp": {"texture": "ramp", "size": SIDE}, "post": post}, up="-y")
    world.play_at("haze", (MIDDLE, MIDDLE)), world.play_at("ramp", (MIDDLE, MIDDLE, -5))
    world.play_at("post", (42, MIDDLE, 5))
    row = show(world)[MIDDLE]
    assert row[46:88, 0] == approx(RAMP[0, 56:98, 0], abs=2)  # By a fifth of its 50 pixels.
    assert row[90:, 0] == approx(RAMP[0, 90:, 0], abs=1)
    assert row[42] == near(0, 0, 255)


@pytest.mark.parametrize(("color", "samples"), [("RGBA16F", 4), ("RGB8", 4), ("SRGB8_ALPHA8", 0), ("RGB10_A2", 4)])
def test_distortion_suits_any_target(gl, color, samples):
    world = world_of({"haze": {"texture": "rightward", "blend": "distort", "size": 100}}, up="-y")
    world.play_at("haze", (MIDDLE, MIDDLE))
    with closing(Screen(gl, color)) as resolved, closing(Screen(gl, color, samples=samples)) as screen:
        screen.clear((200, 100, 50))
        with Renderer(world) as renderer:
            renderer.draw(Mat4(), FLAT)
        gl.glBindFramebuffer(gl.GL_DRAW_FRAMEBUFFER, resolved.framebuffer)
        gl.glBlitFramebuffer(*(0, 0, SIDE, SIDE) * 2, gl.GL_COLOR_BUFFER_BIT, gl.GL_NEAREST)
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, resolved.framebuffer)
        assert resolved.pixels()[MIDDLE, MIDDLE] == near(200, 100, 50)


def test_a_decal_lies_on_whatever_is_below_and_under_all_that_is_blended(screen):
    meshes = {
        "mark": {"facing": "decal", "texture": "ramp", "size": 4},
        "ground": GROUND | {"color": "#0000ff"},
        "step": GROUND | {"size": 1, "color": "#0000ff"},
        "mist": {"facing": "ground", "size": 0.5, "color": "#00ff00"},
    }
    world = world_of(meshes)
    world.play_at("mark", (0, 0, 1)), world.play_at("ground", (0, 0, 0))
    world.play_at("step", (1, 0, 2)), world.play_at("mist", (-1, 1, 0.1))
    picture = screen.show(world, ABOVE)
    assert extent(picture[..., 2:] == 0)[::2] == (32, 32)
    assert picture[MIDDLE, 48] == near(66, 0, 0)  # The ground at x = -1.
    assert picture[MIDDLE, 96] == near(192, 0, 0)  # The step at x = 1, which perspective has moved.
    assert picture[48, 48] == near(0, 255, 0)
    inside = screen.show(world, Mat4.look_at(Vec3(-1, -1, 0.5), Vec3(-1, -1, 0), Vec3(0, 1, 0)))
    assert inside[MIDDLE, MIDDLE] == near(64, 0, 0)


def test_a_decal_is_a_quad():
    with pytest.raises(ContentError, match="facing: a decal must be a quad"):
        world_of({"it": {"facing": "decal", "blend": "distort"}})


def test_particles_give_the_host_their_lights():
    emitter = {"light": {"radius": 3, "intensity": 2}, "opacity_over_life": [1, 0], "velocity": [0, 0, 1]}
    world = world_of({"it": {"color": "#ff8000"}}, emitter, up="y", units_per_meter=10)
    entity = world.play_at("it", (5, 0, 0), size=2, tint=(1, 1, 0))
    world.step(1)
    lights = world.lights()
    assert (lights.position.tolist(), lights.entity.tolist()) == ([approx([5, 20, 0])], [entity])
    assert (lights.radius[0], lights.intensity[0], *lights.color[0]) == approx((60, 1.5, 1, 128 / 255, 0))
    world.step(4)
    assert len(world.lights().radius) == 0


def test_the_nearest_lights_shine_on_lit_meshes(screen):
    lamp = {"size": 0, "color": "#ff8000"}
    world = world_of({"lamp": lamp, "ground": GROUND | {"luminosity": 0}}, {"light": {"radius": 2}})
    world.play_at("ground", (0, 0, 0))
    for number in range(20):
        world.play_at("lamp", (number / 10, 0, -30))
    world.play_at("lamp", (0, 0, 1))
    picture = screen.show(world, ABOVE, ambient=0.2)
    assert picture[MIDDLE, MIDDLE] == near(51 + 255 * 0.75**2, 51 + 128 * 0.75**2, 51)
    assert picture[MIDDLE, MIDDLE + 30] == near(51, 51, 51)


def test_a_flaming_sword_lights_its_room_until_it_is_switched_off(screen):
    world, room, middle = World(load(LIVE_PORTAL, LIVE_CELL)), 0xC6590100, (107.7, 83.8, 31.5)
    world.load_landblock(0xC659, scenery=False, surroundings=True)
    sword, floors = world.spawn(0x02000A02, middle, cell=room), []
    for light, ambient in (True, 0.0), (False, 0.0), (False, (1, 0x90 / 255, 0x40 / 255)):
        world.set_state(sword, light=light)
        origin = np.sum([CORNER, middle, (1, 0, -4.2)], axis=0)
        floors.append(screen.middle(world, ABOVE, parts=True, origin=origin, ambient=ambient))
    lit, dark, in_its_color = floors
    assert lit == near(*in_its_color) and lit[0] > 100 and dark == [0, 0, 0]


def test_after_preload_no_material_links_a_shader(screen, monkeypatch):
    meshes = {"a": {"facing": "decal"}, "b": {"blend": "distort"}, "c": GROUND | {"luminosity": 0}}
    world = world_of(meshes, {"light": True})
    with Renderer(world) as renderer:
        renderer.preload()
        counter = CountingGL(monkeypatch)
        for name in meshes:
            world.play_at(name, (0, 0, 0))
        renderer.draw(VIEW, PROJECTION, linear=True)
    assert counter.calls["glDrawElementsInstanced"] == 4
    assert counter.calls["glLinkProgram"] == 0


@pytest.mark.parametrize("up", ["z", "y", "-y"])
def test_a_left_handed_host_sees_the_same_picture(screen, up):
    pictures = []
    for hand, sign in ("right", 1), ("left", -1):
        mirror = np.array((1, sign, 1) if up == "z" else (1, 1, sign))
        meshes = {"turned": {"texture": "ramp", "facing": "fixed"}, "sprite": {"texture": "ramp"}}
        world = world_of(meshes, up=up, handedness=hand)
        world.play_at("turned", mirror * (1, 0.5, 0.3), (0.9, *(sign * mirror * (0.2, 0.3, 0.25))))
        world.play_at("sprite", mirror * (-1.5, 0.2, 0.4))
        assert world.particles().position.sum(axis=0) == approx(mirror * (-0.5, 0.7, 0.7))
        host_to_effect = np.diag([0.0, 0, 0, 1])
        host_to_effect[:3, :3] = World(world.assets, up=up).basis.T * mirror
        pictures.append(screen.show(world, np.reshape(VIEW, (4, 4)).T @ host_to_effect))
    assert pictures[0].any()
    assert np.abs(pictures[0] - pictures[1]).max() <= 1


def test_they_work_together_through_snapshots_and_reloads(screen):
    mesh = {"texture": "frames", "flipbook": [2, 1], "frame_blend": True, "uv_scroll": [1, 0], "intensity": 2}
    ribbon = {"ribbon": True, "rate": 10, "velocity": [1, 0, 0], "light": True, "erosion_over_life": [0, 0.5]}
    world = world_of({"it": mesh, "mark": {"facing": "decal"}, "ground": GROUND | {"luminosity": 0}}, ribbon)
    world.play_at("it", (-1, 0, 1)), world.play_at("ground", (0, 0, 0))
    world.play_at("mark", (0, 2, 0), sprite=solid(0, 0, 255))
    world.step(1.05)
    before, saved = screen.show(world, ABOVE, ambient=0), world.snapshot()
    assert len(world.lights().radius) == 11
    assert before[MIDDLE + 30, MIDDLE].min() > 100
    assert before[MIDDLE - 32, MIDDLE] == near(0, 0, 255)
    world.step(1)
    world.restore(saved)
    world.reload(world.assets)
    assert np.array_equal(screen.show(world, ABOVE, ambient=0), before)
