"""The floor, the target and the movement that an effect is given."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from acecs.assets import load
from acecs.viewer.places import Place
from acecs.viewer.playback import Playback
from acecs.viewer.preview import plan
from acecs.viewer.subject import Subject
from tests.acecs.viewer.packs import GREEN, where, write_pack
from tests.assets.land_samples import IDS, LAND, LAND_CELL, LAND_PORTAL

NEEDY = """
format = 1
meshes.green = { color = "#00ff00", size = 0.2 }

[emitters]
debris = { burst = 20, lifespan = 4, velocity = [0, 0, 3], spread = 30, acceleration = [0, 0, -10], collide = true }
rain = { rate = 30, lifespan = 2, velocity = [0, 0, -5], collide = { bounce = 0 } }
drop = { burst = 1, lifespan = 9, velocity = [0, 0, -5], collide = { bounce = 0, friction = 1 } }
shell = { burst = 1, lifespan = 1, velocity = [0, 0, 2], on_death = "debris" }
homing = { burst = 5, lifespan = 9, seek = 20 }
hive = { burst = 1, lifespan = 0.2, on_death = "homing" }
wire = { burst = 50, lifespan = 9, shape = "line" }
ray = { mesh = "green", burst = 1, lifespan = 9, beam = true }
streak = { mesh = "green", rate = 60, lifespan = 2, ribbon = true }
casings = { rate = 5, inherit_velocity = 1 }
prints = { spacing = 0.2 }
not_a_trail = { rate = 5 }
comet = { burst = 1, velocity = [0, 0, 3], trail = "prints" }
loop = { burst = 1, on_death = "loop" }

[scripts]
relay.hooks = [{ type = "CallPES", script = "streak" }]
cloud.hooks = [{ type = "CreateParticle", emitter = "rain", offset = [0, 0, 3] }]
blade.hooks = [{ type = "CreateParticle", emitter = "streak", part = 0 }]

[animations.swing]
frames = [{ parts = [{ origin = [0, 0, 0] }] }, { parts = [{ origin = [1, 0, 0] }] }]

[setups]
pylon = { default_script = "wire" }
held = { default_script = "blade", parts = [{}] }
swung = { default_script = "blade", parts = [{}], default_animation = "swing" }
drip = { default_script = "drop" }
spring = { default_script = "debris" }

[scenes.ledge]
statics = [{ setup = "spring", position = [0, 0, 50] }]
"""


@pytest.fixture
def sources(tmp_path):
    return [write_pack(tmp_path, NEEDY)]


@pytest.fixture
def particles(sources):
    def at(effect, time):
        with closing(Playback(plan(load(*sources), Subject(effect)))) as playback:
            playback.seek(time)
            return playback.world.particles().position

    return at


@pytest.mark.parametrize(
    ("effect", "time", "floor"),
    [
        ("debris", 3.9, -0.05),
        ("shell", 4.9, -0.05),
        ("rain", 5, -5),
        ("cloud", 5, 0),
        ("spring", 3.9, 0),
        ("ledge", 3.9, 50),
    ],
)
def test_particles_that_collide_come_to_rest_on_a_floor(particles, effect, time, floor):
    assert particles(effect, time)[:, 2].min() == approx(floor, abs=0.02)


@pytest.mark.parametrize("drawn", [True, False])
def test_in_a_landblock_particles_come_to_rest_on_the_terrain(tmp_path, drawn):
    known = [each for each in LAND["heights"] if each["landblock"] == IDS["landblock_town"] and each["normal"]]
    statics = ", ".join(f'{{ setup = "drip", position = [{at["x"]}, {at["y"]}, {at["z"] + 2}] }}' for at in known)
    pack = write_pack(tmp_path, f"{NEEDY}\n[scenes.0xC659]\nstatics = [{statics}]\nscenery = []")
    with load(LAND_PORTAL, LAND_CELL, pack) as assets:
        preview = replace(plan(assets, Subject(0xC659)), place=Place(0xC659, rooms=frozenset(), surroundings=drawn))
        with closing(Playback(preview)) as playback:
            playback.seek(2)
            heights = playback.world.particles().position[:, 2]
    assert len(known) > 3
    assert sorted(heights) == approx(sorted(each["z"] for each in known), abs=0.02)


def test_the_floor_is_drawn_lighter_than_a_grid(render):
    camera = "-t 0 --eye 0,-3,3 --target 0,1,0"
    assert np.mean(render(f"debris {camera}")) > np.mean(render(f"not_a_trail {camera}")) + 5


@pytest.mark.parametrize("effect", ["wire", "pylon"])
def test_a_line_runs_to_the_target(particles, effect):
    x, y, z = particles(effect, 1).T
    assert (x, y) == (approx(4 * z, abs=1e-4), approx(0 * y))
    assert 3.5 < x.max() <= 4


@pytest.mark.parametrize("effect", ["homing", "hive"])
def test_seekers_reach_the_target(particles, effect):
    assert particles(effect, 0.55)[:, 0].min() > 0.5
    assert len(particles(effect, 3)) == 0


def test_a_beam_follows_a_target_that_moves(render):
    camera = "ray --eye 2,-8,1 --target 2,0,1"
    high, low = (np.argwhere(where(render(f"{camera} -t {time}"), GREEN)[:, 110:])[:, 0].mean() for time in (1, 3))
    assert low - high > 20


@pytest.mark.parametrize("effect", ["ray", "streak"])
def test_strips_are_framed_large_and_whole(render, effect):
    seen = where(render(effect), GREEN)
    assert seen.any(axis=0).mean() > 0.5
    assert not (seen[0].any() or seen[-1].any() or seen[:, 0].any() or seen[:, -1].any())


def test_definitions_and_not_names_decide_what_is_carried(sources):
    assets = load(*sources)
    effects = "streak", "casings", "prints", "relay", "held", "not_a_trail", "comet", "swung", "loop"
    assert [effect for effect in effects if plan(assets, Subject(effect)).travel] == list(effects[:5])


def test_trace_carries_a_trail_unless_asked_not_to(trace):
    assert trace("prints")["counts"][-1]["particles"] == approx(np.pi / 0.2, abs=1)  # A lap of 3π m takes 3 s.
    assert trace("prints --no-move")["counts"][-1]["particles"] == 0
