"""The cache never serves old, damaged or foreign code, and an edit costs only the compiles that it must."""

import gc
import importlib
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from numba import config
from numba.core import typed_passes

from acecs.jit import KERNELS, backend, cache, compile_all, frontend
from acecs.jit.backend import Processor
from acecs.jit.compiler import write_portable

FILES = {
    "main": """
from acecs.jit import kernel
from sample import far
from sample.far import BY_NAME, PAIR, WEIGHTS, Kind, Outer, extras, helper, scaled

@kernel
def answer(outer: Outer) -> int:
    constants = BY_NAME + far.BY_MODULE + PAIR.second + WEIGHTS[1] + Kind.B.value
    return constants + helper(outer.inner[0].wanted) + scaled(1) + extras(outer)[0].last

def run():
    outer = Outer()
    outer.inner.extend()
    outer.inner[0].wanted = 7
    outer.columns.add(0, far.Extra)
    extras(outer).extend()
    extras(outer)[0].last = 1
    return answer(outer)
""",
    "far": """
from enum import IntEnum
from typing import NamedTuple
import numpy as np
from acecs.jit import Columns, Struct, Table, column, i64, inline, routine, struct

class Kind(IntEnum):
    B = 2

class Pair(NamedTuple):
    first: int
    second: int

@struct
class Inner(Struct):
    other: i64
    wanted: i64

@struct
class Outer(Struct):
    inner: Table[Inner]
    columns: Columns[int]

@struct
class Extra(Struct):
    last: i64

extras = column("columns", 0, Extra)

BY_NAME, BY_MODULE, UNUSED = 10, 200, 5
PAIR, WEIGHTS = Pair(0, 3000), np.array([0, 40000])

@routine
def deepest(number: i64) -> int:
    return number * 100000

@inline
def helper(number: int) -> int:
    return deepest(number)

@inline
def unused(number: int) -> int:
    return number - 1

def scaler(function, factor):
    @inline
    def closure(number: int) -> int:
        return function(number) * factor
    return closure

scaled = scaler(helper, 10)
""",
}
ANSWER = 1_743_213


class Game:
    """A package with one kernel, imported afresh for each run as a new process would."""

    def __init__(self, folder, caplog):
        self.source, self.cache, self.carried, self.caplog = folder / "sample", folder / "cache", folder / "own", caplog
        self.source.mkdir()
        for name, text in FILES.items():
            (self.source / f"{name}.py").write_text(text)

    def edit(self, old, new):
        assert FILES["far"].count(old) == 1
        (self.source / "far.py").write_text(FILES["far"].replace(old, new))

    def start(self):
        for name in ("sample", "sample.main", "sample.far"):
            sys.modules.pop(name, None)
        KERNELS[:] = [each for each in KERNELS if each.__module__ != "sample.main"]
        return importlib.import_module("sample.main")

    def run(self):
        """Whether it compiled, and its answer."""
        self.caplog.clear()
        answer = self.start().run()
        return "compiling answer" in self.caplog.text, answer


@pytest.fixture
def game(tmp_path, monkeypatch, caplog):
    game = Game(tmp_path, caplog)
    caplog.set_level("INFO", "acecs.compile")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(config, "CACHE_DIR", str(game.cache))
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(game.cache))  # numba reads it again at each compile.
    monkeypatch.setattr(cache, "CARRIED", game.carried)
    yield game
    monkeypatch.undo()
    config.reload_config()


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        ("= 10, 200", "= 11, 200", 1),
        ("10, 200", "10, 202", 2),
        ("Pair(0, 3000)", "Pair(0, 3003)", 3),
        ("first: int\n    second: int", "second: int\n    first: int", -3000),
        ("[0, 40000]", "[0, 40004]", 4),
        ("B = 2", "B = 7", 5),
        ("number * 100000", "number * 200000", 1_700_000),
        ("scaler(helper, 10)", "scaler(helper, 11)", 100_000),
        ("scaler(helper, 10)", "scaler(unused, 10)", -1_000_000),
        ("other: i64\n    wanted: i64", "wanted: i64\n    other: i64", 0),
        ("last: i64", "before: i64\n    last: i64", 0),
        ("number: i64", "number: bool", -600_000),
    ],
)
def test_an_edit_to_anything_that_a_kernel_reaches_is_seen(game, old, new, change):
    assert game.run() == (True, ANSWER)
    game.edit(old, new)
    assert [game.run(), game.run()] == [(True, ANSWER + change), (False, ANSWER + change)]
    assert len(list(game.cache.rglob("*.nbc"))) == 1


def test_a_routine_that_kernels_share_is_cached_with_each_of_them(game, monkeypatch):
    monkeypatch.setattr(frontend, "_SHARED_SIZE", 0)
    assert len(game.start().answer._translate()) == 2
    assert [game.run(), game.run()] == [(True, ANSWER), (False, ANSWER)]


def test_an_edit_that_it_cannot_reach_costs_nothing(game):
    game.run()
    for edit in (("200, 5", "200, 6"), ("number - 1", "number - 2"), ("@routine", "# A comment.\n\n@routine")):
        game.edit(*edit)
        assert game.run() == (False, ANSWER)


@pytest.mark.parametrize(
    "harm",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:200] + bytes(400) + data[600:],
        lambda data: data + b"\0",
    ],
)
def test_a_damaged_file_costs_one_compile(game, harm):
    game.run()
    (path,) = game.cache.rglob("*.nbc")
    path.write_bytes(harm(path.read_bytes()))
    assert [game.run(), game.run()] == [(True, ANSWER), (False, ANSWER)]


def test_carried_kernels_need_no_compile_and_no_cache_until_the_game_is_updated(game):
    write_portable([game.start().answer], game.carried)
    assert (game.run(), game.cache.exists()) == ((False, ANSWER), False)
    game.edit("B = 2", "B = 3")
    assert game.run() == (True, ANSWER + 1)


def test_carried_code_that_needs_what_the_processor_lacks_is_passed_over(game, monkeypatch):
    feature = next(each for each in backend.host().features.split(",") if each.startswith("+"))
    demanding = (Processor(backend.PORTABLE[-1].name, feature),)
    monkeypatch.setattr(backend, "PORTABLE", demanding)
    write_portable([game.start().answer], game.carried)
    assert game.run() == (False, ANSWER)
    monkeypatch.setattr(backend, "host", lambda: Processor(demanding[0].name, "-" + feature[1:]))
    assert game.start().answer._cached.read() is None


@pytest.mark.parametrize("compile_it", [lambda main: main.run(), lambda main: compile_all([main.answer])])
def test_ctrl_c_in_a_compile_is_raised_and_leaves_it_usable(game, monkeypatch, compile_it):
    infer = typed_passes.NopythonTypeInference.run_pass

    def interrupt(*arguments):
        signal.raise_signal(signal.SIGINT)
        return infer(*arguments)

    main = game.start()
    usual = signal.getsignal(signal.SIGINT), sys.getswitchinterval()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(typed_passes.NopythonTypeInference, "run_pass", interrupt)
        compile_it(main)
    assert main.run() == ANSWER
    assert gc.isenabled()
    assert (signal.getsignal(signal.SIGINT), sys.getswitchinterval()) == pytest.approx(usual, abs=2e-6)


def test_threads_may_compile_at_once(game):
    first, second = game.start(), game.start()
    jobs = [first.run, second.run, lambda: compile_all([first.answer, second.answer]), first.run]
    with ThreadPoolExecutor(len(jobs)) as pool:
        assert list(pool.map(lambda job: job(), jobs)) == [ANSWER, ANSWER, None, ANSWER]
    assert gc.isenabled()
