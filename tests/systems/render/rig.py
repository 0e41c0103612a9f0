"""Hand-made particles, and a framebuffer to read them back from."""

import itertools
import json
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from pyglet.math import Mat4, Vec3

from acecs.assets import Mesh, Pack, Surface, load
from acecs.components.mesh_sources import MeshSource, MeshSources
from acecs.components.tables.evaluation import Instance, Style
from acecs.components.tables.strips import StripSegment, Tracer
from acecs.jit import Float4, Struct, Table, kernel, struct
from acecs.systems.render import Renderer
from acecs.systems.render.gl import api
from acecs.systems.render.levels import on_layer
from acecs.systems.render.particles import cull_block, record_block
from acecs.systems.render.parts import record_part
from acecs.systems.render.point_lights import find_nearest
from acecs.systems.render.records import Collection, PartView, flush
from acecs.systems.render.strips import record_segments

DATA = Path(__file__).parents[2] / "data"
VECTORS = json.loads((DATA / "vectors.json").read_text())
SIDE = 128
MIDDLE = SIDE // 2
INSTANCE = np.dtype([("position", "f4", 3), ("scale", "f4"), ("translucency", "f4"), ("mesh", "u2"), ("layer", "u2")])
STYLE = np.dtype([("color", "f4", 3), ("frame", "f4"), ("stretch", "f4", 3), ("roll", "f4")])
PLAIN_STYLE = {"color": (1, 1, 1), "frame": 0, "stretch": (0, 0, 0), "roll": 0}
Y_UP = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
Y_DOWN = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])

# From 4 m south of the origin, with 90 degrees of view: a metre at the origin is 16 pixels.
VIEW = Mat4.look_at(Vec3(0, -4, 0), Vec3(0, 0, 0), Vec3(0, 0, 1))
PROJECTION = Mat4.perspective_projection(1, 0.1, 1000, 90)


def solid(red, green, blue, alpha=255, side=1):
    return np.full((side, side, 4), (red, green, blue, alpha), np.uint8)


def card(color="#ffffff", blend="alpha", size=(2, 2), **more):
    """A quad of one flat colour."""
    return Mesh(texture="white", color=color, blend=blend, size=size, **more)


def square(y=0.0, half=1.0, **more):
    """A one-sided surface that fronts south."""
    corners = ((-half, y, -half), (half, y, -half), (half, y, half), (-half, y, half))
    return Surface(vertices=corners, triangles=((0, 1, 2), (0, 2, 3)), **more)


@struct
class Given(Struct):
    instance: Instance
    style: Style
    rotation: Float4


@struct
class Rows(Struct):
    particles: Table[Given]
    parts: Table[PartView]
    strips: Table[StripSegment]
    tracer: Tracer


@kernel
def collect_rows(rows: Rows, collection: Collection) -> None:
    collector, tracer = collection.collectors[0], rows.tracer
    row, collector.block.count, tracer.count = collector.block.rows, 1, 2
    collector.block.has_blank_outputs = tracer.looks.has_blank_outputs = True
    for number in range(rows.particles.count):
        given = rows.particles[number]
        instance, style = given.instance, given.style
        row.position, row.scale, row.opacity = instance.position, instance.scale, 1 - instance.translucency
        row.color, row.frame, row.stretch, row.roll = style.color, style.frame, style.stretch, style.roll
        row.rotation, row.width, collector.packed.birth, collector.packed.tie.value = given.rotation, 1, 2000, number
        if on_layer(collection, instance.layer) and cull_block(collection, collector, instance.mesh, True):
            record_block(collection, collector, instance.mesh, 0, True)
    for number in range(rows.parts.count):
        record_part(collection, collector, rows.parts[number])
    for number in range(rows.strips.count):
        segment = rows.strips[number]
        for lane in range(2):
            point, end = tracer.points[lane], segment.end if lane else segment.start
            point.position, point.tangent, point.u = end.position + collection.shift, end.tangent, end.u
            point.width, point.color, point.born = abs(end.width), end.color, segment.birth
        if on_layer(collection, segment.layer):
            record_segments(collection, collector, tracer, segment.mesh, segment.order)
    flush(collection, collector)


