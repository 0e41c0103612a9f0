import json
import os
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

from acecs.assets import ContentError
from acecs.viewer.files import captioned, save_animation
from tests.acecs.viewer.packs import BLUE, GREEN, PACK, RED, where, write_pack

DATA = Path(__file__).parents[2] / "data"
NO_DISPLAY = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")


@pytest.mark.parametrize(
    ("effect", "channel"),
    [
        ("fountain", RED),
        ("burst", GREEN),
        ("trail", GREEN),
        ("smoke", BLUE),
        ("far", RED),
        ("late", GREEN),
        ("yard", RED),
    ],
)
def test_with_no_options_an_effect_is_seen_large_and_whole(render, effect, channel):
    seen = where(render(effect), channel)
    assert seen.shape == (120, 160)
    assert max(seen.any(axis=0).mean(), seen.any(axis=1).mean()) > 0.3
    assert not (seen[0].any() or seen[-1].any() or seen[:, 0].any() or seen[:, -1].any())


def test_time_picks_the_moment(render):
    assert [where(render(f"lamp --time {time}"), GREEN).any() for time in (1.9, 2.3, 3.2)] == [False, True, False]


def test_a_trail_is_moved_unless_asked_not_to_and_anything_else_if_asked(render):
    def width(arguments, channel):
        return where(render(f"{arguments} -t 3 --eye 0,-8,1 --target 0,0,1"), channel).any(axis=0).sum()

    assert width("trail", GREEN) > 40 > 12 > width("trail --no-move", GREEN)
    assert width("smoke --move", BLUE) > 20 > 12 > width("smoke", BLUE)


def test_a_damaged_effect_leaves_one_blank_on_a_contact_sheet(render, tmp_path):
    record = json.loads((DATA / "expected.json").read_text())["portal"]["records"]["0x02000F01"]
    parts = struct.pack(f"<{len(record['parts']) + 1}I", len(record["parts"]), *record["parts"])
    (tmp_path / "bad.dat").write_bytes(
        (DATA / "synthetic_portal.dat").read_bytes().replace(parts, b"\xff" * len(parts))
    )
    sheet = render("0x02000F01 0x32000F0E --columns 2", source=tmp_path / "bad.dat")
    assert "Left blank" in render.said
    assert len(sheet.crop((1, 1, 161, 121)).getcolors()) == 1
    assert where(sheet.crop((163, 1, 323, 121)), RED).any()


def test_the_seed_alone_decides_the_particles(render):
    assert render("burst --seed 1") == render("burst --seed 1") != render("burst --seed 2")


def test_the_camera_background_grid_and_parts_can_be_set(render):
    camera = "lamp -t 0 --eye 0,-4,0.5 --target 1,0,0.5 --fov 90 --background 204000 --no-grid"
    rows, columns = np.nonzero(where(render(camera), BLUE))
    assert (columns.mean(), rows.mean()) == pytest.approx((79.5 - 15, 59.5), abs=1)
    assert render(camera + " --no-parts").getcolors() == [(160 * 120, (0x20, 0x40, 0))]
    assert len(render("lamp -t 0 --no-parts").getcolors()) > 5


DEPTHS = """
format = 1
meshes.square = { color = "#00ff00", blend = "opaque", size = 1, facing = "fixed" }
setups.pair.parts = [{ mesh = "square", origin = [-1, 0, 0] }, { mesh = "square", origin = [1, 30, 1] }]
emitters.disc = { mesh = "square", burst = 200, shape = "ring", radius = 3, flat = true, scale_over_life = 0.2 }
"""


def test_in_2d_east_is_right_up_is_up_and_distance_shrinks_nothing(render, tmp_path):
    seen = where(render("pair --2d", source=write_pack(tmp_path, DEPTHS)), GREEN)
    near, far = (np.argwhere(half) for half in (seen[:, :80], seen[:, 80:]))
    side = 160 / 1.12 / 3  # Three metres and the margin fill the width.
    assert np.ptp(near, axis=0) + 1 == pytest.approx([side, side], abs=2)
    assert np.ptp(far, axis=0) + 1 == pytest.approx([side, side], abs=2)
    assert near[:, 0].mean() - far[:, 0].mean() == pytest.approx(side, abs=1)


def test_a_flat_emitter_is_seen_in_2d_unless_asked_otherwise(render, tmp_path):
    pack = write_pack(tmp_path, DEPTHS)
    assert render("disc", source=pack) == render("disc --2d", source=pack) != render("disc --3d", source=pack)


