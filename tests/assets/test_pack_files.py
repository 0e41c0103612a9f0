"""Packs as people save them, and their mistakes."""

import json
import os
import re
import tomllib

import numpy as np
import pytest
from PIL import Image

from acecs.assets import ContentError, limits, load
from tests.assets.samples import BRAZIER, load_text, readable

TEXT = BRAZIER.read_text()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("bom.toml", TEXT.encode("utf-8-sig")),
        ("crlf.toml", TEXT.replace("\n", "\r\n").encode()),
        ("My Пак.TOML", TEXT.encode()),
        ("whole.toml", TEXT.replace("3.0", "3").replace("= 20", "= 20.0").encode()),
        ("case.toml", re.sub('"(CreateParticle|LocalVelocity|additive)"', lambda m: m[0].upper(), TEXT).encode()),
        ("pack.json", json.dumps(tomllib.loads(TEXT)).encode("utf-8-sig")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_pack_saved_another_way_loads_the_same(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    assert readable(load(tmp_path / name)) == readable(load(tmp_path)) == readable(load(BRAZIER))


def test_names_may_be_in_any_script_and_composed_either_way(tmp_path):
    assets = load_text(tmp_path, '[emitters."火花"]\nmesh = "cafe\u0301"\n[meshes."caf\u00e9"]')
    assert assets.mesh(assets.emitter("火花").mesh)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[emiters.e]", "emiters: unknown key; did you mean 'emitters'?"),
        ("emitters.e.lifespn = 1", "emitters.e.lifespn: unknown key; did you mean 'lifespan'?"),
        ("emitters.e.blend = 'additive'", "emitters.e.blend: unknown key; it belongs to a mesh; put it in `[meshes."),
        ("meshes.m.lifespan = 1", "meshes.m.lifespan: unknown key; it belongs to an emitter"),
        ("meshes.m.texture = 'smoke'", "no texture 'smoke' in the sources; the built-in pack has it"),
        ("setups.s.default_script = 'embers'", "no script 'embers' in the sources; the built-in pack has it"),
        ("emitters.e.velocity = [0, true, 0]", "emitters.e.velocity[1]: expected a number, not True"),
        ("emitters.e.rate = 'fast'", "emitters.e.rate: expected a number, not 'fast'"),
        ("emitters.e.rate = true", "emitters.e.rate: expected a number, not True"),
        ("emitters.e.rate = nan", "emitters.e.rate: expected a number from 0 to 1,000,000,000, not nan"),
        ("emitters.e.velocity = [0, 0, inf]", "emitters.e.velocity[2]: expected a number from"),
        ("emitters.e.velocity = [0, 1]", "emitters.e.velocity: expected a list of 3 values"),
        ("emitters.e.lifespan = -1", "emitters.e.lifespan: expected a number from 0"),
        ("emitters.e.burst = 1.5", "emitters.e.burst: expected a whole number"),
        ("emitters.e.follow = 1", "emitters.e.follow: expected true or false"),
        ("emitters.e.shape = 'rink'", "emitters.e.shape: unknown value 'rink'; did you mean 'ring'?"),
        ("emitters.e.retail.particle_type = 'Swam'", "unknown Motion 'Swam'; did you mean 'Swarm'?"),
        ("emitters.e = { rate = 1, spacing = 1 }", "emitters.e.spacing: cannot be given with `rate`"),
        ("emitters.e = { lifespan = 1, retail = {} }", "emitters.e.lifespan: cannot be given with `retail`"),
        ("emitters.e.box = 1", "emitters.e.box: belongs to a box, but `shape` is 'sphere'"),
        ("emitters.e = { radius = 1, inner_radius = 2 }", "emitters.e.inner_radius: cannot exceed `radius`"),
        ("emitters.e = { shape = 'ring', axis = [0, 0, 0] }", "emitters.e.axis: an axis cannot be zero"),
        ("emitters.e = { rate = 1e6, lifespan = 20 }", "emitters.e: 20,000,000 particles alive at once is more than"),
        ("emitters.e.axis = [1, 0, 0]", "emitters.e.axis: belongs to a ring, a line, `spiral`, `orbit`"),
        ("emitters.e = { spiral = true, collide = true }", "emitters.e.collide: cannot be given with `spiral`"),
        ("emitters.e.spread = 200", "emitters.e.spread: 180 is every direction"),
        ("emitters.e.at_birth.scale = [2, 1]", "emitters.e.at_birth.scale: a range is [low, high]"),
        ("emitters.e = { flat = true, orbit = 9, axis = [1, 0, 0] }", "emitters.e.axis: with `flat`"),
        ("emitters.e.length = 1", "emitters.e.length: belongs to a line"),
        ("emitters.e.shape = 'mesh'", "emitters.e.shape: a mesh shape needs `shape_mesh`"),
        ("emitters.e = { shape = 'mesh', shape_mesh = 'm' }", "emitters.e.shape_mesh: no mesh 'm'"),
        ("emitters.e.order = 128", "emitters.e.order: expected a number from -128 to 127"),
        ("emitters.e.turbulence.size = 0", "emitters.e.turbulence.size: expected a number from 0.001"),
        ("emitters.e.collide.bounse = 0", "emitters.e.collide.bounse: unknown key; did you mean 'bounce'?"),
        ("emitters.e = { ribbon = true, beam = true }", "emitters.e.beam: cannot be given with `ribbon`"),
        ("emitters.e = { align = true, tumble = 90 }", "emitters.e.tumble: cannot be given with `align`"),
        ("emitters.e = { burst = 1, on_hit = 'e' }", "emitters.e.on_hit: needs `collide`"),
        ("emitters.e.trail = 'f'", "emitters.e.trail: no emitter 'f'"),
        ("emitters.e.trail = 0x32000001", "emitters.e.trail: a child must be a plain emitter"),
        ("emitters.e.trail = 'f'\nemitters.f.retail = {}", "emitters.e.trail: a child must be a plain emitter"),
        ("emitters.e = { burst = 1, rate = 1, on_death = 'e' }", "emitters.e.on_death: the child would never end"),
        ("emitters.e.width_over_life = [[1, 1], [0, -1]]", "width_over_life[1]: each key's fraction"),
        ("emitters.e.scale_over_life = []", "scale_over_life: the list cannot be empty"),
        ("emitters.e.scale_over_life = [1, [1, 2]]", "scale_over_life: give plain values or"),
        ("emitters.e.opacity_over_life = [[0.5, 1], [0.2, 0]]", "opacity_over_life[1]: each key's fraction"),
        ("emitters.e.opacity_over_life = [255, 0]", "opacity_over_life[0]: expected a number from 0 to 1"),
        (
            "meshes.spark = {}\nemitters.e.mesh = 'sprak'",
            "emitters.e.mesh: no mesh 'sprak' in the sources; did you mean 'spark'?",
        ),
        ("meshes.m = {}\nsetups.s.default_script = 'm'", "no script 'm' in the sources; there is only the mesh 'm'"),
        ("emitters.e.mesh = 0x32000001", "in DAT files such an id begins with 0x01"),
        ("emitters.e.mesh = 0x132000001", "emitters.e.mesh: expected a number from 0 to 4,294,967,295"),
        ("emitters.0x10 = {}\nemitters.16 = {}", "emitters.16: this is another spelling of an earlier key"),
        ("emitters.0 = {}", "id 0 means none"),
        ('emitters."\\u001b[2J" = {}', "holds a control character"),
        ("meshes.m.color = 'red'", 'meshes.m.color: a colour is "#rrggbb"'),
        ("meshes.m = { blend = 'alpha', flags = 2 }", "meshes.m.blend: cannot be given with `flags`"),
        ("meshes.m = { size = 1, surfaces = [] }", "meshes.m.size: cannot be given with `surfaces`"),
        (
            "meshes.m.surfaces = [{ vertices = [[0, 0, 0]], triangles = [[0, 0, 1]] }]",
            "surfaces[0].triangles[0]: there are only 1",
        ),
        (
            "meshes.m.surfaces = [{ vertices = [], triangles = [], uvs = [[0, 0]] }]",
            "surfaces[0].uvs: there are 1 for 0",
        ),
        (
            "scripts.s.hooks = [{ type = 'NoOp' }, { type = 'CalPES' }]",
            "scripts.s.hooks[1].type: unknown hook type 'CalPES'; did you mean 'CallPES'?",
        ),
        ("scripts.s.hooks = [{ time = 1 }]", "scripts.s.hooks[0]: 'type' is required"),
        ("scripts.s.hooks = [{ type = 'CallPES' }]", "scripts.s.hooks[0]: 'script' is required"),
        (
            "script_tables.t.Lunch = 0x33000001",
            "script_tables.t.Lunch: unknown PlayScript 'Lunch'; did you mean 'Launch'?",
        ),
        ("setups.s.parts = [{ rotation = [0, 0, 0, 0] }]", "setups.s.parts[0].rotation: a rotation cannot be zero"),
        ("setups.s.placements.Resting = [{}]", "there are 1 frames for 0 parts"),
        ("setups.s.placements.Default = []", "the Default placement is given by `parts`"),
        (
            "animations.a = { frame_count = 2, hooks = [{ frame = 2, type = 'NoOp' }] }",
            "hooks[0].frame: there are only 2 frames",
        ),
        (
            "animations.a.keyframes = [{ frame = 1, parts = [] }, { frame = 1, parts = [] }]",
            "keyframes[1].frame: keyframes must",
        ),
        ("animations.a.keyframes = [{ frame = 0, parts.1 = {} }]", "part 0 is in no keyframe"),
        ("animations.a.keyframes = [{ frame = 9999, parts.999 = {} }]", "frames times parts is more than the limit"),
        ("animations.a = { frames = [{}], frame_count = 1 }", "animations.a.frames: cannot be given with"),
        ("scenes.0xA9B4FFFE = {}", "a scene's number is a landblock"),
        ("emitters = 3", "emitters: expected a table, not 3"),
        ("[emitters.e\n", "not valid TOML"),
        ("x = " + "[" * 5000, "nested too deeply"),
        ("a." * 50_000 + "a = 1", "nested too deeply"),
    ],
    ids=lambda value: value[:40],
)
def test_a_mistake_is_named_with_its_file_and_place(tmp_path, text, message):
    with pytest.raises(ContentError, match=rf"pack\.toml: .*{re.escape(message)}"):
        load_text(tmp_path, text)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'{"emitters": {"e": {}}}', "`format` is missing"),
        (b'{"format": 2, "emitters": {}, "future": 1}', "has format 2.*upgrade acecs"),
        (b'{"format": 1, "emitters": {"e": {}, "e": {}}}', "'e' is given twice"),
        (b'{"format": 1,\n}', "not valid JSON.*line"),
        (b'{"format": 1, "emiters": {}}', "did you mean 'emitters'"),
        ('{"format": 1}'.encode("utf-16"), "save it again as UTF-8"),
    ],
)
@pytest.mark.parametrize("source", ["pack.json", "."])
def test_a_bad_pack_is_refused_by_name_and_in_a_folder(tmp_path, data, message, source):
    (tmp_path / "pack.json").write_bytes(data)
    with pytest.raises(ContentError, match=message):
        load(tmp_path / source)


