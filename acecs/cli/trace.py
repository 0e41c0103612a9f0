"""`acecs trace`: what an effect does and when, with no GL."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from acecs.cli.common import AsJson, Sources, open_assets, print_json, printable

if TYPE_CHECKING:
    from acecs.world.events import Trace

_COUNT_EVERY = 0.5  # Seconds.
_REFERENCES = ("emitter", "script", "wave", "mesh")


def trace(
    asset: Annotated[str, typer.Argument(metavar="ID", help="A Setup, script, emitter, scene or landblock.")],
    source: Sources = None,
    seconds: Annotated[float, typer.Option(min=0, max=3600, help="The longest that it is played.")] = 5.0,
    seed: Annotated[int, typer.Option(help="Of the random numbers.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Print the timeline of an effect's hooks, their anchors, and its particle counts."""
    from acecs.components import checks
    from acecs.viewer.preview import start
    from acecs.world import World

    seconds = checks.number("--seconds", seconds)
    lines: list[Trace] = []
    counts = []
    with open_assets(source) as assets, World(assets, seed=seed, trace=lines.append) as world:
        start(world, asset)
        while True:
            world.step(min(_COUNT_EVERY, max(seconds - world.time, 0.0)))
            stats = world.stats
            counts.append({"time": world.time, "emitters": stats.emitters, "particles": stats.particles})
            if world.time >= seconds - 1e-9:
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


def _described(line: "Trace") -> dict[str, Any]:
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
