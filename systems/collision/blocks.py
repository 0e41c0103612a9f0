"""What still, flat surfaces do to a block of paths, in plain loops."""

from math import inf

from acecs.components.tables.contacts import CollideParams
from acecs.components.tables.fields import Aiming
from acecs.jit import (
    as_f32,
    as_i32,
    choose,
    dot,
    f32,
    inline,
    padded,
    pick,
    vectorized,
)
from acecs.systems.collision.contacts import SKIN, TOUCHING, stays_down
from acecs.systems.collision.laws import CREEP, change_velocity, end_on_hit, is_felt, landed, rebound, rubbed
from acecs.systems.core.roots import first_root


@inline
def _find_meetings(aiming: Aiming, tick: f32, dies: bool) -> tuple[bool, bool]:
    any_hits, any_slides = as_i32(0), as_i32(0)
    for i in padded(aiming.count):
        path, near = aiming.paths[i], aiming.nearby[i]
        speed, pull, gap = dot(path.launch, near.normal), dot(path.pull, near.normal), min(near.gap, 1e9)
        time = first_root(max(gap, 0.0), speed, pull)
        at_once = (gap < TOUCHING - SKIN) & stays_down(speed, pull, tick)
        dips = gap + (speed + pull * path.lasts) * path.lasts < SKIN * -0.25
        meets = (dips | ((time < path.lasts) & ((not at_once) | (speed < -CREEP)))) & (near.is_crowded == 0)
        meets &= (path.is_due != 0) & (path.is_stuck == 0) & (near.gap < inf)
        slides = meets & at_once & (not (dies | is_felt(path.launch, path.pull, near.normal, tick)))
        near.time = pick(at_once | (not meets), as_f32(0.0), min(time, path.lasts))
        near.hits, near.slides = meets & (not slides), slides
        any_hits, any_slides = as_i32(any_hits | near.hits), as_i32(any_slides | near.slides)
    return any_hits != 0, any_slides != 0


@vectorized
def meet_flats(aiming: Aiming, params: CollideParams, tick: f32) -> tuple[bool, bool]:
    """Bounce or slide the paths that are not crowded. Returns whether any hits, and whether any slides."""
    dies, bounce, friction = params.dies, params.bounce, params.friction
    any_hits, any_slides = _find_meetings(aiming, tick, dies)
    for i in padded(aiming.count if any_hits else 0):
        path, near = aiming.paths[i], aiming.nearby[i]
        velocity = path.launch + path.pull * (near.time + near.time)
        felt = dies | is_felt(velocity, path.pull, near.normal, tick)
        kick = rebound(velocity, near.normal, felt, bounce, friction)
        end_on_hit(path, near.hits != 0, near.time, kick)
        near.is_felt = felt
    for i in padded(aiming.count if any_slides else 0):
        path, normal, slides = aiming.paths[i], aiming.nearby[i].normal, aiming.nearby[i].slides != 0
        launch, gain = landed(path.launch, path.pull, normal), path.pull * (path.seconds + path.seconds)
        support = normal * max(-dot(launch + gain, normal), 0.0)
        end = rubbed(launch + gain + support, support, friction)
        launch, end = choose(slides, launch, path.launch), choose(slides, end, path.launch + gain)
        change_velocity(path, launch - path.launch, end - (path.launch + gain))
        path.launch, path.pull = launch, choose(slides, (end - launch) * (0.5 / path.seconds), path.pull)
    return any_hits, any_slides
