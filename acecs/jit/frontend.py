"""From Python to LLVM's IR, by numba.

Left to itself numba optimises every function, emits its machine code, and does both again in each caller. Here it stops
at the IR, and `backend` does the rest once for each `Unit`.
"""

import inspect
import operator
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache, cached_property, partial, reduce
from typing import Any, NamedTuple

import llvmlite.binding as llvm
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, typed_passes, typing, untyped_passes
from numba.core.analysis import dead_branch_prune
from numba.core.compiler import CompilerBase, _LowerResult
from numba.core.funcdesc import PythonFunctionDescriptor
from numba.core.ir import Assign, Const, Expr, FreeVar, Global, Jump
from numba.core.ir_utils import build_definitions, get_definition, guard
from numba.core.lowering import Lower
from numba.core.registry import CPUDispatcher, cpu_target
from numba.core.runtime import rtsys
from numba.core.ssa import reconstruct_ssa
from numba.core.targetconfig import ConfigStack
from numba.cpython.builtins import do_minmax
from numba.extending import intrinsic, models, register_model

from acecs.jit.scalars import numba_type
from acecs.jit.vectors import is_lanewise, limit

TRIPLE = llvm.get_process_triple()
_SHARED_SIZE = 400  # Instructions. LLVM would not inline a larger routine, so one copy of it serves every kernel.
_HINTS = {"padded": ("llvm.loop.vectorize.width", 8), "unrolled": ("llvm.loop.unroll.count", 4)}
_OPTIONS = {"nopython": True, "_nrt": False, "error_model": "numpy", "fastmath": {"contract"}}


class Unit(NamedTuple):
    """What becomes one object file: a kernel or a large routine, with the small functions that it calls."""

    modules: tuple[str, ...]  # As text, so that no call to LLVM has to wait for a backend on another thread.
    exports: tuple[str, ...]  # A routine's name; or the function that Python calls, and its environment variable.


type Translation = list[Unit]  # A kernel's own unit, and then all that it needs.


_on_routine: ContextVar[Callable[[Unit], object]] = ContextVar("on_routine", default=id)


def _new_module(name: str) -> Any:
    """As numba's, but with no call to LLVM."""
    module = ir.Module(cgutils.normalize_ir_text(name))
    module.triple, module.data_layout = TRIPLE, cpu_target.target_context.codegen()._data_layout
    return module


class _Library:
    """Stands in for numba's CodeLibrary, and only collects."""

    create_ir_module = staticmethod(_new_module)

    def __init__(self, routine: str | None = None) -> None:
        self.routine = routine  # The function's name, unless it must be inlined.
        self.modules: list[str] = []
        self.callees: list[_Library] = []
        self.size = 0  # In instructions, with those that it may inline.

    @property
    def is_shared(self) -> bool:
        return self.routine is not None and self.size > _SHARED_SIZE

    def add_ir_module(self, module: Any) -> None:
        self.modules.append(cgutils.normalize_ir_text(str(module)))
        functions = [each for each in module.functions if "noinline" not in each.attributes]
        self.size += sum(len(block.instructions) for function in functions for block in function.blocks)

    def add_linking_library(self, library: Any) -> None:
        if library is not rtsys.library:
            callee = library if isinstance(library, _Library) else _borrowed(library)
            self.callees.append(callee)
            self.size += 0 if callee.is_shared else callee.size

    def units(self, *exports: str) -> Translation:
        own = [self]
        shared: list[_Library] = []
        for library in own:  # It grows as it is read.
            for callee in library.callees:
                if callee not in own and callee not in shared:
                    (shared if callee.is_shared else own).append(callee)
        unit = Unit(tuple(module for library in own for module in library.modules), exports)
        return list(dict.fromkeys([unit, *(each for callee in shared for each in callee.units(callee.routine or ""))]))


@cache
def _borrowed(compiled: Any) -> _Library:
    """One of numba's own functions, which it has compiled in its own way."""
    library = _Library()
    library.modules.append(str(compiled._get_module_for_linking()))
    return library


