"""The one way that kernels are compiled. Importing this loads numba, which small jobs must avoid."""

import gc
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, codegen, compiler, event
from numba.extending import overload

from satgrn.runtime.compile_clock import CLOCK
from satgrn.runtime.references import by_reference

Kernel = TypeVar("Kernel", bound=Callable[..., Any])

NEWEST_TRIED = (0, 68)
"""The version of numba up to which its compiler is known to be built as `_HelperLibrary` assumes."""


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
            return super().load_overload(signature, context)
        except Exception:  # Unpickling a damaged file can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: object, code: object) -> None:
        with suppress(Exception):
            super().save_overload(signature, code)


class _HelperLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Numba would optimise a helper and make machine code of it, and again in each caller up the chain."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        self._shared_module = self._final_module.clone()
        for module, linkage in (
            (self._shared_module, "linkonce_odr"),
            (self._final_module, "available_externally"),
        ):
            for function in module.functions:
                if not function.is_declaration and function.linkage.name in ("external", "linkonce_odr"):
                    function.linkage = linkage


class _EntryLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """The code that unpacks Python's arguments is long, and not worth optimising."""

    def add_llvm_module(self, module: Any) -> None:
        for function in (each for each in module.functions if each.name.startswith("_ZN7cpython")):
            function.add_function_attribute("noinline")
            function.add_function_attribute("optnone")
        super().add_llvm_module(module)


def _pipeline(library: type) -> Any:
    class Pipeline(compiler.Compiler):  # type: ignore[misc]
        def define_pipelines(self) -> Any:
            self.state.library = library(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
            self.state.library.enable_object_caching()
            return super().define_pipelines()

    return Pipeline if numba.version_info[:2] <= NEWEST_TRIED else compiler.Compiler


ENTRY, HELPER = map(_pipeline, (_EntryLibrary, _HelperLibrary))


def compiled(kernel: Kernel, **options: Any) -> Kernel:
    """Serial and free of the GIL, so threads give parallelism and Ctrl-C gets through between calls.

    Called from another kernel, it is compiled as part of that one.
    """

    @cache
    def dispatcher() -> Any:
        def outer(*arguments: Any) -> Any:
            return entry(*by_reference(arguments))

        outer.__module__, outer.__qualname__ = kernel.__module__, f"{kernel.__qualname__}.outer"
        found = numba.njit(nogil=True, no_cfunc_wrapper=True, pipeline_class=ENTRY, **options)(outer)
        with suppress(RuntimeError, OSError):  # No folder is writable, so each process compiles for itself.
            found._cache = _DispensableCache(kernel)
        return found

    @wraps(kernel)
    def entry(*arguments: Any) -> Any:
        return dispatcher()(*arguments)

    helping = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "pipeline_class": HELPER}
    overload(entry, jit_options=options | helping, strict=False)(lambda *_: kernel)
    return cast(Kernel, entry)


def vectorised(kernel: Kernel) -> Kernel:
    """For floating-point loops that allocate nothing: sums are reordered, and no references counted."""
    return compiled(kernel, fastmath={"reassoc", "contract"}, error_model="numpy", _nrt=False)


def inlined(kernel: Kernel) -> Kernel:
    """For the helpers of such loops. Passing tuples costs more than their work."""
    return compiled(kernel, error_model="numpy", _nrt=False, forceinline=True)
