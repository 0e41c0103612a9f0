import itertools
import subprocess
import sys

import numpy as np
import pygame
import pytest
from pyglet.math import Mat4

import acecs
from acecs.assets import Mesh
from acecs.systems.render import GLError, SurfaceRenderer, atlas
from acecs.systems.render.looks import FACINGS
from tests.interruptions import interrupted, press_ctrl_c
from tests.kit import ROOT
from tests.systems.render.rig import SIDE, Y_DOWN, Y_UP, Still, card, extent, solid, square
from tests.systems.render.test_facing import QUARTERS

BACKGROUND = (40, 90, 20)


def medley(basis=Y_DOWN):
    """Every kind of record, and the blends that a plain blit would get wrong, within 64 pixels of the origin."""
    meshes = {blend: Mesh(size=(3, 3), color="#ff8040", blend=blend) for blend in ("additive", "alpha", "screen")}
    meshes |= {"q": Mesh(texture="q", size=(1, 1)), "solid": Mesh(surfaces=(square(blend="opaque"),), facing="fixed")}
    world = Still(meshes, {"q": QUARTERS}, basis=16 * basis)
    world.add("q", (2, 0, 2), roll=0.4).add("q", (-2, 0, 2), stretch=(1, 0, 1))
    world.add("additive", (-1, 0, 0)).add("alpha", (0, 0, 0)).add("screen", (1, 0, 0))
    ends = [((x, 0, -3), (0, 0, 0), 0.5, (1, 1, 1, 1), x) for x in (-3, 1)]
    return world.add_part("solid", position=(2.5, 0, -2.5)).add_strip("q", *ends)


def filled(size=(SIDE, SIDE), *arguments):
    surface = pygame.Surface(size, *arguments)
    surface.fill(BACKGROUND)
    return surface


def pixels_of(surface):
    return pygame.surfarray.array3d(surface).swapaxes(0, 1).astype(int)


def drawn(world, surface, *arguments, **options):
    with SurfaceRenderer(world, parts=True) as renderer:
        renderer.draw(surface, *arguments, **options)
    return pixels_of(surface)


@pytest.fixture
def expected(screen):
    projection = Mat4.orthogonal_projection(-64, 64, -64, 64, -100, 100)
    return screen.show(medley(Y_UP), Mat4(), projection, background=BACKGROUND, parts=True)


@pytest.mark.parametrize(
    "layout", [(0, 32), (0, 24), (pygame.SRCALPHA, 32), (0, 32, (0xFF, 0xFF00, 0xFF0000, 0))], ids=str
)
def test_the_picture_is_the_renderers_on_any_kind_of_surface(expected, layout):
    assert np.abs(drawn(medley(), filled((SIDE, SIDE), *layout), (-64, -64)) - expected).max() <= 4


def test_a_world_with_y_up_is_the_same_way_up(expected):
    assert np.abs(drawn(medley(Y_UP), filled(), pygame.Vector2(-64, 64)) - expected).max() <= 4


def test_a_clear_surface_takes_light_and_coverage_and_keeps_its_other_pixels(expected):
    layer = pygame.Surface((SIDE, SIDE), pygame.SRCALPHA)
    layer.set_at((0, 0), (200, 100, 7, 3))
    drawn(medley(), layer, (-64, -64))
    assert layer.get_at((0, 0)) == (200, 100, 7, 3)
    black = pygame.Surface((SIDE, SIDE))
    black.blit(layer, (0, 0))
    assert np.abs(pixels_of(black) - drawn(medley(), pygame.Surface((SIDE, SIDE)), (-64, -64))).max() <= 3


def test_it_scrolls_zooms_clips_and_follows_a_change_of_size():
    world = Still({"m": card(size=(1, 1))}, basis=10 * Y_DOWN).add("m", (100, 0, -50))
    with SurfaceRenderer(world) as renderer:
        for size, camera, zoom, clip, edges in (
            ((64, 64), (980, 470), 1, None, (15, 25, 25, 35)),
            ((300, 200), (940, 470), 3, None, (165, 195, 75, 105)),
            ((300, 200), (940, 470), 3, (170, 10, 100, 80), (170, 195, 75, 90)),
            ((40, 30), (960, 480), 0.5, None, (17.5, 22.5, 7.5, 12.5)),
        ):
            surface = pygame.Surface(size)
            surface.set_clip(clip)
            renderer.draw(surface, camera, zoom)
            assert extent(pixels_of(surface)) == pytest.approx(edges, abs=0.5)


