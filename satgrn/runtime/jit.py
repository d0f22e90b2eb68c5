"""The one way that kernels are compiled. Importing this loads numba, which small jobs must avoid."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, event

from satgrn.runtime.compile_clock import CLOCK

Kernel = TypeVar("Kernel", bound=Callable[..., Any])


class _Timing(event.Listener):  # type: ignore[misc]
    def on_start(self, _: object) -> None:
        CLOCK.start()

    def on_end(self, _: object) -> None:
        CLOCK.end()


event.register("numba:compile", _Timing())


class _DispensableCache(caching.FunctionCache):  # type: ignore[misc]
    """A cache only saves time, so a fault in it costs one compilation and nothing else."""

    def load_overload(self, signature: object, context: object) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # Unpickling a damaged file can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: object, code: object) -> None:
        with suppress(Exception):
            super().save_overload(signature, code)


def compiled(kernel: Kernel, **options: Any) -> Kernel:
    """Serial and free of the GIL, so threads give parallelism and Ctrl-C gets through between calls."""
    dispatcher = numba.njit(nogil=True, **options)(kernel)
    with suppress(RuntimeError, OSError):  # No folder is writable, so each process compiles for itself.
        dispatcher._cache = _DispensableCache(kernel)
    return cast(Kernel, dispatcher)


def vectorised(kernel: Kernel) -> Kernel:
    """For floating-point loops that allocate nothing: sums are reordered, and no references counted."""
    return compiled(kernel, fastmath={"reassoc", "contract"}, error_model="numpy", _nrt=False)


def inlined(kernel: Kernel) -> Kernel:
    """For the helpers of such loops, which Python never calls. Passing tuples costs more than their work."""
    unwrapped = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Kernel, numba.njit(error_model="numpy", _nrt=False, forceinline=True, **unwrapped)(kernel))
