"""A plain pygame game that scrolls. The arrow keys move, a click explodes, and the wheel zooms."""

import pygame

import acecs

pygame.init()
screen = pygame.display.set_mode((960, 540), pygame.RESIZABLE)
clock = pygame.time.Clock()

acecs.warm_up()
world = acecs.World(up="-y", units_per_meter=100)
effects = acecs.SurfaceRenderer(world)
effects.preload("torch", "smoke", "explosion")
for x in range(-2000, 2000, 400):
    world.play_at("torch", (x, 0))
player = pygame.Vector2(100, -60)
smoke = world.create(acecs.Transform(player), acecs.Emitter("smoke"))
zoom = 1.0

while not pygame.event.peek(pygame.QUIT):
    dt = clock.tick(60) / 1000
    keys = pygame.key.get_pressed()
    player += (
        pygame.Vector2(keys[pygame.K_RIGHT] - keys[pygame.K_LEFT], keys[pygame.K_DOWN] - keys[pygame.K_UP]) * 300 * dt
    )
    camera = player - pygame.Vector2(screen.get_size()) / 2 / zoom
    for event in pygame.event.get(exclude=pygame.QUIT):
        if event.type == pygame.MOUSEBUTTONDOWN and event.button == 1:
            world.play_at("explosion", camera + pygame.Vector2(event.pos) / zoom)
        elif event.type == pygame.MOUSEWHEEL:
            zoom *= 1.1**event.y
    world.move(smoke, player)
    world.step(dt)

    screen.fill((10, 10, 25))
    screen.fill((30, 50, 30), (0, round(-camera.y * zoom), screen.get_width(), round(500 * zoom)))
    effects.draw(screen, camera, zoom)
    pygame.display.flip()
