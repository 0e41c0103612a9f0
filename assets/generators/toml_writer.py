"""Compact TOML for generated packs."""

import json
import textwrap
from typing import Any

from acecs.assets.generators.modelling import Table

_WIDTH = 120


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_value(each)}" for key, each in value.items()) + " }"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(_value, value)) + "]"
    return f"{value + 0.0:g}" if isinstance(value, float) else json.dumps(value)


def _field(key: str, value: Any) -> str:
    if not isinstance(value, list):
        return f"{key} = {_value(value)}"
    items = [_value(each) + "," for each in value]
    if isinstance(value[0], dict):
        return "\n".join([f"{key} = [", *(f"    {item}" for item in items), "]"])
    return textwrap.fill(f"{key} = [{' '.join(items)[:-1]}]", _WIDTH, break_long_words=False, break_on_hyphens=False)


def pack_text(about: str, tables: dict[str, Table]) -> str:
    """`tables` is keyed by header, such as "meshes.pine"."""
    lines = ["# Written by tools/build_pack.py; change that and not this file.", f"# {about}", "format = 1"]
    for header, table in tables.items():
        lines += ["", f"[{header}]", *(_field(key, value) for key, value in table.items() if key != "surfaces")]
        for surface in table.get("surfaces", ()):
            lines += ["", f"[[{header}.surfaces]]", *(_field(key, value) for key, value in surface.items())]
    return "\n".join(lines) + "\n"
