"""A reload changes only what changed, a restore undoes it, and content that nothing uses is let go."""

import gc
import weakref

import numpy as np
import pytest
from pytest import approx

import acecs
from acecs import Clip, DefaultScript, Emitter, Pack, Transform, World, hooks
from acecs.bench import synthetic_dat
from tests.content_invariants import check_content, content_rows
from tests.interruptions import interrupted, press_ctrl_c
from tests.invariants import check_empty, check_tables
from tests.kit import finished, run, snapshot, sounds

FIRE = {"rate": 10, "lifespan": 0.5, "velocity": [0, 0, 1], "colors": ["#ff0000"], "scale_over_life": [1, 3, 2]}
POP = {"burst": 1, "lifespan": 0.5, "velocity": [0, 0, 1]}
FALLING = {"velocity": [0, 0, -1]}


def script(*given):
    return acecs.Script(hooks=given)


def assets(fire=(), pop=(), period=0.1, **more):
    """`burn` and `loop` both keep five particles alive."""
    sections = {
        "emitters": {"fire": FIRE | dict(fire), "pop": POP | dict(pop), "other": {"rate": 7, "spread": 90, **FALLING}},
        "scripts": {
            "burn": script(hooks.CreateParticle(emitter="fire")),
            "loop": script(hooks.CreateParticle(emitter="pop"), hooks.CallPES(script="loop", time=period)),
        },
        "script_tables": {"table": {5: [{"script": "burn"}]}},
        "setups": {"lamp": {"default_script": "burn"}, "strobe": {"default_script": "loop"}},
    }
    return acecs.load(Pack(**{name: sections.get(name, {}) | more.get(name, {}) for name in sections | more}))


def on_new_entity(call):
    def start(world):
        entity = world.create(Transform())
        call(world, entity)
        return entity

    return start


LASTING = {
    "setup": lambda world: world.spawn("lamp"),
    "looping setup": lambda world: world.spawn("strobe", static=True),
    "component": lambda world: world.create(Emitter("fire")),
    "default script": lambda world: world.create(DefaultScript("burn")),
    "play_at": lambda world: world.play_at("fire", (0, 0, 0)),
    "looping play_at": lambda world: world.play_at("loop", (0, 0, 0)),
    "play": on_new_entity(lambda world, it: world.play(it, "burn")),
    "queued": on_new_entity(lambda world, it: world.play(it, "burn", queue=True)),
    "queued loop": on_new_entity(lambda world, it: world.play(it, "loop", queue=True)),
    "emit": on_new_entity(lambda world, it: world.emit(it, "fire")),
    "fire": on_new_entity(lambda world, it: world.fire(it, hooks.CreateParticle(emitter="fire"))),
    "play_type": on_new_entity(lambda world, it: (world.set_state(it, script_table="table"), world.play_type(it, 5))),
}
each_way = pytest.mark.parametrize("start", LASTING.values(), ids=LASTING)


def heights(world):
    """Of each particle, over its age: 1 while it rises, and -1 once it falls."""
    found = world.particles()
    return (found.position[:, 2] / np.maximum(found.age, 1e-9))[found.age > 1e-4].round(2).tolist()


@each_way
@pytest.mark.parametrize("frozen", [False, True])
def test_an_effect_whose_definitions_are_the_same_runs_on_untouched(start, frozen):
    worlds = World(assets()), World(assets())
    for world in worlds:
        entity = start(world)
        world.step(0.73)
        world.set_state(entity, frozen=frozen)
    worlds[0].reload(assets(emitters={"other": {"rate": 1}}))
    for world in worlds:
        world.step(0.21)
    assert snapshot(worlds[0]).tolist() == snapshot(worlds[1]).tolist() != []


@each_way
def test_a_lasting_effect_takes_its_new_definition(start):
    world = World(assets())
    start(world)
    world.step(0.73)
    world.reload(assets(FALLING, FALLING))
    world.step(1)
    assert set(heights(world)) == {-1} and world.stats.particles == approx(5, abs=1)
    check_tables(world)


@each_way
@pytest.mark.parametrize("fault", ["gone", "emptied"])
def test_a_lasting_effect_comes_back_once_a_broken_save_is_mended(start, fault):
    emptied = assets({"rate": 0}, scripts={"burn": script(), "loop": script()})
    world = World(assets())
    start(world)
    for _ in range(2):
        world.step(1)
        world.reload(acecs.load(Pack()) if fault == "gone" else emptied)
    world.step(40)
    assert world.stats.particles == 0
    world.reload(assets(FALLING, FALLING))
    world.step(1)
    assert set(heights(world)) == {-1} and world.stats.particles == approx(5, abs=1)
    check_tables(world)


