"""`Client`: which of the server's messages take effect, and when (rules N3 to N7)."""

from collections import defaultdict
from contextlib import suppress
from copy import copy
from typing import NamedTuple

from acecs.assets import MissingAsset, Placement
from acecs.assets.base import ZERO
from acecs.assets.dat.sounds import Sound
from acecs.client import messages as m
from acecs.client.bodies import Bodies, Body, is_newer
from acecs.client.packets import decode
from acecs.components import checks
from acecs.world import World
from acecs.world.events import SoundTableEvent
from acecs.world.messages import HeldMessages
from acecs.world.snapshots import Snapshot

_LAST_FOG = 6
_LEAST_SWEEP = 256
_STAMP_OF = {
    m.Dress: "look",
    m.Position: "position",
    m.PickUp: "position",
    m.SetState: "state",
    m.Move: "movement",
    m.SetVector: "vector",
}


class _Waiting(NamedTuple):
    guid: int  # Of the object that it waits for.
    message: m.ObjectMessage


class ClientSnapshot(NamedTuple):
    world: Snapshot
    bodies: dict[int, Body]
    waiting: HeldMessages[_Waiting]
    fog: int


class Client:
    """Plays an Asheron's Call server's object messages in a World, on `layer`. It opens no socket.

    `world.entity(guid)` finds an object's entity. `fog` is the server's fog for `Sky.update`, or 0. Raises `ValueError`
    for a layer that is not from 0 to 65535.
    """

    def __init__(self, world: World, *, layer: int = 0) -> None:
        self.world, self.fog = world, 0
        self._acts = Bodies(world, checks.layer(layer))
        self._bodies: dict[int, Body] = {}
        self._held_by: defaultdict[int, dict[int, None]] = defaultdict(dict)  # Children's guids, by their holder's.
        self._waiting: HeldMessages[_Waiting] = HeldMessages()
        self._sweep_at = _LEAST_SWEEP

    def feed(self, data: bytes | bytearray | memoryview) -> bool:
        """Take one whole message, from its opcode on. False if it is not an object message.

        Raises `PacketError`, with nothing changed, if it is cut short or damaged.
        """
        match message := decode(data if type(data) is bytes else memoryview(data).tobytes()):
            case None:
                return False
            case m.Create():
                self._create(message)
            case m.Environs(option):
                self.fog = option if option <= _LAST_FOG else self.fog
            case m.Teleport():
                pass  # A state, a position and another state follow.
            case _:
                self._deliver(message)
        return True

    def remove(self, guid: int) -> None:
        """As if the server had deleted an object. It sends nothing for one that the player has left far behind."""
        self._waiting.forget(guid)
        if body := self._body(guid):
            self._delete(body)

    def name(self, guid: int) -> str | None:
        """What an object is called; None if it is unknown."""
        return body.created.name if (body := self._body(guid)) else None

    def sounds(self, event: SoundTableEvent) -> tuple[Sound, ...]:
        """The sounds to choose from for an event, by its object's table: the server's, or else its Setup's.

        There are none if the object has gone, or has no such table or type. Raises `ContentError` for a damaged table.
        """
        with suppress(MissingAsset):
            if (body := self._body(event.guid)) and (table := self._acts.sound_table(body)):
                return self.world.assets.sound(table, event.sound_type)
        return ()

    def snapshot(self) -> ClientSnapshot:
        """The World's snapshot, with the stamps and the waiting messages that go with it."""
        bodies = {guid: copy(body) for guid, body in self._bodies.items()}
        return ClientSnapshot(self.world.snapshot(), bodies, self._waiting.copy(), self.fog)

    def restore(self, snapshot: ClientSnapshot) -> None:
        """Return the World and this Client to a snapshot, so that the same messages can be fed again.

        Raises `ValueError` for a snapshot of another World.
        """
        self.world.restore(snapshot.world)
        self._bodies = {guid: copy(body) for guid, body in snapshot.bodies.items()}
        self._waiting, self.fog = snapshot.waiting.copy(), snapshot.fog
        self._held_by.clear()
        for guid, body in self._bodies.items():
            if body.holder:
                self._held_by[body.holder[0]][guid] = None

    def _body(self, guid: int) -> Body | None:
        """One that the host has despawned is forgotten."""
        body = self._bodies.get(guid)
        if body and self.world.entity(guid) != body.entity:
            self._forget(body)
            return None
        return body

    def _sweep(self) -> None:
        """Forget all that the host has despawned, since the server may never name them again."""
        for guid in list(self._bodies):
            self._body(guid)
        self._sweep_at = 2 * len(self._bodies) + _LEAST_SWEEP

    def _forget(self, body: Body) -> None:
        self._set_holder(body, None)
        del self._bodies[body.created.guid]

    def _create(self, create: m.Create) -> None:
        if len(self._bodies) >= self._sweep_at:
            self._sweep()
        old, instance = self._body(create.guid), create.stamps.instance
        if old and is_newer(old.stamps.instance, instance):
            return
        if old and old.stamps.instance == instance and not create.rebuilds:
            body = old
            self._merge(body, create)
        else:
            if old:
                self._delete(old)
            body = self._bodies[create.guid] = self._acts.spawn(create)
            if create.holder:
                self._set_holder(body, create.holder)
                self._hang(body, *create.holder)
        if create.children or create.guid in self._held_by:
            self._gather_children(body, create)
        if create.guid in self._waiting.by_guid:
            for waiting in self._waiting.claim(create.guid, self.world.time):
                self._deliver(waiting.message)

    def _merge(self, body: Body, create: m.Create) -> None:
        """Rule N4: as if each of its fields had come in a message of its own."""
        head, stamps = (create.guid, create.stamps.instance), create.stamps
        self._deliver(m.Dress(*head, stamps.look, create.look))
        if create.holder:
            if self._advance(body, "position", stamps.position):
                self._acts.leave_world(body)
                self._set_holder(body, create.holder)
                self.world.set_state(body.entity, placement=create.placement)
                self._hang(body, *create.holder)
        elif create.place:
            place, placement = create.place, create.placement
            self._deliver(m.Position(*head, stamps.position, stamps.teleport, place, placement, create.velocity, False))
        else:
            self._deliver(m.PickUp(*head, stamps.position))
        if create.movement:
            self._deliver(m.Move(*head, stamps.movement, create.movement))
        self._deliver(m.SetState(*head, stamps.state, create.state))
        self._deliver(m.SetVector(*head, stamps.vector, create.velocity, create.omega))

    def _gather_children(self, holder: Body, create: m.Create) -> None:
        """Rule N5. The list gives way to anything that a child's own messages have said."""
        for guid, location in create.children:
            child = self._body(guid)
            if (
                child
                and not (child.holder or child.is_placed)
                and child.stamps.position == child.created.stamps.position
            ):
                self._set_holder(child, (create.guid, location))
        for child in self._children(holder):
            assert child.holder is not None
            self._hang(child, *child.holder)

    def _children(self, holder: Body) -> list[Body]:
        return list(filter(None, map(self._body, list(self._held_by.get(holder.created.guid, ())))))

    def _set_holder(self, body: Body, holder: tuple[int, int] | None) -> None:
        if body.holder:
            siblings = self._held_by[body.holder[0]]
            del siblings[body.created.guid]
            if not siblings:
                del self._held_by[body.holder[0]]
        body.holder = holder
        if holder:
            self._held_by[holder[0]][body.created.guid] = None

    def _hang(self, body: Body, guid: int, location: int) -> bool:
        with suppress(ValueError):  # It would hold itself.
            if holder := self._body(guid):
                return self.world.attach(body.entity, holder.entity, location=location)
        return False

    def _delete(self, body: Body) -> None:
        for child in self._children(body):
            self._acts.leave_world(child)  # Rule N7.
        self.world.despawn(body.entity)
        self._forget(body)

    def _advance(self, body: Body, name: str, stamp: int) -> bool:
        """Take a stamp, if it is newer."""
        if newer := is_newer(stamp, getattr(body.stamps, name)):
            body.stamps = body.stamps._replace(**{name: stamp})
        return newer

    def _deliver(self, message: m.ObjectMessage) -> None:
        body, instance = self._body(message.guid), getattr(message, "instance", None)
        if not body or (instance is not None and is_newer(instance, body.stamps.instance)):
            self._waiting.hold(_Waiting(message.guid, message), self.world.time)
        elif instance in (None, body.stamps.instance):
            name = _STAMP_OF.get(type(message))
            if name is None or self._advance(body, name, message.stamp):  # type: ignore[union-attr]
                self._apply(body, message)

    def _apply(self, body: Body, message: m.ObjectMessage) -> None:
        match message:
            case m.Move():
                self._acts.move(body, message.movement)
            case m.Position():
                self._place(body, message)
            case m.PlayEffect():
                self.world.feed(message.data)
            case m.PlaySound():
                self.world.play_sound(body.entity, message.type, volume=message.volume)
            case m.SetState():
                self._acts.set_state(body, message.state)
            case m.SetVector():
                self._acts.fly(body, message.velocity, message.omega)
            case m.Dress():
                self.world.set_state(body.entity, look=message.look)
            case m.Parent():
                self._wield(message)
            case m.PickUp():
                self._set_holder(body, None)
                self._acts.leave_world(body)
            case m.Delete():
                self._delete(body)

    def _place(self, body: Body, message: m.Position) -> None:
        placement = message.placement
        if body.holder:
            self._set_holder(body, None)
            self.world.detach(body.entity)
            placement = Placement.Resting if placement is None else placement
        if placement is not None:
            self.world.set_state(body.entity, placement=placement)
        self._acts.place(body, message.place, teleport=self._advance(body, "teleport", message.teleport))
        # One that is on the ground goes by its motion, whose velocity this only repeats.
        self._acts.fly(body, ZERO if message.is_grounded else message.velocity, body.omega)

    def _wield(self, message: m.Parent) -> None:
        if not (child := self._body(message.child)):
            self._waiting.hold(_Waiting(message.child, message), self.world.time)
        elif self._advance(child, "position", message.stamp) and self._hang(child, message.guid, message.location):
            self._set_holder(child, (message.guid, message.location))
            self._acts.fly(child, ZERO, ZERO)
            self.world.set_state(child.entity, placement=message.placement)
            child.is_placed = False
