"""The commands that show effects: `demo`, `view` and `render`."""

import math
import re
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from acecs.cli.common import Sources, open_assets
from acecs.cli.subjects import (
    ID_HELP,
    DayGroup,
    Intensity,
    Motions,
    MotionTableId,
    Move,
    On,
    PlayType,
    Seed,
    Stance,
    TimeOfDay,
    each_warning_once,
    ranged,
    subject_of,
    under_sky,
)

if TYPE_CHECKING:
    from PIL import Image

    from acecs.assets import Assets
    from acecs.viewer.environment import Rgba
    from acecs.viewer.recorder import Recorder
    from acecs.viewer.subject import Subject

_LATEST_TIME = 3600.0
_MOST_SHEET_PIXELS = 1 << 28


class Every(StrEnum):
    """What `render --all` can put on a contact sheet."""

    EFFECTS = "effects"
    SETUPS = "setups"
    SCRIPTS = "scripts"
    EMITTERS = "emitters"
    SCENES = "scenes"
    ANIMATIONS = "animations"


Size = Annotated[str | None, typer.Option(help="In pixels.", metavar="WIDTHxHEIGHT")]
Flat = Annotated[
    bool | None, typer.Option("--2d/--3d", help="See it side on, with no perspective.", show_default="2D if it is flat")
]
Background = Annotated[str | None, typer.Option(help="'#rrggbb', '#rrggbbaa', 'transparent' or an image file.")]


def demo(
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write a picture, and open no window.")] = None,
    size: Size = "1280x720",
) -> None:
    """Show the built-in village at dusk. With no display, write a picture of it."""
    from acecs.systems.render.gl.windows import has_display
    from acecs.viewer.demo import SCENE, SHOT
    from acecs.viewer.subject import Subject

    if output is None and has_display():
        _show(Subject(SCENE), None, size, start=SHOT.time)
        return
    if output is None:
        from acecs.viewer.files import unused_path

        typer.echo("There is no display, so the village goes to a picture.", err=True)
        output = unused_path("acecs-demo").resolve()
    render(output, [SCENE], size=size)


def view(
    effect: Annotated[str | None, typer.Argument(metavar="[ID]", help=ID_HELP, show_default="the first")] = None,
    sources: Sources = None,
    size: Size = "1280x720",
    flat: Flat = None,
    background: Background = None,
    time_of_day: TimeOfDay = None,
    day_group: DayGroup = None,
    move: Move = None,
    seed: Seed = 0,
    on: On = None,
    play_type: PlayType = None,
    intensity: Intensity = None,
    motions: Motions = None,
    stance: Stance = None,
    motion_table: MotionTableId = None,
) -> None:
    """Play an effect in a window, and reload its pack whenever it is saved. Press H there for the controls."""
    subject = subject_of(
        effect, on, play_type, intensity, motions, stance, motion_table, seed=seed, move=move, flat=flat
    )
    subject = under_sky(subject, time_of_day, day_group)
    _show(subject, sources, size, background)


def _show(
    subject: Subject, sources: Sources, size: str | None, background: str | None = None, start: float = 0.0
) -> None:
    from acecs.systems.render import GLError
    from acecs.systems.render.gl.windows import has_display
    from acecs.viewer.session import Session
    from acecs.viewer.window import ViewerWindow

    pixels, behind = _size(size or ""), _background(background)
    if not has_display():
        raise GLError("there is no display to open a window on; `acecs render` makes pictures without one")
    with each_warning_once(), closing(Session(lambda: open_assets(sources, stand_ins=True), subject)) as session:
        session.seek(start)
        ViewerWindow(session, pixels, behind).run()


