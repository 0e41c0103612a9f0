import math

import numpy as np
import pytest
from pyglet.math import Mat4, Vec3

from acecs.assets import Mesh, Surface
from tests.systems.render.rig import MIDDLE, SIDE, VECTORS, Y_DOWN, Y_UP, Still, card, extent, near, square

MODES = {1: "fixed", 2: "viewer", 3: "keep_x", 4: "keep_y", 5: "keep_z"}
QUARTERS = np.array([[(255, 0, 0, 255), (0, 255, 0, 255)], [(0, 0, 255, 255), (255, 255, 255, 255)]], np.uint8)
QUARTERS = QUARTERS.repeat(8, axis=0).repeat(8, axis=1)


def marker(center, color):
    """An octahedron, whose outline is centred on it from every side."""
    tips = [tuple(np.add(center, 0.15 * sign * axis).tolist()) for axis in np.eye(3) for sign in (1, -1)]
    faces = tuple((x, y, z) for x in (0, 1) for y in (2, 3) for z in (4, 5))
    return Surface(vertices=tuple(tips), triangles=faces, two_sided=True, color=color, blend="additive")


def assert_axes(screen, facing, rotation, position, viewer, axes):
    """Put a red, a green and a blue marker a metre along the mesh's axes, and find them in the picture."""
    markers = tuple(map(marker, np.eye(3), ("#ff0000", "#00ff00", "#0000ff"), strict=False))
    world = Still({"axes": Mesh(surfaces=markers, facing=facing)}).add("axes", position, rotation=rotation)
    view = Mat4.look_at(Vec3(*viewer), Vec3(*position) + Vec3(0.3, 0.2, 0.1), Vec3(0.2, 0.5, 1).normalize())
    projection = Mat4.perspective_projection(1, 0.1, 100, 35)
    pixels = screen.show(world, view, projection)
    to_clip = np.reshape(projection @ view, (4, 4)).T
    for channel, axis in enumerate(axes):
        x, y, _, w = to_clip @ [*np.add(position, axis), 1]
        rows, columns = np.nonzero(pixels[..., channel])
        found = columns.mean() + 0.5, SIDE - rows.mean() - 0.5
        assert found == pytest.approx(((x / w + 1) * MIDDLE, (y / w + 1) * MIDDLE), abs=0.6)


@pytest.mark.parametrize("case", VECTORS["facing"], ids=lambda case: MODES[case["mode"]])
def test_each_facing_mode_turns_the_mesh_to_the_worked_axes(screen, case):
    axes = [case["axes"][name] for name in "xyz"]
    assert_axes(screen, MODES[case["mode"]], case["rotation"], case["position"], case["viewer"], axes)


@pytest.mark.parametrize(
    ("facing", "axes"), [("viewer", [(0, -1, 0), (0, 0, -1), (1, 0, 0)]), ("keep_z", [(1, 0, 0), (0, 1, 0), (0, 0, 1)])]
)
def test_seen_from_straight_above_the_axes_are_still_defined(screen, facing, axes):
    assert_axes(screen, facing, (1, 0, 0, 0), (0, 0, 0), (0, 0, 6), axes)


def test_facing_looks_at_the_sort_centre_rather_than_the_origin(screen):
    mesh = Mesh(surfaces=(square(),), facing="keep_z", sort_center=(2, 0, 0))
    left, right, _, _ = extent(screen.show(Still({"m": mesh}).add("m", scale=2)))
    reach = math.sqrt(2)  # Turned 45 degrees, its edges are this far across and this far along.
    assert (left, right) == pytest.approx((64 - 64 * reach / (4 + reach), 64 + 64 * reach / (4 - reach)), abs=1)


def corners(pixels):
    """The colours at the top left, top right, bottom left and bottom right of a 2 m quad at the origin."""
    return [pixels[MIDDLE + down, MIDDLE + across].tolist() for down in (-8, 8) for across in (-8, 8)]


def quarters(**style):
    return Still({"m": Mesh(texture="quarters", size=(2, 2))}, {"quarters": QUARTERS}).add("m", **style)


@pytest.mark.parametrize(("eye", "up"), [((0, -4, 0), (0, 0, 1)), ((0, 0, 4), (1, 0, 0)), ((4, 0, 0), (0, 1, -1))])
def test_a_screen_quad_is_upright_and_unmirrored_for_any_camera(screen, eye, up):
    pixels = screen.show(quarters(), Mat4.look_at(Vec3(*eye), Vec3(), Vec3(*up).normalize()))
    assert extent(pixels) == (48, 80, 48, 80)
    assert corners(pixels) == [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255]]


