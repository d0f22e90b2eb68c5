"""Genes that only a few empty cells tie together, counted exactly without listing their combinations.

A rule's `profile` is its mismatches under each filling, and a network's is the sum of its rules'.
A network is consistent if its profile is low enough somewhere, so it is enough to follow, gene
by gene, how many partial networks have each profile.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

import numpy as np

from satgrn.consistent.component import Component, Odds, Rules, Usage, weight
from satgrn.consistent.product import weighted_index
from satgrn.constraints.system import Constraints
from satgrn.dynamics.fit import fillings
from satgrn.model import MISSING, AnyRule
from satgrn.runtime.run import Run

MOST_EMPTY = 8
MOST_RULES = 150_000
MOST_STEPS = 2_000_000
HIGHEST = 100
"""Profiles are bytes, and two of them must add up without overflow."""


class TooTangledError(Exception):
    """This way of counting would take too long."""


class FillingComponent:
    """`alone` holds each gene's rules that could fit within `fewest + slack` mismatches in all."""

    def __init__(
        self, constraints: Constraints, alone: Sequence[Component], fewest: int, slack: int, run: Run
    ) -> None:
        self.genes = tuple(component.genes[0] for component in alone)
        self._fewest, self._slack = fewest, slack
        most = fewest + slack
        if most >= HIGHEST or sum(sum(component.counts()) for component in alone) > MOST_RULES:
            raise TooTangledError
        self._groups = _by_profile(constraints, alone, most, run)
        # For each gene: from a profile so far, and one of its own, to their sum.
        self._moves: list[dict[tuple[bytes, bytes], bytes]] = []
        self._start = bytes(len(next(iter(self._groups[0]))))
        reached, steps = {self._start}, 0
        floors = [min(map(min, groups)) for groups in self._groups]
        for at, groups in enumerate(self._groups):
            if (steps := steps + len(reached) * len(groups)) > MOST_STEPS:
                raise TooTangledError
            own = np.array([np.frombuffer(each, np.uint8) for each in groups])
            moves: dict[tuple[bytes, bytes], bytes] = {}
            for profile in sorted(reached):
                run.check()
                sums = own + np.frombuffer(profile, np.uint8)
                sums[sums > most - sum(floors[at + 1 :])] = HIGHEST
                alive = zip(groups, sums, (sums.min(axis=1) < HIGHEST).tolist(), strict=True)
                moves |= {(profile, group): total.tobytes() for group, total, fits in alive if fits}
            self._moves.append(moves)
            reached = set(moves.values())
        self._ends = {profile: min(profile) - fewest for profile in reached}

    def counts(self) -> list[int]:
        return list(self._completions(self._weights(None))[0][self._start])

    def usage(self, odds: Odds | None) -> Usage:
        weights = self._weights(odds)
        later, earlier = self._completions(weights), Counter({self._start: 1})
        edges: dict[tuple[int, int], np.ndarray] = defaultdict(self._zeros)
        for at, gene in enumerate(self.genes):
            others: dict[bytes, np.ndarray] = defaultdict(self._zeros)
            before, earlier = earlier, Counter()
            for (profile, group), total in self._moves[at].items():
                earlier[total] += before[profile] * weights[at][group]
                others[group] += before[profile] * later[at + 1][total]
            for group, rest in others.items():
                reading: Counter[int] = Counter()
                for rule in self._groups[at][group]:
                    reading.update(dict.fromkeys(rule.regulators, weight(odds, gene, rule)))
                for source, times in reading.items():
                    edges[source, gene] += times * rest
        return later[0][self._start].tolist(), {edge: row.tolist() for edge, row in edges.items()}

    def stream(self, spare: int) -> Iterator[tuple[int, Rules]]:
        later, onward = self._completions(self._weights(None)), self._onward()
        path: list[Iterator[tuple[bytes, Rules]]] = [iter([(self._start, ())])]

        def extend(profile: bytes, rules: Rules) -> Iterator[tuple[bytes, Rules]]:
            for group, total in onward[len(rules)][profile]:
                if later[len(rules) + 1][total][: spare + 1].any():
                    yield from ((total, (*rules, rule)) for rule in self._groups[len(rules)][group])

        while path:
            if (step := next(path[-1], None)) is None:
                path.pop()
            elif len(step[1]) == len(self.genes):
                yield self._ends[step[0]], step[1]
            else:
                path.append(extend(*step))

    def picks(self, excesses: Sequence[int], random: Random) -> list[Rules]:
        later, onward, picked = self._completions(self._weights(None)), self._onward(), []
        for excess in excesses:
            profile, rules = self._start, []
            for at, groups in enumerate(self._groups):
                ways = onward[at][profile]
                chances = [len(groups[group]) * later[at + 1][total][excess] for group, total in ways]
                group, profile = ways[weighted_index(chances, random)]
                rules.append(random.choice(groups[group]))
            picked.append(tuple(rules))
        return picked

    def _zeros(self) -> np.ndarray:
        return np.zeros(self._slack + 1, dtype=object)

    def _weights(self, odds: Odds | None) -> list[dict[bytes, int]]:
        return [
            {group: sum(weight(odds, gene, rule) for rule in rules) for group, rules in groups.items()}
            for gene, groups in zip(self.genes, self._groups, strict=True)
        ]

    def _onward(self) -> list[dict[bytes, list[tuple[bytes, bytes]]]]:
        onward: list[dict[bytes, list[tuple[bytes, bytes]]]] = [defaultdict(list) for _ in self.genes]
        for ways, moves in zip(onward, self._moves, strict=True):
            for (profile, group), total in moves.items():
                ways[profile].append((group, total))
        return onward

    def _completions(self, weights: list[dict[bytes, int]]) -> list[dict[bytes, np.ndarray]]:
        """For each number of genes done and each profile so far, the ways to finish, by excess."""
        later: list[dict[bytes, np.ndarray]] = [defaultdict(self._zeros) for _ in range(len(self.genes) + 1)]
        for profile, excess in self._ends.items():
            later[-1][profile][excess] = 1
        for at in reversed(range(len(self.genes))):
            for (profile, group), total in self._moves[at].items():
                later[at][profile] += weights[at][group] * later[at + 1][total]
        return later


