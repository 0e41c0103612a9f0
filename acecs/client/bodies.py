"""What a server's object does in a World: where it is, how it looks and how it moves."""

import math
from dataclasses import dataclass

from acecs.assets import AssetId, MotionCommand
from acecs.assets.base import IDENTITY, ZERO, Vec3
from acecs.client import messages as m
from acecs.client.axes import Axes
from acecs.components.transform import Transform
from acecs.components.velocity import Velocity
from acecs.world import World
from acecs.world.player import UNCHANGED
from acecs.world.space import in_world

# Bits of an object's state.
_STATIC, _NO_DRAW, _FACES_PATH, _GRAVITY, _LIT, _HIDDEN = 1, 0x20, 0x100, 0x400, 0x800, 0x4000
_CLOAKED, _FROZEN = 0x100000, 0x1000000
# Bits of a move order's options.
_CAN_WALK, _CAN_RUN, _CHARGES = 1, 2, 0x10
_FALL = (0.0, 0.0, -9.8)
_TOP_SPEED = 50.0
_NOWHERE = m.Place(0, ZERO, IDENTITY)


def is_newer(stamp: int, than: int, span: int = 0x10000) -> bool:
    """Rule N3. Stamps wrap round."""
    return than < stamp if abs(stamp - than) < span // 2 else stamp < than


@dataclass(slots=True)
class Body:
    """What is remembered of one object. No field is changed in place, so a shallow copy is a whole one."""

    entity: int
    created: m.Create
    stamps: m.Stamps
    state: int
    is_placed: bool = False  # It has a position of its own.
    holder: tuple[int, int] | None = None  # Its guid, which may be unknown yet, and the location.
    velocity: Vec3 = ZERO
    omega: Vec3 = ZERO
    modifiers: tuple[m.Command, ...] = ()
    last_action: int | None = None
    has_order: bool = False


