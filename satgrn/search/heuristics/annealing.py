"""Simulated annealing, for several updates an interval, where no rule can be judged on its own."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from satgrn.candidates.rule_prior import UNITS_PER_NAT
from satgrn.constraints.system import Constraints
from satgrn.model import Network, Rule
from satgrn.prior.fixed import default_prior
from satgrn.runtime.jit import compiled
from satgrn.runtime.run import Run
from satgrn.search.objective import Objective

LIST_LENGTH, LENIENT_PRICE = 800, 25
MISMATCH_NATS = 3.0
TEMPERATURES = np.geomspace(6, 1, 30)
MOVES_PER_GENE = 1000
UPDATES_PER_CALL = 3e7
RUNS_WITHOUT_GAIN = 5


def annealed(complete: Constraints, steps: ArrayLike, run: Run) -> Iterator[Network]:
    """`complete` is the one-step problem with no empty cells. The lists hold its simple rules.

    `steps` is the fewest and the most updates: two numbers, or two rows with one for each transition.
    """
    prior, genes = replace(default_prior(complete.problem), kept=complete.given), complete.genes
    lists = (
        Objective(LENIENT_PRICE, prior)
        .row_costs(complete, complete.evidence)
        .cheapest(genes, LIST_LENGTH, run)
    )
    rules = [rule for listed in lists for _, rule in listed.candidates if isinstance(rule, Rule)]
    firsts = np.cumsum([0, *(len(listed.candidates) for listed in lists)])
    if run.expired() or not np.diff(firsts).all() or len(rules) < firsts[-1]:
        return
    width = max(len(rule.regulators) for rule in rules)
    sources = np.array([rule.regulators + (-1,) * (width - len(rule.regulators)) for rule in rules], np.int64)
    tables = np.array([list(rule.table.ljust(1 << width, "0")) for rule in rules]).astype(np.int8)
    nats = np.array([prior.cost(g, rule) for g in genes for _, rule in lists[g].candidates]) / UNITS_PER_NAT
    observed = (*complete.problem.data.transitions[:3], complete.counted)
    least, most = np.broadcast_to(np.reshape(steps, (2, -1)), (2, len(complete.counted))).astype(np.int64)
    job = (
        *(np.ascontiguousarray(each.T, dtype=np.int8) for each in observed),
        least.copy(),
        most.copy(),
        sources,
        tables,
        nats,
    )
    moves = MOVES_PER_GENE * len(genes)
    batch = 1 + int(UPDATES_PER_CALL / (complete.counted.size * most.max()))
    random, lowest, fruitless = np.random.default_rng(run.seed), np.inf, 0
    while fruitless < RUNS_WITHOUT_GAIN:
        chosen, energy = firsts[:-1].copy(), np.inf
        for done, temperature in enumerate(TEMPERATURES):
            run.report("Annealing", done, len(TEMPERATURES))
            for left in range(moves, 0, -batch):
                changed = random.integers(0, len(genes), min(batch, left))
                # Squaring favours the rules at the head of a list.
                proposed = firsts[changed] + (
                    np.diff(firsts)[changed] * random.random(len(changed)) ** 2
                ).astype(int)
                energy = _walk(job, chosen, changed, proposed, random.exponential(temperature, len(changed)))
                if run.expired():
                    yield complete.network([rules[at] for at in chosen])
                    return
        lowest, fruitless = min(lowest, energy), 0 if energy < lowest - 1e-6 else fruitless + 1
        yield complete.network([rules[at] for at in chosen])


@compiled
def _walk(job: Any, chosen: Any, changed: Any, proposed: Any, allowances: Any) -> float:
    """Keep each change that raises the energy by less than its allowance."""
    before, after, held, counted, least, most, sources, tables, nats = job
    genes, intervals = before.shape
    states, rows = np.empty((most.max() + 1, genes, intervals), np.int8), np.empty(intervals, np.int64)
    wrong, fewest = np.empty(intervals, np.int32), np.empty(intervals, np.int32)
    states[0], energy = before, np.inf
    for move in range(-1, len(changed)):
        earlier = chosen[changed[move]]
        if move >= 0:
            chosen[changed[move]] = proposed[move]
        fewest[:], trial = genes, 0.0
        for step in range(1, len(states)):
            wrong[:] = 0
            for gene in range(genes):
                rows[:] = 0
                for source in sources[chosen[gene]]:
                    for at in range(intervals if source >= 0 else 0):
                        rows[at] = 2 * rows[at] + states[step - 1, source, at]
                for at in range(intervals):
                    value = before[gene, at] if held[gene, at] else tables[chosen[gene], rows[at]]
                    states[step, gene, at] = value
                    wrong[at] += (value ^ after[gene, at]) & counted[gene, at]
            for at in range(intervals):
                fewest[at] = min(fewest[at], wrong[at] if least[at] <= step <= most[at] else genes)
        for gene in range(genes):
            trial += nats[chosen[gene]]
        trial += MISMATCH_NATS * fewest.sum()
        if trial < energy + allowances[move]:
            energy = trial
        else:
            chosen[changed[move]] = earlier
    return float(energy)
