"""The forecasts of many experiments."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from satgrn.decisions.basis import Basis
from satgrn.model import Floats, Ints, States, state_text
from satgrn.model.tabular import Records, Tabular

FEW_VALUES = 1_000_000
"""Experiments x genes. More are kept in single precision, and by default without their first steps."""
CHANGES_NAMED = 3
"""So many genes sum up what an experiment does."""
LIKELY = 0.5
TARGET = "target"
"""The name among the fates of the state that the user wants."""


@dataclass(frozen=True, eq=False)
class Predictions(Tabular):
    """The arrays are those of a Prediction, with one more axis in front for the experiments.

    Each begins in its `start`, which `starts` names or spells out. `chances` is experiment x
    fate: the chance of ending inside each of the named `fates`. `pairs` names the two parts of each
    experiment that has two. With a readout, each has a `score`, and a `synergy` that is NaN but for a pair.
    """

    genes: tuple[str, ...]
    names: tuple[str, ...]
    starts: tuple[str, ...]
    start: States
    perturbations: tuple[Mapping[str, int], ...]
    pairs: Mapping[int, tuple[str, ...]]
    on: Floats
    ends_on: Floats
    ends_off: Floats
    oscillates: Floats
    changed: Floats
    proved_end: States
    fates: tuple[str, ...]
    chances: Floats
    basis: Basis
    notes: tuple[str, ...]
    shift: Floats | None = None
    shift_interval: Floats | None = None
    score: Floats | None = None
    synergy: Floats | None = None

    def __len__(self) -> int:
        return len(self.names)

    @property
    def ranking(self) -> Ints:
        """The experiments' places, with the pairs last and from the lowest synergy to the highest.

        Without a readout, they go from the highest chance of the target to the lowest.
        """
        if self.synergy is not None:
            return np.argsort(np.nan_to_num(self.synergy, nan=-np.inf), kind="stable")
        if TARGET in self.fates:
            return np.argsort(-self.chances[:, self.fates.index(TARGET)], kind="stable")
        return np.arange(len(self))

    def changes(self, at: int) -> str:
        """Name the genes that an experiment moves most, beside those that it holds."""
        held = self.perturbations[at]
        sizes = self.changed[at] * (self.changed[at] >= LIKELY) if self.shift is None else abs(self.shift[at])
        order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes > 0)]
        first = [gene for gene in order[: CHANGES_NAMED + len(held)].tolist() if self.genes[gene] not in held]
        named = [f"{self.genes[gene]} {self._change(at, gene)}" for gene in first[:CHANGES_NAMED]]
        if self.shift is None and (rest := sum(self.genes[gene] not in held for gene in order) - len(named)):
            named.append(f"{rest:,} more")
        return ", ".join(named)

    def _change(self, at: int, gene: int) -> str:
        if self.shift is None or self.shift_interval is None:
            chances = [each[at, gene] for each in (self.ends_on, self.ends_off, self.oscillates)]
            return ("on", "off", "oscillates")[np.argmax(chances)]
        return shift_text(self.shift[at, gene], *self.shift_interval[at, gene].tolist())

    def json_lines(self) -> Iterator[dict[str, object]]:
        """Yield what `predict --json` prints for each experiment. The arrays stay arrays."""
        arrays = ("on", "ends_on", "ends_off", "oscillates", "changed", "shift", "shift_interval")
        given = {
            name: own for name in (*arrays, "score", "synergy") if (own := getattr(self, name)) is not None
        }
        basis = self.basis.json()
        for at, name in enumerate(self.names):
            chances = zip(self.fates, self.chances[at].tolist(), strict=True)
            yield {
                "name": name,
                "genes": self.genes,
                "start": state_text(self.start[at]),
                "perturbation": self.perturbations[at],
                **{key: values[at] for key, values in given.items()},
                "proved_end": state_text(self.proved_end[at]),
                "fates": [{"state": state, "chance": chance} for state, chance in chances],
                "basis": basis,
            }

    def _records(self) -> Records:
        scores = {} if self.score is None else {"score": self.score, "synergy": self.synergy}
        figures = np.column_stack([self.chances, *scores.values()]).tolist()  # type: ignore[list-item]
        rows = ((name, *figures[at], self.changes(at)) for at, name in enumerate(self.names))
        return ("experiment", *self.fates, *scores, "changes"), rows

    def _repr_svg_(self) -> str | None:
        from satgrn.report.forecasts import overview

        return overview(self)


def shift_text(shift: float, low: float, high: float) -> str:
    """Give as many decimals as show the interval's width to two digits."""
    decimals = int(np.clip(1 - np.floor(np.log10(high - low)), 0, 12)) if high > low else 0
    return f"{shift:+z.{decimals}f} ({low:+z.{decimals}f} to {high:+z.{decimals}f})"
