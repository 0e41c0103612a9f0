"""Particle Designer files as definitions. How they play is in tests/systems/test_particle_designer.py."""

import base64
import gzip
import io
import plistlib
import re
import shutil

import numpy as np
import pytest
from PIL import Image

from acecs.assets import Appearance, ContentError, EmitterDef, Mesh, Pack, Spiral, limits, load
from acecs.assets.audit import audit
from acecs.assets.packs.export import export_pack
from tests.assets.samples import JET, WHIRL, readable, same_assets

WHIRL_SETTINGS = plistlib.loads(WHIRL.read_bytes())
RED, BLUE = [[[255, 0, 0, 128]]], [[[0, 0, 255, 255]]]


def whirl_with(folder, **changes):
    """A value of None takes the key out."""
    settings = {key: value for key, value in (WHIRL_SETTINGS | changes).items() if value is not None}
    (folder / "whirl.plist").write_bytes(plistlib.dumps(settings))
    return load(folder / "whirl.plist")


def packed(data):
    return base64.encodebytes(gzip.compress(data)).decode()


def embedded_red(format="PNG"):
    file = io.BytesIO()
    Image.new("RGBA", (1, 1), (255, 0, 0, 128)).save(file, format)
    return packed(file.getvalue())


def texture_of(assets, name="whirl"):
    return assets.pixels(assets.mesh(assets.emitter(name).mesh).texture).tolist()


def test_a_pex_in_gravity_mode_is_turned_the_right_way_up():
    assets = load(JET)
    jet = assets.emitter("jet")
    assert jet.velocity == pytest.approx((0, 0, 2))
    assert assets.mesh(jet.mesh) == Mesh(size=(1, 1), blend="additive")
    assert jet == EmitterDef(
        mesh=jet.mesh,
        flat=True,
        rate=50,
        max_particles=102,  # Two die in a tick.
        lifespan=2,
        lifespan_jitter=0.5,
        shape="box",
        box=(0.5, 0, 0.2),
        velocity=jet.velocity,
        spread=20,
        speed_jitter=1.25,
        acceleration=(0.5, 0, -1),
        radial_acceleration=-0.25,
        radial_acceleration_jitter=0.5,
        tangential_acceleration=-0.75,
        tangential_acceleration_jitter=0.25,
        at_birth=Appearance(
            scale=(0.25, 0.75),
            red=(0.5, 1.5),
            green=(0.25, 0.75),
            blue=(0.25, 0.25),
            opacity=(1, 1),
            rotation=(-40, -20),
        ),
        at_death=Appearance(
            scale=(-0.25, 0.25), red=(0, 0), green=(0, 0), blue=(1, 1), opacity=(-0.5, 0.5), rotation=(90, 90)
        ),
    )


def test_a_plist_in_radius_mode():
    whirl = load(WHIRL).emitter("whirl")
    assert whirl.spiral == Spiral(start_radius=(0.5, 1.5), end_radius=(-0.25, 0.75), angle=(195, 225), speed=(80, 160))
    assert (whirl.rate, whirl.duration) == (40, 3)
    assert whirl.at_death.scale is None


@pytest.mark.parametrize(
    ("changes", "burst", "rate", "duration"),
    [
        ({"emissionRate": 7.5}, 0, 7.5, 3),
        ({"duration": None}, 0, 40, 0),
        ({"duration": 0}, 0, 40, 1 / 60),
        ({"duration": 0.001}, 0, 40, 1 / 60),
        ({"duration": -0.5}, 0, 40, 1 / 60),
        ({"emissionRate": "Infinity"}, 60, 3600, 3),
        ({"particleLifespan": -1}, 60, 3600, 3),
        ({"particleLifespan": 0, "duration": -1}, 60, 3600, 0),
        ({"particleLifespan": 0, "duration": 0.01}, 60, 0, 0),
        ({"maxParticles": 0.5, "emissionRate": 10}, 0, 0, 0),
    ],
)
def test_births(tmp_path, changes, burst, rate, duration):
    whirl = whirl_with(tmp_path, **changes).emitter("whirl")
    assert (whirl.burst, whirl.rate, whirl.duration) == pytest.approx((burst, rate, duration))


def test_a_finish_radius_of_minus_1_is_the_start_radius(tmp_path):
    assert whirl_with(tmp_path, minRadius=-1, maxRadiusVariance=0).emitter("whirl").spiral.end_radius == (1, 1)


def test_only_grouped_particles_follow(tmp_path):
    assert [whirl_with(tmp_path, positionType=n).emitter("whirl").follow for n in range(3)] == [False, False, True]


def test_a_speed_of_0_keeps_its_variance(tmp_path):
    whirl = whirl_with(tmp_path, emitterType=0, angle=0, speedVariance=300).emitter("whirl")
    ends = [whirl.velocity[0] * (1 + sign * whirl.speed_jitter) for sign in (-1, 1)]
    assert ends == pytest.approx([-3, 3], abs=0.004)


