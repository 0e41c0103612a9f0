"""Plain emitters and the host's calls do what users of other engines expect."""

import numpy as np
import pytest
from pytest import approx

import acecs
from acecs import ContentError, Emitter, Pack, Transform, hooks
from tests.invariants import check_tables
from tests.kit import QUARTER_TURN, make_world, run

STILL = {"burst": 1, "lifespan": 100}
EAST = STILL | {"velocity": [1, 0, 0]}


def one(world):
    (position,) = world.particles().position
    return position


def test_followers_turn_and_scale_with_their_owner():
    world = make_world(emitters={"it": EAST | {"follow": True}})
    frame = Transform()
    world.create(frame, Emitter("it"))
    world.step(2)
    frame.position, frame.rotation, frame.scale = (10, 0, 0), 90, 3
    assert one(world) == approx((10, 6, 0), abs=1e-4)
    assert world.particles().scale == approx([3])


def test_a_fixed_mesh_is_born_at_its_owners_angle_and_keeps_it():
    world = make_world(emitters={"it": STILL | {"mesh": "card"}}, meshes={"card": {"facing": "fixed"}})
    entity = world.create(Transform(rotation=90), Emitter("it"))
    world.step(0.1)
    world.move(entity, (0, 0, 0), 0)
    world.step(0.1)
    assert world.particles().rotation[0] == approx(QUARTER_TURN, abs=1e-6)


def test_an_owners_scale_sizes_the_whole_effect():
    world = make_world(emitters={"it": EAST})
    world.create(Transform(scale=2), Emitter("it", offset=(0, 0, 1)))
    world.step(1)
    assert one(world) == approx((2, 0, 2)) and world.particles().scale == approx([2])


def test_births_between_frames_lie_on_the_arc_of_a_swing():
    world = make_world(emitters={"it": {"rate": 600, "lifespan": 1}})
    sword = world.create(Transform(), Emitter("it", offset=(2, 0, 0)))
    world.step(1 / 30)
    world.move(sword, (0, 0, 0), 120)
    world.step(1 / 30)
    x, y, _ = world.particles().position.T
    assert np.hypot(x, y) == approx(2, abs=1e-3)
    assert np.histogram(np.degrees(np.arctan2(y, x)), [3, 33, 63, 93])[0].tolist() == [5, 5, 5]


def test_an_entity_placed_before_its_first_step_leaves_no_streak():
    world = make_world(emitters={"it": {"rate": 600, "lifespan": 1}})
    world.move(world.create(Emitter("it")), (50, 0, 0))
    world.step(0.1)
    assert world.particles().position[:, 0] == approx(50)


def test_plays_start_at_once_however_slowly_time_runs():
    world = make_world(scripts={"bang": [hooks.CreateParticle(emitter="burst")]})
    world.step(0.001)
    world.play_at("bang", (0, 0, 0))
    world.play(world.create(Transform()), "bang")
    world.step(0.001)
    assert world.particles().age == approx([0.001] * 20, abs=1e-6)


def test_a_loop_is_at_full_density_when_first_seen():
    world = make_world(emitters={"it": {"rate": 50, "lifespan": 2}})
    world.viewer = (0, 0, 0)
    world.create(Transform((500, 0, 0)), Emitter("it"))
    world.step(10)
    assert world.stats.particles == 0
    world.viewer = (500, 0, 0)
    world.step(1 / 15)
    assert world.stats.particles == approx(100, abs=2)


def test_a_trail_beside_the_viewer_stays_when_its_emitter_has_left_range():
    world = make_world(emitters={"it": {"spacing": 1, "lifespan": 10}})
    world.viewer = (0, 0, 0)
    rocket = world.create(Transform(), Emitter("it"))
    world.step(0.01)
    for step in range(1, 61):
        world.move(rocket, (step * 2.5, 0, 0))
        world.step(1 / 30)
    assert (world.particles().position[:, 0] < 20.5).sum() == approx(20, abs=1)


@pytest.mark.parametrize("birthrate", [0.0, 0.09])
def test_rate_multiplies_a_retail_emitters_particles(birthrate):
    emitter = {"retail": {"birthrate": birthrate, "max_particles": 8, "lifespan": 2}}
    counts = []
    for rate in (1, 2):
        world = make_world(emitters={"it": emitter})
        world.create(Emitter("it", rate=rate))
        run(world, 1.5)
        counts.append(world.stats.particles)
    assert counts == [8, 16]


@pytest.mark.parametrize(("up", "rise"), [("y", 100), ("-y", -100)])
def test_up_is_up_on_either_kind_of_screen(up, rise):
    world = make_world(emitters={"it": STILL | {"velocity": [2, 0, 1]}}, up=up, units_per_meter=100)
    world.play_at("it", (400, 300))
    world.step(1)
    assert one(world) == approx((600, 300 + rise, 0), abs=1e-3)


@pytest.mark.parametrize("up", ["z", "y", "-y"])
def test_one_number_turns_x_towards_y_in_every_call(up):
    world = make_world(emitters={"it": EAST}, setups={"gun": {"default_script": "it"}}, up=up)
    world.play_at("it", (0, 0), 90)
    world.create(Transform((0, 0), 90), Emitter("it"))
    turned, child = [world.create(Transform()) for _ in range(4)], world.create(Transform())
    world.move_many(turned, (0, 0), [90] * 4)
    world.attach(child, world.create(Transform()), rotation=90)
    for entity in (*turned, child):
        world.emit(entity, "it")
    world.step(1)
    assert world.particles().position == approx(np.tile((0, 1, 0), (7, 1)), abs=1e-5)


