"""The commands that look inside sources: list, show, check, export and schema."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from acecs.cli.common import AsJson, Sources, open_assets, print_json, printable

if TYPE_CHECKING:
    from acecs.assets import AssetId, Assets, Kind
    from acecs.assets.audit import SourceReport
    from acecs.assets.repertoire import Repertoire, Repertoires

_KINDS_HELP = "setup, scene, script, emitter, mesh, animation, script_table, motion_table or texture"
_FINDINGS_SHOWN = 20

Id = Annotated[str, typer.Argument(help="A pack name, a DAT id such as 0x020001B3, or a landblock such as 0xA9B4.")]
OfKind = Annotated[str | None, typer.Option("--kind", help=f"Where kinds share the name: {_KINDS_HELP}.")]


def list_assets(
    kind: Annotated[str | None, typer.Argument(help=f"Only this kind: {_KINDS_HELP}.")] = None,
    sources: Sources = None,
    with_script: Annotated[bool, typer.Option("--with-script", help="Only Setups with a default script.")] = False,
    on: Annotated[str | None, typer.Option("--on", help="List this Setup's motions and script types instead.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the assets in the sources, or what one Setup can play."""
    from acecs.assets import KINDS, format_id
    from acecs.assets.repertoire import Repertoires

    if on is not None:
        if kind or with_script:
            raise ValueError("--on lists what one Setup can play, so it cannot be given with a kind or --with-script")
        _list_repertoire(on, sources, as_json=as_json)
        return
    kinds: list[Kind] = [_kind_named(kind)] if kind else [each for each in KINDS if each != "texture"]
    if with_script:
        if "setup" not in kinds:
            raise ValueError("--with-script lists Setups, so it cannot be given with another kind")
        kinds = ["setup"]
    with open_assets(sources) as assets:
        repertoires = Repertoires(assets)
        rows = [
            {"kind": each, "id": format_id(id), **_summary(assets, repertoires, each, id)}
            for each in kinds
            for id in assets.ids(each)
        ]
    if with_script:
        rows = [row for row in rows if "default_script" in row]
    if as_json:
        print_json(rows)
        return
    width = max((len(row["id"]) for row in rows if len(row["id"]) < 40), default=0)
    for row in rows:
        notes = ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in list(row.items())[2:])
        print(printable(f"{row['kind']:<12}  {row['id']:<{width}}  {notes}".rstrip()))


def show(
    id: Id,
    sources: Sources = None,
    kind: OfKind = None,
    raw: Annotated[bool, typer.Option("--raw", help="Print a DAT record's fields as they are stored.")] = False,
    as_json: AsJson = False,
) -> None:
    """Print one asset as a pack would define it, or one DAT record."""
    from acecs.assets import MissingAsset, format_id
    from acecs.assets.packs.export import as_written, pack_text
    from acecs.assets.packs.pack import SECTIONS
    from acecs.assets.repertoire import repertoire

    with open_assets(sources) as assets:
        try:
            found, key = _find(assets, id, kind)
        except MissingAsset:
            if kind is None and _show_record(assets, id):  # Palettes, images and rooms are records but not assets.
                return
            raise
        if raw or found == "texture":
            if _show_record(assets, id):
                return
            if raw:
                raise ValueError(f"no DAT file in the sources has a record {id}")
            height, width, _ = assets.pixels(key).shape
            table = {"width": width, "height": height}
        else:
            table = as_written(assets.whole_scene(key) if found == "scene" else assets.definition(found, key))
        offered = repertoire(assets, key) if found == "setup" else None
        for error in assets.skipped_records(key) if found == "scene" else ():
            print(printable(f"Left out: {error}"), file=sys.stderr)
        source = assets.source_of(found, key)
    name = source.name if source else None
    if as_json:
        shown = {"kind": found, "id": format_id(key), "source": name, "definition": table}
        print_json(shown | (_repertoire_data(offered) if offered else {}))
    else:
        notes = [f"From {name or 'the terrain'}", *(_repertoire_lines(offered) if offered else ())]
        comments = "".join(f"# {line}\n" for note in notes for line in note.splitlines())
        print(printable(comments + pack_text({SECTIONS[found]: {format_id(key): table}})), end="")


def check(sources: Sources = None, as_json: AsJson = False) -> None:
    """Read every record; report counts, damage and dangling references. Exits with 1 if anything is damaged."""
    from rich.console import Console
    from rich.progress import Progress

    from acecs.assets.audit import audit

    console = Console(stderr=True)
    with (
        open_assets(sources, stand_ins=True) as assets,
        Progress(console=console, transient=True, disable=not console.is_terminal) as bar,
    ):
        task = bar.add_task("Checking", total=None)
        reports = audit(assets, lambda done, total: bar.update(task, completed=done, total=total))
    if as_json:
        print_json(reports)
    else:
        print(printable("\n\n".join(map(_report_text, reports))))
    if any(report.damaged for report in reports):
        raise typer.Exit(1)