def _extreme(comparison: Any, symbol: str) -> Any:
    def declare(context: Any, *numbers: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            numbers, result = cgutils.unpack_tuple(builder, values[0]), signature.return_type
            if not (is_lanewise(context) and isinstance(result, types.Float)):
                return do_minmax(context, builder, given, numbers, comparison)
            floats = [context.cast(builder, *pair, result) for pair in zip(numbers, given, strict=True)]
            return reduce(partial(limit, builder, symbol), floats)

        given = [types.unliteral(each) for each in numbers]
        if len(given) < 2 or not all(isinstance(each, types.Number | types.Boolean) for each in given):
            return None
        return context.unify_types(*given)(types.StarArgTuple.from_types(given)), emit

    return intrinsic(declare)


# numba would compile a whole function for each of these, for every mix of types.
_BUILT_IN = {id(min): _extreme(operator.lt, "<"), id(max): _extreme(operator.gt, ">")}


class _Remembering(types.Function):  # type: ignore[misc]
    """An operator or other built-in that searches its templates only once for each mix of types."""

    @cached_property
    def _signatures(self) -> dict[tuple[Any, ...], Any]:
        return {}

    def get_call_type(self, context: Any, arguments: Any, keywords: Any) -> Any:
        key = *arguments, *dict(keywords).items()
        if key not in self._signatures:
            self._signatures[key] = super().get_call_type(context, arguments, keywords)
        return self._signatures[key]


register_model(_Remembering)(models.OpaqueModel)
_remembering = cache(_Remembering)


class _Typing(typing.Context):  # type: ignore[misc]
    """A view of numba's own typing context, which is left as it is for the host."""

    def __init__(self, shared: Any) -> None:
        self.__dict__ = shared.__dict__

    def _lookup_global(self, value: Any) -> Any:
        found = super()._lookup_global(value)
        return _remembering(found.templates) if type(found) is types.Function else found


class _Lower(Lower):  # type: ignore[misc]
    """Does not ask LLVM for each variable's size, which only a debugger would want."""

    def alloca_lltype(self, name: str, kind: Any, datamodel: Any = None) -> Any:
        return cgutils.alloca_once(self.builder, kind, name=name)

    def storevar(self, value: Any, name: str, argidx: int | None = None) -> None:
        super().storevar(value, name)

    def lower_inst(self, statement: Any) -> None:
        super().lower_inst(statement)
        if isinstance(statement, Jump) and statement.target in self._hinted_loops:
            self.builder.block.terminator.set_metadata("llvm.loop", self._hinted_loops[statement.target])

    @cached_property
    def _hinted_loops(self) -> dict[int, Any]:
        """By their first blocks: what LLVM is told of the loops over ranges that have a hint."""
        loops, module, function = {}, self.module, self.func_ir
        for label, block in function.blocks.items():
            for step in block.find_exprs("iternext"):
                rows = guard(get_definition, function, get_definition(function, step.value).value)
                maker = (
                    guard(get_definition, function, rows.func) if isinstance(rows, Expr) and rows.op == "call" else None
                )
                hint = _HINTS.get(maker.name) if isinstance(maker, Global) else None
                if hint and (is_lanewise(self.context) or "unroll" in hint[0]):
                    node = loops[label] = ir.MDValue(module, [], str(len(module.metadata)))
                    node.operands = node, module.add_metadata([hint[0], ir.IntType(32)(hint[1])])
        return loops


class _Pipeline(CompilerBase):  # type: ignore[misc]
    """numba's passes, less those for what kernels lack: reference counts, inner functions and array expressions."""

    lanewise = False

    def _compile_core(self) -> Any:
        state = self.state
        state.typingctx = state.targetctx.typing_context = _Typing(state.typingctx)
        state.targetctx.acecs_lanewise = self.lanewise
        with ConfigStack().enter(state.flags):
            for step in (untyped_passes.TranslateByteCode, untyped_passes.FixupArgs, untyped_passes.GenericRewrites):
                step().run_pass(state)
            dead_branch_prune(state.func_ir, state.args)
            self._replace_built_ins()
            self._take(reconstruct_ssa(state.func_ir))
            typed_passes.NopythonTypeInference().run_pass(state)
            self._take(typed_passes.PreLowerStripPhis()._strip_phi_nodes(state.func_ir))
            typed_passes.InlineOverloads().run_pass(state)
            self._lower()
            typed_passes.NoPythonBackend().run_pass(state)
        return state.cr

    def _take(self, function: Any) -> None:
        """numba would also work out every variable's lifetime again."""
        self.state.func_ir, function._definitions = function, build_definitions(function.blocks)

    def _replace_built_ins(self) -> None:
        for block in self.state.func_ir.blocks.values():
            for statement in block.find_insts(Assign):
                if isinstance(named := statement.value, Global) and id(named.value) in _BUILT_IN:
                    named.name, named.value = "_" + named.name, _BUILT_IN[id(named.value)]

    def _lower(self) -> None:
        state, context, flags = self.state, self.state.targetctx, self.state.flags
        context.create_module = _new_module
        descriptor = PythonFunctionDescriptor.from_specialized_function(
            state.func_ir, state.typemap, state.return_type, state.calltypes,
            mangler=context.mangler, inline=flags.forceinline, noalias=False, abi_tags=(),
        )  # fmt: skip
        state.library = library = _Library(None if flags.forceinline else descriptor.llvm_func_name)
        with context.push_code_library(library):
            lower = _Lower(context, library, descriptor, state.func_ir, metadata=state.metadata)
            lower.lower()
            if not flags.no_cpython_wrapper:
                lower.create_cpython_wrapper(flags.release_gil)
        context.insert_user_function(library, descriptor, [library])
        state.cr = _LowerResult(descriptor, lower.call_helper, cfunc=library, env=lower.env)


def _for_columns(value: Any) -> Any:
    """What a constant or a global stands for in a `vectorized` function."""
    if type(value) is tuple:
        return tuple(map(_for_columns, value))
    if isinstance(value, Function) and value.targetoptions.get("forceinline"):
        return value.lanewise_twin
    return np.float32(value) if type(value) is float else value


class _LanewisePipeline(_Pipeline):
    """LLVM vectorises only loops of plain numbers, and float32 goes twice as wide as float64."""

    lanewise = True

    def _replace_built_ins(self) -> None:
        super()._replace_built_ins()
        for block in self.state.func_ir.blocks.values():
            for statement in block.find_insts(Assign):
                if isinstance(named := statement.value, Const | Global | FreeVar):
                    named.value = _for_columns(named.value)


class Function(CPUDispatcher):  # type: ignore[misc]
    """Translated for the annotated types, not afresh for each mix of widths and literals that callers pass."""

    def __init__(self, function: Callable[..., Any], lanewise: bool = False, **options: bool) -> None:
        pipeline = _LanewisePipeline if lanewise else _Pipeline
        super().__init__(function, targetoptions=_OPTIONS | options, pipeline_class=pipeline)
        self.lanewise = lanewise

    @cached_property
    def lanewise_twin(self) -> Function:
        return Function(self.py_func, True, no_cpython_wrapper=True, forceinline=True)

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
            library = self.overloads[arguments].entry_point
            if library.is_shared:
                _on_routine.get()(library.units(library.routine)[0])
        return self.overloads[arguments].entry_point

    def translate(self, on_routine: Callable[[Unit], object] = id) -> Translation:
        """The caller holds numba's compiler lock. It is told of each shared routine as soon as that is ready."""
        with _on_routine.set(on_routine):
            library = self.compile(self.declared)
        descriptor = self.overloads[self.declared].fndesc
        units: Translation = library.units(
            descriptor.llvm_cpython_wrapper_name, self.targetctx.get_env_name(descriptor)
        )
        return units

    def checking(self, entry: Callable[..., Any]) -> Callable[..., Any]:
        """An entry point converts numbers by itself, but only a dispatcher checks arrays."""
        if not any(isinstance(declared, types.Array) for declared in self.declared):
            return entry
        self._insert([declared._code for declared in self.declared], entry, False)
        self._can_compile = False
        self._entry = entry  # The dispatcher only borrows it.
        return self
