"""What a search minimises, and what it comes back with."""

from collections.abc import Sequence
from dataclasses import dataclass

from satgrn.candidates.costs import Costs
from satgrn.candidates.evidence import Evidence
from satgrn.candidates.plausibility import Plausibility
from satgrn.candidates.row_costs import RowCosts
from satgrn.candidates.survey import Survey
from satgrn.inference.constraints import Constraints
from satgrn.model import Network, Observation, Rule


@dataclass(frozen=True, eq=False)
class Goal:
    """`price` for each mismatch plus the rules' implausibility, or else the sum of `frozen` rule costs."""

    price: int
    plausibility: Plausibility | None = None
    frozen: Costs | None = None

    @classmethod
    def fewest_then(cls, plausibility: Plausibility) -> "Goal":
        return cls(plausibility.ceiling, plausibility)

    @property
    def mismatches_first(self) -> bool:
        return self.frozen is None and (self.plausibility is None or self.price >= self.plausibility.ceiling)

    def cost(self, rules: Sequence[Rule], mismatches: int) -> int:
        return self.price * mismatches + sum(map(self.rule_cost, range(len(rules)), rules))

    def rule_cost(self, gene: int, rule: Rule) -> int:
        prices = self.frozen or self.plausibility
        return prices.cost(gene, rule) if prices else 0

    def row_costs(self, constraints: Constraints, evidence: Evidence) -> RowCosts:
        """Costs that rank a gene's rules as this goal does, and simple rules first where it is silent."""
        if self.plausibility is not None:
            return RowCosts(evidence, constraints.spaces, self.price, self.plausibility)
        flat = Plausibility.flat(len(constraints.spaces), constraints.problem.k)
        return RowCosts(evidence, constraints.spaces, flat.ceiling, flat)


FEWEST = Goal(1)
ANY = Goal(0)


@dataclass(frozen=True, eq=False)
class Outcome:
    """No allowed network costs less than `bound`. If `finished`, `network` is the best, or there is none."""

    finished: bool
    solver: str
    network: Network | None = None
    missed: tuple[Observation, ...] = ()
    cost: int = 0
    bound: int = 0
    survey: Survey | None = None
    notes: tuple[str, ...] = ()

    @property
    def infeasible(self) -> bool:
        return self.finished and self.network is None
