import json

import pytest
from PIL import Image, ImageSequence
from typer.testing import CliRunner

from acecs.cli import app
from tests.acecs.viewer.packs import write_pack


def invoke(command, sources, arguments):
    given = [text for source in sources for text in ("-s", str(source))]
    result = CliRunner().invoke(app, [command, *given, *arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


@pytest.fixture
def sources(tmp_path):
    return [write_pack(tmp_path)]


@pytest.fixture
def render(gl, tmp_path, sources):
    """Runs `acecs render` on the sources, and opens what it wrote."""

    def run(arguments, name="out.png", source=None):
        arguments = ["-o", str(tmp_path / name), "--size", "160x120", *arguments.split()]
        run.said = invoke("render", [source] if source else sources, arguments).output
        if (tmp_path / name).exists():
            with Image.open(tmp_path / name) as image:
                run.frames = [
                    (frame.convert("RGBA"), frame.info.get("duration")) for frame in ImageSequence.Iterator(image)
                ]
                image.seek(0)
                return image.copy()
        return None

    return run


@pytest.fixture
def trace(sources):
    return lambda arguments: json.loads(invoke("trace", sources, ["--json", *arguments.split()]).stdout)
