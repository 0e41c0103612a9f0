import tracemalloc

import numpy as np
import pytest
from PIL import Image
from pyglet.math import Mat4

import acecs
from acecs.assets import EmitterDef, Mesh, Pack, Part, Setup, hooks
from acecs.bench import synthetic_dat as made
from tests.systems.render.rig import MIDDLE, PROJECTION, SIDE, VIEW, CountingGL, card, extent, near, solid


def world_of(emitter=None, **options):
    pack = Pack(
        meshes={
            "card": card(),
            "speck": card(size=(0.01, 0.01)),
            "cells": Mesh(texture="cells", flipbook=(2, 1)),
            "pair": Mesh(texture="cells", size=(2, 2)),
        },
        textures={"white": solid(255, 255, 255), "cells": np.hstack([solid(255, 0, 0), solid(0, 0, 255)])},
        emitters={"e": emitter or EmitterDef(mesh="card", burst=1)},
        setups={"statue": Setup(parts=(Part(mesh="card", origin=(1, 0, 0), scale=(0.5, 1, 1)),))},
    )
    return acecs.World(acecs.load(pack), **options)


def test_a_flipbook_and_a_colour_curve_reach_the_screen(screen):
    world = world_of(EmitterDef(mesh="cells", burst=1, color_over_life=("#ffffff", "#000000")))
    world.play_at("e", (0, 0, 0))
    world.step(0.25)
    assert screen.middle(world) == near(191, 0, 0, tolerance=4)
    world.step(0.5)
    assert screen.middle(world) == near(0, 0, 64, tolerance=4)


def test_a_part_is_drawn_in_its_place_with_its_ramp(screen):
    world = world_of()
    world.fire(world.spawn("statue", (0, 0, 1)), hooks.Transparent(end=0.5))
    world.step(0.1)
    shown = screen.show(world, parts=True)
    assert extent(shown) == (72, 88, 32, 64)
    assert shown[48, 80].tolist() == near(128, 128, 128)


def test_a_2d_world_draws_particles_and_parts_at_their_pixels(screen):
    world = world_of(up="y", units_per_meter=10)
    world.play_at("e", (20, 100))
    world.spawn("statue", (80, 30))
    world.step(0.1)
    shown = screen.show(world, Mat4(), Mat4.orthogonal_projection(0, SIDE, 0, SIDE, -1, 1), parts=True)
    assert extent(shown[:MIDDLE]) == (10, 30, 18, 38)
    assert extent(shown[MIDDLE:]) == (85, 95, 24, 44)


def test_a_particle_49_km_out_is_where_it_would_be_at_home(screen):
    def picture(place):
        world = world_of(EmitterDef(mesh="speck", burst=1, velocity=(0.1, 0, 0)))
        for each in (-30_000, 0, 0), place, (0, -30_000, 0):
            world.play_at("e", each)
        world.step(0.1)
        view = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, -0.03], [0, 0, 0, 1]])
        return screen.show(world, view, Mat4.perspective_projection(1, 0.001, 10, 90), origin=place)

    assert extent(picture((48_960.0013, 48_777.7771, 94.0007))) == extent(picture((0, 0, 0))) == (75, 96, 53, 75)


PIXELS = Mat4(), Mat4.orthogonal_projection(-64, 64, -64, 64, -100, 100)


def flat_world(threads=1, **emitters):
    meshes = {"card": card(size=(0.2, 0.2)), "dart": card(size=(0.04, 0.4)), "dot": Mesh(size=(0.03, 0.03))}
    pack = Pack(meshes=meshes, textures={"white": solid(255, 255, 255)}, emitters=emitters)
    return acecs.World(acecs.load(pack), up="y", units_per_meter=100, threads=threads)


def test_at_one_depth_the_newest_is_on_top_as_others_die(screen):
    fading = {"color_over_life": ("#ff0000", "#0000ff"), "lifespan_jitter": 0.4}
    world = flat_world(stream=EmitterDef(mesh="card", rate=20, velocity=(0.05, 0, 0), **fading))
    world.play_at("stream", (0, 0))
    for _ in range(40):
        world.step(0.07)
        live = world.particles()
        assert screen.middle(world, *PIXELS) == near(*255 * live.color[live.age.argmin()])


def test_a_burst_keeps_its_order_as_others_die(screen):
    """Their lives differ, so their colours do. The one on top stays there until it dies."""
    pile = EmitterDef(mesh="card", burst=30, lifespan=2, lifespan_jitter=1.5, color_over_life=("#000000", "#ffffff"))
    world = flat_world(pile=pile)
    world.play_at("pile", (0, 0))
    world.step(0.4)
    lifespan, checked = 0, set()
    while world.time < 2.5:
        world.step(0.05)
        before, lifespan = lifespan, 255 * world.time / screen.middle(world, *PIXELS)[0]
        if before > world.time + 0.1:
            assert lifespan == pytest.approx(before, rel=0.04)
            checked.add(world.stats.particles)
    assert len(checked) > 5


