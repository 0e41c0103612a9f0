"""The CPU side of a draw: what to draw, and in what order. It needs no GL, and importing it defines every kernel."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from acecs.components.buffers import Buffers, Drawable, Parts
from acecs.components.tables.particles import Instance
from acecs.jit import Struct, Table, kernel, struct, u32
from acecs.systems.render.blending import Stage
from acecs.systems.render.culling import ALL_LAYERS, LOOK_SHIFT, Culler, PartDetail, cull
from acecs.systems.render.library import Library
from acecs.systems.render.sorting import DepthSorter
from acecs.systems.render.tables import MeshTables
from acecs.systems.render.viewpoint import Viewpoint


class Instances(NamedTuple):
    """Particles or parts, as contiguous arrays in the layout of `Buffers`."""

    instances: NDArray[Any]
    rotations: NDArray[Any]
    details: NDArray[Any]  # Styles, or part details.
    shift: NDArray[np.float64]  # From the eye to their origin.


_INSTANCE, _PART_DETAIL = np.dtype(Instance), np.dtype(PartDetail)
_NOTHING = np.empty(0)
_NO_PARTS = Instances(_NOTHING, _NOTHING, _NOTHING, np.zeros(3))


class DrawList(NamedTuple):
    """Valid until the next one is built."""

    particles: Instances
    parts: Instances
    items: NDArray[np.int64]  # In drawing order: `instance | look << 32`, where parts are numbered after particles.
    starts: NDArray[np.uint32]  # The first patch of each item; empty when every item is one patch.
    solid_patches: int  # These come first, and write depth.
    patches: int


@struct
class _Ordered(Struct):
    items: Table[int]
    starts: Table[u32]


@kernel
def _number_patches(tables: MeshTables, ordered: _Ordered) -> None:
    total = 0
    for i in range(ordered.starts.count):
        ordered.starts[i] = total
        total += tables.looks[ordered.items[i] >> LOOK_SHIFT].patches


class DrawLister:
    """Builds draw lists, and keeps its memory from one to the next."""

    def __init__(self, library: Library) -> None:
        self.library = library
        self._culler = Culler()
        self._queues = [self._culler.queues.add() for _ in Stage]
        self._sorter = DepthSorter()
        self._ordered = _Ordered()

    def build(self, world: Drawable, view: Viewpoint, *, layer: int | None = None, parts: bool = False) -> DrawList:
        """Cull, choose levels and sort. Meshes met for the first time are loaded."""
        batches = (
            _of_particles(world.buffers(near=view.host_eye), view),
            _of_parts(world.parts(effect_space=True), view) if parts else _NO_PARTS,
        )
        self.library.follow(world)
        self._aim(view, layer)
        while not self._cull(*batches):
            self.library.load_wanted(world)

        items = self._ordered_items()
        patches = sum(queue.patches for queue in self._queues)
        starts = _resized(self._ordered.starts, len(items) if patches > len(items) else 0)
        _number_patches(self.library.tables, self._ordered)
        return DrawList(*batches, items, starts, patches - self._queues[Stage.BLENDED].patches, patches)

    def _aim(self, view: Viewpoint, layer: int | None) -> None:
        culler = self._culler
        planes = culler.planes
        planes.x[:], planes.y[:], planes.z[:], planes.offset[:] = view.planes.T.tolist()
        culler.forward[:] = view.forward.tolist()
        culler.orthographic = view.orthographic
        culler.layer = ALL_LAYERS if layer is None else layer

    def _cull(self, particles: Instances, parts: Instances) -> bool:
        for queue in self._queues:
            queue.items.count = queue.depths.count = queue.patches = queue.order_matters = 0
        culler, complete = self._culler, True
        for batch, first in ((particles, 0), (parts, len(particles.instances))):
            culler.shift[:] = batch.shift.tolist()
            _lend(culler.instances, batch.instances)
            _lend(culler.rotations, batch.rotations)
            _lend(culler.styles, _NOTHING if batch is parts else batch.details)
            _lend(culler.part_details, batch.details if batch is parts else _NOTHING)
            complete &= cull(culler, self.library.tables, first)
        return complete

    def _ordered_items(self) -> NDArray[np.int64]:
        items = rest = _resized(self._ordered.items, sum(queue.items.count for queue in self._queues))
        for queue in self._queues:
            out, rest = rest[: queue.items.count], rest[queue.items.count :]
            if queue.order_matters:
                self._sorter.sort(queue.depths.used, queue.items.used, out=out)
            else:
                out[:] = queue.items.used
        return items


def _resized(table: Table[int], rows: int) -> NDArray[Any]:
    table.count = 0
    table.extend(rows)
    return table.used


def _lend(table: Table[Any], array: NDArray[Any]) -> None:
    """Let a kernel read the array through the table, with no copy."""
    table.data = array.ctypes.data
    table.count = table.capacity = array.nbytes // (table.array.itemsize * math.prod(table.array.shape[1:]))


def _of_particles(buffers: Buffers, view: Viewpoint) -> Instances:
    arrays = buffers.instances, buffers.rotations, buffers.styles
    instances, rotations, styles = map(np.ascontiguousarray, arrays)
    return Instances(instances, rotations, styles, np.subtract(buffers.origin, view.eye))


def _of_parts(parts: Parts, view: Viewpoint) -> Instances:
    shown = np.flatnonzero((parts.mesh >= 0) & ~parts.no_draw)
    instances, details = np.empty(len(shown), _INSTANCE), np.zeros(len(shown), _PART_DETAIL)
    instances["position"], instances["scale"] = parts.position[shown] - view.eye, parts.scale[shown, 2]
    for name in "translucency", "mesh", "layer":
        instances[name] = getattr(parts, name)[shown]
    for name in "scale", "luminosity", "diffuse":
        details[name] = getattr(parts, name)[shown]
    details["u"], details["v"] = parts.uv_offset[shown].T
    return Instances(instances, np.ascontiguousarray(parts.rotation[shown], np.float32), details, np.zeros(3))