class Still:
    """A `Drawable` whose particles are placed by hand."""

    _threads, time = 1, 0.0

    def __init__(self, meshes, textures=None, *, origin=(0.0, 0.0, 0.0), basis=None):
        self.assets = load(Pack(meshes=meshes, textures={"white": solid(255, 255, 255), **(textures or {})}))
        self.meshes, self._sources = list(meshes), MeshSources()
        self.origin, self.basis = origin, np.eye(3) if basis is None else basis
        self.missing, self.scrolls, self.strips = [], {}, []
        self._instances, self._rotations, self._styles, self._parts = [], [], [], []

    def add(self, mesh, position=(0, 0, 0), scale=1, translucency=0, layer=0, rotation=None, **style):
        """Particles with a rotation or a style must be added before those without."""
        self._instances.append((position, scale, translucency, self._index(mesh), layer))
        if rotation is not None:
            self._rotations.append(np.divide(rotation, np.linalg.norm(rotation)))
        if style:
            style = PLAIN_STYLE | style
            self._styles.append(tuple(style.values()))
        return self

    def add_part(self, mesh, **fields):
        plain = {
            "layer": 0,
            "position": (0, 0, 0),
            "rotation": (1, 0, 0, 0),
            "scale": (1, 1, 1),
        }
        plain |= {"translucency": 0, "luminosity": 0, "diffuse": 1, "no_draw": False}
        self._parts.append({**plain, **fields, "mesh": self._index(mesh)})
        return self

    def add_strip(self, mesh, *ends, layer=0, order=0, birth=0):
        """Each end is a position, a tangent, a width, a colour and a u."""
        for pair in itertools.pairwise(ends):
            segment = StripSegment()
            segment.mesh, segment.layer, segment.order, segment.birth = self._index(mesh), layer, order, birth
            for end, given in zip((segment.start, segment.end), pair, strict=True):
                end.position[:], end.tangent[:], end.width, end.color[:], end.u = given
            self.strips.append(segment)
        return self

    def _index(self, mesh):
        if mesh not in self.meshes:
            self.meshes.append(mesh)
        return self.meshes.index(mesh)

    @property
    def mesh_sources(self):
        for index, name in enumerate(self.meshes):
            if self._sources[index] is None:
                self._sources[index] = MeshSource.shared(name, self.assets)
        return self._sources

    def _lend_state(self, function, *arguments):
        """With no State to lend, it has no lights, and feeds its own rows to culling."""
        if function is not find_nearest:
            self._collect(*arguments)

    def _collect(self, collection, parts, begin):
        rows, eye, count = Rows(), np.array(collection.view.eye), len(self._instances)
        styles = self._styles + [tuple(PLAIN_STYLE.values())] * (count - len(self._styles))
        rotations = self._rotations + [(1, 0, 0, 0)] * (count - len(self._rotations))
        rows.particles.extend(count)
        for name, array in (
            ("instance", np.array(self._instances, INSTANCE)),
            ("style", np.array(styles, STYLE)),
            ("rotation", np.array(rotations, np.float32).reshape(-1, 4)),
        ):
            rows.particles.used[name] = array
        for part in self._parts if parts else ():
            if not part["no_draw"] and collection.layer in (-1, part["layer"]):
                row = rows.parts.extend()
                for name in "translucency", "rotation", "scale", "luminosity", "diffuse", "mesh":
                    rows.parts.used[name][row] = part[name]
                rows.parts.used["position"][row] = part["position"] - eye
        for segment in self.strips:
            rows.strips[rows.strips.extend()] = segment
        collection.shift[:3], collection.birth_shift = (self.origin - eye).tolist(), 2000
        collection.scrolls = bool(self.scrolls)
        begin(count + len(self._parts) + len(self.strips), 1, False)
        collect_rows(rows, collection)

    def uv_offsets(self):
        return np.array([self.scrolls.get(mesh, (0, 0)) for mesh in self.meshes], np.float32)

    def report_missing(self, asset, cause):
        self.missing.append((asset, cause))