def test_order_goes_before_depth_and_age(screen):
    def card_of(color, order):
        return EmitterDef(mesh="card", burst=1, color_over_life=(color,), order=order)

    world = flat_world(top=card_of("#ff0000", 127), middle=card_of("#00ff00", 0), bottom=card_of("#0000ff", -128))
    for name, z, expected in ("bottom", 20, (0, 0, 255)), ("top", -20, (255, 0, 0)), ("middle", 0, (255, 0, 0)):
        world.play_at(name, (0, 0, z))
        world.step(0.1)
        assert screen.middle(world, *PIXELS) == near(*expected)


def test_a_stretched_sprite_keeps_its_heading_when_drag_has_stopped_it(screen):
    world = flat_world(throw=EmitterDef(mesh="dart", burst=1, lifespan=9, velocity=(-1, 0, 0), drag=8, stretch=0.02))
    world.play_at("throw", (0, 0))
    world.step(8)
    assert extent(screen.show(world, *PIXELS)) == pytest.approx((31.5, 71.5, 62, 66), abs=0.5)


def crowd(threads):
    """Many more than are in view, of every kind that can be culled, and one that cannot."""
    spray = {"mesh": "dot", "velocity": (0, 0, 1), "spread": 180, "acceleration": (0.5, 0, -1), "lifespan": 2}
    spray |= {"color_over_life": ("#ff0000", "#00ff00", "#0000ff"), "scale_over_life": (1, 9, 1)}
    world = flat_world(
        threads,
        steady=EmitterDef(rate=200, drag=1, **spray),
        sized=EmitterDef(rate=200, scale_jitter=0.9, **spray),
        bursts=EmitterDef(burst=400, **spray),
        sparks=EmitterDef(rate=20, stretch=0.1, **spray),
    )
    for number in range(240):
        world.play_at(
            ("steady", "sized", "bursts", "sparks")[number % 4], (number % 15 * 90 - 600, number // 15 * 90 - 700)
        )
        world.step(0.007)
    return world


def test_neither_threads_nor_culling_change_the_picture(screen):
    def third_picture(world):
        with acecs.Renderer(world) as renderer:
            for _ in range(3):
                screen.clear()
                renderer.draw(*PIXELS)
            return screen.pixels()

    world = crowd(1)
    culled = third_picture(world)
    assert np.array_equal(third_picture(crowd(4)), culled)
    # Under a camera that sees them all, none is culled. The same scale, with a viewport that is mostly off the screen.
    screen.gl.glViewport(-15 * MIDDLE, -15 * MIDDLE, 16 * SIDE, 16 * SIDE)
    whole = screen.show(world, Mat4(), Mat4.orthogonal_projection(-1024, 1024, -1024, 1024, -100, 100))
    assert np.abs(whole - culled).max() <= 3
    assert culled.mean() > 30


def test_threads_draw_a_crowd_in_view_as_one_does(screen):
    wide = Mat4(), Mat4.orthogonal_projection(-900, 900, -900, 900, -100, 100)
    assert crowd(1).stats.particles > 40_000
    assert np.array_equal(screen.show(crowd(4), *wide), screen.show(crowd(1), *wide))


def test_a_beam_reaches_the_screen_without_its_sprite_and_goes_with_its_particle(screen):
    world = world_of(EmitterDef(mesh="card", burst=1, beam=True, scale_over_life=0.5))
    world.play_at("e", (-2, 0, 0), target=(3, 0, 0))
    assert extent(screen.show(world)) == (32, 112, 56, 72)
    world.step(2)
    assert not screen.show(world)[..., :3].any()


def test_a_mesh_whose_file_was_being_overwritten_is_drawn_once_it_can_be_read(screen, tmp_path):
    path = made.write_small(tmp_path / "p.dat")
    world, whole = acecs.World(acecs.load(path)), path.read_bytes()
    world.spawn(made.MESH)
    with acecs.Renderer(world, parts=True) as renderer:
        for content in (whole[:500], whole):
            path.write_bytes(content)
            screen.clear((0, 0, 0))
            renderer.draw(VIEW, PROJECTION)
            assert screen.pixels().any() == (content is whole)


def test_one_renderer_takes_turns_between_two_crowds(screen):
    """A thread that wakes late for one must not do the other's jobs on the wrong tables."""
    worlds = crowd(4), crowd(4)
    worlds[1].step(0.3)
    expected = [screen.show(world, *PIXELS) for world in worlds]
    with acecs.Renderer(worlds[0]) as renderer:
        for turn in range(6):
            renderer.world = worlds[turn % 2]
            screen.clear()
            renderer.draw(*PIXELS)
            assert np.array_equal(screen.pixels(), expected[turn % 2])


def test_a_negative_width_mirrors_a_sprite(screen):
    def left_half(width):
        world = world_of(EmitterDef(mesh="pair", burst=1, width_over_life=(width,)))
        world.play_at("e", (0, 0, 0))
        world.step(0.1)
        shown = screen.show(world)
        return extent(shown)[:2], shown[MIDDLE, MIDDLE - 12].tolist()

    assert left_half(2) == ((32, 96), near(223, 0, 32, tolerance=8))
    assert left_half(-1) == ((48, 80), near(0, 0, 255))


def test_the_memory_that_a_spike_took_is_given_back(screen):
    world = flat_world(spike=EmitterDef(mesh="dot", burst=400_000, lifespan=0.1))
    world.play_at("spike", (5000, 0))
    world.step(0.05)
    tracemalloc.start()
    with acecs.Renderer(world) as renderer:
        renderer.draw(*PIXELS)
        at_the_spike = tracemalloc.get_traced_memory()[0]
        world.step(1)
        for _ in range(700):
            renderer.draw(*PIXELS)
        later = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert at_the_spike - later > 400_000 * 16


def painted(color, name="m", **emitter):
    """A card of one colour, whose mesh and texture may have any name."""
    meshes, textures = {name: Mesh(texture=name, size=(2, 2))}, {name: solid(*color, side=60)}
    return acecs.load(Pack(meshes=meshes, textures=textures, emitters={"e": {"mesh": name, "burst": 1, **emitter}}))


def drawn_by(renderer, screen):
    screen.clear()
    renderer.draw(VIEW, PROJECTION)
    return screen.pixels()[MIDDLE, [MIDDLE - 32, MIDDLE + 32]].tolist()


def test_a_brief_effect_is_drawn_as_it_was_after_a_reload_has_taken_its_mesh(screen):
    world = acecs.World(painted((255, 0, 0), "old"))
    world.play_at("e", (-2, 0, 0))
    world.reload(painted((0, 0, 255), "new"))
    world.play_at("e", (2, 0, 0))
    with acecs.Renderer(world) as renderer:
        assert drawn_by(renderer, screen) == [[255, 0, 0], [0, 0, 255]]


def test_a_repainted_texture_shows_at_once_and_a_restore_brings_back_the_old_one(screen, tmp_path):
    def saved_as(color):
        Image.new("RGB", (4, 4), color).save(tmp_path / "it.png")
        mesh, emitter = Mesh(texture="it.png", size=(2, 2)), {"mesh": "m", "burst": 1}
        return acecs.load(Pack(meshes={"m": mesh}, emitters={"e": emitter}, folder=tmp_path))

    world = acecs.World(saved_as("red"))
    world.play_at("e", (-2, 0, 0))
    with acecs.Renderer(world) as renderer:
        saved, colors = world.snapshot(), [drawn_by(renderer, screen)[0]]
        world.reload(saved_as("blue"))
        colors += [drawn_by(renderer, screen)[0] for _ in range(2)]
        world.restore(saved)
        assert [*colors, drawn_by(renderer, screen)[0]] == [[255, 0, 0], [0, 0, 255], [0, 0, 255], [255, 0, 0]]


def test_later_meshes_take_the_rows_and_the_atlas_space_of_those_that_have_gone(screen):
    world = acecs.World(painted((0, 255, 0), "stays", lifespan=999))
    world.play_at("e", (2, 0, 0))
    with acecs.Renderer(world) as renderer:
        for red in range(60):
            world.reload(painted((red, 9, 9), f"m{red}", lifespan=0.1))
            world.play_at("e", (-2, 0, 0))
            assert drawn_by(renderer, screen) == [[red, 9, 9], [0, 255, 0]]
            world.step(0.2)
        library = renderer._open[1].library
        assert (library.atlas.side, library.atlas.pages) == (256, 1)
        assert len(world.meshes) <= 3 and library.tables.looks.count <= 8 and library.vertices.count <= 16


def test_a_reload_sends_no_texture_that_is_the_same(screen, monkeypatch):
    world = acecs.World(painted((255, 0, 0)))
    world.play_at("e", (-2, 0, 0))
    with acecs.Renderer(world) as renderer:
        drawn_by(renderer, screen)
        counter = CountingGL(monkeypatch)
        world.reload(painted((255, 0, 0)))
        assert [drawn_by(renderer, screen)[0] for _ in range(3)] == [[255, 0, 0]] * 3
    assert counter.calls["glTexSubImage3D"] == 0


@pytest.mark.parametrize("blend", ["alpha", "additive"])
def test_the_slots_that_threads_leave_blank_draw_nothing(screen, blend):
    cloud = EmitterDef(mesh="dot", burst=50_001, shape="box", box=(12, 1, 3), colors=("#ff0000", "#0000ff"))
    pack = Pack(meshes={"dot": Mesh(size=(0.1, 0.1), color="#08080880", blend=blend)}, emitters={"e": cloud})
    pictures = []
    for threads in 1, 4:
        world = acecs.World(acecs.load(pack), threads=threads)
        world.play_at("e", (0, 0, 1.7))
        world.step(0.1)
        pictures.append(screen.show(world))
    assert pictures[0][: MIDDLE - 2].any()
    assert not pictures[1][MIDDLE:].any()
    assert np.array_equal(*pictures)
