"""Vectors of two to four floats that live in SIMD registers.

numba does not vectorise straight-line code, so these map directly to LLVM's portable vector types.
Arithmetic with a number keeps the vector's precision; two vectors take the wider of theirs.
In registers every vector has four lanes, since LLVM loads and shuffles three badly. A spare one holds any float.
"""

import operator
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import (
    NativeValue,
    intrinsic,
    lower_builtin,
    lower_cast,
    lower_getattr_generic,
    models,
    register_model,
    type_callable,
    unbox,
)

_INDEX = ir.IntType(32)
_FUSED = ("contract",)
WIDE = "wide"  # Marks three lanes that are stored in the room of four, so that one instruction loads them.


class Vec:
    """What a vector can do. Only kernels compute with one; in Python a vector field is a sequence."""

    x: float
    y: float
    z: float
    w: float  # The fourth lane, whatever it holds.
    xyz: Vec
    tail: Vec  # The last three of four lanes: the vector part of a (w, x, y, z) quaternion.
    yxwz: Vec  # The lanes in that order.
    zwxy: Vec
    wzyx: Vec

    if TYPE_CHECKING:

        def __add__(self, other: Vec | float) -> Vec: ...
        def __sub__(self, other: Vec | float) -> Vec: ...
        def __mul__(self, other: Vec | float) -> Vec: ...
        def __radd__(self, other: float) -> Vec: ...
        def __rsub__(self, other: float) -> Vec: ...
        def __rmul__(self, other: float) -> Vec: ...
        def __truediv__(self, other: Vec | float) -> Vec: ...
        def __iter__(self) -> Iterator[float]: ...
        def __setitem__(self, lanes: slice, values: Iterable[float]) -> None: ...


class VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"{dtype}x{lanes}")

    def can_convert_to(self, _context: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, VectorType) and other.lanes == self.lanes else None

    def unify(self, _context: Any, other: Any) -> Any:
        if isinstance(other, VectorType) and other.lanes == self.lanes:
            return VectorType(max(self.dtype, other.dtype), self.lanes)
        return None


type Double3 = Annotated[Vec, VectorType(types.float64, 3)]
type Double4 = Annotated[Vec, VectorType(types.float64, 4)]
type Float2 = Annotated[Vec, VectorType(types.float32, 2)]
type Float3 = Annotated[Vec, VectorType(types.float32, 3)]
type PaddedFloat3 = Annotated[Vec, VectorType(types.float32, 3), WIDE]
type Float4 = Annotated[Vec, VectorType(types.float32, 4)]


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: VectorType) -> None:
        super().__init__(manager, vector, ir.VectorType(manager.lookup(vector.dtype).get_value_type(), 4))


def is_lanewise(context: Any) -> bool:
    """Whether the function being compiled is `vectorized`, where a vector is only a few separate numbers."""
    return getattr(context, "acecs_lanewise", False)


def _apply(context: Any, builder: Any, result: VectorType, operation: Callable[..., Any], *vectors: Any) -> Any:
    if not is_lanewise(context):
        return operation(*vectors)
    lanes = [[builder.extract_element(each, _INDEX(lane)) for each in vectors] for lane in range(result.lanes)]
    return pack(context, builder, result, [operation(*each) for each in lanes])


def call_math(builder: Any, name: str, *values: Any) -> Any:
    """One of LLVM's own functions, on numbers or vectors."""
    kind = values[0].type
    suffix = f"v{kind.count}{kind.element.intrinsic_name}" if isinstance(kind, ir.VectorType) else kind.intrinsic_name
    signature = ir.FunctionType(kind, [kind] * len(values))
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.{suffix}"), values)


def limit(builder: Any, comparison: str, value: Any, bound: Any) -> Any:
    """The lesser ("<") or the greater (">") of two floats, in one instruction. A NaN gives the bound."""
    if builder.module.triple.startswith("x86"):
        return builder.select(builder.fcmp_ordered(comparison, value, bound), value, bound)
    return call_math(builder, "minnum" if comparison == "<" else "maxnum", value, bound)