def test_a_file_past_the_size_limit_is_not_read(tmp_path):
    with (tmp_path / "big.toml").open("wb") as file:
        file.truncate(limits.MAX_PACK_BYTES + 1)
    with pytest.raises(ContentError, match="bytes is more than the limit"):
        load(tmp_path / "big.toml")


def test_a_few_keyframes_cannot_fill_memory(tmp_path):
    animation = f"{{ keyframes = [{{ frame = 9999, parts = [{'{},' * 25}] }}] }}"
    with pytest.raises(ContentError, match=r"animations\.a4: .* in one pack"):
        load_text(tmp_path, "\n".join(f"animations.a{i} = {animation}" for i in range(1000)))


def test_a_dat_id_may_dangle(tmp_path):
    assert load_text(tmp_path, "setups.s.default_script = '0x33000001'").setup("s").default_script == 0x33000001


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "pack" / "my art").mkdir(parents=True)
    Image.new("RGB", (2, 1), (1, 2, 3)).save(tmp_path / "pack" / "my art" / "smoke.png")
    Image.new("RGB", (1, 1)).save(tmp_path / "secret.png")
    return tmp_path / "pack"


@pytest.mark.parametrize("name", ["my art/smoke.png", r"my art\smoke.png", "./my art/../my art/smoke.png"])
def test_a_texture_path_takes_spaces_and_either_slash(folder, name):
    assets = load_text(folder, f"meshes.m.texture = '{name}'")
    assert assets.pixels(assets.mesh("m").texture).tolist() == [[[1, 2, 3, 255]] * 2]
    assert assets.files == ((folder / "pack.toml").resolve(), (folder / "my art" / "smoke.png").resolve())


