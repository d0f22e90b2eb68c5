"""Says when a constraint has raised the fewest mismatches, and which observations it overrules."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from satgrn.consistent.consistent_set import ConsistentSet
from satgrn.constraints.system import Constraints
from satgrn.problem import Mismatch
from satgrn.runtime.budget import Solve
from satgrn.runtime.run import Run
from satgrn.search.objective import FEWEST, Outcome
from satgrn.search.optimise import optimise
from satgrn.text import amount, counted
from satgrn.verdict import observations_text

MOST_SETS = 3e8
"""Regulator sets over all genes. A constraint that keeps a search below this is not lifted to compare."""
MOST_SETS_COUNTED = 1e5


def impact_notes(constraints: Constraints, best: Outcome | None, run: Run) -> tuple[str, ...]:
    """`best` has the fewest mismatches found under all constraints. If it is None, that is found here."""
    if (best is not None and not best.missed) or (run.expired() and len(constraints.counted)):
        return ()
    if not len(constraints.counted):
        return overruling_notes(constraints, best.missed if best else ())
    stages = list(_stages(constraints))
    if len(stages) < 2:
        return ()
    run = replace(run.share(Solve.IMPACT), solver="auto", progress=None)
    best = best or optimise(constraints, FEWEST, run)
    levels = [(cause, each, optimise(each, FEWEST, run, start=best.network)) for cause, each in stages[:-1]]
    (_, free, baseline), *later = [*levels, (stages[-1][0], constraints, best)]
    # A model's wide rules can fit better than any free ones.
    if not baseline.proved or not best.network or len(best.missed) <= len(baseline.missed):
        return ()
    fewest = [len(baseline.missed), *(len(outcome.missed) for _, _, outcome in later)]
    rising = zip(later, fewest, fewest[1:], strict=False)
    causes = " and ".join(cause for (cause, _, _), fewer, more in rising if more > fewer)
    causes = re.sub(r"^the ", "The ", causes)
    figure = "the fewest mismatches" if best.proved else "the fewest mismatches found"
    text = f"{causes} raised {figure} from {fewest[0]} to {fewest[-1]}."
    if constraints.problem.max_mismatches is None and (total := _count(free, baseline, run)):
        text += (
            f" The consistent networks are now those with {fewest[-1]}, "
            f"in place of the {amount(total)} with {fewest[0]}, so the count can rise as well as fall."
        )
    before, after = (Counter(own.gene for own in each.missed) for each in (baseline, best))
    overruled = [
        each for each in best.missed if each not in baseline.missed and after[each.gene] > before[each.gene]
    ]
    return text, f"One best fit overrules: {observations_text(constraints.problem.data, overruled)}."


def overruling_notes(constraints: Constraints, missed: Sequence[Mismatch]) -> tuple[str, ...]:
    """Name the values of states that a best fit does not give."""
    if not missed:
        return ()
    cells = observations_text(constraints.problem.data, missed)
    return (f"One best fit overrules {counted(len(missed), 'observed value')}: {cells}.",)


def _stages(constraints: Constraints) -> Iterator[tuple[str, Constraints]]:
    """The constraints added one after another, each with the name of the one just added."""
    others = [
        [each for each in own if each not in constraints.statements]
        for own in (constraints.options, constraints.properties)
    ]
    added, split = (*others[0], *others[1]), len(others[0])
    labels = ["", *(each.label for each in (*added, *constraints.statements[:1]))]
    for count, label in enumerate(labels[:-1]):
        problem = replace(constraints.problem, max_mismatches=None)
        stage = Constraints.made(problem, added[: min(count, split)], added[split:count])
        if _sets(stage) <= MOST_SETS:
            yield label, stage
    yield labels[-1], constraints


def _sets(constraints: Constraints) -> int:
    return sum(space.regulator_sets for space in constraints.spaces)


def _count(constraints: Constraints, best: Outcome, run: Run) -> int | None:
    quick = constraints.independent and _sets(constraints) <= MOST_SETS_COUNTED
    return ConsistentSet(constraints, best, run).quick_count() if quick else None
