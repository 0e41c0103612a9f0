import numpy as np
from pyglet.math import Mat4

import acecs
from acecs.assets import EmitterDef, Mesh, Pack, Part, Setup, hooks
from tests.systems.render.rig import MIDDLE, SIDE, card, extent, near, solid


def world_of(emitter=None, **options):
    pack = Pack(
        meshes={"card": card(), "speck": card(size=(0.01, 0.01)), "cells": Mesh(texture="cells", flipbook=(2, 1))},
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