def test_a_mirror_image_is_the_same_particles_with_x_reversed():
    emitter = {"burst": 30, "velocity": [3, 1, 2], "spread": 40, "radius": 1, "acceleration": [1, 0, -2], "lifespan": 9}
    found = []
    for mirror in (False, True):
        script = [hooks.CreateParticle(emitter="it", offset=(1, 0, 0))]
        world = make_world(emitters={"it": emitter}, scripts={"shot": script})
        world.play(world.create(Transform(), guid=1), "shot", mirror=mirror)
        world.step(1)
        found.append(world.particles())
    assert found[1].position == approx(found[0].position * (-1, 1, 1), abs=1e-5)
    assert (found[0].width == 1).all() and (found[1].width == -1).all()


def test_tint_reaches_live_particles_and_size_the_next_ones():
    world = make_world(emitters={"it": {"rate": 1, "lifespan": 100}})
    handle = world.emit(world.create(Transform()), "it")
    world.step(1.5)
    before = world.stats.particles
    handle.tint, handle.size = (1, 0, 0.5), 3
    world.step(1)
    found = world.particles()
    assert found.color == approx(np.tile((1, 0, 0.5), (before + 1, 1)))
    assert found.scale[np.argsort(found.age)] == approx([3] + [1] * before)
    check_tables(world)


def test_reload_restarts_lasting_effects_with_the_new_definitions():
    def assets(height):
        emitter = {"rate": 10, "lifespan": 0.5, "velocity": [0, 0, height]}
        return acecs.load(Pack(emitters={"it": emitter}, setups={"lamp": {"default_script": "it"}}))

    world = acecs.World(assets(1))
    entities = [world.spawn("lamp"), world.create(Emitter("it")), world.play_at("it", (0, 0, 0))]
    world.step(1)
    world.reload(assets(-1))
    world.step(1)
    found = world.particles()
    assert set(found.entity) == set(entities) and len(found) == approx(15, abs=3)
    assert found.position[:, 2] == approx(-found.age, abs=1e-5)
    check_tables(world)


@pytest.mark.parametrize("at_first", [False, True])
def test_reload_brings_back_effects_whose_content_was_missing(at_first):
    good = acecs.load(Pack(emitters={"it": {"rate": 10, "lifespan": 0.5}}, setups={"lamp": {"default_script": "it"}}))
    bad = acecs.load(Pack())
    world = acecs.World(bad if at_first else good)
    entities = [world.spawn("lamp"), world.create(Emitter("it")), world.create(acecs.DefaultScript("it"))]
    for assets in bad, bad, good, good:
        world.step(1)
        world.reload(assets)
    world.step(1)
    owners = world.particles().entity
    assert [(owners == each).sum() for each in entities] == approx([5, 5, 5], abs=1)
    check_tables(world)


def test_reload_does_not_repeat_a_burst_that_has_finished():
    world = make_world(emitters={"pop": {"burst": 5, "rate": 0, "lifespan": 0.5}})
    world.create(Emitter("pop"))
    world.step(1)
    for _ in range(3):
        world.reload(world.assets)
        world.step(0.1)
        assert len(world.particles()) == 0


def test_reload_gives_each_entity_the_placement_that_it_asked_for():
    def assets(placements):
        return acecs.load(Pack(setups={"arm": {"parts": [{}], "placements": placements}}))

    world = acecs.World(assets({}))
    entities = [world.spawn("arm", placement=number) for number in (1, 2)]
    world.reload(assets({number: [{"origin": [number, 0, 0]}] for number in (1, 2)}))
    assert [world.get(each, acecs.PartTransforms).origins[0][0] for each in entities] == [1, 2]


def test_quality_multiplies_plain_births_and_leaves_retail_alone():
    retail = {"retail": {"max_particles": 7, "initial_particles": 7, "lifespan": 9}}
    world = make_world(emitters={"it": {"rate": 100, "burst": 40, "lifespan": 9}, "retail": retail})
    world.quality = 0.25
    plain, other = world.create(Emitter("it")), world.create(Emitter("retail"))
    world.step(2)
    owners = world.particles().entity
    assert (owners == plain).sum() == approx(60, abs=1) and (owners == other).sum() == 7


@pytest.mark.parametrize(("emitter", "part", "cause"), [("absent", -1, "absent"), ("dot", 3, "part")])
def test_strict_raises_what_would_be_counted(emitter, part, cause):
    world = make_world(strict=True)
    with pytest.raises(ContentError, match=cause):
        world.emit(world.create(Transform()), emitter, part=part)
    world.step(0.1)
    check_tables(world)


def test_at_the_budget_all_effects_are_thinned_alike():
    world = make_world(emitters={"it": {"rate": 500, "lifespan": 1}}, max_particles=1000)
    entities = [world.create(Transform((x, 0, 0)), Emitter("it")) for x in range(8)]
    run(world, 6)
    counts = [(world.particles().entity == entity).sum() for entity in entities]
    assert 800 < sum(counts) <= 1000 and min(counts) > 0.7 * max(counts)
