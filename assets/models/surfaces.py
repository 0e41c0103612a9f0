"""Turns a model into the surfaces of a mesh, as a pack would write them."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from acecs.assets import limits
from acecs.assets.base import Fault, check_count
from acecs.assets.images import FILE_FORMATS, Pixels, pixels_of
from acecs.assets.models.files import TEXTURED, ModelFiles

type Table = dict[str, Any]
type Numbers = NDArray[np.float64]

_Y_UP_TO_Z_UP = np.array([[1.0, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
_UNKNOWN_FORMAT = f"a texture is not an image in a known format ({', '.join(FILE_FORMATS)})"
_BLENDS = {"BLEND": "alpha", "MASK": "clip"}


class Model:
    """Its `surfaces`, the `textures` that those name, and the `files` that it was read from. Raises `Fault`."""

    def __init__(self, folder: Path, name: str) -> None:
        source = ModelFiles(folder, name)
        self.files, self._is_obj = source.paths, source.suffix == ".obj"
        self.textures: dict[str, Pixels] = {}
        self._names: dict[int, str] = {}  # Of textures, by the identity of their images.
        try:
            with warnings.catch_warnings(action="ignore"):
                self.surfaces = [self._surface(*placed) for placed in _placed_geometry(source.parse())]
        except Fault as fault:
            raise Fault(f"{name!r}: {fault}") from None
        except Exception as error:  # trimesh raises many types for damaged files.
            raise Fault(f"{name!r} cannot be read as a model: {error!r:.200}") from None

    def _surface(self, geometry: Table, matrix: Numbers) -> Table:
        axes, visual = matrix[:3, :3], geometry.get("visual")
        handedness = np.sign(np.linalg.det(axes)) or 1.0
        surface: Table = {
            "vertices": (np.asarray(geometry["vertices"], float) @ axes.T + matrix[:3, 3]).tolist(),
            "triangles": geometry["faces"][:, :: int(handedness)].tolist(),
        }
        if (normals := geometry.get("vertex_normals")) is not None:
            normals = np.asarray(normals, float) @ np.linalg.pinv(axes)
            surface["normals"] = (normals / np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)).tolist()
        if visual is not None and visual.uv is not None:
            surface["uvs"] = (visual.uv * (1, -1) + (0, 1)).tolist()
            surface["repeat"] = bool(visual.uv.min() < -1e-3 or visual.uv.max() > 1.001)
        colors = geometry.get("vertex_colors", None if visual is None else visual.vertex_attributes.get("color"))
        if colors is not None:
            surface["vertex_colors"] = self._rgba(colors).tolist()
        return surface | ({"blend": "opaque"} if visual is None else self._material(visual.material))

    def _material(self, material: Any) -> Table:
        if self._is_obj:
            image = material.image if material.image and material.image.format else None  # trimesh has a stand-in.
            rgb = np.broadcast_to(np.array(material.kwargs.get("kd", 1), float), 3)
            color = np.append(rgb, np.array(material.kwargs.get("d", 1), float))
            is_clear = color[3] < 1 or (image is not None and image.has_transparency_data)
            fields: Table = {"blend": "alpha" if is_clear else "opaque"}
        else:
            image, color = material.baseColorTexture, material.baseColorFactor
            if image is None and material.name == TEXTURED:
                raise Fault(_UNKNOWN_FORMAT)
            fields = {"blend": _BLENDS.get(material.alphaMode, "opaque"), "two_sided": bool(material.doubleSided)}
        if color is not None:
            fields["color"] = "#" + np.rint(self._rgba([color]) * 255).astype(np.uint8).tobytes().hex()
        if image is not None:
            fields["texture"] = self._texture(image)
        return fields

    def _rgba(self, colors: Any) -> Numbers:
        """Rows from 0 to 1, in sRGB as a pack's are. Those of glTF are linear."""
        colors = np.asarray(colors)
        rgba = np.ones((len(colors), 4))
        rgba[:, : colors.shape[1]] = colors / (np.iinfo(colors.dtype).max if colors.dtype.kind == "u" else 1)
        if self._is_obj and rgba.max() > 2:  # Some programs count to 255.
            rgba[:, : colors.shape[1]] /= 255
        rgb = rgba[:, :3]
        if not self._is_obj:
            rgb[:] = np.where(rgb > 0.0031308, 1.055 * np.abs(rgb) ** (1 / 2.4) - 0.055, 12.92 * rgb)
        return rgba.clip(0, 1)

    def _texture(self, image: Any) -> str:
        if id(image) not in self._names:
            if image.format not in FILE_FORMATS:
                raise Fault(_UNKNOWN_FORMAT)
            texels = sum(each.size // 4 for each in self.textures.values()) + image.width * image.height
            check_count(texels, limits.MAX_MODEL_TEXELS, "texels")
            name = self._names[id(image)] = f"{self.files[0]}#{len(self.textures)}"
            self.textures[name] = pixels_of(image)
        return self._names[id(image)]


def _placed_geometry(scene: Table) -> Iterator[tuple[Table, Numbers]]:
    """Each set of triangles, as often as a node shows it, with its matrix."""
    from trimesh.geometry import triangulate_quads
    from trimesh.scene.transforms import SceneGraph

    graph = SceneGraph(base_frame=scene.get("base_frame", "world"))
    for edge in scene.get("graph", ()):
        graph.update(**edge)
    surfaces = vertices = triangles = 0
    for node in graph.nodes_geometry:
        matrix, name = graph[node]
        geometry = scene["geometry"][name]
        if len(geometry.get("faces", ())):
            faces = np.asarray(triangulate_quads(geometry["faces"]))
            check_count(surfaces := surfaces + 1, limits.MAX_SURFACES, "surfaces")
            check_count(vertices := vertices + len(geometry["vertices"]), limits.MAX_VERTICES, "vertices")
            check_count(triangles := triangles + len(faces), limits.MAX_TRIANGLES, "triangles")
            yield geometry | {"faces": faces}, _Y_UP_TO_Z_UP @ matrix
    if not surfaces:
        raise Fault("it has no triangles")
