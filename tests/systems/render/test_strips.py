import numpy as np
import pytest
from pyglet.math import Mat4, Vec3

from acecs.assets import Mesh
from tests.systems.render.rig import MIDDLE, Still, card, extent, near
from tests.systems.render.test_facing import QUARTERS, corners

WHITE, NONE = (1, 1, 1, 1), (0, 0, 0)


def line(start, end, width=1, color=WHITE):
    return (start, NONE, width, color, 0), (end, NONE, width, color, 1)


@pytest.mark.parametrize(("eye", "up"), [((0, -4, 0), (0, 0, 1)), ((0, 0, 4), (0, 1, 0))])
def test_a_segment_faces_the_viewer_with_its_texture_along_it(screen, eye, up):
    world = Still({"m": Mesh(texture="q")}, {"q": QUARTERS}).add_strip("m", *line((-2, 0, 0), (2, 0, 0), 2))
    pixels = screen.show(world, Mat4.look_at(Vec3(*eye), Vec3(), Vec3(*up)))
    assert extent(pixels) == (32, 96, 48, 80)
    assert corners(pixels) == [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255]]


def test_width_and_colour_run_from_one_end_to_the_other_and_multiply_the_material(screen):
    ends = ((-2, 0, 0), NONE, 2, (1, 0, 1, 1), 0), ((2, 0, 0), NONE, 0, (0, 1, 1, 1), 1)
    pixels = screen.show(Still({"m": card("#ffff80")}).add_strip("m", *ends))
    assert pixels[MIDDLE, 48].tolist() == near(189, 66, 128)
    assert np.count_nonzero(pixels[:, [48, 80], 2], axis=0).tolist() == [24, 8]


def test_neighbours_leave_no_gap_and_no_overlap_round_a_bend(screen):
    angles = np.linspace(0, 2 * np.pi, 13)
    ends = [((2 * np.cos(a), 0, 2 * np.sin(a)), (-np.sin(a), 0, np.cos(a)), 1, (1, 1, 1, 0.5), 0) for a in angles]
    shown = screen.show(Still({"m": card()}).add_strip("m", *ends))[..., 0]
    radii = np.hypot(*(np.indices(shown.shape) - 63.5)) / 16
    assert set(shown[(radii > 1.55) & (radii < 2.35)].tolist()) <= {127, 128}
    assert shown.max() <= 128


def test_strips_are_sorted_among_particles_and_by_order_and_birth(screen):
    def world(depth=0.0, **blue):
        still = Still({"red": card("#ff0000"), "blue": card("#0000ff"), "green": card("#00ff00")})
        still.add_strip("blue", *line((-1, depth, 0), (1, depth, 0)), **blue)
        return still.add("green", (0, 1, 0)).add_strip("red", *line((0, 0, -1), (0, 0, 1)), birth=-1)

    assert screen.middle(world(birth=-0.5)) == [0, 0, 255]
    assert screen.middle(world(birth=-1.5)) == [255, 0, 0]
    assert screen.middle(world(0.5)) == [255, 0, 0]
    assert screen.middle(world(2, order=1)) == [0, 0, 255]
    assert screen.middle(world(layer=1), layer=0) == [255, 0, 0]


def test_a_segment_with_both_ends_out_of_view_is_drawn(screen):
    assert extent(screen.show(Still({"m": card()}).add_strip("m", *line((-90, 0, 0), (30, 0, 0))))) == (0, 128, 56, 72)
