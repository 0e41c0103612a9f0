"""Culls the segments between a block of strip points, and writes records for those in view."""

from acecs.components.tables.strips import StripPoint, Tracer
from acecs.jit import ONE32, Float3, Vec, choose, copy, dot, inline, joined, length, padded, routine, vectorized
from acecs.systems.core.bounds import in_view
from acecs.systems.core.selection import list_chosen
from acecs.systems.particles.evaluation import outputs_of
from acecs.systems.render.keys import depth_key, precedence
from acecs.systems.render.levels import ALL_LAYERS, can_draw, level_of
from acecs.systems.render.records import (
    HAS_OUTPUTS,
    MOST_EXTRAS,
    Collection,
    Collector,
    Kind,
    add_extra,
    add_record,
    code_word,
    reserve_extras,
)

_TINY = 1e-30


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
def _cull(collection: Collection, collector: Collector, tracer: Tracer, order: int) -> int:
    """Segment `i` runs from point `i` to the next. Lists those in view."""
    view, points, packed, count = collection.view, tracer.points, collector.packed, tracer.count - 1
    forward, is_flat = view.uniforms.forward.xyz, view.orthographic
    for i in padded(count):
        start, end = points[i], points[i + 1]
        along = end.position - start.position
        middle, radius = start.position + along * 0.5, (length(along) + max(start.width, end.width)) * 0.5
        is_seen = in_view(view.planes, middle, radius) & (max(start.color.w, end.color.w) > 0.0)
        collector.shown[i].target = is_seen & (end.begins == 0)
        packed[i].key = depth_key(precedence(order, end.born + collection.birth_shift), middle, forward, is_flat)
    for i in padded(count):
        along = points[i + 1].position - points[i].position
        packed[i].start_edge, packed[i].end_edge = _edge(points[i], along), _edge(points[i + 1], along)
    return list_chosen(collector.shown, count)


@routine
def record_segments(collection: Collection, collector: Collector, tracer: Tracer, mesh_number: int, order: int) -> None:
    mesh, count = collection.tables.meshes[mesh_number], _cull(collection, collector, tracer, order)
    if not (count and can_draw(collection, mesh)):
        return
    has_outputs, rows = not tracer.looks.has_blank_outputs, tracer.looks.rows
    reserve_extras(collection, collector, MOST_EXTRAS * count)
    for i in range(count):
        lane = collector.shown[i].source
        start, end, packed = tracer.points[lane], tracer.points[lane + 1], collector.packed[lane]
        level = level_of(collection, mesh, (start.position + end.position) * 0.5, ONE32)
        if level.first_look < level.end_look:
            look = level.first_look + (min(start.color.w, end.color.w) < 1)
            place = joined(start.position, add_extra(collection, collector, joined(packed.start_edge, start.u)))
            add_extra(collection, collector, joined(packed.end_edge, end.u))
            add_extra(collection, collector, joined(end.position, 0.0))
            add_extra(collection, collector, end.color * collection.tables.looks[look].color)
            for point in range(lane, lane + 2 * has_outputs):
                add_extra(collection, collector, outputs_of(rows[point]))
            code = code_word(ONE32, rows[lane + 1].frame, Kind.STRIP.value + HAS_OUTPUTS * has_outputs, look)
            add_record(collection, collector, place, start.color, code, packed.key, end.tie)
