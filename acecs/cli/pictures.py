"""The commands that show effects: `demo`, `view` and `render`."""

import logging
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from enum import StrEnum
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from acecs.cli.common import Sources, open_assets

if TYPE_CHECKING:
    from acecs.assets import AssetId
    from acecs.viewer.recorder import Recorder

T = TypeVar("T")
_LATEST_TIME = 3600.0
_MOST_SHEET_PIXELS = 1 << 28


class Every(StrEnum):
    """What `render --all` can put on a contact sheet."""

    EFFECTS = "effects"
    SETUPS = "setups"
    SCRIPTS = "scripts"
    EMITTERS = "emitters"
    SCENES = "scenes"


def _number(value: float | None) -> float | None:
    if value is not None and math.isnan(value):  # It passes the range checks of older typers.
        raise typer.BadParameter("nan is not a number")
    return value


def _ranged(text: str, low: float, high: float, *names: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(*names, help=text, min=low, max=high, callback=_number)
    return option


Seed = Annotated[int, typer.Option(help="Of the random numbers.", min=0, max=2**63 - 1)]
Size = Annotated[str | None, typer.Option(help="In pixels.", metavar="WIDTHxHEIGHT")]


def demo(
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write a picture, and open no window.")] = None,
    size: Size = "1280x720",
) -> None:
    """Show the built-in village at dusk. With no display, write a picture of it."""
    from acecs.systems.render.gl.windows import has_display
    from acecs.viewer.demo import SCENE, compile_kernels

    compile_kernels()
    if output is None and has_display():
        _show(SCENE, None, 0, size, skip_ahead=True)
        return
    if output is None:
        from acecs.viewer.files import unused_path

        typer.echo("There is no display, so the village goes to a picture.", err=True)
        output = unused_path("acecs-demo").resolve()
    render(output, [SCENE], size=size)


def view(
    effect: Annotated[
        str | None,
        typer.Argument(metavar="[ID]", help="A Setup, script, emitter, scene or landblock.", show_default="the first"),
    ] = None,
    sources: Sources = None,
    seed: Seed = 0,
    size: Size = "1280x720",
) -> None:
    """Play an effect in a window, and reload its pack whenever it is saved. Press H there for the controls."""
    _show(effect, sources, seed, size)


def _show(effect: str | None, sources: Sources, seed: int, size: str | None, skip_ahead: bool = False) -> None:
    from acecs.systems.render import GLError
    from acecs.systems.render.gl.windows import has_display
    from acecs.viewer.session import Session
    from acecs.viewer.window import ViewerWindow

    pixels = _size(size or "")
    if not has_display():
        raise GLError("there is no display to open a window on; `acecs render` makes pictures without one")
    with _each_warning_once(), closing(Session(lambda: open_assets(sources), effect, seed)) as session:
        if skip_ahead:
            session.seek(session.framing.shot(1.0).time)
        ViewerWindow(session, pixels).run()


def render(
    output: Annotated[Path, typer.Option("--output", "-o", help="A .png for a still, or a .gif or .webp to animate.")],
    effects: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[ID]...", help="A Setup, script, emitter, scene or landblock. Several make a contact sheet."
        ),
    ] = None,
    sources: Sources = None,
    every: Annotated[Every | None, typer.Option("--all", help="Make a contact sheet of all of these.")] = None,
    sheet: Annotated[bool, typer.Option("--sheet", help="Lay the frames out as a transparent sprite sheet.")] = False,
    time: Annotated[
        float | None,
        _ranged("Seconds into the effect; by default, when it shows best.", 0, _LATEST_TIME, "--time", "-t"),
    ] = None,
    seconds: Annotated[float | None, _ranged("The length of an animation or sprite sheet.", 0, _LATEST_TIME)] = None,
    fps: Annotated[float, _ranged("Its frames a second.", 0.1, 50)] = 25.0,
    size: Size = None,
    columns: Annotated[int | None, typer.Option(help="Of a sprite sheet or contact sheet.", min=1)] = None,
    per_page: Annotated[int, typer.Option(help="Effects in each file of a contact sheet.", min=1)] = 120,
    eye: Annotated[str | None, typer.Option(help="Where the camera is.", metavar="X,Y,Z")] = None,
    target: Annotated[str | None, typer.Option(help="What it looks at.", metavar="X,Y,Z")] = None,
    fov: Annotated[float | None, _ranged("Its vertical field of view, in degrees.", 1, 170)] = None,
    background: Annotated[str | None, typer.Option(help="'#rrggbb', '#rrggbbaa' or 'transparent'.")] = None,
    parts: Annotated[bool, typer.Option(help="Draw objects' own meshes as well as their particles.")] = True,
    grid: Annotated[bool | None, typer.Option("--grid/--no-grid", help="Draw a ground grid.")] = None,
    move: Annotated[
        bool | None, typer.Option("--move/--no-move", help="Carry it round a circle.", show_default="trails only")
    ] = None,
    seed: Seed = 0,
) -> None:
    """Write a picture, an animation, a sprite sheet or a contact sheet. It needs no display."""
    from acecs.viewer import files
    from acecs.viewer.playback import PLAYABLE, playable
    from acecs.viewer.recorder import PictureOptions, Recorder

    if bool(effects) == bool(every):
        raise ValueError("give either the ids of effects or --all")
    contact = bool(every) or len(effects or ()) > 1
    if contact and sheet:
        raise ValueError("a sprite sheet is of one effect")
    animated = not (contact or sheet) and output.suffix.lower() in files.ANIMATED_SUFFIXES
    if not animated and output.suffix.lower() not in files.STILL_SUFFIXES:
        wanted = ".png or .webp" if contact or sheet else ".png, .gif or .webp"
        raise ValueError(f"cannot write {output}: its name must end in {wanted}")
    if not output.parent.is_dir():
        raise FileNotFoundError(f"cannot write {output}: its folder does not exist")
    if seconds is not None and not (animated or sheet):
        raise ValueError("--seconds is for a .gif, a .webp or --sheet; --time picks the moment of a still")
    pixels = _size(size or ("160x160" if contact else "128x128" if sheet else "640x360" if animated else "1280x720"))
    paper = _color(background or ("transparent" if sheet else None))
    options = PictureOptions(
        time, _point("--eye", eye), _point("--target", target), fov, paper, grid, parts, seed, move
    )

    with _each_warning_once(), open_assets(sources) as assets:
        kinds = [kind for kind in PLAYABLE if every in (Every.EFFECTS, kind + "s")]
        ids = playable(assets, kinds) if every else [assets.find(effect)[1] for effect in effects or ()]
        if not ids:
            raise ValueError(f"the sources hold no {every}")
        if contact and min(len(ids), per_page) * math.prod(pixels) > _MOST_SHEET_PIXELS:
            raise ValueError("the contact sheet would be too large: lower --size or --per-page")
        with closing(Recorder(assets, pixels, options)) as recorder:
            if contact:
                _write_contact_sheets(recorder, ids, output, columns, per_page)
                return
            if not (animated or sheet):
                files.save_still(recorder.still(ids[0]), output)
                typer.echo(f"Wrote {output}")
                return
            total, pictures = recorder.frames(ids[0], fps, seconds)
            frames = list(_with_progress(pictures, total))
    if sheet:
        whole = files.sheet(frames, columns)
        files.save_still(whole, output)
        layout = f" in {whole.width // pixels[0]} columns and {whole.height // pixels[1]} rows"
    else:
        files.save_animation(frames, output, fps)
        layout = ""
    typer.echo(f"Wrote {output}: {total} frame{'s' * (total > 1)} at {fps:g} a second{layout}")


