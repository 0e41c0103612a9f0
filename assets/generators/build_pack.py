"""Write the generated files of assets/builtin: `python -m tools.build_pack`."""

from pathlib import Path

from PIL import Image

from acecs.assets.generators import layout
from acecs.assets.generators.buildings import BUILDINGS
from acecs.assets.generators.landscape import LAND, landscape
from acecs.assets.generators.modelling import Table
from acecs.assets.generators.props import PROPS
from acecs.assets.generators.scenery import SCENERY
from acecs.assets.generators.sprites import SPRITES
from acecs.assets.generators.toml_writer import pack_text

FOLDER = Path(__file__).parent.parent / "builtin"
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
    props = {f"meshes.{build.__name__}": build() for build in PROPS}
    village = {"scenes.village": {"statics": [_static(place) for place in layout.PLACES]}}
    village |= {f"setups.{build.__name__}": {"parts": [{"mesh": f"village_{build.__name__}"}]} for build in BUILDINGS}
    village["setups.landscape"] = landscape()
    village |= {f"meshes.village_{build.__name__}": build() for build in (*BUILDINGS, *LAND)}
    return {
        "textures.toml": pack_text("Names for the textures, by which any pack can use them.", {"textures": names}),
        "props.toml": pack_text("The meshes that the effects stand on.", props),
        "village.toml": pack_text("The village at dusk.", village),
    }


def main() -> None:
    (FOLDER / "textures").mkdir(exist_ok=True)
    for name, picture in textures().items():
        picture.save(FOLDER / name, optimize=True)
    for name, text in packs().items():
        (FOLDER / name).write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
