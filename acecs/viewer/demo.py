"""The camera and light of `acecs demo`, which `view` and `render` use for the same scene."""

from acecs.assets import BUILTIN
from acecs.systems.render import Fog, Light
from acecs.viewer.camera import Camera
from acecs.viewer.environment import Environment, Shot
from acecs.viewer.preview import Preview

SCENE = "village"


SHOT = Shot(
    camera=Camera.looking(eye=(0.0, -21.5, 3.9), target=(0.0, 0.0, 3.95), fov=38.0),
    environment=Environment(
        background=(0.06, 0.07, 0.17, 1.0),  # The top of the sky, which adds the sunset to it.
        ambient=(0.27, 0.27, 0.44),
        light=Light(direction=(-0.82, 0.3, -0.48), color=(0.62, 0.36, 0.22)),
        fog=Fog(color=(0.42, 0.27, 0.42), start=24.0, end=420.0),
        grid=False,
    ),
    time=11.9,  # The spell is in flight.
)


def is_village(preview: Preview) -> bool:
    """Whether it is the built-in one, in 3D."""
    is_named = preview.subject.id == SCENE and preview.place is not None and not preview.flat
    return is_named and any(path.is_relative_to(BUILTIN) for path in preview.assets.files)
