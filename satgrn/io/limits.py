"""The sizes past which input is refused. docs/formats.md lists them."""

from collections import Counter
from collections.abc import Sequence
from math import comb
from typing import TYPE_CHECKING

from satgrn.errors import LimitError

if TYPE_CHECKING:
    from satgrn.candidates.space import RuleSpace

MAX_FILE_BYTES = 256 << 20
MAX_MODEL_BYTES = 32 << 20
MAX_CELLS = 25_000_000
MAX_BRACKETS = 1000
MAX_DEPTH = 100
MAX_TERMS = 100_000
MAX_REGULATOR_SETS = 10**15


def check_cells(cells: int, name: str) -> None:
    if cells > MAX_CELLS:
        raise LimitError(
            f"{name} has more than {MAX_CELLS:,} cells. Keep only the genes and columns that you need."
        )


def check_search_size(spaces: "Sequence[RuleSpace]", widest: int | None = None) -> None:
    """Refuse a search that could not end. Sets of more than `widest` regulators are not counted."""
    shapes = Counter(
        (len(space.pool), space.k if widest is None else min(space.k, widest)) for space in spaces
    )
    sets = sum(
        genes * comb(pool, size) for (pool, k), genes in shapes.items() for size in range(min(k, pool) + 1)
    )
    if sets > MAX_REGULATOR_SETS:
        raise LimitError(
            f"{len(spaces):,} genes have {sets:.0e} regulator sets to search, and the limit is "
            f"{MAX_REGULATOR_SETS:.0e}. Choose genes with --genes or --top-variable N, name the "
            "transcription factors with --regulators, keep to a prior with --only-prior, or lower -k."
        )
