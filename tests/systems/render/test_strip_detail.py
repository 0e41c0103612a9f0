"""A draw traces only the strips that it can show, and only as finely."""

from types import SimpleNamespace

import numpy as np
import pytest
from pyglet.math import Mat4

from acecs import Renderer
from acecs.systems.render.drawlist import DrawList
from acecs.systems.render.library import GLLimits
from acecs.systems.render.viewpoint import aim
from tests.kit import make_world, run
from tests.systems.render.rig import SIDE, VIEW

SPRAY = {"mesh": "line", "rate": 60, "velocity": [0, 0, 4], "acceleration": [0, 0, -6]}
KINDS = {
    "ribbon": SPRAY | {"ribbon": True, "velocity": [2, 0, 4], "opacity_over_life": [1, 0]},
    "tail": SPRAY | {"tail": 0.5, "spread": 40, "rate": 8},
    "beam": SPRAY | {"beam": {"segments": 64, "jitter": 0.02}, "rate": 2},
}


def playing(kind, threads=1, copies=1):
    world = make_world(emitters=KINDS, meshes={"line": {"size": 0.3, "blend": "alpha"}}, threads=threads)
    for number in range(copies):
        world.play_at(kind, (number / 400 - 1, 0, -1), target=(2, 0, 1))
    run(world, 1.2)
    return world


def seeing(half):
    return Mat4.orthogonal_projection(-half, half, -half, half, -100, 100)


def records(world, half, origin=(0, 0, 0), pixels=SIDE):
    todo, memory = DrawList(GLLimits()), np.zeros(1 << 20, np.uint8)
    aim(todo.view, VIEW, seeing(half), origin, np.eye(3), False)
    todo.build(world, SimpleNamespace(lend=lambda *_: memory.ctypes.data, height=lambda: pixels))
    return todo.count


@pytest.mark.parametrize("kind", KINDS)
def test_a_strip_has_fewer_segments_the_smaller_it_looks_and_none_out_of_view(kind):
    world = playing(kind)
    whole = len(world.strips().segments) + len(world.buffers().instances)
    assert records(world, 4, pixels=100_000) == pytest.approx(whole, rel=0.1)
    assert 0 < records(world, 200) < whole / 4
    assert records(world, 4, (50, 0, 0)) == 0


@pytest.mark.parametrize("kind", KINDS)
def test_the_picture_is_nearly_that_of_full_detail(screen, monkeypatch, kind):
    world = playing(kind)
    picture = screen.show(world, VIEW, seeing(3))
    monkeypatch.setattr("acecs.systems.render.gl.destination.MappedDestination.height", lambda _: 0)
    full = screen.show(world, VIEW, seeing(3))
    assert 0 < np.abs(picture - full).sum() < 0.1 * full.sum()


@pytest.mark.parametrize("kind", KINDS)
def test_threads_do_not_change_the_picture(screen, kind):
    pictures = []
    for threads in 1, 3:
        with Renderer(playing(kind, threads, 600)) as renderer:
            screen.clear()
            renderer.draw(VIEW, seeing(3))
            assert renderer._open[1].collection.collectors.count == threads
            pictures.append(screen.pixels())
    assert np.array_equal(*pictures)
