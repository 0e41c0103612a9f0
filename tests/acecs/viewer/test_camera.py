import numpy as np
import pytest

from acecs.viewer.camera import Camera


@pytest.mark.parametrize("eye", [(3, -4, 5), (-2, 7, -1), (1, 2, 9)])
def test_a_camera_stands_at_its_eye_with_its_target_in_the_middle(eye):
    camera = Camera.looking(eye, (1, 2, 3))
    assert camera.eye == pytest.approx(eye)
    assert camera.to_screen(np.array([[1.0, 2, 3]]), 200, 100)[0] == pytest.approx((100, 50))


def test_east_is_right_and_up_is_up_when_looking_north():
    camera = Camera.looking((0, -4, 0), (0, 0, 0), fov=90)
    pixels = camera.to_screen(np.array([[2.0, 0, 1], [0, -5, 0]]), 200, 100)
    assert pixels[0] == pytest.approx((125, 62.5))
    assert np.isnan(pixels[1]).all()
    x, y, _, w = camera.projection(2) @ camera.view() @ (2, 0, 1, 1)
    assert (x / w, y / w) == pytest.approx((0.25, 0.25))


@pytest.mark.parametrize("shape", [(0.1, 0.1, 9), (30, 30, 0.1), (0.01, 0.01, 0.01)])
def test_framing_fills_the_picture_and_ignores_a_stray(shape):
    points = np.random.default_rng(1).uniform(-1, 1, (2000, 3)) * shape + (48_000, 100, 7)
    camera = Camera().framing(np.vstack([points, (0, 0, 0)]), np.full(2001, max(shape) / 50), aspect=2)
    pixels = camera.to_screen(points, 200, 100) / (200, 100)
    assert ((pixels > 0) & (pixels < 1)).all(axis=1).mean() > 0.99
    assert np.ptp(pixels, axis=0).max() > 0.4 or camera.distance == 0.1


def test_turning_leaves_the_eye_where_it_is():
    camera = Camera.looking((0, -4, 0), (0, 0, 0)).turned(90, 0)
    assert camera.eye == pytest.approx((0, -4, 0))
    assert camera.target == pytest.approx((-4, -4, 0))


def test_a_flat_camera_puts_points_where_its_matrices_do():
    camera = Camera((0, 0, 0), distance=4, yaw=0, pitch=0, fov=90, flat=True)
    assert camera.to_screen(np.array([[2.0, -50, 1]]), 200, 100)[0] == pytest.approx((125, 62.5))
    x, y, z, w = camera.projection(2) @ camera.view() @ (2, -50, 1, 1)
    assert (x, y, w) == pytest.approx((0.25, 0.25, 1))
    assert -1 < z < 0


def test_things_that_vanish_in_the_distance_are_framed_from_nearer_with_a_wider_lens():
    points, radii = np.array([[-20.0, 0, 0], [20, 0, 0]]), np.zeros(2)
    assert Camera(yaw=0).framing(points, radii, 1).distance > 60
    camera = Camera(yaw=0).framing_within(50, points, radii, 1)
    assert np.linalg.norm(points - camera.eye, axis=1).max() < 50
    assert (abs(camera.to_screen(points, 100, 100) - 50) < 50).all()


def test_panning_carries_the_picture_with_the_pointer():
    camera = Camera()
    moved = camera.panned(-0.1, 0.2).to_screen(np.array([camera.target]), 200, 100)
    assert moved[0] == pytest.approx((110, 30))
