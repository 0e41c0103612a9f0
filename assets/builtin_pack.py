"""Where the built-in pack is, and the names in it."""

import re
from functools import cache
from pathlib import Path

from acecs.assets.ids import Kind
from acecs.assets.packs.pack import SECTIONS

BUILTIN = Path(__file__).parent / "builtin"
GENERATED = BUILTIN / "generated"  # What `generators` writes. The files beside it are written by hand.

_HEADER = re.compile(r"\n\[+(\w+)\.(\w+)")


@cache
def builtin_names() -> frozenset[tuple[Kind, str]]:
    """Its kinds and names, from the tables' headers: loading it would hold up the frame that met a missing name."""
    kinds = {section: kind for kind, section in SECTIONS.items()}
    files = (*BUILTIN.glob("*.toml"), *GENERATED.glob("*.toml"))
    headers = (header for file in files for header in _HEADER.findall(file.read_text(encoding="utf-8")))
    names: list[tuple[Kind, str]] = [(kinds[section], name) for section, name in headers]
    names += [("texture", file.stem) for file in GENERATED.glob("textures/*.png")]
    return frozenset(names)