@pytest.mark.parametrize(("depth", "flags", "tolerance"), [(16, 0, 9), (15, 0, 9), (16, pygame.SRCALPHA, 26)])
def test_a_surface_of_few_colours_gets_the_nearest(depth, flags, tolerance):
    surface = filled((SIDE, SIDE), flags, depth)
    wanted = pygame.Surface((SIDE, SIDE), 0, 32)
    wanted.fill(surface.get_at((0, 0)))
    assert np.abs(drawn(medley(), surface, (-64, -64)) - drawn(medley(), wanted, (-64, -64))).max() <= tolerance


def test_a_palette_gives_its_nearest_colour_and_other_pixels_keep_their_index():
    surface = pygame.Surface((8, 8), 0, 8)
    surface.set_palette([(0, 0, 0), (0, 0, 0), (250, 10, 0), *[(0, 0, 255)] * 253])
    surface.fill(1)
    drawn(Still({"m": card("#ff0000")}, basis=Y_DOWN).add("m", (4, 0, -4)), surface)
    assert pygame.surfarray.array2d(surface).tolist() == np.pad(np.full((2, 2), 2), 3, constant_values=1).tolist()


def test_the_picture_does_not_depend_on_the_threads():
    pictures = []
    for threads in 1, 3:
        world = acecs.World(up="-y", units_per_meter=60, threads=threads, seed=1)
        for number, name in enumerate(("explosion", "debris", "smoke", "lightning", "torch") * 3):
            world.play_at(name, (30 * number, 200), target=(200, 20))
        world.step(0.3)
        pictures.append(drawn(world, filled((450, 300))))
    assert (pictures[0] != BACKGROUND).any(axis=2).sum() > 20_000
    assert np.array_equal(*pictures)


def test_it_loads_neither_opengl_nor_pyglet():
    code = """
import pathlib, sys
sys.modules["pyglet"] = None
import acecs, pygame
world, surface = acecs.World(up="-y", units_per_meter=100), pygame.Surface((64, 64))
world.play_at("torch", (32, 60))
world.step(0.5)
renderer = acecs.SurfaceRenderer(world)
renderer.preload("torch")
renderer.draw(surface)
assert pygame.surfarray.array3d(surface).any()
assert not any("libGL" in maps.read_text() for maps in pathlib.Path("/proc/self").glob("maps"))
"""
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_nothing_is_written_outside_the_clipping_area_whatever_the_numbers():
    """With NUMBA_BOUNDSCHECK=1, no read strays either."""
    random = np.random.default_rng(0)
    wild = [np.nan, np.inf, -np.inf, 0, 1e-38, -1e-9, 3e4, -1e7, 1e13, 3e38]

    def numbers(count, size=3):
        chances = random.random(count) < 0.08
        return np.where(chances, random.choice(wild, count), random.normal(0, size, count)).tolist()

    meshes = {name: card(facing=name, filter="nearest", flipbook=(2, 3)) for name in FACINGS}
    meshes |= {"dot": Mesh(size=(2, 2)), "clip": card(blend="clip"), "soft": card(blend="screen", soft=1, repeat=True)}
    meshes |= {"art": Mesh(texture="q", pixels_per_meter=8, filter="nearest"), "wall": Mesh(surfaces=(square(),))}
    layouts = [(0, 32), (pygame.SRCALPHA, 32), (0, 24), (0, 16), (0, 8), (0, 32, (0xFF, 0xFF00, 0xFF0000, 0))]
    changed = 0
    for _ in range(12):
        world = Still(meshes, {"q": QUARTERS}, basis=8 * Y_DOWN)
        for name in random.choice(list(meshes), 40).tolist():
            style = {"color": numbers(3, 0.6), "frame": numbers(1, 99)[0], "roll": numbers(1)[0]}
            style["stretch"] = numbers(3) if random.random() < 0.2 else (0, 0, 0)
            world.add(
                name, numbers(3), *numbers(2, 1), rotation=numbers(4) if style["roll"] > 0 else (1, 0, 0, 0), **style
            )
            world.add_part(name, position=numbers(3), rotation=numbers(4, 0.5), scale=numbers(3, 1))
            world.add_strip(name, *[(numbers(3), numbers(3), *numbers(1), numbers(4), *numbers(1)) for _ in range(2)])
        for name in "art", "dot":
            world.add(name, numbers(3)).add(name, numbers(3))
        world.scrolls = {"dot": numbers(2)} if random.random() < 0.3 else {}
        with SurfaceRenderer(world, parts=True) as renderer:
            for layout in layouts * 2:
                whole = filled((90, 90), *layout)
                before = pixels_of(whole)
                surface = whole.subsurface(7, 5, *random.choice([1, 2, 3, 5, 33, 70], 2).tolist())
                surface.set_clip(None if random.random() < 0.5 else random.integers(-5, 50, 4).tolist())
                camera = random.choice([-30.5, -2, 0, 1e30], 2, p=[0.4, 0.3, 0.25, 0.05])
                renderer.draw(surface, camera, random.choice([1, 1, 1, 2, 0.3, 1e-6, 1e3, 1e9]))
                differs, clip = (pixels_of(whole) != before).any(axis=2), surface.get_clip().move(7, 5)
                assert differs.sum() == differs[clip.top : clip.bottom, clip.left : clip.right].sum()
                changed += differs.any()
    assert changed > 40


