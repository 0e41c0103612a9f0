"""Particle Designer files as definitions. How they play is in tests/systems/test_particle_designer.py."""

import base64
import gzip
import io
import plistlib
import re
import shutil

import pytest
from PIL import Image

from acecs.assets import Appearance, ContentError, EmitterDef, Mesh, Spiral, limits, load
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
        ({"particleLifespan": 0, "duration": -1}, 60, 3600, 0),
        ({"particleLifespan": 0, "duration": 0.01}, 60, 0, 0),
        ({"maxParticles": 0.5, "emissionRate": 10}, 0, 0, 0),
    ],
)
def test_births(tmp_path, changes, burst, rate, duration):
    whirl = whirl_with(tmp_path, **changes).emitter("whirl")
    assert (whirl.burst, whirl.rate, whirl.duration) == pytest.approx((burst, rate, duration))


def test_a_speed_of_0_keeps_its_variance(tmp_path):
    whirl = whirl_with(tmp_path, emitterType=0, angle=0, speedVariance=300).emitter("whirl")
    ends = [whirl.velocity[0] * (1 + sign * whirl.speed_jitter) for sign in (-1, 1)]
    assert ends == pytest.approx([-3, 3], abs=0.004)


@pytest.mark.parametrize(
    ("source", "destination", "blend"),
    [
        (770, 771, "alpha"),
        (1, 771, "alpha"),
        (774, 771, "alpha"),
        (1, 1, "additive"),
        (770, 772, "additive"),
        (1, 769, "screen"),
        (775, 1, "screen"),
        (771, 770, "inverse_alpha"),
        (1, 0, "opaque"),
    ],
)
def test_blends(tmp_path, source, destination, blend):
    assets = whirl_with(tmp_path, blendFuncSource=source, blendFuncDestination=destination)
    assert assets.mesh(assets.emitter("whirl").mesh).blend == blend


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("jet.pex", JET.read_text().encode("utf-8-sig")),
        ("jet.pex", JET.read_text().encode("utf-16")),
        ("jet.pex", b"\r\n" + JET.read_bytes().replace(b"\n", b"\r\n")),
        ("jet.PEX", JET.read_text().replace("maxParticles value", "MAXPARTICLES Value").encode()),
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


def test_a_pex_may_embed_its_image(tmp_path):
    texture = f'<texture name="dot.png" data="{embedded_red()}"/><speed '
    (tmp_path / "jet.pex").write_text(JET.read_text().replace("<speed ", texture))
    assert texture_of(load(tmp_path), "jet") == RED


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"maxParticles": None}, "not a whole Particle Designer effect: `maxParticles` is missing"),
        ({"maxParticles": 1e12}, "maxParticles: expected a number from 0 to 1,000,000"),
        ({"angle": "1,5"}, "angle: expected a number, with a point for decimals, not '1,5'"),
        ({"angle": "nan"}, "angle: expected a number from"),
        ({"angle": [1]}, "angle: expected a number, not [1]"),
        ({"emitterType": 2}, "emitterType: expected 0 (gravity) or 1 (radius), not 2"),
        ({"blendFuncSource": 7}, "blendFuncSource: 7 is not one of OpenGL's blend factors"),
        ({"textureFileName": 7}, "textureFileName: expected text"),
        ({"textureFileName": "dot.png"}, "textureFileName: there is no file 'dot.png'"),
        ({"textureFileName": "x" * 5000}, "textureFileName: "),
        ({"textureFileName": "../dot.png", "textureImageData": embedded_red()}, "textureFileName: '../dot.png' is out"),
        ({"textureFileName": "C:\\dot.png"}, "textureFileName: 'C:\\\\dot.png' must be relative"),
        ({"textureImageData": "not an image"}, "textureImageData: not a gzipped image in base64"),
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
        ("jet.pex", JET.read_bytes().replace(b"?>", b'?><!DOCTYPE a [<!ENTITY b "c">]>'), "cannot have a DOCTYPE"),
        ("whirl.plist", WHIRL.read_bytes()[:-100], "not a valid property list"),
    ],
    ids=["cut pex", "entities", "cut plist"],
)
def test_a_damaged_file_is_reported_alone_and_in_a_folder(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    for source in (tmp_path / name, tmp_path):
        with pytest.raises(ContentError, match=f"{name}: .*{message}"):
            load(source)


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
