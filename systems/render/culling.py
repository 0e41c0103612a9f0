"""Decides what is drawn, and writes its records: culling (rule E14), distance (D2) and level of detail (D3)."""

from typing import Any

import numpy as np

from acecs.components.tables.particles import Planes, Style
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
    most,
    none_negative,
    prefetch,
    read_four,
    rotate,
    routine,
    write_four,
)
from acecs.jit.packing import bits_of, either_sign, four_at, transposed
from acecs.jit.vectors import magnitudes
from acecs.systems.particles.sifting import ALL_LAYERS
from acecs.systems.render.keys import depths_of, in_stage, key_for, key_of, precedence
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
from acecs.systems.render.tables import COMPLEX, PATCHES_SHIFT, LevelRow, MeshRow, Need

FULL_DETAIL_DISTANCE = 50.0
_GENERAL, _ONE_PATCH = int(Need.GENERAL), 1 << PATCHES_SHIFT
_ONE_AS_BITS, _STRETCH = 0x3F800000, vars(Style)["stretch"].offset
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
def _margins(planes: Planes, radii: Vec, x: Vec, y: Vec, z: Vec) -> Vec:
    """Of four spheres: negative if one is wholly beyond a side of the view."""
    first = radii + planes.offset.x + x * planes.x.x + y * planes.y.x + z * planes.z.x
    second = radii + planes.offset.y + x * planes.x.y + y * planes.y.y + z * planes.z.y
    third = radii + planes.offset.z + x * planes.x.z + y * planes.y.z + z * planes.z.z
    fourth = radii + planes.offset.w + x * planes.x.w + y * planes.y.w + z * planes.z.w
    return either_sign(either_sign(first, second), either_sign(third, fourth))


@inline
def _make_way(collection: Collection, slot: int) -> None:
    """Start to fetch the memory that four records will be written to."""
    prefetch(collection.records, slot, 0)
    prefetch(collection.records, slot + 2, 0)
    prefetch(collection.needs, slot, 0)
    if collection.tables.order_matters:
        prefetch(collection.keys, slot, 0)
        prefetch(collection.ties, slot, 0)


@inline
def _measure(collection: Collection, collector: Collector, count: int, shaped: bool) -> None:
    """Find the margins and depths, four at a time. Rows past the count hold meshes of earlier blocks."""
    rows, shift, target, by_mesh = (
        collector.target.instances,
        collection.shift,
        collector.target,
        collection.tables.radii,
    )
    for i in range(count if shaped else 0):
        stretch = magnitudes(four_at(target.styles[i], _STRETCH))
        collector.margins[i] = stretch.x + stretch.y + stretch.z
    for i in range(0, count, 4):
        _make_way(collection, collector.slot + i)
        a, b, c, d = rows[i], rows[i + 1], rows[i + 2], rows[i + 3]
        x, y, z, scales = transposed(four_at(a, 0), four_at(b, 0), four_at(c, 0), four_at(d, 0))
        radii = float4(by_mesh[a.mesh], by_mesh[b.mesh], by_mesh[c.mesh], by_mesh[d.mesh]) * magnitudes(scales)
        if shaped:
            radii = radii * most(magnitudes(read_four(target.widths, i)), 1.0) + read_four(collector.margins, i)
        x, y, z = x + shift.x, y + shift.y, z + shift.z
        write_four(collector.margins, i, _margins(collection.view.planes, radii, x, y, z))
        write_four(collector.depths, i, depths_of(collection.view, x, y, z))


@inline
def _is_shown(collector: Collector, i: int) -> bool:
    """Compared as bits, which leaves the processor's vector units free."""
    return (bits_of(collector.margins[i]) >= 0) & (bits_of(collector.target.instances[i].translucency) < _ONE_AS_BITS)


@inline
def _collect_complex(collection: Collection, collector: Collector, i: int, mesh: MeshRow, shaped: bool) -> None:
    instance, style = collector.target.instances[i], collector.target.styles[i]
    position, center = instance.position + collection.shift.xyz, mesh.sort_center * instance.scale
    sight = position + (rotate(collector.target.rotations[i].quaternion, center) if shaped else center)
    level, color = _level(collection, mesh, sight, instance.scale), joined(style.color, ONE32 - instance.translucency)
    key, tie = key_for(collection.view, collector.precedences[i], sight), collector.ties[i]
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
        mesh = collection.tables.meshes[instance.mesh]
        is_shown = _is_shown(collector, i) & (mesh.needs != COMPLEX)
        kind, last = _shape(collection, collector, i, style.roll) if shaped and is_shown else (0, style.roll)
        place = joined((four_at(instance, 0) + collection.shift).xyz, last)
        color = joined(four_at(style, 0).xyz, instance.translucency) * mesh.color + mesh.color_base
        write_record(collection.records[slot], place, color, instance.scale, style.frame, kind, mesh.first_look)
        if ranked:
            collection.keys[slot] = key_of(collector.precedences[i], collector.depths[i])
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
    _measure(collection, collector, count, shaped)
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
    for i in range(count if needs & COMPLEX else 0):
        mesh = collection.tables.meshes[instances[i].mesh]
        if mesh.needs == COMPLEX and _is_shown(collector, i) and _can_draw(collection, mesh):
            _collect_complex(collection, collector, i, mesh, shaped)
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
    key = key_for(collection.view, precedence(0, ZERO32), sight)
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
        key = key_for(collection.view, rank, middle)
        _add(collection, collector, row, place, start.color, ONE32, segment.frame, Kind.STRIP.value, key, segment.tie)
