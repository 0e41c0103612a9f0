"""A game's own images, atlases and colours."""

from collections import namedtuple

import numpy as np
import pygame
import pytest

import acecs
from acecs.assets import Mesh, Pack, load
from acecs.assets.audit import audit
from acecs.assets.packs.export import export_pack
from tests.assets.samples import ADDITIONS
from tests.systems.render.rig import Y_DOWN, Still, extent, solid
from tests.systems.render.test_surfaces import drawn

ArcadeColor = namedtuple("ArcadeColor", "r g b a")  # Like arcade's, it is a tuple with these names.


def picture(mesh, texture, zoom=1, **style):
    world = Still({"m": mesh}, {"t": texture}, basis=16 * Y_DOWN).add("m", **style)
    return drawn(world, pygame.Surface((64, 64)), (-32 / zoom, -32 / zoom), zoom)


def test_a_surface_is_a_texture_as_a_blit_would_show_it():
    clear, keyed, faint = pygame.Surface((2, 1), pygame.SRCALPHA), pygame.Surface((2, 1), 0, 24), pygame.Surface((1, 1))
    clear.set_at((1, 0), (10, 200, 30, 40))
    keyed.set_at((0, 0), (1, 2, 3))
    keyed.set_colorkey("black")
    faint.fill((200, 100, 50))
    faint.set_alpha(128)
    assets = load(Pack(textures={"clear": clear, "keyed": keyed, "faint": faint}))
    assert assets.pixels("clear").tolist() == [[[0, 0, 0, 0], [10, 200, 30, 40]]]
    assert assets.pixels("keyed").tolist() == [[[1, 2, 3, 255], [0, 0, 0, 0]]]
    assert assets.pixels("faint").tolist() == [[[200, 100, 50, 128]]]


@pytest.mark.parametrize("kind", [pygame.Color, ArcadeColor])
def test_other_libraries_colours_are_colours(kind):
    orange, faint = kind(255, 128, 0, 255), kind(1, 2, 3, 4)
    emitters = {
        "one": {"color_over_life": orange},
        "keys": acecs.EmitterDef(color_over_life=[orange, faint]),
        "card": {"mesh": "card", "burst": 1},
    }
    meshes = {"m": Mesh(color=faint), "card": Mesh(texture="white", size=4)}
    assets = load(Pack(meshes=meshes, emitters=emitters, textures={"white": solid(255, 255, 255)}))
    assert assets.mesh("m").color == "#01020304"
    assert assets.emitter("one").color_over_life == ("#ff8000",)
    assert assets.emitter("keys").color_over_life == ("#ff8000", "#01020304")
    world = acecs.World(assets, up="-y")
    world.play_at("card", (2, 2), tint=orange)
    world.burst("card", [(6, 2)], colors=[orange])
    world.burst("card", [(10, 2)], colors=orange)
    world.step(0.001)
    assert drawn(world, pygame.Surface((12, 4)))[2, 2::4].tolist() == [[255, 128, 0]] * 3


def test_the_fixture_gives_a_quad_the_size_of_its_cell_even_once_exported(tmp_path):
    export_pack(load(ADDITIONS.parents[1] / "format_1_more" / "sheets.toml"), "mesh", "coin", tmp_path / "coin.toml")
    mesh = load(tmp_path / "coin.toml").mesh("coin")
    assert (mesh.size, mesh.region, mesh.frame_count, mesh.pivot) == ((3 / 16, 2 / 16), (2, 1, 9, 4), 5, (0.5, 1))


def test_a_mesh_that_has_been_sized_can_go_in_another_pack():
    textures = {"t": solid(9, 9, 9, side=8)}
    mesh = load(Pack(textures=textures, meshes={"m": Mesh(texture="t", pixels_per_meter=16)})).mesh("m")
    assert load(Pack(textures=textures, meshes={"copy": mesh})).mesh("copy").size == (0.5, 0.5)


def test_the_pivot_stays_put_as_it_turns():
    mesh = Mesh(texture="t", pixels_per_meter=16, pivot=(0, 1))
    assert extent(picture(mesh, solid(9, 9, 9, side=8))) == (32, 40, 24, 32)
    assert extent(picture(mesh, solid(9, 9, 9, side=8), roll=np.pi / 2)) == (24, 32, 24, 32)


@pytest.mark.parametrize("zoom", [0.2, 1, 3.3])
def test_nothing_bleeds_in_from_beside_a_region_or_a_cell_that_does_not_divide_its_sheet(zoom):
    atlas = solid(0, 255, 0, side=32)
    atlas[4:14, 9:16] = 255, 0, 0, 255
    for fields in {"region": (9, 4, 7, 10)}, {"region": (2, 4, 22, 10), "flipbook": (3, 1)}:
        shown = picture(Mesh(texture="t", pixels_per_meter=16, **fields), atlas, zoom, frame=1, roll=0.3)
        assert shown.max(axis=(0, 1)).tolist() == [255, 0, 0]


def test_a_flipbook_starts_again_after_its_frames():
    sheet = np.arange(1, 7, dtype=np.uint8).reshape(2, 3, 1) * np.uint8((10, 0, 0, 0)) | np.uint8((0, 0, 0, 255))
    mesh = Mesh(texture="t", flipbook=(3, 2), frames=4)
    assert [picture(mesh, sheet, frame=frame)[32, 32, 0] for frame in (0, 3, 4, 6)] == [10, 40, 10, 30]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"texture": "t", "pixels_per_meter": 16, "size": 1}, "size: cannot be given with `pixels_per_meter`"),
        ({"region": (0, 0, 4, 4)}, "needs a `texture`"),
        ({"texture": "t", "region": (0, 0, 0, 4)}, r"region\[2\]"),
        ({"flipbook": (2, 2), "frames": 5}, "which has 4"),
    ],
)
def test_fields_that_disagree_are_refused(fields, message):
    with pytest.raises(acecs.ContentError, match=message):
        load(Pack(meshes={"m": fields}, textures={"t": solid(1, 2, 3)}))


def test_check_reports_a_grid_that_does_not_divide_and_a_region_that_does_not_fit():
    fields = {"good": {"flipbook": (5, 2)}, "grid": {"flipbook": (3, 2)}, "wide": {"region": (5, 0, 6, 4)}}
    meshes = {name: Mesh(texture="t", **each) for name, each in fields.items()}
    [report] = audit(load(Pack(meshes=meshes, textures={"t": solid(1, 2, 3, side=10)})))
    assert [text.split(": ")[-1] for text in report.warnings + report.damaged] == [
        "a flipbook of 3 x 2 does not divide its sheet of 10 x 10 texels",
        "the region [5, 0, 6, 4] reaches outside the 10 x 10 texels of 't'",
    ]
