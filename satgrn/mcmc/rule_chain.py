"""What the chains share whose rules are records: their draws of the prior, their menus, and their order."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from satgrn.candidates.space import RuleSpace
from satgrn.mcmc.driver import MarkovChain
from satgrn.mcmc.menus import Menus
from satgrn.mcmc.rules import Scratch, starting_rules
from satgrn.mcmc.table_sums import WIDEST
from satgrn.mcmc.tables import given_rules, rules_from, with_given
from satgrn.model import AnyRule, Ints
from satgrn.prior.edges import Edges
from satgrn.prior.rule_choices import RuleChoices

FRESH_ROUNDS = 2
"""A chain's first networks are too poor to learn the prior or the rates from."""
DESCRIBE = 4
"""A stage of a sweep beside those of a visit. It completes the records that Python has made."""


class Schedule(NamedTuple):
    """The genes that a round visits, in `order`, and the `menus` that they propose from."""

    order: Ints
    menus: Menus


class RuleChain(MarkovChain):
    """`records` has each gene's rule, and `held` has them after each round so far."""

    _position: Sequence[np.ndarray]

    def __init__(
        self,
        choices: RuleChoices,
        spaces: Sequence[RuleSpace],
        starts: Mapping[int, AnyRule],
        rows: int,
        slots: int,
        rng: np.random.Generator,
    ) -> None:
        self.choices = choices
        self.rng = rng
        self.records = starting_rules(spaces, starts, choices)
        self.held: list[np.ndarray] = []
        self.scratch = Scratch.sized(rows, slots, choices, rng)
        self.stride = 1
        self.schedule = Schedule(np.zeros(0, np.int64), Menus.of(self.records, np.arange(len(spaces)), True))
        self._given = given_rules(spaces)

    @property
    def visits(self) -> int:
        return len(self.schedule.order)

    @property
    def arrays(self) -> Sequence[np.ndarray]:
        return self._position

    def begin(self, number: int) -> None:
        self.held.append(self.records.copy())
        self._draw_shared(number)

    @abstractmethod
    def _draw_shared(self, number: int) -> None:
        """Draw what all genes share in the round of this number."""

    def gene_of(self, visit: int) -> int:
        return int(self.schedule.order[visit])

    def rules(self, genes: slice = slice(None)) -> list[AnyRule]:
        records = self.records[genes]
        searched = rules_from(records["regulators"], records["width"], records["table"])
        return with_given(searched, records["given"], self._given)

    @property
    def edges(self) -> Edges:
        present = np.arange(WIDEST) < self.records["width"][:, None]
        sources = self.records["regulators"][present].astype(np.int64)
        return Edges(sources, np.nonzero(present)[0], self.records["slopes"][present].astype(np.int64))
