"""The built-in pack holds what it promises, and its generated files are what the tools make."""

import math
import re
import tomllib

import numpy as np
import pytest
from PIL import Image

from acecs import BUILTIN, Emitter, Motion, Transform, World, hooks, load
from acecs.assets import KINDS
from acecs.assets.builtin_pack import GENERATED, builtin_names
from acecs.assets.definitions.references import references
from acecs.assets.generators import build_pack
from acecs.assets.packs.pack import DEFINITION_TYPES

OBJECTS = ("portal", "fireplace", "chimney", "torch", "fountain", "caster", "fireflies", "birds")
FOR_ANY_GAME = ("torch", "rocket_trail", "explosion", "smoke", "embers", "flame", "sparks")
ARM, HAND = 2, (0, 0, -0.62)


@pytest.fixture(scope="module")
def assets():
    return load()


@pytest.fixture
def world(assets):
    with World(assets) as world:
        yield world
        stats = world.stats
        assert (stats.missing, stats.misplaced, stats.cut, stats.dropped) == (0, 0, 0, 0)


def motion_emitter(motion):
    return "motion_" + re.sub(r"(?<=[a-z])(?=[A-Z])", "_", motion.name).lower()


def hand_of(world, caster):
    parts = world.parts(caster)
    w, *axis = parts.rotation[ARM]
    twice = 2 * np.cross(axis, HAND)
    return parts.position[ARM] + HAND + w * twice + np.cross(axis, twice)


def test_every_reference_is_a_name_so_loading_has_checked_it(assets):
    targets = [
        target
        for kind in DEFINITION_TYPES
        for id in assets.ids(kind)
        for _, target, _ in references(assets.definition(kind, id), ())
    ]
    assert targets
    assert all(isinstance(target, str) for target in targets)


def test_no_file_replaces_an_entry_of_another(assets):
    for kind in DEFINITION_TYPES:
        ids = [id for source in assets.sources for id in source.ids(kind)]
        assert len(ids) == len(set(ids))


def test_the_quick_list_of_names_is_complete(assets):
    assert builtin_names() == {(kind, id) for kind in KINDS for id in assets.ids(kind)}


def test_the_pack_is_small():
    assert sum(path.stat().st_size for path in BUILTIN.rglob("*") if path.is_file()) < 1_000_000


def test_the_village_holds_every_object_and_stays_light(assets, world):
    assert set(OBJECTS) <= {static.setup for static in assets.definition("scene", "village").statics}
    world.load_landblock("village")
    world.step(12)
    assert 500 < world.stats.particles < 2500


@pytest.mark.parametrize("name", OBJECTS)
def test_each_object_keeps_playing(world, name):
    world.spawn(name)
    world.step(20)
    assert world.stats.particles


@pytest.mark.parametrize("name", FOR_ANY_GAME)
def test_game_effects_play_on_a_bare_entity_and_at_a_place(world, name):
    entity = world.create(Transform((10, 0, 0)))
    assert world.play(entity, name)
    placed = world.play_at(name, (-10, 0, 0))
    world.step(0.3)
    particles = world.particles()
    for owner, x in ((entity, 10), (placed, -10)):
        assert np.linalg.norm(particles.position[particles.entity == owner].mean(axis=0) - (x, 0, 0)) < 1


@pytest.mark.parametrize("name", ["torch", "rocket_trail", "explosion"])
def test_game_effects_spread_over_the_screen_of_a_2d_game(assets, name):
    with World(assets, up="y", units_per_meter=100) as world:
        world.play_at(name, (400, 300))
        world.step(0.6)
        assert (np.ptp(world.particles().position[:, :2], axis=0) > 3).all()


def test_the_explosion_ends_and_leaves_nothing(world):
    entity = world.play_at("explosion", (0, 0, 0))
    world.step(0.5)
    assert world.stats.particles > 50
    world.step(2)
    assert entity not in world
    assert world.stats.particles == 0


def test_the_rocket_trail_has_no_gaps_and_outlives_its_rocket(world):
    rocket = world.create(Transform(), Emitter("rocket_trail", linger=True))
    for frame in range(1, 31):
        world.move(rocket, (frame / 3, 0, 0))
        world.step(1 / 60)
    world.despawn(rocket)
    world.step(0.1)
    along = np.sort(world.particles().position[:, 0])
    assert np.ptp(along) > 9
    assert np.diff(along).max() < 0.6
    world.step(2)
    assert world.stats.particles == 0


