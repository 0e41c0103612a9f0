"""`acecs bench`: how fast the engine runs on this machine."""

from pathlib import Path
from typing import Annotated

import typer

from acecs.cli.common import AsJson, Sources, open_assets, print_json


def bench(
    workloads: Annotated[
        list[str] | None,
        typer.Argument(
            help="town, city, storm, forces, offscreen, flat, platformer, children, ribbons, mixed, battle, idle, far "
            "or huge.",
            show_default="town, city and storm",
        ),
    ] = None,
    emitters: Annotated[int | None, typer.Option(min=1, max=10**6, help="Run a workload of this many.")] = None,
    per_emitter: Annotated[int | None, typer.Option(min=1, max=10**7, help="Live particles in each.")] = None,
    effect: Annotated[str | None, typer.Option(metavar="ID", help="Run copies of your own effect.")] = None,
    source: Sources = None,
    threads: Annotated[int | None, typer.Option(min=1, max=4096, show_default="one a core")] = None,
    peers: Annotated[bool, typer.Option("--peers", help="Run other engines on the same work.")] = False,
    plain: Annotated[bool, typer.Option("--plain", help="Give the fountains no drag, curves or flipbook.")] = False,
    additive: Annotated[bool, typer.Option("--additive", help="Make the fountains additive, so unsorted.")] = False,
    draw: Annotated[bool, typer.Option(help="Draw each frame. Without, fill the buffers, which needs no GL.")] = True,
    render: Annotated[bool, typer.Option("--render", help="Also time frames with the shaders running.")] = False,
    surface: Annotated[bool, typer.Option("--surface", help="Time SurfaceRenderer beside pygame instead.")] = False,
    calls: Annotated[bool, typer.Option("--calls", help="Time the other calls of the API instead.")] = False,
    features: Annotated[bool, typer.Option("--features", help="Time each emitter feature alone instead.")] = False,
    client: Annotated[bool, typer.Option("--client", help="Time an Asheron's Call client instead.")] = False,
    levels: Annotated[
        bool, typer.Option("--levels", help="Time tile maps, meshes and many colliders instead.")
    ] = False,
    seconds: Annotated[float, typer.Option(min=0.01, max=600, help="Spent timing each engine.")] = 2.0,
    plot: Annotated[Path | None, typer.Option(help="Write a bar chart to this picture file.")] = None,
    as_json: AsJson = False,
) -> None:
    """Time whole frames: a step, and a draw that makes every upload and GL call but runs no shader."""
    from acecs.assets.files import check_outputs
    from acecs.bench import report, runner
    from acecs.bench.fountain import Look
    from acecs.bench.workloads import choose_workloads

    if features:
        from acecs.bench.features import time_features

        rows = list(time_features(threads, seconds))
        print_json({"machine": report.machine(), "features": rows}) if as_json else report.print_features(rows)
        return
    if calls or surface or client or levels:
        from acecs.bench.calls import time_calls
        from acecs.bench.client import time_client
        from acecs.bench.levels import time_levels
        from acecs.bench.surfaces import time_surfaces

        timed = time_calls() if calls else time_surfaces(seconds) if surface else time_client(seconds)
        timings = report.in_microseconds(time_levels(threads, seconds) if levels else timed)
        print_json({"machine": report.machine(), "calls": timings}) if as_json else report.print_calls(timings)
        return
    if source and effect is None:
        raise ValueError("--source needs --effect, to say what to run")
    if render and not draw:
        raise ValueError("--render cannot go with --no-draw")
    if plot:
        report.check_plot(plot)
    assets = open_assets(source) if effect else None
    if plot and assets:
        check_outputs([plot], assets.inputs)
    chosen = choose_workloads(workloads or [], Look(plain, additive), emitters, per_emitter, effect, assets)
    results = [
        runner.run(each, threads=threads, peers=peers, draws=draw, shaders=render, seconds=seconds) for each in chosen
    ]
    print_json({"machine": report.machine(), "workloads": results}) if as_json else report.print_results(results)
    if plot:
        report.plot(results, plot)
