import numpy as np
import pytest
from pytest import approx

import acecs
from acecs import Emitter, Mesh, Part, ScriptTable, Setup, TableRow, Transform, hooks
from tests.kit import NAMES, PORTAL_DAT, TICK, make_world, run, sounds

TABLE = {
    acecs.PlayScript.Hidden: "fade_out",
    acecs.PlayScript.UnHide: "fade_in",
    acecs.PlayScript.Fizzle: "fizzle",
}


@pytest.fixture
def world():
    parts = (Part(mesh="a"), Part(mesh="b", origin=(0, 0, 1), scale=(1, 2, 3)))
    return make_world(
        meshes={"a": Mesh(), "b": Mesh()},
        setups={"body": Setup(parts=parts, script_table="table"), "other": Setup(parts=parts[1:])},
        script_tables={"table": ScriptTable(types={kind: (TableRow(script=name),) for kind, name in TABLE.items()})},
        scripts={
            "fade_out": [hooks.Transparent(end=1, duration=0.2)],
            "fade_in": [hooks.Transparent(start=1, duration=0.2)],
            "fizzle": [hooks.Sound(wave="fizz")],
        },
        tick=0.125,
    )


@pytest.mark.parametrize(
    ("hook", "name", "halfway"),
    [
        (hooks.Transparent(start=0.2, end=0.6, duration=1), "translucency", [0.4, 0.4]),
        (hooks.TransparentPart(part=1, start=0.2, end=0.6, duration=1), "translucency", [0, 0.4]),
        (hooks.Luminous(start=0.2, end=0.6, duration=1), "luminosity", [0.4, 0.4]),
        (hooks.LuminousPart(part=0, start=0.2, end=0.6, duration=1), "luminosity", [0.4, 0]),
        (hooks.Diffuse(start=0.2, end=0.6, duration=1), "diffuse", [0.4, 0.4]),
        (hooks.DiffusePart(part=1, start=0.2, end=0.6, duration=1), "diffuse", [1, 0.4]),
        (hooks.DiffusePart(part=2, start=0.2, end=0.6, duration=1), "diffuse", [1, 1]),
        (hooks.DiffusePart(part=-1, start=0.2, end=0.6, duration=0), "diffuse", [1, 1]),
        (hooks.NoDraw(on=True), "no_draw", [True, True]),
        (hooks.TransparentPart(part=0, end=1), "no_draw", [True, False]),
    ],
)
def test_part_values_change_on_that_entity_alone(world, hook, name, halfway):
    body, bystander = world.spawn("body"), world.spawn("body")
    before = getattr(world.parts(bystander), name)
    world.fire(body, hook)
    world.step(0.5)
    assert getattr(world.parts(body), name) == approx(np.array(halfway))
    assert (getattr(world.parts(bystander), name) == before).all()


def test_the_older_of_two_ramps_wins_while_it_lasts(world):
    body = world.spawn("body")
    world.fire(body, hooks.Luminous(start=0, end=1, duration=1))
    world.fire(body, hooks.Luminous(start=0.5, end=0.5, duration=2))
    world.step(0.25)
    assert world.parts(body).luminosity[0] == 0.25
    world.step(1)
    assert world.parts(body).luminosity[0] == 0.5


def test_scale_ramps_from_its_present_value_and_carries_emitters(world):
    body = world.spawn("body", scale=2)
    world.add(body, Emitter("halo", part=1, offset=(1, 0, 0)))
    world.fire(body, hooks.Scale(end=4, duration=1))
    world.step(0.5)
    assert world.get(body, Transform).scale == 3
    assert world.parts(body).scale[1] == approx((3, 6, 9))
    assert world.emitters(body)[0].anchor == approx((3, 0, 3))
    assert set(world.particles().scale) == {3}


def test_only_whole_object_translucency_has_the_servers_floor(world):
    body = world.spawn("body", translucency=0.4)
    world.fire(body, hooks.Transparent(end=0))
    world.fire(body, hooks.TransparentPart(part=1, end=0.1))
    assert world.parts(body).translucency == approx([0.4, 0.1])


def test_a_cloaked_object_ignores_translucency(world):
    body = world.spawn("body")
    world.set_state(body, cloaked=True)
    world.fire(body, hooks.Transparent(end=0.7))
    assert world.parts(body).translucency == approx([0, 0])