@lower_cast(VectorType, VectorType)
def _change_precision(context: Any, builder: Any, source: VectorType, target: VectorType, value: Any) -> Any:
    convert = builder.fpext if target.dtype > source.dtype else builder.fptrunc
    wanted = context.get_value_type(target.dtype if is_lanewise(context) else target)
    return _apply(context, builder, target, lambda each: convert(each, wanted), value)


def pack(context: Any, builder: Any, vector: VectorType, values: Iterable[Any]) -> Any:
    packed = ir.Constant(context.get_value_type(vector), None)
    for lane, value in enumerate(values):
        packed = builder.insert_element(packed, value, _INDEX(lane))
    return packed


def shuffle(builder: Any, value: Any, lanes: Iterable[int]) -> Any:
    """Lanes past the last are zero."""
    order = list(lanes)
    return builder.shuffle_vector(
        value, ir.Constant(value.type, None), ir.Constant(ir.VectorType(_INDEX, len(order)), order)
    )


def _operands(context: Any, builder: Any, signature: Any, values: Any, vector: VectorType) -> list[Any]:
    return [
        context.cast(builder, value, given, vector)
        if isinstance(given, VectorType)
        else pack(context, builder, vector, [context.cast(builder, value, given, vector.dtype)] * 4)
        for given, value in zip(signature.args, values, strict=True)
    ]


@unbox(VectorType)
def _from_sequence(vector: VectorType, sequence: Any, unboxer: Any) -> Any:
    """A kernel's vector argument is a tuple of the right length, which its caller has checked."""
    lanes = [unboxer.unbox(vector.dtype, unboxer.pyapi.tuple_getitem(sequence, i)).value for i in range(vector.lanes)]
    return NativeValue(pack(unboxer.context, unboxer.builder, vector, lanes), is_error=unboxer.pyapi.c_api_error())


def _define_arithmetic(function: Any, instruction: str) -> None:
    @type_callable(function)
    def _type(context: Any) -> Any:
        def result(left: Any, right: Any) -> Any:
            if isinstance(left, VectorType):
                return left if isinstance(right, types.Number) else left.unify(context, right)
            return right if isinstance(right, VectorType) and isinstance(left, types.Number) else None

        return result

    @lower_builtin(function, VectorType, VectorType)
    @lower_builtin(function, VectorType, types.Number)
    @lower_builtin(function, types.Number, VectorType)
    def _lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = _operands(context, builder, signature, values, signature.return_type)
        operation = partial(getattr(builder, instruction), flags=_FUSED)
        return _apply(context, builder, signature.return_type, operation, *operands)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define_arithmetic(getattr(operator, _name), _instruction)
    _define_arithmetic(getattr(operator, "i" + _name), _instruction)

_LANES = {name: ["xyzw".index(lane) for lane in name] for name in ("x", "y", "z", "w", "xyz", "yxwz", "zwxy", "wzyx")}
_LANES["tail"] = [1, 2, 3]


@infer_getattr
class _LaneTypes(AttributeTemplate):  # type: ignore[misc]
    key = VectorType

    def generic_resolve(self, vector: VectorType, name: str) -> Any:
        if name not in _LANES or max(_LANES[name]) >= vector.lanes:
            return None
        return vector.dtype if len(_LANES[name]) == 1 else VectorType(vector.dtype, len(_LANES[name]))


@lower_getattr_generic(VectorType)
def _get_lanes(_context: Any, builder: Any, _vector: VectorType, value: Any, name: str) -> Any:
    lanes = _LANES[name]
    if len(lanes) == 1:
        return builder.extract_element(value, _INDEX(lanes[0]))
    return shuffle(builder, value, [*lanes, (lanes[-1] + 1) % 4][:4])


def _build(vector: VectorType) -> Any:
    return vector(*[vector.dtype] * vector.lanes), lambda context, builder, _, xs: pack(context, builder, vector, xs)


