"""OBJ and glTF files, written out by hand."""

import base64
import json
import struct

import numpy as np

SQUARE = """v 0 0 0
v 1 0 0
v 1 2 0
v 0 2 0
vt 0 0
vt 1 0
vt 1 1
vt 0 1
vn 0 0 1
"""
FACE = "f 1/1/1 2/2/1 3/3/1 4/4/1\n"
BUFFER = np.array([0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0.25, *[1, 0.2140, 0, 0.5] * 3], "<f4").tobytes()


def gltf(**more):
    """One triangle, with uvs and colours, under a node that moves it."""
    layouts = ("VEC3", 0), ("VEC2", 36), ("VEC4", 60)
    return {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"translation": [0, 5, 0], "children": [1]}, {"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1, "COLOR_0": 2}}]}],
        "accessors": [
            {"bufferView": 0, "byteOffset": at, "componentType": 5126, "count": 3, "type": kind} for kind, at in layouts
        ],
        "bufferViews": [{"buffer": 0, "byteLength": len(BUFFER)}],
        "buffers": [{"byteLength": len(BUFFER), "uri": "data:;base64," + base64.b64encode(BUFFER).decode()}],
    } | more


def glb():
    text = json.dumps(gltf(buffers=[{"byteLength": len(BUFFER)}])).encode()
    text += b" " * (-len(text) % 4)
    body = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(BUFFER), b"BIN") + BUFFER
    return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


def textured(uri):
    material = {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "alphaMode": "MASK", "doubleSided": True}
    model = gltf(images=[{"uri": uri}], textures=[{"source": 0}], materials=[material])
    model["meshes"][0]["primitives"][0]["material"] = 0
    return model
