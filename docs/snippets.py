"""Play the manual's own code, so that its pictures and tests cannot disagree with it."""

import os
import re
from collections import defaultdict
from pathlib import Path
from typing import Any
from unittest.mock import patch

from PIL import Image

DOCS = Path(__file__).parent


def blocks(page: Path, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def save_pack(text: str) -> Path:
    """Write it in the working folder, under the name in its first line. If that says "continued", add to the file."""
    named = re.match(r"# (\S+\.toml)(, continued)?\n", text)
    path = Path(named[1] if named else "pack.toml")
    with path.open("a" if named and named[2] else "w", encoding="utf-8") as file:
        file.write(text)
    return path


def _picture(surface: Any) -> Image.Image:
    import pygame

    return Image.frombytes("RGB", surface.get_size(), pygame.image.tobytes(surface, "RGB"))


def play_tutorial() -> Image.Image:
    """The game's last frame, after carrying the torch past two woodpiles. Its pack must be in the working folder."""
    import pygame

    keys = [defaultdict(bool, {pygame.K_RIGHT: frame < 90}) for frame in range(180)]
    names: dict[str, Any] = {}
    with (
        patch.dict(os.environ, SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy"),
        patch("pygame.key.get_pressed", side_effect=keys),
        patch("pygame.event.get", side_effect=[[]] * len(keys) + [[pygame.event.Event(pygame.QUIT)]]),
        patch("pygame.time.Clock", **{"return_value.tick.return_value": 20}),
    ):
        exec(blocks(DOCS / "tutorial.md", "python")[-1], names)
    picture = _picture(names["screen"])
    pygame.quit()
    return picture


def play_recipes(fps: int) -> dict[str, list[Image.Image]]:
    """Three seconds of each recipe, by the name of its picture."""
    page = DOCS / "recipes.md"
    start, *recipes = blocks(page, "python")
    titles = re.findall(r"recipes/([\w-]+)\.webp", page.read_text(encoding="utf-8"))
    films = defaultdict(list)
    for title, code in zip(titles, recipes, strict=True):
        names: dict[str, Any] = {}
        exec(start + code, names)
        for _ in range(3 * fps):
            names["screen"].fill("#101828")
            names["frame"](1 / fps)
            films[title].append(_picture(names["screen"]))
    return films