@each_way
def test_an_effect_that_is_stopped_while_it_is_broken_stays_so(start):
    world = World(assets())
    entity = start(world)
    world.step(1)
    world.reload(acecs.load(Pack()))
    world.stop(entity)
    world.step(1)
    world.reload(assets())
    world.step(1)
    assert (world.stats.emitters, world.stats.scripts) == (0, 0)


def test_a_burst_that_has_finished_is_not_repeated_when_a_broken_save_is_mended():
    world = World(assets())
    world.create(Emitter("pop"))
    world.step(1)
    world.reload(acecs.load(Pack()))
    late = world.create(Emitter("pop"))
    world.reload(assets())
    assert world.particles().entity.tolist() == [late]


def test_what_a_play_was_given_and_its_handles_outlast_a_broken_save():
    world = World(assets({"colors": []}))
    entity = world.create(Transform())
    handle = world.emit(entity, "fire", tint=(0, 1, 0), offset=(3, 0, 0))
    handle.rate = 20
    world.play(entity, "burn", tint=(0, 0, 1))
    for each in acecs.load(Pack()), assets({"colors": [], "rate": 50}):
        world.step(1)
        world.reload(each)
    world.step(1)
    found = world.particles()
    assert (handle.rate, handle.live) == (100, approx(50, abs=4))
    assert {(*color, x) for color, x in zip(found.color.tolist(), found.position[:, 0].tolist(), strict=True)} == {
        (0, 1, 0, 3),
        (0, 0, 1, 0),
    }
    world.play(entity, "burn")  # It still takes the place of the earlier play.
    world.step(1)
    assert len(world.emitters()) == 2


@pytest.mark.parametrize("name", ["looping setup", "looping play_at", "queued loop"])
def test_a_loop_takes_its_new_period(name):
    world = World(assets())
    LASTING[name](world)
    world.step(0.75)
    world.reload(assets(period=0.05))
    world.step(2)
    assert world.stats.particles == approx(10, abs=1)


@pytest.mark.parametrize("queue", [False, True])
def test_a_brief_script_finishes_as_it_was(queue):
    def brief(wave):
        start, stop = hooks.CreateParticle(emitter="fire", id=1), hooks.StopParticle(id=1, time=1)
        return {"brief": script(start, hooks.Sound(wave=wave, time=0.7), stop)}

    world = World(assets(scripts=brief(1)))
    world.play(world.create(Transform()), "brief", queue=queue)
    world.step(0.5)
    world.reload(assets(FALLING, scripts=brief(2)))
    world.step(0.4)
    assert set(heights(world)) == {1} and sounds(world) == [(approx(0.7, abs=0.04), 1)]
    world.step(1)
    assert world.stats.emitters == 0


def test_a_change_to_one_emitter_of_a_script_leaves_the_others_and_the_animation_alone():
    more = {
        "scripts": {
            "both": script(hooks.CreateParticle(emitter="fire"), hooks.CreateParticle(emitter="other", part=0))
        },
        "animations": {"slide": {"frames": [{"parts": [{"origin": [x + 1, 0, 0]}]} for x in range(90)]}},
        "setups": {"cart": {"parts": [{}], "default_script": "both", "default_animation": "slide"}},
    }
    worlds, found = (World(assets(**more)), World(assets(**more))), []
    for world, new in zip(worlds, (assets(FALLING, **more), None), strict=True):
        world.spawn("cart")
        world.step(1)
        new and world.reload(new)
        world.step(0.5)
        found.append([row for row in snapshot(world).tolist() if row[1]])
    assert found[0] == found[1] != []


def test_a_new_default_script_spares_what_else_was_queued():
    world = World(assets())
    world.play(world.spawn("lamp"), "other", queue=True)
    world.step(1)
    kept = world.emitters()[1]
    world.reload(assets(scripts={"burn": script(hooks.CreateParticle(emitter="fire", offset=(0, 5, 0)))}))
    world.step(0.1)
    assert world.emitters()[0] == kept and [each.anchor[1] for each in world.emitters()] == [0, 5]


def test_an_animation_that_the_host_began_takes_its_new_frames():
    def sliding(y, frames):
        return assets(animations={"slide": {"frames": [{"parts": [{"origin": [0, y, 0]}]}] * frames}})

    world = World(sliding(1, 60))
    entity = world.create(acecs.PartTransforms([(0, 0, 0)]))
    world.animate(entity, Clip("slide"))
    world.step(1.5)
    world.reload(sliding(2, 5))
    world.step(0.5)
    assert world.parts(entity).position.tolist() == [[0, 2, 0]]


def test_a_change_to_a_child_or_to_the_mesh_of_a_shape_is_noticed():
    def shaped(side, lifespan):
        fire = {"shape": "mesh", "shape_mesh": "plate", "velocity": [0, 0, 0], "rate": 500, "on_death": "pop"}
        return assets(fire, {"lifespan": lifespan}, meshes={"plate": {"size": side}})

    world = World(shaped(1, 0.1))
    world.create(Emitter("fire"))
    world.reload(shaped(10, 0.1))
    world.step(1)
    assert world.particles().position[:, 0].max() == approx(5, abs=0.3)
    world.reload(shaped(10, 2))
    world.step(3)
    assert world.particles().age.max() == approx(2, abs=0.1)


