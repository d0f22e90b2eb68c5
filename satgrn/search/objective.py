"""What a search minimises, and what it comes back with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from satgrn.candidates.costs import Costs
from satgrn.candidates.evidence import Evidence
from satgrn.candidates.row_costs import RowCosts
from satgrn.candidates.rule_prior import RulePrior
from satgrn.candidates.scan.exhaustive import Scan
from satgrn.constraints.system import Constraints
from satgrn.model import AnyRule, Cell, Network, States
from satgrn.problem import Mismatch


@dataclass(frozen=True, eq=False)
class Objective:
    """`price` for each mismatch plus the rule prior; or else `surrogate` costs, which include the series.

    A cell of a state costs `overruling` more. If `roughly`, what the heuristics find will do.
    """

    price: int
    rule_prior: RulePrior | None = None
    surrogate: Costs | None = None
    overruling: int = 0
    roughly: bool = False

    @classmethod
    def fewest_then(cls, rule_prior: RulePrior) -> "Objective":
        return cls(rule_prior.ceiling, rule_prior)

    @property
    def mismatches_first(self) -> bool:
        return self.surrogate is None and (self.rule_prior is None or self.price >= self.rule_prior.ceiling)

    def cost(self, rules: Sequence[AnyRule], missed: Sequence[Mismatch]) -> int:
        cells = self.overruling and self.overruling * sum(isinstance(each, Cell) for each in missed)
        return self.price * len(missed) + cells + sum(map(self.rule_cost, range(len(rules)), rules))

    def rule_cost(self, gene: int, rule: AnyRule) -> int:
        prices = self.surrogate or self.rule_prior
        return prices.cost(gene, rule) if prices else 0

    def row_costs(self, constraints: Constraints, evidence: Evidence) -> RowCosts:
        """Costs that rank a gene's rules as this does, and simple rules first where it is silent."""
        if self.rule_prior is not None:
            return RowCosts(evidence, constraints.spaces, self.price, self.rule_prior)
        flat = RulePrior.flat(len(constraints.spaces), constraints.problem.k)
        return RowCosts(evidence, constraints.spaces, flat.ceiling, flat)


FEWEST = Objective(1)
ANY = Objective(0)


@dataclass(frozen=True, eq=False)
class Outcome:
    """No allowed network costs less than `bound`. If `proved`, `network` is the best, or there is none.

    It meets the statements in the full `states`.
    """

    proved: bool
    solver: str
    network: Network | None = None
    missed: tuple[Mismatch, ...] = ()
    cost: int = 0
    bound: int = 0
    scan: Scan | None = None
    notes: tuple[str, ...] = ()
    states: Mapping[str, States] = field(default_factory=dict)

    @property
    def infeasible(self) -> bool:
        return self.proved and self.network is None
