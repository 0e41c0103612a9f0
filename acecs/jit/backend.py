"""From LLVM's IR to machine code, and from that to a function that Python can call."""

import ctypes
import marshal
import sys
from collections.abc import Callable
from functools import cache
from threading import Lock, Thread
from typing import Any, NamedTuple

import llvmlite.binding as llvm
from numba import _dynfunc, config
from numba.core.codegen import get_host_cpu_features

from acecs.jit.frontend import TRIPLE, Translation, Unit

_ENTRY, _ENVIRONMENT = "acecs_entry", "acecs_environment"
_ADDRESSES = ("numba.dynamic.globals", ".numba.unresolved")  # Of this process, so wrong in the next.
_X86 = TRIPLE.startswith("x86")
_HASWELL = "sse3 ssse3 sse4.1 sse4.2 popcnt avx avx2 fma bmi bmi2 lzcnt"


class Processor(NamedTuple):
    """What machine code is made for, in LLVM's words."""

    name: str
    features: str = ""

    def runs_here(self) -> bool:
        """Of one of `PORTABLE`."""
        return not self.features or set(self.features.split(",")) <= set(host().features.split(","))


# What a frozen game carries, the fastest first. Each names the oldest of its family, so it uses only what it lists.
PORTABLE = (
    (Processor("x86-64", ",".join("+" + each for each in _HASWELL.split())), Processor("x86-64"))
    if _X86
    else (Processor("generic"),)
)


@cache
def host() -> Processor:
    features = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
    return Processor(config.CPU_NAME or llvm.get_host_cpu_name(), features)


def _machine(processor: Processor) -> Any:
    target = llvm.Target.from_triple(TRIPLE)
    return target.create_target_machine(*processor, opt=3, reloc="static" if _X86 else "default", jit=True)


def emit(translation: Translation, processor: Processor) -> bytes:
    """A kernel's object files. Nearly all of the time goes in calls that release the GIL."""
    kernel, *routines = translation
    objects = [_object(kernel, (_ENTRY, _ENVIRONMENT), processor)]
    return marshal.dumps(objects + [_shared_object(unit, processor) for unit in routines])


def optimized(unit: Unit, names: tuple[str, ...], processor: Processor) -> Any:
    """A unit as one module, whose exports have these names."""
    module = llvm.parse_assembly(unit.modules[0])
    for text in unit.modules[1:]:
        module.link_in(llvm.parse_assembly(text))
    exported = dict(zip(unit.exports, names, strict=True))
    for value in (*module.functions, *module.global_variables):
        if value.name in exported:
            value.name = exported[value.name]
            value.linkage = "external"
        elif not value.is_declaration and not value.name.startswith(_ADDRESSES):
            value.linkage = "internal"  # So that a function is dropped once it is inlined everywhere.
    module.verify()
    with _machine(processor) as machine:
        tuning = llvm.create_pipeline_tuning_options(3)
        tuning.loop_vectorization, tuning.slp_vectorization = True, False
        builder = llvm.create_pass_builder(machine, tuning)
        builder.getModulePassManager().run(module, builder)
    return module


def _object(unit: Unit, names: tuple[str, ...], processor: Processor) -> bytes:
    module = optimized(unit, names, processor)
    if any(value.name.startswith(_ADDRESSES) for value in module.global_variables):
        raise TypeError("a kernel cannot use a global array of over 1 MB, a C function or mutual recursion")
    with _machine(processor) as machine:
        return bytes(machine.emit_object(module))


_cached_object, _emitting = cache(_object), Lock()


def _shared_object(unit: Unit, processor: Processor) -> bytes:
    with _emitting:
        return _cached_object(unit, unit.exports, processor)


def emit_ahead(routine: Unit) -> None:
    """On another core, while numba goes on to the routine's callers."""
    Thread(target=_shared_object, args=(routine, host()), name="acecs").start()


def load(code: bytes, name: str) -> Callable[..., Any]:
    engine = llvm.create_mcjit_compiler(
        llvm.parse_assembly(""), _machine(host()), use_lmm=config.USE_LLVMLITE_MEMORY_MANAGER
    )
    for each in marshal.loads(code):
        engine.add_object_file(llvm.ObjectFileRef.from_data(each))
    engine.finalize_object()
    environment = _dynfunc.Environment({})
    ctypes.c_void_p.from_address(engine.get_global_value_address(_ENVIRONMENT)).value = id(environment)
    address = engine.get_function_address(_ENTRY)
    entry: Callable[..., Any] = _dynfunc.make_function(sys.modules[__name__], name, "", address, environment, engine)
    return entry