def test_in_2d_a_trail_goes_round_the_screen(render):
    rows, columns = np.ptp(np.argwhere(where(render("trail --2d -t 3"), GREEN)), axis=0)
    assert min(rows, columns) > 60


def test_a_background_picture_fills_the_view_upright_and_is_cropped_to_fit(render, tmp_path):
    level = Image.new("RGB", (320, 120), "white")
    level.paste((0, 0, 200), (80, 0, 240, 60))
    level.paste((90, 0, 0), (80, 60, 240, 120))
    level.save(tmp_path / "level.png")
    picture = render(f"burst --background {tmp_path / 'level.png'}")
    assert [picture.getpixel(corner) for corner in ((1, 1), (158, 118))] == [(0, 0, 200), (90, 0, 0)]
    assert where(picture, GREEN).any()


BLANKS = """
[emitters.idle]
lifespan = 2

[scripts.fade]
hooks = [{ type = "Transparent", start = 0, end = 1, duration = 1 }]
"""


@pytest.mark.parametrize(
    ("arguments", "name", "cause"),
    [
        ("burst -t 5", "out.png", "no particles then, and shows best at --time 0."),
        ("burst -t 5 --seconds 0.2", "out.gif", "no particles then"),
        ("burst --eye 0,-20,0 --target 0,-30,0", "out.png", "out of view"),
        ("fountain --background ffffff --no-grid", "out.png", "invisible against this background"),
        ("idle", "out.png", "the emitter 'idle' can never emit: it has no `rate`"),
        ("idle burst", "out.png", "picture of idle is empty"),
        ("fade --background transparent", "out.png", "add --on SETUP"),
    ],
)
def test_an_empty_picture_is_written_and_its_cause_is_given(render, tmp_path, caplog, arguments, name, cause):
    assert render(arguments, name, write_pack(tmp_path, PACK + BLANKS))
    (message,) = [each for each in caplog.messages if not each.startswith("compiling")]
    assert "is empty" in message
    assert cause in message


def test_a_picture_with_anything_in_it_is_not_called_empty(render, caplog):
    render("lamp -t 0")
    render("burst --fps 4 --seconds 3", "out.gif")
    assert "is empty" not in caplog.text


@pytest.mark.parametrize("name", ["out.gif", "out.webp"])
def test_an_animation_covers_a_finite_effect_at_its_true_speed(render, name):
    render("burst --fps 12", name)
    sizes = [where(frame, GREEN).any(axis=0).sum() for frame, _ in render.frames]
    assert sizes[0] < sizes[2] < sizes[5]
    assert sum(duration for _, duration in render.frames) == pytest.approx(1050, abs=120)


@pytest.mark.parametrize("name", ["out.gif", "out.webp"])
def test_a_transparent_animation_leaves_nothing_of_earlier_frames(tmp_path, name):
    frames = [Image.new("RGBA", (32, 16)) for _ in range(2)]
    frames[0].paste((255, 0, 0, 255), (0, 0, 16, 16))
    frames[1].paste((0, 0, 0, 255), (16, 0, 32, 16))
    save_animation(frames, tmp_path / name, 10)
    with Image.open(tmp_path / name) as image:
        alphas = [np.asarray(frame.convert("RGBA"))[8, [4, 28], 3].tolist() for frame in ImageSequence.Iterator(image)]
    assert np.abs(np.subtract(alphas, [[255, 0], [0, 255]])).max() <= 1


def test_a_sprite_sheet_holds_the_frames_in_reading_order(render):
    sheet = render("burst --sheet --fps 10 --seconds 0.5 --columns 3")
    assert (sheet.mode, sheet.size) == ("RGBA", (480, 240))
    assert "5 frames" in render.said
    assert sheet.crop((160, 120, 320, 240)) == render("burst -t 0.4 --background transparent")
    assert sheet.crop((320, 120, 480, 240)).getbbox() is None


@pytest.mark.parametrize(("effect", "paper"), [("fountain", "000000"), ("lamp", "000000"), ("burst", "c08040")])
def test_a_transparent_picture_laid_over_a_background_is_the_picture_on_that_background(render, effect, paper):
    clear = render(f"{effect} --background transparent")
    laid = Image.alpha_composite(Image.new("RGBA", clear.size, "#" + paper), clear).convert("RGB")
    assert np.abs(np.asarray(laid).astype(int) - render(f"{effect} --background {paper} --no-grid")).max() <= 2
    assert clear.getpixel((0, 0)) == (0, 0, 0, 0)