def test_a_missing_texture_names_the_nearest_file(folder):
    with pytest.raises(ContentError, match=r"meshes\.m\.texture: .*did you mean 'my art/smoke\.png'"):
        load_text(folder, "meshes.m.texture = 'my art/smok.png'")


@pytest.mark.parametrize(
    "name", ["../secret.png", r"..\secret.png", "{secret}", r"C:\secret.png", r"\\host\a\secret.png"]
)
@pytest.mark.parametrize("key", ["meshes.m.texture", "textures.t"])
def test_a_pack_cannot_read_outside_its_folder(folder, key, name):
    with pytest.raises(ContentError, match="the pack's folder"):
        load_text(folder, f"{key} = '{name.format(secret=folder.parent / 'secret.png')}'")


@pytest.mark.skipif(os.name == "nt", reason="making links needs a privilege on Windows")
def test_a_link_cannot_lead_outside_the_folder(folder):
    (folder / "link.png").symlink_to(folder.parent / "secret.png")
    with pytest.raises(ContentError, match="outside the pack's folder"):
        load_text(folder, "meshes.m.texture = 'link.png'")


def test_two_packs_may_each_have_a_file_of_one_name(tmp_path):
    for name, grey in (("a", 10), ("b", 20)):
        (tmp_path / name).mkdir()
        Image.new("L", (1, 1), grey).save(tmp_path / name / "t.png")
        (tmp_path / name / "pack.toml").write_text(f"format = 1\nmeshes.{name}.texture = 't.png'")
    assets = load(tmp_path / "a", tmp_path / "b")
    assert [assets.pixels(assets.mesh(name).texture)[0, 0, 0] for name in "ab"] == [10, 20]


