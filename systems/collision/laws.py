"""What one surface does to a path: a bounce, or a slide. These have no branches, so loops of them are vectorised."""

from acecs.components.tables.fields import Landing, Path
from acecs.jit import ONE32, ZERO32, Float3, Vec, as_f32, as_i32, choose, dot, f32, float3, inline, length, pick

_SLOWEST = as_f32(1e-3)  # Metres a second.
CREEP = as_f32(1e-6)  # A stretched sprite that has come to rest still needs a heading.
_TINY = as_f32(1e-20)


@inline
def is_felt(velocity: Float3, pull: Float3, normal: Float3, tick: f32) -> bool:
    """A bounce any slower would be over within a tick. The velocity is measured from the surface."""
    return -dot(velocity, normal) * 0.5 > max(-dot(pull, normal) * tick, _SLOWEST)


@inline
def rebound(velocity: Float3, normal: Float3, felt: bool, bounce: f32, friction: f32) -> Vec:
    """What a hit adds to that velocity."""
    inward = normal * min(dot(velocity, normal), ZERO32)
    return choose(felt, inward * -(ONE32 + bounce) - (velocity - inward) * friction, inward * -1.0)


@inline
def landed(velocity: Float3, pull: Float3, normal: Float3) -> Vec:
    """A slow one, without what goes into the surface; or out of it either, if it is pressed there."""
    speed = dot(velocity, normal)
    return velocity - normal * pick(dot(pull, normal) < 0.0, speed, min(speed, ZERO32))


@inline
def rubbed(velocity: Float3, support: Float3, friction: f32) -> Vec:
    """Friction takes that share of the velocity with which the surface has held it up."""
    speed = length(velocity)
    return velocity * (max(speed - friction * length(support), min(speed, CREEP)) / max(speed, _TINY))


@inline
def change_velocity(path: Path, at_start: Float3, at_end: Float3) -> None:
    """Of the particle itself, from which its next leg sets off."""
    per_pace = ONE32 / max(path.pace, _SLOWEST)
    path.velocity += at_start * per_pace
    path.end_velocity += at_end * per_pace


@inline
def end_on_hit(path: Path, hits: bool, time: f32, kick: Float3) -> None:
    """Its age then is rounded, so the path is shifted a little to end at the exact place."""
    kick, early = choose(hits, kick, float3(0.0, 0.0, 0.0)), pick(hits, time - (path.since + time - path.since), ZERO32)
    change_velocity(path, kick, kick)
    path.position += (path.launch + path.pull * (time + time)) * early
    path.lasts, path.landing = pick(hits, time, path.lasts), pick(hits, as_i32(Landing.HIT.value), path.landing)
