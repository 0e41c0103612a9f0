"""Format 1 is permanent: the frozen pack must always read as these definitions."""

import math
import tomllib

import msgspec
import pytest

from acecs.assets import (
    Definition,
    EmitterDef,
    Frame,
    Holding,
    Level,
    Mesh,
    Part,
    Pose,
    Setup,
    Static,
    TableRow,
    hooks,
    load,
)
from tests.assets.samples import ADDITIONS, BRAZIER, EVERYTHING, readable

FOUR = [[[255, 0, 0, 255], [0, 255, 0, 128]], [[0, 0, 255, 0], [9, 8, 7, 6]]]


@pytest.fixture(scope="module")
def pack():
    return load(EVERYTHING)


def test_the_two_fixtures_use_every_field(pack):
    used = set()

    def note(value):
        if isinstance(value, Definition):
            for field in msgspec.structs.fields(value):
                item = getattr(value, field.name)
                owner = next(
                    cls
                    for cls in reversed(type(value).__mro__)
                    if issubclass(cls, Definition) and field.name in cls.__struct_fields__
                )
                every.add((owner.__name__, field.name))
                if item != field.default and item != {}:
                    used.add((owner.__name__, field.name))
                note(item)
        elif isinstance(value, tuple | dict):
            for item in value.values() if isinstance(value, dict) else value:
                note(item)

    every = set()
    note(readable(pack))
    note(readable(load(ADDITIONS)))
    note(readable(load(ADDITIONS.parents[1] / "format_1_more")))
    assert every - used == {("Mesh", "model"), ("Mesh", "two_sided")}  # Loading turns these into `surfaces`.
    assert load(ADDITIONS.parents[1] / "format_1_more").mesh("wedge").surfaces[0].two_sided
    assert tuple(type(hook) for hook in pack.script("all").hooks) == hooks.HOOK_TYPES[:27]


def test_plain_fields_are_taken_as_written(pack):
    written = tomllib.loads(EVERYTHING.read_text())
    pairs = [
        (pack.emitter("ring"), written["emitters"]["ring"]),
        (pack.emitter(0x32000001).retail, written["emitters"]["0x32000001"]["retail"] | {"particle_type": 5}),
        (pack.mesh("shard").surfaces[0], written["meshes"]["shard"]["surfaces"][0]),
        *zip(pack.script("all").hooks[:-1], written["scripts"]["all"]["hooks"], strict=False),
    ]
    for definition, table in pairs:
        assert definition == type(definition)(
            **{key: as_tuples(value) for key, value in table.items() if key != "type"}
        )


def as_tuples(value):
    return tuple(map(as_tuples, value)) if isinstance(value, list) else value


def test_meshes_and_their_textures(pack):
    sprite = pack.mesh("sprite")
    assert sprite == Mesh(
        size=(0.5, 0.25),
        facing="keep_z",
        flipbook=(2, 2),
        sort_center=(0, 0, 0.1),
        range=60,
        blend="additive",
        color="#ff8040c0",
        texture=sprite.texture,
        repeat=True,
        translucency=0.25,
        luminosity=0.5,
        diffuse=0.75,
    )
    assert pack.mesh("square") == Mesh(size=(2, 2), flags=0x10100, texture="named")
    assert pack.mesh("shard").levels == (
        Level(max_distance=30, mesh="shard", facing="viewer"),
        Level(max_distance=3e38),
    )
    assert [pack.pixels(id).tolist() for id in (sprite.texture, "named", 0x08000001)] == [FOUR] * 3


def test_one_value_stands_for_a_list(pack):
    assert pack.emitter("trail") == EmitterDef(
        spacing=0.1, shape="box", box=(0.5, 0.5, 0.5), scale_over_life=(2,), color_over_life=("#00ff00",)
    )


def test_hook_types_take_any_case_and_ids_may_be_decimal_text(pack):
    assert pack.script("all").hooks[-1] == hooks.CreateBlockingParticle(
        emitter=0x32000001, part=1, offset=(1, 0, 0), id=5
    )


def test_script_tables(pack):
    assert pack.script_table("table").types == {
        4: (TableRow(script="trail"),),
        5: (TableRow(script="all", threshold=0.5), TableRow(script="ring")),
        0x51: (TableRow(script=0x33000099, threshold=2),),
    }


def test_keyframes_move_and_turn_evenly(pack):
    frames = pack.animation("keyed").frames
    assert [pose.parts[0] for pose in frames] == [Frame()] * 4
    for index, pose in enumerate(frames):
        half = math.radians(30 * index) / 2
        assert pose.parts[1].origin == (index, 0, 1)
        assert pose.parts[1].rotation == pytest.approx((math.cos(half), 0, 0, math.sin(half)))
    assert [pose.hooks for pose in frames] == [(), (), (hooks.StopParticle(id=4, direction=1),), ()]


def test_frames_may_be_listed(pack):
    first = Pose(parts=(Frame(origin=(1, 2, 3), rotation=(0, 1, 0, 0)),), hooks=(hooks.NoOp(),))
    assert pack.animation("listed").frames == (first, Pose())


def test_setups(pack):
    setup = pack.setup("figure")
    assert setup.parts[0] == Part(mesh="shard", scale=(2, 2, 2))
    assert (setup.parts[1].origin, setup.parts[1].scale) == ((0, 0, 1), (1, 2, 3))
    assert setup.parts[1].rotation == pytest.approx((0, 1, 0, 0))
    assert setup.placements == {101: (Frame(), Frame(origin=(0, 1, 0))), 1001: (Frame(), Frame())}
    assert setup.holding == {1: Holding(part=1, origin=(0, 0.1, 0), rotation=(0, 0, 0, 1))}
    assert (setup.default_script, setup.default_animation, setup.script_table) == ("all", "keyed", "table")


def test_scenes(pack):
    assert pack.scene("yard").statics == (Static(setup="figure"), Static(setup="square"))
    assert pack.scene(0xA9B4).statics == (
        Static(setup="figure", position=(1, 2, 3), rotation=(0, 0, 0, 1), scale=2, cell=0xA9B40100),
    )


def test_the_brazier_loads_as_it_is():
    assets = load(BRAZIER)
    assert assets.setup("brazier") == Setup(default_script="burn", parts=(Part(), Part(origin=(0, 0, 1))))
    assert assets.script("burn").hooks[1] == hooks.CreateParticle(time=0.5, emitter="embers", part=1, id=1)
    assert (assets.emitter("smoke").retail.particle_type, assets.emitter("embers").rate) == (2, 400)
