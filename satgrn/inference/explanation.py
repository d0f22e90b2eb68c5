"""Why no network fits: a minimal conflict, and the smallest repairs."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain

from satgrn.candidates.tables import tabulable
from satgrn.errors import StoppedError
from satgrn.inference.constraints import Constraints
from satgrn.inference.goal import ANY, FEWEST
from satgrn.inference.members import Item, Members
from satgrn.inference.optimise import optimise
from satgrn.inference.wording import counted, explanation_lines, observations_text
from satgrn.model import Member, Observation, Repair
from satgrn.model.problem import MAX_K
from satgrn.run import Run

MOST_EXTRA_REGULATORS = 2
MOST_SETS_TO_TRY = 5e8
MOST_SINGLE_REPAIRS = 8


@dataclass(frozen=True)
class Explanation:
    conflict: tuple[Member, ...]
    repairs: tuple[Repair, ...]
    notes: tuple[str, ...]


def explain(constraints: Constraints, run: Run) -> Explanation:
    """The constraints must be infeasible."""
    members, run = Members(constraints), replace(run, solver="auto")
    conflict, minimal = _shrunk(members, run.share(0.7))
    repairs: list[Repair] = []
    with suppress(StoppedError):
        repairs.extend(_repairs(constraints, members, conflict, replace(run, progress=None)))
    note = "Time ran out while the conflict was being narrowed, so some of its members may be needless."
    return Explanation(
        tuple(map(members.described, conflict[::-1])), tuple(repairs), () if minimal else (note,)
    )


def explanation_text(constraints: Constraints, run: Run) -> str:
    found = explain(constraints, run)
    return "\n".join([*explanation_lines(constraints.problem, found.conflict, found.repairs), *found.notes])


def _feasible(constraints: Constraints, run: Run) -> bool:
    outcome = optimise(constraints, ANY, replace(run, progress=None))
    if outcome.network is None and not outcome.finished:
        raise StoppedError
    return outcome.network is not None


class _Oracle:
    """Says whether members can hold together. Lifting a few leaves most genes' fewest mismatches as they were."""

    def __init__(self, members: Members, run: Run) -> None:
        self._members, self._run = members, replace(run, progress=None)
        self._fewest: dict[tuple[int, tuple[Item, ...]], float] = {}

    def can_hold(self, items: Sequence[Item]) -> bool:
        constraints = self._members.keeping(items)
        if not constraints.independent or not all(map(tabulable, constraints.spaces)):
            return _feasible(constraints, self._run)
        by_gene = defaultdict(list)
        for item in items:
            by_gene[item.gene].append(item)
        keys = [(gene, (*by_gene[None], *by_gene[gene])) for gene in constraints.genes]
        fresh = [gene for gene, key in enumerate(keys) if key not in self._fewest]
        costs = FEWEST.row_costs(constraints, constraints.evidence)
        for gene, (candidates, _) in zip(fresh, costs.menus(fresh, 1, self._run), strict=True):
            self._fewest[keys[gene]] = candidates[0].cost // costs.price if candidates else math.inf
        self._run.check()
        total, most = sum(map(self._fewest.__getitem__, keys)), constraints.problem.max_mismatches
        return total < math.inf if most is None else total <= most


def _shrunk(members: Members, run: Run) -> tuple[list[Item], bool]:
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


def _repairs(constraints: Constraints, members: Members, conflict: list[Item], run: Run) -> Iterator[Repair]:
    problem, found = constraints.problem, False
    if problem.max_mismatches is not None:
        best = optimise(constraints.but(max_mismatches=None), FEWEST, run.share(0.5))
        if found := best.network is not None:
            fewest, dropped = len(best.missed), best.missed[problem.max_mismatches :]
            yield Repair(f"raise --max-mismatches to {fewest}", replace(problem, max_mismatches=fewest))
            if len(dropped) > 1:
                text = (
                    f"drop {counted(len(dropped), 'observation')}: {observations_text(problem.data, dropped)}"
                )
                yield Repair(text, replace(problem, ignore=problem.ignore | set(dropped)))
    singles = sorted(conflict, key=lambda item: isinstance(item.key, Observation))[:MOST_SINGLE_REPAIRS]
    lifts = (iter([Repair(_giving_up(members, [item]), members.without([item]))]) for item in singles)
    for ladder in chain(lifts, _wider_rules(constraints)):
        if repair := next(
            (each for each in ladder if _feasible(Constraints.of(each.problem), run.share(0.5))), None
        ):
            found = True
            yield repair
    if not found:
        yield _several(members, run)


def _wider_rules(constraints: Constraints) -> Iterator[Iterator[Repair]]:
    problem, classes = constraints.problem, ["canalizing", "unate", "any"]
    wider = classes[classes.index(problem.rules) + 1 :]
    yield (Repair(f"use --rules {name}", replace(problem, rules=name)) for name in wider)  # type: ignore[arg-type]
    least = max(problem.k + 1, *(len(space.required) for space in constraints.spaces))
    most = min(least + MOST_EXTRA_REGULATORS - 1, MAX_K, max(len(space.pool) for space in constraints.spaces))
    pools = [len(space.pool) for space in constraints.spaces]
    quick = (
        k for k in range(least, most + 1) if sum(math.comb(pool, k) for pool in pools) <= MOST_SETS_TO_TRY
    )
    yield (Repair(f"raise -k to {k}", replace(problem, k=k)) for k in quick)


def _several(members: Members, run: Run) -> Repair:
    """Give up everything, then take back each member that still leaves a network."""
    lifted = members.items
    for item in sorted(members.items, key=lambda item: not isinstance(item.key, Observation)):
        rest = [other for other in lifted if other != item]
        lifted = rest if _feasible(Constraints.of(members.without(rest)), run) else lifted
    return Repair(_giving_up(members, lifted), members.without(lifted))


def _giving_up(members: Members, items: Sequence[Item]) -> str:
    verbs = {
        "observation": "drop the observation that",
        "require": "leave out",
        "steady-state": "drop the demand that",
    }
    texts = (
        f"{verbs.get(item.kind, 'lift the constraint that')} {members.described(item).text}" for item in items
    )
    return "; and ".join(texts)
