"""A camera that orbits a point, with +Z up."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

type Floats = NDArray[np.float64]

_STEEPEST = 89.9
_MARGIN = 1.12
_FLAT_DEPTH = 1000.0  # Metres, before and behind.
_WIDER_LENSES = (60.0, 80.0)
_FRAMED_PERCENT = 99.5  # A few strays must not shrink all the rest.


@dataclass(frozen=True, slots=True)
class Camera:
    """Angles are in degrees. At yaw 0 it looks north, at the front of a fixed quad."""

    target: tuple[float, float, float] = (0.0, 0.0, 0.5)
    distance: float = 4.0
    yaw: float = 25.0
    pitch: float = 14.0  # Above the target.
    fov: float = 40.0  # From the top of the picture to the bottom.
    flat: bool = False  # Orthographic: everything is drawn as large as it would be at the target.

    @classmethod
    def side_on(cls) -> Camera:
        """As a 2D game sees the XZ plane."""
        return cls(yaw=0.0, pitch=0.0, flat=True)

    @classmethod
    def looking(cls, eye: ArrayLike, target: ArrayLike, fov: float = 40.0) -> Camera:
        x, y, z = np.subtract(eye, target).tolist()
        distance = math.hypot(x, y, z)
        if not 0 < distance < math.inf:
            raise ValueError("the camera's eye and target must be two different, finite points")
        pitch = math.degrees(math.atan2(z, math.hypot(x, y)))
        return cls(_point(target), distance, math.degrees(math.atan2(x, -y)) if x or y else 0.0, pitch, fov)

    @property
    def axes(self) -> Floats:
        """Its right, up and backward directions, as rows."""
        yaw, pitch = math.radians(self.yaw), math.radians(self.pitch)
        right = (math.cos(yaw), math.sin(yaw), 0.0)
        back = (math.sin(yaw) * math.cos(pitch), -math.cos(yaw) * math.cos(pitch), math.sin(pitch))
        return np.array([right, np.cross(back, right), back])

    @property
    def eye(self) -> Floats:
        eye: Floats = self.target + self.distance * self.axes[2]
        return eye

    def view(self) -> Floats:
        """Takes positions relative to `target`."""
        matrix = np.eye(4)
        matrix[:3, :3], matrix[2, 3] = self.axes, -self.distance
        return matrix

    def lens(self, aspect: float) -> Floats:
        """The tangents of half the field of view, across and up."""
        half = math.tan(math.radians(self.fov) / 2)
        return np.array([aspect * half, half])

    def projection(self, aspect: float) -> Floats:
        """In perspective it has no far plane, so that a sky of any size shows."""
        if self.flat:
            return np.diag([*1 / (self.distance * self.lens(aspect)), -1 / (_FLAT_DEPTH + 2 * self.distance), 1.0])
        matrix = np.diag([*1 / self.lens(aspect), -1.0, 0.0])
        matrix[2, 3], matrix[3, 2] = -2 * self.distance / 100, -1.0
        return matrix

    def to_screen(self, points: Floats, width: float, height: float) -> Floats:
        """Pixels from the bottom left; NaN for a point behind the camera."""
        seen = (points - self.eye) @ self.axes.T
        depth = self.distance if self.flat else np.where(seen[:, 2:] < 0, -seen[:, 2:], np.nan)
        pixels: Floats = (seen[:, :2] / depth / self.lens(width / height) + 1) / 2 * (width, height)
        return pixels

    def framing(self, points: Floats, radii: Floats, aspect: float) -> Camera:
        """Keep the angles, and come as near as shows these spheres."""
        if not len(points):
            return self
        seen, radii = points @ self.axes.T, radii[:, None]
        low = np.percentile(seen - radii, 100 - _FRAMED_PERCENT, axis=0, method="lower")
        high = np.percentile(seen + radii, _FRAMED_PERCENT, axis=0, method="higher")
        middle = (low + high) / 2
        offsets = np.clip(seen, low, high) - middle
        reach = np.minimum(np.abs(offsets[:, :2]) + radii, (high - middle)[:2])
        needed = (_MARGIN * reach / self.lens(aspect)).max(axis=1) + (0.0 if self.flat else offsets[:, 2])
        return replace(self, target=_point(middle @ self.axes), distance=max(float(needed.max()), 0.1))

    def framing_within(self, sight: float, points: Floats, radii: Floats, aspect: float) -> Camera:
        """As `framing`, but for things that vanish beyond `sight`: widen the lens, and if need be show only some."""
        limit = sight * 0.8
        for fov in (self.fov, *_WIDER_LENSES):
            camera = replace(self, fov=fov).framing(points, radii, aspect)
            if camera.distance <= limit:
                return camera
        return replace(camera, distance=max(limit, 0.1))

    def orbited(self, yaw: float, pitch: float) -> Camera:
        return replace(self, yaw=(self.yaw + yaw) % 360, pitch=min(max(self.pitch + pitch, -_STEEPEST), _STEEPEST))

    def turned(self, yaw: float, pitch: float) -> Camera:
        """As `orbited`, but about the eye."""
        camera = self.orbited(yaw, pitch)
        return camera.shifted(self.eye - camera.eye)

    def shifted(self, offset: ArrayLike) -> Camera:
        return replace(self, target=_point(np.add(self.target, offset)))

    def panned(self, right: float, up: float) -> Camera:
        """Slide by these fractions of the picture's height."""
        step = 2 * self.distance * self.lens(1.0) * (right, up)
        return self.shifted(step @ self.axes[:2])

    def zoomed(self, factor: float) -> Camera:
        return replace(self, distance=min(max(self.distance / factor, 0.02), 1e5))


def _point(value: ArrayLike) -> tuple[float, float, float]:
    x, y, z = np.asarray(value, np.float64).tolist()
    return x, y, z
