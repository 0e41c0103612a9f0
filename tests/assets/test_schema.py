"""The JSON Schema, checked by an independent validator, and the reference page."""

import json
import tomllib
from pathlib import Path

import pytest

from acecs.assets.packs.export import export_pack
from acecs.assets.packs.pack_file import pack_schema
from tests.assets.samples import ADDITIONS, BRAZIER, EVERYTHING

SCHEMA = json.loads(json.dumps(pack_schema()))


@pytest.fixture(scope="module")
def validator():
    jsonschema = pytest.importorskip("jsonschema")
    jsonschema.Draft7Validator.check_schema(SCHEMA)
    return jsonschema.Draft7Validator(SCHEMA)


def properties(schema):
    if isinstance(schema, dict):
        yield from schema.get("properties", {}).items()
        for name, item in schema.items():
            if name != "default":
                yield from properties(item)
    elif isinstance(schema, list):
        for item in schema:
            yield from properties(item)


@pytest.mark.parametrize(
    "path",
    [BRAZIER, EVERYTHING, ADDITIONS, ADDITIONS.parents[1] / "format_1_more" / "controls.toml"],
    ids=lambda path: path.name,
)
def test_the_schema_accepts_what_the_reader_accepts(validator, path):
    validator.validate(tomllib.loads(path.read_text(encoding="utf-8")))


def test_the_schema_accepts_an_export(validator, synthetic, tmp_path):
    export_pack(synthetic, "scene", 0xA9B4, tmp_path / "e.json")
    validator.validate(json.loads((tmp_path / "e.json").read_bytes()))


@pytest.mark.parametrize(
    "text",
    [
        "emitters.e.lifespn = 1",
        "emitters.e.lifespan = -1",
        "meshes.m.blend = 'add'",
        "meshes.m.color = 'red'",
        "scripts.s.hooks = [{ type = 'CallPES' }]",
        "scripts.s.hooks = [{ type = 'NoOp', frame = 1 }]",
        "script_tables.t.Lunch = 's'",
    ],
)
def test_the_schema_refuses_mistakes(validator, text):
    assert not validator.is_valid(tomllib.loads(f"format = 1\n{text}"))


def test_every_field_is_described_in_the_schema_and_named_in_the_reference():
    reference = "".join(
        (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
        for page in ("packs.md", "materials.md", "asherons-call/packs.md")
    )
    for name, field in properties(SCHEMA):
        assert field["description"], name
        assert name in reference