@each_way
def test_a_restore_brings_back_the_content_of_its_snapshot(start):
    def carry_on():
        world.play(entity, "burn")
        world.play_at("pop", (1, 0, 0))
        world.step(0.4)
        return snapshot(world).tolist(), world.events(), world.assets

    world = World(assets())
    entity = start(world)
    world.step(0.73)
    saved, first = world.snapshot(), carry_on()
    for rate in range(11, 15):
        world.reload(assets({"rate": rate, **FALLING}, FALLING))
        world.step(1)
    world.restore(saved)
    assert carry_on() == first
    check_tables(world)


def test_an_interrupted_reload_is_whole_or_not_begun():
    old, new = assets(), assets(FALLING, FALLING, period=0.09)
    for after in range(0, 10**6, 197):
        with World(old) as world:
            for start in LASTING.values():
                start(world)
            world.step(0.2)
            with interrupted(after, press_ctrl_c) as happened:
                world.reload(new)
            world.step(0.7)
            assert set(heights(world)) == {1 if world.assets is old else -1}
            assert len(set(world.particles().entity)) == len(LASTING)
            check_tables(world)
        if not happened:
            break


def test_old_definitions_go_even_if_events_are_never_read():
    world, sizes = World(assets()), []
    for start in LASTING.values():
        start(world)
    for number in range(30):
        more = {"meshes": {"m": {"size": 1 + number}}, "scripts": {"ding": script(hooks.Sound(wave=number + 1))}}
        world.reload(assets({"mesh": "m", "rate": 10 + number}, {"mesh": "m"}, **more))
        world.play_at("ding", (0, 0, 0))
        world.step(0.7)
        sizes.append(content_rows(world))
    assert max(sizes[15:]) <= max(sizes[:15])
    events = world.events()
    assert [each.wave for each in events if isinstance(each, acecs.SoundEvent)] == list(range(1, 31))
    assert {each.asset for each in events if isinstance(each, acecs.EmitterFinished)} == {"pop"}


def test_old_assets_stay_for_a_particle_or_a_snapshot_and_no_longer():
    world = World(assets(pop={"mesh": "m"}, meshes={"m": {"size": 3}}))
    old = weakref.ref(world.assets)
    world.play_at("pop", (0, 0, 0))
    saved = world.snapshot()
    world.reload(assets())
    world.step(0.1)
    assert world.mesh_sources[world.particles().mesh[0]].definition.size == (3, 3)
    world.step(40)
    assert "m" in world.meshes
    del saved
    world.step(0.1)
    gc.collect()
    assert "m" not in world.meshes and old() is None
    assert [each.asset for each in finished(world)] == ["pop"]
    check_empty(world)


def test_snapshots_that_replace_each_other_keep_nothing_for_long():
    world, saved, sizes = World(assets()), [], []
    world.create(Emitter("fire"))
    for rate in range(1, 40):
        world.reload(assets({"rate": rate}))
        saved = [*saved[-3:], world.snapshot()]
        world.step(0.1)
        sizes.append(content_rows(world))
    assert max(sizes[20:]) <= max(sizes[:20])
    world.restore(saved[0])
    assert world.emitters()[0].rate == approx(36)


def test_the_ground_of_unloaded_landblocks_goes_unless_a_snapshot_has_it(tmp_path):
    with acecs.load(*synthetic_dat.write_scenery(tmp_path / "p.dat", tmp_path / "c.dat", 5, 30)) as land:
        world, saved = World(land), None
        world.stream(0, surroundings=True)
        for block in land.ids("scene"):
            world.viewer = ((block >> 8) * 192 + 90, (block & 255) * 192 + 90, 0)
            run(world, 0.05)
            saved = saved or (world.snapshot(), [world.meshes[mesh] for mesh in world.parts().mesh])
            assert (
                sum(str(name).startswith("terrain") for name in world.meshes) <= 3
            )  # Its own, and those of the time of the snapshot.
        assert len(world.meshes) < 8
        world.restore(saved[0])
        assert [world.meshes[mesh] for mesh in world.parts().mesh] == saved[1]
        check_content(world)


def test_a_mesh_does_not_inherit_the_scrolling_of_the_one_whose_index_it_takes():
    world = World(assets(meshes={"a": {}}))
    entity = world.spawn("a")
    world.fire(entity, hooks.TextureVelocity(u_speed=0.3))
    world.step(1)
    world.despawn(entity)
    world.reload(assets(meshes={"b": {}}))
    world.reload(assets(meshes={"c": {}}))
    world.spawn("c")
    world.step(1)
    assert not world.uv_offsets().any()
