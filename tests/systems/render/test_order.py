import itertools
from types import SimpleNamespace

import msgspec
import numpy as np
import pytest
from pyglet.math import Mat4, Vec3

from acecs.assets import Level, Mesh
from acecs.systems.render.drawlist import DrawList
from acecs.systems.render.gl import device
from acecs.systems.render.library import GLLimits
from acecs.systems.render.records import MOST_EXTRAS, Record
from acecs.systems.render.viewpoint import aim
from tests.systems.render.rig import PROJECTION, VECTORS, VIEW, CountingGL, Still, card, extent, near, solid, square

PRIMARIES = ("#ff0000", "#00ff00", "#0000ff")


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_alpha_particles_are_drawn_far_to_near_across_textures(screen, order):
    textures = {f"t{i}": solid(*np.eye(3)[i] * 255, side=4 << i) for i in range(3)}
    world = Still({f"m{i}": Mesh(texture=f"t{i}", size=(2, 2)) for i in range(3)}, textures)
    for i in order:
        world.add(f"m{i}", (0, i, 0), translucency=0.5)
    assert screen.middle(world) == near(128, 64, 32)


def test_quads_meshes_parts_and_blends_share_one_order(screen):
    layered = Mesh(surfaces=(square(color="#00ff00"), square(color="#00ff00"), square(half=0.01)), facing="fixed")
    world = Still({"red": card("#ff0000"), "layered": layered, "glow": card("#0000ff", "additive")})
    world.add("glow", (0, 2, 0)).add("red", translucency=0.5).add("layered", (0.2, 1, 0), translucency=0.5)
    world.add_part("red", position=(0, 1.5, 0), translucency=0.5)
    # Blue, half covered by red, three quarters by green, and half by red again.
    assert screen.middle(world, parts=True) == near(255 * 9 / 16, 255 * 3 / 8, 255 / 16)


def test_solid_surfaces_go_first_and_hide_what_is_behind_them(screen):
    world = Still({"wall": card("#ff0000", "opaque"), "glow": card("#0000ff", "additive"), "mist": card("#00ff00")})
    world.add("glow", (0, -1, 0)).add("mist", (0, 1, 0), translucency=0.2).add("wall")
    assert screen.middle(world) == near(255, 0, 255)


def test_an_alpha_tested_edge_blends_with_the_solid_surface_behind_it(screen):
    wall = Mesh(surfaces=(square(3, 2, color="#ff0000", blend="opaque"),), facing="fixed")
    world = Still({"leaf": card("#0000ffcc", "clip"), "wall": wall}).add("leaf").add("wall", (0, -2, 0))
    assert screen.middle(world) == near(51, 0, 255)


def test_the_sort_centre_decides_the_order(screen):
    world = Still({"red": card("#ff0000", sort_center=(1, 0, 0)), "green": card("#00ff00")})
    world.add("red", (0, 1.5, 0), scale=2, rotation=(1, 0, 0, -1)).add("green")  # The centre comes 2 m nearer.
    assert screen.middle(world) == near(255, 0, 0)


@pytest.mark.parametrize(
    ("levels", "query"), [(case["levels"], query) for case in VECTORS["degrade"] for query in case["queries"]]
)
def test_the_level_of_detail_is_the_worked_one(screen, levels, query):
    meshes = {f"level{i}": card(color, size=(20, 20)) for i, color in enumerate(PRIMARIES)}
    table = tuple(Level(max_distance=level[2], mesh=f"level{i}") for i, level in enumerate(levels))
    world = Still({"m": card(PRIMARIES[0], size=(20, 20), levels=table), **meshes})
    world.add("m", (0, query["distance"] - 4, 0), scale=query["scale"])
    assert screen.middle(world) == near(*np.eye(3)[query["level"]] * 255)


def test_a_level_brings_its_own_facing_and_one_with_no_mesh_draws_nothing(screen):
    levels = (Level(max_distance=10, mesh="quad", facing="viewer"), Level(max_distance=1e9))
    from_east = Mat4.look_at(Vec3(4, 0, 0), Vec3(), Vec3(0, 0, 1))
    meshes = {"m": Mesh(levels=levels), "quad": card(facing="fixed", size=(20, 20))}
    assert extent(screen.show(Still(meshes).add("m", scale=0.1), from_east)) == (48, 80, 48, 80)
    assert not screen.show(Still(meshes).add("m", scale=0.06), from_east).any()


