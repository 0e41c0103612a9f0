"""The calendar and the sky."""

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

import acecs
from acecs import Sky, World
from acecs.cli import app
from acecs.client.daylight import Almanac
from tests.live import LIVE, LIVE_CELL, LIVE_PORTAL

RAINY = 3


@pytest.fixture(scope="module")
def assets():
    return acecs.load(LIVE_PORTAL)


def values(item):
    """In order, whatever their names. ACE adds a third texture speed, which is not stored."""
    if isinstance(item, dict):
        return [values(value) for name, value in item.items() if name != "TexVelocityZ"]
    return list(map(values, item)) if isinstance(item, list) else item


def test_the_region_is_read_as_ace_reads_it(assets):
    region = assets.record(0x13000000)
    for name in "calendar", "sky":
        assert values(region[name]) == values(LIVE["read_by_ace"][name])


@pytest.mark.parametrize("case", LIVE["derived"]["clock"], ids=lambda case: str(case["server_time"]))
def test_the_servers_clock_gives_the_day_group_and_time(assets, case):
    sky = Sky(World(assets))
    sky.update(case["server_time"])
    assert (sky.day_group, sky.time_of_day) == (case["day_group"], pytest.approx(case["fraction"]))


@pytest.mark.parametrize("case", LIVE["derived"]["sky"], ids=lambda case: f"{case['day_group']}-{case['fraction']}")
def test_keys_blend_into_light_fog_and_objects(assets, case):
    found = Almanac(assets).daylight(case["day_group"], case["fraction"])
    for name in "sun", "sun_color", "ambient", "ambient_color", "fog", "fog_color":
        assert getattr(found, name) == pytest.approx(case[name]), name
    for each, expected in zip(found.objects, case["objects"], strict=True):
        for name, value in expected.items():
            assert getattr(each, name) == pytest.approx(value), name


def test_objects_come_go_and_follow_the_eye(assets):
    sky = Sky(world := World(assets), first_layer=10)
    sky.show(0.45, day_group=RAINY, eye=(5, 6, 7))
    world.step(0.25)
    parts = world.parts()
    assert (sky.layers, sky.front_layers) == ([10, 12, 13, 14, 15], [16, 17])
    assert parts.position[parts.layer == 15].tolist() == [[5, 6, -120]]
    assert parts.position[parts.layer == 17].tolist() == [[5, 6, 7]]
    assert parts.uv_offset[parts.layer == 15].any()
    assert set(world.particles().layer) == {14, 17}  # The aurora and the lightning.
    aurora = world.emitters(parts.entity[parts.layer == 14][0])[0]
    sky.show(0.75, day_group=RAINY, server_fog=1)
    assert (sky.layers, sky.front_layers, sky.fog.color) == ([10, 13, 14, 15], [], (1, 0, 0))
    assert [each.serial for each in world.emitters()] == [aurora.serial]
    sky.clear()
    assert world.stats.entities == 0


def test_the_light_shines_from_the_sun_in_the_hosts_axes(assets):
    sky = Sky(World(assets, up="y", units_per_meter=2))
    sky.show(0.25)  # A key: 0.7 at 20 degrees above the east, and fog from 100 to 2,000 m.
    assert np.divide(sky.light.direction, -2 * 0.7) == pytest.approx((0.93969, 0.34202, 0), abs=1e-5)
    assert (sky.fog.start, sky.fog.end, sky.land_ambient[2], sky.ambient[2]) == pytest.approx((200, 4000, 0.35, 0.49))


def test_what_has_no_sky_is_refused(assets):
    with pytest.raises(acecs.ContentError, match="no sky"):
        Sky(World())
    with pytest.raises(ValueError, match="from 0 to 19"):
        Sky(World(assets)).show(0.5, day_group=20)


def test_a_landblock_is_brighter_at_noon_than_at_midnight(gl, tmp_path):
    levels, path = [], tmp_path / "land.png"
    for time in "0", "0.5":
        options = ["-s", str(LIVE_PORTAL), "-s", str(LIVE_CELL), "--size", "64x48", "--time-of-day", time]
        assert CliRunner().invoke(app, ["render", "0xC659", "-o", str(path), *options]).exit_code == 0
        with Image.open(path) as picture:
            levels.append(np.mean(picture.convert("L")))
    assert levels[1] > 2 * levels[0]
