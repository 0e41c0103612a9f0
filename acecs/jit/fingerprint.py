"""A digest of all that a kernel's machine code depends on.

It is taken from the live objects, not from files, so it holds in a frozen game and after an edit in mid-run. Comments
and line numbers are no part of it.
"""

import ctypes
import hashlib
import inspect
import pkgutil
import sys
from collections.abc import Iterator
from enum import Enum
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeAliasType, get_args, get_origin

import llvmlite
import numba
import numpy as np

_LIBRARIES = {*sys.stdlib_module_names, "llvmlite", "numba", "numpy"}  # Known by their versions.
_PLAIN = (int, float, complex, str, bytes, np.generic, np.dtype, type(None), type(...), slice, numba.types.Type)

# By id: the value itself, which keeps the id its own; its digest; and the functions and classes that it names.
_known: dict[int, tuple[Any, bytes, list[Any]]] = {}


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _is_ours(value: Any) -> bool:
    name = value.__name__ if isinstance(value, ModuleType) else value.__module__ or ""
    return name.partition(".")[0] not in _LIBRARIES


def _attributes(module: ModuleType, names: list[str], seen: tuple[Any, ...] = ()) -> list[Any]:
    """What `module.name` could stand for, through modules within it too."""
    if module in seen or not _is_ours(module):
        return [module.__name__]
    found = [vars(module)[name] for name in names if name in vars(module)]
    return [_attributes(each, names, (*seen, module)) if isinstance(each, ModuleType) else each for each in found]


def _parts(value: FunctionType | type) -> Any:
    """What a function or a class is made of."""
    if isinstance(value, FunctionType):
        names = list(dict.fromkeys(_names(value.__code__)))
        named = [value.__globals__.get(name) for name in names]
        named += [cell.cell_contents for cell in value.__closure__ or ()]
        named = [_attributes(each, names) if isinstance(each, ModuleType) else each for each in named]
        return value.__code__, value.__annotations__, value.__defaults__, vars(value), named
    if issubclass(value, Enum):
        return value.__bases__, {name: member.value for name, member in value.__members__.items()}
    constants = {name: each for name, each in vars(value).items() if isinstance(each, _PLAIN) and name[0] != "_"}
    layout = getattr(value, "_fields_", None), getattr(value, "_fields", None)
    return value.__bases__, inspect.get_annotations(value), constants, layout


def _describe(value: Any, reached: list[Any]) -> Any:
    """Plain data whose `repr` is the same in every run. Our functions and classes are only added to `reached`."""
    if isinstance(value, Enum):
        return _describe((type(value), value.name), reached)
    if isinstance(value, _PLAIN):
        return repr(value.tobytes() + value.dtype.str.encode() if isinstance(value, np.generic) else value)
    if isinstance(value, CodeType):
        code = value.co_code, value.co_exceptiontable, value.co_names, value.co_varnames, value.co_freevars
        return code, value.co_argcount, _describe(value.co_consts, reached)
    if isinstance(value, dict):
        return _describe(list(value.items()), reached)
    if isinstance(value, tuple | list):
        return [_describe(each, reached) for each in ((type(value), *value) if hasattr(value, "_fields") else value)]
    if isinstance(value, set | frozenset):
        return sorted(repr(_describe(each, reached)) for each in value)
    if isinstance(value, np.ndarray):
        return str(value.dtype), value.shape, value.strides, value.tobytes()
    if isinstance(value, TypeAliasType):
        return _describe(value.__value__, reached)
    if get_args(value):
        return _describe((get_origin(value), get_args(value)), reached)
    if isinstance(value, type) and issubclass(value, ctypes.Array):
        return _describe((value._type_, value._length_), reached)
    if isinstance(value, FunctionType | type):
        if _is_ours(value):
            reached.append(value)
        return value.__module__, value.__qualname__
    if hasattr(value, "py_func"):  # Compiled by a decorator.
        return _describe((value.py_func, value.targetoptions, getattr(value, "lanewise", False)), reached)
    if hasattr(value, "_defn"):  # An intrinsic.
        return _describe(value._defn, reached)
    return type(value).__qualname__, getattr(value, "__name__", None)


def _digest(data: Any) -> bytes:
    return hashlib.sha256(repr(data).encode()).digest()


def _toolchain() -> bytes:
    """This package, much of which numba reaches by registration and not by name, and the libraries below it."""
    names = sorted(f"{__package__}.{module.name}" for module in pkgutil.iter_modules([str(Path(__file__).parent)]))
    code = [find_spec(name).loader.get_code(name) for name in names]  # type: ignore[union-attr]
    versions = sys.version_info[:2], numba.__version__, llvmlite.__version__, np.__version__
    return _digest((versions, _describe(code, [])))


_TOOLCHAIN = _toolchain()


def fingerprint(function: Any) -> bytes:
    reached: list[Any] = []
    digest = hashlib.sha256(_TOOLCHAIN + _digest(_describe(function, reached)))
    order: dict[int, int] = {}
    for value in reached:  # It grows as it is read.
        if id(value) not in order:
            order[id(value)] = len(order)
            if id(value) not in _known:
                named: list[Any] = []
                _known[id(value)] = value, _digest(_describe(_parts(value), named)), named
            digest.update(_known[id(value)][1])
            reached += _known[id(value)][2]
    digest.update(repr([order[id(value)] for value in reached]).encode())  # Closures can share a name.
    return digest.digest()
