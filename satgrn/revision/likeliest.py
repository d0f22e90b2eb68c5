"""The revision under noise: first what the series say, and then what the states and statements add."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from satgrn.candidates.evidence import Evidence
from satgrn.errors import StoppedError
from satgrn.inference.solve import MOST_CELLS_AT_REST
from satgrn.model import Cell, Dataset, Network
from satgrn.model.filling import carried_forward
from satgrn.plan import Plan
from satgrn.problem import Observation
from satgrn.revision.belief import Belief
from satgrn.revision.levels import among_measured
from satgrn.revision.revising import Revising
from satgrn.revision.rivals import weighed
from satgrn.revision.series import clean, sampled
from satgrn.runtime.budget import Revise
from satgrn.runtime.run import Run
from satgrn.search.statements import fitted_states
from satgrn.text import option, some

ANCHOR_NATS = 2
"""What it costs to alter the rule's output in a state that the series visited."""


def likeliest(constraints: Revising, plan: Plan, run: Run) -> Belief:
    """Find the likeliest revision, in the way that the plan names."""
    way = plan.revision
    if way == "measured":
        return _under_constraints(constraints.without_samples(), _on_measured(constraints, run), run)
    if plan.rests_are_levels:
        constraints = constraints.without_samples()
    if way == "solver":
        return weighed(constraints, None, None, run)
    series = constraints.relaxed()
    belief = None
    if way == "perfect" and series.independent and all(series.spaces[gene].old for gene in series.old):
        belief = clean(series, run.share(Revise.CLEAN))
    belief = belief or sampled(
        series, run.share(Revise.CHAINS if constraints.independent else Revise.CHAINS_IF_COUPLED)
    )
    return _under_constraints(constraints, belief, run)


def _on_measured(constraints: Revising, run: Run) -> Belief:
    """Binary states would misread levels that drift, and blame sound rules."""
    smaller, untested = among_measured(constraints)
    belief = sampled(smaller, run.share(Revise.CHAINS_IF_COUPLED))
    assert belief.outcome.network
    network = constraints.revised({gene: belief.outcome.network.rules[gene] for gene in smaller.old})
    names = some([constraints.problem.genes[gene] for gene in untested])
    note = (
        f"Levels cannot test the rules of unmeasured genes, or those that read one: {names}. "
        f"{option('update', 'async')} tests them on the binary states, which is less safe."
    )
    notes = (*belief.notes, *[note] * bool(untested))
    poor = [g for g in belief.unexplained if smaller.model.rules[g] == constraints.model.rules.get(g)]
    return replace(belief, outcome=replace(belief.outcome, network=network), notes=notes, unexplained=poor)


def _under_constraints(constraints: Revising, belief: Belief, run: Run) -> Belief:
    """If the network breaks one, or overrules a state, the solver weighs further changes."""
    network = belief.outcome.network
    assert network
    found = replace(belief.outcome, network=None)
    with suppress(StoppedError):
        found = fitted_states(constraints, network, run.share(Revise.NEAREST))
    overruled = sum(isinstance(each, Cell) for each in found.missed)
    large = sum(row.size for row in constraints.observations.values()) > MOST_CELLS_AT_REST
    if found.network and (large or not overruled):
        proved = belief.outcome.proved and not found.missed
        return replace(belief, outcome=replace(found, proved=proved, solver=belief.outcome.solver))
    data = (belief.fitted and belief.fitted.data.filled) or carried_forward(constraints.problem.data)
    every = frozenset(map(Observation._make, np.argwhere(constraints.counted).tolist()))
    settled = constraints.but(
        data=_timed_filled(constraints.problem.data, data), ignore=constraints.problem.ignore | every
    )
    further = weighed(settled, network, _anchor(constraints, belief, network), run)
    if not (best := further.outcome).network:
        return replace(belief, outcome=found) if found.network else further
    chances = {gene: dict(own) for gene, own in belief.chances.items()}
    for gene, own in further.chances.items():
        spared = 1 - further.blame[gene]
        chances[gene] = {rule: spared * p for rule, p in chances.get(gene, {}).items()}
        chances[gene] |= {rule: p for rule, p in own.items() if rule != constraints.old[gene]}
    first = {gene: network.rules[gene] for gene, old in constraints.old.items() if old != network.rules[gene]}
    rivals = [each._replace(rules={**first, **each.rules}) for each in further.rivals]
    outcome = replace(best, proved=False)
    return replace(
        belief, outcome=outcome, chances=chances, rivals=rivals, notes=belief.notes + further.notes
    )


def _timed_filled(data: Dataset, filled: Dataset) -> Dataset:
    """A steady sample and its start are full states, whose empty cells stay open."""
    series = []
    for own, whole in zip(data.series, filled.series, strict=True):
        named = own.steady | np.roll(own.steady, -1)
        series.append(replace(own, states=np.where(named[:, None], own.states, whole.states)))
    return replace(data, series=tuple(series))


def _anchor(constraints: Revising, belief: Belief, network: Network) -> Evidence:
    """The network's own outputs in the states that the series visited."""
    data = belief.fitted.data if belief.fitted else None
    if data and data.states.shape[1] < len(network.genes):
        return Evidence.none(len(network.genes))
    states, ruled = (
        (data.states, data.ruled)
        if data
        else (constraints.problem.data.transitions.before, constraints.counted)
    )
    ruled = ruled & ~np.isin(constraints.genes, [] if data else constraints.new)
    states, rows = np.unique(states, axis=0, return_inverse=True)
    visits = np.zeros(states.shape, np.int64)
    np.add.at(visits, rows.ravel(), ruled)
    return Evidence(
        states, ANCHOR_NATS * visits * (2 * network.step(states) - 1), np.zeros(states.shape, dtype=bool)
    )
