"""Decides what is drawn, and writes its records: culling (rule E14), distance (D2) and level of detail (D3)."""

from typing import Any

import numpy as np

from acecs.components.tables.particles import Planes
from acecs.components.tables.strips import StripEnd, StripSegment
from acecs.jit import (
    ONE32,
    ZERO32,
    Float3,
    Table,
    Vec,
    dot,
    f32,
    float3,
    float4,
    inline,
    joined,
    length,
    none_negative,
    rotate,
    routine,
)
from acecs.systems.particles.sifting import ALL_LAYERS
from acecs.systems.render.keys import key_of, precedence
from acecs.systems.render.records import (
    MOST_EXTRAS,
    Collection,
    Collector,
    Kind,
    PartView,
    add_extra,
    make_room,
    write_record,
)
from acecs.systems.render.tables import LevelRow, Look, MeshRow, Need

FULL_DETAIL_DISTANCE = 50.0
_GENERAL = int(Need.GENERAL)
_HALF: Any = np.float32(0.5)


@inline
def in_view(planes: Planes, position: Float3, radius: f32) -> bool:
    """The near and far planes are left to GL, since a 2D host's must lose nothing."""
    return none_negative(planes.offset + radius + planes.x * position.x + planes.y * position.y + planes.z * position.z)


@inline
def on_layer(collection: Collection, layer: int) -> bool:
    return (collection.layer == ALL_LAYERS) | (collection.layer == layer)


@inline
def _can_draw(collection: Collection, mesh: MeshRow) -> bool:
    if not mesh.loaded:
        mesh.wanted = collection.incomplete = True
    return mesh.loaded and mesh.first_level < mesh.end_level


@inline
def _level(collection: Collection, mesh: MeshRow, sight: Float3, scale: f32) -> LevelRow:
    levels: Table[LevelRow] = collection.tables.levels
    level = mesh.first_level
    while level + 1 < mesh.end_level:
        distance = 0.0 if collection.view.orthographic else length(sight)
        if max(0.0, distance / abs(scale) - FULL_DETAIL_DISTANCE) < levels[level].max_distance:
            break
        level += 1
    return levels[level]


@inline
def _rank(collection: Collection, slot: int, look: Look, sight: Float3, precedence: int, tie: int) -> None:
    collection.keys[slot], collection.ties[slot] = key_of(collection.view, look, sight, precedence), tie


@inline
def _radius(collector: Collector, i: int, mesh: MeshRow, shaped: bool) -> float:
    target = collector.target
    radius = mesh.radius * abs(target.instances[i].scale)
    if shaped:
        return radius * max(abs(target.widths[i]), ONE32) + length(target.styles[i].stretch)
    return radius


@inline
def _shape(collection: Collection, collector: Collector, i: int, roll: f32) -> tuple[int, float]:
    """A particle's kind, and the last lane of its record."""
    target = collector.target
    stretch, width, rotation = target.styles[i].stretch, target.widths[i], target.rotations[i].quaternion
    if stretch.x != 0 or stretch.y != 0 or stretch.z != 0:
        return Kind.STRETCHED.value, add_extra(collection, collector, joined(stretch, width))
    if width == 1 and dot(rotation.tail, rotation.tail) == 0:
        return Kind.PLAIN.value, roll
    first = add_extra(collection, collector, rotation)
    add_extra(collection, collector, float4(roll, width, 0.0, 0.0))
    return Kind.TURNED.value, first


@inline
def _add_particle(
    collection: Collection, collector: Collector, i: int, slot: int, row: int, sight: Float3, shaped: bool, ranked: bool
) -> int:
    """Returns what it needs."""
    instance, style, look = collector.target.instances[i], collector.target.styles[i], collection.tables.looks[row]
    kind, last = _shape(collection, collector, i, style.roll) if shaped else (0, style.roll)
    position, color = instance.position + collection.shift, joined(style.color, ONE32 - instance.translucency)
    write_record(collection.records[slot], position, last, color, instance.scale, style.frame, kind, row, look)
    if ranked:
        _rank(collection, slot, look, sight, collector.precedences[i], collector.ties[i])
    return look.needs | _GENERAL if kind else look.needs


@inline
def _collect_awkward(collection: Collection, collector: Collector, i: int, shaped: bool) -> None:
    instance = collector.target.instances[i]
    mesh, position = collection.tables.meshes[instance.mesh], instance.position + collection.shift
    if _can_draw(collection, mesh) and in_view(collection.view.planes, position, _radius(collector, i, mesh, shaped)):
        center = mesh.sort_center * instance.scale
        sight = position + (rotate(collector.target.rotations[i].quaternion, center) if shaped else center)
        level = _level(collection, mesh, sight, instance.scale)
        for row in range(level.first_look + (instance.translucency > 0), level.end_look, 2):
            make_room(collection, collector, 1, MOST_EXTRAS)
            collector.needs |= _add_particle(collection, collector, i, collector.slot, row, sight, shaped, True)
            collector.slot += 1