@pytest.mark.parametrize(("effect", "color"), [("fountain", [255, 0, 0]), ("burst", [0, 255, 0])])
def test_the_faint_edges_of_a_transparent_picture_keep_their_full_colour(render, effect, color):
    pixels = np.asarray(render(f"{effect} --background transparent")).astype(int)
    faint = pixels[(pixels[..., 3] > 30) & (pixels[..., 3] < 100)]
    assert len(faint) > 20
    assert np.abs(faint[:, :3] - color).max() <= 9


def test_a_contact_sheet_shows_each_effect_above_its_id(render):
    sheet = render("fountain burst smoke --columns 3")
    for column, (effect, channel) in enumerate([("fountain", RED), ("burst", GREEN), ("smoke", BLUE)]):
        card = sheet.crop((162 * column, 0, 162 * (column + 1), 140))
        assert where(card, channel).any()
        assert card == captioned(render(effect), effect)
        assert np.asarray(card)[123:].max() > 150


def test_a_long_contact_sheet_goes_to_numbered_pages(render, tmp_path):
    render("--all emitters --per-page 2")
    assert sorted(path.name for path in tmp_path.glob("*.png")) == ["out-1.png", "out-2.png", "out-3.png"]


@pytest.mark.parametrize("name", ["setup_portal", "setup_fireplace", "setup_chimney"])
def test_the_synthetic_dats_effects_stand_above_the_ground(render, name):
    effect = json.loads((DATA / "expected.json").read_text())["names"][name]
    camera = "--eye 0,-14,0 --target 0,0,0 --fov 60 --no-parts --background transparent"
    alpha = np.asarray(render(f"{effect} {camera}", source=DATA / "synthetic_portal.dat"))[..., 3].astype(int)
    assert alpha[:60].sum() > 2 * alpha[60:].sum()


@pytest.mark.parametrize(
    ("arguments", "name", "message"),
    [
        ("fountian", "out.png", "did you mean"),
        ("", "out.png", "ids of effects or --all"),
        ("burst", "out.bmp", "must end in"),
        ("burst --sheet", "out.gif", "must end in .png or .webp"),
        ("burst trail --sheet", "out.png", "of one effect"),
        ("burst", "nowhere/out.png", "folder does not exist"),
        ("burst --size 0x5", "out.png", "--size must be"),
        ("burst --eye 1,nan,2", "out.png", "--eye must be"),
        ("burst --eye 1,1,1 --target 1,1,1", "out.png", "two different"),
        ("burst --background red", "out.png", "a colour is"),
        ("burst --background none.png", "out.png", "there is no file none.png"),
        (f"burst --background {Path(__file__)}", "out.png", "not an image"),
        ("burst --intensity 2", "out.png", "--intensity is for --type"),
        ("--all scripts --on lump", "out.png", "did you mean 'lamp'"),
        ("--all animations", "out.png", "need a body"),
        ("burst --seconds 2", "out.png", "--seconds is for"),
        ("fountain --seconds 3000", "out.gif", "too many"),
    ],
)
def test_a_bad_request_names_its_cause_and_writes_nothing(render, tmp_path, arguments, name, message):
    with pytest.raises((ValueError, OSError, ContentError), match=message):
        render(arguments, name)
    assert [path.name for path in tmp_path.iterdir()] == ["pack.toml"]


def acecs(*arguments, cwd, env=NO_DISPLAY):
    return subprocess.run([sys.executable, "-m", "acecs", *arguments], cwd=cwd, env=env, text=True, capture_output=True)


@linux_only
def test_with_no_display_the_demo_writes_a_new_picture_and_says_where(gl, tmp_path):
    (tmp_path / "acecs-demo.png").write_text("mine")
    result = acecs("demo", "--size", "160x90", cwd=tmp_path)
    assert str(tmp_path / "acecs-demo-2.png") in result.stdout, result.stderr
    assert (tmp_path / "acecs-demo.png").read_text() == "mine"
    with Image.open(tmp_path / "acecs-demo-2.png") as picture:
        assert len(picture.getcolors(160 * 90)) > 500


@linux_only
def test_with_no_display_view_points_to_render(tmp_path):
    result = acecs("view", cwd=tmp_path)
    assert result.returncode != 0
    assert "acecs render" in result.stderr
    assert "Traceback" not in result.stderr


@linux_only
def test_with_no_gl_driver_the_error_names_what_to_install(tmp_path):
    no_driver = {**NO_DISPLAY, "__EGL_VENDOR_LIBRARY_FILENAMES": str(tmp_path / "none.json")}
    result = acecs("render", "-s", write_pack(tmp_path), "burst", "-o", "out.png", cwd=tmp_path, env=no_driver)
    assert result.returncode == 1
    assert "libegl1" in result.stderr
    assert "Traceback" not in result.stderr
