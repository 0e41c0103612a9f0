"""Decides what is drawn, and writes its records: culling (rule E14), distance (D2) and level of detail (D3)."""

from typing import Any

import numpy as np

from acecs.components.tables.particles import Planes
from acecs.components.tables.strips import StripEnd, StripSegment
from acecs.jit import (
    ONE32,
    ZERO32,
    Float3,
    Float4,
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
from acecs.jit.packing import first_four
from acecs.systems.particles.sifting import ALL_LAYERS
from acecs.systems.render.keys import in_stage, key_of, precedence
from acecs.systems.render.records import (
    MOST_EXTRAS,
    ROUNDER,
    Collection,
    Collector,
    Kind,
    PartView,
    add_extra,
    make_room,
    write_record,
)
from acecs.systems.render.tables import AWKWARD, PATCHES_SHIFT, LevelRow, MeshRow, Need

FULL_DETAIL_DISTANCE = 50.0
_GENERAL, _ONE_PATCH = int(Need.GENERAL), 1 << PATCHES_SHIFT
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
def _add(
    collection: Collection,
    collector: Collector,
    row: int,
    place: Float4,
    color: Float4,
    scale: f32,
    frame: f32,
    kind: int,
    key: int,
    tie: int,
) -> None:
    """Add a record with any look, for which there is room."""
    look, slot = collection.tables.looks[row], collector.slot
    write_record(collection.records[slot], place, color * look.color + ROUNDER, scale, frame, kind, row)
    collection.keys[slot], collection.ties[slot] = in_stage(key, look.stage), tie
    needs = look.needs & _ONE_PATCH - 1 | _ONE_PATCH if kind == Kind.STRIP.value else look.needs
    collection.needs[slot] = needs | min(kind, _GENERAL)
    collector.needs |= collection.needs[slot]
    collector.slot += 1


@inline
def _radius(collector: Collector, i: int, radius: f32, shaped: bool) -> float:
    target = collector.target
    radius *= abs(target.instances[i].scale)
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
def _collect_awkward(collection: Collection, collector: Collector, i: int, mesh: MeshRow, shaped: bool) -> None:
    instance, style = collector.target.instances[i], collector.target.styles[i]
    position = instance.position + collection.shift.xyz
    if not _can_draw(collection, mesh):
        return
    if in_view(collection.view.planes, position, _radius(collector, i, mesh.radius, shaped)):
        center = mesh.sort_center * instance.scale
        sight = position + (rotate(collector.target.rotations[i].quaternion, center) if shaped else center)
        level, color = (
            _level(collection, mesh, sight, instance.scale),
            joined(style.color, ONE32 - instance.translucency),
        )
        key, tie = key_of(collection.view, collector.precedences[i], joined(sight, 0.0)), collector.ties[i]
        for row in range(level.first_look + (instance.translucency > 0), level.end_look, 2):
            make_room(collection, collector, 1, MOST_EXTRAS)
            kind, last = _shape(collection, collector, i, style.roll) if shaped else (0, style.roll)
            _add(collection, collector, row, joined(position, last), color, instance.scale, style.frame, kind, key, tie)


@inline
def _collect_simple(collection: Collection, collector: Collector, count: int, shaped: bool, ranked: bool) -> int:
    """Returns what their meshes need, in view or not.

    Which are in view cannot be predicted. So every record is written, and one that is not wanted is written over.
    """
    slot, needs, target = collector.slot, 0, collector.target
    for i in range(count):
        instance, style = target.instances[i], target.styles[i]
        mesh, sight = collection.tables.meshes[instance.mesh], first_four(instance) + collection.shift
        radius = _radius(collector, i, mesh.simple_radius, shaped)
        is_shown = in_view(collection.view.planes, sight.xyz, radius) & (instance.translucency < 1)
        kind, last = _shape(collection, collector, i, style.roll) if shaped and is_shown else (0, style.roll)
        color = joined(first_four(style).xyz, instance.translucency) * mesh.color + mesh.color_base
        record = collection.records[slot]
        write_record(record, joined(sight.xyz, last), color, instance.scale, style.frame, kind, mesh.first_look)
        if ranked:
            collection.keys[slot] = key_of(collection.view, collector.precedences[i], sight)
            collection.ties[slot] = collector.ties[i]
        collection.needs[slot] = mesh.needs | min(kind, _GENERAL)
        needs |= mesh.needs | min(kind, _GENERAL)
        slot += is_shown
    collector.slot = slot
    return needs


@routine
def collect_particles(collection: Collection, collector: Collector, count: int, shaped: bool) -> int:
    """Those in the collector's target. Unless they are `shaped`, their rotations, stretches and widths are not read.

    Returns how many may have been in view.
    """
    instances = collector.target.instances
    for i in range(0 if collection.layer == ALL_LAYERS else count):
        instances[i].translucency = instances[i].translucency if instances[i].layer == collection.layer else ONE32
    make_room(collection, collector, count, 2 * count * shaped)
    first_slot = collector.slot
    # The common loops are given constants, so that they test no more than they must.
    if shaped:
        needs = _collect_simple(collection, collector, count, True, collection.tables.order_matters)
    elif collection.tables.order_matters:
        needs = _collect_simple(collection, collector, count, False, True)
    else:
        needs = _collect_simple(collection, collector, count, False, False)
    collector.needs |= needs
    shown = collector.slot - first_slot
    for i in range(count if needs & AWKWARD else 0):
        mesh = collection.tables.meshes[instances[i].mesh]
        if mesh.needs == AWKWARD and instances[i].translucency < 1:
            _collect_awkward(collection, collector, i, mesh, shaped)
            shown += 1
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
    key = key_of(collection.view, precedence(0, ZERO32), joined(sight, 0.0))
    for row in range(level.first_look + (part.translucency > 0), level.end_look, 2):
        make_room(collection, collector, 1, MOST_EXTRAS)
        place = joined(part.position, add_extra(collection, collector, part.rotation))
        add_extra(collection, collector, joined(scale, part.luminosity))
        _add(collection, collector, row, place, color, part.diffuse, ZERO32, Kind.PART.value, key, part.tie)


@inline
def _edge(end: StripEnd, along: Float3) -> Vec:
    tangent = end.tangent if dot(end.tangent, end.tangent) > 0 else along
    size = length(tangent)
    return joined(tangent * (abs(end.width) * _HALF / size) if size > 0 else float3(0.0, 0.0, 0.0), end.u)


@routine
def collect_strip(collection: Collection, collector: Collector, segment: StripSegment) -> None:
    start, end, mesh = segment.start, segment.end, collection.tables.meshes[segment.mesh]
    along, shift = end.position - start.position, collection.shift.xyz
    middle = start.position + along * 0.5 + shift
    radius = (length(along) + max(abs(start.width), abs(end.width))) * _HALF
    if not (on_layer(collection, segment.layer) and in_view(collection.view.planes, middle, radius)):
        return
    if max(start.color.w, end.color.w) <= 0 or not _can_draw(collection, mesh):
        return
    level = _level(collection, mesh, middle, ONE32)
    if level.first_look < level.end_look:
        make_room(collection, collector, 1, MOST_EXTRAS)
        row = level.first_look + (min(start.color.w, end.color.w) < 1)
        place = joined(start.position + shift, add_extra(collection, collector, _edge(start, along)))
        add_extra(collection, collector, _edge(end, along))
        add_extra(collection, collector, joined(end.position + shift, 0.0))
        add_extra(collection, collector, end.color * collection.tables.looks[row].color)
        rank = precedence(segment.order, segment.birth + collection.birth_shift)
        key = key_of(collection.view, rank, joined(middle, 0.0))
        _add(collection, collector, row, place, start.color, ONE32, segment.frame, Kind.STRIP.value, key, segment.tie)
