"""A user's script for `.ci/typecheck`, which is never run."""

from typing import assert_type

import pygame
from PIL import Image

import acecs
from acecs import Collider, Emitter, EmitterHandle, Force, Transform, Velocity, World


def play(screen: pygame.Surface) -> None:
    with World(acecs.load(), up="-y", units_per_meter=32) as world, acecs.SurfaceRenderer(world) as renderer:
        player = world.create(Transform(pygame.Vector2(1, 2), 90), Emitter("smoke", sprite=screen), Velocity((1, 0)))
        world.create(Transform(), Collider.box((4, 2), group=1), Force.wind((1, 0)))
        world.play_at("sparks", (0, 0), sprite=Image.new("RGBA", (8, 8)), tint="#ff8000", target=player)
        world.play(player, "sparks", sprite="sparks.png")  # type: ignore[arg-type]
        world.burst("sparks", [(0, 0), (1, 1)], scales=[1, 2])
        for _, (transform, emitter) in world.query(Transform, Emitter):
            assert_type(transform.position, tuple[float, float, float])
            assert_type(list(emitter), list[EmitterHandle])
        for handle in world.emitters():
            assert_type((handle.rate, handle.base_rate, handle.entity, handle.serial), tuple[float, float, int, int])
        for event in world.events():
            if isinstance(event, acecs.ParticleEnded):
                assert_type(event.position, tuple[float, float, float])
        assert_type((world.time, world.stats.particles, len(world.parts())), tuple[float, int, int])
        renderer.draw(screen, (0, 0), zoom=2)
