"""Moving the camera with the keys."""

import numpy as np

from acecs.assets.base import LANDBLOCK_METRES
from acecs.viewer.camera import Camera, Floats
from acecs.viewer.preview import Preview

_METRES_A_SECOND = 5.0
_EYE_HEIGHT = 1.6
_NEAREST_TARGET = 4.0  # It sets the near plane, which must not cut into a wall that one stands beside.


def walked(camera: Camera, preview: Preview, right: float, forward: float, up: float) -> Camera:
    """After so many seconds in each direction. Outdoors it keeps its height above the terrain."""
    if camera.flat:
        return camera.panned(right, forward + up)
    if preview.place:
        nearer = camera.zoomed(max(camera.distance / _NEAREST_TARGET, 1.0))
        camera = nearer.shifted(camera.eye - nearer.eye)
    across = camera.axes[0]
    speed = _METRES_A_SECOND if preview.place else camera.distance
    step = speed * (right * across + forward * np.cross((0, 0, 1), across) + (0, 0, up))
    before, after = _terrain_height(preview, camera.eye), _terrain_height(preview, camera.eye + step)
    if before is not None and after is not None and (above := camera.eye[2] - before) > 0:  # Not in a cellar.
        step[2] = after + max(above + step[2], min(above, _EYE_HEIGHT)) - camera.eye[2]
    return camera.shifted(step)


def _terrain_height(preview: Preview, point: Floats) -> float | None:
    place = preview.place
    if not (place and place.surroundings and place.outdoors):
        return None
    terrain, (x, y, _) = preview.assets.landblock(place.scene).terrain, point - place.corner
    return float(terrain.height(x, y)) if terrain and 0 <= min(x, y) <= max(x, y) < LANDBLOCK_METRES else None
