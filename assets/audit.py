"""Reading every record and definition of every source, to find what is damaged or missing."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial

from acecs.assets.base import AssetId, ContentError, Definition, Fault
from acecs.assets.dat import convert
from acecs.assets.dat.container import CELL, Entry, Unchanged
from acecs.assets.dat.cursor import Fields
from acecs.assets.dat.records import read_record, record_type
from acecs.assets.dat.source import DatSource
from acecs.assets.definitions.emitters import EmitterDef
from acecs.assets.definitions.meshes import Mesh
from acecs.assets.definitions.objects import Scene, Static
from acecs.assets.definitions.references import references, serving_kinds
from acecs.assets.ids import FAMILIES, Kind, describe
from acecs.assets.land.records import LandRecords
from acecs.assets.land.scenery import scene_items
from acecs.assets.land.shells import RoomShape
from acecs.assets.land.terrain import region_heights
from acecs.assets.library import Assets, Source
from acecs.assets.packs.constraints import misplaced_heights, why_nothing_shows
from acecs.assets.packs.pack import SECTIONS
from acecs.assets.sheets import why_grid_misfits
from acecs.assets.stand_ins import StandIns

_KIND_OF_FAMILY = {family: kind for kind, family in FAMILIES.items() if kind != "texture"}
_PROGRESS_EVERY = 256


@dataclass
class SourceReport:
    source: str
    kind: str  # "portal", "cell" or "pack".
    iteration: int | None = None
    entries: int = 0  # Those of types that effects do not use are counted too.
    counts: Counter[str] = field(default_factory=Counter)  # By record type or pack section.
    damaged: list[str] = field(default_factory=list)
    dangling: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def audit(assets: Assets, progress: Callable[[int, int], object] = lambda done, total: None) -> list[SourceReport]:
    """Check each source in full, overridden records included. `progress` is told how many entries are done."""
    with Unchanged([source.file for source in assets.sources if isinstance(source, DatSource)]):
        return _audit(assets, progress)


def _audit(assets: Assets, progress: Callable[[int, int], object]) -> list[SourceReport]:
    auditors = [
        _DatAuditor(assets, source) if isinstance(source, DatSource) else _PackAuditor(assets, source)
        for source in assets.sources
    ]
    total, done = sum(auditor.report.entries for auditor in auditors), 0
    for auditor in auditors:
        damaged: dict[str, None] = dict.fromkeys(auditor.report.damaged)  # One record can fail many that use it.
        for check in auditor.checks():
            if done % _PROGRESS_EVERY == 0:
                progress(done, total)
            done += 1
            try:
                check()
            except ContentError as error:
                damaged[str(error)] = None
        auditor.report.damaged = list(damaged)
    progress(total, total)
    return [auditor.report for auditor in auditors]


class _Auditor:
    def __init__(self, assets: Assets, report: SourceReport) -> None:
        self.report = report
        self._has = cache(assets.has)

    def _check_references(self, owner: str, definition: Definition) -> None:
        for kind, id in dict.fromkeys((kind, id) for kind, id, _ in references(definition)):
            if not any(self._has(serving, id) for serving in serving_kinds(kind)):
                self._dangle(owner, kind, id)

    def _dangle(self, owner: str, kind: str, id: AssetId) -> None:
        self.report.dangling.append(f"{owner} refers to {describe(kind, id)}, which is missing")


class _PackAuditor(_Auditor):
    def __init__(self, assets: Assets, pack: Source) -> None:
        self._assets, self._pack = assets, pack
        self._keys = [(kind, id) for kind in SECTIONS for id in pack.ids(kind)]
        counts = Counter(SECTIONS[kind] for kind, _ in self._keys)
        super().__init__(assets, SourceReport(pack.name, "pack", entries=len(self._keys), counts=counts))

    def checks(self) -> Iterator[Callable[[], None]]:
        return (partial(self._check, kind, id) for kind, id in self._keys)

    def _check(self, kind: Kind, id: AssetId) -> None:
        asset = self._pack.get(kind, id)
        if isinstance(self._pack, StandIns):
            self.report.warnings.append(self._pack.notices[id])
        if isinstance(asset, Definition):
            self._check_references(describe(kind, id), asset)
        if isinstance(asset, EmitterDef):
            if cause := why_nothing_shows(asset):
                self.report.warnings.append(f"{describe(kind, id)} can never emit: {cause}")
            self.report.warnings += [f"{describe(kind, id)} {mistake}" for mistake in misplaced_heights(asset)]
        if isinstance(asset, Mesh) and (cause := self._why_grid_misfits(asset)):
            self.report.warnings.append(f"{describe(kind, id)}: {cause}")

    def _why_grid_misfits(self, mesh: Mesh) -> str | None:
        if mesh.texture and (mesh.region or mesh.flipbook != (1, 1)) and self._has("texture", mesh.texture):
            return why_grid_misfits(mesh, self._assets.pixels(mesh.texture))
        return None


class _DatAuditor(_Auditor):
    def __init__(self, assets: Assets, source: DatSource) -> None:
        self._source = source
        self._file = source.file
        self._find = cache(source.portals.find)
        self._land = LandRecords(source.portals.files)
        self._whole_shapes: set[RoomShape] = set()
        report = SourceReport(source.name, "cell" if self._file.kind == CELL else "portal")
        report.entries = sum(1 for _ in self._file.entries(on_damage=lambda error: report.damaged.append(str(error))))
        try:
            report.iteration = self._file.iteration()
        except ContentError as error:
            report.damaged.append(str(error))
        super().__init__(assets, report)

    def checks(self) -> Iterator[Callable[[], None]]:
        # Damage to the directory was noted when the entries were counted.
        return (partial(self._check, entry) for entry in self._file.entries(on_damage=lambda error: None))

    def _check(self, entry: Entry) -> None:
        type = record_type(self._file, entry.id)
        if type is None:
            return
        self.report.counts[type.name] += 1
        record = read_record(self._file, entry)
        try:
            self._check_record(entry.id, record)
        except Fault as fault:
            raise self._file.error(entry.id, fault) from None

    def _check_record(self, id: int, record: Fields) -> None:
        owner = f"{record['record']} 0x{id:08X}"
        missing = [link for link in _links(record) if not self._find(*link)]
        for type_name, target in missing:
            self._dangle(owner, type_name, target)
        can_convert = all(type_name == "GfxObjDegradeInfo" for type_name, _ in missing)
        if record["record"] in ("LandBlockInfo", "EnvCell"):
            self._check_objects(owner, id, record, has_shape=can_convert)
        elif record["record"] == "Region":
            region_heights(record)
        elif record["record"] == "Scene":
            objects = dict.fromkeys(scene_items(record)["object"].tolist())
            self._check_references(owner, Scene(statics=tuple(Static(setup=each) for each in objects)))
        elif not can_convert or self._file.kind == CELL:
            return
        elif record["record"] == "RenderSurface":
            self._source.portals.pixels(record)
        elif kind := _KIND_OF_FAMILY.get(id >> 24):
            definition = self._source.convert(kind, record)
            if kind != "mesh":  # Its links are those of its stored record and of its degrade table.
                self._check_references(owner, definition)

    def _check_objects(self, owner: str, id: int, record: Fields, *, has_shape: bool) -> None:
        statics = convert.statics(id, record)
        if record["record"] == "LandBlockInfo":
            statics += convert.placed([(each["id"], each["frame"]) for each in record["buildings"]], None)
        elif record["surfaces"]:
            convert.placed([(0, record["frame"])], id)
            shape = RoomShape.of(record)
            if has_shape and shape not in self._whole_shapes:
                self._land.room_mesh(shape)
                self._whole_shapes.add(shape)
        if statics:
            self._check_references(owner, Scene(statics=statics))


def _links(record: Fields) -> list[tuple[str, int]]:
    """The references to records that have no definitions of their own."""
    match record["record"]:
        case "GfxObj":
            links = [*(("Surface", id) for id in record["surfaces"]), ("GfxObjDegradeInfo", record["degrade"])]
        case "GfxObjDegradeInfo":
            links = [("GfxObj", level["gfxobj_id"]) for level in record["levels"]]
        case "Surface":
            links = [("SurfaceTexture", record["texture"])]
        case "SurfaceTexture":
            links = [("RenderSurface", id) for id in record["levels"][-1:]]
        case "RenderSurface":
            links = [("Palette", record["palette"])]
        case "Region":
            links = [("Scene", id) for scenes in record["scene_lists"] for id in scenes]
            links += [("SurfaceTexture", ground["texture"]) for ground in record["ground"]]
        case "EnvCell" if record["surfaces"]:
            shape = RoomShape.of(record)
            links = [("Environment", shape.environment), *(("Surface", id) for id in shape.surfaces)]
        case _:
            links = []
    return [link for link in dict.fromkeys(links) if link[1]]
