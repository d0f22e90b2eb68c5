"""Rejection sampling: draw uniformly from a product that holds all consistent networks, and test each."""

from dataclasses import dataclass, field
from math import sqrt
from random import Random

from satgrn.consistent.component import Rules
from satgrn.consistent.consistent_set import ConsistentSet
from satgrn.consistent.product import Product
from satgrn.constraints.base import Case
from satgrn.errors import StoppedError
from satgrn.result import Fit
from satgrn.runtime.run import Run
from satgrn.search.statements import best_case
from satgrn.text import amount

BATCH = 500
PATIENCE, PATIENCE_WITH_STATES = 3000, 40
"""The most draws for each network kept; and the same where a test may need a solver."""
PILOT, PRECISE = 30, 1000
"""Networks kept for a rough estimate and for the final one."""
Z_95 = 1.96


def consistent_fit(consistent: ConsistentSet, rules: Rules, run: Run) -> Fit | None:
    run.check()
    constraints, most = consistent.constraints, consistent.fewest + consistent.slack
    case = Case(constraints.network(rules), constraints.problem, run)
    if len(case.missed) > most:
        return None
    if not constraints.statements:
        return Fit(case.network, len(case.missed)) if constraints.admits(case) else None
    found = best_case(constraints.but(max_mismatches=most), case.network, run)
    return Fit(found.network, len(found.missed), found.states) if found else None


@dataclass
class RejectionSampler:
    """What it keeps is exactly uniform, and the share that it keeps estimates the count."""

    consistent: ConsistentSet
    relaxed: Product
    random: Random
    tried: int = 0
    kept: list[Fit] = field(default_factory=list)

    def draw(self, wanted: int, patience: int, run: Run) -> None:
        """Until `wanted` are kept, or the draws outnumber those kept by `patience` to one."""
        try:
            while True:
                for _, rules in self.relaxed.draws(BATCH, self.random):
                    if len(self.kept) >= wanted or self.tried >= patience * (len(self.kept) + 1):
                        return
                    run.report("Testing random networks", len(self.kept), wanted)
                    fit = consistent_fit(self.consistent, rules, run)
                    self.kept += [fit] if fit else []
                    self.tried += 1
        except StoppedError:
            return

    @property
    def patience(self) -> int:
        """For a count."""
        return 5 * PATIENCE_WITH_STATES if self.consistent.constraints.statements else PATIENCE

    @property
    def ready(self) -> bool:
        return len(self.kept) >= PILOT // 3

    @property
    def rough(self) -> int:
        return self.estimate()[0]

    @property
    def method(self) -> str:
        total, share = amount(self.relaxed.count()), f"{len(self.kept):,} of {self.tried:,}"
        return f"{share} uniform draws from a set of {total} networks were consistent."

    def refine(self, run: Run) -> None:
        self.draw(PRECISE, self.patience, run)

    def estimate(self) -> tuple[int, int, int]:
        """The count, and Wilson's 95% interval for it."""
        share, spread = len(self.kept) / self.tried, Z_95**2 / self.tried
        middle = (share + spread / 2) / (1 + spread)
        half = sqrt(spread * share * (1 - share) + spread**2 / 4) / (1 + spread)
        total = self.relaxed.count()
        count, low, high = (
            total * top // bottom
            for top, bottom in (
                each.as_integer_ratio() for each in (share, middle - half, min(1.0, middle + half))
            )
        )
        return count, low, max(count, high)


def rejection_sampler(consistent: ConsistentSet) -> RejectionSampler | None:
    """Only the `auto` way uses the kernel's results."""
    try:
        relaxed = consistent.relaxed() if consistent.run.solver == "auto" else None
    except StoppedError:
        return None
    return RejectionSampler(consistent, relaxed, Random(consistent.run.seed)) if relaxed else None
