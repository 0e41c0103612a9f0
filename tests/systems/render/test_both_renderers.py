"""Corners are placed and pixels are blended twice, in shaders and in kernels. These tests hold the two together."""

from contextlib import ExitStack

import numpy as np
import pygame
import pytest
from pyglet.math import Mat4

import acecs
from acecs.assets import Level, Mesh
from acecs.assets.definitions.meshes import Material
from acecs.systems.render import Renderer, SurfaceRenderer
from acecs.systems.render.blending import FLAGS_OF_BLEND
from acecs.systems.render.looks import FACINGS
from tests.live import FIGURE, LIVE_PORTAL, LOGIN
from tests.systems.render.rig import SIDE, Y_DOWN, Y_UP, CountingGL, Still, card, square
from tests.systems.render.test_surfaces import BACKGROUND, filled, pixels_of

BUILTIN = acecs.load()
RAMP = np.linspace(0, 255, 32)
SMOOTH = np.dstack(np.broadcast_arrays(RAMP, RAMP[:, None], 160, 255 - RAMP * RAMP[:, None] / 300)).astype(np.uint8)


def painters(screen, world, stack):
    """For each renderer, a function from the world position of the top left corner, and a zoom, to a picture."""
    software, hardware = (stack.enter_context(kind(world, parts=True)) for kind in (SurfaceRenderer, Renderer))

    def on_surface(camera, zoom=1, background=BACKGROUND):
        surface = filled()
        surface.fill(background)
        software.draw(surface, camera, zoom)
        return pixels_of(surface)

    def with_gl(camera, zoom=1, background=BACKGROUND):
        side, units = SIDE / zoom, world.basis[0, 0]
        bottom = -side * np.sign(world.basis[1, 2])
        screen.clear(background)
        hardware.draw(Mat4(), Mat4.orthogonal_projection(0, side, bottom, 0, -100 * units, 100 * units), origin=camera)
        return screen.pixels()

    return on_surface, with_gl


@pytest.fixture
def both(screen):
    with ExitStack() as stack:
        yield lambda world: painters(screen, world, stack)


def assert_alike(ours, theirs, tolerance, strays, name):
    """`strays` is the share of drawn pixels that may differ by more, as those on an edge do."""
    drawn = ((ours != BACKGROUND) | (theirs != BACKGROUND)).any(axis=2).sum()
    wrong = (np.abs(ours - theirs).max(axis=2) > tolerance).sum()
    assert wrong <= strays * drawn + 2, name
    return drawn


def blurred(picture):
    """A Surface's sprite has one mipmap where OpenGL mixes two, which shows in those a pixel or two wide."""
    return np.lib.stride_tricks.sliding_window_view(picture, (3, 3), (0, 1)).mean(axis=(3, 4))


def test_every_built_in_effect_and_setup(both):
    world, seen = acecs.World(BUILTIN, up="-y", units_per_meter=32, seed=1), 0
    pair = both(world)
    names = [(kind, name) for kind in ("script", "emitter", "setup") for name in BUILTIN.ids(kind)]
    for kind, name in names:
        world.clear()
        world.spawn(name, (64, 90)) if kind == "setup" else world.play_at(name, (64, 90), target=(20, 20))
        for seconds in 0.12, 0.6:
            world.step(seconds)
            pictures = [blurred(paint((0.3, 0.3))) for paint in pair]
            seen += assert_alike(*pictures, tolerance=16, strays=0.05, name=name) > 0
    assert seen > len(names)


MATERIALS = [
    *({"blend": blend} for blend in FLAGS_OF_BLEND),
    *({"facing": facing} for facing in FACINGS),
    *({"flags": flags} for flags in (0x10000, 0x10200, 0x104, 0x10)),
    {"color": "#80c0ffa0"},
    {"texture": None},
    {"repeat": True},
    {"filter": "nearest"},
    {"soft": 2.0},
    {"translucency": 0.4},
    {"intensity": 2.5},
    {"intensity": 3, "blend": "distort"},
    {"uv_scroll": (0.3, -0.2)},
    {"rim": 2.0, "facing": "fixed"},
    {"near_fade": 3.0},
    {"luminosity": 0.2, "diffuse": 0.5},
    {"flipbook": (4, 2), "frames": 5},
    {"region": (8, 4, 16, 20), "pivot": (0.1, 0.9)},
    {"sort_center": (0, 1, 0), "levels": (Level(max_distance=10, mesh="wall"),)},
]


