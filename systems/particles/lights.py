"""Gathers the lights that particles carry, with those of Setups."""

from acecs.components.tables.evaluation import Block
from acecs.components.tables.particles import Pool
from acecs.components.tables.state import State
from acecs.jit import append, inline, kernel
from acecs.systems.objects.lights import add_setup_lights
from acecs.systems.particles.evaluation import evaluate_colors, evaluate_forms, forget_definition, open_block
from acecs.systems.particles.features import light

_SHINES = light.FEATURE.bit


@inline
def _add_block(state: State, pool: Pool, block: Block) -> None:
    params = light.parameters(state)[block.params]
    for i in range(block.count):
        particle = block.rows[i]
        intensity, radius = params.intensity * particle.opacity, params.radius * abs(particle.scale)
        if intensity > 0 and radius > 0:
            row = append(state.scratch.lights)
            added = state.scratch.lights[row]
            added.position = state.groups[pool.groups[block.first + i]].home + particle.position
            added.color, added.intensity, added.radius = params.color * particle.color, intensity, radius
            added.entity = state.objects[state.emitters[pool.owners[block.first + i]].object].entity


@inline
def _add_pool(state: State, pool: Pool, block: Block) -> None:
    forget_definition(block)
    for number in range(pool.blocks.count):
        open_block(block, pool, number)
        if block.count:
            evaluate_forms(state, pool, block)
            evaluate_colors(state, pool, block)
            _add_block(state, pool, block)


@kernel
def gather_lights(state: State, block: Block) -> None:
    """Fill `scratch.lights`. The block is only for working in."""
    state.scratch.lights.count, pools = 0, state.content.pools_in_range
    add_setup_lights(state)
    for place in range(pools.count):
        pool = state.pools[pools[place]]
        if pool.count and pool.features & _SHINES:
            _add_pool(state, pool, block)
