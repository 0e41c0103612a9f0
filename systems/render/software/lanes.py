"""Four pixels at a time, in one SIMD register. A pixel is a word of four bytes: blue, green, red and alpha."""

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from acecs.jit import Table, Vec
from acecs.jit.access import get_field, row_address, tag
from acecs.jit.vectors import VectorType, shuffle

LANES = 4
_BYTE, _SHORT, _WORD, _LONG = (ir.IntType(bits) for bits in (8, 16, 32, 64))
_BYTES, _SHORTS = ir.VectorType(_BYTE, 16), ir.VectorType(_SHORT, 16)
_WORDS, _FLOATS = ir.VectorType(_WORD, 4), ir.VectorType(ir.FloatType(), 4)


class Lanes:
    """Four unsigned words, which wrap. A number beside them stands for four of itself."""

    if TYPE_CHECKING:

        def __add__(self, other: Lanes | int) -> Lanes: ...
        def __mul__(self, other: Lanes | int) -> Lanes: ...
        def __and__(self, other: Lanes | int) -> Lanes: ...
        def __or__(self, other: Lanes | int) -> Lanes: ...
        def __xor__(self, other: Lanes | int) -> Lanes: ...
        def __rshift__(self, other: Lanes | int) -> Lanes: ...


class _LanesType(types.Type):  # type: ignore[misc]
    pass


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        super().__init__(manager, kind, _WORDS)


_FOUR, _INT, _FLOAT4 = _LanesType("Words"), types.int64, VectorType(types.float32, 4)
type Words = Annotated[Lanes, _FOUR]


def _words(builder: Any, value: Any) -> Any:
    if isinstance(value.type, ir.VectorType):
        return builder.bitcast(value, _WORDS)
    return shuffle(builder, builder.insert_element(_WORDS(None), builder.trunc(value, _WORD), _WORD(0)), [0] * 4)


