"""What the server's object messages say. Places and directions are in the game's axes, and in metres."""

from typing import NamedTuple

from acecs.assets import Look
from acecs.assets.base import ZERO, Quat, Vec3


class Place(NamedTuple):
    cell: int
    position: Vec3  # From the corner of the cell's landblock.
    rotation: Quat


class Command(NamedTuple):
    command: int
    speed: float
    stamp: int = 0  # Of an action.


class Gait(NamedTuple):
    """A movement that names its commands."""

    stance: int
    forward: Command
    modifiers: tuple[Command, ...]
    actions: tuple[Command, ...]


class MoveOrder(NamedTuple):
    stance: int
    target: int  # A guid, or 0.
    place: Place
    options: int
    distance: float  # At which it stops.
    speed: float
    run_beyond: float
    run_rate: float


class TurnOrder(NamedTuple):
    stance: int
    target: int
    heading: float  # Degrees clockwise from north, for when the target is unknown.
    offset: float  # Degrees from the way to the target.


type Movement = Gait | MoveOrder | TurnOrder


class Stamps(NamedTuple):
    position: int
    movement: int
    state: int
    vector: int
    teleport: int
    server_control: int
    forced: int
    look: int
    instance: int


class Create(NamedTuple):
    guid: int
    rebuilds: bool
    name: str
    look: Look | None
    state: int
    stamps: Stamps
    movement: Movement | None = None
    placement: int | None = None
    place: Place | None = None
    motion_table: int = 0
    sound_table: int = 0
    script_table: int = 0
    setup: int = 0
    holder: tuple[int, int] | None = None  # Its guid, and the location on it.
    children: tuple[tuple[int, int], ...] = ()
    scale: float = 1.0
    translucency: float = 0.0
    velocity: Vec3 = ZERO
    omega: Vec3 = ZERO
    default_type: int | None = None
    default_intensity: float = 0.0


class Delete(NamedTuple):
    guid: int
    instance: int


class Dress(NamedTuple):
    guid: int
    instance: int
    stamp: int
    look: Look | None


class Position(NamedTuple):
    guid: int
    instance: int
    stamp: int
    teleport: int
    place: Place
    placement: int | None
    velocity: Vec3
    is_grounded: bool


class Parent(NamedTuple):
    guid: int  # The holder's, as is the instance.
    instance: int
    stamp: int  # The child's, of its position.
    child: int
    location: int
    placement: int


class PickUp(NamedTuple):
    guid: int
    instance: int
    stamp: int


class SetState(NamedTuple):
    guid: int
    instance: int
    stamp: int
    state: int


class Move(NamedTuple):
    guid: int
    instance: int
    stamp: int
    movement: Movement


class SetVector(NamedTuple):
    guid: int
    instance: int
    stamp: int
    velocity: Vec3
    omega: Vec3


class PlaySound(NamedTuple):
    guid: int
    type: int
    volume: float


class PlayEffect(NamedTuple):
    guid: int
    data: bytes  # For `World.feed`.


class Teleport(NamedTuple):
    stamp: int


class Environs(NamedTuple):
    option: int


type ObjectMessage = Delete | Dress | Position | Parent | PickUp | SetState | Move | SetVector | PlaySound | PlayEffect
type Message = Create | ObjectMessage | Teleport | Environs
