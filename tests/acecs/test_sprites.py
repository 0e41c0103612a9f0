"""`sprite=`: images that a game makes as it runs."""

import gc
import pickle

import numpy as np
import pygame
import pytest
from PIL import Image
from pyglet.math import Mat4

import acecs
from acecs import Emitter, Pack, Renderer, SurfaceRenderer, Transform, hooks
from acecs.jit import Table
from acecs.jit.images import tree
from tests.content_invariants import check_content
from tests.invariants import check_tables
from tests.kit import make_world, run
from tests.systems.render.conftest import screen  # noqa: F401
from tests.systems.render.rig import SIDE

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
PROJECTION = Mat4.orthogonal_projection(0, SIDE, SIDE, 0, -100, 100)
MESH = {"size": 8, "filter": "nearest", "texture": "blue"}
STILL = {"mesh": "m", "burst": 1, "lifespan": 0.5}


def image(color, width=2, height=2):
    return np.full((height, width, 4), (*color, 255), np.uint8)


def flat_world(mesh=MESH, emitter=STILL, **rest):
    return make_world(emitters={"it": emitter}, meshes={"m": mesh}, textures={"blue": image(BLUE)}, up="-y", **rest)


@pytest.fixture(params=["Renderer", "SurfaceRenderer"])
def show(request):
    def on_a_surface(world):
        SurfaceRenderer(world).draw(surface := pygame.Surface((SIDE, SIDE)))
        return pygame.surfarray.array3d(surface).swapaxes(0, 1)

    if request.param == "Renderer":
        return lambda world: request.getfixturevalue("screen").show(world, Mat4(), PROJECTION)
    return on_a_surface


def extent(picture, color):
    """The width and height of what has a colour."""
    rows, columns = np.nonzero((picture == color).all(axis=2))
    return (np.ptp(columns) + 1, np.ptp(rows) + 1) if len(rows) else (0, 0)


def shown_colors(world):
    sources = (world.mesh_sources[index] for index in world.particles().mesh)
    return sorted(tuple(each.assets.pixels(each.definition.texture)[0, 0, :3]) for each in sources)


def test_each_play_shows_its_own_image_at_the_quads_height(show):
    world = flat_world()
    world.play_at("it", (20, 20), sprite=image(RED, 6, 2))
    world.burst("it", [(60, 20)], sprite=Image.fromarray(image(GREEN, 1, 2)))
    world.play_at("it", (100, 20))
    assert [extent(show(world), color) for color in (RED, GREEN, BLUE)] == [(24, 8), (4, 8), (8, 8)]
    check_tables(world), check_content(world)


def test_pixels_per_meter_sizes_it_and_a_flipbook_cuts_it_up(show):
    world, surface = (
        flat_world({"pixels_per_meter": 1, "flipbook": [2, 1], "filter": "nearest"}),
        pygame.Surface((20, 6)),
    )
    surface.fill(RED), surface.fill(GREEN, (10, 0, 10, 6))
    world.burst("it", [(20, 20), (60, 20)], frames=[1, 0], sprite=surface)
    surface.fill(BLUE)  # It was copied.
    assert extent(show(world)[:, :40], GREEN) == extent(show(world)[:, 40:], RED) == (10, 6)


@pytest.mark.parametrize("strip", [{"ribbon": True, "rate": 20}, {"tail": 0.3}])
def test_strips_show_it(show, strip):
    world = flat_world(emitter=STILL | strip | {"velocity": [100, 0, 0]})
    for y, color in (20, RED), (60, GREEN):
        world.play_at("it", (10, y), sprite=image(color))
    world.step(0.4)
    assert extent(show(world), RED) == extent(show(world), GREEN) and extent(show(world), RED)[0] > 25


@pytest.mark.parametrize("strip", [{"ribbon": True, "rate": 20}, {"tail": 0.3}, {"beam": True}])
@pytest.mark.parametrize("mesh", [{"size": 8}, {"pixels_per_meter": 2}, {"pixels_per_meter": 2, "repeat": True}])
def test_a_strip_is_laid_out_as_if_it_were_the_meshs_texture(mesh, strip):
    def ends(mesh, **play):
        emitters = {"it": STILL | strip | {"velocity": [100, 0, 0]}}
        world = make_world(emitters=emitters, meshes={"m": mesh}, textures={"red": image(RED, 10, 6)})
        world.play_at("it", (0, 0), target=(50, 0), **play)
        world.step(0.4)
        segments = world.strips().segments
        return np.array([segments[end][field] for field in ("width", "u") for end in ("start", "end")])

    shown = ends(mesh, sprite=image(RED, 10, 6))
    assert shown == pytest.approx(ends(mesh | {"texture": "red"}))
    assert shown[:2] == pytest.approx(mesh.get("size", 3)) and np.ptp(shown[2:]) > 0.4


