"""The rules for where the viewer is, and which cells it sees (rule E12)."""

from typing import Any

import numpy as np

from acecs.assets.base import Vec3
from acecs.components.tables.state import State
from acecs.systems.particles import ranges
from acecs.world.statics import Statics


class Viewer:
    def __init__(self, state: State, statics: Statics) -> None:
        self._state, self._view, self._statics = state, state.view, statics

    @property
    def position(self) -> Vec3 | None:
        at: Any = tuple(self._view.viewer)
        return at if self._view.has_viewer else None

    def move(self, at: Vec3 | None) -> None:
        if self._view.has_viewer != (at is not None):
            ranges.switch_viewer(self._state, at is not None)
        if at is not None:
            ranges.move_viewer(self._state, at)
        self._statics.follow(at)

    @property
    def cells(self) -> frozenset[int] | None:
        return frozenset(self._view.cells.used.tolist()) if self._view.has_cells else None

    def see(self, cells: frozenset[int] | None) -> None:
        before = self.cells
        if cells != before:
            changed = np.array(sorted(cells ^ before if cells is not None and before is not None else ()), np.int64)
            ranges.see_cells(self._state, cells is not None, np.array(sorted(cells or ()), np.int64), changed)
