"""Feeds a World's particles and parts to culling."""

from collections.abc import Callable
from typing import Any

import numpy as np

from acecs.components.buffers import Drawable
from acecs.components.tables.strips import StripSegment
from acecs.jit import Struct, Table, copy, float3, float4, kernel, struct
from acecs.systems.render.culling import PartView, collect_part, collect_particles, collect_strip
from acecs.systems.render.keys import birth_shift, precedence
from acecs.systems.render.records import Collection, Target, note_count

BLOCK = 256


@struct
class Rows(Struct):
    target: Target
    parts: Table[PartView]
    strips: Table[StripSegment]


@kernel
def _collect(rows: Rows, collection: Collection) -> None:
    collector, source = collection.collectors[0], rows.target
    target = collector.target
    for first in range(0, source.instances.count, BLOCK):
        count = min(BLOCK, source.instances.count - first)
        for i in range(count):
            copy(target.instances[i], source.instances[first + i])
            style, is_turned = target.styles[i], first + i < source.rotations.count
            style.color, style.stretch, style.frame, style.roll = float3(1, 1, 1), float3(0, 0, 0), 0, 0
            if first + i < source.styles.count:
                copy(style, source.styles[first + i])
            target.rotations[i].quaternion = source.rotations[first + i].quaternion if is_turned else float4(1, 0, 0, 0)
            target.widths[i], collector.precedences[i], collector.ties[i] = 1, precedence(0, 2000), first + i
        collect_particles(collection, collector, count, True)
    for row in range(rows.parts.count):
        collect_part(collection, collector, rows.parts[row])
    for row in range(rows.strips.count):
        collect_strip(collection, collector, rows.strips[row])
    note_count(collection, collector)


def add_collector(collection: Collection) -> None:
    collector = collection.collectors.add()
    target = collector.target
    tables: list[Table[Any]] = [target.instances, target.rotations, target.styles, target.widths]
    for table in (*tables, collector.precedences, collector.ties, collector.awkward):
        table.extend(BLOCK)


def _lend(table: Any, array: Any) -> None:
    table.data, table.count, table.capacity = array.ctypes.data, len(array), len(array)


def collect(world: Drawable, collection: Collection, parts: bool, begin: Callable[[int, int], object]) -> None:
    eye, rows = np.array(collection.view.eye), Rows()
    buffers = world.buffers(near=(world.buffers().basis @ eye).tolist())
    arrays = [np.ascontiguousarray(each) for each in buffers[:3]]
    for table, array in zip((rows.target.instances, rows.target.rotations, rows.target.styles), arrays, strict=True):
        _lend(table, array)
    collection.shift[:], collection.birth_shift = (buffers.origin - eye).tolist(), birth_shift(0)
    if parts:
        found = world.parts(effect_space=True)
        on_layer = (collection.layer < 0) | (found.layer == collection.layer)
        shown = np.flatnonzero((found.mesh >= 0) & ~found.no_draw & on_layer)
        rows.parts.extend(len(shown))
        for name in "translucency", "rotation", "scale", "luminosity", "diffuse", "mesh":
            rows.parts.used[name] = getattr(found, name)[shown]
        rows.parts.used["position"], rows.parts.used["tie"] = found.position[shown] - eye, shown
    for segment in getattr(world, "strips", ()):
        rows.strips[rows.strips.extend()] = segment
    begin(len(buffers.instances) + rows.parts.count, 1)
    _collect(rows, collection)
