"""Write assets/builtin/generated: `python -m acecs.assets.generators.build_pack`."""

import json
from typing import Any

from PIL import Image

from acecs.assets.builtin_pack import GENERATED
from acecs.assets.generators import layout
from acecs.assets.generators.buildings import BUILDINGS
from acecs.assets.generators.landscape import LAND, landscape
from acecs.assets.generators.modelling import Table
from acecs.assets.generators.props import PROPS
from acecs.assets.generators.scenery import SCENERY
from acecs.assets.generators.sprites import SPRITES
from acecs.assets.packs.export import pack_text
from acecs.assets.packs.pack_file import FORMAT

_DRAWINGS = {draw.__name__: draw for draw in (*SPRITES, *SCENERY)}


def textures() -> dict[str, Image.Image]:
    """By path within the pack's folder."""
    return {f"textures/{name}.png": draw() for name, draw in _DRAWINGS.items()}


def _static(place: layout.Place) -> Table:
    position = tuple(round(value, 2) for value in (place.x, place.y, place.z))
    return {"setup": place.setup, "position": position, "rotation": {"degrees": place.degrees}}


def packs() -> dict[str, str]:
    """By file name."""
    names = {name: f"textures/{name}.png" for name in _DRAWINGS}
    props = {build.__name__: build() for build in PROPS}
    buildings = {build.__name__: {"parts": [{"mesh": f"village_{build.__name__}"}]} for build in BUILDINGS}
    return {
        "textures.toml": _text("Names for the textures, by which any pack can use them.", textures=names),
        "props.toml": _text("The meshes that the effects stand on.", meshes=props),
        "village.toml": _text(
            "The village at dusk.",
            scenes={"village": {"statics": [_static(place) for place in layout.PLACES]}},
            setups=buildings | {"landscape": landscape()},
            meshes={f"village_{build.__name__}": build() for build in (*BUILDINGS, *LAND)},
        ),
    }


def _text(about: str, **sections: Table) -> str:
    heading = f"# Written by assets/generators/build_pack.py; change that and not this file.\n# {about}\n"
    return heading + pack_text({"format": FORMAT, **_rounded(sections)})


def _rounded(value: Any) -> Any:
    """Six digits, so that every platform writes the same file."""
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_rounded(item) for item in value]
    return json.loads(f"{value:g}") if isinstance(value, float) else value


def main() -> None:
    (GENERATED / "textures").mkdir(exist_ok=True)
    for name, picture in textures().items():
        picture.save(GENERATED / name, optimize=True)
    for name, text in packs().items():
        (GENERATED / name).write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
