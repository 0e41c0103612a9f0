"""Whatever the readers accept can be played: the frame goes on, and the tables stay whole."""

import math
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import acecs
from acecs import Clip, Collider, ContentError, DefaultScript, Force, Pack, Sky, Transform, World
from acecs.assets.dat.land_records import REGION_ID
from acecs.bench.synthetic_dat import write_dat
from tests.assets.land_samples import all_records
from tests.assets.samples import PORTAL, records_of
from tests.invariants import check_empty, check_tables
from tests.live import LIVE_PORTAL
from tests.mutations import EDITS, QUICK, WORDS, WRITTEN, mutated, places, value_at, with_value

EXTREMES = st.sampled_from([0, 1e-320, 1e-9, -1e-9, 1, -1, 180, 1023, 1e6, -1e6, 10**7, 1e9, 2**31 - 1, math.pi])


def numbers_in(pack):
    return [place for place in places(pack) if type(value_at(pack, place)) in (int, float)]


def play_everything(assets):
    with World(assets, max_particles=20_000) as world:
        entities = [world.spawn(id) for id in assets.ids("setup")]
        entities += [
            world.create(Transform(), DefaultScript(id)) for id in assets.ids("script") + assets.ids("emitter")
        ]
        world.create(Transform((0, 0, -1)), Collider.plane(), Force.attractor(5, 20))
        for entity in entities:
            world.set_state(entity, target=(3, 1, 2), root_motion=True)
            if script := world.get(entity, DefaultScript):
                script.refire_after = 1
        for entity, animation in zip(entities, assets.ids("animation"), strict=False):
            world.animate(entity, Clip(animation, rate=-70), animation)
        for entity, table in zip(entities, assets.ids("script_table"), strict=False):
            world.set_state(entity, script_table=table, default_play=(4, 1), hidden=True)
        for number, dt in enumerate((0.01, 0.3, 1.0, 2.0)):
            world.move_many(entities, (number * 7, 0, 0))
            world.viewer = (0, 150 * (number % 2), 0)
            world.step(dt)
            assert len(world.buffers().instances) <= len(world.particles()) == world.stats.particles
            world.parts(), world.events(), world.strips(), world.lights()
        check_tables(world)
        world.despawn_many(entity for entity, _ in world.query(Transform))
        check_empty(world)


@settings(QUICK, max_examples=10)
@given(st.dictionaries(st.sampled_from(list(records_of(PORTAL))), EDITS, min_size=50))
def test_mutated_records_play(tmp_path_factory, edits):
    records = {id: mutated(data, edits.get(id, [])) for id, data in records_of(PORTAL).items()}
    with acecs.load(write_dat(tmp_path_factory.mktemp("dat") / "p.dat", records)) as assets:
        play_everything(assets)


@pytest.mark.parametrize("folder", WRITTEN, ids=lambda folder: folder.name)
@settings(QUICK, max_examples=15)
@given(st.data())
def test_packs_with_extreme_numbers_play(folder, data):
    accepted = WRITTEN[folder]
    changes = data.draw(st.lists(st.tuples(st.sampled_from(numbers_in(accepted)), EXTREMES), min_size=10, max_size=20))
    assets = acecs.load(Pack(**accepted, folder=folder))
    for place, value in changes:
        sections = with_value(accepted, place, value)
        with suppress(ContentError):
            assets, accepted = acecs.load(Pack(**sections, folder=folder)), sections
    play_everything(assets)


def show_every_sky(assets):
    with World(assets) as world:
        sky = Sky(world)
        for server_time in range(0, 200_000, 9001):
            sky.update(server_time)
            world.step(0.05)
            assert all(map(math.isfinite, [*sky.ambient, *sky.background, *world.parts().rotation.flat]))
        check_tables(world)


@settings(QUICK, max_examples=30)
@given(st.lists(st.tuples(st.floats(0, 1), WORDS.map(bytes.fromhex).filter(len)), min_size=1, max_size=5))
def test_a_mutated_sky_shows(tmp_path_factory, edits):
    region = {REGION_ID: mutated(all_records(LIVE_PORTAL)[REGION_ID], edits)}
    with (
        suppress(ContentError),
        acecs.load(LIVE_PORTAL, write_dat(tmp_path_factory.mktemp("dat") / "p.dat", region)) as assets,
    ):
        show_every_sky(assets)
