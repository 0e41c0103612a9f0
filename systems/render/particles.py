"""Culls a block of particles (rule E14), and writes records for those in view."""

import math

from acecs.components.tables.evaluation import Evaluated
from acecs.jit import as_i32, f32, float3, float4, inline, joined, padded, rotate, routine, vectorized
from acecs.systems.core.bounds import bounding_radius, in_view
from acecs.systems.core.selection import list_chosen
from acecs.systems.particles.evaluation import outputs_of
from acecs.systems.particles.features.height import heights
from acecs.systems.render.keys import BLENDED, class_of, depth_key, key_for
from acecs.systems.render.levels import can_draw, level_of
from acecs.systems.render.records import (
    HAS_OUTPUTS,
    KIND_SHIFT,
    MOST_EXTRAS,
    Collection,
    Collector,
    Kind,
    add_extra,
    add_record,
    code_word,
    color_word,
    needs_of_kind,
    reserve_extras,
)
from acecs.systems.render.slots import write_records
from acecs.systems.render.tables import COMPLEX, MeshRow

_NOWHERE = math.nan  # Of the rows that pad a block.


@inline
def _cull(collection: Collection, collector: Collector, mesh_radius: f32, is_shaped: bool) -> bool:
    block, planes, shift, seen = collector.block, collection.view.planes, collection.shift, as_i32(0)
    for i in padded(block.count):
        row = block.rows[i]
        position = collector.packed[i].record.position = block.homes[i].position + shift + row.position
        if is_shaped:
            tallest = mesh_radius * max(abs(heights(block)[i].value), 1.0)
            radius = bounding_radius(tallest, row.scale, row.width, row.stretch)
        else:
            radius = mesh_radius * abs(row.scale)
        collector.shown[i].target = in_view(planes, position, radius)
        seen = as_i32(seen | collector.shown[i].target)
    return bool(seen)


@vectorized
def cull_block(collection: Collection, collector: Collector, mesh: int, is_shaped: bool) -> bool:
    """Measure the block's positions from the eye, and mark those in view. False if there are none."""
    block, radius = collector.block, collection.tables.radii[mesh]
    for i in range(block.count, padded(block.count).stop):
        block.homes[i].position = float3(_NOWHERE, _NOWHERE, _NOWHERE)
    return _cull(collection, collector, radius, True) if is_shaped else _cull(collection, collector, radius, False)


@vectorized
def _count_shown(collector: Collector) -> int:
    shown, total = collector.shown, as_i32(0)
    for i in padded(collector.block.count):
        shown[i].target &= collector.block.rows[i].opacity > 0.0
        total = as_i32(total + shown[i].target)
    return int(total)


@vectorized
def _pack(collection: Collection, collector: Collector, row: int, order: int) -> None:
    rows, packed, view, count = collector.block.rows, collector.packed, collection.view, collector.block.count
    color, forward, is_flat = collection.tables.looks[row].color, view.uniforms.forward.xyz, view.orthographic
    for i in padded(count):
        record = packed[i].record
        record.color = color_word(joined(rows[i].color, rows[i].opacity) * color)
        record.last, record.code = rows[i].roll, code_word(rows[i].scale, rows[i].frame, 0, row)
    for i in padded(count if collection.tables.order_matters else 0):
        packed[i].key.value = depth_key(
            class_of(BLENDED, order), packed[i].birth, packed[i].record.position, forward, is_flat
        )


@inline
def _shape(collection: Collection, collector: Collector, row: Evaluated) -> tuple[int, float]:
    """A particle's kind, and the last lane of its record."""
    stretch, width, rotation, has_outputs = row.stretch, row.width, row.rotation, not collector.block.has_blank_outputs
    if stretch.x != 0 or stretch.y != 0 or stretch.z != 0:
        kind, first = Kind.STRETCHED.value, add_extra(collection, collector, joined(stretch, width))
    elif has_outputs or width != 1 or rotation.y != 0 or rotation.z != 0 or rotation.w != 0:
        kind, first = Kind.TURNED.value, add_extra(collection, collector, rotation)
        add_extra(collection, collector, float4(row.roll, width, 0.0, 0.0))
    else:
        return Kind.PLAIN.value, row.roll
    if has_outputs:
        add_extra(collection, collector, outputs_of(row))
    return kind + HAS_OUTPUTS * has_outputs, first


@vectorized
def _add_shapes(collection: Collection, collector: Collector, count: int) -> int:
    """Returns what they need."""
    reserve_extras(collection, collector, MOST_EXTRAS * count)
    needs = 0
    for i in range(count):
        lane = collector.shown[i].source
        record = collector.packed[lane].record
        kind, record.last = _shape(collection, collector, collector.block.rows[lane])
        record.code |= kind << KIND_SHIFT
        needs |= needs_of_kind(kind)
    return needs


@inline
def _record_simple(collection: Collection, collector: Collector, mesh: MeshRow, count: int, is_shaped: bool) -> None:
    is_all = count == collector.block.count
    if is_shaped or not is_all:
        list_chosen(collector.shown, collector.block.count)
    needs = mesh.needs | (_add_shapes(collection, collector, count) if is_shaped else 0)
    write_records(collection, collector, mesh.first_look, needs, count, is_all)


@routine
def _record_complex(collection: Collection, collector: Collector, mesh: MeshRow, order: int, is_shaped: bool) -> None:
    """Each particle has its own level of detail, and a record for each surface of that."""
    for i in range(list_chosen(collector.shown, collector.block.count)):
        row, packed = collector.block.rows[collector.shown[i].source], collector.packed[collector.shown[i].source]
        position, center = packed.record.position, mesh.sort_center * row.scale
        sight = position + (rotate(row.rotation, center) if is_shaped else center)
        level, color = level_of(collection, mesh, sight, row.scale), joined(row.color, row.opacity)
        key = key_for(collection.view, order, packed.birth, sight)
        reserve_extras(collection, collector, MOST_EXTRAS)
        kind, last = _shape(collection, collector, row) if is_shaped else (0, row.roll)
        for look in range(level.first_look + (row.opacity < 1), level.end_look, 2):
            code = code_word(row.scale, row.frame, kind, look)
            add_record(collection, collector, joined(position, last), color, code, key, packed.tie.value)


@routine
def record_block(collection: Collection, collector: Collector, mesh_number: int, order: int, is_shaped: bool) -> None:
    """Of one that has been culled, and given its colours, births and ties."""
    mesh, count = collection.tables.meshes[mesh_number], _count_shown(collector)
    if count and can_draw(collection, mesh):
        is_shaped |= not collector.block.has_blank_outputs
        if mesh.needs == COMPLEX:
            _record_complex(collection, collector, mesh, order, is_shaped)
        else:
            _pack(collection, collector, mesh.first_look, order)
            _record_simple(collection, collector, mesh, count, is_shaped)
