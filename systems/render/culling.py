"""Decides what is drawn: culling (rule E14), distance (D2), level of detail (D3) and stage (D9)."""

from acecs.components.tables.particles import Instance, Style
from acecs.jit import (
    Float3,
    Float4,
    PaddedFloat3,
    Struct,
    StructTable,
    Table,
    dot,
    f32,
    inline,
    kernel,
    length,
    none_negative,
    reserve,
    rotate,
    struct,
)
from acecs.systems.render.tables import LevelRow, MeshRow, MeshTables

LOOK_SHIFT = 32  # An item is `instance | look << LOOK_SHIFT`.
ALL_LAYERS = -1
_FULL_DETAIL_DISTANCE = 50.0
_BATCH = 256


@struct
class PartDetail(Struct):
    """What a part has in place of a style. shaders/patch.vert reads both from one table."""

    scale: Float3
    luminosity: f32
    diffuse: f32
    unused: f32
    u: f32
    v: f32


@struct
class Queue(Struct):
    """The items of one stage."""

    items: Table[int]
    depths: Table[f32]
    patches: int
    order_matters: int


@struct
class Planes(Struct):
    """The four sides of the view, one in each lane."""

    x: Float4
    y: Float4
    z: Float4
    offset: Float4


@struct
class Culler(Struct):
    """The view, the instances to look for in it, and what has been found."""

    instances: Table[Instance]  # These four borrow their rows. The last three each cover a prefix of the first.
    rotations: Table[Float4]
    styles: Table[Style]
    part_details: Table[PartDetail]
    planes: Planes
    queues: StructTable[Queue]  # By stage.
    shift: PaddedFloat3  # From the eye to the origin of the instances.
    forward: PaddedFloat3
    orthographic: bool
    layer: int


@inline
def _in_view(planes: Planes, position: Float3, radius: f32) -> bool:
    """The near and far planes are left to GL, since a 2D host's must lose nothing."""
    return none_negative(planes.offset + radius + planes.x * position.x + planes.y * position.y + planes.z * position.z)


@inline
def _level(levels: Table[LevelRow], mesh: MeshRow, distance: f32, scale: f32) -> LevelRow:
    level = mesh.first_level
    while level + 1 < mesh.end_level:
        if max(0.0, distance / scale - _FULL_DETAIL_DISTANCE) < levels[level].max_distance:
            break
        level += 1
    return levels[level]


@inline
def _enqueue(culler: Culler, tables: MeshTables, look: int, instance: int, depth: f32) -> None:
    row = tables.looks[look]
    queue = culler.queues[row.stage]
    place = queue.items.count
    queue.items[place], queue.depths[place] = instance | look << LOOK_SHIFT, depth
    queue.items.count = queue.depths.count = place + 1
    queue.patches += row.patches
    queue.order_matters |= row.order_matters


@inline
def _consider(culler: Culler, tables: MeshTables, i: int, number: int, mesh: MeshRow) -> None:
    it = culler.instances[i]
    position = it.position + culler.shift
    center, radius = mesh.sort_center * it.scale, mesh.radius * abs(it.scale)
    if i < culler.styles.count:
        radius += length(culler.styles[i].stretch)
    if i < culler.part_details.count:
        scale = culler.part_details[i].scale
        center, radius = mesh.sort_center * scale, mesh.radius * max(abs(scale.x), abs(scale.y), abs(scale.z))
    if mesh.first_level == mesh.end_level or not _in_view(culler.planes, position, radius):
        return
    sight = position + (rotate(culler.rotations[i], center) if i < culler.rotations.count else center)
    depth = dot(sight, culler.forward) if culler.orthographic else length(sight)
    level = _level(tables.levels, mesh, 0.0 if culler.orthographic else depth, abs(it.scale))
    look = level.first_look + (it.translucency > 0)
    while look < level.end_look:
        _enqueue(culler, tables, look, number, depth)
        look += 2


@inline
def _cull_batch(culler: Culler, tables: MeshTables, start: int, first_instance: int) -> bool:
    complete = True
    for i in range(start, min(start + _BATCH, culler.instances.count)):
        it = culler.instances[i]
        on_layer = (culler.layer == ALL_LAYERS) | (culler.layer == it.layer)
        if on_layer and it.translucency < 1 and it.mesh < tables.meshes.count:
            mesh = tables.meshes[it.mesh]
            if mesh.loaded:
                _consider(culler, tables, i, first_instance + i, mesh)
            else:
                mesh.wanted, complete = True, False
    return complete


@kernel
def cull(culler: Culler, tables: MeshTables, first_instance: int) -> bool:
    """Queue an item for each surface in view. False if a mesh must be loaded first; it is marked as wanted."""
    most_surfaces, complete = 0, True
    for level in range(tables.levels.count):
        most_surfaces = max(most_surfaces, (tables.levels[level].end_look - tables.levels[level].first_look) // 2)
    for start in range(0, culler.instances.count, _BATCH):
        for stage in range(culler.queues.count):  # Room for a whole batch, so that its loop holds no call.
            queue = culler.queues[stage]
            reserve(queue.items, queue.items.count + _BATCH * most_surfaces)
            reserve(queue.depths, queue.items.count + _BATCH * most_surfaces)
        complete &= _cull_batch(culler, tables, start, first_instance)
    return complete
