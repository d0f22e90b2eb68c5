"""The smallest changes that let a network fit. Each is checked on the problem that it gives."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from satgrn.constraints.mismatch_limit import MISMATCH_LIMIT
from satgrn.constraints.system import Constraints
from satgrn.diagnosis.conflict import feasible
from satgrn.diagnosis.members import Liftable, Members
from satgrn.problem import MAX_K
from satgrn.result import Repair
from satgrn.runtime.budget import Explain
from satgrn.runtime.run import Run
from satgrn.search.objective import FEWEST
from satgrn.search.optimise import optimise
from satgrn.text import counted, option
from satgrn.verdict import observations_text

MOST_EXTRA_REGULATORS = 2
MOST_SETS_TO_TRY = 5e8
MOST_SINGLE_REPAIRS = 8


def repairs_for(
    constraints: Constraints, members: Members, conflict: list[Liftable], run: Run
) -> Iterator[Repair]:
    problem, found = constraints.problem, False
    if problem.max_mismatches is not None:
        best = optimise(constraints.but(max_mismatches=None), FEWEST, run.share(Explain.EACH_REPAIR))
        if found := best.network is not None:
            fewest, dropped = len(best.missed), best.missed[problem.max_mismatches :]
            yield Repair(
                f"raise {option('max_mismatches')} to {fewest}", replace(problem, max_mismatches=fewest)
            )
            if len(dropped) > 1:
                text = (
                    f"drop {counted(len(dropped), 'observation')}: {observations_text(problem.data, dropped)}"
                )
                yield Repair(text, MISMATCH_LIMIT.repaired(problem, dropped))
    singles = sorted(conflict, key=lambda item: item.constraint is MISMATCH_LIMIT)[:MOST_SINGLE_REPAIRS]
    lifts = (iter([Repair(_giving_up(members, [item]), members.without([item]))]) for item in singles)
    for ladder in chain(lifts, _wider_rules(constraints)):
        if repair := next(
            (
                each
                for each in ladder
                if feasible(Constraints.of(each.problem), run.share(Explain.EACH_REPAIR))
            ),
            None,
        ):
            found = True
            yield repair
    if not found:
        yield _correction_set(members, run)


def _wider_rules(constraints: Constraints) -> Iterator[Iterator[Repair]]:
    problem, classes = constraints.problem, ["canalizing", "unate", "any"]
    wider = classes[classes.index(problem.rules) + 1 :]
    yield (Repair(f"use {option('rules', name)}", replace(problem, rules=name)) for name in wider)  # type: ignore[arg-type]
    least = max(problem.k + 1, *(len(space.required) for space in constraints.spaces))
    most = min(least + MOST_EXTRA_REGULATORS - 1, MAX_K, max(len(space.pool) for space in constraints.spaces))
    pools = [len(space.pool) for space in constraints.spaces]
    quick = (
        k for k in range(least, most + 1) if sum(math.comb(pool, k) for pool in pools) <= MOST_SETS_TO_TRY
    )
    yield (Repair(f"raise {option('k')} to {k}", replace(problem, k=k)) for k in quick)


def _correction_set(members: Members, run: Run) -> Repair:
    """Give up everything, then take back each member that still leaves a network."""
    lifted = members.items
    for item in sorted(members.items, key=lambda item: item.constraint is not MISMATCH_LIMIT):
        rest = [other for other in lifted if other != item]
        lifted = rest if feasible(Constraints.of(members.without(rest)), run) else lifted
    return Repair(_giving_up(members, lifted), members.without(lifted))


def _giving_up(members: Members, items: Sequence[Liftable]) -> str:
    return "; and ".join(f"{item.constraint.remedy} {members.described(item).text}" for item in items)
