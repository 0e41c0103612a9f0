"""A pygame platformer whose tile map stops particles. The arrow keys run and jump, and a click digs or builds."""

import numpy as np
import pygame

import acecs

TILE = 32
LEVEL = """
..............................
..............................
..............................
..............................
..............................
...........#######............
..............................
..............................
....####...............#####..
..............................
..............................
#.........##.................#
#........####........##......#
##......######......####....##
##############################
##############################
##############################
"""
DROP = {"mesh": "drop", "flat": True, "acceleration": (0, 0, -9.8)}
SPRING = DROP | {"rate": 300, "lifespan": 6, "velocity": (1.2, 0, 3), "spread": 14, "color_over_life": "#60b0ff"}
PAINT = DROP | {"burst": 80, "lifespan": 8, "velocity": (0, 0, 5), "spread": 180, "color_over_life": "#ff9030"}
PACK = acecs.Pack(
    meshes={"drop": {"size": 0.14, "blend": "alpha"}},
    emitters={
        "spring": SPRING | {"collide": {"bounce": 0.25, "radius": 0.04}},
        "paint": PAINT | {"collide": {"stick": True}},
    },
)

pygame.init()
screen = pygame.display.set_mode((960, 540))
clock = pygame.time.Clock()

acecs.warm_up()
world = acecs.World(acecs.load(PACK), up="-y", units_per_meter=64)
effects = acecs.SurfaceRenderer(world)
level = acecs.Collider.tiles([[tile == "#" for tile in row] for row in LEVEL.split()], TILE)
world.create(level)
world.prewarm(world.play_at("spring", (430, 150)), 6)
hero, fall = pygame.FRect(100, 380, 22, 40), 0.0
body = world.create(acecs.Transform(hero.center), acecs.Collider.box(hero.size))  # It wades through the water.

while not pygame.event.peek(pygame.QUIT):
    dt = min(clock.tick(60) / 1000, 0.05)
    for event in pygame.event.get(exclude=pygame.QUIT):
        if event.type == pygame.MOUSEBUTTONDOWN:
            place = event.pos[1] // TILE, event.pos[0] // TILE
            if level.solid[place]:
                world.play_at("paint", event.pos)
            level.solid[place] = not level.solid[place]
    walls = [pygame.Rect(column * TILE, row * TILE, TILE, TILE) for row, column in np.argwhere(level.solid).tolist()]

    keys = pygame.key.get_pressed()
    ahead = hero.move((keys[pygame.K_RIGHT] - keys[pygame.K_LEFT]) * 220 * dt, 0)
    hero = ahead if ahead.collidelist(walls) < 0 else hero
    fall += 1400 * dt
    ahead = hero.move(0, fall * dt)
    if ahead.collidelist(walls) < 0:
        hero = ahead
    else:
        fall = -620.0 if fall > 0 and keys[pygame.K_UP] else 0.0
    hero.clamp_ip(screen.get_rect())
    world.move(body, hero.center)
    world.step(dt)

    screen.fill((15, 15, 30))
    for wall in walls:
        screen.fill((70, 55, 45), wall)
    screen.fill((230, 220, 200), hero)
    effects.draw(screen)
    pygame.display.flip()
