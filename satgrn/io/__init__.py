"""Reading the files that biologists have, and writing the ones that their tools read."""

import lazy_loader

# A small problem is solved sooner than all the readers load, so each loads when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
