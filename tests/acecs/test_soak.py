"""Long runs that must end with flat memory. They take minutes, so they run only with ACECS_SOAK=1."""

import gc
import os
import sys
from pathlib import Path

import numpy as np
import pygame
import pytest
from pyglet.math import Mat4, Vec3

import acecs
from acecs import Client, Collider, Look, Pack, Sky, Transform, Velocity, World, hooks
from acecs.bench import synthetic_dat
from tests.assets.samples import MORE
from tests.content_invariants import check_content
from tests.invariants import check_tables
from tests.live import CORNER, FIGURE, LIVE_PORTAL, LOGIN, MAGE, PACKETS, PORTAL, SITTER, SWORD, TRAFFIC, create
from tests.systems.render.conftest import screen  # noqa: F401
from tests.systems.render.rig import PROJECTION, VIEW

pytestmark = pytest.mark.skipif(
    not os.environ.get("ACECS_SOAK") or sys.platform != "linux", reason="set ACECS_SOAK=1, on Linux"
)


def assert_flat(rounds, count, megabytes):
    """Over the last three fifths. The first two fill caches."""
    sizes = []
    for number, _ in enumerate(rounds, 1):
        if number % (count // 5) == 0:
            gc.collect()
            sizes.append(int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6)
    print("MB after each fifth:", *(f"{size:.1f}" for size in sizes))
    assert len(sizes) == 5 and sizes[-1] - sizes[1] < megabytes


def edited(number):
    """Each save has other emitters, meshes, textures, scripts and Setups. Every seventh has lost them."""
    mesh, side = f"mesh_{number}", 8 + number % 40
    fire = {"rate": 30, "mesh": mesh, "scale_over_life": [1, 2 + number, 1][: 1 + number % 3], "colors": ["#ff8000"]}
    burn = hooks.CreateParticle(emitter="blaze", offset=(0, 0, number / 5000)), hooks.Sound(wave=1)
    pack = Pack(
        textures={"paint": np.random.default_rng(number).integers(0, 256, (side, side, 4), np.uint8)},
        meshes={mesh: {"texture": "paint"}},
        emitters={"blaze": fire | {"on_death": "puff"}, "puff": {"burst": 3, "lifespan": 0.3, "mesh": mesh}},
        scripts={"blazing": acecs.Script(hooks=burn)},
        setups={"beacon": {"parts": [{"mesh": mesh}], "default_script": "blazing"}},
    )
    return Pack() if number % 7 == 6 else pack


def test_five_thousand_reloads(screen):  # noqa: F811
    def rounds():
        saved = []
        for number in range(5000):
            world.reload(acecs.Assets([*builtin.sources, edited(number)]))
            world.play_at("puff", (0, 0, 0))
            world.step(0.05)
            saved = [*saved[-3:], world.snapshot()]
            if number % 50 == 49:
                world.restore(saved[0])
            if number % 5 == 0:
                renderer.draw(VIEW, PROJECTION)
            yield world.events()

    builtin = acecs.load()
    with World(acecs.load(acecs.BUILTIN, edited(0))) as world, acecs.Renderer(world, parts=True) as renderer:
        world.load_landblock("village")
        world.spawn("beacon"), world.play_at("blazing", (1, 0, 0)), world.create(acecs.Emitter("blaze"))
        assert_flat(rounds(), 5000, 3)
        check_tables(world)


def test_a_walk_across_three_thousand_landblocks(screen, tmp_path):  # noqa: F811
    def rounds():
        for block in land.ids("scene"):
            x, y, _ = world.viewer = (block >> 8) * 192 + 90, (block & 255) * 192 + 90, 0
            world.step(0.2)
            screen.clear()
            renderer.draw(Mat4.look_at(Vec3(x, y, 200), Vec3(x, y, 0), Vec3(0, 1, 0)), PROJECTION)
            yield world.events()

    land = acecs.load(*synthetic_dat.write_scenery(tmp_path / "portal.dat", tmp_path / "cell.dat", 20, 3000))
    with land, World(land) as world, acecs.Renderer(world, parts=True) as renderer:
        world.stream(1, surroundings=True)
        assert_flat(rounds(), 3000, 10)  # The C heap sometimes steps up by 6 MB, once.
        assert screen.pixels().any() and len(world.meshes) < 40
        check_tables(world)


def start_one_of_each(world, number, at):
    """Its sprite, map, triangle, dye and controls are new every time. Gives the entities."""
    rng = np.random.default_rng(number)
    sprite = rng.integers(0, 256, (4 + number % 9, 6, 4), np.uint8)
    dye = Look(parts=LOGIN.parts, palette=LOGIN.palette, subpalettes=[(0x04000A02, number % 97, 1 + number % 89)])
    tiles = world.create(Transform(at - 2), Collider.tiles(rng.integers(0, 2, (4 + number % 5, 4)), 1))
    world.get(tiles, Collider).solid[0, 0] = 1
    walker = world.spawn("lamplighter", at)
    world.set_state(walker, root_motion=True, light=bool(number % 2), tint=rng.random(3), size=1 + rng.random())
    world.play(walker, "beacon"), world.play(walker, "stain"), world.add(walker, Velocity(rng.random(3)))
    world.burst("paint", at + rng.random((9, 3)), rng.normal(0, 9, (9, 3)), sprite=sprite)
    return [
        tiles,
        walker,
        world.create(Transform(at), Collider.mesh(rng.normal(0, 3, (3, 3)), [(0, 1, 2)])),
        world.spawn(FIGURE, at, look=dye),
        world.play_at("coins", at, sprite=sprite, target=walker, speed=1 + rng.random(), opacity=rng.random()),
        world.play_at(("weather", "worn", "shimmer")[number % 3], at),
    ]


def test_every_feature_together(screen):  # noqa: F811
    def assets(number):
        emitters = {name: {"mesh": name, "rate": 5 + number % 7} for name in ("stain", "shimmer")}
        return acecs.load(LIVE_PORTAL, *MORE, Pack(emitters=emitters))

    def rounds():
        at, entities = world.basis @ np.add(CORNER, (100, 84, 60)), []
        for number in range(3000):
            for data, each in zip(PACKETS, TRAFFIC, strict=True):
                if int(each["time"] * 10) == number % 100:
                    client.feed(data)
            client.feed(create(newest := 0x60000000 + number))
            client.remove(newest - 5), client.remove(newest - 10)  # A restore brings five back.
            world.despawn_many(entities[:-18], fade=bool(number % 2))
            entities = entities[-18:] + start_one_of_each(world, number, at)
            sky.update(number * 97.0, eye=at, server_fog=client.fog)
            world.step(0.1)
            if number % 10 == 0:
                saved = client.snapshot(), entities
            if number % 25 == 3:
                world.reload(assets(number))
            if number % 70 == 5:
                client.restore(saved[0])
                entities = saved[1]
            if number % 100 == 99:  # The next lap's stamps start again.
                for guid in MAGE, SWORD, SITTER, PORTAL:
                    client.remove(guid)
            if number % 3 == 0:
                screen.clear()
                hardware.draw(
                    Mat4.look_at(Vec3(0, 0, 9), Vec3(), Vec3(0, 1, 0)), PROJECTION, origin=at, light=sky.light
                )
                software.draw(surface, (at[0] - 4, at[1] - 4, at[2]), 8)
            seen.update(map(type, world.events()))
            yield world.lights()

    surface, seen = pygame.Surface((64, 64)), set()
    with (
        World(assets(0), up="-y") as world,
        acecs.Renderer(world, parts=True) as hardware,
        acecs.SurfaceRenderer(world, parts=True) as software,
    ):
        client, sky = Client(world), Sky(world)
        assert_flat(rounds(), 3000, 3)
        assert screen.pixels().any() and pygame.surfarray.array3d(surface).any() and len(world.lights())
        assert world.stats.entities < 60
        assert {acecs.ParticleEnded, acecs.SoundTableEvent} <= seen
        check_tables(world), check_content(world)
