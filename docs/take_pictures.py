"""Remake the pictures in docs/images: `python -m docs.take_pictures`."""

import math
from contextlib import chdir, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from acecs import Assets, World, load
from acecs.systems.render.gl.windows import use_hidden_context
from acecs.viewer import demo
from acecs.viewer.camera import Camera
from acecs.viewer.canvas import Canvas
from acecs.viewer.environment import Environment
from acecs.viewer.files import captioned, sheet
from acecs.viewer.recorder import PictureOptions, Recorder
from acecs.viewer.subject import Subject
from docs import gallery, snippets

DOCS = Path(__file__).parent
_CARD = (210, 210)
_CATALOGUE = {
    "portal": PictureOptions(time=6, eye=(2, -8.8, 2.8), target=(0, 0, 2.1)),
    "fireplace": PictureOptions(time=3, eye=(1.2, -5.4, 1.8), target=(0, -0.4, 1.3)),
    "chimney": PictureOptions(time=8),
    "torch": PictureOptions(time=2),
    "fountain": PictureOptions(time=4),
    "caster": PictureOptions(time=2.7, eye=(5.5, 2.2, 2), target=(0, 1.1, 1.1)),
    "explosion": PictureOptions(time=0.25, eye=(0, -7, 0), target=(0, 0, 0), grid=False),
    "rocket_trail": None,
    "flame": PictureOptions(time=2, grid=False),
    "embers": PictureOptions(time=3, grid=False),
    "sparks": PictureOptions(time=2, grid=False),
    "smoke": PictureOptions(time=8, grid=False),
    "appear": PictureOptions(time=0.6),
    "fizzle": PictureOptions(time=0.3, grid=False),
    "level_up": PictureOptions(time=1.15),
}


def _still(assets: Assets, effect: str, size: tuple[int, int], options: PictureOptions) -> Image.Image:
    with closing(Recorder(assets, size, options)) as recorder:
        return recorder.still(Subject(effect))


def _photograph(world: World, camera: Camera) -> Image.Image:
    use_hidden_context()
    with closing(Canvas(*_CARD)) as canvas:
        return canvas.picture(world, camera, Environment(grid=False))


def _rocket_in_flight(assets: Assets) -> Image.Image:
    with World(assets) as world:
        rocket = world.play_at("rocket_trail", (-2.5, 0, -2.5))
        for frame in range(1, 61):
            time = frame / 60
            world.move(rocket, (-2.5 + 4.6 * time, 0, -2.5 + 8 * time - 4 * time**2))
            world.step(1 / 60)
        return _photograph(world, Camera.looking((0, -7.5, 0), (0, 0, 0)))


def catalogue(assets: Assets) -> Image.Image:
    cards = [
        captioned(_still(assets, name, _CARD, options) if options else _rocket_in_flight(assets), name)
        for name, options in _CATALOGUE.items()
    ]
    return sheet(cards, 5)


def motions(assets: Assets) -> Image.Image:
    half_lean, cards = math.radians(25) / 2, []
    for name in (str(each) for each in assets.ids("emitter") if str(each).startswith("motion_")):
        with World(assets) as world:
            world.play_at(name, (0, 0, 0), (math.cos(half_lean), 0, math.sin(half_lean), 0))
            world.step(0.8 if name == "motion_explode" else 4)
            particles = world.particles()
            camera = Camera(yaw=0).framing(particles.position, 0.2 * particles.scale.astype(float), 1)
            cards.append(captioned(_photograph(world, camera), name))
    return sheet(cards, 6)


def tutorial() -> dict[str, Image.Image]:
    pictures = {}
    options = PictureOptions(time=6, eye=(1, -3.4, 1.5), target=(0, 0, 0.7))
    with TemporaryDirectory() as folder, chdir(folder):
        for step, text in enumerate(snippets.blocks(DOCS / "tutorial.md", "toml"), 1):
            effect = "campfire" if "[scripts" in text else "flames"
            pictures[f"tutorial-{step}"] = _still(load(snippets.save_pack(text)), effect, (480, 300), options)
        return pictures | {"tutorial-4": snippets.play_tutorial()}


def _save_film(name: str, frames: list[Image.Image]) -> None:
    path = DOCS / "images" / f"{name}.webp"
    path.parent.mkdir(exist_ok=True)
    frames[0].save(path, save_all=True, append_images=frames[1:], duration=1000 // gallery.FPS, quality=72)


def save_recipes() -> None:
    for name, frames in snippets.play_recipes(gallery.FPS).items():
        _save_film(f"recipes/{name}", frames)


def save_films() -> None:
    # Drawing at twice the size keeps thin streaks from flickering.
    films = {f"gallery/{name}": gallery.frames(film, (512, 384)) for name, film in gallery.FILMS.items()}
    films |= {
        f"gallery/{name}": gallery.outdoor_frames(film, (512, 384)) for name, film in gallery.OUTDOOR_FILMS.items()
    }
    for name, frames in (films | {"showreel": gallery.frames(gallery.SHOWREEL, (1600, 720))}).items():
        _save_film(name, [frame.reduce(2) for frame in frames])


def main() -> None:
    assets = load()
    # Drawing it at twice the size keeps the cobbles sharp.
    village = _still(assets, demo.SCENE, (2560, 1280), PictureOptions()).reduce(2)
    pictures = {"village": village, "builtin": catalogue(assets), "motions": motions(assets), **tutorial()}
    save_films()
    save_recipes()
    for name, picture in pictures.items():
        picture.save(DOCS / "images" / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
