"""Choosing the clips that a motion command plays (rules M1 to M8)."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple, SupportsIndex

from msgspec.structs import replace

from acecs.assets.base import ZERO, Vec3
from acecs.assets.definitions.commands import ACTION, STANCE, STATE, MotionCommand
from acecs.assets.definitions.motion_tables import MotionClip, MotionCycle, MotionLink, MotionModifier, MotionTable
from acecs.assets.ids import asset_id, choose, suggestion

type Clips = tuple[MotionClip, ...]

_SLOWEST = 1e-6  # Speeds are divided by each other.
_GESTURES = {
    command.value
    for command in MotionCommand
    if command & STATE and command.name.startswith(("Magic", "CastSpell", "UseMagic"))
}


class Posture(NamedTuple):
    """Where an object stands in its motion table."""

    stance: int
    state: int
    speed: float = 1.0


class Change(NamedTuple):
    """What an accepted command does."""

    posture: Posture
    clips: Clips = ()  # In place of the looping clip.
    retime: float = 1.0  # Multiplies the looping clip's rate.
    is_still: bool = False  # Its cycle has no clips, so after these it shows its placement (rule Q3).


def motion_command(name_or_number: str | SupportsIndex) -> int:
    """The number of a motion command, from its name in any case. Raises `ValueError` with the nearest name."""
    key = asset_id(name_or_number)
    return key if isinstance(key, int) else int(choose(key, MotionCommand.__members__, "motion command"))


def command_name(command: int) -> str:
    with suppress(ValueError):
        return MotionCommand(command).name
    return f"0x{command:08X}"


def _key(stance: int, state: int) -> int:
    return (stance & 0xFFFF) << 16 | state & 0xFFFFFF


def _at(motion: MotionCycle | MotionLink | None, speed: float) -> Clips:
    if motion is None or speed == 1:
        return motion.clips if motion else ()
    return tuple(replace(clip, rate=clip.rate * speed) for clip in motion.clips)


def _into(cycle: MotionCycle | None, posture: Posture, links: Clips = ()) -> Change:
    return Change(posture, links + _at(cycle, posture.speed), is_still=cycle is not None and not cycle.clips)


class Motions:
    """A motion table, indexed. It keeps no object's state."""

    def __init__(self, table: MotionTable) -> None:
        self.table = table
        self.resting = Posture(table.stance, self.rest(table.stance))
        # Where a key repeats, the first wins.
        self._cycles = {_key(cycle.stance, cycle.state): cycle for cycle in reversed(table.cycles)}
        self._links = {(_key(link.stance, link.state), link.to): link for link in reversed(table.links)}
        self._modifiers = {_key(each.stance, each.command): each for each in reversed(table.modifiers)}

    def start(self) -> Change:
        """What a new object does (rule M1)."""
        return self.hold(self.resting)

    def hold(self, posture: Posture) -> Change:
        """The cycle of a posture, from its beginning."""
        return _into(self._usable_cycle(posture.stance, posture.state), posture)

    def rest(self, stance: int) -> int:
        return self.table.rests.get(stance, 0)

    def request(self, now: Posture, command: int, speed: float = 1.0) -> Change | None:
        """None if the command is refused."""
        if abs(speed) < _SLOWEST:
            return None
        if command & STANCE:
            return self._change_stance(now, command, speed)
        if command & STATE:
            return self._change_state(now, command, speed)
        return self._act(now, command, speed) if command & ACTION else None

    def modifier(self, stance: int, command: int) -> MotionModifier | None:
        return self._modifiers.get(_key(stance, command)) or self._modifiers.get(_key(0, command))

    def movement(self, now: Posture, modifiers: Iterable[tuple[int, float]]) -> tuple[Vec3, Vec3]:
        """The velocity and omega of a posture's cycle and of some modifiers, each at its speed (rule Q4)."""
        motions: list[tuple[MotionCycle | MotionModifier | None, float]]
        motions = [(self.modifier(now.stance, command), speed) for command, speed in modifiers if command]
        velocity = omega = ZERO
        for motion, speed in (self._usable_cycle(now.stance, now.state), now.speed), *motions:
            if motion:
                velocity, omega = _plus(velocity, motion.velocity, speed), _plus(omega, motion.omega, speed)
        return velocity, omega

    def from_rest(self, stance: int, command: int) -> Change | None:
        return self.request(Posture(stance, self.rest(stance)), command)

    def offered(self) -> Iterator[tuple[int, int, Change]]:
        """Each stance and command that the table names and that a resting object accepts, with what it does."""
        named = [(cycle.stance, cycle.state) for cycle in self.table.cycles]
        named += [(link.stance, link.to) for link in self.table.links if not link.to & STANCE]
        for stance in self.table.rests:
            if entered := self.request(self.start().posture, stance):
                yield self.table.stance, stance, entered
        for stance, command in dict.fromkeys(named):
            if stance in self.table.rests and (change := self.from_rest(stance, command)):
                if command == self.rest(stance):
                    change = self.hold(change.posture)
                yield stance, command, change

    def _cycle(self, stance: int, state: int) -> MotionCycle | None:
        return self._cycles.get(_key(stance, state))

    def _usable_cycle(self, stance: int, state: int) -> MotionCycle | None:
        return self._cycle(stance, state) or self._cycle(self.table.stance, state)

    def _link(self, stance: int, start: int, end: int, *speeds: float) -> MotionLink | None:
        """Rule M2."""
        if all(speed >= 0 for speed in speeds):
            first, second = (start, end), (0, end)
        else:
            first, second = (end, start), (start, self.rest(stance))
        found = (self._links.get((_key(stance, state), to)) for state, to in (first, second))
        return next(filter(None, found), None)

    def _change_stance(self, now: Posture, stance: int, speed: float) -> Change | None:
        """Rule M3."""
        if stance == now.stance:
            return Change(now)
        cycle = self._cycle(stance, self.rest(stance))
        if stance not in self.table.rests or cycle is None:
            return None
        rest, usual = self.rest(now.stance), self.table.stance
        steps = [] if now.state == rest else [self._link(now.stance, now.state, rest, now.speed, speed)]
        if direct := self._link(now.stance, rest, stance, now.speed, speed):
            steps.append(direct)
        else:
            steps += [self._link(now.stance, rest, usual), self._link(usual, self.rest(usual), stance)]
        return _into(cycle, Posture(stance, self.rest(stance), speed), _joined(_at(step, speed) for step in steps))

    def _change_state(self, now: Posture, state: int, speed: float) -> Change | None:
        """Rule M4."""
        stance, rest = now.stance, self.rest(now.stance)
        cycle = self._usable_cycle(stance, state)
        if cycle is None or (cycle.from_rest and now.state not in (state, rest)):
            return None
        after, same_way = Posture(stance, state, speed), (speed < 0) == (now.speed < 0)
        if state == now.state and same_way:
            return Change(after, retime=speed / now.speed)
        first, second = self._link(stance, now.state, state, now.speed, speed), None
        if first is None or not same_way:
            first, second = self._link(stance, now.state, rest, now.speed), self._link(stance, rest, state, speed)
        if second:
            clips = _at(first, now.speed) + _at(second, speed)
        else:
            clips = _at(first, -speed if now.speed < 0 < speed else speed)
        return _into(cycle, after, clips)

    def _act(self, now: Posture, action: int, speed: float) -> Change | None:
        """Rule M5."""
        stance, rest = now.stance, self.rest(now.stance)
        cycle = self._cycle(stance, now.state)
        if cycle is None:
            return None
        if direct := self._link(stance, now.state, action, now.speed, speed):
            return _into(cycle, now, _at(direct, speed))
        leaving, acting = self._link(stance, now.state, rest, now.speed), self._link(stance, rest, action, speed)
        if leaving is None or acting is None:
            return None
        back = self._link(stance, rest, now.state, now.speed)
        return _into(cycle, now, _at(leaving, 1) + _at(acting, speed) + _at(back, 1))