def test_sixteen_bit_grey_is_scaled_and_not_clipped(tmp_path):
    Image.fromarray(np.array([[0x4000]], np.uint16)).save(tmp_path / "t.png")
    assert load_text(tmp_path, "textures.t = 't.png'").pixels("t").tolist() == [[[64, 64, 64, 255]]]


def test_a_damaged_texture_file_is_an_error_when_it_is_decoded(folder):
    path = folder / "my art" / "smoke.png"
    path.write_bytes(path.read_bytes()[:45])
    with pytest.raises(ContentError, match=r"smoke\.png"):
        load_text(folder, "textures.t = 'my art/smoke.png'").pixels("t")


@pytest.mark.parametrize("name", ["turned.jpg", "turned.png", "turned.webp"])
def test_a_photo_is_turned_as_its_exif_says(tmp_path, name):
    stored = np.zeros((16, 32), np.uint8)
    stored[:, :16] = 255
    exif = Image.Exif()
    exif[0x0112] = 6  # A quarter turn clockwise, which takes the left half to the top.
    Image.fromarray(stored).save(tmp_path / name, exif=exif)
    red = load_text(tmp_path, f"textures.t = '{name}'").pixels("t")[..., 0]
    assert red.shape == (32, 16)
    assert red[:12].min() > 240 > 15 > red[20:].max()


def test_damaged_exif_data_is_passed_over(tmp_path):
    Image.new("L", (2, 1), 9).save(tmp_path / "t.png", exif=b"Exif\0\0junk and more junk")
    assert load_text(tmp_path, "textures.t = 't.png'").pixels("t").tolist() == [[[9, 9, 9, 255]] * 2]


def test_one_number_is_a_rotation_of_so_many_degrees_about_z(tmp_path):
    setup = load_text(tmp_path, "setups.s.parts = [{ rotation = 120 }]").setup("s")
    assert setup.parts[0].rotation == pytest.approx((0.5, 0, 0, 0.75**0.5))
