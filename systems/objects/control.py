"""Control: the host's calls on an object that exists. They only write tables; the other systems do the rest."""

from math import inf

from acecs.components.tables.content import Action
from acecs.components.tables.objects import RETAIL_QUEUE, PlayContext
from acecs.components.tables.particles import Ending
from acecs.components.tables.state import State
from acecs.jit import F64, I64, Double3, Float3, copy, double3, double4, inline, kernel
from acecs.systems.core.due_lists import AT_ONCE, note_ending, set_due, tick_group, unlist
from acecs.systems.emitters.controls import controls_of
from acecs.systems.emitters.groups import change_group
from acecs.systems.emitters.life_cycle import create_emitter, remove_emitter, stop_emitter
from acecs.systems.emitters.pacing import set_rate
from acecs.systems.emitters.placement import set_aim, show_tint
from acecs.systems.objects.clips import drop_clips, push_clip, start_clips
from acecs.systems.objects.parts import hold_pose, mark_moved, own_parts, set_ramped, take_placement
from acecs.systems.objects.script_queue import cancel, enqueue

NO_AIM = -1


@kernel
def prepare_play(
    state: State,
    tint: Float3,
    size: float,
    rate: float,
    speed: float,
    opacity: float,
    sprite: int,
    mirrored: bool,
    aim_row: int,
    aim_at: Double3,
) -> None:
    """Fill `scratch.play`. `aim_row` is that of an entity, 0 for the position alone, or NO_AIM."""
    play, aim = state.scratch.play, state.scratch.play.aim
    play.tint, play.size, play.rate, play.mirrored = tint, size, rate, mirrored
    play.speed, play.opacity, play.sprite = speed, opacity, sprite
    aim.is_set, aim.row, aim.position = aim_row != NO_AIM, max(aim_row, 0), aim_at
    if aim.row:
        aim.entity, aim.position = state.objects[aim_row].entity, state.objects[aim_row].origin


@inline
def _context(state: State, source: int, prepared: bool) -> PlayContext:
    context = state.scratch.context
    copy(context, state.scratch.play if prepared else state.content.neutral)
    context.source = source
    return context


@inline
def _withdraw_play(state: State, row: int, source: int, replaced: bool) -> None:
    """Cancel a play and stop its emitters; if it is `replaced`, only those that nothing else would ever end."""
    cancel(state, state.objects[row], source)
    current = state.objects[row].first_emitter
    while current:
        emitter = state.emitters[current]
        if emitter.source == source and (not replaced or (emitter.endless and emitter.id == 0)):
            stop_emitter(state, current, Ending.STOPPED, True)
        current = emitter.next


@kernel
def play(state: State, row: int, script: int, queue: bool, prepared: bool) -> bool:
    if script and not queue:
        _withdraw_play(state, row, script, True)
        played = state.scratch.played
        played.count, played.object, played.script, state.scratch.needs_python = 1, row, script, True
    note_ending(state, row)
    return enqueue(state, row, script, _context(state, RETAIL_QUEUE if queue else script, prepared), 0)


@kernel
def play_default(state: State, row: int, script: int) -> None:
    state.objects[row].default_script, state.objects[row].halted = script, False
    enqueue(state, row, script, state.content.neutral, 0)


@kernel
def set_refire(state: State, row: int, after: float) -> None:
    state.objects[row].refire_after, state.objects[row].refire_at = after, inf
    note_ending(state, row)


@kernel
def cancel_default(state: State, row: int) -> None:
    _withdraw_play(state, row, RETAIL_QUEUE, False)
    state.objects[row].default_script, state.objects[row].refire_after = 0, -1.0


@kernel
def start_emitter(state: State, row: int, source: int, params: int, part: int, offset: Double3, prepared: bool) -> int:
    state.scratch.needs_python = True
    return create_emitter(state, row, params, part, offset, _context(state, source, prepared))


@kernel
def end_emitter(state: State, emitter: int, fade: bool) -> None:
    if fade:
        stop_emitter(state, emitter, Ending.STOPPED, True)
    else:
        remove_emitter(state, emitter, Ending.DESTROYED)


@kernel
def change_rate(state: State, emitter: int, rate: float) -> None:
    set_rate(state, emitter, rate)


@kernel
def change_tint(state: State, emitter: int, tint: Float3) -> None:
    while emitter:
        state.emitters[emitter].tint = tint
        show_tint(state, emitter)
        emitter = state.emitters[emitter].next_kin


@kernel
def change_opacity(state: State, emitter: int, opacity: float) -> None:
    while emitter:
        state.emitters[emitter].opacity = opacity
        show_tint(state, emitter)
        emitter = state.emitters[emitter].next_kin


@kernel
def change_speed(state: State, row: int, speed: float) -> None:
    while row:
        emitter = state.emitters[row]
        emitter.given_speed, emitter.speed, row = speed, speed * controls_of(state, emitter).speed, emitter.next_kin


@kernel
def set_controls(state: State, row: int, tint: Float3, size: float, rate: float, speed: float, opacity: float) -> None:
    """A negative value leaves that control as it is."""
    owner = state.objects[row]
    controls, current = owner.controls, owner.first_emitter
    if not owner.is_controlled:
        copy(controls, state.content.no_controls)
    owner.is_controlled, controls.tint = True, controls.tint if tint.x < 0 else tint
    controls.size, controls.rate = controls.size if size < 0 else size, controls.rate if rate < 0 else rate
    controls.speed = controls.speed if speed < 0 else speed
    controls.opacity = controls.opacity if opacity < 0 else opacity
    if size >= 0:
        mark_moved(state, row)
    while current:
        emitter = state.emitters[current]
        if state.content.params[emitter.params].is_plain:
            emitter.speed = emitter.given_speed * controls.speed
            if tint.x >= 0 or opacity >= 0:
                show_tint(state, current)
            if rate >= 0:
                set_rate(state, current, emitter.rate)
        current = emitter.next


