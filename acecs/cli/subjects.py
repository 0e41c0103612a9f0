"""The options with which `view`, `render` and `trace` say what to play."""

import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from acecs.viewer.subject import Subject

ID_HELP = "A Setup, script, emitter, scene, landblock or room; with --on, a script, emitter or animation."
_BODY = "On a body"


def _number(value: float | None) -> float | None:
    if value is not None and math.isnan(value):  # It passes the range checks of older typers.
        raise typer.BadParameter("nan is not a number")
    return value


def ranged(text: str, low: float, high: float, *names: str, panel: str | None = None) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(
        *names, help=text, min=low, max=high, callback=_number, rich_help_panel=panel
    )
    return option


Seed = Annotated[int, typer.Option(help="Of the random numbers.", min=0, max=2**63 - 1)]
Move = Annotated[
    bool | None, typer.Option("--move/--no-move", help="Carry it round a circle.", show_default="trails only")
]
On = Annotated[
    str | None, typer.Option("--on", help="The Setup that plays it.", metavar="SETUP", rich_help_panel=_BODY)
]
PlayType = Annotated[
    str | None, typer.Option("--type", help="A type in its script table, such as Launch.", rich_help_panel=_BODY)
]
Intensity = Annotated[float | None, ranged("Picks among that type's scripts; by default 1.", -1e6, 1e6, panel=_BODY)]
Motions = Annotated[
    list[str] | None,
    typer.Option("--motion", help="Such as MagicBlast. Repeat it for several in turn.", rich_help_panel=_BODY),
]
Stance = Annotated[
    str | None,
    typer.Option(help="The stance for --motion.", show_default="one that has it", rich_help_panel=_BODY),
]
MotionTableId = Annotated[
    str | None, typer.Option(help="In place of its own, for --motion.", metavar="ID", rich_help_panel=_BODY)
]
TimeOfDay = Annotated[
    float | None, ranged("Show the game's sky, this far through a day: 0 is midnight and 0.5 noon.", 0, 1)
]
DayGroup = Annotated[int | None, typer.Option(help="Which day's weather, for --time-of-day.", min=0, show_default="0")]


def subject_of(
    id: str | None,
    on: On,
    play_type: PlayType,
    intensity: Intensity,
    motions: Motions,
    stance: Stance,
    motion_table: MotionTableId,
    *,
    seed: int,
    move: Move,
    flat: bool | None = None,
) -> Subject:
    from acecs.viewer.subject import Subject

    if intensity is not None and play_type is None:
        raise ValueError("--intensity is for --type")
    intensity = 1.0 if intensity is None else intensity
    return Subject(id, on, play_type, intensity, tuple(motions or ()), stance, motion_table, seed, move, flat)


def under_sky(subject: Subject, time_of_day: float | None, day_group: int | None) -> Subject:
    if day_group is not None and time_of_day is None:
        raise ValueError("--day-group is for --time-of-day")
    return replace(subject, time_of_day=time_of_day, day_group=day_group or 0)


@contextmanager
def each_warning_once() -> Iterator[None]:
    """Dry runs and reloads make many Worlds, and each would warn of the same content again."""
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
