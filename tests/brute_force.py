"""The definitions, applied to every network of a tiny problem. It shares no logic with the package."""

from functools import cache
from itertools import combinations, pairwise, product

import numpy as np

from satgrn.model import Rule

NEVER = 10**6


def cube(table):
    return np.array(list(map(int, table))).reshape((2,) * (len(table).bit_length() - 1))


@cache
def signs(table):
    slopes = (set(np.diff(cube(table), axis=axis).ravel()) - {0} for axis in range(cube(table).ndim))
    return tuple({(): None, (1,): "+", (-1,): "-", (-1, 1): "±"}[tuple(sorted(each))] for each in slopes)


def nested(cells):
    return cells.min() == cells.max() or any(
        np.ptp(cells.take(value, axis)) == 0 and nested(cells.take(1 - value, axis))
        for axis in range(cells.ndim)
        for value in (0, 1)
    )


@cache
def tables(size, rules):
    every = ("".join(digits) for digits in product("01", repeat=1 << size))
    real = [table for table in every if None not in signs(table)]
    if rules == "any":
        return real
    return [t for t in real if "±" not in signs(t) and (rules == "unate" or nested(cube(t)))]


def allowed_rules(problem, gene, hard=None, limited=None):
    """`hard` and `limited` stand in for the prior's hard rows and for --only-prior."""
    names = problem.genes
    rows = [row for row in problem.prior.edges if row.target == names[gene]]
    hard = rows if hard is None else [row for row in hard if row.target == names[gene]]
    listed = [row for row in rows if row.status != "forbidden"]

    def fits(edges):
        for row in hard:
            if row.status == "forbidden" and row.source in edges:
                return False
            if row.status == "required" and edges.get(row.source) not in tuple(row.sign or "+-±"):
                return False
        if problem.regulators is not None and not set(edges) <= set(problem.regulators):
            return False
        if not (problem.only_prior if limited is None else gene in limited):
            return True
        if not listed:
            return edges in ({}, {names[gene]: "+"})
        given = {s: {row.sign for row in listed if row.source == s} for s in edges}
        return all(
            given[s] and (len(given[s] - {None}) != 1 or sign in given[s]) for s, sign in edges.items()
        )

    return [
        Rule(regulators, table)
        for size in range(min(problem.k, len(names)) + 1)
        for regulators in combinations(range(len(names)), size)
        for table in tables(size, problem.rules)
        if fits({names[source]: sign for source, sign in zip(regulators, signs(table), strict=True)})
    ]


def outputs(rule, genes):
    """Over all states, in which gene g is bit g."""
    rows = (
        sum((state >> s & 1) << at for at, s in enumerate(rule.regulators[::-1]))
        for state in range(1 << genes)
    )
    return np.array([int(rule.table[row]) for row in rows])


def states_matching(row):
    values = product(*[(0, 1) if value < 0 else (int(value),) for value in row])
    return [sum(value << gene for gene, value in enumerate(each)) for each in values]


