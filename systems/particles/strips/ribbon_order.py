"""Puts the particles of each ribbon in order of birth, and the ribbons into jobs."""

from acecs.components import limits
from acecs.components.tables.particles import Pool
from acecs.components.tables.state import State
from acecs.components.tables.strips import StripWork
from acecs.jit import BLOCK, append, inline, try_reserve, u64
from acecs.jit.packing import bit_length
from acecs.systems.core.jobs import add_job
from acecs.systems.core.rng import branch
from acecs.systems.emitters.blocks import rows_of_block
from acecs.systems.particles.evaluation import evaluate_forms, forget_definition, open_block
from acecs.systems.particles.features.ribbon import links

_NONE = -1
_JOB_SIZE = 1024  # Particles.


@inline
def _ribbon_of(work: StripWork, owner: int, parent: u64, number: int) -> int:
    """Find or add it. The size of the hash table is a power of two."""
    mask = work.lookup.count - 1
    slot = int(branch(parent, owner) & mask)
    while work.lookup[slot] != _NONE:
        ribbon = work.ribbons[work.lookup[slot]]
        if ribbon.owner == owner and ribbon.parent == parent:
            return work.lookup[slot]
        slot = (slot + 1) & mask
    row = work.lookup[slot] = append(work.ribbons)
    ribbon = work.ribbons[row]
    ribbon.owner, ribbon.parent, ribbon.oldest, ribbon.newest = owner, parent, number, number
    return row


@inline
def _find_ribbons(work: StripWork, pool: Pool) -> bool:
    size = 1 << bit_length(pool.count + pool.count // 2)
    if not (try_reserve(work.lookup, size) and try_reserve(work.members, pool.blocks.count * BLOCK)):
        return False
    work.lookup.count = size
    for slot in range(size):
        work.lookup[slot] = _NONE
    for block in range(pool.blocks.count):
        for index in rows_of_block(pool, block):
            link = links(pool)[index]
            row = work.members[index] = _ribbon_of(work, pool.owners[index], link.parent, link.number)
            ribbon = work.ribbons[row]
            ribbon.oldest, ribbon.newest = min(ribbon.oldest, link.number), max(ribbon.newest, link.number)
    return True


@inline
def _lay_out(work: StripWork, first_ribbon: int) -> bool:
    """Give each ribbon a slot for every birth from its newest particle's to its oldest's. False if they do not fit."""
    total, longest = work.slots.count, work.longest
    for row in range(first_ribbon, work.ribbons.count):
        ribbon = work.ribbons[row]
        ribbon.first, births = total, ribbon.newest - ribbon.oldest + 1
        total, longest = total + births, max(longest, births + 2)
    if total > limits.PARTICLES or not try_reserve(work.slots, total):
        return False
    for slot in range(work.slots.count, total):
        work.slots[slot].index = _NONE
    work.slots.count, work.longest = total, longest
    return True


@inline
def _fill_slots(state: State, pool: Pool, work: StripWork) -> None:
    block = work.block
    forget_definition(block)
    for number in range(pool.blocks.count):
        open_block(block, pool, number)
        evaluate_forms(state, pool, block)
        own, particles = links(pool)[block.first], pool.particles[block.first]
        for i in range(block.count):
            ribbon = work.ribbons[work.members[block.first + i]]
            slot = work.slots[ribbon.first + ribbon.newest - own[i].number]
            slot.position, slot.strand = block.rows[i].position, own[i].strand
            slot.index = block.first + i if block.work[i].fraction < 1 else _NONE
            slot.born, slot.per_life = particles[i].born, particles[i].per_life


@inline
def _add_jobs(state: State, work: StripWork, pool_number: int, start: int) -> None:
    """Those of one job have one definition and one mesh."""
    ribbons = work.ribbons
    for row in range(start + 1, ribbons.count):
        is_other = state.emitters[ribbons[row].owner].kind != state.emitters[ribbons[start].owner].kind
        if is_other or ribbons[row].first - ribbons[start].first >= _JOB_SIZE:
            add_job(work.jobs, pool_number, start, row, 0)
            start = row
    add_job(work.jobs, pool_number, start, ribbons.count, 0)


@inline
def plan_ribbons(state: State, pool_number: int) -> bool:
    """False if there is no room for them."""
    work, pool = state.scratch.strip_work, state.pools[pool_number]
    first_ribbon = work.ribbons.count
    if not (_find_ribbons(work, pool) and _lay_out(work, first_ribbon)):
        return False
    _fill_slots(state, pool, work)
    _add_jobs(state, work, pool_number, first_ribbon)
    return True
