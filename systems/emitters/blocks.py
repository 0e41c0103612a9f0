"""A pool's blocks: finding a row for a particle, moving particles, and closing the gaps that they leave."""

from acecs.components.tables.jobs import Job
from acecs.components.tables.particles import EmitterRow, Move, Pool
from acecs.components.tables.state import State
from acecs.jit import (
    BLOCK,
    BLOCK_BITS,
    Table,
    append,
    clear,
    copy,
    find_at_most,
    inline,
    lengthen,
    reserve,
    routine,
    table_at,
    try_reserve,
    word_at,
)
from acecs.jit.columns import Word
from acecs.jit.packing import copy_rows
from acecs.systems.core.jobs import add_job

ALL_SLOTS = -1
_LEAST_ROOM = BLOCK // 16  # A block with less takes no births, which keeps particles of an age together.
_SPARSE = BLOCK // 8  # One with so few particles gives them to another.
_BLOCK_COST = 32  # What evaluating a block costs, in particles.


@inline
def block_count(pool: Pool) -> int:
    return pool.blocks.count if pool.count else 0


@inline
def rows_of_block(pool: Pool, number: int) -> range:
    return range(number * BLOCK, number * BLOCK + pool.blocks[number].count)


@inline
def mesh_of_block(state: State, pool: Pool, first: int) -> int:
    return state.groups[pool.groups[first]].mesh


@routine
def _add_block(pool: Pool, params: int, kind: int) -> bool:
    """False if memory has run out."""
    number = pool.blocks.count
    for slot in range(pool.columns.count):
        if pool.columns[slot] and not try_reserve(table_at(pool.columns[slot]), (number + 1) * BLOCK):
            return False
    lengthen(pool.open_blocks, kind + 1)
    append(pool.blocks)
    clear(pool.blocks[number])
    pool.blocks[number].params, pool.blocks[number].kind, pool.open_blocks[kind] = params, kind, number + 1
    return True


@inline
def free_row(pool: Pool, emitter: EmitterRow) -> int:
    """Where the next particle of an emitter is to go, for `occupy`; -1 if memory has run out."""
    if pool.count == 0:
        pool.blocks.count = pool.open_blocks.count = 0
    kind = emitter.kind
    is_open = kind < pool.open_blocks.count and pool.open_blocks[kind] != 0
    if not (is_open or _add_block(pool, emitter.params, kind)):
        return -1
    number = pool.open_blocks[kind] - 1
    return number * BLOCK + pool.blocks[number].count


@inline
def occupy(pool: Pool, index: int, emitter_row: int, emitter: EmitterRow, death: int) -> None:
    header = pool.blocks[index >> BLOCK_BITS]
    pool.groups[index], pool.owners[index], pool.deaths[index] = emitter.group, emitter_row, death
    pool.count += 1
    header.count += 1
    header.is_sized |= emitter.group_size != 1
    header.has_newborn = True
    if header.count == BLOCK:
        pool.open_blocks[header.kind] = header.next_open


@inline
def move_words(target: Word, source: Word, moves: Move, count: int) -> None:
    for i in range(count):
        target[moves[i].target].bits = source[moves[i].source].bits


@routine
def move_particles(target: Pool, to: int, source: Pool, first: int, moves: Move, count: int, slots: int) -> None:
    """Between the blocks that begin at two rows, in a mask of slots. A column that the source lacks gives zeros."""
    for slot in range(target.columns.count if count else 0):
        if target.columns[slot] and slots >> slot & 1:
            column, is_there = table_at(target.columns[slot]), slot < source.columns.count and source.columns[slot] != 0
            for word in range(column.row_size >> 2):
                if is_there:
                    move_words(
                        word_at(column, to, word), word_at(table_at(source.columns[slot]), first, word), moves, count
                    )
                else:
                    for i in range(count):
                        word_at(column, to, word)[moves[i].target].bits = 0


