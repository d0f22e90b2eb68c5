"""Answers that show as a table in a notebook, and convert to a DataFrame."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

Records = tuple[Sequence[str], Iterable[Sequence[object]]]
"""A header and its rows."""

MOST_ROWS_SHOWN = 60


class Tabular(ABC):
    @abstractmethod
    def _records(self) -> Records: ...

    def _caption(self) -> str:
        return ""

    def _repr_svg_(self) -> str | None:
        return None

    def to_frame(self) -> Any:
        """A `pandas.DataFrame`."""
        import pandas

        header, rows = self._records()
        return pandas.DataFrame(list(rows), columns=list(header))

    def _repr_html_(self) -> str:
        from html import escape

        table = self.to_frame().to_html(
            index=False,
            max_rows=MOST_ROWS_SHOWN,
            max_cols=MOST_ROWS_SHOWN,
            float_format="{:.3g}".format,
            na_rep="",
        )
        lines = filter(None, [self._caption(), *getattr(self, "notes", ())])
        drawing = self._repr_svg_() or ""
        parts = [drawing[drawing.find("<svg") :], table, *(f"<p>{escape(line)}</p>" for line in lines)]
        # Without these classes, MathJax would typeset what stands between two dollar signs in gene names.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
