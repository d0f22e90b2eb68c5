"""The one way that kernels are compiled. Importing this loads numba, which small jobs must avoid."""

import gc
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, event, runtime
from numba.extending import overload

from satgrn.runtime.compile_clock import CLOCK
from satgrn.runtime.linking import ENTRY, HELPER, TRIED
from satgrn.runtime.references import by_reference

Kernel = TypeVar("Kernel", bound=Callable[..., Any])


class _Timing(event.Listener):  # type: ignore[misc]
    """It also rests the garbage collector, which would scan the compiler's objects over and over."""

    def on_start(self, _: object) -> None:
        if not CLOCK.running:
            self._collecting = gc.isenabled()
            gc.disable()
        CLOCK.start()

    def on_end(self, _: object) -> None:
        CLOCK.end()
        if self._collecting and not CLOCK.running:
            gc.enable()


event.register("numba:compile", _Timing())


class _DispensableCache(caching.FunctionCache):  # type: ignore[misc]
    """A cache only saves time, so a fault in it costs one compilation and nothing else."""

    def load_overload(self, signature: object, context: object) -> Any:
        try:
            if not TRIED:
                return super().load_overload(signature, context)
            # Numba would first load all that it can compile, which takes as long as a small job.
            runtime.rtsys.initialize(context)
            return self._load_overload(signature, context)
        except Exception:  # Unpickling a damaged file can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: object, code: object) -> None:
        with suppress(Exception):
            super().save_overload(signature, code)


def compiled(kernel: Kernel, **options: Any) -> Kernel:
    """Serial and free of the GIL, so threads give parallelism and Ctrl-C gets through between calls.

    Called from another kernel, it is compiled as part of that one.
    """

    @cache
    def dispatcher() -> Any:
        def outer(most: Any, last: Any) -> Any:
            return entry(*by_reference(most + (last,)))  # noqa: RUF005

        outer.__module__, outer.__qualname__ = kernel.__module__, f"{kernel.__qualname__}.outer"
        found = numba.njit(nogil=True, no_cfunc_wrapper=True, pipeline_class=ENTRY, **options)(outer)
        with suppress(RuntimeError, OSError):  # No folder is writable, so each process compiles for itself.
            found._cache = _DispensableCache(kernel)
        return found

    @wraps(kernel)
    def entry(*arguments: Any) -> Any:
        # A random generator comes last. Inside a tuple, it would make numba work out all types afresh.
        return dispatcher()(arguments[:-1], arguments[-1])

    helping = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "pipeline_class": HELPER}
    overload(entry, jit_options=options | helping, strict=False)(lambda *_: kernel)
    return cast(Kernel, entry)


def vectorised(kernel: Kernel) -> Kernel:
    """For floating-point loops that allocate nothing: sums are reordered, and no references counted."""
    return compiled(kernel, fastmath={"reassoc", "contract"}, error_model="numpy", _nrt=False)


def inlined(kernel: Kernel) -> Kernel:
    """For the helpers of such loops. Passing tuples costs more than their work."""
    return compiled(kernel, error_model="numpy", _nrt=False, forceinline=True)
