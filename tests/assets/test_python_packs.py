"""Definitions built in Python, and the small functions around them."""

import gc
import math
import runpy
from pathlib import Path

import msgspec
import numpy as np
import pytest
from PIL import Image

from acecs.assets import (
    Animation,
    ContentError,
    EmitterDef,
    Frame,
    Mesh,
    Pack,
    Part,
    PlayScript,
    Pose,
    Retail,
    Script,
    Setup,
    asset_id,
    check_hook,
    curve_keys,
    format_id,
    hooks,
    load,
    parse_color,
    play_script,
)
from acecs.assets.ids import NameIndex
from acecs.assets.packs.constraints import why_nothing_shows
from acecs.assets.packs.pack import DEFINITION_TYPES


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        ({"emitters": {"e": EmitterDef(lifespan=-1)}}, r"emitters\.e\.lifespan"),
        ({"emitters": {"e": EmitterDef(velocity=(0, math.nan, 0))}}, r"emitters\.e\.velocity\[1\]"),
        ({"emitters": {"e": EmitterDef(rate=5, retail=Retail())}}, "cannot be given with `retail`"),
        ({"emitters": {"e": EmitterDef(mesh="nothing")}}, "no mesh 'nothing'"),
        ({"emitters": {"e": Mesh()}}, "expected a table or EmitterDef"),
        ({"scripts": {"s": Script(hooks=("NoOp",))}}, r"scripts\.s\.hooks\[0\]: expected a hook"),
        ({"scripts": {"s": Script(hooks=(hooks.NoOp(),) * 10_001)}}, "more than the limit of 10,000"),
        ({"setups": {"s": Setup(parts=(Part(),) * 1025)}}, "more than the limit of 1,024"),
        ({"setups": {"s": Setup(placements=None)}}, r"setups\.s\.placements: expected a table"),
        ({"animations": {"a": Animation(frames=(Pose(parts=(Frame(rotation=(0, 0, 0, 0)),)),))}}, "cannot be zero"),
        ({"meshes": {"m": Mesh(texture="spark.png")}}, "no texture 'spark.png'"),
        ({"textures": {"t": np.zeros((2, 2, 3), np.uint8)}}, r"textures\.t: expected uint8 of shape"),
        ({"textures": {"t": "spark.png"}}, "needs the pack's `folder`"),
    ],
)
def test_definitions_get_the_checks_that_files_get(sections, message):
    with pytest.raises(ContentError, match=message):
        load(Pack(**sections))


def test_numpy_values_lists_and_text_ids_are_normalised():
    written = EmitterDef(
        mesh="0x01000001", burst=np.int64(3), velocity=np.array([0, 0, 2], np.float32), scale_over_life=[[0, 1], [1, 2]]
    )
    emitter = load(Pack(emitters={np.uint32(0x32000001): written})).emitter("0x32000001")
    assert emitter == EmitterDef(mesh=0x01000001, burst=3, velocity=(0, 0, 2), scale_over_life=((0, 1), (1, 2)))
    assert (type(emitter.burst), type(emitter.velocity[2])) == (int, float)


def test_id_0_is_none_except_as_an_emitters_mesh():
    assets = load(Pack(setups={"s": Setup(default_script=0)}, emitters={"e": EmitterDef(mesh=0)}))
    assert (assets.setup("s").default_script, assets.emitter("e").mesh) == (None, 0)


def test_textures_need_no_file_and_are_copied():
    array = np.full((1, 2, 4), 7, np.uint8)
    assets = load(
        Pack(textures={"array": array, "image.png": Image.new("L", (1, 1), 9)}, meshes={"m": Mesh(texture="image.png")})
    )
    array[:] = 0
    assets.pixels("array")[:] = 0
    assert assets.pixels("array").tolist() == [[[7] * 4] * 2]
    assert assets.pixels(assets.mesh("m").texture).tolist() == [[[9, 9, 9, 255]]]


def test_keyframes_turn_the_short_way_round():
    keyframes = [
        {"frame": frame, "parts": [{"rotation": {"degrees": degrees}}]} for frame, degrees in ((0, 10), (2, 350))
    ]
    halfway = load(Pack(animations={"a": {"keyframes": keyframes}})).animation("a").frames[1]
    assert halfway.parts[0].rotation == pytest.approx((1, 0, 0, 0))


def test_one_hook_can_be_checked():
    assert check_hook(hooks.CallPES(script="0x33000001", pause=1)) == hooks.CallPES(script=0x33000001, pause=1.0)
    with pytest.raises(ContentError, match=r"Scale\.end"):
        check_hook(hooks.Scale(end=math.inf))


