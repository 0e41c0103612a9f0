"""`load`: turning paths and packs into `Assets`."""

import logging
import os
from contextlib import ExitStack, suppress
from pathlib import Path

from acecs.assets.base import ContentError, Definition, Fault
from acecs.assets.builtin_pack import BUILTIN, GENERATED
from acecs.assets.dat.container import CELL, PORTAL, DatFile, NotOurDat
from acecs.assets.dat.source import DatSource, PortalFiles
from acecs.assets.definitions.emitters import CHILD_FIELDS, EmitterDef
from acecs.assets.definitions.references import could_be_in_dat, references, serving_kinds
from acecs.assets.ids import FAMILIES, describe, format_id, suggestion
from acecs.assets.library import Assets, Source
from acecs.assets.packs.constraints import check_child, misplaced_heights
from acecs.assets.packs.pack import DEFINITION_TYPES, SECTIONS, Pack
from acecs.assets.packs.pack_file import SUFFIXES, read_pack
from acecs.assets.particle_designer.effect_file import READERS, EffectFile, looks_like_effect
from acecs.assets.stand_ins import StandIns

_log = logging.getLogger("acecs")
_GAME_FILES = ("client_portal.dat", "client_cell_1.dat")


def load(*sources: str | os.PathLike[str] | Pack, stand_ins: bool = False) -> Assets:
    """Open DAT files, packs, Particle Designer files, folders of them and `Pack` objects.

    Later `sources` win; none means `BUILTIN`. Packs are read and checked now, and DAT records when they are first used.
    Raises `ContentError`; but a damaged Particle Designer file in a folder raises it only when it is used.
    With `stand_ins`, a named texture that no source has is no error: it is chequered, and that is logged.
    """
    with ExitStack() as on_failure:
        loader = _Loader(on_failure)
        for source in sources or (BUILTIN,):
            loader.add(source)
        loader.read_effects()
        assets = Assets(loader.sources, loader.files, texture_places=loader.texture_places)
        if stand_ins and (added := StandIns(assets)).notices:
            assets = Assets([*loader.sources, added], loader.files, texture_places=loader.texture_places)
            for notice in added.notices.values():
                _log.warning("%s", notice)
        _check_cell_files(assets)
        for pack in assets.sources:
            if isinstance(pack, Pack):
                _check_references(pack, assets)
                _check_children(pack, assets)
                _warn_of_misplaced_heights(pack, assets)
        on_failure.pop_all()
    return assets


