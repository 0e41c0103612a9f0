"""Hook dispatch: carries out the hooks that scripts, animations and the host have fired."""

from acecs.assets.base import EPSILON
from acecs.components.tables.content import Action, HookRow
from acecs.components.tables.objects import Fired, ObjectRow
from acecs.components.tables.particles import Ending
from acecs.components.tables.state import EventType, State
from acecs.jit import Vec, double3, inline, kernel, rotate
from acecs.systems.core.due_lists import AT_ONCE, set_due, tick_group, unlist
from acecs.systems.core.event_queue import fire, post, trace
from acecs.systems.core.frames import part_frame, part_row
from acecs.systems.emitters.life_cycle import create_emitter, find_emitter, remove_emitter, stop_emitter
from acecs.systems.objects.parts import own_parts, part_span, set_ramped
from acecs.systems.objects.script_queue import add_delay, run_call


@inline
def _offset(fired: Fired, hook: HookRow) -> Vec:
    return hook.vector * fired.context.size * double3(-1.0 if fired.context.mirrored else 1.0, 1.0, 1.0)


@inline
def _run_emitter_hook(state: State, fired: Fired, hook: HookRow) -> None:
    """Rule E10."""
    existing = find_emitter(state, state.objects[fired.object], hook.id)
    if existing and hook.action == Action.STOP:
        stop_emitter(state, existing, Ending.STOPPED, False)
    elif existing and hook.action != Action.CREATE_BLOCKING:
        remove_emitter(state, existing, Ending.DESTROYED)
    if hook.action == Action.CREATE or (hook.action == Action.CREATE_BLOCKING and not existing):
        offset = _offset(fired, hook)
        created = create_emitter(state, fired.object, hook.target, hook.part, offset, fired.context)
        state.emitters[created].id = hook.id


@inline
def _scroll(state: State, owner: ObjectRow, hook: HookRow) -> None:
    for part in part_span(owner, hook.part):
        mesh = part_row(state, owner, part).mesh
        if mesh >= 0:
            state.scrolls[mesh].u_speed, state.scrolls[mesh].v_speed = hook.vector.x, hook.vector.y
            if hook.vector.x or hook.vector.y:
                set_due(state.scrolling, mesh, AT_ONCE)
            else:
                unlist(state.scrolling, mesh)


@inline
def _run(state: State, fired: Fired) -> None:
    row, hook = fired.object, state.content.hooks[fired.hook]
    owner, action = state.objects[row], hook.action
    if hook.on_emitter:
        _run_emitter_hook(state, fired, hook)
    elif action == Action.EVENT and hook.part < owner.part_count:
        post(state, owner, EventType.HOOK, fired.hook, owner.origin).serial = hook.id
        if hook.switches_light:
            owner.unlit = not hook.on
    elif hook.is_ramp:
        if hook.duration < EPSILON:
            set_ramped(state, row, action, hook.part, hook.end)
        elif hook.part < owner.part_count:
            add_delay(state, row, hook, fired.context)
    elif action == Action.NO_DRAW:
        own_parts(state, owner, owner.part_count)
        for part in range(owner.part_count):
            state.parts[owner.first_part + part].no_draw = hook.on
    elif action == Action.OMEGA:
        owner.omega = hook.vector
        set_due(tick_group(state, owner).animation, row, AT_ONCE)
    elif action == Action.SCROLL:
        _scroll(state, owner, hook)
    elif action == Action.CHILD_DEFAULT or (hook.queues_here and not fired.script):  # Scripts run their own calls.
        run_call(state, row, hook, fired.context, 0)


@inline
def _trace(state: State, fired: Fired) -> None:
    hook, owner = state.content.hooks[fired.hook], state.objects[fired.object]
    anchor, rotation = part_frame(state, owner, hook.part)
    if hook.action == Action.CREATE or hook.action == Action.CREATE_BLOCKING:
        anchor += rotate(rotation, _offset(fired, hook))
    trace(state, owner, EventType.HOOK, fired.hook, fired.script, anchor)


@kernel
def dispatch(state: State, with_held: bool) -> None:
    """Run the fired hooks in order. Those of animations are held back until their turn in the tick (rule T4)."""
    if with_held:
        state.scratch.held_hooks = 0
    for index in range(state.scratch.held_hooks, state.scratch.fired.count):
        if state.tracing:
            _trace(state, state.scratch.fired[index])
        _run(state, state.scratch.fired[index])
    state.scratch.fired.count = state.scratch.held_hooks


@kernel
def fire_one(state: State, row: int, hook: int) -> None:
    fire(state, row, hook, 0, state.content.neutral)
    state.scratch.needs_python = True
