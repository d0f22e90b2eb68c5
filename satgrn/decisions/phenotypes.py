"""The named patterns that an experiment may end in."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from satgrn.decisions.arrivals import nearest_fates
from satgrn.decisions.targets import stated_fates
from satgrn.ensemble import HELD, Ends, Trials, packed, shares_of, unpacked
from satgrn.model import MISSING, Flags, Floats, States
from satgrn.problem import Problem


class Phenotypes(NamedTuple):
    """`patterns` is phenotype x gene. One that is a `fate` need not match in a held gene, and others must.

    `moving` has the same shape, and marks the genes that must take both values.
    The first few are the ends of the cells' `branches`. Cells are noisy, so a walk need only come near those.
    """

    names: tuple[str, ...]
    patterns: States
    moving: Flags
    fate: Flags
    branches: int = 0

    @classmethod
    def of(cls, patterns: Mapping[str, States], genes: int) -> "Phenotypes":
        rows = np.array([*patterns.values()], np.int8).reshape(len(patterns), genes)
        return cls(tuple(patterns), rows, np.zeros(rows.shape, dtype=bool), np.zeros(len(rows), dtype=bool))

    @classmethod
    def named(cls, problem: Problem, starts: set[str | None], more: Mapping[str, States]) -> "Phenotypes":
        """Take the fates, and the named states that serve no other purpose."""
        branches = problem.data.fates
        fates = branches | {name: problem.observed[name] for name in stated_fates(problem)}
        used = starts.union(*(each.names for each in problem.statements))
        given = problem.states.names if problem.states and not problem.data.clusters else ()
        others = {name: problem.observed[name] for name in given if name not in used}
        found = cls.of({**fates, **others, **more}, len(problem.genes))
        for name, row in zip(found.names, found.moving, strict=True):
            row[problem.moving(name)] = True
        return found._replace(fate=np.arange(len(found.names)) < len(fates), branches=len(branches))

    def shares(self, ends: Ends, trials: Trials) -> Floats:
        """Return experiment x phenotype: the share of the networks whose whole attractor lies inside it."""
        free = packed(trials < HELD)[:, None]
        found = np.zeros((len(trials), len(self.names)))
        for at in range(self.branches, len(self.names)):
            wrong = [(ends.on, self.patterns[at] == 0), (ends.off, self.patterns[at] == 1)]
            if self.moving[at].any():
                wrong.append((~(ends.on & ends.off), self.moving[at]))
            strays = np.concatenate([words[..., genes] & free[..., genes] for words, genes in wrong], axis=2)
            found[:, at] = shares_of(~np.bitwise_or.reduce(strays, axis=2, keepdims=True), len(trials))[:, 0]
        for word in range(len(ends.on) if self.branches else 0):
            own = trials[64 * word : 64 * word + 64]
            on, off = (unpacked(words[word : word + 1], len(own)) for words in (ends.on, ends.off))
            near = nearest_fates(self.patterns[: self.branches], own, on, off)
            found[64 * word : 64 * word + 64, : self.branches] = near.mean(axis=2)
        return found * self.possible(trials)

    def gene_by_gene(self, ends_on: Floats, ends_off: Floats, trials: Trials) -> Floats:
        """Return the same, where only each gene's own chances are known."""
        found = np.zeros((len(trials), len(self.names)))
        for at, own in enumerate(self.patterns):
            chances = np.select([own == 1, own == 0], [ends_on, ends_off], 1 - ends_on - ends_off)
            found[:, at] = chances.prod(axis=1, where=((own != MISSING) | self.moving[at]) & (trials < HELD))
        return found * self.possible(trials)

    def possible(self, trials: Trials) -> Flags:
        """Return experiment x phenotype: whether what is held allows it."""
        found = np.ones((len(trials), len(self.names)), dtype=bool)
        for at in np.flatnonzero(~self.fate).tolist():
            named = self.patterns[at] != MISSING
            found[:, at] = (trials[:, named] != HELD + 1 - self.patterns[at, named]).all(axis=1)
        return found
