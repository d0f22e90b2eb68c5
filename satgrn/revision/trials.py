"""Small edits of a model, tried against the plain dynamics with every known value taken as true.

A statement that fails comes with facts: the few outputs of rules that make it fail. A gene that they do not
name cannot mend it, and nor can an edit that keeps them. So most edits are never simulated.
"""

from collections.abc import Iterator, Mapping, Sequence
from heapq import heappop, heappush
from itertools import count

import numpy as np

from satgrn.constraints.base import Case
from satgrn.dynamics.semantics import Fact
from satgrn.dynamics.subcubes import covers
from satgrn.model import MISSING, AnyRule, Network, Rule
from satgrn.revision.proposals import Proposals, Proposer
from satgrn.revision.revising import Revising
from satgrn.runtime.run import Run
from satgrn.search.statements import best_case

Failure = Sequence[Fact]

MOST_EDITS = 3
"""In a row. A repair that takes more is left to the solver."""
MOST_STEPS = 60
"""The partly mended networks from which further edits are tried."""


class Trials:
    """Only the genes in `origin` are edited, from those rules on. Each method may raise StoppedError."""

    def __init__(self, constraints: Revising, origin: Mapping[int, AnyRule]) -> None:
        self.trusted = constraints.trusting(apart=False)
        self.model = constraints.revised(origin)
        self._origin = origin
        self._statements = list(constraints.statements)
        self._known = {name: row for name, row in constraints.observations.items() if MISSING not in row}
        none = np.zeros((0, len(constraints.spaces)))
        self._proposer = Proposer(self.trusted, none.astype(np.int8), none)
        self._edits: dict[tuple[int, AnyRule], Proposals] = {}

    def failures(self, network: Network, run: Run) -> Iterator[Failure]:
        """Yield those that show without a choice of full states. What failed last is tested first."""
        case = Case(network, self.trusted.problem, run, states=self._known)
        for each in self._statements.copy():
            run.check()
            if (facts := each.failure(case)) is not None:
                self._statements.remove(each)
                self._statements.insert(0, each)
                yield facts

    def suspects(self, failures: Sequence[Failure]) -> list[int]:
        """Return the genes whose change alone might mend all these."""
        blamed = [{fact.gene for fact in facts} for facts in failures]
        return sorted(set(self._origin).intersection(*blamed))

    def edits(self, gene: int, rule: AnyRule) -> Proposals:
        """Return the edits that bring in no other regulator, the likeliest first."""
        if (gene, rule) not in self._edits:
            found = self._proposer.in_place(gene, rule)
            found.pop(self._origin[gene], None)
            self._edits[gene, rule] = dict(sorted(found.items(), key=lambda each: each[1]))
        return self._edits[gene, rule]

    def singles(self, network: Network, failures: Sequence[Failure], run: Run) -> Iterator[Case]:
        """Yield the likeliest edit of each gene that mends the network, the likeliest of those first."""
        against = {gene: [_about(gene, facts) for facts in failures] for gene in self.suspects(failures)}
        edits = []
        for gene in against:
            run.check()
            edits += [(nats, gene, rule) for rule, nats in self.edits(gene, network.rules[gene]).items()]
        for done, (_, gene, rule) in enumerate(sorted(edits, key=lambda edit: edit[:2])):
            run.report("Trying small edits", done, len(edits))
            if gene not in against or any(_keeps(rule, facts) for facts in against[gene]):
                continue
            edited = network.replacing({gene: rule})
            if (facts := next(self.failures(edited, run), None)) is not None:
                against[gene].append(_about(gene, facts))
            elif case := best_case(self.trusted, edited, run):
                del against[gene]
                yield case

    def several(self, failures: Sequence[Failure], run: Run) -> Iterator[Case]:
        """Yield networks that a few edits mend. The search goes on from those that fail least."""
        order = count()
        waiting = [(len(failures), 0, next(order), self.model, failures)]
        seen = {self.model}
        deepest = MOST_EDITS
        for _ in range(MOST_STEPS):
            if not waiting:
                return
            _, depth, _, network, failures = heappop(waiting)
            for case in self.singles(network, failures, run) if 0 < depth < deepest else ():
                deepest = depth + 1
                yield case
            for edited in self._steps(network, failures) if depth + 1 < deepest else ():
                if edited not in seen:
                    seen.add(edited)
                    left = list(self.failures(edited, run))
                    heappush(waiting, (len(left), depth + 1, next(order), edited, left))

    def _steps(self, network: Network, failures: Sequence[Failure]) -> Iterator[Network]:
        """Some edit must undo the failure that blames the fewest genes."""
        facts = min(failures, key=lambda own: len(self.suspects([own])), default=None)
        for gene in () if facts is None else self.suspects([facts]):
            own = _about(gene, facts or ())
            edits = self.edits(gene, network.rules[gene])
            yield from (network.replacing({gene: rule}) for rule in edits if not _keeps(rule, own))


def _about(gene: int, facts: Failure) -> Failure:
    return [fact for fact in facts if fact.gene == gene]


def _keeps(rule: AnyRule, facts: Failure) -> bool:
    return all(_gives(rule, fact) for fact in facts)


def _gives(rule: AnyRule, fact: Fact) -> bool:
    """A wide rule's cover takes long to find, and is not needed where all its regulators are known."""
    if isinstance(rule, Rule) or not all(fact.cube.fixed >> source & 1 for source in rule.regulators):
        return not any(map(fact.cube.meets, covers(rule)[not fact.value]))
    return bool(rule.evaluate(fact.cube.pattern(fact.cube.fixed.bit_length())[None])[0] == fact.value)
