"""What must hold between the fields of a definition. The range of each field is in its annotation."""

import math
from collections.abc import Collection, Iterator
from itertools import pairwise

from acecs.assets import limits
from acecs.assets.base import Definition, Fault, check_count
from acecs.assets.definitions.curves import curve_keys
from acecs.assets.definitions.emitters import Appearance, ColorCurve, Curve, EmitterDef, Spiral
from acecs.assets.definitions.meshes import Material, Mesh, Surface, check_decal, check_sheet
from acecs.assets.definitions.objects import Animation, Setup

_SHAPES_USING = {
    "radius": ("sphere", "ring"),
    "inner_radius": ("sphere", "ring"),
    "box": ("box",),
    "wrap": ("box",),
    "hollow": ("box",),
    "length": ("line",),
    "shape_mesh": ("mesh",),
}
_ABOUT_AXIS = [
    name + end for name in ("orbit", "radial_acceleration", "tangential_acceleration") for end in ("", "_jitter")
]
# An emitter may use one of each group.
_EXCLUSIVE = (
    ("rate", "spacing"),
    ("spacing", "rate_jitter"),
    ("ribbon", "tail", "beam", "wrap"),
    ("align", "tumble"),
    ("stretch", "tumble"),
    # A spiral is added to the path that these go by.
    *(("spiral", name) for name in ("collide", "seek", "on_death", "trail", "events")),
)
_QUAD_FIELDS = ("size", "flipbook", "pixels_per_meter", "pivot", "region", "frames", "frame_blend")
_CURVES = [name for name in EmitterDef.__struct_fields__ if name.endswith(("_over_life", "_over_time"))]


def check_constraints(definition: Definition, given: Collection[str]) -> None:
    """Raise `Fault` if the fields disagree. `given` names those that the author wrote."""
    match definition:
        case EmitterDef():
            _check_emitter(definition, given)
        case Appearance() | Spiral():
            _check_ranges(definition, given)
        case Material():
            _check_material(definition, given)
        case Setup():
            _check_setup(definition)
        case Animation():
            check_count(sum(len(pose.hooks) for pose in definition.frames), limits.MAX_HOOKS, "hooks")
            check_count(part_frames(definition), limits.MAX_PART_FRAMES, "frames times parts")


def check_child(field: str, child: EmitterDef | None) -> None:
    """Raise `Fault` unless the emitter can serve in this field of another. None is an emitter of a DAT file."""
    if child is None or child.retail is not None:
        raise Fault("a child must be a plain emitter, not a retail one")
    only_a_burst = child.burst and not (child.rate or child.spacing)
    if field != "trail" and not (only_a_burst or child.duration):
        raise Fault("the child would never end; give it a `duration`, or a `burst` and no `rate` or `spacing`")


def why_nothing_shows(emitter: EmitterDef) -> str | None:
    """Why playing an emitter can never give a particle, or None if it can."""
    if emitter.mesh == 0:
        return "its `mesh` is 0"
    if retail := emitter.retail:
        if not retail.max_particles:
            return "its `max_particles` is 0"
        if not retail.emitter_type & 3 and not retail.initial_particles:
            return "its `emitter_type` gives no births, and it has no `initial_particles`"
    elif not (emitter.rate or emitter.spacing or emitter.burst):
        return "it has no `rate`, `spacing` or `burst`, so only `World.burst` can use it"
    elif not emitter.lifespan + emitter.lifespan_jitter:
        return "its `lifespan` is 0"
    return None


def misplaced_heights(emitter: EmitterDef) -> Iterator[str]:
    """Where a flat emitter has a Y that was surely meant as up. It is no error, since stored packs must open."""
    for name in ("box", "velocity", "acceleration") if emitter.flat else ():
        x, y, z = getattr(emitter, name)
        if y and (not z or (name == "box" and y != z)):  # One number gives a box three equal edges.
            advice = f"write [{x:g}, 0, {z or y:g}]"
            yield f"is flat, so the Y of its `{name}` points into the screen and does not show; up is Z, so {advice}"


def part_frames(animation: Animation) -> int:
    """The size of an animation as a full table. A frame with no parts still takes a row."""
    return len(animation.frames) * max((len(pose.parts) or 1 for pose in animation.frames), default=0)


def _refuse(given: Collection[str], fields: Collection[str], beside: str) -> None:
    for name in given:
        if name in fields:
            raise Fault(f"cannot be given with `{beside}`", name)


