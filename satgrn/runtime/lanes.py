"""Sixteen floats as one number, for numba. Arithmetic works on each lane, and a plain number goes to all."""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from satgrn.runtime.float_lanes import LANES
from satgrn.runtime.jit import inlined

FLOATS = ir.VectorType(ir.FloatType(), LANES)
INTEGERS = ir.VectorType(ir.IntType(32), LANES)
MANTISSA_BITS = 23
EXPONENT_BIAS = 127
ROOT_HALF_BITS = 0x3F3504F3
"""The float nearest to the root of a half. Mantissas from there to twice that lie evenly about 1."""
LOWEST_EXPONENT = -80.0
"""The exponential of anything lower is taken as that of this, which a float still holds."""
LOG_2 = math.log(2)


class LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("Lanes")


class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: LanesType) -> None:
        super().__init__(manager, kind, FLOATS)


register_model(LanesType)(_Model)
LANES_TYPE = LanesType()


def _vectors(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    vectors = []
    for value, kind in zip(values, signature.args, strict=True):
        if kind != LANES_TYPE:
            number = context.cast(builder, value, kind, types.float32)
            first = builder.insert_element(ir.Constant(FLOATS, None), number, ir.IntType(32)(0))
            value = builder.shuffle_vector(first, first, ir.Constant(INTEGERS, None))
        vectors.append(value)
    return vectors


def _operator(function: Callable[..., Any], instruction: Callable[..., Any]) -> None:
    def typer(left: Any, right: Any) -> Any:
        return LANES_TYPE if LANES_TYPE in (left, right) else None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return instruction(builder, *_vectors(context, builder, signature, values), flags=("contract",))

    type_callable(function)(lambda _: typer)
    for kinds in ((LanesType, types.Any), (types.Number, LanesType)):
        lower_builtin(function, *kinds)(emit)


for _functions, _instruction in (
    ((operator.add, operator.iadd), ir.IRBuilder.fadd),
    ((operator.sub, operator.isub), ir.IRBuilder.fsub),
    ((operator.mul, operator.imul), ir.IRBuilder.fmul),
    ((operator.truediv, operator.itruediv), ir.IRBuilder.fdiv),
):
    for _function in _functions:
        _operator(_function, _instruction)


def _unary(emit: Callable[[Any, Any], Any], returned: Any = LANES_TYPE) -> Any:
    def define(_: Any, value: Any) -> Any:
        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return emit(builder, *_vectors(context, builder, signature, values))

        return returned(value), lower

    return intrinsic(define)


def _call(builder: Any, name: str, returned: Any, *values: Any) -> Any:
    kind = ir.FunctionType(returned, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v16f32"), values)


def _integers(value: int) -> Any:
    return ir.Constant(INTEGERS, [value] * LANES)


def _emit_exponent(builder: Any, value: Any) -> Any:
    bits = builder.sub(builder.bitcast(value, INTEGERS), _integers(ROOT_HALF_BITS))
    return builder.sitofp(builder.ashr(bits, _integers(MANTISSA_BITS)), FLOATS)


def _emit_power(builder: Any, value: Any) -> Any:
    biased = builder.add(builder.fptosi(value, INTEGERS), _integers(EXPONENT_BIAS))
    return builder.bitcast(builder.shl(biased, _integers(MANTISSA_BITS)), FLOATS)


def _emit_total(builder: Any, value: Any) -> Any:
    added = _call(builder, "vector.reduce.fadd", ir.FloatType(), ir.FloatType()(0), value)
    added.fastmath.add("reassoc")
    return added


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.gep(builder.bitcast(data, FLOATS.as_pointer()), [index])


def _load(_: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=4)

    return LANES_TYPE(array, types.int64), emit


def _store(_: Any, array: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, array, *values[:2]), align=4)

    return types.void(array, types.int64, LANES_TYPE), emit


def _larger(_: Any, left: Any, right: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vectors = _vectors(context, builder, signature, values)
        return builder.select(builder.fcmp_ordered(">", *vectors), *vectors)

    return LANES_TYPE(left, right), emit


load = intrinsic(_load)
"""load(array, i): the i-th sixteen of a contiguous array of 32-bit floats."""
store = intrinsic(_store)
larger = intrinsic(_larger)
every = _unary(lambda _, value: value)
"""every(number): that number in all lanes."""
root = _unary(lambda builder, value: _call(builder, "sqrt", FLOATS, value))
total = _unary(_emit_total, types.float32)
highest = _unary(
    lambda builder, value: _call(builder, "vector.reduce.fmax", ir.FloatType(), value), types.float32
)
_rounded = _unary(lambda builder, value: _call(builder, "rint", FLOATS, value))
_exponent = _unary(_emit_exponent)
_power_of_two = _unary(_emit_power)


@inlined
def log(value: Any) -> Any:
    """Take the logarithm of positive lanes, by the series of the inverse hyperbolic tangent."""
    exponent = _exponent(value)
    mantissa = value * _power_of_two(0 - exponent)
    ratio = (mantissa - 1) / (mantissa + 1)
    square = ratio * ratio
    return exponent * LOG_2 + ratio * (2 + square * (2 / 3 + square * (2 / 5 + square * (2 / 7))))


@inlined
def exp(value: Any) -> Any:
    """Take the exponential of lanes below 80, by its Taylor series after whole powers of 2 are split off."""
    value = larger(value, LOWEST_EXPONENT)
    exponent = _rounded(value * (1 / LOG_2))
    rest = value - exponent * LOG_2
    tail = 1 / 6 + rest * (1 / 24 + rest * (1 / 120 + rest * (1 / 720)))
    return _power_of_two(exponent) * (1 + rest * (1 + rest * (1 / 2 + rest * tail)))