def render(
    output: Annotated[Path, typer.Option("--output", "-o", help="A .png for a still, or a .gif or .webp to animate.")],
    effects: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help=f"{ID_HELP} Several make a contact sheet.")
    ] = None,
    sources: Sources = None,
    every: Annotated[Every | None, typer.Option("--all", help="Make a contact sheet of all of these.")] = None,
    sheet: Annotated[bool, typer.Option("--sheet", help="Lay the frames out as a transparent sprite sheet.")] = False,
    time: Annotated[
        float | None,
        ranged("Seconds into the effect; by default, when it shows best.", 0, _LATEST_TIME, "--time", "-t"),
    ] = None,
    seconds: Annotated[float | None, ranged("The length of an animation or sprite sheet.", 0, _LATEST_TIME)] = None,
    fps: Annotated[float, ranged("Its frames a second.", 0.1, 50)] = 25.0,
    size: Size = None,
    columns: Annotated[int | None, typer.Option(help="Of a sprite sheet or contact sheet.", min=1)] = None,
    per_page: Annotated[int, typer.Option(help="Effects in each file of a contact sheet.", min=1)] = 120,
    eye: Annotated[str | None, typer.Option(help="Where the camera is.", metavar="X,Y,Z")] = None,
    target: Annotated[str | None, typer.Option(help="What it looks at.", metavar="X,Y,Z")] = None,
    fov: Annotated[float | None, ranged("Its vertical field of view, in degrees.", 1, 170)] = None,
    flat: Flat = None,
    background: Background = None,
    time_of_day: TimeOfDay = None,
    day_group: DayGroup = None,
    parts: Annotated[bool, typer.Option(help="Draw objects' own meshes as well as their particles.")] = True,
    grid: Annotated[bool | None, typer.Option("--grid/--no-grid", help="Draw a ground grid.")] = None,
    move: Move = None,
    seed: Seed = 0,
    on: On = None,
    play_type: PlayType = None,
    intensity: Intensity = None,
    motions: Motions = None,
    stance: Stance = None,
    motion_table: MotionTableId = None,
) -> None:
    """Write a picture, an animation, a sprite sheet or a contact sheet. It needs no display."""
    from acecs.assets.files import check_outputs
    from acecs.viewer import files
    from acecs.viewer.recorder import PictureOptions, Recorder

    if (effects and every) or not (effects or every or play_type or motions):
        raise ValueError("give either the ids of effects or --all; or --on SETUP with --type or --motion")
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
    camera = _point("--eye", eye), _point("--target", target)
    behind = _background(background or ("transparent" if sheet else None))
    options = PictureOptions(time, *camera, fov, behind, grid, parts)
    asked = subject_of(None, on, play_type, intensity, motions, stance, motion_table, seed=seed, move=move, flat=flat)
    asked = under_sky(asked, time_of_day, day_group)

    with each_warning_once(), open_assets(sources, stand_ins=True) as assets:
        subjects = _subjects(assets, asked, effects or [], every)
        if contact and min(len(subjects), per_page) * math.prod(pixels) > _MOST_SHEET_PIXELS:
            raise ValueError("the contact sheet would be too large: lower --size or --per-page")
        outputs = _page_paths(output, math.ceil(len(subjects) / per_page))
        check_outputs(outputs, [*assets.inputs, *filter(None, [_background_file(background)])])
        with closing(Recorder(assets, pixels, options)) as recorder:
            if contact:
                _write_contact_sheets(recorder, subjects, outputs, columns, per_page)
                return
            if not (animated or sheet):
                files.save_still(recorder.still(subjects[0]), output)
                typer.echo(f"Wrote {output}")
                return
            total, pictures = recorder.frames(subjects[0], fps, seconds)
            frames = list(_with_progress(pictures, total))
    if sheet:
        whole = files.sheet(frames, columns)
        files.save_still(whole, output)
        layout = f" in {whole.width // pixels[0]} columns and {whole.height // pixels[1]} rows"
    else:
        files.save_animation(frames, output, fps)
        layout = ""
    typer.echo(f"Wrote {output}: {total} frame{'s' * (total > 1)} at {fps:g} a second{layout}")


def _subjects(assets: Assets, asked: Subject, effects: list[str], every: Every | None) -> list[Subject]:
    """A mistaken id is refused before anything is drawn. A damaged effect is not, since a sheet leaves it blank."""
    from acecs.assets import ContentError, MissingAsset
    from acecs.viewer.subject import PLAYABLE, PLAYABLE_ON_A_BODY, checked, playable

    if every is Every.ANIMATIONS and asked.on is None:
        raise ValueError("animations need a body to move: add --on SETUP")
    if every:
        kinds = PLAYABLE if asked.on is None else PLAYABLE_ON_A_BODY
        ids = playable(assets, [kind for kind in kinds if every in (Every.EFFECTS, kind + "s")])
        if not ids:
            raise ValueError(f"the sources hold no {every}{'' if asked.on is None else ' to play on a body'}")
    subjects = [replace(asked, id=id) for id in (ids if every else effects)] or [asked]
    for subject in subjects[:1] if every else subjects:
        try:
            checked(assets, subject)
        except ContentError as error:
            if isinstance(error, MissingAsset):
                raise
    return subjects


def _page_paths(output: Path, pages: int) -> list[Path]:
    if pages == 1:
        return [output]
    return [output.with_stem(f"{output.stem}-{page:0{len(str(pages))}}") for page in range(1, pages + 1)]


def _write_contact_sheets(
    recorder: Recorder, subjects: list[Subject], outputs: list[Path], columns: int | None, per_page: int
) -> None:
    from acecs.viewer import files

    paths = iter(outputs)
    cards = []
    for number, subject in enumerate(_with_progress(subjects, len(subjects)), 1):
        card, error = recorder.card(subject)
        cards.append(card)
        if error:
            typer.echo(f"Left blank: {error}", err=True)
        if len(cards) == per_page or number == len(subjects):
            path = next(paths)
            files.save_still(files.sheet(cards, columns), path)
            typer.echo(f"Wrote {path}")
            cards = []


def _with_progress[T](items: Iterable[T], total: int) -> Iterable[T]:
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


def _background_file(text: str | None) -> Path | None:
    return Path(text) if text and Path(text).suffix else None


def _background(text: str | None) -> Rgba | Image.Image | None:
    from acecs.assets import parse_color
    from acecs.viewer.files import open_background

    if text is None:
        return None
    if file := _background_file(text):
        return open_background(file)
    # An unquoted "#" starts a comment in most shells, so it may be left out.
    return parse_color("#00000000" if text.lower() == "transparent" else "#" + text.removeprefix("#"))
