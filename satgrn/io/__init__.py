"""Reading the files that biologists have, and writing the ones that their tools read."""

from importlib import import_module

import lazy_loader

# A small problem is solved sooner than all the readers load, so each loads when it is first used.
_attribute, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    # Saving may draw, so it lies in a layer above the readers.
    return import_module("satgrn.saving").save if name == "save" else _attribute(name)
