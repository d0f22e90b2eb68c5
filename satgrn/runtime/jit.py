"""The one way that kernels are compiled. Importing this loads numba, which small jobs must avoid."""

import gc
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, event, runtime
from numba.extending import overload

from satgrn.runtime.compile_clock import CLOCK
from satgrn.runtime.linking import ENTRY, HELPER, TRIED
from satgrn.runtime.references import by_reference
from satgrn.runtime.sources import source_checksum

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
    """A cache only saves time, so a fault in it costs one compilation and nothing else.

    Numba would key it on the kernel's own file, and so keep running the old code of helpers and constants
    from other files. Here the files' names hold a checksum of all of those.
    """

    def __init__(self, kernel: Callable[..., Any], checksum: str) -> None:
        super().__init__(kernel)
        self._module = Path(kernel.__code__.co_filename).stem
        self._python = f"py{sys.version_info.major}{sys.version_info.minor}{getattr(sys, 'abiflags', '')}"
        self._checksum = checksum
        name = f"{self._module}.{kernel.__name__}-{checksum}.{self._python}"
        self._cache_file = caching.IndexDataCacheFile(self.cache_path, name, checksum)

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
            self._remove_stale()

    def _remove_stale(self) -> None:
        """Delete what was compiled from the module's earlier sources, which pip leaves behind."""
        for file in Path(self.cache_path).glob(f"{self._module}.*.{self._python}.*nb[ic]"):
            if self._checksum not in file.name:
                file.unlink(missing_ok=True)


def compiled(kernel: Kernel, **options: Any) -> Kernel:
    """Serial and free of the GIL, so threads give parallelism and Ctrl-C gets through between calls.

    Called from another kernel, it is compiled as part of that one.
    """
    # Taken on import, since an upgrade may replace the files under a process that is still running.
    checksum = None
    with suppress(OSError):  # Without its sources, a kernel is not cached.
        checksum = source_checksum(kernel.__module__)

    @cache
    def dispatcher() -> Any:
        def outer(most: Any, last: Any) -> Any:
            return entry(*by_reference(most + (last,)))  # noqa: RUF005

        outer.__module__, outer.__qualname__ = kernel.__module__, f"{kernel.__qualname__}.outer"
        found = numba.njit(nogil=True, no_cfunc_wrapper=True, pipeline_class=ENTRY, **options)(outer)
        if checksum:
            with suppress(RuntimeError, OSError):  # No folder is writable, so each process compiles anew.
                found._cache = _DispensableCache(kernel, checksum)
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
