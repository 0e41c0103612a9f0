"""The calls that read a World."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from acecs.assets import AssetId
from acecs.components import checks
from acecs.components.buffers import Buffers, Parts, Strips
from acecs.components.checks import Vector
from acecs.components.mesh_sources import MeshSources
from acecs.world.api.base import WorldBase
from acecs.world.events import Event
from acecs.world.handles import EmitterHandle
from acecs.world.readback import Lights, Particles, Stats


class Everything:
    """The default of `emitters` and `parts`, where None is an unknown entity and gives nothing."""


ALL: Any = Everything()


class Reading(WorldBase):
    __slots__ = ()

    def buffers(self, near: Vector | None = None) -> Buffers:
        """This frame's particles as a renderer uploads them: read-only, with no copy, valid until the next step.

        Their origin stays near the last `near` that was given, such as the camera; else the viewer; else the particles.
        Raises `ValueError` if `near` is not a position.
        """
        focus = None if near is None else self._space.point_in(checks.point("near", near))
        return self._gate.settled(self._readback.buffers, focus)

    def strips(self, near: Vector | None = None) -> Strips:
        """This frame's ribbons, tails and beams, for a renderer of your own. `near` is as for `buffers`.

        Raises `ValueError` if `near` is not a position.
        """
        focus = None if near is None else self._space.point_in(checks.point("near", near))
        return self._gate.settled(self._readback.strips, focus)

    def particles(self) -> Particles:
        """Copies of every particle that is in range, at the present time, in the host's axes and units."""
        return self._gate.settled(self._readback.particles)

    def parts(self, entity: int | None = ALL, *, effect_space: bool = False) -> Parts:
        """The world frame and ramped values of the parts of one `entity`, or of all: what a host needs to draw them.

        With `effect_space` they are in metres with +Z up, and otherwise in the host's axes and units. Raises
        `EntityError` for an entity that has gone.
        """
        if entity is ALL:
            return self._gate.posed(self._readback.all_parts, effect_space)
        return self._gate.posed(self._readback.parts_of, entity, effect_space)

    def lights(self) -> Lights:
        """Copies of the point lights that are shining, in the host's axes and units."""
        return self._gate.settled(self._readback.lights)

    def emitters(self, entity: int | None = ALL) -> list[EmitterHandle]:
        """The live emitters of one `entity`, or of all, oldest first.

        Raises `EntityError` for an entity that has gone.
        """
        if entity is ALL:
            return self._gate.posed(self._readback.all_emitters)
        return self._gate.posed(self._readback.emitters_of, entity)

    def events(self) -> list[Event]:
        """The events since the last call, in order. Only the latest 65,536 are kept."""
        return self._gate.settled(self._events.take) if self._gate.joined else self._gate.call(self._events.take)

    @property
    def meshes(self) -> Sequence[AssetId | None]:
        """The asset behind each mesh index in `buffers`, `particles` and `parts`; None is the default soft dot.

        A step or a reload may free an index that nothing uses. It is then None, until another mesh takes it.
        """
        return self._engine.catalog.meshes

    @property
    def mesh_sources(self) -> MeshSources:
        """By mesh index, the `definition` and the `assets` to draw it from, which may be from before a reload."""
        return self._engine.catalog.store.edition.mesh_sources

    def uv_offsets(self) -> NDArray[np.float32]:
        """How far the texture of each of `meshes` has scrolled, as (n, 2)."""
        return self._gate.call(self._readback.uv_offsets)

    def report_missing(self, asset: AssetId | None, cause: str) -> None:
        """For renderers: count a mesh or texture that cannot be used in `stats.missing`, and log it once."""
        self._gate.call_soon(self._readback.report_missing, asset, cause)

    @property
    def basis(self) -> NDArray[np.float64]:
        """The 3 x 3 matrix that takes a vector in metres, with +Z up, to the host's axes and units."""
        return self._space.basis

    @property
    def _threads(self) -> int:
        return self._engine.threads

    def _lend_state(self, function: Callable[..., None], *arguments: Any) -> None:
        """For our renderers: run a function on the settled State, the number of threads, and these arguments."""
        self._gate.settled(function, self._engine.state, self._engine.threads, *arguments)

    @property
    def stats(self) -> Stats:
        """How much it holds now, and what has gone wrong since it was made."""
        return self._gate.settled(self._readback.stats)

    @property
    def profiling(self) -> bool:
        """While it is True, `stats.seconds` adds up the time spent in each system. Setting it starts afresh."""
        return self._engine.simulation.seconds is not None

    @profiling.setter
    def profiling(self, on: bool) -> None:
        self._engine.simulation.seconds = defaultdict(float) if on else None
