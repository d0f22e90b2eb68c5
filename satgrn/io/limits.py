"""The sizes past which input is refused. docs/reference/formats.md lists them."""

from satgrn.errors import LimitError

MAX_FILE_BYTES = 256 << 20
MAX_MODEL_BYTES = 32 << 20
MAX_CELLS = 25_000_000
MAX_BRACKETS = 100_000
MAX_DEPTH = 100
MAX_TERMS = 500_000
MAX_LEVEL = 9
"""Of a multi-valued gene. GINsim has the same limit."""


def check_cells(cells: int, name: str) -> None:
    if cells > MAX_CELLS:
        raise LimitError(
            f"{name} has more than {MAX_CELLS:,} cells. Keep only the genes and columns that you need."
        )
