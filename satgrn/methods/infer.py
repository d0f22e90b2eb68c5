"""Run a published method by name, and check its network with the plain simulator."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal, Unpack

import numpy as np

from satgrn.dynamics.fit import mismatches
from satgrn.errors import InputError
from satgrn.io.given import PriorLike, as_prior
from satgrn.methods.best_fit import best_fit
from satgrn.methods.clr import clr
from satgrn.methods.haider_pal import haider_pal
from satgrn.methods.lbf_mi import lbf_mi
from satgrn.methods.mdl import mdl
from satgrn.methods.pairs import Choice, Pairs
from satgrn.methods.relnet import relnet
from satgrn.methods.reveal import reveal
from satgrn.model import Dataset, Edge, Network, Sign
from satgrn.model.tabular import Records, Tabular
from satgrn.problem import Observation, Problem
from satgrn.runtime.process import job
from satgrn.runtime.run import Run, Settings
from satgrn.text import option

Method = Literal["haider-pal", "lbf-mi", "reveal", "mdl", "best-fit", "relnet", "clr"]

METHODS: Mapping[Method, Callable[..., Choice]] = {
    "haider-pal": haider_pal,
    "lbf-mi": lbf_mi,
    "reveal": reveal,
    "mdl": mdl,
    "best-fit": best_fit,
    "relnet": relnet,
    "clr": clr,
}
"""A method's keyword-only parameters are its options, with its paper's defaults."""


@dataclass(frozen=True)
class Inferred(Tabular):
    """A method's answer. `edges` are its own choice; the rules in `network` may leave some unused.

    `optimal` means that nothing is better by the method's own criterion, and that this is proved.
    `details` are the method's own figures, such as `score` and `max_score`.
    """

    method: Method
    status: Literal["optimal", "feasible"]
    network: Network
    edges: tuple[Edge, ...]
    missed: tuple[Observation, ...]
    details: Mapping[str, object]
    notes: tuple[str, ...]

    @property
    def mismatches(self) -> int:
        return len(self.missed)

    def _records(self) -> Records:
        return Edge._fields[:3], (edge[:3] for edge in self.edges)

    def _repr_svg_(self) -> str | None:
        return self.network.drawing()


def options_of(method: Method) -> set[str]:
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}. The methods are {', '.join(METHODS)}.")
    parameters = inspect.signature(METHODS[method]).parameters.values()
    return {each.name for each in parameters if each.kind == each.KEYWORD_ONLY}


@job
def infer(
    data: Dataset,
    method: Method,
    *,
    k: int | None = None,
    prior: PriorLike = None,
    draws: int | None = None,
    literal_constants: bool = False,
    gamma: float | None = None,
    table_bits: int | None = None,
    min_score: float | None = None,
    top: int | None = None,
    same_time: bool = False,
    **settings: Unpack[Settings],
) -> Inferred:
    """Infer a network by one of the published methods.

    Options left out take the paper's defaults. One that this method lacks gets a note.
    """
    run, known = Run.of(**settings), options_of(method)
    data.check_transitions(method)
    options = {
        "k": k,
        "prior": read if (read := as_prior(prior, data)).edges else None,
        "draws": draws,
        "literal_constants": literal_constants or None,
        "gamma": gamma,
        "table_bits": table_bits,
        "min_score": min_score,
        "top": top,
        "same_time": same_time or None,
    }
    given = {name: value for name, value in options.items() if value is not None}
    unused = [option(name) for name in given if name not in known]
    if run.seed and "draws" not in known:
        unused.append(option("seed"))
    notes = (f"{method} has no use for {' or '.join(unused)}, and ran without.",) if unused else ()

    problem, pairs = Problem(data, k=k or 0), Pairs.of(data)  # A Problem checks the data and k.
    choice = METHODS[method](pairs, run, **{name: given[name] for name in known & set(given)})
    network = Network(data.genes, tuple(choice.rules))
    return Inferred(
        method,
        "optimal" if choice.proved and not data.empty_cells else "feasible",
        network,
        _edges(pairs, choice),
        mismatches(network, problem),
        choice.details,
        (*notes, *pairs.notes, *choice.notes),
    )


def _edges(pairs: Pairs, choice: Choice) -> tuple[Edge, ...]:
    names, edges = pairs.data.genes, []
    for gene, (sources, rule) in enumerate(zip(choice.regulators, choice.rules, strict=True)):
        signs = dict(zip(rule.regulators, rule.signs, strict=True))
        for source in sorted(sources):
            edges.append(Edge(names[source], names[gene], signs.get(source) or _trend(pairs, source, gene)))
    return tuple(edges)


def _trend(pairs: Pairs, source: int, gene: int) -> Sign:
    """The sign of an edge that the rule leaves unused: that of the lagged correlation, ± if none."""
    counts = pairs.counts(gene, (source,))
    trend = np.sign(counts[0, 0] * counts[1, 1] - counts[0, 1] * counts[1, 0])
    return "+" if trend > 0 else "-" if trend < 0 else "±"
