"""A pack: named definitions, checked alike whether they come from a file or from Python."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from acecs.assets import limits
from acecs.assets.base import AssetId, ContentError, Definition, Fault, check_count
from acecs.assets.definitions.emitters import EmitterDef
from acecs.assets.definitions.meshes import Material, Mesh, Surface
from acecs.assets.definitions.motion_tables import MotionTable
from acecs.assets.definitions.objects import Animation, Scene, Script, ScriptTable, Setup
from acecs.assets.ids import LAST_LANDBLOCK, Kind, asset_id, format_id
from acecs.assets.images import FILE_FORMATS, Picture, Pixels, decode_image, pixels_of, texture_file
from acecs.assets.models.surfaces import Model
from acecs.assets.packs import validators
from acecs.assets.packs.constraints import part_frames
from acecs.assets.packs.schema import validator_for

type Named[T] = Mapping[Any, T | Mapping[str, Any]] | None  # By name or id: definitions, or tables as in a file.

SECTIONS: dict[Kind, str] = {
    "texture": "textures",
    "mesh": "meshes",
    "emitter": "emitters",
    "script": "scripts",
    "script_table": "script_tables",
    "animation": "animations",
    "motion_table": "motion_tables",
    "setup": "setups",
    "scene": "scenes",
}
DEFINITION_TYPES: dict[Kind, type[Definition]] = {
    "mesh": Mesh,
    "emitter": EmitterDef,
    "script": Script,
    "script_table": ScriptTable,
    "animation": Animation,
    "motion_table": MotionTable,
    "setup": Setup,
    "scene": Scene,
}


def _given(written: Mesh | Mapping[str, Any]) -> list[str]:
    """The fields that the author wrote. An instance does not show which of its defaults those were."""
    if isinstance(written, Mapping):
        return [name for name, value in written.items() if value is not None]
    return [name for name in Mesh.__struct_fields__ if getattr(written, name) != getattr(Mesh(), name)]


class Pack:
    """Definitions by name or DAT id, to be given to `load`.

    `meshes`, `emitters`, `scripts`, `setups`, `animations`, `script_tables`, `motion_tables` and `scenes` each map ids
    to definitions, or to dictionaries as in a pack file. Each of `textures` is a Pillow image, a pygame Surface, an
    RGBA uint8 array, or a file under `folder`. `name` is what error messages call the pack.

    They are checked and copied at once, and `ContentError` names the place of a mistake. References between them are
    checked by `load`, since they may lead to other sources.
    """

    def __init__(
        self,
        *,
        meshes: Named[Mesh] = None,
        emitters: Named[EmitterDef] = None,
        scripts: Named[Script] = None,
        setups: Named[Setup] = None,
        animations: Named[Animation] = None,
        script_tables: Named[ScriptTable] = None,
        motion_tables: Named[MotionTable] = None,
        scenes: Named[Scene] = None,
        textures: Mapping[Any, Picture | str | os.PathLike[str]] | None = None,
        folder: str | os.PathLike[str] | None = None,
        name: str = "Pack",
    ) -> None:
        self.name = name
        self._folder = None if folder is None else Path(folder)
        self._part_frames = self._model_vertices = 0
        self._model_files: list[Path] = []
        self._models: dict[str, Model] = {}
        self._assets: dict[Kind, dict[AssetId, Any]] = {}
        written = (textures, meshes, emitters, scripts, script_tables, animations, motion_tables, setups, scenes)
        try:
            for kind, section in zip(SECTIONS, written, strict=True):
                self._assets[kind] = self._read_section(kind, section)
        except Fault as fault:
            raise ContentError(f"{name}: {fault}") from None
        self._models.clear()

    @property
    def texture_files(self) -> list[Path]:
        """With those of its models."""
        textures = [texture for texture in self._assets["texture"].values() if isinstance(texture, Path)]
        return textures + self._model_files

    def has(self, kind: Kind, id: AssetId) -> bool:
        """Whether it has an asset of this kind and id."""
        return id in self._assets[kind]

    def ids(self, kind: Kind) -> Iterable[AssetId]:
        """Those of its assets of a kind."""
        return self._assets[kind].keys()

    def get(self, kind: Kind, id: AssetId) -> Definition | Pixels:
        """An asset that the pack has. Raises `ContentError` for a texture file that cannot be decoded."""
        asset: Definition | Pixels | Path = self._assets[kind][id]
        if not isinstance(asset, Path):
            return asset
        try:
            return decode_image(asset.read_bytes(), FILE_FORMATS)
        except (Fault, OSError) as error:
            raise ContentError(f"{self.name}: texture {asset}: {error}") from None

    def _read_section(self, kind: Kind, section: object) -> dict[AssetId, Any]:
        item = validators.Anything() if kind in ("texture", "mesh") else validator_for(DEFINITION_TYPES[kind])
        finish: dict[Kind, Callable[[Any], Any]] = {
            "texture": self._texture,
            "mesh": self._mesh,
            "animation": self._animation,
        }
        validator = validators.Dictionary(
            validators.Id(), validators.Converted(item, finish[kind]) if kind in finish else item
        )
        assets: dict[AssetId, Any] = validator.read_at(SECTIONS[kind], {} if section is None else section)
        for id in assets:
            if kind == "scene" and isinstance(id, int) and id > LAST_LANDBLOCK:
                raise Fault("a scene's number is a landblock, such as 0xA9B4", "scenes", format_id(id))
            if kind != "scene" and id == 0:
                raise Fault("id 0 means none, so nothing can have it", SECTIONS[kind], "0")
        return assets

    def _texture(self, value: object) -> Pixels | Path:
        if not isinstance(value, str | os.PathLike):
            return pixels_of(value)
        if self._folder is None:
            raise Fault("a texture file needs the pack's `folder`")
        return texture_file(self._folder, os.fspath(value))

    def _mesh(self, written: Any) -> Mesh:
        mesh: Mesh = validator_for(Mesh).read(written)
        if mesh.model is not None:
            mesh = self._with_model(self._with_texture_id(mesh), mesh.model, _given(written))
        if mesh.surfaces is None:
            return self._with_texture_id(mesh)
        surfaces = (self._with_texture_id(surface, "surfaces", index) for index, surface in enumerate(mesh.surfaces))
        return replace(mesh, surfaces=tuple(surfaces))

    def _with_model(self, mesh: Mesh, name: str, given: Collection[str]) -> Mesh:
        """The same with `surfaces`. What the author has given replaces what the file says."""
        if self._folder is None:
            raise Fault("a model needs the pack's `folder`", "model")
        shared = {field: getattr(mesh, field) for field in (*Material.__struct_fields__, "two_sided") if field in given}
        try:
            model = self._models[name] = self._models.get(name) or Model(self._folder, name)
            self._model_vertices += sum(len(surface["vertices"]) for surface in model.surfaces)
            check_count(self._model_vertices, limits.MAX_PACK_MODEL_VERTICES, "vertices of models in one pack")
            surfaces = [replace(validator_for(Surface).read(surface), **shared) for surface in model.surfaces]
        except Fault as fault:
            raise fault.under("model") from None
        self._assets["texture"].update(model.textures.items())
        self._model_files += model.files
        kept = {field: getattr(mesh, field) for field in given if field not in shared and field != "model"}
        return Mesh(**{"facing": "fixed", **kept}, surfaces=tuple(surfaces))

    def _with_texture_id[M: Material](self, material: M, *place: int | str) -> M:
        """Name a texture file by its real path, so that two packs can each have a `smoke.png`."""
        name, textures = material.texture, self._assets["texture"]
        if self._folder is None or not isinstance(name, str) or name in textures or "." not in name:
            return material
        try:
            path = texture_file(self._folder, name)
        except Fault as fault:
            raise fault.under(*place, "texture") from None
        id = asset_id(str(path))
        textures[id] = path
        return replace(material, texture=id)

    def _animation(self, animation: Animation) -> Animation:
        self._part_frames += part_frames(animation)
        check_count(self._part_frames, limits.MAX_PACK_PART_FRAMES, "frames times parts in one pack")
        return animation
