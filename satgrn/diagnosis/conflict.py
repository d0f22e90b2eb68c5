"""A minimal conflict (MUS), by deletion in ever smaller blocks."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from satgrn.candidates.tables import tabulable
from satgrn.constraints.system import Constraints
from satgrn.diagnosis.members import Liftable, Members
from satgrn.errors import StoppedError
from satgrn.runtime.budget import Explain
from satgrn.runtime.run import Run
from satgrn.search.objective import ANY, FEWEST
from satgrn.search.optimise import optimise


def feasible(constraints: Constraints, run: Run) -> bool:
    outcome = optimise(constraints, ANY, replace(run, progress=None))
    if outcome.network is None and not outcome.proved:
        raise StoppedError
    return outcome.network is not None


class _Oracle:
    """Says whether members can hold together. Lifting a few changes few genes, so it remembers the rest."""

    def __init__(self, members: Members) -> None:
        self._members = members
        self._fewest: dict[tuple[int, tuple[Liftable, ...]], float] = {}

    def can_hold(self, items: Sequence[Liftable], run: Run) -> bool:
        constraints = self._members.keeping(items)
        if not constraints.independent or not all(map(tabulable, constraints.spaces)):
            return feasible(constraints, run)
        by_gene = defaultdict(list)
        for item in items:
            by_gene[item.gene].append(item)
        keys = [(gene, (*by_gene[None], *by_gene[gene])) for gene in constraints.genes]
        fresh = [gene for gene, key in enumerate(keys) if key not in self._fewest]
        costs = FEWEST.row_costs(constraints, constraints.evidence)
        for gene, (candidates, _) in zip(fresh, costs.cheapest(fresh, 1, run), strict=True):
            self._fewest[keys[gene]] = candidates[0].cost // costs.price if candidates else math.inf
        run.check()
        total, most = sum(map(self._fewest.__getitem__, keys)), constraints.problem.max_mismatches
        return total < math.inf if most is None else total <= most


def minimal_conflict(members: Members, run: Run) -> tuple[list[Liftable], bool]:
    """Return a conflict, and whether it is minimal. One hard question must not hold up the easy ones."""
    oracle = _Oracle(members)
    conflict, minimal = _narrowed(members.items, oracle, run, Explain.ONE_QUESTION)
    if minimal or run.expired():
        return conflict, minimal
    return _narrowed(conflict, oracle, run, 1)


def _narrowed(
    conflict: list[Liftable], oracle: _Oracle, run: Run, share: float
) -> tuple[list[Liftable], bool]:
    """Lift members in ever smaller runs, while the rest still conflict. What is left is always a conflict."""
    step = max(2, len(conflict))
    decided = True
    while step > 1:
        step = (step + 1) // 2
        at = 0
        decided = True
        while at < len(conflict):
            if run.expired():
                return conflict, False
            run.report("Narrowing the conflict", len(conflict))
            rest = conflict[:at] + conflict[at + step :]
            try:
                needed = oracle.can_hold(rest, replace(run.share(share), progress=None))
            except StoppedError:
                needed = True
                decided = False
            if needed:
                at += step
            else:
                conflict = rest
    return conflict, decided
