"""Runs `solve`, the published methods and the baselines on one problem, and measures them alike."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, Unpack

from satgrn.dynamics.attractors import attractors
from satgrn.dynamics.fit import mismatches
from satgrn.errors import InfeasibleError, LimitError, StoppedError
from satgrn.evaluation.accuracy import Accuracy, Truth, accuracy, every_edge, true_edges
from satgrn.evaluation.compare import AttractorCount, Comparison, Entry
from satgrn.inference.solve import solve
from satgrn.methods.infer import METHODS, Method, infer, options_of
from satgrn.model import Network, Rule
from satgrn.problem import Problem
from satgrn.result import Result, problem_of
from satgrn.runtime.process import job
from satgrn.runtime.run import Run, Settings
from satgrn.text import option

MOST_ATTRACTORS = 100
ATTRACTOR_SECONDS = 2

SOLVE_ONLY = (
    *("rules", "only_prior", "regulators", "steady_states", "require", "prefer"),
    *("max_mismatches", "steps", "noise", "update", "lag", "dynamics", "model"),
)


@job
def compare(
    problem: Problem | Result,
    truth: Truth | None = None,
    methods: Sequence[Method] = tuple(METHODS),
    **settings: Unpack[Settings],
) -> Comparison:
    """Run `solve`, the published methods and two baselines on the same data.

    Each method gets the whole time limit, and the problem's `k` and prior if it can use them.
    """
    problem = problem_of(problem)
    problem.data.check_transitions("A comparison")
    genes, notes = problem.genes, _unequal_terms(problem, methods)
    true = None if truth is None else true_edges(truth, genes)[0]
    names: list[Method | Literal["solve"]] = ["solve", *dict.fromkeys(methods)]
    entries = []
    for name in names:
        labelled = _labelled(name, settings)
        entries.append(_with_attractors(_timed(name, problem, labelled), labelled))

    guessed = None if true is None else Accuracy(every_edge(len(genes), true))
    entries.append(
        Entry("every edge", "baseline", edge_count=len(genes) * (len(genes) - 1), accuracy=guessed)
    )
    still = Network(genes, tuple(Rule((gene,), "01") for gene in range(len(genes))))
    missed, resting = len(mismatches(still, problem)), AttractorCount(2 ** len(genes), 1, True)
    entries.append(Entry("nothing changes", "baseline", still, mismatches=missed, attractors=resting))
    entries = [_scored(entry, truth) for entry in entries]

    shared = [note for note, uses in Counter(n for entry in entries for n in entry.notes).items() if uses > 1]
    own = (replace(entry, notes=tuple(n for n in entry.notes if n not in shared)) for entry in entries)
    return Comparison(genes, problem.data.observations, tuple(own), (*notes, *shared))


def _unequal_terms(problem: Problem, methods: Sequence[Method]) -> list[str]:
    notes, plain = [], Problem(problem.data)
    if unbounded := [method for method in methods if "k" not in options_of(method)]:
        notes.append(f"{option('k', problem.k)} binds every method but {', '.join(unbounded)}.")
    if problem.prior.edges and (blind := [method for method in methods if "prior" not in options_of(method)]):
        notes.append(f"These methods cannot use a prior, and ran without: {', '.join(blind)}.")
    if changed := [name for name in SOLVE_ONLY if str(getattr(problem, name)) != str(getattr(plain, name))]:
        notes.append(f"Only solve follows {', '.join(map(option, changed))}.")
    return notes


def _labelled(name: str, settings: Settings) -> Settings:
    """The settings, with progress that says whose it is."""
    labelled, run = settings.copy(), Run.of(**settings)
    labelled["progress"] = lambda label, done, total: run.report(f"{name}: {label}", done, total)
    return labelled


def _timed(name: Method | Literal["solve"], problem: Problem, settings: Settings) -> Entry:
    began = time.perf_counter()
    try:
        Run.of(**settings).check()  # After an interrupt, no further method starts.
        entry = _solved(problem, settings) if name == "solve" else _inferred(name, problem, settings)
    except (InfeasibleError, StoppedError) as error:
        entry = Entry(
            name, "stopped" if isinstance(error, StoppedError) else "infeasible", notes=(str(error),)
        )
    except LimitError as error:
        entry = Entry(name, "refused", notes=(str(error),))
    return replace(entry, seconds=time.perf_counter() - began)


def _solved(problem: Problem, settings: Settings) -> Entry:
    found = solve(problem, **settings)
    edges = found.network.edges if found.network else ()
    notes = (*found.notes, *(f"In conflict: {member.text}" for member in found.conflict))
    return Entry("solve", found.status, found.network, edges, mismatches=found.mismatches, notes=notes)


def _inferred(method: Method, problem: Problem, settings: Settings) -> Entry:
    known, own = options_of(method), settings.copy()
    if "draws" not in known:
        own["seed"] = 0
    k, prior = problem.k if "k" in known else None, problem.prior if "prior" in known else None
    found = infer(problem.data, method, k=k, prior=prior, **own)
    counted_alike = problem.steps == (1, 1) and not problem.ignore
    missed = found.missed if counted_alike else mismatches(found.network, problem)
    return Entry(method, found.status, found.network, found.edges, mismatches=len(missed), notes=found.notes)


def _with_attractors(entry: Entry, settings: Settings) -> Entry:
    if entry.network is None:
        return entry
    brief = settings.copy()
    brief["time_limit"] = ATTRACTOR_SECONDS
    try:
        found = attractors(entry.network, limit=MOST_ATTRACTORS, **brief)
    except StoppedError:
        return replace(entry, attractors=AttractorCount(0, 0, False))
    lengths = [len(each.states) for each in found.attractors]
    return replace(entry, attractors=AttractorCount(len(lengths), max(lengths, default=0), found.complete))


def _scored(entry: Entry, truth: Truth | None) -> Entry:
    if entry.network is None:
        return entry
    measured = None if truth is None else accuracy(entry.network, truth, entry.edges)
    count = sum(edge.source != edge.target for edge in entry.edges)
    notes = (*entry.notes, *(measured.notes if measured else ()))
    return replace(entry, edge_count=count, accuracy=measured, notes=notes)
