"""The game that CI freezes. It fails if it has to compile, or if it draws nothing."""

import logging
import sys

import numpy as np
import pygame

import acecs
from acecs.systems.render.gl import api as gl

compiles = logging.getLogger("acecs.compile")
compiles.setLevel(logging.INFO)
compiles.addFilter(lambda record: sys.exit(record.getMessage()))

acecs.warm_up()
screen = pygame.display.set_mode((160, 120))
world = acecs.World(up="y", units_per_meter=20)
world.spawn("portal", (80, 10))
world.step(1)
acecs.SurfaceRenderer(world).draw(screen, camera=(0, 120))
lit = (pygame.surfarray.array_blue(screen) > 32).sum()

pygame.display.set_mode((160, 120), pygame.OPENGL)
pixels = np.zeros((120, 160, 4), np.uint8)
gl.glClear(gl.GL_COLOR_BUFFER_BIT | gl.GL_DEPTH_BUFFER_BIT)
acecs.Renderer(world).draw(np.eye(4), [[1 / 80, 0, 0, -1], [0, 1 / 60, 0, -1], [0, 0, -0.01, 0], [0, 0, 0, 1]])
gl.glReadPixels(0, 0, 160, 120, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels.ctypes.data)
lit_by_gl = (pixels[..., 2] > 32).sum()

print(len(world.particles()), "particles lit", lit, "pixels of a Surface, and", lit_by_gl, "in OpenGL")
sys.exit(int(min(lit, lit_by_gl) < 100))
