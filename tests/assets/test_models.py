"""Meshes from OBJ and glTF files."""

import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from pytest import approx

from acecs import ContentError, Mesh, Pack, load
from acecs.assets.packs.export import export_pack
from tests.assets.model_samples import FACE, SQUARE, glb, gltf, textured


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "pack").mkdir()
    for place in folder, tmp_path:
        Image.new("RGB", (2, 1), (10, 20, 30)).save(place / "a skin.png")
    return folder


def read(folder, name, content, **fields):
    content = json.dumps(content) if isinstance(content, dict) else content
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return load(Pack(meshes={"m": {"model": name, **fields}}, folder=folder))


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n").replace("v ", "v\t ")])
def test_an_obj_stands_up_and_keeps_its_material(folder, saved):
    (folder / "m.mtl").write_text("newmtl skin\nKd 1 0.5 0\nd 0.6\nmap_Kd a skin.png\n")
    assets = read(folder, "m.obj", saved("mtllib m.mtl\n" + SQUARE + "usemtl skin\n" + FACE))
    mesh = assets.mesh("m")
    (surface,) = mesh.surfaces
    assert (mesh.facing, surface.blend, surface.color, len(surface.triangles)) == ("fixed", "alpha", "#ff800099", 2)
    assert dict(zip(surface.vertices, surface.uvs, strict=True)) == {
        (0, 0, 0): (0, 1),
        (1, 0, 0): (1, 1),
        (1, 0, 2): (1, 0),
        (0, 0, 2): (0, 0),
    }
    assert set(surface.normals) == {(0, -1, 0)}
    assert assets.pixels(surface.texture).tolist() == [[[10, 20, 30, 255]] * 2]
    assert {path.name for path in assets.files} == {"m.obj", "m.mtl", "a skin.png"}


def test_an_obj_may_have_vertex_colours_and_nothing_else(folder):
    (surface,) = read(folder, "m.obj", "v 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 0 1 0 0 0 0.5\nf 1 2 3\n").mesh("m").surfaces
    assert surface.vertex_colors == ((1, 0, 0, 1), (0, 1, 0, 1), (0, 0, 0.5, 1))
    assert (surface.blend, surface.texture, surface.normals) == ("opaque", None, ())


def test_the_packs_fields_replace_the_files(folder):
    (plain,) = read(folder, "m.obj", SQUARE + FACE).mesh("m").surfaces
    assert (plain.blend, plain.color, plain.texture) == ("opaque", "#ffffffff", None)
    given = {"blend": "alpha", "texture": "a skin.png", "rim": 2, "two_sided": True, "facing": "screen", "range": 9}
    assets = read(folder, "m.obj", SQUARE + FACE, **given)
    mesh = assets.mesh("m")
    (surface,) = mesh.surfaces
    assert (mesh.facing, mesh.range, surface.blend, surface.rim, surface.two_sided) == ("screen", 9, "alpha", 2, True)
    assert assets.pixels(surface.texture).shape == (1, 2, 4)
    assert load(Pack(meshes={"m": Mesh(model="m.obj", rim=3)}, folder=folder)).mesh("m").surfaces[0].rim == 3


@pytest.mark.parametrize(("name", "content"), [("m.gltf", gltf()), ("m.GLB", glb())], ids=["text", "binary"])
def test_a_gltf_has_its_nodes_applied_and_its_colours_in_srgb(folder, name, content):
    (surface,) = read(folder, name, content).mesh("m").surfaces
    assert surface.vertices == ((0, 0, 5), (1, 0, 5), (0, 0, 6))
    assert surface.uvs == ((0, 0), (1, 0), (0, 0.25))
    assert surface.vertex_colors[0] == approx((1, 0.5, 0, 0.5), abs=1e-3)


def test_a_mirrored_node_keeps_its_front(folder):
    (surface,) = read(folder, "m.gltf", gltf(nodes=[{"mesh": 0, "scale": [-1, 1, 1]}])).mesh("m").surfaces
    a, b, c = np.array(surface.vertices)[list(surface.triangles[0])]
    assert np.cross(b - a, c - a) == approx([0, -1, 0])


def test_a_textured_gltf_is_exported_whole(folder, tmp_path):
    export_pack(read(folder, "m.gltf", textured("a%20skin.png")), "mesh", "m", tmp_path / "out.toml")
    assets = load(tmp_path / "out.toml")
    (surface,) = assets.mesh("m").surfaces
    assert (surface.blend, surface.two_sided, len(surface.vertex_colors)) == ("clip", True, 3)
    assert assets.pixels(surface.texture)[0, 0].tolist() == [10, 20, 30, 255]


HUGE = {"componentType": 5126, "count": 10**10, "type": "VEC3"}
BAD = [
    ("m.gltf", textured("../a%20skin.png"), "outside the pack's folder"),
    ("m.gltf", textured("/a%20skin.png"), "must be relative"),
    ("m.gltf", textured("gone.png"), "no file"),
    ("m.gltf", textured("m.gltf"), "not an image"),
    ("m.obj", "mtllib ../m.mtl\n" + SQUARE + FACE, "outside the pack's folder"),
    ("m.gltf", gltf(accessors=[HUGE]), "elements"),
    ("m.gltf", gltf(extensionsRequired=["KHR_draco_mesh_compression"]), "draco"),
    ("m.obj", "v 0 0 0\n" * 200_002, "vertices"),
    ("m.obj", SQUARE, "no triangles"),
    ("m.obj", SQUARE.replace("v 1 2 0", "v nan 2 0") + FACE, "vertices"),
    ("m.glb", glb()[:-30], "cannot be read"),
    ("m.fbx", "", "not a model"),
]


@pytest.mark.parametrize(("name", "content", "message"), BAD, ids=[message for *_, message in BAD])
def test_a_bad_model_is_refused_by_name(folder, name, content, message):
    with pytest.raises(ContentError, match=f"model.*{message}"):
        read(folder, name, content)


def test_trimesh_is_not_imported_without_a_model():
    code = "import sys, acecs; acecs.load(); assert 'trimesh' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
