"""From Python to LLVM's IR, by numba.

Left to itself numba optimises every function, emits its machine code, and does both again in each caller. Here it stops
at the IR, and `backend` does the rest once for each kernel.
"""

import inspect
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from numba import types
from numba.core import cgutils, typed_passes, untyped_passes
from numba.core.compiler import CompilerBase, _LowerResult
from numba.core.compiler_machinery import LoweringPass, PassManager, register_pass
from numba.core.funcdesc import PythonFunctionDescriptor
from numba.core.lowering import Lower
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys

from acecs.jit.scalars import numba_type

_OPTIONS = {"nopython": True, "_nrt": False, "error_model": "numpy", "fastmath": {"contract"}}


class Translation(NamedTuple):
    """A kernel and all that it calls."""

    modules: list[str]  # As text, so that no call to LLVM has to wait for a backend on another thread.
    entry: str  # The name of the function that Python calls.
    environment: str  # The name of the variable in which that function expects numba's environment.


class _Library:
    """Stands in for numba's CodeLibrary, and only collects."""

    def __init__(self, context: Any) -> None:
        self.create_ir_module = context.create_module
        self.modules: list[str] = []
        self.callees: dict[Any, None] = {}

    def add_ir_module(self, module: Any) -> None:
        self.modules.append(cgutils.normalize_ir_text(str(module)))

    def add_linking_library(self, library: Any) -> None:
        if library is not rtsys.library:
            self.callees[library] = None


def _modules(library: Any, seen: set[Any]) -> Iterator[str]:
    if library in seen:
        return
    seen.add(library)
    if isinstance(library, _Library):
        yield from library.modules
        for callee in library.callees:
            yield from _modules(callee, seen)
    else:  # One of numba's own functions.
        yield str(library._get_module_for_linking())


@register_pass(mutates_CFG=False, analysis_only=False)
class _Lowering(LoweringPass):  # type: ignore[misc]
    _name = "acecs_lowering"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        context, flags = state.targetctx, state.flags
        state.library = library = _Library(context)
        descriptor = PythonFunctionDescriptor.from_specialized_function(
            state.func_ir, state.typemap, state.return_type, state.calltypes,
            mangler=context.mangler, inline=flags.forceinline, noalias=False, abi_tags=(),
        )  # fmt: skip
        with context.push_code_library(library):
            lower = Lower(context, library, descriptor, state.func_ir, metadata=state.metadata)
            lower.lower()
            if not flags.no_cpython_wrapper:
                lower.create_cpython_wrapper(flags.release_gil)
        context.insert_user_function(library, descriptor, [library])
        state.cr = _LowerResult(descriptor, lower.call_helper, cfunc=library, env=lower.env)
        return True


class _Pipeline(CompilerBase):  # type: ignore[misc]
    """numba's passes, less those for what kernels do not have: inner functions, `with`, and array expressions."""

    def define_pipelines(self) -> list[Any]:
        manager = PassManager("acecs")
        for step in (
            untyped_passes.TranslateByteCode,
            untyped_passes.FixupArgs,
            untyped_passes.IRProcessing,
            untyped_passes.DeadBranchPrune,
            untyped_passes.GenericRewrites,
            untyped_passes.ReconstructSSA,
            typed_passes.NopythonTypeInference,
            typed_passes.PreLowerStripPhis,
            typed_passes.InlineOverloads,
            typed_passes.IRLegalization,
            _Lowering,
            typed_passes.NoPythonBackend,
        ):
            manager.add_pass(step)
        manager.finalize()
        return [manager]


class Function(CPUDispatcher):  # type: ignore[misc]
    """Translated for the annotated types, not afresh for each mix of widths and literals that callers pass."""

    def __init__(self, function: Callable[..., Any], **options: bool) -> None:
        super().__init__(function, targetoptions=_OPTIONS | options, pipeline_class=_Pipeline)

    @cached_property
    def declared(self) -> tuple[Any, ...]:
        return tuple(numba_type(each.annotation) for each in inspect.signature(self.py_func).parameters.values())

    def get_call_template(self, args: Any, keywords: Any) -> Any:
        wanted = [declared or types.unliteral(given) for declared, given in zip(self.declared, args, strict=True)]
        template, signature, _, _ = super().get_call_template(wanted, keywords)
        return template, signature, args, keywords

    def compile(self, arguments: tuple[Any, ...]) -> Any:
        if arguments not in self.overloads:
            with self._compiling_counter:
                self.overloads[arguments] = self._compiler.compile(arguments, None)
        return self.overloads[arguments].entry_point

    def translate(self) -> Translation:
        """The caller holds numba's compiler lock."""
        library = self.compile(self.declared)
        descriptor = self.overloads[self.declared].fndesc
        modules = list(_modules(library, set()))
        return Translation(modules, descriptor.llvm_cpython_wrapper_name, self.targetctx.get_env_name(descriptor))

    def checking(self, entry: Callable[..., Any]) -> Callable[..., Any]:
        """An entry point converts numbers by itself, but only a dispatcher checks arrays."""
        if not any(isinstance(declared, types.Array) for declared in self.declared):
            return entry
        self._insert([declared._code for declared in self.declared], entry, False)
        self._can_compile = False
        self._entry = entry  # The dispatcher only borrows it.
        return self
