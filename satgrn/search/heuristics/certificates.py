"""The other rules that a gene could have, with the full states and the trajectories between them unchanged.

Those trajectories fix a few rows of each gene's table, and untie the genes. So the kernel can simplify a
large network, and vary it, without a solver.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from satgrn.candidates.scan.exhaustive import Scan, exhaustive_search
from satgrn.candidates.tables import tabulable
from satgrn.constraints.base import Case
from satgrn.constraints.system import Constraints
from satgrn.dynamics.semantics import Fact
from satgrn.dynamics.subcubes import Subcube
from satgrn.model import Network
from satgrn.runtime.run import Run
from satgrn.search.heuristics.refitting import trajectories
from satgrn.search.objective import Objective


class Certificate:
    """If `untied`, any choice among the alternatives is valid, and if `complete`, it fits just as well."""

    def __init__(self, constraints: Constraints, objective: Objective, case: Case) -> None:
        self._case, self._facts = case, defaultdict[int, list[Fact]](list)
        plain = constraints.relaxed()
        self.untied = set(constraints.lazy) <= set(constraints.statements)
        self.untied &= plain.independent or not constraints.network_wide
        for statement in constraints.statements:
            facts = statement.proof(case).facts()
            self.untied &= facts is not None
            for fact in facts or ():
                self._facts[fact.gene] += [fact] * (fact.gene not in statement.held)
        self.complete = self.untied and plain.independent
        evidence = plain.evidence if plain.independent else trajectories(plain, case.network)
        self._targets = getattr(objective.surrogate, "whole", objective.row_costs(plain, evidence)).targets

    def alternatives(self, run: Run, room: int = 0) -> Iterator[tuple[int, Scan]]:
        """A search for each gene that may change, until the run expires. `room` is as in Shortlist."""
        for gene, target in enumerate(self._targets):
            states = [fact.state for fact in self._facts[gene] if fact.state is not None]
            if run.expired():
                return
            if len(states) == len(self._facts[gene]) and tabulable(target.space) and target.sizes:
                genes = len(self._targets)
                rows = np.array([Subcube.at(state, genes).pattern(genes) for state in states], np.int8)
                own = replace(
                    target,
                    inputs=np.vstack([target.inputs, rows.reshape(-1, genes)]),
                    weights=np.array(
                        [*target.weights, *(2 * fact.value - 1 for fact in self._facts[gene])], int
                    ),
                    fixed=np.append(target.fixed, np.ones(len(states), dtype=bool)),
                )
                scan = exhaustive_search([own], 1, replace(run, progress=None, scheduler=None), room=room)
                if scan.complete and scan.shortlists[0].candidates:
                    yield gene, scan


def simplified(constraints: Constraints, objective: Objective, case: Case, run: Run) -> Network:
    rules = list(case.network.rules)
    for gene, scan in Certificate(constraints, objective, case).alternatives(run):
        rules[gene] = scan.shortlists[0].candidates[0].rule
    return constraints.network(rules)
