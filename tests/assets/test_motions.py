"""Motion tables, against clip lists from independent code."""

import pytest

from acecs.assets import MotionCommand, load
from acecs.assets.motions import Motions, Posture, motion_command, performance
from acecs.assets.packs.export import export_pack
from tests.assets.land_samples import IDS, LAND

TABLE = LAND["motion"]["table"]


def played(assets, clip):
    """Rule A1."""
    last = len(assets.animation(clip.animation).frames) - 1
    low = min(clip.low, last)
    return [clip.animation, low, max(clip.high if 0 <= clip.high <= last else last, low), clip.rate]


@pytest.mark.parametrize("case", LAND["motion"]["requests"], ids=lambda case: case["name"])
def test_a_request_gives_its_clips_and_posture(land, case):
    before = Posture(*case["state"])
    change = Motions(land.motion_table(TABLE)).request(before, case["command"], case["speed"])
    assert (change is not None) == case["accepted"]
    assert list(change.posture if change else before) == case["state_after"]
    if case["name"] == "walk_faster":
        assert (change.clips, change.retime) == ((), 2)
    else:
        assert [played(land, clip) for clip in (change.clips if change else ())] == case["clips"]


@pytest.mark.parametrize(("command", "speed"), [("Wave", 0), ("Jump", 1), ("TurnRight", 1), ("Invalid", 1)])
def test_no_speed_and_commands_that_only_move_an_object_are_refused(land, command, speed):
    motions = Motions(land.motion_table(TABLE))
    assert motions.request(motions.start().posture, motion_command(command), speed) is None


@pytest.mark.parametrize(
    ("command", "wanted"),
    [
        ("magicblast", ["Magic", "MagicBlast", "Ready"]),
        ("MagicPowerUp01", ["Magic", "MagicPowerUp01"]),
        ("Sitting", ["Sitting"]),
        ("Magic", ["Magic"]),
        (0x13000087, ["Wave"]),
    ],
)
def test_a_performance_finds_its_stance_and_ends_a_cast(land, command, wanted):
    assert [MotionCommand(each).name for each in performance(land.motion_table(TABLE), command)] == wanted


def test_a_motion_that_the_table_lacks_is_told_what_it_has(land):
    with pytest.raises(ValueError, match=r"no Dead; it has .*MagicBlast"):
        performance(land.motion_table(TABLE), "Dead")
    with pytest.raises(ValueError, match="no Wave in stance Magic"):
        performance(land.motion_table(TABLE), "Wave", "Magic")
    with pytest.raises(ValueError, match="did you mean 'MagicBlast'"):
        motion_command("MagicBlats")


@pytest.mark.parametrize("suffix", [".toml", ".json"])
def test_an_exported_setup_brings_its_motion_table_and_animations(land, tmp_path, suffix):
    export_pack(land, "setup", IDS["setup_caster"], path := tmp_path / f"caster{suffix}")
    copy = load(path)
    assert copy.motion_table(copy.setup(IDS["setup_caster"]).motion_table) == land.motion_table(TABLE)
    assert copy.ids("animation") == land.ids("animation")
    assert "MagicBlast" in path.read_text()
