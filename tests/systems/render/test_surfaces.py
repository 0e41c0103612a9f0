import numpy as np
import pygame
import pytest
from pyglet.math import Mat4

from acecs.assets import Mesh
from acecs.systems.render import GLError, SurfaceRenderer
from acecs.systems.render.gl.context import current_context
from tests.systems.render.rig import SIDE, Y_DOWN, Y_UP, CountingGL, Still, card, extent, square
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
    with SurfaceRenderer(world, parts=bool(world._parts)) as renderer:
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
    assert np.abs(drawn(medley(), filled((SIDE, SIDE), *layout), (-64, -64)) - expected).max() <= 2


def test_a_world_with_y_up_is_the_same_way_up(expected):
    assert np.abs(drawn(medley(Y_UP), filled(), pygame.Vector2(-64, 64)) - expected).max() <= 2


def test_a_clear_surface_takes_light_and_coverage_and_keeps_its_other_pixels(expected):
    layer = pygame.Surface((SIDE, SIDE), pygame.SRCALPHA)
    layer.set_at((0, 0), (200, 100, 7, 3))
    drawn(medley(), layer, (-64, -64))
    assert layer.get_at((0, 0)) == (200, 100, 7, 3)
    black = pygame.Surface((SIDE, SIDE))
    black.blit(layer, (0, 0))
    assert np.abs(pixels_of(black) - drawn(medley(), pygame.Surface((SIDE, SIDE)), (-64, -64))).max() <= 3


def test_it_scrolls_zooms_clips_and_follows_a_change_of_size(gl):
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


def test_its_work_is_the_area_that_particles_cover_and_none_without_them(gl, monkeypatch):
    world = Still({"m": card(size=(1, 1))}, basis=10 * Y_DOWN).add("m", (3, 0, -3)).add("m", (186, 0, -105))
    surface = pygame.Surface((1920, 1080))
    with SurfaceRenderer(world) as renderer:
        renderer.draw(surface)
        counter = CountingGL(monkeypatch)
        renderer.draw(surface, (5000, 0))
        assert counter.calls.total() == 0
        renderer.draw(surface)
    assert sum(width * height for _, _, width, height, *_ in counter.arguments["glReadPixels"]) <= 3 * 64 * 64
    assert np.count_nonzero(pixels_of(surface)[..., 0]) == 200


def test_the_context_that_was_current_is_current_again(gl):
    before = current_context(), gl.current_context
    drawn(medley(), filled())
    assert (current_context(), gl.current_context) == before


def test_mistakes_are_named(gl):
    with pytest.raises(ValueError, match='up="-y"'):
        SurfaceRenderer(Still({}))
    with SurfaceRenderer(medley()) as renderer:
        for arguments, message in (((0, 0), 0), "zoom must"), (((0, np.nan),), "camera must"), ((5,), "camera must"):
            with pytest.raises(ValueError, match=message):
                renderer.draw(filled(), *arguments)
        with pytest.raises(TypeError, match="pygame Surface, not a NoneType"):
            renderer.draw(None)
    with pytest.raises(GLError, match="SurfaceRenderer is closed"):
        renderer.draw(filled())
