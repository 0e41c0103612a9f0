"""`collide.stick`: a particle stays where it first hits, and moves with that collider until it goes."""

from acecs.components.tables.contacts import Contact
from acecs.components.tables.fields import Aiming, FieldKind, Landing, Path
from acecs.components.tables.particles import Birth, Pool
from acecs.components.tables.state import State
from acecs.jit import Columnar, Double3, Float3, i32, inline, narrowed, rotate, routine, struct, u64
from acecs.systems.collision.laws import CREEP
from acecs.systems.collision.motion import moves, pose_at, ride, time_in_tick
from acecs.systems.particles.feature import Feature, Stage
from acecs.systems.particles.features import steering


@struct
class Anchor(Columnar):
    field: i32  # 0 while it is free.
    tile: i32
    serial: int  # Of that row, which may be used again.
    point: Double3  # With `normal`, in the collider's frame.
    normal: Float3


FEATURE = Feature(
    "stick", lambda source: source.emitter.collide and source.emitter.collide.stick, needs=[steering.FEATURE]
)
anchors = FEATURE.column(Anchor)


@FEATURE.stage(Stage.BIRTH)
def _begin(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    anchors(pool)[birth.index].field = 0


@inline
def attach(state: State, anchor: Anchor, contact: Contact) -> None:
    """It takes effect with the leg after the hit."""
    anchor.field, anchor.serial, anchor.tile = contact.field, state.fields.rows[contact.field].serial, contact.tile
    anchor.point, anchor.normal = contact.point, contact.normal


@inline
def _holds(state: State, anchor: Anchor) -> bool:
    fields = state.fields
    if anchor.field >= fields.rows.count or fields.rows[anchor.field].serial != anchor.serial:
        return False
    field = fields.rows[anchor.field]
    return field.kind != FieldKind.TILES or fields.tiles[field.tiles.first + anchor.tile]


@routine
def _carry(state: State, anchor: Anchor, path: Path) -> None:
    field, time, seconds = state.fields.rows[anchor.field], time_in_tick(state, path.time), path.seconds
    origin, rotation, scale = pose_at(state, field, time)
    start = origin + rotate(rotation, anchor.point) * scale
    launch, pull = rotate(rotation, anchor.normal) * -CREEP, start * 0.0
    if moves(state, field):
        launch, pull = ride(state, field, time, anchor.point, seconds)
    path.position, path.launch, path.pull = start - path.home, narrowed(launch) - path.carried, pull
    path.end_velocity, path.lasts, path.landing = path.launch + path.pull * (2 * seconds), seconds, Landing.TICK
    path.is_stuck = 1


@FEATURE.stage(Stage.PATH)
def _stay(state: State, pool: Pool, aiming: Aiming) -> None:
    own = anchors(pool)[aiming.first]
    for i in range(aiming.count):
        if own[i].field and aiming.paths[i].is_due:
            if _holds(state, own[i]):
                _carry(state, own[i], aiming.paths[i])
            else:
                own[i].field = 0
