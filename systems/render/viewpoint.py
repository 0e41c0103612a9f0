"""The host's camera, seen from effect space."""

import struct as packing
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from acecs.components.tables.evaluation import Planes
from acecs.jit import (
    Double3,
    Double4,
    Float4,
    Struct,
    Table,
    Vec,
    cross,
    dot,
    double3,
    double4,
    inline,
    joined,
    kernel,
    length,
    struct,
)
from acecs.systems.render.lighting import Numbers, point

_SIXTEEN, _BY_ROWS = packing.Struct("16d"), itemgetter(*(4 * column + row for row in range(4) for column in range(4)))
_VIEW, _PROJECTION, _BASIS = 0, 4, 8  # The first rows of each in `Viewpoint.given`.


@struct
class Uniforms(Struct):
    """What the shaders know of a frame, by these names in capitals. Positions are measured from the eye."""

    clip_x: Float4  # The rows of the matrix to clip space.
    clip_y: Float4
    clip_z: Float4
    clip_w: Float4
    right: Float4
    up: Float4  # The fourth lane is 1 where meshes are mirrored back to front, else 0.
    forward: Float4  # The fourth lane is 1 for an orthographic view, else 0.
    ambient: Float4
    to_light: Float4
    light_color: Float4
    fog_color: Float4
    fog_ramp: Float4  # Its start, and its thickening in a metre.
    depths: Float4  # The z in clip space of a depth of 0, and the depth of a cleared buffer.
    viewport: Float4  # Its left, bottom, width and height; only for an orthographic view, or to distort.
    scene: Float4  # 1 for a target of linear light; the `scroll_time` of parts; the number of point lights.


@struct
class Viewpoint(Struct):
    """A camera in effect space. All but `eye` is measured from the eye, so float32 is enough."""

    uniforms: Uniforms
    planes: Planes
    eye: Double3
    orthographic: bool
    mirrored: bool  # The fronts of triangles reach the screen clockwise.
    reversed_depth: bool
    is_linear: bool
    given: Table[Double4]


@inline
def _unit(vector: Double3) -> Vec:
    return vector / length(vector)


@inline
def _meeting(a: Double4, b: Double4, c: Double4) -> Vec:
    """The point that three planes share."""
    scaled = cross(b.xyz, c.xyz) * a.w + cross(c.xyz, a.xyz) * b.w + cross(a.xyz, b.xyz) * c.w
    return scaled / -dot(a.xyz, cross(b.xyz, c.xyz))


@inline
def _times(row: Double4, rows: Table[Double4], first: int) -> Vec:
    return rows[first] * row.x + rows[first + 1] * row.y + rows[first + 2] * row.z + rows[first + 3] * row.w


@inline
def _from(eye: Double3, plane: Double4) -> Vec:
    return joined(plane.xyz, plane.w + dot(plane.xyz, eye))


@inline
def _set_sides(planes: Planes, x: Double4, y: Double4, w: Double4) -> None:
    a, b, c, d = w + x, w + y, w - x, w - y
    sizes = double4(length(a.xyz), length(b.xyz), length(c.xyz), length(d.xyz))
    planes.x, planes.y = double4(a.x, b.x, c.x, d.x) / sizes, double4(a.y, b.y, c.y, d.y) / sizes
    planes.z, planes.offset = double4(a.z, b.z, c.z, d.z) / sizes, double4(a.w, b.w, c.w, d.w) / sizes


