"""Compiles a kernel and its helpers as one unit.

Numba optimises each helper and makes machine code of it, and does so again in every caller up the chain. That
took three quarters of a first run. These libraries leave it to the kernel that Python calls.
"""

from typing import Any

import numba
from llvmlite import binding
from numba.core import codegen, compiler

TRIED = numba.version_info[:2] == (0, 68)
"""Whether numba's insides are those that the shortcuts were tried on. Without them it is slower to start."""


class _Helper(codegen.JITCodeLibrary):  # type: ignore[misc]
    _linking_libraries: list[Any]
    _final_module: Any

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        """Its code is set aside. Numba needs only a place for its environment."""
        self.needs, self._linking_libraries = self._linking_libraries, []
        self.code = self._final_module
        places = (each.name for each in self.code.global_variables if each.linkage.name == "common")
        self._final_module = binding.parse_assembly(
            "\n".join(f'@"{n}" = common global ptr null' for n in places)
        )
        self._finalize_final_module()


class _Entry(codegen.JITCodeLibrary):  # type: ignore[misc]
    _linking_libraries: list[Any]

    def add_llvm_module(self, module: Any) -> None:
        """The code that unpacks Python's arguments is long, and not worth optimising."""
        for function in (each for each in module.functions if each.name.startswith("_ZN7cpython")):
            function.add_function_attribute("noinline")
            function.add_function_attribute("optnone")
        super().add_llvm_module(module)

    def finalize(self) -> None:
        needs, names = list(dict.fromkeys(self._linking_libraries)), []
        for library in (each for each in needs if isinstance(each, _Helper)):
            needs += [each for each in dict.fromkeys(library.needs) if each not in needs]
            own = (each for each in library.code.functions if not each.is_declaration)
            names += [each.name for each in own if each.linkage.name == "external"]
            self._final_module.link_in(library.code, preserve=True)
        for name in names:
            self._final_module.get_function(name).linkage = "linkonce_odr"
        self._linking_libraries = [each for each in needs if not isinstance(each, _Helper)]
        super().finalize()


def _pipeline(library: type) -> Any:
    class Pipeline(compiler.Compiler):  # type: ignore[misc]
        def define_pipelines(self) -> Any:
            self.state.library = library(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
            self.state.library.enable_object_caching()
            return super().define_pipelines()

    return Pipeline if TRIED else compiler.Compiler


ENTRY, HELPER = map(_pipeline, (_Entry, _Helper))