@pytest.mark.parametrize("cls", DEFINITION_TYPES.values())
def test_msgspec_can_decode_a_definition_and_then_collect_garbage(cls):
    decoder = msgspec.json.Decoder(cls)
    gc.collect()
    assert decoder.decode("{}") == cls()


@pytest.mark.parametrize(
    ("written", "id"), [("0x320002CD", 0x320002CD), ("0Xa9b4", 0xA9B4), ("017", 17), (np.uint32(5), 5), ("7up", "7up")]
)
def test_ids_are_normalised(written, id):
    assert asset_id(written) == id
    assert type(asset_id(written)) is type(id)


@pytest.mark.parametrize(
    ("written", "error"),
    [(-1, ValueError), ("0x100000000", ValueError), (1.0, TypeError), (True, TypeError), (None, TypeError)],
)
def test_other_values_are_not_ids(written, error):
    with pytest.raises(error):
        asset_id(written)


def test_ids_are_shown_as_players_know_them():
    assert [format_id(id) for id in (0x020001B3, 0xA9B4, 7, "torch")] == ["0x020001B3", "0xA9B4", "0x0007", "torch"]


def test_play_script_types_have_the_games_numbers():
    known = {
        "launch": 4,
        "SkillDownBlack": 0x1E,
        "EnchantUpRed": 0x39,
        "FIZZLE": 0x51,
        "Hidden": 0x76,
        "LevelUp": 0x8A,
        500: 500,
    }
    assert {name: play_script(name) for name in known} == known
    assert (len(PlayScript), PlayScript(0xAD).name) == (0xAE, "DirtyFightingDamageOverTime")
    with pytest.raises(ValueError, match="did you mean 'Fizzle'"):
        play_script("fizle")


def test_colours_and_curves():
    assert parse_color("#FF0033") == (1, 0, 0.2, 1)
    assert parse_color("#00000066")[3] == 0.4
    assert curve_keys((3.0, 4.0, 5.0)) == [(0, 3), (0.5, 4), (1, 5)]
    assert curve_keys(((0.2, "#ffffff"),)) == [(0.2, "#ffffff")]
    assert curve_keys((2.0,)) == [(0, 2)]


@pytest.mark.parametrize(
    ("typed", "meant"), [("lifetime", "lifespan"), ("gravity", "acceleration"), ("color", "color_over_life")]
)
def test_another_engines_word_for_a_key_suggests_ours(typed, meant):
    with pytest.raises(ContentError, match=f"did you mean '{meant}'"):
        Pack(emitters={"it": {typed: 1}})


@pytest.mark.parametrize("typed", ["xpell_1234_fire", "spell_1234_fir", "Spell_1234_FIRE", "spell_1234fire"])
def test_a_suggestion_tries_a_few_of_many_names_and_finds_the_one_meant(typed):
    names = [f"spell_{number}_{element}" for number in range(1500) for element in ("fire", "ice")]
    assert len(NameIndex(names).near(typed)) < 50
    with pytest.raises(ContentError, match="did you mean 'spell_1234_fire'"):
        load(Pack(emitters={name: {} for name in names})).emitter(typed)


@pytest.mark.parametrize(
    ("emitter", "cause"),
    [
        (EmitterDef(), "no `rate`"),
        (EmitterDef(rate=5, lifespan=0), "`lifespan`"),
        (EmitterDef(rate=5, mesh=0), "`mesh`"),
        (EmitterDef(retail=Retail(max_particles=0)), "`max_particles`"),
        (EmitterDef(retail=Retail(emitter_type=0)), "`emitter_type`"),
    ],
)
def test_an_emitter_that_can_never_emit_is_told_why(emitter, cause):
    assert cause in why_nothing_shows(emitter)


def test_emitters_that_can_emit_are_not():
    able = [
        EmitterDef(spacing=1),
        EmitterDef(burst=1, lifespan=0, lifespan_jitter=1),
        EmitterDef(retail=Retail()),
        EmitterDef(retail=Retail(emitter_type=0, initial_particles=1)),
    ]
    assert [why_nothing_shows(emitter) for emitter in able] == [None] * 4


def test_the_spellings_that_the_annotations_allow_are_accepted():
    found = runpy.run_path(str(Path(__file__).with_name("typed_definitions.py")))
    assert (found["size"], found["velocity"]) == ((0.3, 0.3), (1, 2, 3))
