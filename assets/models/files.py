"""Reads a model's files into trimesh's description of a scene, within a pack's limits and its folder."""

import io
import json
import struct
from pathlib import Path, PureWindowsPath
from typing import Any
from urllib.parse import unquote

from acecs.assets import limits
from acecs.assets.base import Fault, check_count
from acecs.assets.images import FILE_FORMATS, decode_image, texture_file

SUFFIXES = (".obj", ".gltf", ".glb")
TEXTURED = "textured"  # Names each glTF material that has a texture, since trimesh drops one that it cannot open.

_GLB_HEADER = struct.Struct("<4sII I4s")  # With that of the first chunk.
_GLB_BUFFER = "\0"  # No file has this name.
_MOST_ELEMENTS = 16 * limits.MAX_VERTICES  # Of a glTF file's accessors, which need no bytes behind them.
_HARMLESS_EXTENSIONS = {"KHR_materials_unlit", "KHR_lights_punctual", "EXT_texture_webp"}


class ModelFiles:
    """A model and the files that it names, which trimesh asks this for."""

    def __init__(self, folder: Path, name: str) -> None:
        self._folder, self._beside = folder, PureWindowsPath(name).parent
        self.suffix = PureWindowsPath(name).suffix.lower()
        if self.suffix not in SUFFIXES:
            raise Fault(f"{name!r} is not a model: its name must end in {', '.join(SUFFIXES)}")
        self.paths = [texture_file(folder, name)]  # Of all that have been read.
        self._contents: dict[Path | str, bytes] = {}
        self._fault: Fault | None = None  # trimesh would go on without the file.

    def __getitem__(self, name: str) -> bytes:
        if name in self._contents:
            return self._contents[name]
        try:
            written = name.strip() if self.suffix == ".obj" else unquote(name)
            path = texture_file(self._folder, str(self._beside / written))
            if path not in self._contents:
                held = sum(map(len, self._contents.values())) + path.stat().st_size
                check_count(held, limits.MAX_IMAGE_BYTES, "bytes in the files that it names")
                self._contents[path] = path.read_bytes()
                if self.suffix == ".obj" and path.suffix.lower() != ".mtl":
                    decode_image(self._contents[path], FILE_FORMATS)
                self.paths.append(path)
            return self._contents[path]
        except Fault as fault:
            self._fault = self._fault or fault
            raise

    get = __getitem__

    def parse(self) -> dict[str, Any]:
        """Its `geometry` by name, and the edges of its `graph`."""
        from trimesh.exchange.gltf import load_gltf
        from trimesh.exchange.obj import load_obj

        check_count(self.paths[0].stat().st_size, limits.MAX_MODEL_BYTES, "bytes")
        data = self.paths[0].read_bytes()
        scene: dict[str, Any]
        if self.suffix == ".obj":
            scene = load_obj(io.StringIO(_checked_obj(data)), resolver=self)
        else:
            header = json.loads(data) if self.suffix == ".gltf" else self._unpack(data)
            scene = load_gltf(io.BytesIO(json.dumps(_checked_gltf(header)).encode()), resolver=self)
        if self._fault:
            raise self._fault
        return scene

    def _unpack(self, data: bytes) -> Any:
        """The JSON of a .glb file, which then names its own buffer as it would a file."""
        magic, _, _, length, _ = _GLB_HEADER.unpack_from(data)
        if magic != b"glTF":
            raise Fault("it is not a binary glTF file")
        end = _GLB_HEADER.size + length
        header, self._contents[_GLB_BUFFER] = json.loads(data[_GLB_HEADER.size : end]), data[end + 8 :]
        for buffer in header.get("buffers", ())[:1]:
            buffer.setdefault("uri", _GLB_BUFFER)
        return header


def _checked_obj(data: bytes) -> str:
    text = "\n".join(" ".join(line.split()) for line in data.decode("utf-8-sig", "replace").splitlines())
    check_count(text.count("\nv "), limits.MAX_VERTICES, "vertices")
    check_count(text.count("\nf "), limits.MAX_TRIANGLES, "faces")
    return text


def _checked_gltf(header: Any) -> Any:
    if needed := set(header.get("extensionsRequired", ())) - _HARMLESS_EXTENSIONS:
        raise Fault(f"it needs {', '.join(sorted(needed))}; export it again without")
    accessors = header.get("accessors", ())
    check_count(len(header.get("nodes", ())), limits.MAX_MODEL_NODES, "nodes")
    check_count(sum(abs(each["count"]) for each in accessors), _MOST_ELEMENTS, "elements in its accessors")
    viewed = sum(abs(each["byteLength"]) for each in header.get("bufferViews", ()))
    check_count(viewed, limits.MAX_MODEL_BYTES + limits.MAX_IMAGE_BYTES, "bytes in its buffer views")
    primitives = [primitive for mesh in header.get("meshes", ()) for primitive in mesh["primitives"]]
    check_count(len(primitives), limits.MAX_SURFACES, "surfaces")
    check_count(
        sum(accessors[each["attributes"]["POSITION"]]["count"] for each in primitives), limits.MAX_VERTICES, "vertices"
    )
    materials: list[Any] = [*header.get("materials", ()), {}]
    header["materials"] = materials
    for material in materials:
        material["name"] = TEXTURED if "baseColorTexture" in material.get("pbrMetallicRoughness", ()) else ""
    for primitive in primitives:
        if any("sparse" in accessors[number] for number in primitive["attributes"].values()):
            raise Fault("it has sparse accessors; export it again without")
        primitive.setdefault("material", len(materials) - 1)  # Without one, trimesh drops its uvs.
    return header