def test_the_portal_has_ten_staggered_hooks_in_ten_places(assets, world):
    script = assets.definition("script", "portal").hooks
    assert [type(hook) for hook in script] == [hooks.CreateParticle] * 10
    assert len({hook.time for hook in script}) == len({hook.part for hook in script}) == 10
    portal = world.spawn("portal")
    world.step(1.5)
    assert len({tuple(np.round(emitter.anchor, 1)) for emitter in world.emitters(portal)}) == 10


def test_the_swirl_rises_within_the_arch(world):
    portal = world.spawn("portal")
    world.step(6)
    for emitter in world.emitters(portal):
        if emitter.asset != "portal_swirl":
            emitter.destroy()
    particles, stones = world.particles(), world.parts(portal).position
    x, y, z = particles.position[particles.age.argsort()].T
    assert (np.diff(z) > 0).all()
    assert z[0] < 1.2
    assert 2.4 < z[-1] < stones[:, 2].max()
    assert np.hypot(x, y).max() < stones[:, 0].max() / 2


def test_the_fire_burns_within_the_hearth(world):
    world.spawn("fireplace")
    world.step(3)
    particles = world.particles()
    flames = particles.position[particles.mesh == world.meshes.index("flame")]
    assert len(flames) > 10
    assert ((flames > (-0.8, -0.8, 0.1)) & (flames < (0.8, 0, 1.45))).all()


def test_smoke_leaves_the_top_of_the_chimney(world):
    world.spawn("chimney")
    world.step(8)
    heights = world.particles().position[:, 2]
    assert 2 < heights.min() < 2.4
    assert heights.max() > 4


def test_the_spell_follows_the_raised_hand_on_every_lap(world):
    caster = world.spawn("caster")
    for _ in range(2):
        heights = []
        for _ in range(135):
            world.step(1 / 30)
            hand = hand_of(world, caster)
            for emitter in world.emitters(caster):
                if emitter.part == ARM and not emitter.stopped:
                    assert math.dist(emitter.anchor, hand) < 0.3
                    heights.append(hand[2])
        assert min(heights) < 1
        assert max(heights) > 1.8


def test_every_hook_of_the_cast_fires(assets, world):
    frames = assets.definition("animation", "cast").frames
    caster, seen = world.spawn("caster"), set()
    for _ in frames:
        world.step(1 / 30)
        seen |= {emitter.asset for emitter in world.emitters(caster)}
    assert seen == {hook.emitter for frame in frames for hook in frame.hooks}


@pytest.mark.parametrize("kind", ["Create", "Fizzle", "LevelUp", "Hidden", "UnHide"])
def test_the_person_table_plays_a_finite_effect(world, kind):
    caster = world.spawn("caster")
    world.animate(caster)
    assert world.play_type(caster, kind)
    world.step(0.3)
    assert world.stats.particles
    world.step(3)
    assert world.stats.emitters == 0


def test_a_person_fades_out_and_back_in(world):
    caster = world.spawn("caster")
    world.set_state(caster, hidden=True)
    world.step(1)
    assert (world.parts(caster).translucency == 1).all()
    world.set_state(caster, hidden=False)
    world.step(1)
    assert (world.parts(caster).translucency == 0).all()


@pytest.mark.parametrize("motion", Motion)
def test_each_motion_law_has_an_emitter(assets, world, motion):
    assert assets.emitter(motion_emitter(motion)).retail.particle_type == motion
    world.play_at(motion_emitter(motion), (0, 0, 0))
    world.step(1)
    assert np.ptp(world.particles().position, axis=0).max() > 0.5


def test_the_textures_are_what_the_tools_draw():
    drawn = build_pack.textures()
    assert {GENERATED / name for name in drawn} == set((GENERATED / "textures").iterdir())
    for name, picture in drawn.items():
        with Image.open(GENERATED / name) as committed:
            assert (committed.mode, committed.size) == (picture.mode, picture.size), name
            assert np.abs(np.asarray(committed, int) - np.asarray(picture, int)).mean() < 0.05, name


def test_the_generated_packs_are_what_the_tools_write():
    for name, text in build_pack.packs().items():
        committed = (GENERATED / name).read_text(encoding="utf-8")
        assert committed.startswith("# Written by assets/generators/build_pack.py")
        assert tomllib.loads(committed) == tomllib.loads(text), name
