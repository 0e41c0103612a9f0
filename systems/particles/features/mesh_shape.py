"""`shape = "mesh"`: births spread evenly over a mesh's surface. `radial_speed` is along its normal."""

from enum import IntEnum

import numpy as np

from acecs.assets.definitions.meshes import surfaces_of
from acecs.components.tables.particles import Birth, Pool
from acecs.components.tables.state import State
from acecs.jit import ONE32, PaddedFloat3, Struct, Table, f32, i32, inline, struct, u64
from acecs.systems.core.rng import uniform
from acecs.systems.particles.feature import Definition, Feature, Stage


class Draws(IntEnum):
    TRIANGLE = 0
    U = 1
    V = 2


@struct
class Triangle(Struct):
    corner: PaddedFloat3
    first_edge: PaddedFloat3
    second_edge: PaddedFloat3
    normal: PaddedFloat3
    until: f32  # The share of the mesh's area in this triangle and those before it.


@struct
class MeshShape(Struct):
    first: i32
    count: i32


FEATURE = Feature("mesh_shape", lambda source: source.emitter.shape == "mesh", draws=Draws)
shapes, triangles = FEATURE.parameters(MeshShape), FEATURE.table(Triangle)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    assert source.emitter.shape_mesh is not None
    surfaces = surfaces_of(source.assets.mesh(source.emitter.shape_mesh))
    corners = np.concatenate([np.empty((0, 3, 3)), *(np.array(s.vertices)[np.array(s.triangles)] for s in surfaces)])
    edges = corners[:, 1:] - corners[:, :1]
    normals = np.cross(edges[:, 0], edges[:, 1])
    areas = np.linalg.norm(normals, axis=1)
    kept, shape = areas > 0, shapes(state)[row]
    shape.count = int(kept.sum())
    shape.first, rows = state.content.allocator.take(triangles(state), shape.count)
    rows["corner"], rows["first_edge"], rows["second_edge"] = corners[kept, 0], edges[kept, 0], edges[kept, 1]
    rows["normal"], rows["until"] = normals[kept] / areas[kept, None], np.cumsum(areas[kept]) / areas.sum()


@inline
def _pick(rows: Table[Triangle], shape: MeshShape, share: f32) -> Triangle:
    low, high = shape.first + 0, shape.first + shape.count - 1
    while low < high:
        middle = (low + high) // 2
        if rows[middle].until <= share:
            low = middle + 1
        else:
            high = middle
    return rows[low]


@FEATURE.stage(Stage.SHAPE)
def _place(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    shape = shapes(state)[birth.params]
    if shape.count == 0:
        return
    triangle = _pick(triangles(state), shape, uniform(key, Draws.TRIANGLE))
    u, v = uniform(key, Draws.U), uniform(key, Draws.V)
    if u + v > 1:  # The far half of the parallelogram folds back.
        u, v = ONE32 - u, ONE32 - v
    birth.offset = triangle.corner + triangle.first_edge * u + triangle.second_edge * v
    birth.outward = triangle.normal
