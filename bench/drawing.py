"""Timing a draw, apart from the step: its CPU side alone, and a whole frame through OpenGL."""

from typing import Any

import numpy as np

from acecs import Renderer, World
from acecs.bench.scenes import Scene
from acecs.bench.timing import typical
from acecs.systems.render.drawlist import DrawList
from acecs.systems.render.library import Room
from acecs.systems.render.viewpoint import aim
from acecs.viewer.camera import Camera

WIDTH, HEIGHT = 1280, 720
_SOFTWARE = ("llvmpipe", "softpipe", "swrast", "software", "swiftshader")


def _camera(world: World) -> Camera:
    """One that sees all the particles."""
    points = world.particles().position
    return Camera(pitch=35).framing(points, np.full(len(points), 0.5), WIDTH / HEIGHT)


def time_draw_list(world: World, seconds: float) -> float:
    """Seconds to cull, choose levels and sort."""
    camera, todo = _camera(world), DrawList(Room())
    aim(todo.view, camera.view(), camera.projection(WIDTH / HEIGHT), camera.target, np.eye(3), False)
    return typical(lambda: todo.build(world), seconds)


def time_drawing(scene: Scene, seconds: float) -> dict[str, Any]:
    from acecs.systems.render.gl.windows import open_window

    window = open_window(width=WIDTH, height=HEIGHT, visible=False)
    from pyglet import gl  # Only now that the window has chosen between a display and EGL.

    camera = _camera(scene.world)
    try:
        window.switch_to()
        with Renderer(scene.world) as renderer:

            def frame() -> None:
                window.clear()
                renderer.draw(camera.view(), camera.projection(WIDTH / HEIGHT), origin=camera.target)
                gl.glFinish()

            frame_seconds = typical(frame, seconds / 2, before=scene.step)
        device = window.context.get_info().get_renderer()
    finally:
        window.close()
    return {
        "cpu_ms": time_draw_list(scene.world, seconds / 2) * 1e3,
        "frame_ms": frame_seconds * 1e3,
        "device": device,
        "software": any(name in device.lower() for name in _SOFTWARE),
    }