def test_roll_turns_a_quad_anticlockwise(screen):
    assert corners(screen.show(quarters(roll=math.pi / 2))) == [[0, 255, 0], [255, 255, 255], [255, 0, 0], [0, 0, 255]]


def test_stretch_points_the_top_of_a_quad_along_it_and_adds_its_length(screen):
    pixels = screen.show(quarters(stretch=(3, 0, 0)))
    assert extent(pixels) == (24, 104, 48, 80)
    assert corners(pixels) == [[0, 0, 255], [255, 0, 0], [255, 255, 255], [0, 255, 0]]


def test_however_short_a_stretch_is_it_gives_a_heading(screen):
    pixels = screen.show(quarters(stretch=(1e-25, 0, 0)))
    assert extent(pixels) == (48, 80, 48, 80)
    assert corners(pixels) == [[0, 0, 255], [255, 0, 0], [255, 255, 255], [0, 255, 0]]


def test_a_ground_quad_lies_flat_with_its_top_to_the_north_and_rolls_about_the_vertical(screen):
    def world(**style):
        return Still({"m": Mesh(texture="q", size=(2, 2), facing="ground")}, {"q": QUARTERS}).add("m", **style)

    from_above = Mat4.look_at(Vec3(0, 0, 4), Vec3(), Vec3(0, 1, 0))
    assert np.array_equal(screen.show(world(), from_above), screen.show(quarters()))
    assert corners(screen.show(world(roll=1.57), from_above)) == corners(screen.show(quarters(roll=1.57)))
    assert not screen.show(world()).any()


@pytest.mark.parametrize("facing", ["screen", "fixed", "viewer", "keep_z"])
def test_with_y_down_the_screen_a_mesh_looks_as_it_does_with_y_up(screen, facing):
    near_half = square(-0.2, 0.5, texture="q", uvs=((0, 1), (1, 1), (1, 0), (0, 0)), blend="opaque")
    meshes = {"m": Mesh(surfaces=(near_half, square(color="#808000", blend="opaque")), facing=facing)}

    def picture(basis, bottom, top):
        world = Still({**meshes, "sprite": Mesh(texture="q", size=(1, 1))}, {"q": QUARTERS}, basis=16 * basis)
        world.add("m", (1, 0, 2), roll=0.3).add("sprite", (-2, 0, 0), roll=1).add("sprite", stretch=(1, 0, 1))
        return screen.show(world, Mat4(), Mat4.orthogonal_projection(-64, 64, bottom, top, -100, 100))

    expected = picture(Y_UP, -64, 64)
    assert {(255, 0, 0), (128, 128, 0)} <= set(map(tuple, expected[:48, 64:].reshape(-1, 3).tolist()))
    assert np.abs(picture(Y_DOWN, 64, -64) - expected).max() <= 1


def test_a_quad_stretched_towards_the_viewer_keeps_its_shape(screen):
    assert extent(screen.show(quarters(stretch=(0, -3, 0)))) == (48, 80, 48, 80)


def test_a_mesh_is_drawn_from_its_vertices_with_no_recentring(screen):
    triangle = Surface(vertices=((0, 0, 0), (1, 0, 0), (0, 0, 0.5)), triangles=((0, 1, 2),))
    pixels = screen.show(Still({"m": Mesh(surfaces=(triangle,))}).add("m", (-1, 0, 0), scale=2))
    assert extent(pixels) == pytest.approx((48, 80, 48, 64), abs=1)


@pytest.mark.parametrize(("two_sided", "from_behind"), [(False, 0), (True, 255)])
def test_a_surface_shows_its_back_only_if_it_is_two_sided(screen, two_sided, from_behind):
    meshes = {"m": Mesh(surfaces=(square(two_sided=two_sided),), facing="fixed")}
    assert screen.middle(Still(meshes).add("m")) == near(255, 255, 255)
    assert screen.middle(Still(meshes).add("m", rotation=(0, 0, 0, 1))) == near(*[from_behind] * 3)


def test_rotations_and_styles_reach_only_the_particles_that_they_cover(screen):
    world = Still({"m": card(size=(2, 0.5), facing="fixed")})
    world.add("m", (-2, 0, 0), rotation=(1, 0, 1, 0), color=(1, 0, 0)).add("m", rotation=(1, 0, 1, 0)).add(
        "m", (2, 0, 0)
    )
    pixels = screen.show(world)
    assert pixels[MIDDLE - 12, [32, 64, 96]].tolist() == [[255, 0, 0], [255, 255, 255], [0, 0, 0]]
    assert pixels[MIDDLE, 108].tolist() == [255, 255, 255]