def listed(world):
    """The positions that are sent to the GPU, in their order."""
    todo = DrawList(GLLimits())
    aim(todo.view, VIEW, PROJECTION, (0, 0, 0), np.eye(3), False)
    memory = np.zeros(64, np.dtype(Record))
    todo.build(world, SimpleNamespace(lend=lambda *_: memory.ctypes.data))
    (written,) = todo.batches()
    records = memory[memory.view(np.int32)[: todo.count]] if written.has_list else memory[: todo.count]
    return np.add(records["place"][:, :3], [0.0, -4.0, 0.0]).round(3).tolist()


def test_culling_drops_only_what_cannot_reach_the_view():
    world = Still({"m": card(size=(0.2, 0.2))}).add("m", (6, 0, 0), stretch=(5, 0, 0))
    world.add("m", (6.1, 0, 0)).add("m", (6.2, 0, 0), scale=25).add("m", (0, -9, 0)).add("m", (0, 0, -6))
    world.add("m", (3.9, 0, 3.9))
    assert sorted(listed(world)) == [[3.9, 0, 3.9], [6, 0, 0], [6.2, 0, 0]]


def test_additive_particles_alone_are_not_sorted():
    world = Still({"m": card(blend="additive")}).add("m", (0, 1, 0)).add("m", (0, 3, 0)).add("m", (0, 2, 0))
    assert [y for _, y, _ in listed(world)] == [1, 3, 2]


@pytest.mark.parametrize("blend", ["alpha", "additive"])
def test_more_than_a_buffer_texture_holds_is_drawn_the_same(screen, monkeypatch, blend):
    meshes = {"quad": card("#10305080", blend, (0.1, 0.1)), "stack": Mesh(surfaces=(stack(3),))}
    world, random = Still(meshes), np.random.default_rng(7)
    for number, position in enumerate(random.uniform(-2, 2, (40_000, 3))):
        world.add("quad" if number % 50 else "stack", position, stretch=(0.1 * (number % 2), 0, 0))
    expected = screen.show(world)
    monkeypatch.setattr(device, "GLLimits", lambda side, texels: GLLimits(side, 65_536))
    counter = CountingGL(monkeypatch)
    assert np.array_equal(screen.show(world), expected)
    sizes = [size for _, size, address, _ in counter.arguments["glBufferData"] if address]
    assert sizes.count(32 * (65_536 // MOST_EXTRAS)) == 40_000 * MOST_EXTRAS // 65_536
    assert max(sizes) <= 16 * 65_536


def test_a_large_mesh_leaves_the_other_records_to_the_simple_shaders(screen, monkeypatch):
    world = Still({"quad": card(size=(0.01, 0.01)), "stack": Mesh(surfaces=(stack(500),))}).add("stack", (0, 5, 0))
    for position in np.random.default_rng(8).uniform(-2, 2, (20_000, 3)):
        world.add("quad", position)
    screen.show(world)
    counter = CountingGL(monkeypatch)
    screen.show(world)
    assert [run[1:4] for run in counter.arguments["glUniform4i"]] == [(0, 4096, 4595), (4096, 15_905, 15_905)]


def test_every_one_of_many_meshes_of_mixed_sizes_is_drawn_once(screen):
    meshes = {f"m{n}": Mesh(surfaces=(stack(n),), facing="fixed") for n in (1, 2, 7)}
    world = Still(meshes)
    layers = np.random.default_rng(2).choice([1, 2, 7], (24, 24))
    for (row, column), n in np.ndenumerate(layers):
        world.add(f"m{n}", ((column - 11.5) / 4, 0, (11.5 - row) / 4))
    assert np.array_equal(screen.show(world)[18:112:4, 18:112:4, 0], layers * 16)


def stack(count):
    """A small square that is drawn this many times over, in one surface."""
    surface = square(half=0.1, color="#100000", blend="additive")
    return msgspec.structs.replace(surface, triangles=surface.triangles * count)
