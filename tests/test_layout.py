"""Who may import whom, and what importing costs."""

import ast
import os
import subprocess
import sys

import pytest

import acecs
from tests.kit import ROOT

MAY_IMPORT = {
    "assets": ("acecs.assets",),
    "components": ("acecs.assets", "acecs.components", "acecs.jit", "acecs.EmitterHandle"),  # That, only as a type.
    "acecs/jit": ("acecs.jit",),
    "systems": ("acecs.assets", "acecs.components", "acecs.jit"),
}
# A package of systems may import itself and those before it.
LAYERS = ("core", "collision", "emitters", "objects", "particles", "render")


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_a_package_imports_only_itself_and_what_lies_below_it(folder):
    for path in (ROOT / folder).rglob("*.py"):
        allowed = MAY_IMPORT[folder]
        if folder == "systems":
            package = path.relative_to(ROOT).parts[1]
            last = LAYERS.index(package if package in LAYERS else "particles")
            allowed += tuple(f"acecs.systems.{name}" for name in LAYERS[: last + 1])
        assert [name for name in imports_of(path) if name.startswith("acecs") and not name.startswith(allowed)] == [], (
            path
        )


def test_only_the_command_line_loads_the_benchmarks():
    users = [path for path in (ROOT / "acecs").rglob("*.py") if any("acecs.bench" in name for name in imports_of(path))]
    assert users == [ROOT / "acecs" / "cli" / "bench.py"]


def test_every_folder_of_modules_is_a_package_that_setuptools_will_find():
    folders = {path.parent for top in (*MAY_IMPORT, "bench", "acecs") for path in (ROOT / top).rglob("*.py")}
    assert [folder for folder in folders if not (folder / "__init__.py").exists()] == []


def test_nothing_that_is_installed_imports_the_generators():
    paths = [path for top in (*MAY_IMPORT, "bench", "acecs") for path in (ROOT / top).rglob("*.py")]
    users = {path.parent for path in paths if any("acecs.assets.generators" in name for name in imports_of(path))}
    assert users == {ROOT / "assets" / "generators"}


def test_every_public_name_exists():
    assert all(getattr(acecs, name) is not None for name in acecs.__all__)
    assert not hasattr(acecs, "np")


def run_without_a_display(code):
    env = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, env=env, check=True, stdout=subprocess.DEVNULL)


def test_help_imports_neither_numba_nor_pyglet():
    run_without_a_display(
        "import sys, acecs.cli\n"
        "acecs.cli.app(['--help'], standalone_mode=False)\n"
        "assert not {'numba', 'pyglet'} & set(sys.modules)"
    )


def test_importing_the_api_needs_no_pyglet_and_compiles_nothing():
    run_without_a_display(
        "import sys\n"
        "from acecs import *\n"
        "from acecs.jit import KERNELS\n"
        "assert 'pyglet' not in sys.modules\n"
        "assert KERNELS and not any('compiled' in vars(kernel) for kernel in KERNELS)"
    )
