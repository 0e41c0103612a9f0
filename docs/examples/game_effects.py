"""Eleven everyday 2D effects, from game_effects.toml. Left and right move, up is the throttle, and space fires."""

import math
import random
from pathlib import Path

import numpy as np
import pygame
from pygame import Vector2

import acecs
from acecs import Collider, Emitter, Transform

TILE, FLOOR, HUD, WATER = 32, 448, 1, 1  # The last two are a layer, and a group of colliders.
COUNTER, BUTTON, POOL = Vector2(32, 40), pygame.Rect(800, 24, 128, 40), pygame.Rect(576, FLOOR + 8, 256, 88)
CELLS = np.array([(x, y) for y in range(4) for x in range(4)]) * 12 - 18  # The middles of a slime's 16 pieces.


def blob(size, color, outline=0):
    image = pygame.Surface(size, pygame.SRCALPHA)
    pygame.draw.ellipse(image, color, image.get_rect(), outline)
    return image


def hero_frame(stride):
    image = pygame.Surface((32, 48), pygame.SRCALPHA)
    for part in (8, 0, 14, 12), (6, 14, 16, 18), (20, 18, 12, 4), (11 - stride, 32, 6, 16), (11 + stride, 32, 6, 16):
        image.fill("#e8e8f0", part)
    return image


pygame.init()
screen, clock, font = pygame.display.set_mode((960, 576)), pygame.time.Clock(), pygame.font.Font(None, 34)
hero_frames, slime_image = [hero_frame(stride) for stride in (0, 4, 8, 4)], blob((48, 48), "#58c858")
for eye in (15, 18), (31, 18):
    pygame.draw.circle(slime_image, "#102010", eye, 4)
solid = np.zeros((18, 90), bool)
solid[14:] = solid[9:14, 29] = solid[7, 11:15] = True
solid[14:17, 18:26] = False

acecs.warm_up()
art = {"coin": blob((16, 16), "gold"), "leaf": blob((16, 8), "white"), "bubble": blob((16, 16), "#c0e8ff", 2)}
assets = acecs.load(Path(__file__).with_suffix(".toml"), acecs.Pack(textures=art))
world = acecs.World(assets, up="-y", units_per_meter=TILE)
effects = acecs.SurfaceRenderer(world)

hero, slime_at, platform = Vector2(200, FLOOR - 24), Vector2(700, 250), pygame.FRect(0, 340, 160, 16)
world.create(Collider.tiles(solid, TILE))
lift, slime, counter = world.create(Collider.box(platform.size)), world.create(Transform()), world.create(Transform())
weather = world.create(Emitter("leaves"))
jet = world.create(Transform(hero), Emitter("thruster", offset=(0, 20)))
world.play_at("sparkles", BUTTON.center, layer=HUD)
world.create(Transform(POOL.midtop, 180), Collider.plane(group=WATER))
world.play_at("bubbles", POOL.midbottom)
coins, health, facing, throttle, fall, next_image = 0, 3, 1, 0.0, 0.0, 0.0

while not pygame.event.peek(pygame.QUIT):
    dt, keys = min(clock.tick(60) / 1000, 0.1), pygame.key.get_pressed()
    run = keys[pygame.K_RIGHT] - keys[pygame.K_LEFT]
    facing, throttle = run or facing, throttle + (keys[pygame.K_UP] - throttle) * min(4 * dt, 1)
    fall = (fall + (500 - 900 * throttle) * dt) * (hero.y < FLOOR - 24 or throttle > 0.5)
    hero.update(hero.x + 260 * run * dt, pygame.math.clamp(hero.y + fall * dt, 24, FLOOR - 24))
    camera = Vector2(round(max(hero.x - 300, 0)), 0)
    platform.centerx, slime_at.y = 700 + 110 * math.sin(world.time), 230 + 20 * math.sin(2 * world.time)
    frame = hero_frames[int(world.time * 10) % 4 * abs(run)]
    places = hero, platform.center, slime_at, camera + COUNTER, camera + screen.get_rect().center
    world.move_many([jet, lift, slime, counter, weather], places)

    world.set_state(jet, rate=throttle, speed=0.3 + throttle)
    if run and world.time > next_image:
        world.play_at("after_image", hero, sprite=frame, mirror=facing < 0, tint="#60a0ff")
        next_image = world.time + 0.08
    for key in pygame.event.get(exclude=pygame.QUIT):
        if key.type == pygame.KEYDOWN and key.key == pygame.K_SPACE:
            muzzle = hero + Vector2(20 * facing, -4)
            world.play_at("muzzle_flash", muzzle, mirror=facing < 0)
            world.play_at("spark", muzzle, mirror=facing < 0, target=slime)
    world.step(dt)

    for event in world.events():
        match event:
            case acecs.ParticleEnded(asset="coins", reason="arrived"):
                coins += 1
            case acecs.ParticleEnded(asset="spark", reason="arrived"):
                world.play_at("number", slime_at, sprite=font.render(str(random.randint(10, 99)), True, "yellow"))
                world.play_at("blood", event.position)
                if not (health := health - 1):
                    world.burst("shard", CELLS + slime_at, CELLS * 9, frames=range(16), sprite=slime_image)
                    world.play_at("coins", slime_at, target=counter)
                    health, slime_at.x = 3, hero.x + random.uniform(150, 550)
                    world.move(slime, slime_at, teleport=True)

    screen.fill("#182038")
    for row, column in np.argwhere(solid).tolist():
        pygame.draw.rect(screen, "#585060", (column * TILE - camera.x, row * TILE, TILE, TILE))
    pygame.draw.rect(screen, "#204880", POOL.move(-camera))
    pygame.draw.rect(screen, "#a09070", platform.move(-camera))
    screen.blit(slime_image, slime_at - camera - (24, 24))
    effects.draw(screen, camera, layer=0)
    screen.blit(pygame.transform.flip(frame, facing < 0, False), hero - camera - (16, 24))
    pygame.draw.rect(screen, "#303858", BUTTON)
    screen.blits([(font.render("Shop", True, "white"), BUTTON.move(36, 9)), (art["coin"], (24, 32))])
    screen.blit(font.render(str(coins), True, "gold"), (48, 29))
    effects.draw(screen, layer=HUD)
    pygame.display.flip()
