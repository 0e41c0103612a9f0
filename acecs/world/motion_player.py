"""The rules for playing motion commands on an entity (rules M1 and M6)."""

import numpy as np

from acecs.assets import AssetId
from acecs.assets.motions import Change, Posture
from acecs.systems.objects import motions
from acecs.world.entities import Entities


class MotionPlayer:
    def __init__(self, entities: Entities) -> None:
        self._entities, self._state, self._catalog = entities, entities.engine.state, entities.engine.catalog

    def play(self, entity: int | None, command: int, stance: int | None, speed: float) -> bool:
        if not (binding := self._entities.existing(entity)):
            return False
        owner = self._state.objects[binding.row]
        if not (table := self._catalog.motions(owner.motion_table)):
            self._state.counts.missing += owner.motion_table != 0
            return False
        posture = Posture(owner.stance, owner.motion_state, owner.motion_speed)
        first = Change(posture if posture.speed else table.start().posture)
        if not owner.follows_motions:  # The host has animated it since, so its cycle must start again.
            first = table.hold(first.posture)
        entering = Change(first.posture) if stance is None else table.request(first.posture, stance)
        change = entering and table.request(entering.posture, command, speed)
        if entering is None or change is None:
            return False
        return self._follow(binding.row, first.then(entering).then(change))

    def set_table(self, row: int, asset: AssetId | None) -> None:
        """Start afresh with another table. With none, the entity goes on with the clips that it has."""
        owner, number = self._state.objects[row], self._catalog.table_number(asset)
        if number != owner.motion_table:
            owner.motion_table, owner.motion_speed, owner.follows_motions = number, 0.0, False
            if table := self._catalog.motions(number):
                self._follow(row, table.start())
            else:
                self._state.counts.missing += number != 0

    def _follow(self, row: int, change: Change) -> bool:
        found = [(self._catalog.animation(clip.animation), clip) for clip in change.clips]
        clips = [(*frames, clip.low, clip.high, clip.rate) for frames, clip in found if frames.frame_count]
        self._state.counts.missing += len(found) - len(clips)
        return motions.follow(self._state, row, *change.posture, change.retime, np.array(clips, float).ravel())
