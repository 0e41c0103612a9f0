"""Long runs that must end with flat memory. They take minutes, so they run only with ACECS_SOAK=1."""

import gc
import os
import sys
from pathlib import Path

import numpy as np
import pytest
from pyglet.math import Mat4, Vec3

import acecs
from acecs import Pack, World, hooks
from acecs.bench import synthetic_dat
from tests.invariants import check_tables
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