def _by_profile(
    constraints: Constraints, alone: Sequence[Component], most: int, run: Run
) -> list[dict[bytes, list[AnyRule]]]:
    data, steady = constraints.problem.data, constraints.states
    cells = np.vstack([*map(data.states, data.series), steady])
    genes = [component.genes[0] for component in alone]
    unknown = (cells == MISSING) & np.isin(constraints.genes, genes) & constraints.coupled_genes
    if unknown.sum() > MOST_EMPTY:
        raise TooTangledError
    options = np.repeat(cells[None], 1 << unknown.sum(), axis=0)
    options[:, unknown] = fillings(cells[unknown])
    ends = np.cumsum([len(series.states) for series in data.series])
    evidence = []
    for option in options:
        *states, rows = np.split(option, ends)
        series = tuple(replace(each, states=own) for each, own in zip(data.series, states, strict=True))
        evidence.append(constraints.filled(replace(data, series=series), rows).evidence)
    inputs, fixed = np.maximum(np.stack([each.inputs for each in evidence]), 0), evidence[0].fixed
    weights = np.stack([each.weights for each in evidence])
    groups: list[dict[bytes, list[AnyRule]]] = [defaultdict(list) for _ in alone]
    for gene, component, own in zip(genes, alone, groups, strict=True):
        wanted = weights[..., gene] > 0
        stakes = np.abs(weights[0, :, gene]) * np.where(fixed[:, gene], HIGHEST, 1)
        for _, (rule,) in component.stream(most):
            run.check()
            errors = (rule.evaluate(inputs) != wanted) @ stakes
            if errors.min() <= most:
                own[np.where(errors > most, HIGHEST, errors).astype(np.uint8).tobytes()].append(rule)
    return groups
