"""The `acecs` command. Its modules import the engine inside their commands, so that `--help` is quick."""

import errno
import logging
import os
import sys
from collections.abc import Callable
from typing import Annotated, NoReturn

import typer

from acecs.cli import bench, browse, patch, pictures, trace
from acecs.cli.common import printable

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
)
_COMMANDS: dict[str, Callable[..., None]] = {
    "demo": pictures.demo,
    "view": pictures.view,
    "render": pictures.render,
    "trace": trace.trace,
    "list": browse.list_assets,
    "show": browse.show,
    "check": browse.check,
    "export": browse.export,
    "patch": patch.patch,
    "schema": browse.schema,
    "bench": bench.bench,
}
for _name, _command in _COMMANDS.items():
    app.command(_name)(_command)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("acecs", version("acecs"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Play, draw, browse and benchmark particle effects."""


class _Notices(logging.Handler):
    """Prints the engine's warnings, and one line for however many kernels have to be compiled."""

    compiling = False

    def emit(self, record: logging.LogRecord) -> None:
        if record.name != "acecs.compile":
            print("acecs:", printable(record.getMessage()), file=sys.stderr)
        elif not self.compiling:
            self.compiling = True
            print("acecs: compiling kernels; they are cached for later runs", file=sys.stderr)


def _fail(message: str, status: int) -> NoReturn:
    print("acecs:", printable(" ".join(message.splitlines())), file=sys.stderr)
    sys.exit(status)


def _is_closed_pipe(error: Exception) -> bool:
    """Windows calls it an invalid argument."""
    closed = (errno.EPIPE, errno.EINVAL) if sys.platform == "win32" else (errno.EPIPE,)
    return isinstance(error, OSError) and error.errno in closed and error.filename is None


def main() -> None:
    log = logging.getLogger("acecs")
    log.addHandler(_Notices())
    log.setLevel(logging.INFO)
    try:
        try:
            status = app(sys.argv[1:] or ["--help"], prog_name="acecs", standalone_mode=False)
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt, typer.Abort:
        sys.exit(130)
    except MemoryError:
        _fail("error: out of memory", 1)
    except Exception as error:
        from acecs.assets import ContentError

        if _is_closed_pipe(error):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or the flush at exit would complain.
            sys.exit(1)
        if hasattr(error, "format_message"):  # A usage error. Its class is click's or typer's, by typer's version.
            _fail(f"error: {error.format_message()}", 2)
        if not isinstance(error, ContentError | ValueError | OSError | RuntimeError):
            raise
        _fail(f"error: {error}", 1)
    sys.exit(status)
