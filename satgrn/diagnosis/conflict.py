"""A minimal conflict (MUS), by deletion in ever smaller blocks."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from satgrn.candidates.tables import tabulable
from satgrn.constraints.system import Constraints
from satgrn.diagnosis.members import Liftable, Members
from satgrn.errors import StoppedError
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

    def __init__(self, members: Members, run: Run) -> None:
        self._members, self._run = members, replace(run, progress=None)
        self._fewest: dict[tuple[int, tuple[Liftable, ...]], float] = {}

    def can_hold(self, items: Sequence[Liftable]) -> bool:
        constraints = self._members.keeping(items)
        if not constraints.independent or not all(map(tabulable, constraints.spaces)):
            return feasible(constraints, self._run)
        by_gene = defaultdict(list)
        for item in items:
            by_gene[item.gene].append(item)
        keys = [(gene, (*by_gene[None], *by_gene[gene])) for gene in constraints.genes]
        fresh = [gene for gene, key in enumerate(keys) if key not in self._fewest]
        costs = FEWEST.row_costs(constraints, constraints.evidence)
        for gene, (candidates, _) in zip(fresh, costs.cheapest(fresh, 1, self._run), strict=True):
            self._fewest[keys[gene]] = candidates[0].cost // costs.price if candidates else math.inf
        self._run.check()
        total, most = sum(map(self._fewest.__getitem__, keys)), constraints.problem.max_mismatches
        return total < math.inf if most is None else total <= most


def minimal_conflict(members: Members, run: Run) -> tuple[list[Liftable], bool]:
    """Lift members in ever smaller runs, while the rest still conflict. What is left is always a conflict."""
    conflict, step = members.items, max(2, len(members.items))
    oracle = _Oracle(members, run)
    try:
        while step > 1:
            step, at = (step + 1) // 2, 0
            while at < len(conflict):
                run.report("Narrowing the conflict", len(conflict))
                rest = conflict[:at] + conflict[at + step :]
                conflict, at = (conflict, at + step) if oracle.can_hold(rest) else (rest, at)
    except StoppedError:
        return conflict, False
    return conflict, True
