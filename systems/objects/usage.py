"""Which rows of content the running state names."""

from acecs.components.tables.content import Action
from acecs.components.tables.objects import ObjectRow
from acecs.components.tables.state import State
from acecs.jit import Struct, Table, i32, inline, kernel, struct


@struct
class Usage(Struct):
    """A flag for each row of a content table, or each mesh index."""

    params: Table[i32]
    scripts: Table[i32]
    frames: Table[i32]
    setups: Table[i32]
    meshes: Table[i32]
    sprites: Table[i32]


@inline
def _mark(flags: Table[i32], row: int) -> None:
    if row >= 0:
        flags[row] = 1


@inline
def _mark_body(state: State, owner: ObjectRow, usage: Usage) -> None:
    _mark(usage.setups, owner.setup)
    _mark(usage.frames, owner.frame)
    for part in range(owner.part_count if owner.owns_parts else 0):
        _mark(usage.meshes, state.parts[owner.first_part + part].mesh)
    clip = owner.first_clip
    while clip:
        _mark(usage.frames, state.clips[clip].first_frame)
        clip = state.clips[clip].next


@inline
def _mark_scripts(state: State, owner: ObjectRow, usage: Usage) -> None:
    _mark(usage.scripts, owner.default_script)
    _mark(usage.scripts, owner.default_play)
    lane, delay = owner.first_lane, owner.first_delay
    while lane:
        _mark(usage.scripts, state.lanes[lane].source)
        entry = state.lanes[lane].head
        while entry:
            _mark(usage.scripts, state.entries[entry].script)
            _mark(usage.sprites, state.entries[entry].context.sprite)
            entry = state.entries[entry].next
        lane = state.lanes[lane].next
    while delay:
        _mark(usage.scripts, state.delays[delay].context.source)
        _mark(usage.sprites, state.delays[delay].context.sprite)
        if state.delays[delay].action == Action.CALL:
            _mark(usage.scripts, state.delays[delay].script)
        delay = state.delays[delay].next


@kernel
def mark_used(state: State, usage: Usage) -> None:
    """A live particle keeps its emitter's row, so no pool has to be read."""
    for row in range(1, state.objects.count):
        owner = state.objects[row]
        if owner.first_emitter or not owner.ghost:
            _mark_body(state, owner, usage)
            _mark_scripts(state, owner, usage)
    for due_list in (state.live_emitters, state.marked):
        for place in range(due_list.count):
            emitter = state.emitters[due_list.rows[place]]
            _mark(usage.params, emitter.params)
            _mark(usage.scripts, emitter.source)
            if emitter.sprite:
                _mark(usage.sprites, emitter.sprite)
                _mark(usage.meshes, emitter.mesh)
