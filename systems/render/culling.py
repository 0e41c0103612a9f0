"""Decides what is drawn: culling (rule E14), distance (D2), level of detail (D3) and stage (D9)."""

from acecs.components.jit import (
    Group,
    Struct,
    Table,
    Vec3f,
    Vec4f,
    append,
    dot,
    f32,
    inline,
    kernel,
    length,
    rotate,
    struct,
)
from acecs.components.particles import Instance, Style
from acecs.systems.render.tables import LevelRow, MeshRow, MeshTables

LOOK_SHIFT = 32  # An item is `instance | look << LOOK_SHIFT`.
ALL_LAYERS = -1
_FULL_DETAIL_DISTANCE = 50.0


@struct
class PartDetail(Struct):
    """What a part has in place of a style. shaders/patch.vert reads both from one table."""

    scale: Vec3f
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
class Plane(Struct):
    normal: Vec3f
    offset: f32


@struct
class Culler(Struct):
    """The view, the instances to look for in it, and what has been found."""

    instances: Table[Instance]  # These four borrow their rows. The last three each cover a prefix of the first.
    rotations: Table[Vec4f]
    styles: Table[Style]
    part_details: Table[PartDetail]
    planes: Table[Plane]
    queues: Group[Queue]  # By stage.
    shift: Vec3f  # From the eye to the origin of the instances.
    forward: Vec3f
    orthographic: bool
    layer: int


@inline
def _outside(plane: Plane, position: Vec3f, radius: f32) -> bool:
    return not dot(plane.normal, position) + plane.offset >= -radius


@inline
def _in_view(planes: Table[Plane], position: Vec3f, radius: f32) -> bool:
    """The near and far planes are left to GL, since a 2D host's must lose nothing."""
    sideways = _outside(planes[0], position, radius) | _outside(planes[2], position, radius)
    return not (sideways | _outside(planes[1], position, radius) | _outside(planes[3], position, radius))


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
    queue.items[append(queue.items)] = instance | look << LOOK_SHIFT
    queue.depths[append(queue.depths)] = depth
    queue.patches += row.patches
    queue.order_matters |= row.order_matters


@kernel
def cull(culler: Culler, tables: MeshTables, first_instance: int) -> bool:
    """Queue an item for each surface in view. False if a mesh must be loaded first; it is marked as wanted."""
    complete = True
    for i in range(culler.instances.count):
        it = culler.instances[i]
        if culler.layer != ALL_LAYERS and culler.layer != it.layer:
            continue
        if it.translucency >= 1 or it.mesh >= tables.meshes.count:
            continue
        mesh = tables.meshes[it.mesh]
        if not mesh.loaded:
            mesh.wanted, complete = True, False
            continue

        position = it.position + culler.shift
        center, radius = mesh.sort_center * it.scale, mesh.radius * abs(it.scale)
        if i < culler.styles.count:
            radius += length(culler.styles[i].stretch)
        if i < culler.part_details.count:
            scale = culler.part_details[i].scale
            center, radius = mesh.sort_center * scale, mesh.radius * max(abs(scale.x), abs(scale.y), abs(scale.z))
        if mesh.first_level == mesh.end_level or not _in_view(culler.planes, position, radius):
            continue

        sight = position + (rotate(culler.rotations[i], center) if i < culler.rotations.count else center)
        depth = dot(sight, culler.forward) if culler.orthographic else length(sight)
        level = _level(tables.levels, mesh, 0.0 if culler.orthographic else depth, abs(it.scale))
        for look in range(level.first_look + (it.translucency > 0), level.end_look, 2):
            _enqueue(culler, tables, look, first_instance + i, depth)
    return complete
