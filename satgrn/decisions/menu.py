"""The experiments that are forecast together: those that the user lists, or all up to some size."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from satgrn.decisions.experiments import Experiment
from satgrn.decisions.starts import Start, resolve_start
from satgrn.errors import LimitError
from satgrn.io.names import GeneMatcher
from satgrn.model.multivalued import as_boolean, as_levels, ladders
from satgrn.model.states import PerturbationLike, held_genes, perturbation_of, values_text
from satgrn.problem import Problem
from satgrn.responses.table import Hold
from satgrn.text import amount, option, some

MOST_VALUES = 60_000_000
"""Experiments x genes. Their forecasts then fill about 2 GB."""
MOST_EXPERIMENTS = 1_000_000
"""However few the genes are."""


class Item(NamedTuple):
    """An experiment. `start` is a place in the menu's starts. A pair has its two `singles`."""

    name: str
    hold: Hold
    start: int = 0
    singles: tuple[Hold, ...] = ()


class Menu(NamedTuple):
    """The first of the `starts` serves the experiments that have none of their own."""

    items: list[Item]
    starts: list[Start]
    notes: tuple[str, ...] = ()

    @classmethod
    def listed(
        cls,
        problem: Problem,
        experiments: Sequence[Experiment | PerturbationLike],
        start: Start | None,
    ) -> "Menu":
        """A named experiment may be a drug, whose targets need not all be in the model."""
        given = [each if isinstance(each, Experiment) else Experiment(each) for each in experiments]
        _check_size(len(given), len(problem.genes))
        matcher = GeneMatcher(problem.genes, problem.data.left_out)
        places: dict[str, int] = {}
        starts: list[Start] = []
        absent = []
        items = []
        for perturbation, own_start, name in given:
            if (key := repr(own_start)) not in places:
                places[key] = len(starts)
                starts.append(start if start and own_start is None else resolve_start(problem, own_start))
            values = perturbation_of(perturbation, "An experiment", problem.data.conditions, problem.stored)
            values = as_boolean(values, problem.genes, "An experiment")
            known = {gene: value for gene, value in values.items() if matcher.find(gene)}
            if name and known:
                absent += [gene for gene in values if gene not in known]
                values = known
            held = problem.perturbation(values, f"The experiment {name or values_text(values)}")
            hold = frozenset(held_genes(held, problem.genes).items())
            parts = as_levels(held, problem.genes).items()
            alone = (frozenset(held_genes(dict([each]), problem.genes).items()) for each in parts)
            singles = tuple(sorted(alone, key=sorted)) if len(parts) == 2 else ()
            items.append(Item(name or hold_text(problem, hold), hold, places[key], singles))
        note = f"These targets are not in the model, and were left out: {some([*dict.fromkeys(absent)], 10)}."
        return cls(items, starts, (note,) if absent else ())

    @classmethod
    def of_genes(cls, problem: Problem, start: Start) -> "Menu":
        """List each knock-out and over-expression, each condition, and each level of a multi-valued gene."""
        several = ladders(problem.genes) if problem.multivalued else {}
        owners = {step: name for name, steps in several.items() for step in steps}
        holds = [
            frozenset(held_genes({name: level}, problem.genes).items())
            if name in several
            else frozenset([(problem.data.positions[name], level)])
            for name in dict.fromkeys(owners.get(gene, gene) for gene in problem.genes)
            for level in range(name in problem.data.conditions, len(several.get(name, [name])) + 1)
        ]
        return cls([Item(hold_text(problem, hold), hold) for hold in holds], [start])

    def without(self, genes: set[int]) -> "Menu":
        return self._replace(items=[each for each in self.items if genes.isdisjoint(dict(each.hold))])

    def combined(self, size: int, genes: int) -> "Menu":
        """Add the combinations of up to `size` experiments that share a start and do not contradict.

        Each experiment is then a single, also if it holds two genes.
        """
        if size == 1:
            return self
        parts = [each for each in self.items if each.hold]
        size = min(size, len(parts))
        _check_size(sum(math.comb(len(parts), own) for own in range(1, size + 1)), genes)
        singles = [each._replace(singles=()) for each in self.items]
        return self._replace(items=[*singles, *_combinations(parts, size)])


def hold_text(problem: Problem, hold: Hold) -> str:
    return values_text({problem.genes[gene]: value for gene, value in sorted(hold)}, problem.genes)


def _combinations(parts: Sequence[Item], most: int) -> Iterator[Item]:
    for size in range(2, most + 1):
        for chosen in combinations(parts, size):
            names, holds, starts, _ = zip(*chosen, strict=True)
            hold = frozenset().union(*holds)
            if len(dict(hold)) == len(hold) and len(set(starts)) == 1:
                yield Item(" + ".join(names), hold, starts[0], holds if size == 2 else ())


def _check_size(experiments: int, genes: int) -> None:
    most = min(MOST_EXPERIMENTS, MOST_VALUES // genes)
    if experiments > most:
        raise LimitError(
            f"That makes {amount(experiments)} experiments, and with {genes:,} genes the limit is {most:,}. "
            f"List those that matter with {option('experiments')}, or lower {option('each')}."
        )
