"""The rules for playing motion commands on an entity (rules M1, M6, M8 and Q4)."""

import numpy as np

from acecs.assets import AssetId, MotionCommand
from acecs.assets.base import Vec3
from acecs.assets.definitions.commands import MODIFIER
from acecs.assets.motions import Change, Motions, Posture
from acecs.components.checks import Tuning
from acecs.components.tables.objects import ObjectRow
from acecs.systems.objects import motions, movement
from acecs.world.entities import Entities
from acecs.world.tuning import prepare

_TURNS = MotionCommand.TurnRight, MotionCommand.TurnLeft
_NO_CLIPS = np.empty(0)
_PLACEMENT = (0, 1, 0, 0, 0.0)  # A clip of the frame that poses nothing.


def _posture(owner: ObjectRow, table: Motions) -> Posture:
    return Posture(owner.stance, owner.motion_state, owner.motion_speed) if owner.motion_speed else table.resting


class MotionPlayer:
    def __init__(self, entities: Entities) -> None:
        self._entities, self._state, self._catalog = entities, entities.engine.state, entities.engine.catalog

    def play(self, entity: int | None, command: int, stance: int | None, speed: float) -> bool:
        if not (binding := self._entities.existing(entity)):
            return False
        row, owner = binding.row, self._state.objects[binding.row]
        if not (table := self._catalog.motions(owner.motion_table)):
            self._state.counts.missing += owner.motion_table != 0
            return False
        posture = _posture(owner, table)
        steps = [] if owner.follows_motions else [(0, table.hold(posture))]  # The host has animated it since.
        if stance is not None:
            if (entering := table.request(posture, stance)) is None:
                return False
            steps.append((stance, entering))
            posture = entering.posture
        is_modifier = command & MODIFIER and table.modifier(posture.stance, command)
        if not speed and command & MODIFIER and command == posture.state:
            rest = table.rest(posture.stance)
            change = table.request(posture, rest)
            steps += [(rest, change)] if change else []
        elif change := table.request(posture, command, speed):
            steps.append((command, change))
        if not (change or is_modifier) or not self._follow(row, steps):
            return False
        if is_modifier:
            self._set_modifier(row, command, 0.0 if change else speed)
        if owner.mover:
            self._state.movers[owner.mover].has_arrived = False
            self._update_movement(row)
        return True

    def set_table(self, row: int, asset: AssetId | None) -> None:
        """Start afresh with another table. With none, the entity goes on with the clips that it has."""
        owner, number = self._state.objects[row], self._catalog.table_number(asset)
        if number != owner.motion_table:
            owner.motion_table, owner.motion_speed, owner.follows_motions = number, 0.0, False
            if table := self._catalog.motions(number):
                self._follow(row, [(0, table.start())])
            else:
                self._state.counts.missing += number != 0
            if owner.mover:
                self._state.movers[owner.mover].turn_command = self._state.movers[owner.mover].step_command = 0
                self._update_movement(row)

    def set_root_motion(self, row: int, on: bool) -> None:
        if on != self._state.movers[self._state.objects[row].mover].walks:
            mover = movement.add_mover(self._state, row)
            self._state.movers[mover].walks = on
            self._update_movement(row)

    def approach(self, entity: int | None, target: int | Vec3 | None, within: float) -> None:
        if binding := self._entities.find(entity):
            if target is not None:
                self.set_root_motion(binding.row, True)
            prepare(self._entities.engine, Tuning(target=target))
            movement.set_goal(self._state, binding.row, within)

    def rest_arrivals(self) -> None:
        arrived = self._state.scratch.arrived
        for row in arrived.used.tolist():
            owner = self._state.objects[row]
            if table := self._catalog.motions(owner.motion_table):
                posture = _posture(owner, table)
                if change := table.request(posture, rest := table.rest(posture.stance)):
                    self._follow(row, [(rest, change)])
                    self._update_movement(row)
        arrived.count = 0

    def _set_modifier(self, row: int, command: int, speed: float) -> None:
        """An object has one turn and one other."""
        number = movement.add_mover(self._state, row)
        mover = self._state.movers[number]
        if command in _TURNS:
            mover.turn_command, mover.turn_speed = command, speed
        else:
            mover.step_command, mover.step_speed = command, speed

    def _update_movement(self, row: int) -> None:
        owner = self._state.objects[row]
        if owner.mover and (table := self._catalog.motions(owner.motion_table)):
            mover = self._state.movers[owner.mover]
            modifiers = (mover.turn_command, mover.turn_speed), (mover.step_command, mover.step_speed)
            mover.velocity[:], mover.omega[:] = table.movement(_posture(owner, table), modifiers)

    def _follow(self, row: int, steps: list[tuple[int, Change]]) -> bool:
        """False, with nothing changed, if the list of clips would grow too long."""
        count = sum([len(change.clips) for _, change in steps])
        if count and not motions.has_room(self._state, row, count):
            return False
        for command, change in steps:
            clips = self._numbers(change) if change.clips or change.is_still else _NO_CLIPS
            motions.follow(self._state, row, command, *change.posture, change.retime, clips)
        return True

    def _numbers(self, change: Change) -> np.ndarray:
        found = [(self._catalog.animation(clip.animation), clip) for clip in change.clips]
        clips = [(*frames, clip.low, clip.high, clip.rate) for frames, clip in found if frames.frame_count]
        self._state.counts.missing += len(found) - len(clips)
        return np.array(clips + [_PLACEMENT] * change.is_still, float).ravel()