@pytest.mark.parametrize(
    ("source", "destination", "alphas", "blend", "fades"),
    [
        (770, 771, (1, 0), "alpha", True),
        (1, 771, (1, 0), "alpha", True),
        (2, 4, (1, 0), "alpha", True),  # Cocos Creator 3's numbers.
        (774, 771, (1, 0), "multiply", True),
        (774, 0, (1, 0), "multiply", False),
        (0, 768, (1, 0), "multiply", False),
        (770, 1, (1, 0), "additive", True),
        (770, 772, (1, 0), "additive", True),
        (1, 1, (1, 0), "additive", False),
        (772, 771, (1, 1), "alpha", True),
        (772, 771, (0.1, 0.1), "additive", False),
        (1, 769, (1, 0), "screen", False),
        (775, 1, (1, 0), "screen", False),
        (771, 770, (1, 0), "inverse_alpha", True),
        (1, 0, (1, 0), "opaque", False),
        (1, 771, (0, 0), "additive", False),
        (770, 1, (0, 0), "additive", False),
    ],
)
def test_blends(tmp_path, source, destination, alphas, blend, fades):
    factors = {"blendFuncSource": source, "blendFuncDestination": destination}
    assets = whirl_with(tmp_path, **factors, startColorAlpha=alphas[0], finishColorAlpha=alphas[1])
    whirl = assets.emitter("whirl")
    assert (assets.mesh(whirl.mesh).blend, whirl.at_death.opacity is not None) == (blend, fades)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("jet.pex", JET.read_text().encode("utf-8-sig")),
        ("jet.pex", JET.read_text().encode("utf-16")),
        ("jet.pex", b"\r\n" + JET.read_bytes().replace(b"\n", b"\r\n")),
        ("jet.PEX", JET.read_text().replace("maxParticles value", "MAXPARTICLES Value").encode()),
        ("jet.pex", JET.read_bytes() + b"\0\0\xffConfig>"),
        ("jet.pex", JET.read_bytes().replace(b"?>", b"?><!DOCTYPE particleEmitterConfig>")),
        ("jet.pex", JET.read_bytes().replace(b"<speed ", b'<editor path="R&D/\xbb\xf0"/><speed ')),
        (
            "jet.pex",
            JET.read_bytes().replace(b"<speed ", b'<yCoordFlipped value="-1"/><maxRadius value="NaN"/><speed '),
        ),
        ("jet.pex", JET.read_bytes().replace(b'duration value="-1"', b'duration value="-0.5"')),
        ("whirl.plist", re.sub(rb"(\d)\.(\d+<)", rb"\1,\2", WHIRL.read_bytes().replace(b"1.5<", b"1.500<"))),
        ("whirl.plist", WHIRL.read_bytes().replace(b"real>", b"integer>")),
        ("whirl.plist", WHIRL.read_bytes() + b"ict>\n</plist>"),
        ("whirl.plist", WHIRL.read_bytes().replace(b"<dict>", b"<dict><key>speed</key><real>__speed__</real>")),
        ("whirl.plist", WHIRL.read_bytes().replace(b"<dict>", b"<dict><key>rotationEnd</key><real/>")),
        ("whirl.plist", WHIRL.read_text().encode("utf-8-sig")),
        ("whirl.plist", WHIRL.read_bytes().replace(b"real>", b"string>")),
        ("whirl.plist", plistlib.dumps({key.upper(): value for key, value in WHIRL_SETTINGS.items()})),
        ("whirl.plist", plistlib.dumps(WHIRL_SETTINGS, fmt=plistlib.FMT_BINARY)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_saved_another_way_loads_the_same(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    assert readable(load(tmp_path / name)) == readable(load(tmp_path)) == readable(load(JET.parent / name.lower()))


@pytest.mark.parametrize("format", ["PNG", "TIFF"])
def test_the_embedded_image_serves_until_the_named_file_is_there(tmp_path, format):
    changes = {"textureFileName": "art/dot.png", "textureImageData": embedded_red(format)}
    assert texture_of(whirl_with(tmp_path, **changes)) == RED
    Image.new("RGB", (1, 1), "blue").save(tmp_path / "dot.png")
    assets = whirl_with(tmp_path, **changes)
    assert texture_of(assets) == BLUE
    assert set(assets.files) == {(tmp_path / name).resolve() for name in ("whirl.plist", "dot.png")}


@pytest.mark.parametrize("name", ["../dot.png", "{}/dot.png", "C:\\art\\dot.png", "Art/DOT.png"])
def test_only_the_last_part_of_another_machines_path_is_tried(tmp_path, name):
    (folder := tmp_path / "effects").mkdir()
    Image.new("RGB", (1, 1), "green").save(tmp_path / "dot.png")
    changes = {"textureFileName": name.format(tmp_path), "textureImageData": embedded_red()}
    assert texture_of(whirl_with(folder, **changes)) == RED
    (folder / "dot.png").write_text("not an image")
    assert texture_of(whirl_with(folder, **changes)) == RED
    Image.new("RGB", (1, 1), "blue").save(folder / "dot.png")
    assert texture_of(whirl_with(folder, **changes | {"textureImageData": "junk"})) == BLUE


def test_an_embedded_image_needs_no_gzip_or_padding(tmp_path):
    plain = base64.b64encode(gzip.decompress(base64.b64decode(embedded_red()))).decode()
    assert texture_of(whirl_with(tmp_path, textureImageData=plain.rstrip("="))) == RED


@pytest.mark.parametrize("named", ["", '<texture name="texture.png"/>'])
def test_the_game_may_give_the_texture_whose_shape_a_pex_keeps(tmp_path, named):
    (tmp_path / "jet.pex").write_text(JET.read_text().replace("<speed ", named + "<speed "))
    tall = np.full((4, 2, 4), 9, np.uint8)
    assets = load(tmp_path / "jet.pex", Pack(textures={"jet.sprite": tall}))
    assert (texture_of(assets, "jet"), assets.mesh("jet.sprite").size) == (tall.tolist(), (1, 2))


def test_a_pex_may_embed_its_image(tmp_path):
    texture = f'<texture name="dot.png" data="{embedded_red()}"/><speed '
    (tmp_path / "jet.pex").write_text(JET.read_text().replace("<speed ", texture))
    assert texture_of(load(tmp_path), "jet") == RED


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"maxParticles": None}, "not a whole Particle Designer effect: `maxParticles` is missing"),
        ({"maxParticles": 1e12}, "maxParticles: expected a number from 0 to 1,000,000"),
        ({"angle": "1,500"}, "angle: '1,500' could be 1.500 or 1500"),
        ({"angle": "up"}, "angle: expected a number, not 'up'"),
        ({"angle": "nan"}, "angle: expected a number from"),
        ({"angle": [1]}, "angle: expected a number, not []"),
        ({"emitterType": 2}, "emitterType: expected 0 (gravity) or 1 (radius), not 2"),
        ({"blendFuncSource": 77}, "blendFuncSource: 77 is not a blend factor"),
        ({"textureFileName": True}, "textureFileName: expected text"),
        ({"textureFileName": "dot.png"}, "textureFileName: there is no file 'dot.png'"),
        ({"textureFileName": "x" * 5000}, "textureFileName: "),
        ({"textureFileName": "../dot.png"}, "textureFileName: there is no file 'dot.png'"),
        ({"textureImageData": "x"}, "textureImageData: not an image in base64"),
        ({"textureImageData": embedded_red()[:40]}, "textureImageData: the image is cut short"),
        ({"textureImageData": packed(b"words")}, "textureImageData: not an image in a known format"),
    ],
)
def test_a_mistake_is_named_by_the_files_own_key(tmp_path, changes, message):
    with pytest.raises(ContentError, match=re.escape(f"whirl.plist: {message}")):
        whirl_with(tmp_path, **changes)


