"""pygame with moderngl: a torch that follows the mouse. Click for an explosion."""

import moderngl
import pygame
from pyglet.math import Mat4

import acecs

pygame.init()
pygame.display.gl_set_attribute(pygame.GL_CONTEXT_MAJOR_VERSION, 3)
pygame.display.gl_set_attribute(pygame.GL_CONTEXT_MINOR_VERSION, 3)
pygame.display.gl_set_attribute(pygame.GL_CONTEXT_PROFILE_MASK, pygame.GL_CONTEXT_PROFILE_CORE)
pygame.display.set_mode((960, 540), pygame.OPENGL | pygame.DOUBLEBUF)
context = moderngl.create_context()
clock = pygame.time.Clock()

acecs.warm_up()
world = acecs.World(up="-y", units_per_meter=150)
renderer = acecs.Renderer(world)
torch = world.create(acecs.Transform((480, 340)), acecs.DefaultScript("torch"))
pixels = Mat4.orthogonal_projection(0, 960, 540, 0, -1000, 1000)  # From the top left, as pygame counts them.

while not pygame.event.peek(pygame.QUIT):
    for event in pygame.event.get(exclude=pygame.QUIT):
        if event.type == pygame.MOUSEMOTION:
            world.move(torch, event.pos)
        elif event.type == pygame.MOUSEBUTTONDOWN:
            world.play_at("explosion", event.pos)
    world.step(clock.tick(60) / 1000)

    context.clear(0.04, 0.04, 0.1)
    renderer.draw(Mat4(), pixels)
    pygame.display.flip()
