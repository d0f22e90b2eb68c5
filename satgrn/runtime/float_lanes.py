"""Sixteen floats at a time, for numba. Its own vector loops only pay from a few dozen elements on."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from satgrn.model import States

LANES = 16


def padded_count(count: int) -> int:
    return count + -count % LANES


def padded(states: States) -> States:
    """Copy the rows, with zeros after each up to a whole number of vectors."""
    copy = np.zeros((len(states), padded_count(states.shape[1])), np.int8)
    copy[:, : states.shape[1]] = states
    return copy


def _add_scaled(_: Any, sums: Any, states: Any, weight: Any, first: Any) -> Any:
    floats = ir.VectorType(ir.FloatType(), LANES)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def address(at: int, vector: Any) -> Any:
            data = context.make_array(signature.args[at])(context, builder, values[at]).data
            return builder.bitcast(builder.gep(data, [values[3]]), vector.as_pointer())

        narrow = builder.load(address(1, ir.VectorType(ir.IntType(8), LANES)), align=1)
        one = builder.insert_element(ir.Constant(floats, None), values[2], ir.IntType(32)(0))
        every = builder.shuffle_vector(one, one, ir.Constant(ir.VectorType(ir.IntType(32), LANES), None))
        target = address(0, floats)
        added = builder.fmul(builder.sitofp(narrow, floats), every)
        builder.store(builder.fadd(builder.load(target, align=4), added), target, align=4)

    return types.void(sums, states, types.float32, types.int64), emit


add_scaled = intrinsic(_add_scaled)
"""add_scaled(sums, states, weight, first): add the weight times LANES states to as many sums, from `first`.

Both arrays are contiguous and padded.
"""
