"""A Particle Designer file as a pack of one emitter."""

from pathlib import Path

from acecs.assets import limits
from acecs.assets.base import ContentError, Fault, check_count
from acecs.assets.packs.pack import Pack
from acecs.assets.particle_designer import material
from acecs.assets.particle_designer.emitter import emitter_fields
from acecs.assets.particle_designer.settings import read_pex, read_plist

READERS = {".plist": read_plist, ".pex": read_pex}


def read_effect(path: Path, *, in_folder: bool = False) -> Pack | None:
    """Read an effect, or raise `ContentError`. With `in_folder`, some other program's file gives None."""
    with path.open("rb") as file:
        data = file.read(limits.MAX_PACK_BYTES)
    if in_folder and not _looks_like_effect(data):
        return None
    try:
        check_count(path.stat().st_size, limits.MAX_PACK_BYTES, "bytes")
        settings = READERS[path.suffix.lower()](data)
        emitter, blend = emitter_fields(settings), material.blend(settings)
        texture = material.texture(settings, path.parent)
    except Fault as fault:
        raise ContentError(f"{path}: {fault}") from None
    name = f"{path.stem}.sprite"  # The bare stem could replace another pack's mesh or texture.
    return Pack(
        emitters={path.stem: {"mesh": name, **emitter}},
        meshes={name: {"size": 1, "blend": blend, "texture": None if texture is None else name}},
        textures=None if texture is None else {name: texture},
        folder=path.parent,
        name=str(path),
    )


def _looks_like_effect(data: bytes) -> bool:
    """It goes by words, so that a damaged effect is reported. Sprite sheets are .plist files too."""
    words = data.replace(b"\0", b"").lower()
    return any(word in words for word in (b"particleemitterconfig", b"maxparticles", b"blendfuncsource"))
