"""The game that CI freezes. It fails if it has to compile, or if it draws nothing."""

import logging
import sys

import pygame

import acecs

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
print(len(world.particles()), "particles lit", lit, "pixels")
sys.exit(int(lit < 100))