def _check_emitter(emitter: EmitterDef, given: Collection[str]) -> None:
    if emitter.retail is not None:
        _refuse(given, set(given) - {"mesh", "retail"}, "retail")
    for group in _EXCLUSIVE:
        if used := [name for name in group if getattr(emitter, name)]:
            _refuse(used, used[1:], used[0])
    if emitter.on_hit and not emitter.collide:
        raise Fault("needs `collide`, without which particles hit nothing", "on_hit")
    if "homing" in given and not emitter.seek:
        raise Fault("needs `seek`, which it is part of", "homing")
    if "rate_over_time" in given and not (emitter.rate and emitter.duration):
        raise Fault("needs a `rate` to multiply, and a `duration` to run over", "rate_over_time")
    _check_shape(emitter, given)
    if math.hypot(*emitter.spin_axis) < limits.MIN_QUATERNION_LENGTH:
        raise Fault("an axis cannot be zero", "spin_axis")
    if "axis" in given:
        _check_axis(emitter)
    for name in _CURVES:
        _check_curve(getattr(emitter, name), name)
    if not emitter.max_particles:
        filling = min(emitter.lifespan + emitter.lifespan_jitter, emitter.duration or math.inf)
        rate = emitter.rate * max(factor for _, factor in curve_keys(emitter.rate_over_time))
        check_count(emitter.burst + int(rate * filling), limits.MAX_PARTICLES, "particles alive at once")


def _check_shape(emitter: EmitterDef, given: Collection[str]) -> None:
    if emitter.spread > 180 and not emitter.flat:
        raise Fault("180 is every direction; only a `flat` fan can be wider, and then overlaps itself", "spread")
    for name, shapes in _SHAPES_USING.items():
        if name in given and emitter.shape not in shapes:
            raise Fault(f"belongs to a {' or '.join(shapes)}, but `shape` is {emitter.shape!r}", name)
    if (emitter.inner_radius or 0) > emitter.radius:
        raise Fault(f"cannot exceed `radius`, which is {emitter.radius:g}", "inner_radius")
    if emitter.shape == "mesh" and not emitter.shape_mesh:
        raise Fault("a mesh shape needs `shape_mesh`, the mesh on which particles are born", "shape")


def _check_axis(emitter: EmitterDef) -> None:
    if math.hypot(*emitter.axis) < limits.MIN_QUATERNION_LENGTH:
        raise Fault("an axis cannot be zero", "axis")
    if emitter.flat and (emitter.shape != "line" or emitter.axis[1]):
        raise Fault(
            "with `flat` it can only be a line's direction in the XZ plane; all else turns in that plane", "axis"
        )
    if emitter.shape not in ("ring", "line") and not any(getattr(emitter, name) for name in ("spiral", *_ABOUT_AXIS)):
        uses = "a ring, a line, `spiral`, `orbit`, `radial_acceleration` or `tangential_acceleration`"
        raise Fault(f"belongs to {uses}, but `shape` is {emitter.shape!r}", "axis")


def _check_ranges(definition: Definition, given: Collection[str]) -> None:
    for name in given:
        check_range(name, *getattr(definition, name))


def check_range(name: str, low: float, high: float) -> None:
    if low > high:
        raise Fault(f"a range is [low, high], and {low:g} is above {high:g}", name)


def _check_curve(curve: Curve | ColorCurve, name: str) -> None:
    fractions = [key[0] for key in curve if isinstance(key, tuple)]
    if fractions and len(fractions) != len(curve):
        raise Fault("give plain values or [fraction, value] keys, not both", name)
    for index, (earlier, later) in enumerate(pairwise(fractions), 1):
        if later <= earlier:
            raise Fault("each key's fraction must be above the one before", name, index)


def _check_material(material: Material, given: Collection[str]) -> None:
    if material.flags is not None:
        _refuse(given, ["blend"], "flags")
    if isinstance(material, Surface):
        _check_surface(material)
    elif isinstance(material, Mesh):
        _check_mesh(material, given)


def _check_surface(surface: Surface) -> None:
    count = len(surface.vertices)
    for name in "uvs", "normals", "vertex_colors":
        if len(values := getattr(surface, name)) not in (0, count):
            raise Fault(f"there are {len(values)} for {count} vertices", name)
    for index, triangle in enumerate(surface.triangles):
        if max(triangle) >= count:
            raise Fault(f"there are only {count} vertices, counted from 0", "triangles", index)


def _check_mesh(mesh: Mesh, given: Collection[str]) -> None:
    check_sheet(mesh, given)
    if mesh.levels:
        _refuse(given, ["range"], "levels")
    if mesh.facing == "decal":
        check_decal(mesh)
    if mesh.model is not None:
        _refuse(given, _QUAD_FIELDS, "model")
    elif mesh.two_sided:
        raise Fault("belongs to a `model` or to one of `surfaces`; a quad always has two sides", "two_sided")
    if mesh.surfaces is not None:
        _refuse(given, (*Material.__struct_fields__, *_QUAD_FIELDS, "model"), "surfaces")
        check_count(len(mesh.surfaces), limits.MAX_SURFACES, "surfaces")
        check_count(sum(len(surface.vertices) for surface in mesh.surfaces), limits.MAX_VERTICES, "vertices")
        check_count(sum(len(surface.triangles) for surface in mesh.surfaces), limits.MAX_TRIANGLES, "triangles")


def _check_setup(setup: Setup) -> None:
    if 0 in setup.placements:
        raise Fault("the Default placement is given by `parts`", "placements")
    for number, frames in setup.placements.items():
        if len(frames) != len(setup.parts):
            raise Fault(f"there are {len(frames)} frames for {len(setup.parts)} parts", "placements", str(number))