def test_texture_velocity_belongs_to_the_mesh(world):
    body, other = world.spawn("body"), world.spawn("other")
    world.step(0)
    world.fire(body, hooks.TextureVelocityPart(part=1, u_speed=0.25, v_speed=-1.25))
    world.step(1)
    assert world.parts(other).uv_offset == approx(np.array([[0.25, 0.75]]))
    assert world.parts(body).uv_offset[0] == approx([0, 0])
    world.fire(other, hooks.TextureVelocity())
    world.step(1)
    assert world.uv_offsets()[world.meshes.index("b")] == approx([0.25, 0.75])


def test_events_come_out_typed_and_in_order(world):
    body = world.spawn("body", (1, 2, 3), guid=9)
    for hook in (
        hooks.Sound(wave=5),
        hooks.NoOp(),
        hooks.SoundTweaked(wave=6, probability=0.5, priority=2, volume=0.25),
        hooks.AnimationDone(),
        hooks.SoundTable(sound_type=7),
        hooks.Attack(part=1, left_x=1, left_y=2, right_x=3, right_y=4, radius=5, height=6),
        hooks.Attack(part=2),
        hooks.ReplaceObject(part=0, mesh="b"),
        hooks.SetLight(on=False),
        hooks.Ethereal(on=True),
    ):
        world.fire(body, hook)
    common = (0.0, body, 9, (1, 2, 3))
    assert world.events() == [
        acecs.SoundEvent(*common, 5, 1, 0, 1),
        acecs.SoundEvent(*common, 6, 0.5, 2, 0.25),
        acecs.SoundTableEvent(*common, 7),
        acecs.AttackEvent(*common, 1, (1, 2), (3, 4), 5, 6),
        acecs.LightEvent(*common, False),
        acecs.EtherealEvent(*common, True),
    ]
    assert world.events() == []
    assert [world.meshes[index] for index in world.parts(body).mesh] == ["a", "b"]


def test_the_default_script_hooks_play_the_servers_default(world):
    body = world.spawn("body", default_play=("Fizzle", 1.0))
    first, second = (world.spawn("body", default_play=("Fizzle", 0.5)) for _ in range(2))
    world.attach(first, body, part=1), world.attach(second, body, part=1)
    for hook in (hooks.DefaultScript(), hooks.DefaultScriptPart(part=1), hooks.DefaultScriptPart(part=0)):
        world.fire(body, hook)
    world.step(0.5)
    assert [event.entity for event in world.events()] == [body, first]


def test_the_servers_table_replaces_the_setups_even_when_it_is_none(world):
    assert world.play_type(world.spawn("body"), "fizzle")
    assert not world.play_type(world.spawn("body", script_table=None), "Fizzle")
    assert world.play_type(world.spawn("other", script_table="table"), acecs.PlayScript.Fizzle)


def test_hiding_fades_the_body_hides_children_and_leaves_particles(world):
    body, sword = world.spawn("body"), world.spawn("other")
    world.attach(sword, body, part=1)
    world.add(body, Emitter("dot"))
    world.set_state(body, hidden=True)
    world.step(1)
    assert world.parts().no_draw.tolist() == [True, True, True]
    assert len(world.particles()) == 1
    world.set_state(body, hidden=False)
    world.step(1)
    assert world.parts().no_draw.tolist() == [False, False, False]


def test_no_draw_hides_parts_and_not_particles(world):
    body = world.spawn("body", no_draw=True)
    world.add(body, Emitter("dot"))
    assert world.parts(body).no_draw.all()
    assert world.particles().translucency.tolist() == [0]


def test_a_dat_script_fires_all_twenty_six_hooks_in_time_order():
    lines = []
    world = make_world(PORTAL_DAT, trace=lines.append)
    script = NAMES["script_hooks_1_to_26_unsorted"]
    world.play(world.spawn(NAMES["setup_portal"]), script)
    run(world, 3.2)
    fired = [line for line in lines if line.hook and line.script == script]
    assert {type(line.hook) for line in fired} == set(hooks.HOOK_TYPES[1:27])
    assert all(0 <= line.time - line.hook.time < TICK for line in fired)
    assert len(sounds(world)) == 2


def test_firing_ever_new_hooks_uses_no_more_rows(world):
    body = world.spawn("body")
    for wave in range(1, 300):
        world.fire(body, hooks.Sound(wave=wave)), world.fire(body, hooks.Sound(wave=1000 + wave))
        world.fire(body, hooks.SetOmega(omega=(0, 0, wave)))
        assert [event.wave for event in world.events()] == [wave, 1000 + wave]
    assert world._state.content.hooks.count < 10
