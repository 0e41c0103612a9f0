"""A pool's blocks, as particles of several definitions come and go in no order."""

import numpy as np
from pytest import approx

from acecs import Emitter, Transform
from acecs.jit import BLOCK
from tests.invariants import check_tables
from tests.kit import make_world, run


def blocks_in_use(world):
    return sum(pool.blocks.count for pool in world._state.pools.members if pool.count)


def test_each_particle_keeps_its_own_values_however_others_die_round_it():
    emitters = {
        f"e{speed}": {"rate": 900, "lifespan": 1, "lifespan_jitter": 0.9, "velocity": [speed, 0, 0], "spin": speed}
        for speed in (1, 2, 3)
    }
    world = make_world(emitters=emitters)
    entities = {world.create(Transform((0, y, 0)), Emitter(f"e{y % 3 + 1}")): y for y in range(6)}
    for frame in range(150):
        world.step(1 / 60)
        if frame == 100:
            world.despawn(next(iter(entities)))
        check_tables(world)
        found = world.particles()
        rows = np.array([entities[each] for each in found.entity.tolist()])
        assert found.position == approx(np.column_stack([(rows % 3 + 1) * found.age, rows, 0 * rows]), abs=1e-4)
    assert blocks_in_use(world) <= 1.25 * len(found) / BLOCK + 3


def test_the_few_survivors_of_a_crowd_are_gathered_into_few_blocks():
    world = make_world(emitters={"it": {"rate": 300, "lifespan": 100}})
    entities = [world.create(Emitter("it")) for _ in range(100)]
    run(world, 1)
    world.despawn_many(entities[1:])
    run(world, 0.1)
    check_tables(world)
    assert (world.stats.particles, blocks_in_use(world)) == (330, 3)