def _joined(_context: Any, head: VectorType, _last: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.insert_element(values[0], values[1], _INDEX(3))

    return VectorType(head.dtype, 4)(head, head.dtype), emit


def _quaternion(_context: Any, _first: Any, tail: VectorType) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.insert_element(shuffle(builder, values[1], (3, 0, 1, 2)), values[0], _INDEX(0))

    return VectorType(tail.dtype, 4)(tail.dtype, tail), emit


def _dot(context: Any, left: VectorType, right: VectorType) -> Any:
    vector = left.unify(context, right)

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        product = _apply(context, builder, vector, partial(builder.fmul, flags=_FUSED), *values)
        total = builder.extract_element(product, _INDEX(0))
        for lane in range(1, vector.lanes):
            total = builder.fadd(total, builder.extract_element(product, _INDEX(lane)), flags=_FUSED)
        return total

    return vector.dtype(vector, vector), emit


def _choose(context: Any, _condition: Any, left: VectorType, right: VectorType) -> Any:
    vector = left.unify(context, right)

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return _apply(context, builder, vector, partial(builder.select, values[0]), *values[1:])

    return vector(types.boolean, vector, vector), emit


def _limited(comparison: str) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes, limits = _operands(context, builder, signature, values, signature.return_type)
        return _apply(context, builder, signature.return_type, partial(limit, builder, comparison), lanes, limits)

    return intrinsic(lambda _, vector, bound: (vector(vector, bound), emit))


def _each_lane(name: str) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if isinstance(signature.return_type, VectorType):
            return _apply(context, builder, signature.return_type, partial(call_math, builder, name), *values)
        return call_math(builder, name, *values)

    return intrinsic(lambda _, value: (value(value), emit))


def _none_negative(_context: Any, vector: VectorType) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        failures = builder.fcmp_unordered("<", values[0], values[0].type(None))
        return builder.icmp_unsigned("==", builder.bitcast(failures, ir.IntType(4)), ir.IntType(4)(0))

    return types.boolean(vector), emit


def _cross(context: Any, left: VectorType, right: VectorType) -> Any:
    vector = left.unify(context, right)

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        def roll(value: Any) -> Any:
            return shuffle(builder, value, (1, 2, 0, 3))

        def difference(a: Any, rolled_b: Any, b: Any, rolled_a: Any) -> Any:
            products = builder.fmul(a, rolled_b, flags=_FUSED), builder.fmul(b, rolled_a, flags=_FUSED)
            return builder.fsub(*products, flags=_FUSED)

        a, b = values
        return roll(_apply(context, builder, vector, difference, a, roll(b), b, roll(a)))

    return vector(vector, vector), emit


double3: Callable[[float, float, float], Vec] = intrinsic(lambda _, x, y, z: _build(VectorType(types.float64, 3)))
float2: Callable[[float, float], Vec] = intrinsic(lambda _, x, y: _build(VectorType(types.float32, 2)))
float3: Callable[[float, float, float], Vec] = intrinsic(lambda _, x, y, z: _build(VectorType(types.float32, 3)))
double4: Callable[[float, float, float, float], Vec] = intrinsic(
    lambda _, x, y, z, w: _build(VectorType(types.float64, 4))
)
float4: Callable[[float, float, float, float], Vec] = intrinsic(
    lambda _, x, y, z, w: _build(VectorType(types.float32, 4))
)
joined: Callable[[Vec, float], Vec] = intrinsic(_joined)  # Three lanes and a fourth.
quaternion: Callable[[float, Vec], Vec] = intrinsic(_quaternion)  # One lane and three more.
choose: Callable[[bool, Vec, Vec], Vec] = intrinsic(_choose)  # The first if true. It needs no branch.
least: Callable[[Vec, Vec | float], Vec] = _limited("<")  # `min` in each lane. A NaN gives the limit.
most: Callable[[Vec, Vec | float], Vec] = _limited(">")
magnitudes: Callable[[Vec], Vec] = _each_lane("fabs")  # `abs` in each lane.
floored: Callable[[Any], Any] = _each_lane("floor")  # Of a float, or of each lane. It keeps its type.
none_negative: Callable[[Vec], bool] = intrinsic(_none_negative)  # Of four lanes; nor is any NaN.
dot: Callable[[Vec, Vec], float] = intrinsic(_dot)
cross: Callable[[Vec, Vec], Vec] = intrinsic(_cross)
