"""Drawing with OpenGL 3.3. Importing this needs no display: pyglet is loaded by the first `Renderer`."""

from acecs.systems.render.gl.context import GLError
from acecs.systems.render.lighting import Fog, Light
from acecs.systems.render.renderer import Renderer

__all__ = ["Fog", "GLError", "Light", "Renderer"]
