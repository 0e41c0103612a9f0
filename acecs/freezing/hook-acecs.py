"""PyInstaller's hook: the built-in pack, the shaders, and kernels that are compiled already."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from PyInstaller.config import CONF
from PyInstaller.utils.hooks import collect_data_files, logger

datas = collect_data_files("acecs", includes=["assets/builtin", "**/shaders"])
excludedimports = ["pygame", "panda3d"]  # A game that uses one imports it.


def hook(api: Any) -> None:
    logger.info("Compiling acecs's kernels")
    folder = Path(CONF["workpath"], "acecs-kernels")
    shutil.rmtree(folder, ignore_errors=True)
    env = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    env["NUMBA_CPU_NAME"] = "generic"  # For the few functions that numba optimises by itself.
    env["PYTHONOPTIMIZE"] = str(api.analysis.optimize)  # Kernels are known by their bytecode.
    subprocess.run([sys.executable, "-P", "-m", "acecs.freezing", folder], env=env, check=True)
    api.add_datas([(str(folder), "acecs/jit/kernels")])
