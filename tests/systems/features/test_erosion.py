import numpy as np
import pygame
import pytest
from pyglet.math import Mat4
from pytest import approx

from acecs import SurfaceRenderer
from tests.kit import make_world
from tests.systems.render.conftest import screen  # noqa: F401
from tests.systems.render.rig import SIDE

WORN = {"burst": 1, "lifespan": 2, "erosion_over_life": [0, 1]}
RAMP = np.full((1, 128, 4), 255, np.uint8)
RAMP[..., 3] = np.arange(128) * 2


def test_it_is_read_back_by_name_and_others_have_none():
    world = make_world(emitters={"worn": WORN, "spun": {"burst": 1, "spin": 1}})
    world.play_at("spun", (0, 0, 0)), world.play_at("dot", (0, 0, 0))
    assert len(world.buffers().outputs) == 0
    world.play_at("worn", (0, 0, 0))
    world.step(0.5)
    assert sorted(world.buffers().outputs["erosion"]) == approx([0, 0.25])
    assert sorted(world.particles().outputs["erosion"]) == approx([0, 0, 0.25])


def test_it_runs_along_a_tail():
    world = make_world(emitters={"it": WORN | {"tail": 0.3, "velocity": [1, 0, 0]}})
    world.play_at("it", (0, 0, 0))
    world.step(0.5)
    segments = world.strips().segments
    assert (segments["start"]["outputs"]["erosion"][0], segments["end"]["outputs"]["erosion"][-1]) == approx((0.25, 1))


@pytest.fixture(params=["Renderer", "SurfaceRenderer"])
def show(request):
    def with_gl(world):
        projection = Mat4.orthogonal_projection(0, SIDE, SIDE, 0, -100, 100)
        return request.getfixturevalue("screen").show(world, Mat4(), projection)[..., 0]

    def on_a_surface(world):
        SurfaceRenderer(world).draw(surface := pygame.Surface((SIDE, SIDE)))
        return pygame.surfarray.array_red(surface).T

    return with_gl if request.param == "Renderer" else on_a_surface


def flat_world(emitter, texture, size):
    mesh = {"texture": "it", "size": size, "blend": "alpha", "filter": "nearest"}
    emitters = {"it": emitter | {"mesh": "m"}, "whole": {"burst": 1, "lifespan": 9, "mesh": "m", "width_over_life": -1}}
    return make_world(emitters=emitters, meshes={"m": mesh}, textures={"it": texture}, up="-y")


@pytest.mark.parametrize("erosion", [0, 0.5, 0.9, 1])
def test_texels_vanish_in_order_of_their_alpha(show, erosion):
    world = flat_world(WORN | {"erosion_over_life": erosion}, RAMP, [SIDE, 8])
    world.play_at("it", (64, 20)), world.play_at("whole", (64, 60))
    picture, alpha = show(world), RAMP[0, :, 3] / 255
    threshold = erosion * 1.1 - 0.1
    assert picture[20] == approx(255 * alpha * np.clip((alpha - threshold) / 0.1, 0, 1), abs=2)
    assert picture[60, ::-1] == approx(255 * alpha, abs=1)


def test_a_ribbon_wears_away_towards_its_end(show):
    ribbon = {"ribbon": True, "rate": 20, "velocity": [100, 0, 0], "erosion_over_life": [0, 1]}
    world = flat_world(ribbon, np.full((1, 1, 4), (255, 255, 255, 153), np.uint8), 8)
    world.play_at("it", (0, 20))
    world.step(1.5)
    threshold = (np.arange(SIDE) + 0.5) / 100 * 1.1 - 0.1
    assert show(world)[20] == approx(153 * np.clip((0.6 - threshold) / 0.1, 0, 1), abs=3)
