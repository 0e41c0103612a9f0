import json

import numpy as np
import pytest

from acecs.assets import ContentError, Mesh, load
from acecs.systems.render import Renderer
from acecs.systems.render.atlas import Atlas
from tests.systems.render.rig import DATA, MIDDLE, PROJECTION, VIEW, CountingGL, Still, near, solid, square


def textured(pixels, size=(2, 2), **more):
    return Still({"m": Mesh(texture="t", size=size, **more)}, {"t": pixels})


def colors(pixels):
    return {tuple(color) for color in pixels.reshape(-1, 3).tolist()} - {(0, 0, 0)}


@pytest.mark.filterwarnings("error")
def test_a_sprite_of_next_to_no_height_draws_nothing(screen):
    assert colors(screen.show(textured(solid(255, 0, 0), (2, 1e-40)).add("m"))) == set()


def test_a_particle_that_has_overflowed_draws_nothing(screen):
    assert colors(screen.show(textured(solid(255, 0, 0)).add("m", (np.nan, 0, 0)).add("m", (0, np.inf, 0)))) == set()


def test_a_texture_of_any_size_is_shown_texel_for_texel(screen):
    pixels = np.random.default_rng(3).integers(0, 256, (22, 50, 4), np.uint8)
    shown = screen.show(textured(pixels, (50 / 16, 22 / 16), blend="opaque").add("m"))
    assert np.abs(shown[53:75, 39:89] - pixels[..., :3]).max() <= 2


@pytest.mark.parametrize("scale", [3, 1, 0.3, 0.11, 0.04])
def test_neighbouring_textures_and_flipbook_cells_never_bleed(screen, scale):
    cells = [(255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0), (0, 255, 255), (255, 0, 255)]
    flipbook = np.vstack([np.hstack([solid(*color, side=37) for color in row]) for row in (cells[:3], cells[3:])])
    for frame, expected in [*enumerate(cells), (7.9, cells[1])]:
        meshes = {
            "before": Mesh(texture="white"),
            "m": Mesh(texture="t", size=(2, 2), flipbook=(3, 2)),
            "after": Mesh(),
        }
        world = Still(meshes, {"t": flipbook}).add("m", (0.03, 0, 0.03), scale, frame=frame, roll=0.3)
        world.add("before", (50, 0, 0)).add("after", (50, 0, 0))
        assert colors(screen.show(world)) == {expected}


@pytest.mark.parametrize("side", [256, 200])
def test_a_fine_pattern_seen_small_is_its_average(screen, side):
    checks = solid(0, 0, 0, side=side)
    checks[::2, ::2, :3] = checks[1::2, 1::2, :3] = 255
    shown = screen.show(textured(checks).add("m", scale=0.77))
    assert np.abs(shown[56:72, 56:72] - 128).max() <= 3


def test_the_colour_of_clear_texels_does_not_fringe_their_neighbours(screen):
    pixels = np.hstack([solid(255, 0, 0), solid(0, 255, 0, 0)])
    shown = screen.show(textured(pixels).add("m"))
    assert shown[MIDDLE, MIDDLE, 0] == pytest.approx(120, abs=3)
    assert not shown[..., 1].any()


STRIPES = np.hstack([solid(255, 0, 0, side=8), solid(0, 0, 255, side=8)])
RED, BLUE = [255, 0, 0], [0, 0, 255]


@pytest.mark.parametrize(("repeat", "expected"), [(True, [RED, BLUE, RED, BLUE]), (False, [RED, BLUE, BLUE, BLUE])])
def test_a_texture_repeats_or_clamps(screen, repeat, expected):
    surface = square(texture="t", repeat=repeat, uvs=((0, 1), (2, 1), (2, 0), (0, 0)))
    shown = screen.show(Still({"m": Mesh(surfaces=(surface,))}, {"t": STRIPES}).add("m"))
    assert shown[MIDDLE, [52, 60, 68, 76]].tolist() == expected


def test_textures_scroll_on_particles_and_parts(screen):
    world = textured(STRIPES).add("m", (0, 0, 2)).add_part("m", position=(0, 0, -2))
    world.scrolls["m"] = (0.25, 0)
    shown = screen.show(world, parts=True)
    assert shown[32, [52, 60, 68, 76]].tolist() == [RED, BLUE, BLUE, RED]
    assert shown[96, [52, 60, 68, 76]].tolist() == [RED, BLUE, BLUE, RED]


def test_the_default_mesh_is_a_soft_white_dot(screen):
    shown = screen.show(Still({}).add(None, scale=16))[..., 0]
    assert shown[MIDDLE, MIDDLE] >= 250
    assert (np.diff(shown[MIDDLE, MIDDLE:]) <= 0).all()
    assert shown[MIDDLE, 80] == pytest.approx(128, abs=20)
    assert shown[MIDDLE, 95] == shown[36, 36] == 0


