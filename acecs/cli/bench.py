"""`acecs bench`: how fast the engine runs on this machine."""

from pathlib import Path
from typing import Annotated

import typer

from acecs.cli.common import AsJson, Sources, open_assets, print_json


def bench(
    workloads: Annotated[
        list[str] | None,
        typer.Argument(
            help="town, city, storm, mixed, battle, idle, far or huge.", show_default="town, city and storm"
        ),
    ] = None,
    emitters: Annotated[int | None, typer.Option(min=1, max=10**6, help="Run a workload of this many.")] = None,
    per_emitter: Annotated[int | None, typer.Option(min=1, max=10**7, help="Live particles in each.")] = None,
    effect: Annotated[str | None, typer.Option(metavar="ID", help="Run copies of your own effect.")] = None,
    source: Sources = None,
    threads: Annotated[int | None, typer.Option(min=1, max=4096, show_default="one a core")] = None,
    peers: Annotated[bool, typer.Option("--peers", help="Run other engines on the same work.")] = False,
    render: Annotated[bool, typer.Option("--render", help="Time drawing too.")] = False,
    calls: Annotated[bool, typer.Option("--calls", help="Time the other calls of the API instead.")] = False,
    seconds: Annotated[float, typer.Option(min=0.01, max=600, help="Spent timing each engine.")] = 2.0,
    plot: Annotated[Path | None, typer.Option(help="Write a bar chart to this picture file.")] = None,
    as_json: AsJson = False,
) -> None:
    """Time steps, each with every live particle evaluated into the render buffers."""
    from acecs.bench import report, runner
    from acecs.bench.workloads import choose_workloads

    if calls:
        from acecs.bench.calls import time_calls

        timings = time_calls()
        print_json({"machine": report.machine(), "calls": timings}) if as_json else report.print_calls(timings)
        return
    if source and effect is None:
        raise ValueError("--source needs --effect, to say what to run")
    if plot:
        report.check_plot(plot)
    chosen = choose_workloads(workloads or [], emitters, per_emitter, effect, open_assets(source) if effect else None)
    results = [runner.run(each, threads=threads, peers=peers, render=render, seconds=seconds) for each in chosen]
    print_json({"machine": report.machine(), "workloads": results}) if as_json else report.print_results(results)
    if plot:
        report.plot(results, plot)
