"""A vector of 64 integers for numba.

Numba widens all arithmetic to 64 bits, so narrow lanes are written as LLVM vectors, which LLVM
then fits to whatever the processor has. Sums wrap; the caller picks lanes wide enough.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH = 64


def aligned(vectors: int, kind: np.dtype) -> np.ndarray:
    """Zeros that start on a cache line: a load across two lines takes twice as long."""
    spare = np.zeros((vectors + 1) * WIDTH, kind)
    return spare[-spare.ctypes.data % 64 // kind.itemsize :][: vectors * WIDTH]


class SimdVector(types.Type):  # type: ignore[misc]
    def __init__(self, bits: int) -> None:
        self.vector = ir.VectorType(ir.IntType(bits), WIDTH)
        super().__init__(f"SimdVector({bits})")


class _SimdModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: SimdVector) -> None:
        super().__init__(manager, lanes, lanes.vector)


register_model(SimdVector)(_SimdModel)


def _operator(function: Callable[..., Any], arity: int, emit: Callable[..., Any]) -> None:
    def binary(left: Any, right: Any) -> Any:
        return left if isinstance(left, SimdVector) and left == right else None

    def unary(only: Any) -> Any:
        return binary(only, only)

    type_callable(function)(lambda _: unary if arity == 1 else binary)
    lower_builtin(function, *[SimdVector] * arity)(lambda _, builder, __, values: emit(builder, *values))


def _absolute(builder: Any, value: Any) -> Any:
    negative = builder.icmp_signed("<", value, ir.Constant(value.type, None))
    return builder.select(negative, builder.sub(ir.Constant(value.type, None), value), value)


for _add, _subtract in ((operator.add, operator.sub), (operator.iadd, operator.isub)):
    _operator(_add, 2, ir.IRBuilder.add)
    _operator(_subtract, 2, ir.IRBuilder.sub)
_operator(abs, 1, _absolute)
_operator(operator.and_, 2, ir.IRBuilder.and_)
_operator(operator.or_, 2, ir.IRBuilder.or_)
_operator(operator.xor, 2, ir.IRBuilder.xor)
_operator(operator.invert, 1, ir.IRBuilder.not_)


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.gep(builder.bitcast(data, SimdVector(kind.dtype.bitwidth).vector.as_pointer()), [index])


def _load(_: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=1)

    return SimdVector(array.dtype.bitwidth)(array, types.int64), emit


def _store(_: Any, array: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, array, *values[:2]), align=1)

    return types.void(array, types.int64, value), emit


def _at_most(_: Any, left: Any, right: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(builder.icmp_signed("<=", *values), ir.IntType(WIDTH))

    return types.int64(left, right), emit


def _lowest_bit(_: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], ir.Constant(ir.IntType(1), 0))

    return types.int64(types.int64), emit


def _larger(_: Any, left: Any, right: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(builder.icmp_signed(">", *values), *values)

    return left(left, right), emit


def _any_bit(_: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = builder.icmp_unsigned("!=", values[0], ir.Constant(values[0].type, None))
        return builder.icmp_unsigned("!=", builder.bitcast(lanes, ir.IntType(WIDTH)), ir.IntType(WIDTH)(0))

    return types.boolean(vector), emit


def _bit_count(_: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, values: builder.ctpop(values[0])


load = intrinsic(_load)
"""load(array, i): the i-th vector of a contiguous array."""
store = intrinsic(_store)
at_most = intrinsic(_at_most)
"""at_most(left, right): a word with a bit for each lane in which left <= right."""
lowest_bit = intrinsic(_lowest_bit)
larger = intrinsic(_larger)
any_bit = intrinsic(_any_bit)
bit_count = intrinsic(_bit_count)
