"""Names for the array types."""

import numpy as np
from numpy.typing import NDArray

States = NDArray[np.int8]
"""Gene values with the genes on the last axis: 0, 1, or MISSING."""
Flags = NDArray[np.bool_]
Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

MISSING = -1


def state_text(state: States) -> str:
    """The first gene is on the left; an unknown value is `?`."""
    return "".join("01?"[value] for value in state.tolist())
