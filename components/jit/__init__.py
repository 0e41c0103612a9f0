"""The bridge to numba: structs and tables with named fields, short vectors, and the two decorators.

Kernels allocate nothing and count no references. All that they touch is owned by Python.
"""

from acecs.components.jit.compiler import KERNELS, inline, kernel, parallel_kernel, routine
from acecs.components.jit.layout import F32, F64, I32, I64, U8, U16, U32, Group, Struct, Table, struct
from acecs.components.jit.memory import (
    RUN,
    append,
    at_most,
    claim,
    clear,
    copy,
    lowest_bit,
    prefetch,
    release,
    reserve,
    take,
)
from acecs.components.jit.scalars import f32, f64, i32, i64, u8, u16, u32, u64
from acecs.components.jit.vectors import (
    Vec,
    Vec3,
    Vec3f,
    Vec4,
    Vec4f,
    cross,
    dot,
    joined,
    quaternion,
    vec3,
    vec3f,
    vec4,
)

__all__ = [
    "F32", "F64", "I32", "I64", "KERNELS", "RUN", "U8", "U16", "U32",
    "Group", "Struct", "Table", "Vec", "Vec3", "Vec3f", "Vec4", "Vec4f",
    "append", "at_most", "claim", "clear", "copy", "cross", "dot",
    "f32", "f64", "i32", "i64", "inline", "joined", "kernel", "lowest_bit", "parallel_kernel", "prefetch", "quaternion",
    "release", "reserve", "routine", "struct",
    "take", "u8", "u16", "u32", "u64", "vec3", "vec3f", "vec4",
]  # fmt: skip