def test_textures_met_later_and_on_other_pages_leave_earlier_ones_intact(screen):
    sides = [4, 300, 2000, 2000, 2000, 4096]
    textures = {f"t{i}": solid(40 * i + 20, 0, 0, side=side)[:2000] for i, side in enumerate(sides)}
    world = Still({f"m{i}": Mesh(texture=f"t{i}", size=(1, 1)) for i in range(6)}, textures)
    with Renderer(world) as renderer:
        for i in range(6):
            world.add(f"m{i}", (i - 2.5, 0, 0))
            screen.clear()
            renderer.draw(VIEW, PROJECTION)
            assert screen.pixels()[MIDDLE, 24:120:16, 0].tolist() == [(40 * j + 20) * (j <= i) for j in range(6)]


def test_no_texture_is_sent_twice_as_the_atlas_grows(screen, monkeypatch):
    world = Still(
        {f"m{i}": Mesh(texture=f"t{i}") for i in range(40)}, {f"t{i}": solid(i, 9, 9, side=99) for i in range(40)}
    )
    with Renderer(world.add("m0")) as renderer:
        renderer.draw(VIEW, PROJECTION)
        counter = CountingGL(monkeypatch)
        for i in range(1, 40):
            world.add(f"m{i}")
            renderer.draw(VIEW, PROJECTION)
    assert counter.calls["glTexImage3D"] >= 2
    assert counter.calls["glTexSubImage3D"] == 39


@pytest.mark.parametrize("scale", [1, 0.13])
def test_the_nearest_filter_never_mixes_texels(screen, scale):
    checks = solid(255, 0, 0, side=8)
    checks[::2, ::2] = checks[1::2, 1::2] = (0, 0, 255, 255)
    assert colors(screen.show(textured(checks, filter="nearest").add("m", scale=scale, roll=0.2))) == {
        (255, 0, 0),
        (0, 0, 255),
    }
    assert colors(screen.show(textured(checks).add("m", scale=scale, roll=0.2))) - {(255, 0, 0), (0, 0, 255)}


def test_the_last_frames_of_the_largest_flipbook_can_be_shown(screen):
    frames = np.dstack([*np.indices((256, 256)), np.full((256, 256, 2), 255)]).astype(np.uint8)
    for frame in 0, 4097, 65_535, 65_536 + 300:
        shown = screen.middle(textured(frames, flipbook=(256, 256)).add("m", frame=frame))
        assert shown == [*divmod(frame % 65_536, 256), 255]


@pytest.mark.parametrize("filter", ["linear", "nearest"])
def test_the_widest_texture_is_shown_texel_for_texel(screen, filter):
    pixels = np.random.default_rng(3).integers(0, 256, (22, 4096, 4), np.uint8)
    world = textured(pixels, (4096 / 16, 22 / 16), blend="opaque", filter=filter)
    shown = screen.show(world.add("m", (-1984 / 16, 0, 0)))
    assert np.abs(shown[53:75] - pixels[:, -128:, :3]).max() <= 2


@pytest.mark.parametrize(("gpu", "pages", "side"), [(16_384, 1, 4096), (4096, 1, 2048), (16_384, 20, 2048)])
def test_the_largest_image_is_halved_only_for_a_small_gpu_or_a_crowded_atlas(gpu, pages, side):
    atlas = Atlas(max_side=gpu)
    atlas.pages = pages
    region = atlas.add(solid(1, 2, 3, side=4096), (1, 1), repeat=False, premultiply=False)
    assert (region.width, region.height) == (side, side)
    assert atlas.side <= min(gpu, 6400)


def test_a_full_atlas_refuses_with_a_cause():
    atlas = Atlas(max_side=256)
    with pytest.raises(ContentError, match="no room"):
        for _ in range(100):
            atlas.add(solid(1, 2, 3, side=160), (1, 1), repeat=False, premultiply=False)


def test_a_missing_mesh_is_reported_once_and_the_rest_are_drawn(screen):
    world = textured(solid(0, 255, 0)).add("m").add("gone", (0, -1, 0))
    with Renderer(world) as renderer:
        for _ in range(2):
            screen.clear()
            renderer.draw(VIEW, PROJECTION)
    assert screen.pixels()[MIDDLE, MIDDLE].tolist() == near(0, 255, 0)
    assert [(asset, "gone" in cause) for asset, cause in world.missing] == [("gone", True)]


def test_every_mesh_of_the_synthetic_dat_loads_and_its_sprites_show(screen):
    names = json.loads((DATA / "expected.json").read_text())["names"]
    world = Still({})
    with load(DATA / "synthetic_portal.dat") as world.assets:
        for i, name in enumerate(("gfxobj_glow", "gfxobj_smoke", "gfxobj_flame")):
            world.add(int(names[name], 16), (2 * i - 2, 0, 0))
        for mesh in world.assets.ids("mesh"):
            world.add(mesh, (0, 0, 500))
        assert screen.show(world)[MIDDLE - 2, [32, 64, 96]].any(axis=1).all()
    assert world.missing == []
