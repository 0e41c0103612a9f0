"""A Particle Designer file as a source of one emitter and its sprite."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from acecs.assets import limits
from acecs.assets.base import AssetId, ContentError, Definition, Fault, check_count
from acecs.assets.definitions.meshes import Mesh
from acecs.assets.ids import Kind, asset_id
from acecs.assets.images import Pixels
from acecs.assets.library import Source
from acecs.assets.packs.pack import Pack
from acecs.assets.particle_designer.blending import nearest_blending
from acecs.assets.particle_designer.emitter import aligned_sprite, emitter_fields
from acecs.assets.particle_designer.formats import read_pex, read_plist
from acecs.assets.particle_designer.settings import Settings
from acecs.assets.particle_designer.texture import find_texture, texture_names

READERS = {".plist": read_plist, ".pex": read_pex}


class EffectFile:
    """It is empty until `read`, which waits for the other sources, since one of them may have its texture.

    If it is damaged, it still has its names, and asking for one raises `ContentError`, as for a DAT record.
    """

    def __init__(self, path: Path, *, in_folder: bool) -> None:
        self.name = str(path)
        self.texture_files: list[Path] = []
        self.texture_places: list[Path] = []  # Where a file is, or would become, its texture.
        self._path, self._in_folder = path, in_folder
        self._sprite = asset_id(f"{path.stem}.sprite")  # The bare stem could replace another pack's mesh or texture.
        self._pack = Pack()
        self._damage = ""

    def read(self, later: Sequence[Source]) -> None:
        """`later` are the sources after it. Raises `ContentError` for damage, unless it was found in a folder."""
        try:
            check_count(self._path.stat().st_size, limits.MAX_PACK_BYTES, "bytes")
            self._pack = self._as_pack(READERS[self._path.suffix.lower()](self._path.read_bytes()), later)
            self.texture_files = self._pack.texture_files
        except Fault as fault:
            self._damage = f"{self.name}: {fault}"
        except OSError as error:
            self._damage = f"{self.name}: {error.strerror or error}"
        except ContentError as error:
            self._damage = str(error)
        if self._damage and not self._in_folder:
            raise ContentError(self._damage)

    def has(self, kind: Kind, id: AssetId) -> bool:
        return id in self.ids(kind)

    def ids(self, kind: Kind) -> Iterable[AssetId]:
        if self._damage and kind == "emitter":
            with suppress(ValueError):  # The stem is a number that no id can be.
                return [asset_id(self._path.stem)]
        return [self._sprite] if self._damage and kind in ("mesh", "texture") else self._pack.ids(kind)

    def get(self, kind: Kind, id: AssetId) -> Definition | Pixels:
        if self._damage:
            raise ContentError(self._damage)
        return self._pack.get(kind, id)

    def _as_pack(self, settings: Settings, later: Sequence[Source]) -> Pack:
        folder, sprite = self._path.parent, self._sprite
        self.texture_places = [
            folder.joinpath(*PureWindowsPath(name).parts) for name in texture_names(settings, folder)
        ]
        blend, uses_alpha = nearest_blending(settings)
        emitter = emitter_fields(settings, uses_alpha=uses_alpha)
        packs = [source for source in reversed(later) if not isinstance(source, EffectFile)]
        shown = next((pack.get("texture", sprite) for pack in packs if pack.has("texture", sprite)), None)
        textures = {}
        if shown is None:
            try:
                if own := find_texture(settings, folder):
                    shown, textures[sprite] = own.pixels, own.file or own.pixels
            except Fault as fault:
                if not any(pack.has("mesh", sprite) for pack in packs):
                    raise Fault(f"{fault}; a later pack can also give the texture {sprite!r}") from None
        assert not isinstance(shown, Definition)
        # Starling keeps the shape of its texture, and cocos2d draws a square.
        height = shown.shape[0] / shown.shape[1] if shown is not None and settings.is_pex else 1
        mesh = Mesh(size=(1, height), blend=blend, texture=None if shown is None else sprite)
        return Pack(
            emitters={self._path.stem: {"mesh": sprite, **emitter}},
            meshes={sprite: aligned_sprite(settings, mesh) if mesh.texture and "align" in emitter else mesh},
            textures=textures,
            folder=folder if textures else None,
            name=self.name,
        )


def looks_like_effect(path: Path) -> bool:
    """It goes by words, so that a damaged effect is reported. Sprite sheets are .plist files too."""
    try:
        with path.open("rb") as file:
            words = file.read(limits.MAX_PACK_BYTES).replace(b"\0", b"").lower()
    except OSError:
        return True
    return any(word in words for word in (b"particleemitterconfig", b"maxparticles", b"blendfuncsource"))
