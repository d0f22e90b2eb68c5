"""Draws uniformly from a product that holds all consistent networks, and keeps those that are."""

from dataclasses import dataclass, field
from math import sqrt
from random import Random

from satgrn.consistent.component import Rules
from satgrn.consistent.consistent_set import ConsistentSet
from satgrn.consistent.product import Product
from satgrn.constraints.counterexamples import counterexamples
from satgrn.errors import StoppedError
from satgrn.inference.checking import missed_if_allowed, network_of
from satgrn.result import Fit
from satgrn.runtime.run import Run
from satgrn_encodings.backend import UndecidedError

BATCH = 500
PATIENCE = 3000
"""The most draws for each network kept."""
Z_95 = 1.96


def consistent_fit(whole: ConsistentSet, rules: Rules, run: Run) -> Fit | None:
    """Raises UndecidedError if the run ends first."""
    network = network_of(whole.constraints, rules)
    if run.expired():
        raise UndecidedError
    missed = missed_if_allowed(whole.constraints, network)
    if missed is None or len(missed) > whole.fewest + whole.slack:
        return None
    return (
        None if counterexamples(network, whole.constraints.demand, run.expired) else Fit(network, len(missed))
    )


@dataclass
class RejectionSampler:
    """What it keeps is exactly uniform, and the share that it keeps estimates the count."""

    whole: ConsistentSet
    relaxed: Product
    random: Random
    tried: int = 0
    kept: list[Fit] = field(default_factory=list)

    def sift(self, wanted: int, patience: int, run: Run) -> None:
        """Until `wanted` are kept, or the draws outnumber those kept by `patience` to one."""
        try:
            while True:
                for _, rules in self.relaxed.draws(BATCH, self.random):
                    if len(self.kept) >= wanted or self.tried >= patience * (len(self.kept) + 1):
                        return
                    run.report("Testing random networks", len(self.kept), wanted)
                    fit = consistent_fit(self.whole, rules, run)
                    self.kept += [fit] if fit else []
                    self.tried += 1
        except (UndecidedError, StoppedError):
            return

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


def sieve_for(whole: ConsistentSet) -> RejectionSampler | None:
    """Only the `auto` way uses the kernel's results."""
    try:
        relaxed = whole.relaxed() if whole.run.solver == "auto" else None
    except StoppedError:
        return None
    return RejectionSampler(whole, relaxed, Random(whole.run.seed)) if relaxed else None
