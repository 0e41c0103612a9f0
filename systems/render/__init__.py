"""Drawing, with OpenGL 3.3 or on a pygame Surface. Importing this needs no display: the first Renderer loads pyglet."""

from acecs.systems.render.gl.errors import GLError
from acecs.systems.render.lighting import Fog, Light
from acecs.systems.render.panda import PandaRenderer
from acecs.systems.render.renderer import Renderer
from acecs.systems.render.surfaces import SurfaceRenderer

__all__ = ["Fog", "GLError", "Light", "PandaRenderer", "Renderer", "SurfaceRenderer"]
