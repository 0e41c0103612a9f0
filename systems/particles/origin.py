"""The origin of the buffers, which stays near whoever is looking so that float32 is enough."""

from acecs.components.tables.state import State
from acecs.jit import Double3, Table, Vec, dot, i32, inline, kernel
from acecs.systems.emitters.groups import snapped

_NEAR = 512.0  # Metres. It moves when its reference point is further off.


@inline
def keep_origin_near(state: State, point: Double3) -> None:
    view = state.view
    if dot(point - view.origin, point - view.origin) > _NEAR * _NEAR:
        view.origin, state.scratch.stale = snapped(point), True
        for place in range(state.live_emitters.count):
            group = state.groups[state.emitters[state.live_emitters.rows[place]].group]
            group.position = group.home - view.origin


@inline
def any_home(state: State, pools: Table[i32]) -> Vec:
    """That of some particle in these pools; the origin if they are empty."""
    for place in range(pools.count):
        pool = state.pools[pools[place]]
        if pool.count:
            return state.groups[pool.groups[0]].home
    return state.view.origin


@inline
def focus_on(state: State, point: Double3) -> None:
    state.view.has_focus = True
    keep_origin_near(state, point)


@kernel
def set_focus(state: State, point: Double3) -> None:
    focus_on(state, point)
