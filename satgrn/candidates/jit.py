"""The one way that kernels are compiled. Importing this loads numba, which small jobs must avoid."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Kernel = TypeVar("Kernel", bound=Callable[..., Any])


def compiled(kernel: Kernel) -> Kernel:
    """Serial and free of the GIL, so threads give parallelism and Ctrl-C gets through between calls."""
    try:
        return cast(Kernel, numba.njit(nogil=True, cache=True)(kernel))
    except RuntimeError:  # No folder is writable, so each process compiles for itself.
        return cast(Kernel, numba.njit(nogil=True)(kernel))
