"""How well a given network explains given series, by the papers' measures."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Unpack

import numpy as np

from satgrn.constraints.system import Constraints
from satgrn.dynamics.basins import MAX_TABULATED, coherency, successors
from satgrn.dynamics.fit import mismatches, observed_values
from satgrn.errors import StoppedError
from satgrn.evaluation.accuracy import Accuracy, Truth, accuracy
from satgrn.evaluation.meeting import Verdict, other_verdicts, tested_statements
from satgrn.evaluation.phenotyping import Mutant, mutant_of
from satgrn.io.files import PathLike
from satgrn.io.given import NamedStatesLike, StatesLike
from satgrn.io.models.matching import ONLY_DATA
from satgrn.io.table import TableSource
from satgrn.methods.path_score import PathScore, PathScorer
from satgrn.model import Dataset, Dynamics, Edge, NamedStates, Network, Series
from satgrn.problem import Demands, Problem
from satgrn.result import Result, network_of
from satgrn.runtime.budget import Scoring
from satgrn.runtime.process import job
from satgrn.runtime.run import Run, Settings
from satgrn.search.statements import fitted_states
from satgrn.text import counted, option, some

APART = "The mismatches leave out the states, since none were found in which all statements hold at once."


@dataclass(frozen=True)
class Scores:
    """`observations` is the data's own count. `consistency` is each gene's share of its transitions
    that the network gets right in one step, or None for a gene that every series holds.

    `verdicts` say which statements and properties it meets. The rows of a table of `mutants` come last
    among those. Without series there is no `path`.
    """

    mismatches: int
    observations: int
    path: PathScore | None
    coherency: float | None
    consistency: Mapping[str, float | None]
    accuracy: Accuracy | None
    notes: tuple[str, ...]
    verdicts: tuple[Verdict, ...] = ()
    genes: tuple[str, ...] = ()
    mutants: tuple[Mutant, ...] = ()
    problem: Problem | None = field(default=None, repr=False, compare=False)

    @property
    def others(self) -> tuple[Verdict, ...]:
        """The verdicts that are no rows of the table."""
        return self.verdicts[: len(self.verdicts) - len(self.mutants)]

    @property
    def verdict(self) -> str:
        """Say how many of the verdicts are met, and under which dynamics."""
        if not (self.verdicts and self.problem):
            return ""
        met = sum(bool(each.met) for each in self.verdicts)
        asked = counted(len(self.verdicts), "statement" if self.others else "row")
        text = f"The model meets {met:,} of {asked}, under {self.problem.stated_dynamics or 'sync'} dynamics."
        if undecided := sum(each.met is None for each in self.verdicts):
            text += f" Time ran out for {undecided:,}. Raise {option('time_limit')}."
        return text

    @property
    def inconsistency(self) -> float:
        return self.mismatches / max(1, self.observations)


@job
def score(
    network: Network | Result,
    data: Dataset | None = None,
    truth: Truth | None = None,
    edges: Iterable[Edge] | None = None,
    *,
    states: NamedStatesLike = None,
    require: Demands = (),
    behaviour: PathLike | list[str] | None = None,
    steady_states: StatesLike = None,
    dynamics: Dynamics | None = None,
    mutants: TableSource | None = None,
    **settings: Unpack[Settings],
) -> Scores:
    """Measure how well a network fits data, statements and mutants, and how near it is to the `truth`.

    `edges` are a method's own choice. The keywords are as in Problem. Genes may be unmeasured.
    """
    network = network_of(network)
    run = Run.of(**settings)
    measured = None if truth is None else accuracy(network, truth, edges)
    stated = {"states": states, "require": require, "behaviour": behaviour, "steady_states": steady_states}
    problem = _restricted(Problem(data, model=network, dynamics=dynamics, mutants=mutants, **stated))  # type: ignore[arg-type]
    assert problem.model
    data, network, notes = problem.data, problem.model.network(), [*problem.model.notes]
    found, rows = _verdicts(network, problem, run.share(Scoring.VERDICTS))
    missed = mismatches(network, problem)
    wrong = np.bincount([each.gene for each in missed], minlength=len(data.genes)).tolist()
    steps = (~data.transitions.held).sum(axis=0).tolist()
    consistency = {
        name: 1 - errors / total if total else None
        for name, errors, total in zip(data.genes, wrong, steps, strict=True)
    }
    total, values = len(missed), data.observations
    if problem.statements or problem.sample_statements:
        together = _together(network, problem, run if run.limit_given else run.share(Scoring.TOGETHER))
        total, values = (total, values) if together is None else (together, observed_values(problem))
        if together is None and values:
            notes.append(APART)
    path = PathScorer(data)(network.step) if len(data.transitions.before) else None
    if path and data.empty_cells:
        notes.append(
            "Empty cells took the values that suit the model best, except in the Haider-Pal score, "
            "where each took the gene's previous reading."
        )
    if path and not path.complete:
        notes.append("The model's paths are too long to follow to their ends: its score is a lower bound.")
    small = len(network.genes) <= MAX_TABULATED
    if not small:
        notes.append(f"Coherency visits every state: {MAX_TABULATED} genes at most.")
    return Scores(
        total,
        values,
        path,
        coherency(successors(network)) if small else None,
        consistency,
        measured,
        (*notes, *(measured.notes if measured else ())),
        tuple(found),
        data.genes,
        tuple(rows),
        problem,
    )


def _verdicts(network: Network, problem: Problem, run: Run) -> tuple[list[Verdict], list[Mutant]]:
    tested = list(tested_statements(network, problem, run.share(Scoring.STATEMENTS)))
    found = [each.verdict for each in tested if not each.statement.mutant]
    table = [each for each in tested if each.statement.mutant]
    found += other_verdicts(network, problem, run.share(Scoring.PROPERTIES if table else 1))
    rows = []
    for at, (statement, verdict, states) in enumerate(table):
        run.report("Following the mutants", at, len(table))
        start = states.get(statement.start or "")
        rows.append(mutant_of(network, problem, statement, verdict, start, run.share(1 / (len(table) - at))))
    return [*found, *(each.verdict for each in table)], rows


def _together(network: Network, problem: Problem, run: Run) -> int | None:
    """The fewest mismatches with which it meets all statements at once."""
    with suppress(StoppedError):
        alone = replace(problem, require=problem.statements, steady_states=None)
        found = fitted_states(Constraints.of(alone), network, run)
        return len(found.missed) if found.network and found.proved else None
    return None


def _restricted(problem: Problem) -> Problem:
    """To the model's genes, in the data's spelling."""
    assert problem.model
    model, data, columns = problem.model, problem.data, list(problem.model.members)
    genes = tuple(data.genes[gene] for gene in columns)
    notes = [note for note in model.notes if not note.startswith(ONLY_DATA)]
    if others := [gene for gene in data.genes if gene not in genes]:
        notes.append(f"Left out {counted(len(others), 'gene')} that the model does not have: {some(others)}.")
    series = (
        Series(
            each.states[:, columns],
            each.name,
            each.times,
            {name: value for name, value in each.perturbation.items() if name in genes},
            clock=each.clock,
        )
        for each in data.series
    )
    states, steady = problem.states, problem.steady_states
    return replace(
        problem,
        data=Dataset(genes, tuple(series)),
        model=replace(
            model.renumbered(genes, np.searchsorted(columns, range(len(data.genes))).tolist()),
            notes=tuple(notes),
        ),
        states=states and NamedStates(genes, states.names, states.values[:, columns]),
        steady_states=None if steady is None else steady[:, columns],
    )