def _define(function: Any, instruction: str) -> None:
    type_callable(function)(lambda _: lambda left, right: _FOUR if left == _FOUR else None)

    def lower(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return getattr(builder, instruction)(values[0], _words(builder, values[1]))

    for right in _LanesType, types.Integer:
        lower_builtin(function, _LanesType, right)(lower)


for _name in "add", "mul", "and_", "or_", "xor":
    _define(getattr(operator, _name), _name)
_define(operator.rshift, "lshr")


def _operation(build: Callable[..., Any], result: Any, *parameters: Any) -> Any:
    """An intrinsic, from a function of a builder and values."""

    def declare(_context: Any, *arguments: Any) -> Any:
        def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            casts = zip(cgutils.unpack_tuple(builder, values[0]), given, parameters, strict=True)
            return build(builder, *(context.cast(builder, *each) for each in casts))

        given = [types.unliteral(each) for each in arguments]
        return result(types.StarArgTuple.from_types(given)), emit

    return intrinsic(declare)


def _call(builder: Any, name: str, *values: Any) -> Any:
    kind = ir.FunctionType(values[0].type, [each.type for each in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _product(builder: Any, *pair: Any) -> Any:
    return builder.mul(*(builder.zext(builder.bitcast(each, _BYTES), _SHORTS) for each in pair))


def _high_bytes(builder: Any, shorts: Any, added: Any) -> Any:
    return builder.trunc(builder.lshr(builder.add(shorts, added), _SHORTS([8] * 16)), _BYTES)


def _spread(builder: Any, words: Any, byte: int) -> Any:
    return shuffle(builder, builder.bitcast(words, _BYTES), [lane // 4 * 4 + byte for lane in range(16)])


def _four(builder: Any, word: Any) -> Any:
    return _words(builder, word)


def _steps(builder: Any, step: Any) -> Any:
    """0, 1, 2 and 3 times a number."""
    return builder.mul(_words(builder, step), _WORDS([0, 1, 2, 3]))


def _below(builder: Any, words: Any, limits: Any) -> Any:
    """All ones in each lane that is below its limit."""
    return builder.sext(builder.icmp_unsigned("<", words, limits), _WORDS)


def _at_least(builder: Any, words: Any, limit: Any) -> Any:
    """The same, for words that hold floats."""
    limits = shuffle(builder, builder.insert_element(_FLOATS(None), limit, _WORD(0)), [0] * 4)
    return builder.sext(builder.fcmp_ordered(">=", builder.bitcast(words, _FLOATS), limits), _WORDS)


def _capped(builder: Any, words: Any, limit: Any) -> Any:
    return _call(builder, "llvm.umin.v4i32", words, _words(builder, limit))


def _all_zero(builder: Any, words: Any) -> Any:
    return builder.icmp_unsigned("==", builder.bitcast(words, ir.IntType(128)), ir.IntType(128)(0))


def _alphas(builder: Any, pixels: Any) -> Any:
    """Each pixel's alpha in all of its bytes."""
    return _words(builder, _spread(builder, pixels, 3))


def _scaled(builder: Any, pixels: Any, factors: Any) -> Any:
    """Byte times byte over 255, to the nearest."""
    product, half = _product(builder, pixels, factors), _SHORTS([128] * 16)
    total = builder.add(product, builder.lshr(builder.add(product, half), _SHORTS([8] * 16)))
    return _words(builder, _high_bytes(builder, total, half))


def _tinted(builder: Any, pixels: Any, factors: Any) -> Any:
    """The same in half the steps, and within 1. A factor of 0 or 255 is still exact."""
    wide = builder.zext(builder.bitcast(factors, _BYTES), _SHORTS)
    rounding = builder.add(builder.lshr(wide, _SHORTS([1] * 16)), _SHORTS([128] * 16))
    return _words(builder, _high_bytes(builder, _product(builder, pixels, factors), rounding))


def _added(builder: Any, *pair: Any) -> Any:
    """Byte plus byte, up to 255."""
    return _words(builder, _call(builder, "llvm.uadd.sat.v16i8", *(builder.bitcast(each, _BYTES) for each in pair)))


def _bilinear(builder: Any, u: Any, v: Any, *corners: Any) -> Any:
    """Mix the top left, top right, bottom left and bottom right texels, by the fractions of 16.16 coordinates."""
    right, low = _spread(builder, u, 1), _spread(builder, v, 1)
    product = builder.bitcast(_product(builder, right, low), ir.VectorType(_BYTE, 32))
    both = shuffle(builder, product, range(1, 32, 2))
    only_right = builder.sub(right, both)
    neither = _call(builder, "llvm.usub.sat.v16i8", builder.not_(low), only_right)  # They add up to 255 or 256.
    weights = neither, only_right, builder.sub(low, both), both
    total = _SHORTS(None)
    for texels, weight in zip(corners, weights, strict=True):
        total = builder.add(total, _product(builder, texels, weight))
    return _words(builder, _high_bytes(builder, total, _SHORTS([255] * 16)))


def _channels_of(builder: Any, pixel: Any) -> Any:
    """From 0 to 255."""
    return builder.uitofp(builder.bitcast(builder.trunc(pixel, _WORD), ir.VectorType(_BYTE, 4)), _FLOATS)


def _pixel_of(builder: Any, channels: Any) -> Any:
    """They must be from 0 to 255."""
    whole = builder.fptosi(builder.fadd(channels, _FLOATS([0.5] * 4)), _WORDS)
    return builder.zext(builder.bitcast(builder.trunc(whole, ir.VectorType(_BYTE, 4)), _WORD), _LONG)


def _halves_of(builder: Any, number: Any) -> Any:
    """Its four runs of 16 bits, the lowest first."""
    return builder.uitofp(builder.bitcast(number, ir.VectorType(_SHORT, 4)), _FLOATS)


def _pointer(context: Any, builder: Any, table: Any, header: Any, row: Any, offset: Any, kind: Any, rows: int) -> Any:
    """The offset is added last, so that a loop works out the rest only once."""
    for last in (0, rows - 1) if context.enable_boundscheck else ():
        capacity = get_field(context, builder, table, header, "capacity")
        cgutils.do_boundscheck(context, builder, builder.add(builder.add(row, offset), _LONG(last)), capacity)
    first = builder.bitcast(row_address(context, builder, table, header, row), _WORD.as_pointer())
    return builder.bitcast(builder.gep(first, [offset]), kind.as_pointer())


def _load(context: Any, builder: Any, table: Any, *place: Any) -> Any:
    value = builder.load(_pointer(context, builder, table, *place), align=1)
    tag(builder, value, f"{table.name}/rows")
    return value


def _read(_context: Any, table: Any, _row: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return _load(context, builder, table, *values, _LONG(0), _WORDS, 4)

    return _FOUR(table, _INT), emit


def _write(_context: Any, table: Any, _row: Any, _pixels: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        pointer = _pointer(context, builder, table, values[0], values[1], _LONG(0), _WORDS, 4)
        tag(builder, builder.store(values[2], pointer, align=1), f"{table.name}/rows")

    return types.none(table, _INT, _FOUR), emit


def _unpacked(builder: Any, offsets: Any) -> list[Any]:
    """Two lanes leave the register at a time, which halves the slowest step."""
    pairs = builder.bitcast(offsets, ir.VectorType(_LONG, 2))
    longs = [builder.extract_element(pairs, _WORD(half)) for half in range(2)]
    return [part for each in longs for part in (builder.and_(each, _LONG(0xFFFFFFFF)), builder.lshr(each, _LONG(32)))]


def _gather(_context: Any, table: Any, _first: Any, _offsets: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        found = _WORDS(None)
        for lane, offset in enumerate(_unpacked(builder, values[2])):
            found = builder.insert_element(
                found, _load(context, builder, table, *values[:2], offset, _WORD, 1), _WORD(lane)
            )
        return found

    return _FOUR(table, _INT, _FOUR), emit


def _gather_pairs(_context: Any, table: Any, _first: Any, _offsets: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        halves = [ir.VectorType(_LONG, 2)(None)] * 2
        for lane, offset in enumerate(_unpacked(builder, values[2])):
            pair = _load(context, builder, table, *values[:2], offset, _LONG, 2)
            halves[lane // 2] = builder.insert_element(halves[lane // 2], pair, _WORD(lane % 2))
        words = [_words(builder, each) for each in halves]
        sides = [builder.shuffle_vector(*words, _WORDS(list(range(side, 8, 2)))) for side in range(2)]
        return context.make_tuple(builder, signature.return_type, sides)

    return types.UniTuple(_FOUR, 2)(table, _INT, _FOUR), emit


four: Callable[[int], Lanes] = _operation(_four, _FOUR, _INT)
steps: Callable[[int], Lanes] = _operation(_steps, _FOUR, _INT)
below: Callable[[Lanes, Lanes], Lanes] = _operation(_below, _FOUR, _FOUR, _FOUR)
at_least: Callable[[Lanes, float], Lanes] = _operation(_at_least, _FOUR, _FOUR, types.float32)
capped: Callable[[Lanes, int], Lanes] = _operation(_capped, _FOUR, _FOUR, _INT)
all_zero: Callable[[Lanes], bool] = _operation(_all_zero, types.boolean, _FOUR)
alphas: Callable[[Lanes], Lanes] = _operation(_alphas, _FOUR, _FOUR)
scaled: Callable[[Lanes, Lanes], Lanes] = _operation(_scaled, _FOUR, _FOUR, _FOUR)
tinted: Callable[[Lanes, Lanes], Lanes] = _operation(_tinted, _FOUR, _FOUR, _FOUR)
added: Callable[[Lanes, Lanes], Lanes] = _operation(_added, _FOUR, _FOUR, _FOUR)
bilinear: Callable[..., Lanes] = _operation(_bilinear, _FOUR, *[_FOUR] * 6)
channels_of: Callable[[int], Vec] = _operation(_channels_of, _FLOAT4, _INT)
pixel_of: Callable[[Vec], int] = _operation(_pixel_of, _INT, _FLOAT4)
halves_of: Callable[[int], Vec] = _operation(_halves_of, _FLOAT4, _INT)
read_words: Callable[[Table[int], int], Lanes] = intrinsic(_read)  # Four rows, from this one on.
write_words: Callable[[Table[int], int, Lanes], None] = intrinsic(_write)
gather: Callable[[Table[int], int, Lanes], Lanes] = intrinsic(_gather)  # The rows at four offsets from one.
gather_pairs: Callable[[Table[int], int, Lanes], tuple[Lanes, Lanes]] = intrinsic(_gather_pairs)  # And those after.