def test_the_materials_below_use_every_field():
    assert set(Material.__struct_fields__) <= {name for fields in MATERIALS for name in fields}


@pytest.mark.parametrize("basis", [Y_UP, Y_DOWN], ids=["y up", "y down"])
def test_every_material_on_every_kind_of_record(screen, basis):
    meshes = {str(fields): Mesh(**{"texture": "t", "size": (2, 2)} | fields) for fields in MATERIALS}
    wall = Mesh(surfaces=(square(half=1.5, blend="opaque", color="#406080"),), facing="fixed")
    worlds = Still(meshes | {"wall": wall}, {"t": SMOOTH}, basis=16 * basis)
    worlds.time = 1.3
    ends = [
        ((x, 0, z), (1, 0, x / 3), 0.8, (1, 0.5 + x / 8, 1, 0.9), x / 6 + 0.5)
        for x, z in ((-3, -3), (0, -3.3), (3, -2))
    ]
    with ExitStack() as stack:
        pair = painters(screen, worlds, stack)
        for name in meshes:
            worlds._instances, worlds._rotations, worlds._styles, worlds._parts, worlds.strips = [], [], [], [], []
            worlds.add(name, (2, 0.2, 0), rotation=(0.9, 0.2, 0.3, 0.1), roll=0.2, color=(1.5, 1, 0.5))
            worlds.add(name, (-2, 0, 2), roll=0.4, frame=7).add(name, (0, 0, 2), 0.6, stretch=(1, 0.4, 1))
            worlds.add(name, (2.2, 0, 2.3), translucency=0.3).add(name, (-2.4, 0, -1), -1).add(name, (0.5, 2, -0.5))
            worlds.add_part(name, position=(-1, 0, 0), rotation=(0.8, 0, 0.36, 0.48), scale=(1, 2, 0.5))
            worlds.add_part("wall", position=(0, 0.7, 0), rotation=(0.96, 0, 0, 0.28)).add_strip(name, *ends)
            worlds.add_part("wall", position=(3, 0, -3), rotation=(0, 0, 0, 1))
            for worlds.scrolls in {}, {name: (0.3, 0.1)}:
                ours, theirs = (paint((-64.2, 64.2 * basis[1, 2])) for paint in pair)
                assert assert_alike(ours, theirs, tolerance=4, strays=0.01, name=name) > 1800