def test_an_embedded_image_cannot_unpack_past_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_IMAGE_BYTES", 1000)
    with pytest.raises(ContentError, match="over the limit of 1,000 bytes"):
        whirl_with(tmp_path, textureImageData=packed(bytes(2000)))


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("jet.pex", JET.read_bytes()[:300], "not valid XML"),
        ("jet.pex", JET.read_bytes().replace(b"?>", b'?><!DOCTYPE a [<!ENTITY b "c">]>'), "cannot declare entities"),
        ("whirl.plist", WHIRL.read_bytes()[:-100], "not valid XML"),
    ],
    ids=["cut pex", "entities", "cut plist"],
)
def test_a_damaged_file_is_reported_alone_and_in_a_folder(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    shutil.copy(JET, tmp_path / "whole.pex")
    with pytest.raises(ContentError, match=f"{name}: .*{message}"):
        load(tmp_path / name)
    stem = name.partition(".")[0]
    assets = load(tmp_path, Pack(emitters={"user": {"mesh": f"{stem}.sprite", "trail": stem}}))
    assert assets.emitter("whole").rate == 50
    with pytest.raises(ContentError, match=f"{name}: .*{message}"):
        assets.emitter(stem)
    (damage,) = [damage for report in audit(assets) for damage in report.damaged]
    assert message in damage


def test_in_a_folder_other_programs_files_are_passed_over_and_packs_win(tmp_path):
    shutil.copytree(JET.parent, tmp_path, dirs_exist_ok=True)
    (tmp_path / "sheet.plist").write_bytes(plistlib.dumps({"frames": {}}))
    (tmp_path / "tool.pex").write_bytes(b"#!/usr/bin/env python\nPK\3\4")
    (tmp_path / "a.toml").write_text("format = 1\nemitters.jet.burst = 3")
    assets = load(tmp_path)
    assert (assets.ids("emitter"), assets.emitter("jet").burst) == (["jet", "whirl"], 3)
    with pytest.raises(ContentError, match="not a whole Particle Designer effect"):
        load(tmp_path / "sheet.plist")


def test_an_export_defines_the_same_effect(tmp_path):
    for name, assets in (("jet", load(JET)), ("whirl", whirl_with(tmp_path, textureImageData=embedded_red()))):
        export_pack(assets, "emitter", name, tmp_path / name / "copy.toml")
        assert same_assets(readable(load(tmp_path / name)), readable(assets))