class Bodies:
    """Makes the World's calls. It knows nothing of the order of messages."""

    def __init__(self, world: World, layer: int) -> None:
        self._world, self._axes, self._layer = world, Axes(world), layer

    def spawn(self, create: m.Create) -> Body:
        world, axes, movement = self._world, self._axes, create.movement
        place = None if create.holder else create.place
        # Entering the world drops links, so what is created dead or seated starts so (rule Q2).
        enters_later = place is not None and isinstance(movement, m.Gait) and not _is_idle(movement)
        cell, position, rotation = place or _NOWHERE
        entity = world.spawn(
            create.setup,
            axes.vector(position),
            axes.rotation(rotation),
            scale=create.scale,
            guid=create.guid,
            cell=0 if enters_later else cell,
            static=bool(create.state & _STATIC),
            layer=self._layer,
            placement=create.placement,
            look=create.look,
            script_table=create.script_table or UNCHANGED,
            motion_table=create.motion_table or UNCHANGED,
            default_play=None if create.default_type is None else (create.default_type, create.default_intensity),
            translucency=create.translucency,
        )
        body = Body(entity, create, create.stamps, _LIT)
        if movement and (enters_later or place is None or _is_idle(movement)):
            self.move(body, movement)
            movement = None
        if place and enters_later:
            self.place(body, place, teleport=True)
        body.is_placed = place is not None
        if movement:
            self.move(body, movement)
        self.set_state(body, create.state)
        self.fly(body, create.velocity, create.omega)
        return body

    def set_state(self, body: Body, state: int) -> None:
        changed, body.state = body.state ^ state, state
        if changed & (_HIDDEN | _NO_DRAW | _CLOAKED | _FROZEN | _LIT):
            self._world.set_state(
                body.entity,
                hidden=bool(state & _HIDDEN),
                no_draw=bool(state & _NO_DRAW),
                cloaked=bool(state & _CLOAKED),
                frozen=bool(state & _FROZEN) if changed & _FROZEN else None,
                light=bool(state & _LIT) if changed & _LIT else None,  # A SetLight hook may have switched it since.
            )
        if changed & (_GRAVITY | _FACES_PATH) and (flight := self._world.get(body.entity, Velocity)):
            self.fly(body, self._axes.game_vector(flight.linear), body.omega)

    def place(self, body: Body, place: m.Place, *, teleport: bool) -> None:
        position, rotation = self._axes.vector(place.position), self._axes.rotation(place.rotation)
        self._world.move(body.entity, position, rotation, cell=place.cell, teleport=teleport or not body.is_placed)
        body.is_placed = place.cell != 0

    def leave_world(self, body: Body) -> None:
        self._world.detach(body.entity)
        self.fly(body, ZERO, ZERO)
        self._world.move(body.entity, self._position(body.entity), cell=0, teleport=True)
        body.is_placed = False

    def fly(self, body: Body, velocity: Vec3, omega: Vec3) -> None:
        """Rule N8. What has no velocity is taken to stand on something."""
        was_moving = any(body.velocity) or any(body.omega)
        body.velocity, body.omega = velocity, omega
        if any(velocity) or any(omega):
            axes, falls = self._axes, any(velocity) and body.state & _GRAVITY
            if falls and body.created.movement:
                self._world.set_state(body.entity, root_motion=True)  # So that it lands.
            flight = Velocity(
                axes.vector(velocity),
                acceleration=axes.vector(_FALL if falls else ZERO),
                angular=axes.omega(omega),
                face=bool(body.state & _FACES_PATH),
                max_speed=_TOP_SPEED * axes.units,
            )
            self._world.add(body.entity, flight)
        elif was_moving:
            self._world.remove(body.entity, Velocity)

    def move(self, body: Body, movement: m.Movement) -> None:
        """Rule N2."""
        world, entity = self._world, body.entity
        if body.has_order:
            world.approach(entity, None)
        for modifier in body.modifiers:
            world.play_motion(entity, modifier.command, speed=0)
        body.has_order, body.modifiers = isinstance(movement, m.MoveOrder), ()
        if not _is_idle(movement):
            world.set_state(entity, root_motion=True)
        match movement:
            case m.Gait():
                self._take_gait(body, movement)
            case m.MoveOrder():
                self._go(body, movement)
            case m.TurnOrder():
                self._turn(body, movement)

    def _play(self, entity: int, stance: int, command: int, speed: float = 1.0) -> bool:
        """A table that lacks one of the two still takes the other."""
        play = self._world.play_motion
        if play(entity, command, stance, speed):
            return True
        return not play(entity, stance) and play(entity, command, speed=speed)

    def _take_gait(self, body: Body, gait: m.Gait) -> None:
        self._play(body.entity, gait.stance, gait.forward.command, gait.forward.speed)
        body.modifiers = gait.modifiers
        for modifier in gait.modifiers:
            self._world.play_motion(body.entity, modifier.command, speed=modifier.speed)
        for action in gait.actions:
            if body.last_action is None or is_newer(action.stamp, body.last_action, 0x8000):
                body.last_action = action.stamp
                self._world.play_motion(body.entity, action.command, speed=action.speed)

    def _go(self, body: Body, order: m.MoveOrder) -> None:
        axes, entity, target = self._axes, body.entity, self._target(body, order.target)
        goal = axes.vector(in_world(order.place.position, order.place.cell))
        is_far = math.dist(goal, self._position(entity)) > order.run_beyond * axes.units
        runs = order.options & _CHARGES or (order.options & _CAN_RUN and (is_far or not order.options & _CAN_WALK))
        run_speed = order.speed * (order.run_rate or 1.0)
        if not (runs and self._play(entity, order.stance, MotionCommand.RunForward, run_speed)):
            self._play(entity, order.stance, MotionCommand.WalkForward, order.speed)
        self._world.approach(entity, goal if target is None else target, within=order.distance * axes.units)

    def _turn(self, body: Body, order: m.TurnOrder) -> None:
        self._play(body.entity, order.stance, MotionCommand.Ready)
        at, heading = self._position(body.entity), order.heading
        if (target := self._target(body, order.target)) is not None:
            (x, y, _), (to_x, to_y, _) = map(self._axes.game_vector, (at, self._position(target)))
            heading = math.degrees(math.atan2(to_x - x, to_y - y)) + order.offset
        self._world.move(body.entity, at, self._axes.heading(heading))

    def _target(self, body: Body, guid: int) -> int | None:
        return self._world.entity(guid) if guid and guid != body.created.guid else None

    def _position(self, entity: int) -> Vec3:
        transform = self._world.get(entity, Transform)
        assert transform is not None
        return transform.position

    def sound_table(self, body: Body) -> AssetId | None:
        return body.created.sound_table or self._world.assets.setup(body.created.setup).sound_table


def _is_idle(movement: m.Movement) -> bool:
    return movement == _IDLE


_IDLE = m.Gait(MotionCommand.NonCombat.value, m.Command(MotionCommand.Ready.value, 1.0), (), ())
