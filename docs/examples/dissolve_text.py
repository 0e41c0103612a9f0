"""Text that blows away in pygame. `World.burst` makes one particle of each pixel, in that pixel's colour."""

import numpy as np
import pygame

import acecs

pygame.init()
screen = pygame.display.set_mode((720, 300))
clock = pygame.time.Clock()

pack = acecs.Pack(
    meshes={"mote": acecs.Mesh(size=0.03)},
    emitters={
        "ash": acecs.EmitterDef(
            mesh="mote",
            flat=True,
            lifespan=1.4,
            lifespan_jitter=0.7,
            velocity=(0, 0, 0.1),
            spread=180,
            acceleration=(-0.5, 0, 0.7),
            turbulence=acecs.Turbulence(strength=1.5, size=0.6),
            drag=1,
            opacity_over_life=(1, 0.8, 0),
        )
    },
)
acecs.warm_up()
world = acecs.World(acecs.load(pack), up="-y", units_per_meter=100)
effects = acecs.SurfaceRenderer(world)

text = pygame.font.Font(None, 150).render("GAME OVER", True, "gold")
text.fill("orangered", (0, 55, text.get_width(), 100), pygame.BLEND_RGB_MULT)
place = text.get_rect(center=(360, 180))
pixels = np.argwhere(pygame.surfarray.array_alpha(text) > 127)  # Rows of x and y.
colors = pygame.surfarray.array3d(text)[pixels[:, 0], pixels[:, 1]] / 255

edge = 0  # What is left of it has blown away.
while not pygame.event.get(pygame.QUIT):
    before, edge = edge, max(round((world.time % 5 - 0.5) * 250), 0)
    passed = (before <= pixels[:, 0]) & (pixels[:, 0] < edge)
    world.burst("ash", pixels[passed] + place.topleft, colors=colors[passed])
    world.step(clock.tick(60) / 1000)

    screen.fill((10, 10, 25))
    screen.blit(text, place.move(edge, 0), text.get_rect().move(edge, 0))
    effects.draw(screen)
    pygame.display.flip()
