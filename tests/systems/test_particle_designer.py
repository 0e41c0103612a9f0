"""Particle Designer files play as a separate simulation of the editor's model does."""

import numpy as np
import pygame
import pytest
from PIL import Image
from pytest import approx

from acecs import SurfaceRenderer, World, load
from acecs.assets.packs.export import export_pack
from tests.assets.samples import JET, WHIRL
from tests.assets.test_particle_designer import whirl_with
from tests.kit import TICK, assert_same_particles, run, snapshot
from tests.systems.particle_designer_model import COLUMNS, simulate

QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)


def played(path, seconds, copies):
    """The same rows as `simulate` gives."""
    with World(load(path)) as world:
        for _ in range(copies):
            world.play_at(path.stem, (0, 0, 0))
        world.step(seconds)
        p, rolls = world.particles(), np.degrees(world.buffers().styles["roll"])
    assert p.position[:, 1] == approx(0, abs=1e-4)
    x, _, up = 100 * p.position.T
    return np.column_stack([x, up, np.hypot(x, up), 100 * p.scale, p.color, 1 - p.translucency, rolls, p.age])


@pytest.mark.parametrize("path", [JET, WHIRL], ids=lambda path: path.name)
@pytest.mark.parametrize("ticks", [30, 105])
def test_an_effect_plays_as_the_model_says(path, ticks):
    assert_plays_as_the_model(path, ticks)


@pytest.mark.parametrize("mode", [0, 1], ids=["gravity", "radius"])
def test_a_flipped_plist_plays_as_the_model_says(tmp_path, mode):
    pushes = {"gravityx": 40, "gravityy": -90, "radialAcceleration": 60, "tangentialAcceleration": 80}
    whirl_with(tmp_path, yCoordFlipped=-1, emitterType=mode, speed=100, **pushes)
    assert_plays_as_the_model(tmp_path / "whirl.plist", 45)


def assert_plays_as_the_model(path, ticks):
    seconds = ticks * TICK  # Between ticks, those that have just died are still listed.
    ours, model = played(path, seconds, 200), simulate(path, seconds, 200, step=1 / 200)
    assert len(ours) == approx(len(model), rel=0.03)
    for name, got, wanted in zip(COLUMNS, ours.T, model.T, strict=True):
        tolerance = 0.03 * np.ptp(wanted) + 1e-4
        assert np.quantile(got, QUANTILES) == approx(np.quantile(wanted, QUANTILES), abs=tolerance), name


@pytest.mark.parametrize("path", [JET, WHIRL], ids=lambda path: path.name)
def test_an_export_plays_the_same(path, tmp_path):
    export_pack(load(path), "emitter", path.stem, tmp_path / "copy.toml")
    worlds = [World(load(source)) for source in (path, tmp_path)]
    for world in worlds:
        world.play_at(path.stem, (0, 0, 0))
        run(world, 1)
    assert_same_particles(*map(snapshot, worlds), tolerance=0)


@pytest.mark.parametrize(("lifespan", "variance"), [(0.1, 0), (0.1, 0.1), (0.12, 0.8)])
def test_a_full_effect_of_brief_particles_holds_as_many_as_the_editor(tmp_path, lifespan, variance):
    settings = {"particleLifespan": lifespan, "particleLifespanVariance": variance, "duration": -1}
    world = World(whirl_with(tmp_path, maxParticles=700, emissionRate=None, **settings))
    world.play_at("whirl", (0, 0, 0))
    counts = []
    for _ in range(120):
        world.step(TICK)
        counts.append(world.stats.particles)
    assert np.mean(counts[60:]) == approx(700, rel=0.06)


@pytest.mark.parametrize("variance", [0, 0.01], ids=["one angle", "a fan"])
@pytest.mark.parametrize(("angle", "flipped", "tip"), [(0, 1, (42, 32)), (90, 1, (32, 22)), (90, -1, (32, 22))])
def test_rotation_is_dir_turns_the_sprites_right_side_to_its_angle(tmp_path, angle, flipped, variance, tip):
    arrow = Image.new("RGBA", (8, 8))
    arrow.paste("white", (5, 3, 8, 5))
    arrow.save(tmp_path / "arrow.png")
    settings = {"emitterType": 0, "speed": 1, "startParticleSize": 32, "startParticleSizeVariance": 0}
    settings |= {"angle": angle, "angleVariance": variance, "yCoordFlipped": flipped, "textureFileName": "arrow.png"}
    world = World(whirl_with(tmp_path, rotationIsDir=True, **settings), up="-y", units_per_meter=100)
    world.play_at("whirl", (32, 32))
    world.step(0.1)
    SurfaceRenderer(world).draw(surface := pygame.Surface((64, 64)))
    assert np.argwhere(pygame.surfarray.array_green(surface) > 128).mean(axis=0) == approx(tip, abs=1.5)