def test_it_waits_for_a_scripts_later_emitters_and_children_keep_their_own():
    script = [hooks.CallPES(script="later", pause=1), hooks.NoOp(time=40)]
    scripts = {"script": script, "later": [hooks.CreateParticle(time=0.5, emitter="it")]}
    emitters = {"it": STILL | {"lifespan": 99, "trail": "child"}, "child": STILL | {"lifespan": 99}}
    world = make_world(emitters=emitters, scripts=scripts, meshes={"m": MESH}, textures={"blue": image(BLUE)})
    world.play_at("script", (0, 0), sprite=image(RED))
    run(world, 45, 1)  # There is a collection on the way.
    assert shown_colors(world) == [BLUE, RED]


def test_an_equal_image_is_the_same_mesh_and_a_play_replaces_one_of_another():
    world = flat_world(emitter=STILL | {"rate": 10})
    entity = world.create(Transform())
    world.play(entity, "it", sprite=image(RED)), world.play(entity, "it", sprite=image(RED))
    assert len(set(world.particles().mesh)) == 1
    world.play(entity, "it", sprite=image(GREEN))
    run(world, 1)
    assert set(shown_colors(world)) == {GREEN}


def test_a_snapshot_keeps_it_and_a_reload_gives_it_the_new_mesh():
    world = flat_world(emitter=STILL | {"rate": 10})
    entity = world.create(pickle.loads(pickle.dumps(Emitter("it", sprite=image(RED)))))
    saved = world.snapshot()
    world.despawn(entity)
    for number in range(200):
        world.play_at("it", (0, 0), rate=0, sprite=image((0, number, 0))), world.step(0.2)
    world.restore(saved)
    assert shown_colors(world) == [RED]
    world.reload(acecs.load(Pack(emitters={"it": STILL | {"rate": 10}}, meshes={"m": {"size": 3}})))
    assert shown_colors(world) == [RED]
    assert world.mesh_sources[world.particles().mesh[0]].definition.size == (3, 3)
    check_content(world)


@pytest.mark.parametrize("kind", [Renderer, SurfaceRenderer])
def test_a_new_sprite_every_frame_leaves_tables_and_atlases_flat(kind, request):
    world, surface, sizes = flat_world(emitter=STILL | {"lifespan": 0.2}), pygame.Surface((SIDE, SIDE)), []
    target = (request.getfixturevalue("screen") and (Mat4(), PROJECTION)) if kind is Renderer else (surface,)
    with kind(world) as renderer:
        library = renderer._opened(None)[1].library
        for number in range(600):
            world.play_at("it", (20, 20), sprite=image((number % 256, number // 256, 0), 8 + number % 9, 12))
            world.step(1 / 30), world.events(), renderer.draw(*target)
            rows = sum(each.count for each in tree([world._state.content, library.tables]) if type(each) is Table)
            held = len(world._engine.catalog.store._all), len(library._shared._entries), len(world.meshes)
            sizes.append((*held, rows, world._state.emitters.count, library.atlas.side, library.atlas.pages))
    assert (np.max(sizes[300:], axis=0) <= 1.1 * np.max(sizes[:300], axis=0)).all()
    assert len(world.meshes) < 80


def test_it_is_let_go_after_its_last_particle():
    world = flat_world()
    world.play_at("it", (0, 0), sprite=image(RED))
    index = world.particles().mesh[0]
    world.step(40), gc.collect()
    assert world.mesh_sources[index] is None and not world._engine.sprites._by_image


@pytest.mark.parametrize("sprite", ["coin.png", np.zeros((4, 4, 3), np.uint8), pygame.Surface((0, 9))])
def test_what_is_not_an_image_is_refused(sprite):
    with pytest.raises(ValueError, match="sprite"):
        flat_world().play_at("it", (0, 0), sprite=sprite)
