"""Scripts, animations, script types and motions, played on a body."""

from contextlib import closing

import numpy as np
import pytest
from pytest import approx

from acecs import Pack, PlayScript, Script, ScriptTable, Setup, TableRow
from acecs.assets import ContentError, format_id, load
from acecs.viewer.framing import measure
from acecs.viewer.preview import plan
from acecs.viewer.session import Session
from acecs.viewer.subject import Subject, typed_script
from tests.acecs.viewer.packs import BLUE, GREEN, RED, where, write_pack
from tests.assets.land_samples import LAND, LAND_PORTAL

NAMES = LAND["names"]
CASTER = NAMES["setup_caster"]
HOOK = LAND["motion"]["cast_hook"]


@pytest.fixture
def sources(tmp_path):
    return [LAND_PORTAL, write_pack(tmp_path)]


def births(traced):
    return [hook for hook in traced["hooks"] if hook["type"] == "CreateParticle"]


def test_a_script_on_a_body_starts_its_emitters_on_the_bodys_parts(trace):
    assert births(trace("show"))[0]["anchor"] == approx([0, 0, 0])
    assert births(trace("show --on lamp"))[0]["anchor"] == approx([0, 0, 0.5])


@pytest.mark.parametrize(
    "arguments",
    [
        f"--on {CASTER} --motion MagicBlast",
        f"{CASTER} --motion magicblast --stance Magic",
        f"--on {CASTER} --motion Wave --motion MagicBlast",
        f"--on {CASTER} {format_id(HOOK['animation'])}",
    ],
)
def test_a_cast_lights_the_hand(trace, arguments):
    hook = births(trace(arguments))[0]
    assert hook["fields"]["emitter"] == format_id(HOOK["definition"])
    assert hook["anchor"] == approx(HOOK["anchor"], abs=0.3)  # The hook fires as its frame is left.


def test_a_body_can_be_given_a_motion_table(trace):
    assert births(trace(f"--on slab --motion MagicBlast --motion-table {NAMES['motion_table_caster']}"))


def test_the_intensity_picks_the_script_of_a_type(trace):
    played = [trace(f"--on {CASTER} --type HealthUpRed --intensity {each}")["plays"] for each in (0.1, 1)]
    assert [plays[0]["script"] for plays in played] == [NAMES["script_heal"], NAMES["script_heal_strong"]]


def test_an_intensity_equal_to_a_threshold_from_a_dat_picks_that_row():
    rows = TableRow(script="weak", threshold=0.699999988079071), TableRow(script="strong")  # 0.7 as a float32.
    pack = Pack(
        scripts={"weak": Script(), "strong": Script()},
        script_tables={"table": ScriptTable(types={PlayScript.Launch: rows})},
        setups={"body": Setup(script_table="table")},
    )
    assert typed_script(load(pack), Subject(on="body", type="Launch", intensity=0.7)) == "weak"


def test_a_picture_shows_the_body_with_its_effect(render):
    picture = render("burst --on slab")
    assert where(picture, GREEN).any()
    assert where(picture, BLUE).any()
    assert not where(picture, RED).any()


def test_a_still_of_a_cast_is_taken_while_the_hand_is_lit(render):
    assert render(f"--on {CASTER} --motion MagicBlast --no-parts --background transparent").getbbox()


def test_an_animated_picture_of_a_motion_runs_from_rest_to_rest(render):
    render(f"--on {CASTER} --motion MagicBlast --fps 10", "out.webp")
    assert 1000 < sum(duration for _, duration in render.frames) < 6000
    assert len(render.frames) > 8


def test_the_viewer_casts_again_and_again_and_can_go_back(sources):
    def lit():
        return len(session.playback.world.particles())

    with closing(Session(lambda: load(*sources), Subject(on=CASTER, motions=("MagicBlast",)))) as session:
        counts = []
        for moment in np.arange(0, 20, 0.1):
            session.seek(moment)
            counts.append(lit())
        assert np.count_nonzero(np.diff(np.sign(counts)) > 0) >= 3
        session.seek(np.arange(0, 20, 0.1)[np.argmax(counts)])
        assert lit() == max(counts)


@pytest.mark.parametrize("body", ["caster", "torch"])
def test_a_bodys_own_lasting_effects_do_not_make_a_finite_one_endless(body):
    framing = measure(plan(load(), Subject("fizzle", on=body)))
    assert framing.finite
    assert framing.seconds == approx(measure(plan(load(), Subject("fizzle"))).seconds, abs=0.3)


def test_browsing_a_body_goes_through_its_motions_or_its_script_types(sources):
    for subject, wanted in (
        (Subject(on=CASTER, motions=("wave",)), {"MagicBlast", "WalkForward"}),
        (Subject(on=CASTER, type="Launch"), {"HealthUpRed 1"}),
    ):
        with closing(Session(lambda: load(*sources), subject)) as session:
            seen = []
            while (name := str(session.subject).removesuffix(f" on {CASTER}")) not in seen:
                seen.append(name)
                session.browse(1)
                assert not session.problem
            assert wanted <= set(seen)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--motion Wave", "need a body"),
        (NAMES["animation_cast"], "needs a body to move"),
        (f"lamp --on {CASTER}", "not the setup 'lamp'"),
        ("burst --on lump", "did you mean 'lamp'"),
        ("--on lamp --motion Wave", "has no motion table"),
        ("--on lamp --type Launch", "has no script table"),
        (f"--on {CASTER} --motion MagicBlats", "did you mean 'MagicBlast'"),
        (f"--on {CASTER} --motion Cheer", "has no Cheer"),
        (f"--on {CASTER} --type Fizzle", "no script for Fizzle"),
        (f"--on {CASTER} --type HealthUpRed --intensity 9", "only up to an intensity of 1"),
        (f"--on {CASTER} burst --stance Magic", "--stance is for --motion"),
        (f"--on {CASTER} {NAMES['animation_cast']} --motion Wave", "not both"),
    ],
)
def test_what_a_body_cannot_play_is_refused_with_the_cause(trace, arguments, message):
    with pytest.raises((ValueError, ContentError), match=message):
        trace(arguments)
