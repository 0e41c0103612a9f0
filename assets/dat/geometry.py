"""Turning a GfxObj, with its Surfaces and degrade table, into a `Mesh`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from acecs.assets import limits
from acecs.assets.base import EPSILON, Fault, Vec3, check_count
from acecs.assets.dat.convert import checked, is_sane
from acecs.assets.dat.cursor import Fields
from acecs.assets.dat.gfxobj_record import BOTH_SIDES, OWN_BACK
from acecs.assets.definitions.meshes import Flag, Mesh
from acecs.assets.packs.constraints import check_constraints

_FRONT_REPEATS, _BACK_REPEATS = 1, 2
_FACINGS = {2: "viewer", 3: "keep_x", 4: "keep_y", 5: "keep_z"}


class _Look(NamedTuple):
    """What polygons must share to be drawn as one surface."""

    surface: int
    two_sided: bool
    back: bool


@dataclass
class _Batch:
    corners: dict[tuple[int, int | None], int] = field(default_factory=dict)  # Numbered by (vertex id, UV index).
    triangles: list[tuple[int, int, int]] = field(default_factory=list)

    def add_fan(self, vertices: tuple[int, ...], uvs: tuple[int, ...], *, back: bool) -> None:
        corners = self.corners
        fan = [corners.setdefault(corner, len(corners)) for corner in zip(vertices, uvs or repeat(None), strict=False)]
        second, third = (fan[2:], fan[1:]) if back else (fan[1:], fan[2:])
        self.triangles += zip(repeat(fan[0]), second, third)


def mesh(record: Fields, read_surface: Callable[[int], Fields], degrade: Fields | None) -> Mesh:
    batches = _batches(record["polygons"])
    check_count(len(batches), limits.MAX_SURFACES, "surfaces")
    repeating = _repeating_surfaces(record["polygons"])
    vertices = {vertex["id"]: vertex for vertex in record["vertices"]}
    surfaces = []
    for look, batch in batches.items():
        if look.surface >= len(record["surfaces"]):
            raise Fault(f"a polygon uses surface {look.surface}, but there are only {len(record['surfaces'])}")
        id = record["surfaces"][look.surface]
        material = {**_material(id, read_surface(id)), "repeat": look.surface in repeating}
        surfaces.append({**material, **_shape(look, batch, vertices)})
    fields = {
        "facing": "fixed",
        "surfaces": surfaces,
        "sort_center": record["sort_center"],
        "levels": list(map(_level, degrade["levels"])) if degrade else [],
    }
    definition = checked(fields, Mesh)
    check_constraints(definition, ())
    return definition


def _repeating_surfaces(polygons: list[Fields]) -> set[int]:
    """The game sets a texture's wrapping once for each surface index, so one polygon asks for all."""
    fronts = {each["front_surface"] for each in polygons if each["mode"] & _FRONT_REPEATS}
    return fronts | {
        each["back_surface"] for each in polygons if each["mode"] & _BACK_REPEATS and each["sides"] == OWN_BACK
    }


def _batches(polygons: list[Fields]) -> dict[_Look, _Batch]:
    check_count(sum(len(polygon["vertices"][2:]) for polygon in polygons), limits.MAX_TRIANGLES, "triangles")
    batches: dict[_Look, _Batch] = {}
    for polygon in polygons:
        sides = polygon["sides"]
        faces = [(_Look(polygon["front_surface"], sides == BOTH_SIDES, False), "front_uvs")]
        if sides == OWN_BACK:
            faces.append((_Look(polygon["back_surface"], False, True), "back_uvs"))
        for look, uvs in faces:
            if look.surface >= 0 and len(polygon["vertices"]) >= 3:
                if look not in batches:
                    batches[look] = _Batch()
                batches[look].add_fan(polygon["vertices"], polygon[uvs], back=look.back)
    return batches


def _shape(look: _Look, batch: _Batch, vertices: dict[int, Fields]) -> Fields:
    positions, normals, uvs = [], [], []
    for id, uv in batch.corners:
        vertex = vertices.get(id)
        if vertex is None:
            raise Fault(f"a polygon uses vertex {id}, which is not there")
        positions.append(vertex["position"])
        normals.append(vertex["normal"])
        uvs.append(vertex["uvs"][uv] if uv is not None and uv < len(vertex["uvs"]) else (0.0, 0.0))
    if look.back:
        normals = [(-x, -y, -z) for x, y, z in normals]
    if not is_sane(*chain.from_iterable(uvs)):
        uvs = [(u if is_sane(u) else 0.0, v if is_sane(v) else 0.0) for u, v in uvs]
    if not (all(map(any, normals)) and is_sane(*chain.from_iterable(normals))):
        normals = _mended_normals(normals, positions, batch.triangles)
    return {
        "vertices": positions,
        "triangles": batch.triangles,
        "uvs": uvs if any(uv is not None for _, uv in batch.corners) else (),
        "normals": normals,
        "two_sided": look.two_sided,
    }


def _mended_normals(normals: list[Vec3], positions: list[Vec3], triangles: list[tuple[int, int, int]]) -> list[Vec3]:
    """A normal that is zero or junk becomes the mean of its triangles'. With no good one, the surface is flat."""
    good = [any(normal) and is_sane(*normal) for normal in normals]
    if not any(good) or not is_sane(*chain.from_iterable(positions)):
        return []
    first, second, third = np.array(positions)[np.transpose(triangles)]
    sums = np.zeros((len(normals), 3))
    np.add.at(sums, np.array(triangles), np.cross(second - first, third - first)[:, None])
    means = sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-30)
    return [normal if is_good else mean for normal, is_good, mean in zip(normals, good, means.tolist(), strict=True)]


def _material(id: int, surface: Fields) -> Fields:
    translucency = min(max(surface["translucency"], 0.0), 1.0)
    material = {
        "flags": surface["flags"] | (Flag.TRANSLUCENT.value if translucency > EPSILON else 0),  # Rule D5.
        "translucency": translucency,
        "luminosity": max(surface["luminosity"], 0.0),
        "diffuse": surface["diffuse"],
    }
    if surface["color"] is None:
        return {**material, "texture": id}
    return {**material, "color": f"#{surface['color'] & 0xFFFFFF:06x}"}  # Its alpha comes from `translucency` alone.


def _level(stored: Fields) -> Fields:
    return {
        "max_distance": min(max(stored["max_dist"], 0.0), limits.MAX_FLOAT32),
        "mesh": stored["gfxobj_id"] or None,
        "facing": _FACINGS.get(stored["mode"], "fixed"),
    }
