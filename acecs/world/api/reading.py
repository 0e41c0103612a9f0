"""The calls that read a World."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from acecs.assets import AssetId
from acecs.components import checks
from acecs.components.buffers import Buffers, Parts
from acecs.components.checks import Vector
from acecs.world.api.base import WorldBase
from acecs.world.events import Event
from acecs.world.handles import EmitterHandle
from acecs.world.readback import Particles, Stats


class Everything:
    """The default of `emitters` and `parts`, where None is an unknown entity and gives nothing."""


ALL: Any = Everything()


class Reading(WorldBase):
    def buffers(self, near: Vector | None = None) -> Buffers:
        """This frame's particles as a renderer uploads them: read-only, with no copy, valid until the next step.

        Their origin stays near the last `near` that was given, such as the camera; else the viewer; else the particles.
        """
        entities = self._entities
        if entities.host or entities.closed:
            entities.sync()
        return self._readback.buffers(None if near is None else self._space.point_in(checks.point("near", near)))

    def particles(self) -> Particles:
        """Copies of every particle that is in range, at the present time, in the host's axes and units."""
        self._entities.sync()
        return self._readback.particles()

    def parts(self, entity: int | None = ALL, *, effect_space: bool = False) -> Parts:
        """The world frame and ramped values of the parts of one entity, or of all: what a host needs to draw them."""
        if entity is ALL:
            self._entities.sync()
            return self._readback.parts(range(1, self._state.objects.count), effect_space)
        link = self._entities.existing(entity)
        return self._readback.parts(range(link.row, link.row + 1) if link else range(0), effect_space)

    def emitters(self, entity: int | None = ALL) -> list[EmitterHandle]:
        """The live emitters of one entity, or of all, oldest first."""
        if entity is ALL:
            self._entities.sync()
            serials = self._state.emitters.used["serial"]
            rows = np.flatnonzero(serials)
            return [EmitterHandle(self._engine, row) for row in rows[serials[rows].argsort()].tolist()]
        link = self._entities.existing(entity)
        return link.emitters() if link else []

    def events(self) -> list[Event]:
        """The events since the last call, in order. Only the latest 65,536 are kept."""
        self._entities.sync()
        return self._engine.take_events()

    @property
    def meshes(self) -> Sequence[AssetId | None]:
        """The asset behind each mesh index in `buffers`, `particles` and `parts`; None is the default soft dot."""
        return self._catalog.meshes

    def uv_offsets(self) -> NDArray[np.float32]:
        """How far the texture of each of `meshes` has scrolled (rule H5), as (n, 2)."""
        return self._readback.uv_offsets()

    def report_missing(self, asset: Any, cause: str) -> None:
        """For renderers: count a mesh or texture that cannot be used in `stats.missing`, and log it once."""
        self._state.counts.missing += 1
        self._catalog.report("drawing of mesh", asset, cause)

    @property
    def stats(self) -> Stats:
        self._entities.sync()
        return self._readback.stats(len(self._entities.links))

    @property
    def profiling(self) -> bool:
        """While it is True, `stats.seconds` adds up the time spent in each system. Setting it starts afresh."""
        return self._engine.simulation.seconds is not None

    @profiling.setter
    def profiling(self, on: bool) -> None:
        self._engine.simulation.seconds = self._engine.integration.seconds = defaultdict(float) if on else None
