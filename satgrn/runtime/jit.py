"""The one way that kernels are compiled. Importing this loads numba, which small jobs must avoid."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from satgrn.runtime.compile_clock import CLOCK

Kernel = TypeVar("Kernel", bound=Callable[..., Any])


class _Timing(event.Listener):  # type: ignore[misc]
    def on_start(self, _: object) -> None:
        CLOCK.start()

    def on_end(self, _: object) -> None:
        CLOCK.end()


event.register("numba:compile", _Timing())


def compiled(kernel: Kernel) -> Kernel:
    """Serial and free of the GIL, so threads give parallelism and Ctrl-C gets through between calls."""
    try:
        return cast(Kernel, numba.njit(nogil=True, cache=True)(kernel))
    except RuntimeError:  # No folder is writable, so each process compiles for itself.
        return cast(Kernel, numba.njit(nogil=True)(kernel))