def _write_contact_sheets(
    recorder: "Recorder", ids: list["AssetId"], output: Path, columns: int | None, per_page: int
) -> None:
    from acecs.viewer import files

    pages = math.ceil(len(ids) / per_page)
    paths = (output.with_stem(f"{output.stem}-{page:0{len(str(pages))}}") if pages > 1 else output for page in count(1))
    cards = []
    for number, effect in enumerate(_with_progress(ids, len(ids)), 1):
        card, error = recorder.card(effect)
        cards.append(card)
        if error:
            typer.echo(f"Left blank: {error}", err=True)
        if len(cards) == per_page or number == len(ids):
            path = next(paths)
            files.save_still(files.sheet(cards, columns), path)
            typer.echo(f"Wrote {path}")
            cards = []


@contextmanager
def _each_warning_once() -> Iterator[None]:
    """Rehearsing and scrubbing make many Worlds, and each would warn of the same content again."""
    said: set[str] = set()

    def is_new(record: logging.LogRecord) -> bool:
        new = record.getMessage() not in said
        said.add(record.getMessage())
        return new

    log = logging.getLogger("acecs")
    log.addFilter(is_new)
    try:
        yield
    finally:
        log.removeFilter(is_new)


def _with_progress(items: Iterable[T], total: int) -> Iterable[T]:
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    return track(items, "Rendering", total, console=console, transient=True, disable=not console.is_terminal)


def _size(text: str) -> tuple[int, int]:
    from acecs.viewer.canvas import MAX_SIDE

    match = re.fullmatch(r"(\d{1,9})(?:x(\d{1,9}))?", text.strip().lower())
    sides = (int(match[1]), int(match[2] or match[1])) if match else (0, 0)
    if not all(0 < side <= MAX_SIDE for side in sides):
        raise ValueError(f"--size must be like 640x360, with sides from 1 to {MAX_SIDE}, not {text!r}")
    return sides


def _point(option: str, text: str | None) -> tuple[float, float, float] | None:
    if text is None:
        return None
    try:
        x, y, z = map(float, text.split(","))
    except ValueError:
        x = y = z = math.nan
    if not math.hypot(x, y, z) < 1e9:
        raise ValueError(f"{option} must be three numbers like 0,-5,2, not {text!r}")
    return x, y, z


def _color(text: str | None) -> tuple[float, float, float, float] | None:
    from acecs.assets import parse_color

    if text is None:
        return None
    # An unquoted "#" starts a comment in most shells, so it may be left out.
    return parse_color("#00000000" if text.lower() == "transparent" else "#" + text.removeprefix("#"))
