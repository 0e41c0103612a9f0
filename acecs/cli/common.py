"""What the commands share: their options, opening sources, and printing data."""

import json
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from acecs.assets import Assets

Sources = Annotated[
    list[Path] | None,
    typer.Option(
        "--source",
        "-s",
        help="A DAT file, a pack, a .plist or .pex, a folder, or 'builtin'. Repeat it for more; later ones win.",
        show_default="the built-in pack",
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]

_CONTROL_CHARACTERS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")  # All but the line feed.


def open_assets(sources: Sequence[Path] | None, *, stand_ins: bool = False) -> Assets:
    """Load the sources of `-s`. The word `builtin` is the built-in pack, unless a file or folder has that name."""
    from acecs.assets import BUILTIN, load

    paths = (BUILTIN if str(path) == "builtin" and not path.exists() else path for path in sources or ())
    return load(*paths, stand_ins=stand_ins)


def print_json(data: object) -> None:
    """Print definitions, numpy values and plain data as ASCII JSON. A number that is not finite becomes null."""
    import msgspec

    encoded = msgspec.json.encode(
        data, enc_hook=lambda value: str(value) if isinstance(value, Path) else value.tolist()
    )
    print(json.dumps(json.loads(encoded), indent=2))


def printable(text: str) -> str:
    """Text from a file, made safe to print: control characters, and any that the terminal lacks, become escapes."""
    shown = _CONTROL_CHARACTERS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
    encoding = sys.stdout.encoding or "utf-8"
    return shown.encode(encoding, "backslashreplace").decode(encoding)
