"""Benchmark results as tables and as a chart."""

import os
import platform
from collections.abc import Iterable
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Table

from acecs.assets.files import replace_file
from acecs.bench.timing import Timing

Result = dict[str, Any]


def machine() -> Result:
    from llvmlite.binding import get_host_cpu_name

    versions = {}
    for package in ("acecs", "numba", "numpy", "esper", "warp-lang", "panda3d", "pygame-ce"):
        try:
            versions[package] = version(package)
        except PackageNotFoundError:
            continue
    return {
        "cpu": f"{get_host_cpu_name()} ({platform.machine()})",
        "cores": os.process_cpu_count(),
        "system": platform.system(),
        "python": platform.python_version(),
        "versions": versions,
    }


def _console() -> Console:
    console = Console(markup=False, highlight=False, emoji=False)
    console.width = max(console.width, 110)  # A cut figure is worse than a wrapped line.
    about = machine()
    versions = ", ".join(f"{name} {number}" for name, number in about["versions"].items())
    console.print("{cpu}, {cores} cores, {system}, Python {python}; ".format(**about) + versions)
    return console


def _table(*headings: str) -> Table:
    table = Table(box=None)
    for index, heading in enumerate(headings):
        table.add_column(heading, justify="right" if index else "left")
    return table


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def print_results(results: list[Result]) -> None:
    console = _console()
    for result in results:
        ours = result["engines"][0]
        table = _table(
            "", "particles", "ns each", "M a second", "mean ms", "median ms", "p99 ms", "paced ms", "x acecs"
        )
        for engine in result["engines"]:
            figures = [engine["particles"], engine["ns_per_particle"], engine["particles_per_second"] / 1e6]
            figures += [engine[name] for name in ("mean_ms", "median_ms", "p99_ms", "paced_ms")]
            table.add_row(engine["engine"], *map(_figure, [*figures, engine["mean_ms"] / ours["mean_ms"]]))
        console.print(f"\n{ascii(result['workload'])[1:-1]}", style="bold")
        console.print(table)
        console.print(" ms a step:", ", ".join(f"{name} {_figure(ms)}" for name, ms in result["systems_ms"].items()))
        console.print(
            " peak memory: {peak_mb:,.1f} MB, {peak_bytes_per_particle:,.0f} bytes a particle".format(**result)
        )
        if drawing := result.get("drawing"):
            kind = "software rendering" if drawing["software"] else "GPU"
            console.print(
                " with shaders: {frame_ms:.3g} ms a frame on {device}".format(**drawing),
                f"({kind})",
            )
        if result["not_installed"]:
            console.print(f" not installed: {', '.join(result['not_installed'])} (they come with the `peers` extra)")


def in_microseconds(timings: Iterable[Timing]) -> list[Result]:
    return [{"call": name, "microseconds": seconds * 1e6} for name, seconds in timings]


def print_calls(timings: list[Result]) -> None:
    table = _table("", "microseconds")
    for timing in timings:
        table.add_row(timing["call"], _figure(timing["microseconds"]))
    _console().print(table)


def print_features(timings: list[Result]) -> None:
    table = _table("", "particles", "step, ns each", "frame, ns each", "x plain")
    for each in timings:
        figures = each["particles"], each["step_ns"], each["frame_ns"], each["frame_ns"] / timings[0]["frame_ns"]
        table.add_row(each["feature"], *map(_figure, figures))
    _console().print(table)


def check_plot(path: Path) -> None:
    """Raise now, not after the benchmark has run."""
    if find_spec("matplotlib") is None:
        raise RuntimeError("--plot needs matplotlib, which comes with the `bench` extra")
    if path.suffix.lower() not in (".png", ".svg", ".pdf") or not path.parent.is_dir():
        raise ValueError(f"--plot takes a .png, .svg or .pdf file in a folder that exists, not {path}")


def plot(results: list[Result], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(4.2 * len(results), 3), layout="constrained")
    for axes, result in zip(figure.subplots(1, len(results), squeeze=False)[0], results, strict=True):
        engines = result["engines"][::-1]
        names, rates = [each["engine"] for each in engines], [each["particles_per_second"] / 1e6 for each in engines]
        bars = axes.barh(names, rates, color=["#7a45c9" if name.startswith("acecs") else "#9aa0a8" for name in names])
        axes.bar_label(bars, [_figure(rate) for rate in rates], padding=3)
        axes.set_title(f"{result['workload']}: {engines[-1]['particles']:,} particles", parse_math=False)
        axes.set_xlabel("million particles a second")
        axes.margins(x=0.18)
        axes.spines[["top", "right"]].set_visible(False)
    with replace_file(path) as temporary:
        figure.savefig(temporary, format=path.suffix[1:].lower(), dpi=110)