def export(
    id: Id,
    output: Annotated[Path, typer.Option("--output", "-o", help="The pack to write: .toml or .json.")] = Path(
        "effect.toml"
    ),
    sources: Sources = None,
    kind: OfKind = None,
    force: Annotated[bool, typer.Option("--force", help="Replace files that exist.")] = False,
    as_json: AsJson = False,
) -> None:
    """Write an effect and all that it refers to as an editable pack."""
    from acecs.assets.packs.export import export_pack

    with open_assets(sources) as assets:
        try:
            exported = export_pack(assets, *_find(assets, id, kind), output, overwrite=force)
        except FileExistsError as error:
            raise FileExistsError(f"{error}; give another -o, or --force to replace it") from None
    counts = {"definitions": len(exported.definitions), "textures": len(exported.images)}
    if as_json:
        print_json({"files": exported.files, **counts, "left_out": list(exported.left_out.values())})
        return
    for reason in exported.left_out.values():
        print(printable(f"Left out: {reason}"))
    print(printable(f"Wrote {output}: {counts['definitions']} definition(s), {counts['textures']} texture(s)"))


def schema() -> None:
    """Print the JSON Schema of packs, for editors."""
    from acecs.assets.packs.pack_file import pack_schema

    print_json(pack_schema())


def _kind_named(name: str) -> Kind:
    from acecs.assets.ids import choose
    from acecs.assets.packs.pack import SECTIONS

    kinds: dict[str, Kind] = {spelling: kind for kind, plural in SECTIONS.items() for spelling in (kind, plural)}
    return choose(name.replace("-", "_"), kinds, "kind")


def _find(assets: Assets, id: str, kind: str | None) -> tuple[Kind, AssetId]:
    return assets.find(id) if kind is None else assets.find(id, [_kind_named(kind)])


def _summary(assets: Assets, repertoires: Repertoires, kind: Kind, id: AssetId) -> dict[str, Any]:
    """A few facts that tell one effect from another. Kinds that are slow to read have none."""
    from acecs.assets import ContentError, Script, Setup, format_id

    try:
        definition = assets.read(kind, id) if kind in ("setup", "script", "emitter") else None
    except ContentError as error:
        return {"error": str(error)}
    facts: dict[str, Any] = {}
    if isinstance(definition, Setup):
        facts["parts"] = len(definition.parts)
        for name, offers in repertoires.of(definition)._asdict().items():
            if offers:
                # A motion may be there in many stances, and a script type at many intensities.
                names = [(each.command if name == "motions" else each.type, each.particles) for each in offers]
                facts[name] = len(dict(names))
                facts[f"{name}_with_particles"] = len({each for each, particles in names if particles})
    elif isinstance(definition, Script):
        facts["hooks"] = len(definition.hooks)
    links = ("default_script", "default_animation", "mesh")
    return facts | {name: format_id(link) for name in links if (link := getattr(definition, name, None))}


def _list_repertoire(setup: str, sources: list[Path] | None, *, as_json: bool) -> None:
    from acecs.assets.repertoire import repertoire

    with open_assets(sources) as assets:
        offered = repertoire(assets, assets.find(setup, ["setup"])[1])
    if as_json:
        print_json(_repertoire_data(offered))
    else:
        print(printable("\n".join(_repertoire_lines(offered)) or f"{setup} has no motions and no script types."))


def _repertoire_data(offered: Repertoire) -> dict[str, Any]:
    return {name: [each._asdict() for each in offers] for name, offers in offered._asdict().items()}


def _repertoire_lines(offered: Repertoire) -> list[str]:
    rows = [("motion", each.command, f"in stance {each.stance}", each.particles) for each in offered.motions]
    rows += [
        ("script type", each.type, f"up to intensity {each.intensity:g}, {each.script}", each.particles)
        for each in offered.script_types
    ]
    width = max((len(row[1]) for row in rows), default=0)
    return [f"{what:<12}  {name:<{width}}  {note}{', makes particles' * emits}" for what, name, note, emits in rows]


def _show_record(assets: Assets, id: str) -> bool:
    record = assets.record(id)
    if record is not None:
        print_json({name: value for name, value in record.items() if name != "data"})  # An image's bytes.
    return record is not None


def _report_text(report: SourceReport) -> str:
    iteration = "" if report.iteration is None else f", iteration {report.iteration}"
    lines = [f"{report.source} ({report.kind}{iteration})"]
    lines += [f"  {name:<20}{count:>9,}" for name, count in (*report.counts.items(), ("all entries", report.entries))]
    for title, findings in (("damaged", report.damaged), ("dangling", report.dangling), ("warnings", report.warnings)):
        lines.append(f"  {title:<20}{len(findings):>9,}")
        lines += [f"    {finding}" for finding in findings[:_FINDINGS_SHOWN]]
        if len(findings) > _FINDINGS_SHOWN:
            lines.append(f"    and {len(findings) - _FINDINGS_SHOWN:,} more; --json lists them all")
    return "\n".join(lines)
