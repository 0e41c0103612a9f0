from collections import Counter

import pytest
from pytest import approx

import acecs
from acecs import ContentError, Pack, Script, Transform, hooks
from acecs.assets.packs.export import export_pack
from acecs.assets.patch import patch_portal
from tests.kit import PORTAL_DAT, make_world, run, sounds

ONE_OF = hooks.CallOne(scripts=("a", "b", "b", 0))
SCRIPTS = {"one": [ONE_OF], "a": [hooks.Sound(wave="a")], "b": [hooks.Sound(wave="b")]}


@pytest.mark.parametrize("call", ["play", "play_at", "fire"])
def test_each_entry_is_as_likely(call):
    world = make_world(scripts=SCRIPTS)
    entity = world.create(Transform())
    arguments = {"play": (entity, "one"), "play_at": ("one", (0, 0)), "fire": (entity, ONE_OF)}[call]
    for _ in range(600):
        getattr(world, call)(*arguments), world.step(0.04)
    assert Counter(wave for _, wave in sounds(world)) == approx({"a": 150, "b": 300}, abs=40)
    assert world.stats.missing == 0


def test_the_chosen_one_starts_at_once_with_what_the_play_was_given():
    world = make_world(scripts={"one": [hooks.CallOne(scripts=("dot",))]})
    world.play_at("one", (0, 0), size=3)
    assert world.particles().scale.tolist() == [3]


def test_a_loop_through_it_takes_new_definitions():
    def pack(wave):
        return Pack(
            scripts={"loop": Script(hooks=(hooks.Sound(wave=wave), hooks.CallOne(time=0.5, scripts=("loop",))))}
        )

    world = acecs.World(acecs.load(pack("old")))
    world.play_at("loop", (0, 0))
    run(world, 1), world.reload(acecs.load(pack("new"))), world.events(), run(world, 1.2)
    assert {wave for _, wave in sounds(world)} == {"new"}


def test_its_scripts_are_checked_and_exported(tmp_path):
    with pytest.raises(ContentError, match=r"hooks\[0\]\.scripts\[1\]"):
        make_world(scripts={"one": [ONE_OF], "a": []})
    export_pack(make_world(scripts=SCRIPTS).assets, "script", "one", tmp_path / "one.toml")
    assert acecs.load(tmp_path / "one.toml").script("one").hooks == (ONE_OF,)


def test_the_game_cannot_be_patched_with_it(tmp_path):
    pack = Pack(scripts={0x3300FFF0: Script(hooks=(hooks.CallOne(scripts=(0,)),))})
    with acecs.load(PORTAL_DAT, pack) as assets, pytest.raises(ContentError, match="no CallOne hook"):
        patch_portal(assets, tmp_path / "patched.dat")