@inline
def _collect_simple(collection: Collection, collector: Collector, count: int, shaped: bool, ranked: bool) -> int:
    """Collect those of one surface, and list and count the others.

    Which are in view cannot be predicted. So every record is written, and one that is not wanted is written over.
    """
    slot, needs, awkward = collector.slot, 0, 0
    for i in range(count):
        instance = collector.target.instances[i]
        mesh, position = collection.tables.meshes[instance.mesh], instance.position + collection.shift
        is_shown = (instance.translucency < 1) & on_layer(collection, instance.layer)
        if not mesh.is_simple:
            collector.awkward[awkward] = i
            awkward += is_shown
            continue
        is_shown &= in_view(collection.view.planes, position, _radius(collector, i, mesh, shaped))
        row = mesh.first_look + (instance.translucency > 0)
        needs |= _add_particle(collection, collector, i, slot, row, position, shaped and is_shown, ranked) * is_shown
        slot += is_shown
    collector.slot = slot
    collector.needs |= needs
    return awkward


@routine
def collect_particles(collection: Collection, collector: Collector, count: int, shaped: bool) -> int:
    """Those in the collector's target. Unless they are `shaped`, their rotations, stretches and widths are not read.

    Returns how many may have been in view.
    """
    make_room(collection, collector, count, 2 * count * shaped)
    first_slot = collector.slot
    # The common loops are given constants, so that they test no more than they must.
    if shaped:
        awkward = _collect_simple(collection, collector, count, True, collection.tables.order_matters)
    elif collection.tables.order_matters:
        awkward = _collect_simple(collection, collector, count, False, True)
    else:
        awkward = _collect_simple(collection, collector, count, False, False)
    shown = collector.slot - first_slot + awkward
    for place in range(awkward):
        _collect_awkward(collection, collector, collector.awkward[place], shaped)
    return shown


@routine
def collect_part(collection: Collection, collector: Collector, part: PartView) -> None:
    mesh, scale = collection.tables.meshes[part.mesh], part.scale
    if part.translucency >= 1 or not _can_draw(collection, mesh):
        return
    if not in_view(collection.view.planes, part.position, mesh.radius * max(abs(scale.x), abs(scale.y), abs(scale.z))):
        return
    sight = part.position + rotate(part.rotation, mesh.sort_center * scale)
    level, color = _level(collection, mesh, sight, scale.z), float4(1.0, 1.0, 1.0, ONE32 - part.translucency)
    for row in range(level.first_look + (part.translucency > 0), level.end_look, 2):
        make_room(collection, collector, 1, MOST_EXTRAS)
        look, record = collection.tables.looks[row], collection.records[collector.slot]
        first = add_extra(collection, collector, part.rotation)
        add_extra(collection, collector, joined(scale, part.luminosity))
        write_record(record, part.position, first, color, part.diffuse, ZERO32, Kind.PART.value, row, look)
        _rank(collection, collector.slot, look, sight, precedence(0, ZERO32), part.tie)
        collector.needs |= look.needs | _GENERAL
        collector.slot += 1


@inline
def _edge(end: StripEnd, along: Float3) -> Vec:
    tangent = end.tangent if dot(end.tangent, end.tangent) > 0 else along
    size = length(tangent)
    return joined(tangent * (abs(end.width) * _HALF / size) if size > 0 else float3(0.0, 0.0, 0.0), end.u)


@routine
def collect_strip(collection: Collection, collector: Collector, segment: StripSegment) -> None:
    start, end, mesh = segment.start, segment.end, collection.tables.meshes[segment.mesh]
    along = end.position - start.position
    middle = start.position + along * 0.5 + collection.shift
    radius = (length(along) + max(abs(start.width), abs(end.width))) * _HALF
    if not (on_layer(collection, segment.layer) and in_view(collection.view.planes, middle, radius)):
        return
    if max(start.color.w, end.color.w) <= 0 or not _can_draw(collection, mesh):
        return
    level = _level(collection, mesh, middle, ONE32)
    if level.first_look < level.end_look:
        make_room(collection, collector, 1, MOST_EXTRAS)
        row = level.first_look + (min(start.color.w, end.color.w) < 1)
        look, record = collection.tables.looks[row], collection.records[collector.slot]
        first = add_extra(collection, collector, _edge(start, along))
        add_extra(collection, collector, _edge(end, along))
        add_extra(collection, collector, joined(end.position + collection.shift, 0.0))
        add_extra(collection, collector, end.color * look.color)
        position = start.position + collection.shift
        write_record(record, position, first, start.color, ONE32, segment.frame, Kind.STRIP.value, row, look)
        rank = precedence(segment.order, segment.birth + collection.birth_shift)
        _rank(collection, collector.slot, look, middle, rank, segment.tie)
        collector.needs |= look.needs | _GENERAL
        collector.slot += 1
