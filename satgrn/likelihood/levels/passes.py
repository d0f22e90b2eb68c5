"""Goes over the genes, summing each one's rules, and learns from them what the next pass needs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from satgrn.candidates.space import RuleSpace
from satgrn.constraints.system import Constraints
from satgrn.likelihood.levels.activities import Activities
from satgrn.likelihood.levels.candidates import Candidates, Offering
from satgrn.likelihood.levels.cell_evidence import CellEvidence
from satgrn.likelihood.levels.courses import Courses
from satgrn.likelihood.levels.direction import targets_of
from satgrn.likelihood.levels.factors import Factors
from satgrn.likelihood.levels.hierarchy import Hierarchy, kinetics_prior
from satgrn.likelihood.levels.inputs import Inputs
from satgrn.likelihood.levels.kalman import RATE
from satgrn.likelihood.levels.readings import Readings
from satgrn.likelihood.levels.sums import GeneSum, Summer
from satgrn.likelihood.levels.survey import Survey, survey
from satgrn.likelihood.levels.tables import WIDEST
from satgrn.likelihood.levels.target import KINETICS
from satgrn.model import Floats, Ints
from satgrn.prior.fixed import Rows
from satgrn.runtime.run import Run

Answer = TypeVar("Answer")

LABEL = "Weighing rules"
GENES_AT_ONCE = 8
"""A thread takes so many genes in a turn."""
MANY_REGULATORS = 200
"""With more, a survey comes first, and a gene is offered only its shortlist and the hubs."""
LISTED_EVENNESS = 5.0
"""In a long list of regulators, each is credited with so many times its even share of the other genes.
Or the one that best mimics some common course would draw in all genes that follow it, as sure targets."""
RESPONSES = (1, 1.6)
"""How steeply a given rule responds to its regulators. In a wide one, slight shortfalls would multiply."""
USUAL_K = 3
"""The regulators that a gene may have where its given rule is set aside."""
USUAL_KINETICS = KINETICS[len(KINETICS) // 4 - 2]
"""A middling rate and drive, for a gene that was not reached."""


@dataclass(frozen=True, eq=False)
class Pass:
    """What is known of the genes so far. `sums` has the last sum of each that was reached."""

    readings: Readings
    spaces: Sequence[RuleSpace]
    advice: Rows
    lag: int | None
    activities: Activities
    cells: CellEvidence | None
    sums: Mapping[int, GeneSum] = field(default_factory=dict)
    learnt: Hierarchy | None = None
    surveys: Sequence[Survey] = ()

    @classmethod
    def of(cls, constraints: Constraints) -> "Pass":
        problem = constraints.problem
        courses = Courses.of(problem)
        advice = Rows.of(problem)
        activities = Activities.of(courses, advice.source, advice.target, advice.sign)
        proposed = np.isin(problem.genes, problem.regulators or ())
        proposed[advice.source] = True
        return cls(
            Readings.of(courses, Factors.of(activities)),
            constraints.spaces,
            advice,
            problem.lag,
            activities,
            CellEvidence.of(problem.data, courses.perturbed, proposed),
        )

    def each(
        self, genes: Ints, work: Callable[[Summer, int], Answer], run: Run, counts: bool = False
    ) -> dict[int, Answer]:
        """Work on these genes on all cores. Those that a stop leaves undone are missing.

        After each turn, the run is told how many more are done, if this work `counts` as progress.
        """
        readings = self.readings
        causes = len(readings.target(0, 1).causes)
        log_kinetics = kinetics_prior(np.array([each.kinetics.posterior for each in self.sums.values()]))

        def turn(some: Ints) -> list[tuple[int, Answer]]:
            summer = Summer(len(readings.values), causes, log_kinetics)
            return [(gene, work(summer, gene)) for gene in some.tolist() if not run.expired()]

        turns = [genes[first : first + GENES_AT_ONCE] for first in range(0, len(genes), GENES_AT_ONCE)]
        found: dict[int, Answer] = {}
        for done in run.map(turn, turns):
            found.update(done)
            run.report(LABEL, len(done) if counts else 0)
        return found

    def unregulated(self, run: Run, genes: Ints | None = None) -> "Pass":
        """Fit each gene on its own, or these, which smooths it."""
        genes = np.arange(len(self.spaces)) if genes is None else genes
        sums = self.each(genes, lambda summer, gene: summer.unregulated(self.readings.target(gene, 1)), run)
        return self._with(sums)

    def surveyed(self, power: float, run: Run) -> "Pass":
        """Among many possible regulators, find the hubs and the shortlists."""
        if len(self.possible) <= MANY_REGULATORS:
            return self
        offering = self.offering
        inputs = offering.inputs
        likeliest = inputs.values[inputs.weights[self.possible].argmax(axis=1), self.possible]
        each = len(self.spaces) / len(self.possible)
        hierarchy = replace(offering.hierarchy, least_evenness=LISTED_EVENNESS * (each - 1))
        weights = self.cells.weights if self.cells else None
        surveys = survey(self.readings, likeliest, self.possible, hierarchy, weights, power, run)
        return replace(self, surveys=surveys, learnt=hierarchy).after({})

    def some(self, count: int, among: Ints) -> Ints:
        """Pick genes evenly by how much they vary, so that the order of the columns does not matter."""
        ranked = among[np.argsort(self.readings.smoothed[:, among].std(axis=0), kind="stable")]
        places = np.linspace(0, len(ranked) - 1, min(count, len(ranked)))
        return np.asarray(ranked[places.round().astype(int)])

    def summed(self, genes: Ints, power: float, sets: int, run: Run, wider: int = 0) -> dict[int, GeneSum]:
        """Sum these genes' rules, which may have so many regulators more than their spaces allow."""
        offering = self.offering

        def work(summer: Summer, gene: int) -> GeneSum:
            target = self.readings.target(gene, power)
            space = self.spaces[gene]
            if space.given:
                return summer.given(target, space.given, self._sensed(gene, offering.inputs))
            if gene not in self._open:
                return summer.unregulated(target)
            return summer.searched(target, self.candidates(gene, wider), self.kinetics(gene), sets)

        return self.each(genes, work, run, counts=True)

    def by_perturbations(self, genes: Ints, power: float, sets: int, run: Run) -> dict[int, GeneSum]:
        """Sum these genes' rules of the perturbations alone. Those that may read none are missing."""
        offering = self.offering

        def work(summer: Summer, gene: int) -> GeneSum | None:
            candidates = offering.perturbations(self.candidates(gene, unselected=True))
            if not len(candidates.regulators):
                return None
            return summer.searched(self.readings.target(gene, power), candidates, self.kinetics(gene), sets)

        return {gene: found for gene, found in self.each(genes, work, run).items() if found}

    def after(self, sums: Mapping[int, GeneSum]) -> "Pass":
        """Return what the next pass begins with."""
        later = self._with(sums)
        offering = self.offering
        tallies = {
            gene: self.surveys[gene].tally(offering.inputs.causal) for gene in self._open if self.surveys
        }
        tallies |= {gene: each.tally for gene, each in later.sums.items() if each.tally}
        weights = offering.inputs.weights
        return replace(later, learnt=offering.hierarchy.learnt(tallies, weights, self.possible))

    def candidates(self, gene: int, wider: int = 0, unselected: bool = False) -> Candidates:
        """An `unselected` offer has all the gene's possible regulators, however many they are."""
        space = self.spaces[gene]
        widest = min(space.k + wider, WIDEST)
        lagging = self.readings.courses.shows_lag(self.kinetics(gene)[RATE])
        if len(space.pool) <= MANY_REGULATORS:
            return self.offering.candidates(gene, space, widest, lagging)
        if unselected or not self.surveys:
            return self.offering.candidates(gene, space, widest, lagging, plain=True)
        return self.offering.candidates(gene, space, widest, lagging, self.surveys[gene].regulators)

    def kinetics(self, gene: int) -> Floats:
        return self.sums[gene].kinetics.likeliest if gene in self.sums else USUAL_KINETICS

    @cached_property
    def acting(self) -> Floats:
        """Row x gene: each one's own level, or its activity from known targets if most targets sense that."""
        acting = self.readings.acting.copy()
        kinds = self.offering.hierarchy.kinds
        for gene, values in zip(self.activities.regulators.tolist(), self.activities.values, strict=True):
            if 2 * kinds[gene, -1] > kinds[gene].sum():
                acting[:, gene] = np.where(self.readings.courses.held[:, gene] < 0, values, acting[:, gene])
        return acting

    @cached_property
    def searched(self) -> Ints:
        """The genes whose regulators are open. One without readings has none, unless the prior lists some."""
        informed = np.asarray(self.readings.known.any(axis=0))
        informed[self.advice.target] = True
        return np.flatnonzero(informed & [space.widest > 0 for space in self.spaces])

    @cached_property
    def opened(self) -> "Pass":
        """The same for choices about the whole data set. Where all rules are given, these are set aside."""
        if len(self.searched):
            return self
        free = RuleSpace(np.arange(len(self.spaces)), USUAL_K)
        return replace(self, spaces=[free] * len(self.spaces), learnt=None)

    @cached_property
    def _open(self) -> set[int]:
        return set(self.searched.tolist())

    @cached_property
    def possible(self) -> Ints:
        """The genes that may regulate any of those."""
        pools = {id(space.pool): space.pool for space in self.spaces if space.widest}
        return np.unique(np.concatenate([np.zeros(0, np.int64), *pools.values()]))

    @cached_property
    def offering(self) -> Offering:
        genes = len(self.spaces)
        rates = np.array([self.kinetics(gene)[RATE] for gene in range(genes)])
        inputs = Inputs.of(self.readings, self.activities, rates, self.lag)
        known = np.bincount(self.advice.source, minlength=genes).astype(float)
        hierarchy = self.learnt or Hierarchy.of(known, inputs.weights)
        targets = targets_of(self.sums, self.readings.courses)
        return Offering(
            self.readings,
            inputs,
            self.activities,
            hierarchy,
            self.advice,
            self.possible,
            targets,
            self.cells,
        )

    def _with(self, sums: Mapping[int, GeneSum]) -> "Pass":
        """Without a regulator or a treatment, a gene keeps its first smoothing.

        That was on the scale of the data. After logarithms are undone, a rare rise could pass for noise.
        """
        afresh = not self.sums or len(self.readings.treatments) > 0
        fresh = {gene: each.smoothed for gene, each in sums.items() if afresh or each.smoothed.determined}
        readings = self.readings.with_estimates(np.fromiter(fresh, np.int64), [*fresh.values()])
        return replace(self, readings=readings, sums={**self.sums, **sums})

    def _sensed(self, gene: int, inputs: Inputs) -> list[dict[int, Floats]]:
        """Return what a gene with given rules senses of their regulators, after each delay and response."""
        previous = self.readings.previous(gene)
        return [
            {
                source: np.clip((previous - 0.5 if source == gene else own[source]) * gain + 0.5, 0, 1)
                for source in self.spaces[gene].pool.tolist()
            }
            for own in inputs.values[: len(inputs.delays)]
            for gain in RESPONSES
        ]