@inline
def fill_gaps(moves: Move, gaps: int, count: int) -> int:
    """Given some of so many rows, rising, as the targets, find the last others to take their places. Counts those."""
    left, last, moved = count - gaps, gaps - 1, 0
    while moved <= last and moves[moved].target < left:
        count -= 1
        if moves[last].target == count:
            last -= 1
        else:
            moves[moved].source = count
            moved += 1
    return moved


@routine
def remove_particles(pool: Pool, number: int, moves: Move, count: int) -> None:
    """The targets of the moves are their rows within a block, rising. `tidy_blocks` must follow."""
    header, first = pool.blocks[number], number * BLOCK
    move_particles(pool, first, pool, first, moves, fill_gaps(moves, count, header.count), ALL_SLOTS)
    header.count -= count
    pool.count -= count


@routine
def remove_dead(state: State, pool: Pool, number: int, last_tick: int) -> None:
    """Those of a block that die in this tick or before. `tidy_blocks` must follow."""
    dead, moves, first = state.scratch.dead, state.scratch.moves, number * BLOCK
    reserve(dead, BLOCK)
    count = find_at_most(pool.deaths, first, first + pool.blocks[number].count, last_tick, dead)
    for i in range(count):
        state.populations[pool.owners[dead[i]]].live -= 1
        moves[i].target = dead[i] - first
    if count:
        remove_particles(pool, number, moves, count)
        state.counts.particles -= count


@inline
def _pour(pool: Pool, target: int, source: int, moves: Move) -> None:
    """Add all of one block's particles to another's."""
    to, given = pool.blocks[target], pool.blocks[source]
    for i in range(given.count):
        moves[i].source, moves[i].target = i, to.count + i
    move_particles(pool, target * BLOCK, pool, source * BLOCK, moves, given.count, ALL_SLOTS)
    to.is_sized, to.has_newborn = given.is_sized | to.is_sized, given.has_newborn | to.has_newborn
    to.params, to.count, given.count = given.params, to.count + given.count, 0


@inline
def _link_open_blocks(pool: Pool, moves: Move) -> bool:
    """Returns whether that has emptied any."""
    has_poured = False
    for number in range(pool.blocks.count):
        header = pool.blocks[number]
        other = pool.open_blocks[header.kind] - 1
        if 0 < header.count <= _SPARSE and other >= 0 and pool.blocks[other].count + header.count < BLOCK:
            _pour(pool, other, number, moves)
            has_poured = True
        elif 0 < header.count <= BLOCK - _LEAST_ROOM:
            header.next_open, pool.open_blocks[header.kind] = other + 1, number + 1
    return has_poured


@inline
def _move_block(pool: Pool, target: int, source: int) -> None:
    copy(pool.blocks[target], pool.blocks[source])
    for slot in range(pool.columns.count):
        if pool.columns[slot]:
            column = table_at(pool.columns[slot])
            copy_rows(column, target * BLOCK, column, source * BLOCK, BLOCK)


@inline
def _drop_empty_blocks(pool: Pool) -> None:
    blocks = pool.blocks
    for number in range(blocks.count - 1, -1, -1):
        pool.open_blocks[blocks[number].kind] = 0
        if blocks[number].count == 0:
            blocks.count -= 1
            if number < blocks.count:
                _move_block(pool, number, blocks.count)


@routine
def tidy_blocks(state: State, pool: Pool) -> None:
    """Fill the places of empty blocks with the last ones, and list those that have room."""
    has_empty = True
    while has_empty:
        _drop_empty_blocks(pool)
        has_empty = _link_open_blocks(pool, state.scratch.moves)


@inline
def add_block_jobs(jobs: Table[Job], pool: Pool, pool_number: int, row: int, size: int) -> None:
    """Each has blocks enough for about so many particles."""
    start, cost, first_row = 0, 0, row
    for number in range(block_count(pool)):
        row += pool.blocks[number].count
        cost += pool.blocks[number].count + _BLOCK_COST
        if cost >= size or number == pool.blocks.count - 1:
            add_job(jobs, pool_number, start, number + 1, first_row)
            start, cost, first_row = number + 1, 0, row