@pytest.mark.parametrize("more", [{}, {"pivot": (0.3, 1)}, {"blend": "clip"}], ids=str)
@pytest.mark.parametrize("size", [(5, 5), (4, 7)])
def test_pixel_art_is_exact_wherever_it_and_the_camera_are(both, size, more):
    art = np.random.default_rng(5).integers(40, 255, (*size, 4)).astype(np.uint8) | np.uint8((0, 0, 0, 255))
    mesh = Mesh(texture="art", pixels_per_meter=10, filter="nearest", **more)
    world = Still({"m": mesh}, {"art": art}, basis=10 * Y_DOWN, origin=(900, 0, -70)).add("m", (2, 0, -2))
    pair = both(world)
    for shift in 0, 0.5, 0.25, 0.499, 0.501, 0.484375, 1 / 3, 7.5:
        for zoom in 1, 2, 3:
            ours, theirs = (paint((9000 + shift, 700 - shift), zoom, (0, 0, 0)) for paint in pair)
            for picture in ours, theirs:
                rows, columns = np.nonzero(picture.any(axis=2))
                shown = picture[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
                assert np.array_equal(shown, art[..., :3].repeat(zoom, 0).repeat(zoom, 1))
            assert np.array_equal(ours, theirs) or shift == 0.484375  # That is where rounding tips over.


def test_pixel_art_lands_where_pygame_would_centre_it(both):
    world = Still({"m": card(size=(5, 4), filter="nearest")}, basis=Y_DOWN).add("m", (20, 0, -31))
    wanted = filled()
    wanted.fill("white", pygame.Rect(0, 0, 5, 4).move_to(center=(20, 31)))
    assert all(np.array_equal(paint((0, 0)), pixels_of(wanted)) for paint in both(world))


def test_a_ribbon_turns_a_sharp_corner_without_folding(both):
    band = card("#202020", "additive", (0.24, 0.24))
    textures = {"white": np.full((1, 1, 4), 255, np.uint8)}
    emitters = {"band": {"mesh": "band", "ribbon": True, "rate": 60, "lifespan": 1}}
    assets = acecs.load(acecs.Pack(textures=textures, meshes={"band": band}, emitters=emitters))
    world = acecs.World(assets, up="-y", units_per_meter=100)
    pen = world.create(acecs.Transform((0, 24)), acecs.Emitter("band"))
    for frame in range(33):
        world.move(pen, (5 * min(frame, 16), 24 + 5 * max(frame - 16, 0)))
        world.step(1 / 60)
    for paint in both(world):
        layers = paint((0, 0), 1, (0, 0, 0))[..., 0] // 32
        assert layers.max() == 2
        assert layers[14:34, 10:82].all()
        assert layers[24:90, 70:90].all()


def test_a_ring_seen_edge_on_keeps_its_width(both):
    angles = np.linspace(0.2, 0.2 + 2 * np.pi, 6)
    ends = [((3 * np.cos(a), 3 * np.sin(a), 0), (-np.sin(a), np.cos(a), 0), 1, (1, 1, 1, 1), 0) for a in angles]
    for paint in both(Still({"m": card()}, basis=16 * Y_DOWN).add_strip("m", *ends)):
        assert set(paint((-64, -64), 1, (0, 0, 0)).any(axis=2).sum(axis=0).tolist()) == {0, 16}


@pytest.mark.parametrize("kind", [Renderer, SurfaceRenderer])
def test_after_preload_a_first_draw_loads_nothing(screen, monkeypatch, kind):
    meshes = {"a": card(soft=1), "b": Mesh(texture="t", blend="screen"), "unused": Mesh(texture="unused")}
    emitters = {"a": {"mesh": "a", "burst": 1, "lifespan": 0.1, "on_death": "b"}, "b": {"mesh": "b", "burst": 1}}
    textures = dict.fromkeys(("white", "t", "unused"), SMOOTH)
    assets = acecs.load(acecs.Pack(meshes=meshes, emitters=emitters, textures=textures))
    world, surface, read = acecs.World(assets, up="-y", units_per_meter=100), filled(), []
    monkeypatch.setattr(assets, "pixels", lambda name: read.append(name) or SMOOTH)
    screen.clear(BACKGROUND)
    with kind(world) as renderer:
        renderer.preload("a")
        assert sorted(read) == ["t", "white"]
        assert (screen.pixels() == BACKGROUND).all()
        counter = CountingGL(monkeypatch)
        world.play_at("a", (0, 0))
        for _ in range(2):
            world.step(0.08)
            renderer.draw(*(Mat4(), Mat4()) if kind is Renderer else (surface,))
        assert ((screen.pixels() if kind is Renderer else pixels_of(surface)) != BACKGROUND).any()
        assert (len(read), counter.calls["glLinkProgram"], counter.calls["glTexSubImage3D"]) == (2, 0, 0)
        renderer.preload()
        assert read[2:] == ["unused"]
        with pytest.raises(acecs.ContentError, match="nothing"):
            renderer.preload("nothing")


def test_a_look_recolours_one_entity_and_not_its_neighbour(both):
    world = acecs.World(acecs.load(LIVE_PORTAL), up="-y", units_per_meter=50)
    look = acecs.Look(palette=0x04000A01, subpalettes=[(0x04000A02, 0, 0)], parts=LOGIN.parts)
    world.spawn(FIGURE, (32, 110), look=acecs.Look(parts=LOGIN.parts))
    world.spawn(FIGURE, (96, 110), look=look)
    ours, theirs = (paint((0.3, 0.3)) for paint in both(world))
    assert assert_alike(ours, theirs, tolerance=24, strays=0.1, name="look") > 1000
    for picture in ours, theirs:
        assert (picture[52, 32].argmax(), picture[52, 96].argmax()) == (2, 1)  # A blue robe, and a green one.
        assert np.array_equal(picture[80:, :64], picture[80:, 64:])  # Their legs have no palette.
