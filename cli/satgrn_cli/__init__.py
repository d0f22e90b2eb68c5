"""The `satgrn` command: the only code that prints or exits."""

import gc

# Imports and searches make millions of objects and few cycles, so collect less often, from the start.
gc.set_threshold(100_000)
