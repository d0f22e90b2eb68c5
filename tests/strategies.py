"""Small random problems."""

from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

from satgrn.constraints.system import Constraints
from satgrn.model import Dataset, NamedStates, Prior, PriorEdge, Series, Statement
from satgrn.plan import Plan
from satgrn.problem import Problem

PROPERTIES = ["steady-end", "no-cycles", "max-cycle=2", "max-cycle=3", "single-attractor", "only-observed"]
SOLVERS = ["auto", "sat", "cp-sat"]


def sometimes(strategy, otherwise=None, one_in=3):
    return st.integers(1, one_in).flatmap(lambda roll: strategy if roll == one_in else st.just(otherwise))


def dataset(*series):
    """From strings such as "001 0?0 110"."""
    states = [[["01".find(digit) for digit in state] for state in each.split()] for each in series]
    genes = tuple("ABCDEFGHIJ"[: len(states[0][0])])
    return Dataset(genes, tuple(Series(np.array(each), str(at + 1)) for at, each in enumerate(states)))


@st.composite
def states(draw, rows, genes, gaps):
    cells = np.array(draw(st.lists(st.integers(0, 1), min_size=rows * genes, max_size=rows * genes)))
    cells[draw(st.lists(st.integers(0, rows * genes - 1), max_size=gaps))] = -1
    return cells.reshape(rows, genes)


@st.composite
def datasets(draw, genes, gaps=0, longest=4):
    names = tuple("ABCDEFGHIJ"[:genes])
    holding = sometimes(st.dictionaries(st.sampled_from(names), st.integers(0, 1), max_size=2), {}, 4)
    lengths = draw(st.lists(st.integers(2, longest), min_size=1, max_size=3))
    series = [
        Series(draw(states(n, genes, gaps)), str(at), perturbation=draw(holding))
        for at, n in enumerate(lengths)
    ]
    return Dataset(names, tuple(series))


def priors(names):
    gene, status = st.sampled_from(names), st.sampled_from(["likely", "likely", "required", "forbidden"])
    rows = st.builds(
        PriorEdge, gene, gene, st.sampled_from([None, "+", "-"]), st.sampled_from([None, 0.3, 1.0]), status
    )
    return st.lists(rows, min_size=1, max_size=6).map(lambda edges: Prior(tuple(edges)))


@st.composite
def problems(draw, shapes=((3, 2), (3, 2), (2, 2), (3, 1), (4, 1), (1, 1), (2, 0)), coupled=True, **fixed):
    """`shapes` are pairs of the number of genes and k."""
    genes, k = draw(st.sampled_from(shapes))
    gaps = draw(sometimes(st.just(2), 0)) if coupled else 0
    data = draw(datasets(genes, gaps))
    prior = draw(sometimes(priors(data.genes), Prior(), 2))
    required = {edge.source for edge in prior.edges if edge.status == "required"}
    regulators = st.sets(st.sampled_from(data.genes)).map(lambda some: tuple(sorted(some | required)))
    properties = st.lists(st.sampled_from(PROPERTIES if coupled else PROPERTIES[:1]), min_size=1, max_size=2)
    options = {
        "k": k,
        "rules": draw(st.sampled_from(["any", "any", "unate", "canalizing"])),
        "prior": prior,
        "only_prior": bool(prior.edges) and draw(sometimes(st.just(True), False)),
        "regulators": draw(sometimes(regulators, None, 6)),
        "steady_states": draw(
            sometimes(st.integers(1, 2).flatmap(lambda n: states(n, genes, gaps)), None, 4)
        ),
        "require": tuple(draw(sometimes(properties, (), 2 if coupled else 4))),
        "max_mismatches": draw(sometimes(st.integers(0, 4))),
        "steps": draw(sometimes(st.sampled_from([(1, 2), (2, 2), (1, 3)]), (1, 1), 5)) if coupled else (1, 1),
        "noise": 0,
    }
    return Problem(data, **options | fixed)


def distribution_of(constraints):
    return Plan.of(constraints.problem).distribution(constraints)


def fitted_model(problem, run):
    posterior = distribution_of(Constraints.of(problem))
    posterior.draw(1, run)
    return posterior._fitted


KINDS = ["steady", "->", "-/>", "=>", "~>", "~/>", "attractor"]
DYNAMICS = ["sync", "async", "permissive"]


@st.composite
def statements(draw, genes, kinds=KINDS):
    kind = draw(st.sampled_from(kinds))
    ending = kind in ("=>", "~>", "~/>", "attractor")

    def state(values):
        in_place = st.dictionaries(st.sampled_from(genes), st.sampled_from(values), min_size=1)
        text = in_place.map(lambda own: f"[{','.join(map('='.join, own.items()))}]")
        return st.sampled_from("XYZ") | text if draw(st.booleans()) else st.sampled_from("XYZ")

    targets = draw(st.lists(state("01**" if ending else "01"), min_size=1, max_size=1 + ending, unique=True))
    held = draw(sometimes(st.dictionaries(st.sampled_from(genes), st.integers(0, 1), max_size=2), {}, 4))
    without_start = kind.isalpha() or (ending and draw(sometimes(st.just(True), False, 4)))
    return Statement(kind, None if without_start else draw(state("01")), tuple(targets), tuple(held.items()))


@st.composite
def stated_problems(draw, kinds=KINDS, mixed=False, shapes=((2, 2), (3, 1), (3, 2)), **fixed):
    """With statements alone or, if `mixed`, also with series, steady samples and properties."""
    count, k = draw(st.sampled_from(shapes))
    genes, dynamics = tuple("ABC"[:count]), fixed.get("dynamics") or draw(st.sampled_from(DYNAMICS))
    prior = draw(priors(genes) if (count, k) == (3, 2) else sometimes(priors(genes), Prior()))
    data, properties = None, []
    if mixed:
        data = draw(datasets(count, draw(st.sampled_from([0, 2])), 3))
        data = replace(data, series=data.series[:2])
        if draw(st.booleans()):
            *others, last = data.series
            kept = last.states[draw(st.integers(0, len(last.states) - 1)) :]
            resting = Series(kept, last.name, (*map(str, range(len(kept) - 1)), "steady"), last.perturbation)
            data = replace(data, series=(*others, resting))
        names = PROPERTIES[1:] if dynamics == "sync" else ["no-cycles", "single-attractor", "only-observed"]
        properties = draw(st.lists(st.sampled_from(names), max_size=1))
    said = draw(st.lists(statements(genes, kinds), min_size=1, max_size=1 if mixed and count == 3 else 3))
    options = {
        "k": k,
        "rules": draw(st.sampled_from(["any", "any", "unate", "canalizing"])),
        "prior": prior,
        "only_prior": (count, k) == (3, 2) or (bool(prior.edges) and draw(st.booleans())),
        "states": NamedStates(genes, tuple("XYZ"), draw(states(3, count, 4))),
        "steady_states": draw(sometimes(states(1, count, 1), None, 6)),
        "require": (*said, *properties),
        "max_mismatches": draw(sometimes(st.integers(0, 2))),
        "steps": draw(sometimes(st.just((1, 2)), (1, 1), 8)) if mixed else (1, 1),
        "dynamics": dynamics,
        "noise": 0,
    }
    return Problem(data, **options | fixed)
