"""The loops that every particle goes through must stay ones that LLVM vectorises, as wide as the processor allows."""

import re

import pytest
from numba import config
from numba.core.compiler_lock import global_compiler_lock

from acecs.jit import backend
from acecs.systems.collision import blocks, faces, nearby
from acecs.systems.particles import curves, evaluation
from acecs.systems.particles.feature import Stage
from acecs.systems.particles.features import forces, style, turbulence
from acecs.systems.particles.steering import aiming
from acecs.systems.render import particles

# Each with how many loops it has.
FUNCTIONS = {
    "ages": (evaluation._find_ages, 2),
    "place": (evaluation._place, 1),
    "drag": (style.FEATURE.stages[Stage.TIMING], 2),
    "colors": (curves.sample_colors, 2),
    "cull": (particles.cull_block, 2),
    "pack": (particles._pack, 2),
    "sleepers": (nearby._find_sleepers, 1),
    "floor": (nearby._find_floor, 2),
    "box": (faces.offer_box_to_all, 1),
    "bounds": (nearby._choose_near, 1),
    "attractors": (forces._pull_by, 2),
    "bounces": (blocks.meet_flats, 3),
    "paths": (aiming._draw_paths, 2),
    "turbulence": (turbulence.FEATURE.stages[Stage.FORCE], 2),
}


@pytest.mark.skipif(config.BOUNDSCHECK, reason="a loop that can raise is not vectorised")
@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_loop_over_columns_is_vectorised(name):
    function, loops = FUNCTIONS[name]
    processor = backend.PORTABLE[0]
    with global_compiler_lock:
        library = function.compile(function.declared)
    unit = library.units(library.routine)[0]
    code = str(backend.optimized(unit, unit.exports, processor))
    lanes = "8" if "avx2" in processor.features else "[48]"
    bodies = re.findall(r"^vector\.body.*?\n\n", code, re.MULTILINE | re.DOTALL)
    assert sum(bool(re.search(rf"<{lanes} x (float|i32)>", body)) for body in bodies) >= loops
