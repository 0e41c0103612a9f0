"""`acecs trace`: what an effect does and when, with no GL."""

from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

import typer

from acecs.cli.common import AsJson, Sources, open_assets, print_json, printable
from acecs.cli.subjects import (
    ID_HELP,
    Intensity,
    Motions,
    MotionTableId,
    Move,
    On,
    PlayType,
    Stance,
    each_warning_once,
    ranged,
    subject_of,
)

if TYPE_CHECKING:
    from acecs.world.events import Trace

_COUNT_EVERY = 0.5  # Seconds.
_REFERENCES = ("emitter", "script", "wave", "mesh")


def trace(
    effect: Annotated[str | None, typer.Argument(metavar="[ID]", help=ID_HELP)] = None,
    source: Sources = None,
    seconds: Annotated[float, ranged("The longest that it is played.", 0, 3600)] = 5.0,
    move: Move = None,
    seed: Annotated[int, typer.Option(help="Of the random numbers.")] = 0,
    as_json: AsJson = False,
    on: On = None,
    play_type: PlayType = None,
    intensity: Intensity = None,
    motions: Motions = None,
    stance: Stance = None,
    motion_table: MotionTableId = None,
) -> None:
    """Print the timeline of an effect's hooks, their anchors, and its particle counts."""
    if effect is None and play_type is None and not motions:
        raise typer.BadParameter("give the id of an effect, or --on SETUP with --type or --motion")
    from acecs.viewer.places import for_tracing
    from acecs.viewer.playback import Playback
    from acecs.viewer.preview import plan

    subject = subject_of(effect, on, play_type, intensity, motions, stance, motion_table, seed=seed, move=move)
    lines: list[Trace] = []
    counts = []
    with each_warning_once(), open_assets(source) as assets:
        preview = plan(assets, subject)
        preview = replace(preview, place=preview.place and for_tracing(preview.place, preview.subject.id))
        with closing(Playback(preview, lines.append)) as playback:
            while True:
                playback.seek(min(playback.time + _COUNT_EVERY, seconds))
                stats = playback.world.stats
                counts.append({"time": playback.time, "emitters": stats.emitters, "particles": stats.particles})
                if playback.time >= seconds:
                    break
    problems = {name: getattr(stats, name) for name in ("missing", "misplaced", "cut", "dropped")}
    described = [_described(line) for line in lines]
    if as_json:
        plays = [each for each in described if "type" not in each]
        hooks = [each for each in described if "type" in each]
        print_json({"plays": plays, "hooks": hooks, "counts": counts, **problems})
        return
    timeline = [(each["time"], _row(each)) for each in described]
    timeline += [(each["time"], "{emitters} emitters, {particles} particles".format(**each)) for each in counts]
    for time, text in sorted(timeline, key=lambda entry: entry[0]):
        print(printable(f"{time:8.3f} s  {text}"))
    if any(problems.values()):
        print(", ".join(f"{count} {name}" for name, count in problems.items() if count))


def _described(line: Trace) -> dict[str, Any]:
    import msgspec

    from acecs.assets import format_id

    script = None if line.script is None else format_id(line.script)
    described: dict[str, Any] = {"time": line.time, "entity": line.entity, "script": script, "anchor": line.anchor}
    if line.hook is not None:
        fields = msgspec.structs.asdict(line.hook)
        described |= {"type": type(line.hook).__name__, "due": fields.pop("time")}
        del fields["direction"]
        described["fields"] = {
            name: format_id(value) if name in _REFERENCES else value for name, value in fields.items()
        }
    return described


def _row(line: dict[str, Any]) -> str:
    if "type" not in line:
        return f"entity {line['entity']} queues {line['script']}"
    fields = " ".join(f"{name}={_shown(value)}" for name, value in line["fields"].items())
    origin = f"{line['script']} +{line['due']:g} s" if line["script"] else "animation"
    return f"entity {line['entity']} {line['type']} {fields} at {_shown(line['anchor'])}  [{origin}]"


def _shown(value: Any) -> str:
    if isinstance(value, tuple):
        return "(" + ", ".join(map(_shown, value)) + ")"
    return f"{round(value, 3) + 0.0:.10g}" if isinstance(value, float) else str(value)
