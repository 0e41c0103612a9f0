"""The camera and light of `acecs demo`. `view` and `render` use them for the same scene."""

from acecs.systems.render import Fog, Light
from acecs.viewer.camera import Camera
from acecs.viewer.setting import Setting, Shot

SCENE = "village"

SHOT = Shot(
    camera=Camera.looking(eye=(6.0, -18.0, 4.5), target=(0.0, 0.0, 2.5), fov=42.0),
    setting=Setting(
        background=(0.09, 0.08, 0.17, 1.0),
        ambient=(0.24, 0.24, 0.38),
        light=Light(direction=(0.8, 0.45, -0.3), color=(0.65, 0.42, 0.28)),
        fog=Fog(color=(0.2, 0.16, 0.28), start=30.0, end=400.0),
        grid=False,
    ),
    time=8.0,
)
