"""Which of a mesh's looks are drawn: whether it is loaded, and its level of detail (rule D3)."""

from acecs.jit import Float3, Table, f32, inline, length
from acecs.systems.render.records import Collection
from acecs.systems.render.tables import LevelRow, MeshRow

ALL_LAYERS = -1
FULL_DETAIL_DISTANCE = 50.0


@inline
def on_layer(collection: Collection, layer: int) -> bool:
    return (collection.layer == ALL_LAYERS) | (collection.layer == layer)


@inline
def can_draw(collection: Collection, mesh: MeshRow) -> bool:
    if not mesh.loaded:
        mesh.wanted = collection.incomplete = True
    return mesh.loaded and mesh.first_level < mesh.end_level


@inline
def level_of(collection: Collection, mesh: MeshRow, sight: Float3, scale: f32) -> LevelRow:
    levels: Table[LevelRow] = collection.tables.levels
    level = mesh.first_level
    while level + 1 < mesh.end_level:
        distance = 0.0 if collection.view.orthographic else length(sight)
        if max(0.0, distance / abs(scale) - FULL_DETAIL_DISTANCE) < levels[level].max_distance:
            break
        level += 1
    return levels[level]