class Universe:
    """`mismatches` has an entry for each choice of allowed rules: NEVER if a constraint is broken."""

    def __init__(self, problem, rules=None, observed=None):
        self.problem, self.genes = problem, len(problem.genes)
        self.rules = rules or [allowed_rules(problem, gene) for gene in range(self.genes)]
        self.choices = np.indices([len(each) for each in self.rules]).reshape(self.genes, -1).T
        self.next = np.zeros((len(self.choices), 1 << self.genes), dtype=np.int64)
        for gene, own in enumerate(self.rules if len(self.choices) else ()):
            self.next |= np.array([outputs(rule, self.genes) for rule in own])[self.choices[:, gene]] << gene
        steady = [] if problem.steady_states is None else list(problem.steady_states)
        ends = [series.states[-1] for series in problem.data.series if not series.perturbation]
        self.observed = steady + ends if observed is None else observed
        valid = np.ones(len(self.choices), dtype=bool)
        for row in steady:
            valid &= (self.next[:, states_matching(row)] == states_matching(row)).any(axis=1)
        for name in problem.require:
            valid &= self.has(name)
        self.mismatches = np.where(
            valid, np.minimum(self.errors("steady-end" in problem.require), NEVER), NEVER
        )
        if problem.max_mismatches is not None:
            self.mismatches[self.mismatches > problem.max_mismatches] = NEVER
        self.fewest = int(self.mismatches.min()) if (self.mismatches < NEVER).any() else None

    def network(self, index):
        return tuple(own[at] for own, at in zip(self.rules, self.choices[index].tolist(), strict=True))

    def consistent(self):
        """Each consistent network's mismatches."""
        most = NEVER - 1 if self.problem.max_mismatches is not None or self.fewest is None else self.fewest
        return {self.network(at): int(self.mismatches[at]) for at in np.flatnonzero(self.mismatches <= most)}

    def costs(self, price, rule_cost):
        total = price * self.mismatches
        for gene, own in enumerate(self.rules):
            total = (
                total
                + np.array([rule_cost(gene, rule) for rule in own], dtype=np.int64)[self.choices[:, gene]]
            )
        return np.where(self.mismatches < NEVER, total, np.iinfo(np.int64).max)

    def follow(self, states, steps, table=None):
        for _ in range(steps):
            states = np.take_along_axis(self.next if table is None else table, states, axis=1)
        return states

    def attractor_of_each_state(self):
        """Named by its lowest state."""
        lowest = states = self.follow(self.next, 1 << self.genes)
        for _ in range(1 << self.genes):
            states = self.follow(states, 1)
            lowest = np.minimum(lowest, states)
        return lowest

    def coherency(self):
        labels, states = self.attractor_of_each_state(), np.arange(1 << self.genes)
        return np.mean([labels == labels[:, states ^ 1 << gene] for gene in range(self.genes)], axis=(0, 2))

    def has(self, name):
        if name == "steady-end":
            return self.errors(True) < NEVER
        ends = self.follow(self.next, 1 << self.genes)
        longest = int(name.partition("=")[2] or 1)
        short = np.any([self.follow(ends, length) == ends for length in range(1, longest + 1)], axis=0).all(
            axis=1
        )
        if name == "single-attractor":
            return short & (ends == ends[:, :1]).all(axis=1)
        if name == "only-observed":
            return short & np.isin(ends, [s for row in self.observed for s in states_matching(row)]).all(
                axis=1
            )
        return short

    def errors(self, steady_end):
        total, transition = 0, 0
        for series in self.problem.data.series:
            held = {self.problem.genes.index(name): value for name, value in series.perturbation.items()}
            mask = sum(1 << gene for gene in held)
            table = self.next & ~mask | sum(value << gene for gene, value in held.items())
            options = [states_matching([held.get(*each) for each in enumerate(row)]) for row in series.states]
            fewest = np.zeros((len(table), len(options[0])), dtype=np.int64)
            for before, after in pairwise(options):
                ignored = sum(1 << gene for at, gene in self.problem.ignore if at == transition)
                starts = np.tile(before, (len(table), 1))
                ends = [
                    self.follow(starts, n, table)
                    for n in range(self.problem.steps[0], self.problem.steps[1] + 1)
                ]
                wrong = np.bitwise_count((np.array(ends)[..., None] ^ np.array(after)) & ~ignored).min(axis=0)
                fewest, transition = (fewest[..., None] + wrong).min(axis=1), transition + 1
            if steady_end:
                fewest = fewest + NEVER * (table[:, options[-1]] != options[-1])
            total = total + fewest.min(axis=1)
        return total


def shares(networks, genes):
    edges = [
        (genes[s], genes[gene])
        for rules in networks
        for gene, rule in enumerate(rules)
        for s in rule.regulators
    ]
    return {edge: edges.count(edge) / len(networks) for edge in set(edges)}
