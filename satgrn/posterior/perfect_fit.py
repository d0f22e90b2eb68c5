"""Whether some network reproduces every observation."""

from dataclasses import replace

from satgrn.candidates.scan.exhaustive import exhaustive_search
from satgrn.candidates.scan.hits import LANES
from satgrn.candidates.tables import tabulable
from satgrn.constraints.system import Constraints
from satgrn.model import Dataset
from satgrn.runtime.run import Run
from satgrn.search.objective import FEWEST, Objective, Outcome
from satgrn.search.optimise import optimise

MOST_WIDE_SETS = 2e10
"""Past this, only rules of fewer regulators are tried."""


def perfect_fit(constraints: Constraints, objective: Objective, filling: Dataset | None, run: Run) -> Outcome:
    """Noisy data are given away by the first few genes, long before a whole search would end."""
    k = max(space.widest for space in constraints.spaces)
    if k > 3 and sum(space.regulator_sets for space in constraints.spaces) > MOST_WIDE_SETS:
        narrower = tuple(replace(space, k=min(space.k, k - 1)) for space in constraints.spaces)
        outcome = perfect_fit(replace(constraints, spaces=narrower), objective, filling, run)
        return replace(outcome, proved=False, bound=0, scan=None)
    targets = FEWEST.row_costs(constraints, constraints.evidence).targets
    suspects = [target for target in targets if tabulable(target.space)][:LANES]
    if len(targets) > LANES and suspects:
        found = exhaustive_search(suspects, 1, run, below=[target.price for target in suspects])
        if not all(each.candidates for each in found.shortlists):
            return Outcome(found.complete, "kernel")
    flawless = constraints.but(max_mismatches=0, update="sync", lag=1)
    return optimise(flawless, objective, run, filling=filling, keep_ties=True)
