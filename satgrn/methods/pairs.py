"""What every published method reads, and what it answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from satgrn.candidates.evidence import Evidence
from satgrn.model import MISSING, Dataset, Flags, Ints, Rule, States
from satgrn.model.filling import carried_forward
from satgrn.problem import MAX_K
from satgrn.text import counted

Regulators = tuple[int, ...]


@dataclass(frozen=True)
class Choice:
    """A method's own regulators for each gene, and a rule that may use only some of them.

    `proved` says that nothing is better by the method's own criterion. `details` are its own figures.
    """

    regulators: Sequence[Regulators]
    rules: Sequence[Rule]
    proved: bool
    details: Mapping[str, object] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Pairs:
    """The training pairs, transition x gene. No paper provides for empty cells or perturbations, so
    all the methods treat them alike: see `notes`."""

    data: Dataset
    before: States
    after: States
    counted: Flags

    @classmethod
    def of(cls, data: Dataset) -> "Pairs":
        read, filled = data.transitions, carried_forward(data).transitions
        return cls(data, filled.before, filled.after, ~read.held & (read.after != MISSING))

    @property
    def genes(self) -> int:
        return len(self.data.genes)

    @property
    def notes(self) -> tuple[str, ...]:
        notes = []
        if self.data.empty_cells:
            notes.append(
                f"The published methods have no way to use empty cells ({self.data.empty_cells:,} here). "
                "As a regulator, each took the gene's previous reading; as a target, it was left out."
            )
        if self.data.transitions.held.any():
            notes.append(
                "The published methods know no perturbations. A held gene's own rule was fitted "
                "without the series that hold it."
            )
        return tuple(notes)

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence.of(self.before, self.after, self.counted)

    def counts(self, gene: int, regulators: Sequence[int]) -> Ints:
        """Row x next value: how often each row of the gene's table was followed by 0, and by 1."""
        cells = np.zeros(len(self.before), dtype=np.int64)
        for source in regulators:
            cells = 2 * cells + self.before[:, source]
        cells = (2 * cells + self.after[:, gene])[self.counted[:, gene]]
        return np.bincount(cells, minlength=2 << len(regulators)).reshape(-1, 2)

    def counts_by_state(self) -> Ints:
        """Observed state x gene x next value. No set of regulators can do better than all the genes."""
        states, which = np.unique(np.packbits(self.before, axis=1), axis=0, return_inverse=True)
        counts = np.zeros((len(states), self.genes, 2), dtype=np.int64)
        np.add.at(counts, (which.reshape(-1, 1), np.arange(self.genes), self.after), self.counted)
        return counts

    def majority(self, gene: int, regulators: Sequence[int], default: int | None = None) -> Rule:
        """Each row takes its commoner next value. Ties and unseen rows take `default`, or else the
        gene's commoner value, then 0."""
        counts = self.counts(gene, regulators)
        outputs = majority_outputs(counts, int(counts.sum(axis=0).argmax()) if default is None else default)
        return Rule.reduced(regulators, "".join(map(str, outputs.tolist())))

    def strongest_majorities(
        self, ranked: Sequence[Regulators], default: int | None = None
    ) -> tuple[list[Rule], tuple[str, ...]]:
        """Majority rules on regulators that come strongest first, and may be too many for a table."""
        rules = [self.majority(gene, sources[:MAX_K], default) for gene, sources in enumerate(ranked)]
        wide = sum(len(sources) > MAX_K for sources in ranked)
        note = f"Only the {MAX_K} strongest regulators are in {counted(wide, 'rule')}; the edges list all."
        return rules, (note,) if wide else ()


def majority_outputs(counts: Ints, default: int | States) -> States:
    zeros, ones = counts[..., 0], counts[..., 1]
    return np.where(zeros == ones, default, ones > zeros).astype(np.int8)