@kernel
def show_sprite(state: State, row: int, mesh: int, strip_length: float, strip_width: float) -> None:
    emitter = state.emitters[row]
    emitter.mesh = state.groups[emitter.group].mesh = mesh
    emitter.strip_length, emitter.strip_width = strip_length, strip_width
    state.scratch.stale = True
    unlist(state.new_sprites, row)


@kernel
def change_size(state: State, emitter: int, size: float) -> None:
    mark_moved(state, state.emitters[emitter].object)
    while emitter:
        state.emitters[emitter].given_size, emitter = size, state.emitters[emitter].next_kin


@kernel
def change_aim(state: State, emitter: int) -> None:
    """To that of `scratch.play`."""
    while emitter:
        set_aim(state, emitter, state.scratch.play.aim)
        state.emitters[emitter].borrows_aim = False
        emitter = state.emitters[emitter].next_kin
    state.scratch.stale = True


@kernel
def aim_object(state: State, row: int) -> None:
    """Give an object the aim of `scratch.play`, and with it the emitters that had its old one, or none."""
    owner, emitter = state.objects[row], state.objects[row].first_emitter
    while emitter:
        if state.emitters[emitter].borrows_aim:
            set_aim(state, emitter, state.scratch.play.aim)
        emitter = state.emitters[emitter].next
    copy(owner.aim, state.scratch.play.aim)


@kernel
def set_quality(state: State, quality: float) -> None:
    state.load.quality = quality
    for place in range(state.live_emitters.count):
        row = state.live_emitters.rows[place]
        if state.content.params[state.emitters[row].params].is_plain:
            set_rate(state, row, state.emitters[row].rate)


@kernel
def stop_animating(state: State, row: int, hold: bool) -> None:
    owner = state.objects[row]
    drop_clips(state, owner)
    if hold and owner.frame:
        hold_pose(state, owner)


@kernel
def add_clip(
    state: State, row: int, first_frame: int, frames: int, low: int, high: int, rate: float, first: bool
) -> None:
    """Clips are added last to first."""
    push_clip(state, row, first_frame, frames, low, high, rate)
    if first:
        start_clips(state, row)


@kernel
def set_parts(state: State, rows: I64, origins: F64, rotations: F64, scales: F64, keep_rest: bool) -> None:
    """End each object's animation, and pose its first parts. The arrays are flat, and the last two may be empty."""
    count = origins.size // max(3 * rows.size, 1)
    for place in range(rows.size):
        first = _open_parts(state, rows[place], count, keep_rest) if rows[place] else 0
        for number in range(count if rows[place] else 0):
            part, at = state.parts[first + number], place * count + number
            part.origin = double3(origins[3 * at], origins[3 * at + 1], origins[3 * at + 2])
            if rotations.size:
                w = 4 * at
                part.rotation = double4(rotations[w], rotations[w + 1], rotations[w + 2], rotations[w + 3])
            if scales.size:
                part.scale = double3(scales[3 * at], scales[3 * at + 1], scales[3 * at + 2])


@inline
def _open_parts(state: State, row: int, count: int, keep_rest: bool) -> int:
    """Give an object at least `count` parts of its own, and return the row of the first."""
    owner = state.objects[row]
    drop_clips(state, owner)
    if owner.frame:
        hold_pose(state, owner)
    own_parts(state, owner, max(count, owner.part_count) if keep_rest else count)
    owner.posed_by_host = True
    set_due(state.with_parts, row, AT_ONCE)
    mark_moved(state, row)
    return state.objects[row].first_part


@kernel
def restyle(state: State, row: int, setup_row: int, is_placed_anew: bool) -> None:
    """Take the same Setup in another placement or look. Whatever else has been done to its parts stays."""
    owner, setup = state.objects[row], state.content.setups[setup_row]
    owner.setup = setup_row
    if not owner.owns_parts:
        owner.first_part, owner.part_count = setup.first_part, setup.part_count
    for part in range(min(owner.part_count, setup.part_count) if owner.owns_parts else 0):
        state.parts[owner.first_part + part].mesh = state.content.parts[setup.first_part + part].mesh
    if is_placed_anew:
        take_placement(state, owner)
        mark_moved(state, row)


@kernel
def set_translucency(state: State, row: int, value: float) -> None:
    state.objects[row].min_translucency = value
    set_ramped(state, row, Action.TRANSLUCENCY, -1, value)


@kernel
def set_activity(state: State, row: int, frozen: bool, always_in_range: bool) -> None:
    """While an object is frozen, each tick puts off what it waits for by one tick."""
    owner = state.objects[row]
    owner.frozen, owner.always_in_range = frozen, always_in_range
    if owner.first_lane:
        set_due(tick_group(state, owner).scripts, row, AT_ONCE)
    if owner.first_delay:
        set_due(tick_group(state, owner).delays, row, AT_ONCE)
    note_ending(state, row)
    emitter = owner.first_emitter
    while emitter:
        set_due(state.due.range, emitter, AT_ONCE)
        emitter = state.emitters[emitter].next


@kernel
def set_layer(state: State, row: int, layer: int) -> None:
    state.objects[row].layer = layer
    emitter = state.objects[row].first_emitter
    while emitter:
        change_group(state, emitter, state.groups[state.emitters[emitter].group].home)
        emitter = state.emitters[emitter].next
