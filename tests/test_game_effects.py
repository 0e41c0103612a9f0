"""The example of everyday 2D effects, played by a script."""

import random
import runpy
import sys
from collections import Counter, defaultdict
from types import SimpleNamespace

import pygame

from tests.kit import ROOT

SHOTS, HELD, LAST = (20, 60, 100), {pygame.K_RIGHT: range(150, 215), pygame.K_UP: range(160, 200)}, 300


def play(monkeypatch, watch):
    """`watch` is given the number of each frame, and the game's variables. Returns those."""
    frames = iter(range(1, LAST + 2))
    keys = defaultdict(bool)

    def flip():
        watch(frame := next(frames), sys._getframe(1).f_globals)
        keys.update({key: frame in held for key, held in HELD.items()})
        if frame in (*SHOTS, LAST):
            pygame.event.post(pygame.event.Event(pygame.QUIT if frame == LAST else pygame.KEYDOWN, key=pygame.K_SPACE))

    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy"), monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    monkeypatch.setattr(pygame.display, "flip", flip)
    monkeypatch.setattr(pygame.key, "get_pressed", lambda: keys)
    monkeypatch.setattr(pygame.time, "Clock", lambda: SimpleNamespace(tick=lambda _: 1000 / 60))
    monkeypatch.setattr(random, "uniform", lambda low, high: high)
    try:
        return runpy.run_path(str(ROOT / "docs" / "examples" / "game_effects.py"))
    finally:
        pygame.quit()


def test_three_hits_shatter_the_slime_whose_coins_all_reach_the_counter(monkeypatch):
    most = Counter()

    def watch(frame, game):
        nonlocal most
        most |= Counter(game["world"].meshes[index] for index in game["world"].particles().mesh)

    game = play(monkeypatch, watch)
    world, platform = game["world"], game["platform"]
    assert (game["coins"], most["coin"], most["pieces"], most["leaf"], world.stats.missing) == (8, 8, 16, 70, 0)
    x, y, _ = world.particles().position[world.particles().mesh == world.meshes.index("drop")].T
    assert (abs(y - game["POOL"].bottom) < 1).sum() > 5  # Through the water line, to the bottom.
    on_platform = abs(y - platform.top) < 1
    assert on_platform.sum() > 5 and (abs(x[on_platform] - platform.centerx) < 82).all()
