from contextlib import closing

import numpy as np
import pytest

from acecs.assets import Mesh
from acecs.systems.render import Fog, Light
from tests.systems.render.rig import MIDDLE, VECTORS, Screen, Still, card, near, solid, square

BACKGROUND = np.array([40, 90, 20])
TEXEL = np.array([150, 60, 110])


def one(mesh, texel=(255, 255, 255), **particle):
    return Still({"m": mesh}, {"t": solid(*texel)}).add("m", **particle)


@pytest.mark.parametrize("texel_alpha", [60, 199, 200, 255])
@pytest.mark.parametrize("case", VECTORS["blend"], ids=lambda case: f"{case['flags']:#x}")
def test_blending_depth_and_fog_follow_the_worked_cases(screen, case, texel_alpha):
    expect = case["expect"]
    mesh = Mesh(texture="t", size=(2, 2), flags=case["flags"], translucency=case["surface_translucency"])
    world = one(mesh, (*TEXEL, texel_alpha), translucency=case["part_translucency"])
    alpha = texel_alpha / 255 * expect["alpha"]
    factors = {"zero": 0, "one": 1, "src_alpha": alpha, "inv_src_alpha": 1 - alpha}
    kept = not expect["alpha_test"] or texel_alpha >= 200

    for fog, color in (
        (None, TEXEL),
        (Fog((0, 0, 1), 2, 6), np.add(TEXEL, (0, 0, 255)) / 2 if expect["fog"] else TEXEL),
    ):
        blended = color * factors[expect["src"]] + BACKGROUND * factors[expect["dst"]]
        assert screen.middle(world, background=BACKGROUND, fog=fog) == near(*(blended if kept else BACKGROUND))
    assert (screen.depths()[MIDDLE, MIDDLE] < 1) == (kept and expect["depth_write"])


@pytest.mark.parametrize(
    ("blend", "expected"),
    [
        ("additive", (180, 100, 100)),
        ("alpha", (100, 20, 20)),
        ("inverse_alpha", (100, 80, 80)),
        ("clip", (120, 20, 20)),
        ("opaque", (100, 0, 0)),
        ("premultiplied", (120, 20, 20)),
        ("screen", (149, 100, 100)),
    ],
)
def test_each_blend_name_of_a_pack(screen, blend, expected):
    world = one(Mesh(texture="t", size=(2, 2), blend=blend), (100, 0, 0, 204))
    assert screen.middle(world, background=(100, 100, 100)) == near(*expected)


def test_a_premultiplied_texture_adds_light_where_it_is_clear_and_fades_as_a_whole(screen):
    mesh = Mesh(texture="t", size=(2, 2), blend="premultiplied")
    assert screen.middle(one(mesh, (100, 0, 0, 0)), background=(50, 50, 50)) == near(150, 50, 50)
    assert screen.middle(one(mesh, (100, 0, 0, 255), translucency=0.5), background=(50, 50, 50)) == near(75, 25, 25)


def test_the_default_dot_looks_the_same_premultiplied(screen):
    pictures = [
        screen.show(one(Mesh(size=(4, 4), blend=blend)), background=(9, 90, 0)) for blend in ("alpha", "premultiplied")
    ]
    assert np.abs(pictures[0] - pictures[1]).max() <= 2


def test_screen_and_the_other_blends_are_drawn_in_one_order(screen):
    world = Still({"screen": card("#80ff00", "screen"), "alpha": card("#0000ff80")})
    world.add("screen", (0, 2, 0)).add("alpha", (0, 1, 0)).add("screen")
    assert screen.middle(world) == near(160, 255, 128)


def test_an_srgb_target_holds_the_colours_that_were_picked(gl):
    with closing(Screen(gl, "SRGB8_ALPHA8")) as screen:
        screen.clear()
        gl.glEnable(gl.GL_FRAMEBUFFER_SRGB)
        shown = screen.middle(one(card("#cb70ff")), background=None)
        assert gl.glIsEnabled(gl.GL_FRAMEBUFFER_SRGB)
        gl.glDisable(gl.GL_FRAMEBUFFER_SRGB)
    assert shown == [203, 112, 255]


def test_a_wholly_translucent_particle_is_not_drawn_even_if_its_blend_never_fades(screen):
    assert screen.middle(one(card(flags=0x10000), translucency=0.99)) == near(255, 255, 255)
    assert screen.middle(one(card(flags=0x10000), translucency=1)) == near(0, 0, 0)


def test_material_and_particle_colours_multiply_the_texture(screen):
    mesh = Mesh(texture="t", size=(2, 2), color="#ff80ff80")
    assert screen.middle(one(mesh, (200, 200, 200), color=(1, 1, 0.2))) == near(100, 50, 20)


@pytest.mark.parametrize(("luminosity", "expected"), [(0, (20, 100, 0)), (0.6, (140, 200, 120)), (1, (200, 200, 200))])
def test_luminosity_adds_to_the_ambient_light(screen, luminosity, expected):
    world = one(card("#c8c8c8", luminosity=luminosity))
    assert screen.middle(world, ambient=(0.1, 0.5, 0)) == near(*expected)
    assert screen.middle(world, ambient=(0.1, 0.5, 0, 1)) == near(*expected)


@pytest.mark.parametrize(("direction", "level"), [((0, 1, 0), 0.5), ((0, 3, -4), 0.3), ((0, -1, 0), 0)])
def test_a_light_falls_on_the_side_that_faces_it(screen, direction, level):
    mesh = card(luminosity=0, diffuse=0.5, facing="fixed")
    for rotation in (1, 0, 0, 0), (0, 0, 0, 1):
        color = screen.middle(one(mesh, rotation=rotation), ambient=0, light=Light(direction, (1, 0, 1)))
        assert color == near(255 * level, 0, 255 * level)


def statue(**ramps):
    mesh = Mesh(surfaces=(square(blend="opaque", luminosity=0),), facing="fixed")
    return Still({"m": mesh}).add_part("m", **ramps)


@pytest.mark.parametrize(
    ("ramps", "level"),
    [
        ({}, 0.4),
        ({"luminosity": 0.2}, 0.6),
        ({"diffuse": 0.5}, 0.2),
        ({"translucency": 0.75}, 0.1),
        ({"no_draw": True}, 0),
    ],
)
def test_parts_are_drawn_with_their_ramps(screen, ramps, level):
    color = screen.middle(statue(**ramps), parts=True, ambient=0, light=Light((0, 1, 0), 0.4))
    assert color == near(*[255 * level] * 3)


def test_parts_are_left_to_the_host_by_default(screen):
    assert not screen.show(statue()).any()