def test_mistakes_are_named():
    with pytest.raises(ValueError, match='up="-y"'):
        SurfaceRenderer(Still({}))
    with SurfaceRenderer(medley()) as renderer:
        for arguments, message in (((0, 0), 0), "zoom must"), (((0, np.nan),), "camera must"), ((5,), "2 or 3"):
            with pytest.raises(ValueError, match=message):
                renderer.draw(filled(), *arguments)
        with pytest.raises(TypeError, match="pygame Surface, not a NoneType"):
            renderer.draw(None)
    with pytest.raises(GLError, match="SurfaceRenderer is closed"):
        renderer.draw(filled())


def test_a_renderer_draws_the_same_after_ctrl_c_in_its_first_draw():
    """That is the one in which all of its tables grow."""
    world = acecs.World(acecs.load(acecs.Pack(emitters={"e": {"burst": 1}})), up="-y", units_per_meter=16)
    world.play_at("e", (20, 20), sprite=QUARTERS)
    world.step(0.1)
    expected = drawn(world, filled())
    assert (expected != BACKGROUND).any()
    for after in itertools.count(0, 17):
        renderer, scrap, surface = SurfaceRenderer(world), filled(), filled()
        with interrupted(after, press_ctrl_c) as happened:
            renderer.draw(scrap)
        renderer.draw(surface)
        assert np.array_equal(pixels_of(surface), expected), after
        if not happened:
            break


@pytest.mark.parametrize("filter", ["linear", "nearest"])
@pytest.mark.parametrize("width", [4094, 4096])
def test_the_widest_textures_are_whole_and_leave_those_of_every_page_as_they_were(monkeypatch, filter, width):
    monkeypatch.setattr(atlas, "USUAL_PAGE_SIDE", 256)  # So that the second small texture is on a second page.
    wide = np.random.default_rng(3).integers(0, 256, (4, width, 4), np.uint8) | np.uint8([0, 0, 0, 255])
    textures = {"red": solid(255, 0, 0, side=160), "blue": solid(0, 0, 255, side=160), "wide": wide}
    meshes = {name: Mesh(texture=name, size=(8, 8)) for name in ("red", "blue")}
    world = Still(meshes | {"wide": Mesh(texture="wide", size=(width, 4), filter=filter)}, textures, basis=Y_DOWN)
    with SurfaceRenderer(world.add("red", (10, 0, -20)).add("blue", (30, 0, -20))) as renderer:
        renderer.draw(filled())
        world.add("wide", (SIDE - width / 2, 0, -2))
        renderer.draw(surface := filled())
    shown = pixels_of(surface)
    assert np.abs(shown[:4] - wide[:, -SIDE:, :3]).max() <= 2
    assert shown[20, [10, 30]].tolist() == [[255, 0, 0], [0, 0, 255]]