class _Loader:
    def __init__(self, on_failure: ExitStack) -> None:
        self.sources: list[Source] = []
        self.files: list[Path] = []
        self.texture_places: list[Path] = []
        self._portals = PortalFiles()
        self._on_failure = on_failure

    def add(self, source: str | os.PathLike[str] | Pack) -> None:
        if isinstance(source, Pack):
            self.sources.append(source)
            self.files += source.texture_files
            return
        path = Path(source)
        try:
            if path.is_dir():
                if path.resolve() == BUILTIN.resolve():
                    self._add_folder(GENERATED)
                self._add_folder(path)
            elif not path.exists():
                beside = (file.name for file in path.parent.glob("*"))
                raise ContentError(f"{path}: no such file or folder{suggestion(path.name, beside)}")
            elif not path.is_file():
                raise ContentError(f"{path}: not an ordinary file or folder")
            elif path.suffix.lower() in READERS:
                self._add_effect(path)
            elif path.suffix.lower() in SUFFIXES:
                self._add_pack_file(path)
            else:
                self._add_dat(path)
        except OSError as error:
            raise ContentError(f"{error.filename or path}: {error.strerror or error}") from None

    def read_effects(self) -> None:
        for place, source in enumerate(self.sources):
            if isinstance(source, EffectFile):
                source.read(self.sources[place + 1 :])
                self.files += source.texture_files
                self.texture_places += source.texture_places

    def _add_folder(self, folder: Path) -> None:
        count = len(self.sources)
        # Editors and macOS leave hidden companions beside the real files.
        files = [path for path in folder.iterdir() if not path.name.startswith(".") and path.is_file()]
        files.sort(key=lambda path: (path.name.lower(), path.name))
        # An install folder may also hold backups of the game's files, which must not win over them.
        game_files = [path for path in files if path.name.lower() in _GAME_FILES]
        for path in game_files or files:
            if path.suffix.lower() == ".dat":
                with suppress(*([] if game_files else [NotOurDat])):
                    self._add_dat(path)
        # A pack wins over the Particle Designer file that it was exported from.
        for path in files:
            if path.suffix.lower() in READERS and looks_like_effect(path):
                self._add_effect(path, in_folder=True)
        for path in files:
            if path.suffix.lower() in SUFFIXES:
                self._add_pack_file(path, in_folder=True)
        if len(self.sources) == count:
            raise ContentError(f"{folder}: the folder holds no pack, client_portal.dat or client_cell_1.dat")

    def _add_effect(self, path: Path, *, in_folder: bool = False) -> None:
        self.files.append(path.resolve())
        self.sources.append(EffectFile(path, in_folder=in_folder))

    def _add_pack_file(self, path: Path, *, in_folder: bool = False) -> None:
        if pack := read_pack(path, in_folder=in_folder):
            self.files.append(path.resolve())
            self.add(pack)

    def _add_dat(self, path: Path) -> None:
        file = DatFile(path)
        self._on_failure.callback(file.close)
        if file.kind == PORTAL:
            self._portals.files.append(file)
        self.sources.append(DatSource(file, self._portals))


def _check_cell_files(assets: Assets) -> None:
    cells = [source for source in assets.sources if isinstance(source, DatSource) and source.file.kind == CELL]
    others = [source for source in assets.sources if source not in cells]
    if cells and not any(
        isinstance(source, DatSource) or any(isinstance(id, int) for id in source.ids("setup")) for source in others
    ):
        raise ContentError(
            f"{cells[0].name}: a cell file only says where objects stand; give client_portal.dat with it"
        )


def _check_references(pack: Pack, assets: Assets) -> None:
    """A name must exist. A DAT id may be absent, since the game's own records dangle, but not of the wrong kind."""
    for kind in DEFINITION_TYPES:
        for id in pack.ids(kind):
            definition = pack.get(kind, id)
            assert isinstance(definition, Definition)
            for target_kind, target, place in references(definition, (SECTIONS[kind], format_id(id))):
                kinds = serving_kinds(target_kind)
                if could_be_in_dat(target_kind, target) or any(assets.has(serving, target) for serving in kinds):
                    continue
                cause = assets.missing_message(kinds, target)
                if isinstance(target, int):
                    cause += f"; in DAT files such an id begins with 0x{FAMILIES[target_kind]:02X}"
                raise ContentError(f"{pack.name}: {Fault(cause, *place)}")


def _check_children(pack: Pack, assets: Assets) -> None:
    for id in pack.ids("emitter"):
        if assets.source_of("emitter", id) is not pack:
            continue  # It is replaced, and perhaps its children with it.
        for field in CHILD_FIELDS:
            if child := getattr(assets.emitter(id), field):
                in_a_pack = isinstance(assets.source_of("emitter", child), Pack | EffectFile)
                try:
                    with suppress(ContentError):  # A damaged effect is reported when it is played.
                        check_child(field, assets.emitter(child) if in_a_pack else None)
                except Fault as fault:
                    raise ContentError(f"{pack.name}: {fault.under('emitters', format_id(id), field)}") from None


def _warn_of_misplaced_heights(pack: Pack, assets: Assets) -> None:
    for id in pack.ids("emitter"):
        emitter = pack.get("emitter", id)
        assert isinstance(emitter, EmitterDef)
        for mistake in misplaced_heights(emitter):
            if assets.source_of("emitter", id) is pack:
                _log.warning("%s: %s %s", pack.name, describe("emitter", id), mistake)
