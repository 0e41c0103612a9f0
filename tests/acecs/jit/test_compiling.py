"""When kernels compile, and that a cache never serves old code."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

import acecs
from acecs.jit import KERNELS, Struct, Table, append, f32, kernel, struct
from tests.kit import NAMES, PORTAL_DAT, ROOT, make_world, run

PROBE = """
import logging, sys
import acecs
logging.basicConfig(stream=sys.stdout, level=logging.INFO, format="%(message)s")
world = acecs.World(acecs.load(acecs.Pack()))
world.viewer = (3, 4, 0)
print(world._state.view.odometer)
"""


@struct
class Log(Struct):
    values: Table[f32]


def test_nothing_compiles_after_warm_up_whatever_the_host_passes(caplog):
    acecs.warm_up()
    caplog.clear()
    assert all("compiled" in vars(each) for each in KERNELS)
    frozen = np.arange(24, dtype=np.float16).reshape(4, 6)
    frozen.flags.writeable = False
    with caplog.at_level("INFO", "acecs.compile"):
        world = make_world(PORTAL_DAT, seed=np.uint8(3))
        entities = world.spawn_many(np.uint32(NAMES["setup_portal"]), frozen[:, ::2], scale=2)
        entity = world.spawn(NAMES["setup_animated"], np.array([1, 2, 3], np.int16), [2, 0, 0, 0], guid=np.uint32(9))
        for dt in (1, np.float32(0.1), np.int64(0)):
            world.step(dt)
        world.move_many(entities.astype(np.uint16)[::-1], np.asfortranarray(frozen[:, :2]), frozen[:, 1:5])
        world.move(np.int32(entity), frozen[1, :3], teleport=1)
        world.set_parts(entity, [[1, 2, 3]], frozen[:1, :4])
        world.play(entity, "burst", 1, tint=(1, 0, 1), size=2, rate=np.float32(2))
        world.viewer = frozen[0, :3]
        world.prewarm(entity, 1)
        run(world, 0.2)
        assert len(world.particles()) == len(world.buffers().instances) > 0
    assert "compiling" not in caplog.text


def test_a_failure_to_grow_a_table_reaches_the_caller_of_the_kernel(monkeypatch):
    @kernel
    def fill(log: Log, count: int) -> None:
        for number in range(count):
            row = append(log.values)
            log.values[row] = number

    log = Log()
    fill(log, 100)
    assert log.values.used.tolist() == list(range(100))

    def refuse(*_):
        raise MemoryError

    monkeypatch.setattr(np, "zeros", refuse)
    with pytest.raises(MemoryError):
        fill(log, 1000)
    assert log.values.count == log.values.capacity


@pytest.fixture
def install(tmp_path):
    for folder in ("acecs", "assets", "components", "systems"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__", "builtin"))
    return tmp_path


def probe(install, first="", **env):
    env = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")} | env
    done = subprocess.run(
        [sys.executable, "-c", first + PROBE], cwd=install, env=env, check=True, capture_output=True, text=True
    )
    return "compiling move_viewer" in done.stdout, float(done.stdout.split()[-1])


def test_an_edit_to_a_callee_in_another_file_is_never_served_from_the_cache(install):
    assert [probe(install), probe(install)] == [(True, 5), (False, 5)]
    callee = install / "acecs" / "jit" / "geometry.py"
    callee.write_text(callee.read_text().replace("math.sqrt(dot(vector, vector))", "dot(vector, vector)"))
    assert probe(install) == (True, 25)


def test_a_kernel_compiles_after_the_opengl_driver_has_loaded_an_llvm_of_its_own(install, xvfb):
    assert probe(install, "import pyglet\nwindow = pyglet.window.Window()", DISPLAY=xvfb["DISPLAY"]) == (True, 5)


@pytest.mark.skipif(sys.platform == "win32", reason="the user's cache folder cannot be redirected there")
def test_it_runs_with_nowhere_to_write_a_cache(install):
    blocked = install / "acecs" / "jit" / "__pycache__"  # A file in a folder's place stops even the superuser.
    blocked.touch()
    homeless = {"HOME": str(blocked), "XDG_CACHE_HOME": str(blocked)}
    assert [probe(install, **homeless), probe(install, **homeless)] == [(True, 5), (True, 5)]
