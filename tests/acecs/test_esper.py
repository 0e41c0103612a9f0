import gc
import weakref

import esper
import pytest
from pytest import approx

from acecs import DefaultScript, Emitter, EntityError, PartTransforms, Setup, Transform
from tests.kit import make_world, run, snapshot


class Velocity:
    x = 6.0


class Movement(esper.Processor):
    def process(self, dt, *_):
        for _, (transform, velocity) in esper.get_components(Transform, Velocity):
            transform.position = (transform.position[0] + velocity.x * dt, 0, 0)


@pytest.fixture
def world():
    esper.switch_world("game")
    with make_world(esper_world="game", setups={"lamp": Setup(default_script="stream")}) as joined:
        yield joined
    esper.switch_world("default")
    esper.delete_world("game")


def test_two_worlds_touch_neither_each_other_nor_the_hosts_context():
    hosts = list(esper.get_entities())
    alone, first, second = make_world(), make_world(), make_world()
    for each in (alone, first):
        each.create(Emitter("stream"))
    for _ in range(30):
        second.play_at("burst", (0, 0, 0))
        for each in (alone, first, second):
            each.step(1 / 60)
    second.close()
    assert snapshot(first).tolist() == snapshot(alone).tolist()
    assert (esper.current_world, list(esper.get_entities())) == ("default", hosts)


def test_a_forgotten_world_frees_its_context_and_its_tables():
    gc.collect()
    contexts = esper.list_worlds()
    forgotten = make_world()
    forgotten.create(Emitter("stream"))
    table = weakref.ref(forgotten._state.emitters.array)
    del forgotten
    gc.collect()
    assert (esper.list_worlds(), table()) == (contexts, None)


def test_plain_esper_calls_make_effects_and_our_step_follows_the_hosts_processors(world):
    esper.add_processor(Movement(), priority=-5)
    entity = esper.create_entity(Transform(), PartTransforms([(0, 0, 1)]), Emitter("halo", part=0), Velocity())
    for _ in range(30):
        esper.process(1 / 60, "the host's own argument")
    assert world.time == approx(0.5)
    assert world.particles().position.tolist() == [approx([3, 0, 1])] * 5
    assert [each.live for each in esper.component_for_entity(entity, Emitter)] == [5]


@pytest.mark.parametrize("immediate", [True, False])
@pytest.mark.parametrize("stepper", ["esper", "world"])
def test_deleting_through_esper_leaks_nothing_though_the_host_keeps_the_components(world, immediate, stepper):
    kept = []
    for _ in range(50):
        kept.append((Transform(), DefaultScript("stream")))
        entity = esper.create_entity(*kept[-1])
        for _ in range(2):
            esper.process(0.1) if stepper == "esper" else world.step(0.1)
            if esper.entity_exists(entity):
                assert world.stats.particles > 0
                esper.delete_entity(entity, immediate)
    assert (world.stats.entities, world.stats.emitters, world.stats.particles) == (0, 0, 0)
    assert world._state.objects.count == world._state.emitters.count == 2


def test_components_can_be_added_replaced_and_removed_through_esper(world):
    entity = world.spawn("lamp")
    esper.add_component(entity, Emitter("dot"))
    esper.add_component(entity, Transform((5, 0, 0)))
    assert [(each.asset, each.anchor) for each in world.emitters(entity)] == [("dot", (5, 0, 0))]
    esper.remove_component(entity, Emitter)
    esper.remove_component(entity, DefaultScript)
    run(world, 0.2)
    assert world.emitters(entity) == []


def test_a_lingering_trail_outlives_an_entity_deleted_through_esper(world):
    entity = esper.create_entity(Emitter("stream", linger=True))
    esper.process(0.5)
    esper.delete_entity(entity)
    esper.process(0.1)
    assert (world.stats.entities, world.stats.particles) == (0, 10)


def test_one_component_on_two_entities_gives_each_its_own(world):
    shared = Emitter("dot")
    for x in (1, 2):
        esper.create_entity(Transform((x, 0, 0)), shared)
    assert sorted(world.particles().position[:, 0]) == [1, 2]


def test_despawning_what_esper_is_about_to_delete_does_not_break_process(world):
    entity = world.spawn("lamp")
    esper.delete_entity(entity)
    world.despawn(entity)
    esper.process(0.1)
    assert world.stats.entities == 0


def test_unrelated_entities_cost_a_step_no_query(world, monkeypatch):
    world.spawn("lamp")
    for name in ("get_component", "get_components", "try_component", "switch_world"):
        monkeypatch.setattr(esper, name, None)
    for _ in range(5):
        esper.delete_entity(esper.create_entity(Velocity()))
        esper.process(0.1)
    assert world.stats.particles == 10
    monkeypatch.undo()


def test_the_hosts_dead_ids_are_harmless_and_unissued_ones_are_not(world):
    gone = esper.create_entity(Velocity())
    esper.delete_entity(gone, immediate=True)
    world.despawn(gone)
    with pytest.raises(EntityError, match="never been"):
        world.despawn(gone + 50)


def test_clearing_the_database_starts_afresh(world):
    world.add(world.spawn("lamp", guid=8), Emitter("stream", linger=True))
    run(world, 0.2)
    esper.clear_database()
    reused = esper.create_entity(Emitter("dot"))
    esper.process(0.1)
    assert (reused, world.entity(8), [each.asset for each in world.emitters()]) == (1, None, ["dot"])
    assert world.events() == []


def test_a_world_joined_to_another_context_leaves_the_current_one_alone(world):
    esper.switch_world("default")
    entity = world.spawn("lamp")
    run(world, 0.2)
    assert (esper.current_world, entity in world, esper.get_component(Transform)) == ("default", True, [])


def test_closing_leaves_the_hosts_entities_and_lets_another_world_join(world):
    with pytest.raises(ValueError, match="another World"):
        make_world(esper_world="game")
    ours, hosts = world.spawn("lamp"), esper.create_entity(Transform((1, 0, 0)), Emitter("dot"))
    esper.process(0.1)
    world.close()
    esper.process(0.1)
    assert (esper.entity_exists(ours), esper.entity_exists(hosts)) == (False, True)
    with make_world(esper_world="game") as successor:
        assert successor.particles().position.tolist() == [[1, 0, 0]]


def test_a_component_can_pass_from_one_entity_to_another(world):
    first, second = (esper.create_entity(Transform((x, 0, 0)), Emitter("halo")) for x in (1, 2))
    esper.process(0.2)
    passed = esper.remove_component(second, Transform)
    esper.add_component(first, passed)
    esper.process(0)
    passed.position = (7, 0, 0)
    assert [(each.entity, each.anchor) for each in world.emitters()] == [(first, (7, 0, 0))]


def test_an_entity_that_esper_is_about_to_delete_is_already_gone(world):
    entity = world.spawn("lamp", guid=4)
    esper.delete_entity(entity)
    assert world.entity(4) is None
    with pytest.raises(EntityError):
        world.move(entity, (0, 0, 0))


def test_query_follows_what_espers_own_calls_make_and_delete(world):
    first = esper.create_entity(Transform(), Velocity())
    assert [entity for entity, _ in world.query(Velocity)] == [first]
    second = esper.create_entity(Velocity())
    assert [entity for entity, _ in world.query(Velocity)] == [first, second]
    esper.delete_entity(first)
    assert [entity for entity, _ in world.query(Velocity)] == [second]