@kernel
def _derive(view: Viewpoint, origin: Double3) -> bool:
    """Work out the rest from `given`, whose rows are used up. False if they are not a camera."""
    rows, uniforms = view.given, view.uniforms
    for row in range(4):
        rows[_VIEW + row] = _times(rows[_VIEW + row], rows, _BASIS)
    for row in range(4):
        rows[_PROJECTION + row] = _times(rows[_PROJECTION + row], rows, _VIEW)
    x, y, z, w = rows[_PROJECTION], rows[_PROJECTION + 1], rows[_PROJECTION + 2], rows[_PROJECTION + 3]
    view.orthographic = length(w.xyz) <= 1e-9 * abs(w.w)
    depth = z * (-1.0 if view.reversed_depth else 1.0) if view.orthographic else w
    eye = _meeting(rows[_VIEW], rows[_VIEW + 1], rows[_VIEW + 2]) if view.orthographic else _meeting(x, y, w)
    x, y, z, w = _from(eye, x), _from(eye, y), _from(eye, z), _from(eye, w)
    uniforms.clip_x, uniforms.clip_y, uniforms.clip_z, uniforms.clip_w = x, y, z, w
    _set_sides(view.planes, x, y, w)

    handedness = dot(x.xyz, cross(y.xyz, depth.xyz))
    from_behind = handedness > 0 and rows[_BASIS + 1].z < 0  # Its +Y is down, and so is the screen's.
    view.mirrored = handedness > 0 and not from_behind
    forward, view_up = _unit(depth.xyz), cross(rows[_VIEW + 2].xyz, rows[_VIEW].xyz)
    right = cross(forward, view_up / dot(view_up, rows[_VIEW + 1].xyz))
    has_no_up = length(right) * length(rows[_VIEW + 1].xyz) < 1e-3  # In Panda3D, a view's Y is forward.
    right = _unit(x.xyz - forward * dot(x.xyz, forward) if from_behind or has_no_up else right)
    uniforms.right, uniforms.forward = joined(right, 0.0), joined(forward, 1.0 * view.orthographic)
    uniforms.up = joined(cross(right, forward) * (-1.0 if from_behind else 1.0), 1.0 * from_behind)

    units = dot(rows[_BASIS], rows[_BASIS])
    view.eye = eye + (_times(joined(origin, 0.0), rows, _BASIS) / units).xyz
    checked = dot(view.eye + right, double3(1.0, 1.0, 1.0)) + dot(z, z) + dot(w, w) + dot(x, y)
    return bool(handedness != 0 and checked - checked == 0)


def aim(
    viewpoint: Viewpoint, view: Numbers, projection: Numbers, origin: Numbers, basis: NDArray[Any], reversed_depth: bool
) -> None:
    """Raises ValueError if the matrices are not a camera."""
    viewpoint.given.grow(_BASIS + 4)
    rows = viewpoint.given.array
    _put_matrix(rows, _VIEW, "view", view)
    _put_matrix(rows, _PROJECTION, "projection", projection)
    rows[_BASIS : _BASIS + 3, :3], rows[_BASIS + 3, 3] = basis, 1.0
    viewpoint.reversed_depth = bool(reversed_depth)
    if not _derive(viewpoint, tuple(point("origin", origin))):
        for name, given in ("view", view), ("projection", projection):
            if not np.isfinite(matrix := _matrix(name, given)).all():
                raise ValueError(f"{name} must be 16 finite numbers, not {matrix.tolist()}")
        raise ValueError("view and projection do not make a camera: one of them flattens space")


def set_scene(viewpoint: Viewpoint, seconds: float, linear: bool = False) -> None:
    """Time wraps, to keep its precision. At a speed of three decimal places, a texture has then done whole laps."""
    viewpoint.is_linear = bool(linear)
    viewpoint.uniforms.scene[:] = viewpoint.is_linear, seconds % 1000, 0.0, 0.0


def _put_matrix(rows: NDArray[np.float64], first: int, name: str, value: Numbers) -> None:
    if isinstance(value, tuple) and len(value) == 16:
        try:  # numpy takes several times as long over a tuple.
            return _SIXTEEN.pack_into(rows, first * rows.strides[0], *_BY_ROWS(value))
        except packing.error:
            pass
    rows[first : first + 4] = _matrix(name, value)


def _matrix(name: str, value: Numbers) -> NDArray[np.float64]:
    """Sixteen numbers in a row, as in a pyglet `Mat4`, are column by column."""
    try:
        matrix = np.asarray(value, np.float64)
    except TypeError, ValueError:
        raise ValueError(f"{name} must be a pyglet Mat4 or a 4 x 4 array, not {value!r}") from None
    if matrix.shape not in ((16,), (4, 4)):
        raise ValueError(f"{name} must be a pyglet Mat4 or a 4 x 4 array, not of shape {matrix.shape}")
    return matrix.reshape(4, 4).T if matrix.ndim == 1 else matrix
