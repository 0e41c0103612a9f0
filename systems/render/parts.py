"""Culls an entity's parts, and writes records for those in view."""

from acecs.components.tables.objects import ObjectRow
from acecs.components.tables.state import State
from acecs.jit import ONE32, ZERO32, float4, inline, joined, rotate, routine
from acecs.systems.core.bounds import in_view
from acecs.systems.core.frames import is_shown, part_frame, part_row
from acecs.systems.render.keys import key_for
from acecs.systems.render.levels import can_draw, level_of, on_layer
from acecs.systems.render.records import (
    MOST_EXTRAS,
    Collection,
    Collector,
    Kind,
    PartView,
    add_extra,
    add_record,
    code_word,
    reserve_extras,
)


@routine
def record_part(collection: Collection, collector: Collector, part: PartView) -> None:
    mesh, scale = collection.tables.meshes[part.mesh], part.scale
    if part.translucency >= 1 or not can_draw(collection, mesh):
        return
    if not in_view(collection.view.planes, part.position, mesh.radius * max(abs(scale.x), abs(scale.y), abs(scale.z))):
        return
    sight = part.position + rotate(part.rotation, mesh.sort_center * scale)
    level, color = level_of(collection, mesh, sight, scale.z), float4(1.0, 1.0, 1.0, ONE32 - part.translucency)
    key = key_for(collection.view, 0, ZERO32, sight)
    reserve_extras(collection, collector, MOST_EXTRAS)
    place = joined(part.position, add_extra(collection, collector, part.rotation))
    add_extra(collection, collector, joined(scale, part.luminosity))
    for look in range(level.first_look + (part.translucency > 0), level.end_look, 2):
        add_record(
            collection, collector, place, color, code_word(part.diffuse, ZERO32, Kind.PART.value, look), key, part.tie
        )


@inline
def record_object(state: State, collection: Collection, collector: Collector, row: int) -> None:
    owner: ObjectRow = state.objects[row]
    for index in range(owner.part_count if on_layer(collection, owner.layer) and is_shown(state, owner) else 0):
        part, seen = part_row(state, owner, index), collector.part
        if part.mesh >= 0 and not part.no_draw:
            position, seen.rotation = part_frame(state, owner, index)
            seen.position, seen.scale = position - collection.view.eye, part.scale * owner.scale
            seen.translucency, seen.luminosity, seen.diffuse = part.translucency, part.luminosity, part.diffuse
            seen.mesh, seen.tie = part.mesh, row << 10 | index
            record_part(collection, collector, seen)
