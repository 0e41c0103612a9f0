"""`wrap`: particles stay in their box as it moves, leaving by one side and entering by the other."""

from acecs.components.tables.evaluation import Block
from acecs.components.tables.fields import Aiming
from acecs.components.tables.particles import Birth, Pool
from acecs.components.tables.state import State
from acecs.jit import Float3, Vec, dot, f32, float3, floored, inline, narrowed, padded, routine, u64
from acecs.systems.core.interpolation import lag_at
from acecs.systems.emitters.groups import to_stored, to_world
from acecs.systems.particles.feature import Feature, Stage
from acecs.systems.particles.features import collide, stick

_SAME_TIME = 1e-4  # Seconds.
_STICKS = stick.FEATURE.bit

FEATURE = Feature("wrap", lambda source: source.emitter.wrap, keeps_shape=True)


@inline
def _whole_edges(offset: f32, edge: f32) -> f32:
    """Along an edge of 0, nothing wraps."""
    laps: f32 = floored(offset / max(edge, 1e-6) + 0.5) * edge
    return laps


@inline
def _excess(offset: Float3, edges: Float3) -> Vec:
    """What to take from an offset from the middle to bring it inside."""
    return float3(_whole_edges(offset.x, edges.x), _whole_edges(offset.y, edges.y), _whole_edges(offset.z, edges.z))


@FEATURE.stage(Stage.BIRTH)
def _keep_upright(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    """If the box turned with its entity, so would every particle that had been wrapped."""
    emitter = state.emitters[birth.emitter]
    birth.start = emitter.arm + birth.offset * emitter.size


@inline
def _let_go(pool: Pool, index: int) -> None:
    """Of whatever it lay on, or was stuck to."""
    if pool.features & collide.COLLIDES:
        collide.hits(pool)[index].sleeps_in = 0
    if pool.features & _STICKS:
        stick.anchors(pool)[index].field = 0


@routine
def _move_paths(state: State, pool: Pool, aiming: Aiming) -> None:
    edges, owner, middle = state.content.params[aiming.params].axis * 2.0, 0, float3(0.0, 0.0, 0.0)
    for i in range(aiming.count):
        path, row = aiming.paths[i], pool.owners[aiming.first + i]
        emitter, group = state.emitters[row], state.groups[pool.groups[aiming.first + i]]
        if row != owner and not group.is_local:
            owner, middle = row, emitter.base + emitter.arm + narrowed(lag_at(state, emitter, state.clock.now))
        if abs(path.time - state.clock.now) < _SAME_TIME:
            jump = to_world(group, _excess(to_stored(group, path.position) - middle, edges * emitter.size))
            path.position, path.middle = path.position - jump, path.middle - jump
            if dot(jump, jump) > 0:
                _let_go(pool, aiming.first + i)


@FEATURE.stage(Stage.FORCE)
def _wrap_paths(state: State, pool: Pool, aiming: Aiming) -> None:
    """A steered particle must meet things where it is seen. It is moved only at a tick, whatever the frame rate."""
    if state.clock.ticking:
        _move_paths(state, pool, aiming)


@FEATURE.stage(Stage.FORM)
def _wrap(state: State, pool: Pool, block: Block) -> None:
    edges, rows, work = state.content.params[block.params].axis * 2.0, block.rows, block.work
    for i in range(block.count):
        emitter = state.emitters[pool.owners[block.first + i]]
        work[i].home, work[i].sample = emitter.base + emitter.arm, emitter.size
    for i in padded(block.count):
        rows[i].position -= _excess(rows[i].position - work[i].home, edges * work[i].sample)