def _plus(a: Vec3, b: Vec3, times: float) -> Vec3:
    return a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times


def _joined(clips: Iterable[Clips]) -> Clips:
    return tuple(clip for some in clips for clip in some)


def performance(table: MotionTable, command: str | int, stance: str | int | None = None) -> list[int]:
    """The commands that make a new object show a motion whole: its stance first, and after a cast its rest (rule M7).

    With no stance, one that has the motion is chosen. Raises `ValueError` if none has it.
    """
    motions, wanted = Motions(table), motion_command(command)
    offered = [(held, each) for held, each, _ in motions.offered()]
    if stance is None:
        stances = sorted((held for held, each in offered if each == wanted), key=lambda held: held != table.stance)
    else:
        stances = [motion_command(stance)]
    for held in stances:
        change = motions.from_rest(held, wanted)
        if change and held & STANCE and motions.request(motions.start().posture, held):
            is_cast = wanted in _GESTURES and len(change.clips) > 1  # A lone cycle would be replaced unseen.
            return [held] * (held != table.stance) + [wanted] + [motions.rest(held)] * is_cast
    name, names = command_name(wanted), list(dict.fromkeys(command_name(each) for _, each in offered))
    where = "" if stance is None else f" in stance {command_name(stances[0])}"
    hint = f"; it has {', '.join(names)}" if 0 < len(names) <= 30 else suggestion(name, set(names) - {name})
    raise ValueError(f"the motion table has no {name}{where}{hint}")