class Screen:
    """The host's framebuffer. Pixels are read back with the top row first."""

    def __init__(self, gl, color="RGBA8", depth="DEPTH_COMPONENT24", samples=0):
        self.gl = gl
        self.framebuffer, self._storage = gl.GLuint(), (gl.GLuint * 2)()
        gl.glGenFramebuffers(1, self.framebuffer)
        gl.glGenRenderbuffers(2, self._storage)
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self.framebuffer)
        behind = gl.GL_DEPTH_STENCIL_ATTACHMENT if "STENCIL" in (depth or "") else gl.GL_DEPTH_ATTACHMENT
        layouts = [(color, gl.GL_COLOR_ATTACHMENT0), (depth, behind)][: 2 if depth else 1]
        for storage, (layout, attachment) in zip(self._storage, layouts, strict=False):
            gl.glBindRenderbuffer(gl.GL_RENDERBUFFER, storage)
            gl.glRenderbufferStorageMultisample(gl.GL_RENDERBUFFER, samples, getattr(gl, "GL_" + layout), SIDE, SIDE)
            gl.glFramebufferRenderbuffer(gl.GL_FRAMEBUFFER, attachment, gl.GL_RENDERBUFFER, storage)
        gl.glViewport(0, 0, SIDE, SIDE)

    def clear(self, color=(0, 0, 0), depth=1.0):
        self.gl.glClearColor(*np.divide(color, 255), 1)
        self.gl.glClearDepth(depth)
        self.gl.glClear(self.gl.GL_COLOR_BUFFER_BIT | self.gl.GL_DEPTH_BUFFER_BIT)
        self.gl.glClearDepth(1)

    def show(self, world, view=VIEW, projection=PROJECTION, *, background=(0, 0, 0), parts=False, **options):
        if background is not None:
            self.clear(background)
        with Renderer(world, parts=parts) as renderer:
            renderer.draw(view, projection, **options)
        return self.pixels()

    def middle(self, world, *matrices, **options):
        return self.show(world, *matrices, **options)[MIDDLE, MIDDLE].tolist()

    def pixels(self):
        return self._read(self.gl.GL_RGBA, self.gl.GL_UNSIGNED_BYTE, np.uint8, 4)[..., :3].astype(int)

    def depths(self):
        return self._read(self.gl.GL_DEPTH_COMPONENT, self.gl.GL_FLOAT, np.float32, 1)[..., 0]

    def _read(self, layout, kind, dtype, channels):
        values = np.empty((SIDE, SIDE, channels), dtype)
        self.gl.glReadPixels(0, 0, SIDE, SIDE, layout, kind, values.ctypes.data)
        return values[::-1]

    def close(self):
        self.gl.glDeleteFramebuffers(1, self.framebuffer)
        self.gl.glDeleteRenderbuffers(2, self._storage)


class CountingGL:
    """Counts the renderer's calls, from now until the test ends."""

    def __init__(self, monkeypatch):
        self.calls, self.arguments = Counter(), defaultdict(list)
        for name in [name for name in vars(api) if name.startswith("gl")]:
            monkeypatch.setattr(api, name, partial(self._call, name, getattr(api, name)))

    def _call(self, name, function, *arguments):
        self.calls[name] += 1
        self.arguments[name].append(arguments)
        return function(*arguments)


def near(*color, tolerance=2):
    return pytest.approx(color, abs=tolerance)


def extent(pixels):
    """The left, right, top and bottom edges of what is not black."""
    rows, columns = np.nonzero(pixels.any(axis=2))
    return columns.min(), columns.max() + 1, rows.min(), rows.max() + 1
