"""The host's camera, seen from effect space."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acecs.systems.render.lighting import finite


class Viewpoint(NamedTuple):
    """A camera in effect space. `clip` and `planes` take positions relative to `eye`, so float32 is enough."""

    eye: NDArray[np.float64]
    host_eye: list[float]  # The same point in the host's axes and units.
    clip: NDArray[np.float64]  # (4, 4), acting as `M @ v`.
    planes: NDArray[np.float64]  # (4, 4): the sides of the view, with unit normals that point inward.
    right: NDArray[np.float64]
    up: NDArray[np.float64]
    forward: NDArray[np.float64]
    orthographic: bool
    mirrored: bool  # Anticlockwise triangles reach the screen clockwise.

    @classmethod
    def from_host(
        cls,
        view: ArrayLike,
        projection: ArrayLike,
        origin: ArrayLike = (0.0, 0.0, 0.0),
        basis: ArrayLike = ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
        reversed_depth: bool = False,
    ) -> "Viewpoint":
        """Raises ValueError if the matrices are not a camera."""
        to_host = np.eye(4)
        to_host[:3, :3] = basis
        to_view = _matrix("view", view) @ to_host
        clip = _matrix("projection", projection) @ to_view
        orthographic = bool(np.abs(clip[3, :3]).max() <= 1e-9 * abs(clip[3, 3]))
        depth_row = clip[2] * (-1 if reversed_depth else 1) if orthographic else clip[3]
        rows = np.stack([clip[0], clip[1], depth_row])
        try:
            from_view = np.linalg.inv(to_view)
            vanishing_point = np.linalg.solve(rows[:, :3], -rows[:, 3])
        except np.linalg.LinAlgError:
            raise ValueError("view and projection do not make a camera: one of them flattens space") from None
        eye: NDArray[Any] = from_view[:3, 3] if orthographic else vanishing_point
        clip[:, 3] += clip[:, :3] @ eye

        forward = _unit(depth_row[:3])
        right = _cross(forward, from_view[:3, 1])
        right = _unit(right if right.any() else clip[0, :3])
        planes = clip[3] + np.concatenate([clip[:2], -clip[:2]])
        planes /= np.linalg.norm(planes[:, :3], axis=1, keepdims=True)
        host_origin = finite("origin", np.append(origin, 0.0) if np.size(origin) == 2 else origin, 3)
        eye = eye + np.linalg.solve(to_host[:3, :3], host_origin)
        mirrored = bool(np.linalg.det(rows[:, :3]) > 0)
        host_eye = (to_host[:3, :3] @ eye).tolist()
        return cls(eye, host_eye, clip, planes, right, _cross(right, forward), forward, orthographic, mirrored)


def _matrix(name: str, value: ArrayLike) -> NDArray[np.float64]:
    """Sixteen numbers in a row, as in a pyglet `Mat4`, are column by column."""
    if np.shape(value) not in ((16,), (4, 4)):
        raise ValueError(f"{name} must be a pyglet Mat4 or a 4 x 4 array, not of shape {np.shape(value)}")
    matrix = finite(name, value, 16).reshape(4, 4)
    return matrix.T if np.ndim(value) == 1 else matrix


def _unit(vector: NDArray[np.float64]) -> NDArray[np.float64]:
    return vector / float(np.linalg.norm(vector))


def _cross(a: NDArray[Any], b: NDArray[Any]) -> NDArray[np.float64]:
    return np.asarray(np.cross(a, b), np.float64)
