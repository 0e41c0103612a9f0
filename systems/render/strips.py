"""Culls the segments between a block of strip points, and writes records for those in view."""

from acecs.components.tables.strips import StripPoint, Tracer
from acecs.jit import (
    ONE32,
    Float3,
    Vec,
    as_i32,
    choose,
    copy,
    dot,
    inline,
    joined,
    length,
    padded,
    pick,
    routine,
    vectorized,
)
from acecs.jit.packing import from_bits
from acecs.jit.transposing import store_row
from acecs.systems.core.bounds import in_view
from acecs.systems.core.selection import list_chosen
from acecs.systems.particles.evaluation import outputs_of
from acecs.systems.render.keys import class_of, depth_key
from acecs.systems.render.levels import ALL_LAYERS, can_draw, level_of
from acecs.systems.render.records import (
    HAS_OUTPUTS,
    MOST_EXTRAS,
    Collection,
    Collector,
    Kind,
    code_word,
    color_word,
    needs_of_kind,
    reserve_extras,
)
from acecs.systems.render.slots import write_records
from acecs.systems.render.tables import COMPLEX, ONE_PATCH, MeshRow

_TINY = 1e-30
_NO_LOOK, _SEGMENT_TEXELS = -1, 4


@inline
def aim_tracer(tracer: Tracer, collection: Collection) -> None:
    detail, uniforms = tracer.detail, collection.view.uniforms
    tracer.origin, detail.has_layer, detail.layer = (
        collection.view.eye,
        collection.layer != ALL_LAYERS,
        collection.layer,
    )
    copy(detail.planes, collection.view.planes)
    detail.pixel = uniforms.clip_w * (
        2.0 / (collection.pixels * length(uniforms.clip_y.xyz)) if collection.pixels else 0.0
    )


@inline
def _edge(point: StripPoint, along: Float3) -> Vec:
    """Its tangent, as long as half its width."""
    tangent = choose(dot(point.tangent, point.tangent) > 0.0, point.tangent, along)
    return tangent * (point.width * 0.5 / max(length(tangent), _TINY))


@vectorized
def _cull(collection: Collection, collector: Collector, tracer: Tracer, look: int) -> bool:
    """Segment `i` runs from point `i` to the next. Those in view get the look. False if there are none."""
    planes, points, last, seen = collection.view.planes, tracer.points, as_i32(tracer.count - 1), as_i32(0)
    for i in padded(last):
        start, end = points[i], points[i + 1]
        along = end.position - start.position
        middle, radius = start.position + along * 0.5, (length(along) + max(start.width, end.width)) * 0.5
        is_seen = in_view(planes, middle, radius) & (max(start.color.w, end.color.w) > 0.0)
        is_seen &= (end.begins == 0) & (as_i32(i) < last)
        collector.packed[i].look, seen = pick(is_seen, look, _NO_LOOK), as_i32(seen | is_seen)
    return bool(seen)


@routine
def _choose_looks(collection: Collection, collector: Collector, tracer: Tracer, mesh: MeshRow) -> tuple[int, int]:
    """That of the first surface at each segment's level of detail. Returns the least and the greatest."""
    low, high = collection.tables.looks.count, _NO_LOOK
    for i in range(tracer.count - 1):
        start, end, packed = tracer.points[i], tracer.points[i + 1], collector.packed[i]
        level = level_of(collection, mesh, (start.position + end.position) * 0.5, ONE32)
        if packed.look != _NO_LOOK and level.first_look < level.end_look:
            packed.look = level.first_look + (min(start.color.w, end.color.w) < 1)
            low, high = min(low, packed.look), max(high, packed.look)
        else:
            packed.look = _NO_LOOK
    return low, high


@vectorized
def _pack(collection: Collection, collector: Collector, tracer: Tracer, row: int, kind: int, order: int) -> None:
    view, points, packed, count = collection.view, tracer.points, collector.packed, tracer.count - 1
    color, stage = collection.tables.looks[row].color, collection.tables.looks[row].stage
    forward, is_flat, rows = view.uniforms.forward.xyz, view.orthographic, tracer.looks.rows
    for i in padded(count):
        start, end, extras = points[i], points[i + 1], packed[i].extras
        along = end.position - start.position
        extras.start_edge, extras.end_edge = joined(_edge(start, along), start.u), joined(_edge(end, along), end.u)
    for i in padded(count):
        record, extras = packed[i].record, packed[i].extras
        record.position, record.color = points[i].position, color_word(points[i].color * color)
        record.code = code_word(1.0, rows[i + 1].frame, kind, row)
        extras.end, extras.end_color = joined(points[i + 1].position, 0.0), points[i + 1].color * color
    for i in padded(count if collection.tables.order_matters else 0):
        end = points[i + 1]
        middle, birth = (points[i].position + end.position) * 0.5, end.born + collection.birth_shift
        packed[i].key.value, packed[i].tie.value = (
            depth_key(class_of(stage, order), birth, middle, forward, is_flat),
            end.tie,
        )


@inline
def _add_extras(collection: Collection, collector: Collector, tracer: Tracer, count: int, has_outputs: bool) -> None:
    reserve_extras(collection, collector, MOST_EXTRAS * count)
    first, each = collector.extra, _SEGMENT_TEXELS + 2 * has_outputs
    for i in range(count):
        packed = collector.packed[collector.shown[i].source]
        packed.record.last = from_bits(first + i * each)
        store_row(collection.extras, first + i * each, packed.extras)
    for i in range(count if has_outputs else 0):
        for end in range(2):
            outputs = outputs_of(tracer.looks.rows[collector.shown[i].source + end])
            collection.extras[first + i * each + _SEGMENT_TEXELS + end] = outputs
    collector.extra += count * each


@vectorized
def _record(collection: Collection, collector: Collector, tracer: Tracer, look: int, order: int) -> None:
    """Those that have this look."""
    for i in padded(tracer.count - 1):
        collector.shown[i].target = collector.packed[i].look == look
    count, has_outputs = list_chosen(collector.shown, tracer.count - 1), not tracer.looks.has_blank_outputs
    if count:
        kind = Kind.STRIP.value + HAS_OUTPUTS * has_outputs
        needs = collection.tables.looks[look].needs & ONE_PATCH - 1 | ONE_PATCH | needs_of_kind(kind)
        _pack(collection, collector, tracer, look, kind, order)
        _add_extras(collection, collector, tracer, count, has_outputs)
        write_records(collection, collector, look, needs, count, False)


@routine
def record_segments(collection: Collection, collector: Collector, tracer: Tracer, mesh_number: int, order: int) -> None:
    mesh = collection.tables.meshes[mesh_number]
    if _cull(collection, collector, tracer, mesh.first_look) and can_draw(collection, mesh):
        low = high = mesh.first_look
        if mesh.needs == COMPLEX:
            low, high = _choose_looks(collection, collector, tracer, mesh)
        for look in range(low, high + 1):
            _record(collection, collector, tracer, look, order)
