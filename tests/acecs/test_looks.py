"""Looks and placements of single entities."""

import numpy as np
import pygame
import pytest

import acecs
from acecs import Look, World
from tests.kit import make_world
from tests.live import FIGURE, LATER, LIVE, LIVE_PORTAL, LOGIN


@pytest.fixture
def world():
    return World(acecs.load(LIVE_PORTAL))


def meshes(world, entity):
    return [world.meshes[mesh] for mesh in world.parts(entity).mesh]


def argb(world, entity, part):
    pixels = world.assets.pixels(world.assets.mesh(meshes(world, entity)[part]).surfaces[0].texture)
    return np.ascontiguousarray(pixels[..., [2, 1, 0, 3]]).view("<u4").ravel().tolist()


def test_textures_and_palettes_change_only_the_parts_that_they_should(world):
    expected, figure = LIVE["derived"]["looks"], world.spawn(FIGURE, look=LOGIN)
    assert (argb(world, figure, 0), argb(world, figure, 1)) == (expected["login_part0"], expected["part1_always"])
    world.set_state(figure, look=LATER)
    assert (argb(world, figure, 0), argb(world, figure, 1)) == (expected["event_part0"], expected["part1_always"])


def test_those_that_look_alike_share_meshes_until_the_last_has_gone(world):
    plain, first = world.spawn(FIGURE), world.spawn(FIGURE, look=LATER)
    second = world.spawn(FIGURE, translucency=0.5)
    twin = Look(parts=LATER.parts, textures=LATER.textures, palette=LATER.palette, subpalettes=LATER.subpalettes)
    world.set_state(second, look=twin)
    robe = meshes(world, first)[0]
    assert world.parts(first).mesh.tolist() == world.parts(second).mesh.tolist()
    assert (world.parts(second).translucency == 0.5).all()
    world.despawn(first)
    world.step(40)
    assert robe in world.meshes
    world.set_state(second, look=None)
    world.step(40)
    assert robe not in world.meshes and meshes(world, second) == meshes(world, plain)


def test_a_renderer_lets_go_of_what_no_one_wears():
    world = World(acecs.load(LIVE_PORTAL), up="-y", units_per_meter=20)
    figure, surface, sizes = world.spawn(FIGURE, (32, 50)), pygame.Surface((64, 64)), []
    with acecs.SurfaceRenderer(world, parts=True) as renderer:
        for runs in range(1, 100):
            dye = [(0x04000A02, 0, runs)]
            world.set_state(figure, look=Look(parts=LOGIN.parts, palette=LOGIN.palette, subpalettes=dye))
            world.step(0.1)
            renderer.draw(surface)
            sizes.append(len(renderer._open[1].library._loaded))
    assert 0 < max(sizes) < 20 * len(meshes(world, figure)) and not world.stats.missing


def test_a_look_outlasts_a_reload_and_follows_a_restore(world):
    figure = world.spawn(FIGURE, look=LOGIN)
    saved, before = world.snapshot(), meshes(world, figure)
    world.set_state(figure, look=LATER)
    world.restore(saved)
    world.reload(acecs.load(LIVE_PORTAL))
    assert meshes(world, figure) == before


def test_a_pack_swaps_meshes_and_named_textures():
    world = make_world(
        textures={"red": np.uint8([[[255, 0, 0, 255]]]), "blue": np.uint8([[[0, 0, 255, 255]]])},
        meshes={"cape": {"texture": "red"}, "hat": {}},
        setups={"man": {"parts": [{"mesh": "cape"}, {}]}},
    )
    cape, hat = meshes(world, world.spawn("man", look=Look(parts={1: "hat", 9: "hat"}, textures=[(0, "red", "blue")])))
    assert (world.assets.mesh(cape).texture, hat) == ("blue", "hat")


@pytest.mark.parametrize("options", [{"parts": {-1: 1}}, {"subpalettes": [(1, 0, 0)]}, {"textures": [(0, 1)]}])
def test_a_look_that_makes_no_sense_is_refused(options):
    with pytest.raises(ValueError, match=r"part|palette|values"):
        Look(**options)


@pytest.mark.parametrize("translucency", [0, 0.5])
def test_a_placement_can_be_changed(translucency):
    world = make_world(setups={"sword": {"parts": [{}], "placements": {"Resting": [{"origin": [0, 0, 2]}]}}})
    sword = world.spawn("sword", translucency=translucency)
    world.set_state(sword, placement="Default")
    assert (world.parts(sword).position[0, 2], world.parts(sword).translucency[0]) == (0, translucency)
