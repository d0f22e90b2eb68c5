"""The problem as DIMACS CNF or WCNF, for other solvers."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from satgrn.candidates.costs import Candidate
from satgrn.candidates.space import check_search_size
from satgrn.consistent.uniform import Uniform
from satgrn.constraints.system import Constraints
from satgrn.distribution import NetworkDistribution
from satgrn.errors import InputError, LimitError
from satgrn.io.results import rule_json
from satgrn.model import MISSING
from satgrn.model.sketch import NOT_ONE_MODEL
from satgrn.plan import Plan
from satgrn.posterior.states import StatePosterior
from satgrn.prior.fixed import default_prior
from satgrn.problem import Problem
from satgrn.result import Result, problem_of
from satgrn.runtime.budget import Encode
from satgrn.runtime.process import job
from satgrn.runtime.run import Run, Settings
from satgrn.search.formulation import Formulation, Menu
from satgrn.search.objective import FEWEST, Objective
from satgrn.search.optimise import optimise
from satgrn.text import option
from satgrn_encodings.cnf import FALSE, TRUE, CostTerms

MENU_LENGTH, MOST_CLAUSES = 200, 20_000_000
UNPROVED = "The fewest mismatches were not proved in time, so the limit is the fewest that were found."


@dataclass(frozen=True)
class Encoding:
    """`legend` says what the variables mean. `refined` names the constraints that are not in the clauses."""

    variables: int
    clauses: list[list[int]]
    objective: CostTerms | None
    legend: dict[str, Any]
    refined: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def fewest_proved(self) -> bool:
        return bool(self.legend.get("fewest_proved", True))

    @property
    def projection(self) -> list[int]:
        """The rules' variables. A model counter must count their assignments, and no others'."""
        literals = {TRUE}  # An empty projection would mean none at all.
        for rule in self.legend["rules"].values():
            literals.update(rule.get("table", ()), *(slot.values() for slot in rule.get("slots", ())))
            literals.update(choice["variable"] for choice in rule.get("choices", ()))
        return sorted(set(map(abs, literals)))

    def lines(self) -> Iterator[str]:
        """WCNF has the classic header, which every MaxSAT solver reads."""
        yield from (f"c {note}" for note in self.notes)
        yield f"c map {json.dumps(self.legend)}"
        soft, hard = self.objective or [], ""
        if self.objective is None:
            yield f"p cnf {self.variables} {len(self.clauses)}"
            yield f"c p show {' '.join(map(str, self.projection))} 0"
        else:
            hard = f"{1 + sum(weight for weight, _ in soft)} "
            yield f"p wcnf {self.variables} {len(self.clauses) + len(soft)} {hard.strip()}"
        yield from (f"{hard}{' '.join(map(str, clause))} 0" for clause in self.clauses)
        yield from (f"{weight} {-literal} 0" for weight, literal in soft)


@job
def encode(problem: Problem | Result, weighted: bool = False, **settings: Unpack[Settings]) -> Encoding:
    """Write the problem as clauses, for another solver.

    If they are `weighted`, their optimum is the cost of `solve`. Otherwise their models are the
    consistent networks.
    """
    problem = problem_of(problem)
    if problem.given_networks:
        raise InputError(NOT_ONE_MODEL)
    run = Run.of(**settings)
    constraints = Constraints.of(problem)
    check_search_size(constraints.spaces)
    objective, most, menus, notes = None, problem.max_mismatches, dict[int, Menu](), list[str]()
    plan = Plan.of(problem, "best" if weighted else "consistent")
    notes += plan.unused(run)
    proved = True
    if plan.model == "consistent":
        _check_size(constraints)
    if weighted:
        distribution = plan.distribution(constraints)
        constraints, (objective, menus) = distribution.constraints, _objective(distribution, run)
        if not menus:
            _check_size(constraints)
        notes.append("The optimum is the cost of the best network, without preferences.")
    elif most is None:
        best = optimise(constraints, FEWEST, run.share(Encode.FEWEST))
        most, proved = len(best.missed) if best.network or best.proved else None, best.proved
        notes += [UNPROVED] * (not proved)
    if not weighted:
        limit = "any number of" if most is None else f"at most {most}"
        notes.append(
            f"Projected on the rules' variables, the models are the networks with {limit} mismatches."
        )
    if menus:
        notes.append(
            f"Each gene chooses from its {MENU_LENGTH} cheapest rules and that of the best network found."
        )
    formulation = Formulation(
        constraints.trusting(False) if most == 0 else constraints,
        constraints.genes,
        run,
        menus,
    )
    lazy = (each for each in (*constraints.options, *constraints.properties) if each.lazy)
    if refined := tuple(each.name for each in lazy if not each.complete(formulation)):
        notes.append(
            f"Not wholly in this file, since satgrn enforces them by refinement: {', '.join(refined)}."
        )
    if most is not None:
        formulation.limit_mismatches(most)
    terms = formulation.objective(objective) if objective else None
    cnf, legend = formulation.cnf, _legend(formulation) | ({} if proved else {"fewest_proved": False})
    return Encoding(cnf.variables, cnf.clauses, terms, legend, refined, tuple(notes))


def _check_size(constraints: Constraints) -> None:
    """A transition takes a clause for each gene that each slot might hold, and two if its cell is empty."""
    states = np.unique(constraints.problem.data.transitions.before, axis=0)
    readings = len(states) + int((states == MISSING).mean(axis=1).sum())
    if (clauses := readings * sum(s.widest * len(s.pool) for s in constraints.spaces)) > MOST_CLAUSES:
        raise LimitError(
            f"The formula would have about {clauses:,} clauses, and the limit is {MOST_CLAUSES:,}. "
            f"Narrow it with {option('regulators')}, {option('only_prior')} or {option('genes')}."
        )


def _objective(distribution: NetworkDistribution, run: Run) -> tuple[Objective, dict[int, Menu]]:
    constraints = distribution.constraints
    if isinstance(distribution, Uniform):
        return Objective.fewest_then(default_prior(constraints.problem)), {}
    if isinstance(distribution, StatePosterior):
        return distribution.objective, {}
    best = distribution.mode(run.share(Encode.BEST))
    if not (costs := best.objective.surrogate) or best.outcome.network is None:
        return best.objective, {}
    menus, chosen = {}, best.outcome.network.rules
    for gene, menu in enumerate(costs.cheapest(constraints.genes, MENU_LENGTH, run.share(Encode.CANDIDATES))):
        candidates = sorted({*menu.candidates, Candidate(costs.cost(gene, chosen[gene]), chosen[gene])})
        menus[gene] = Menu(candidates, None)
    return best.objective, menus


def _legend(formulation: Formulation) -> dict[str, Any]:
    """A slot that is a whole pool's gene is true where the table depends on it."""
    data = formulation.constraints.problem.data
    rules: dict[str, Any] = {
        data.genes[gene]: {
            "slots": [{data.genes[source]: choice for source, choice in slot.items()} for slot in rule.slots],
            "table": rule.table,
        }
        for gene, rule in formulation.slots.items()
    }
    for gene, menu in formulation.listed.items():
        offered = zip(menu.choices, formulation.menus[gene].candidates, strict=True)
        rules[data.genes[gene]] = {
            "choices": [
                {
                    "variable": choice,
                    "regulators": [data.genes[s] for s in rule.regulators],
                    "table": rule_json(rule, data.genes)["table"],
                }
                for choice, (_, rule) in offered
            ]
        }
    rules |= {data.genes[g]: {"kept": rule_json(rule, data.genes)} for g, rule in formulation.given.items()}
    cells = [
        {"series": series.name, "time": time, "gene": gene, "variable": literal}
        for series, states in zip(data.series, formulation.cells, strict=True)
        for time, state in zip(series.times, states, strict=True)
        for gene, literal in zip(data.genes, state, strict=True)
        if literal > TRUE
    ]
    misses = {data.genes[g]: [each for each in own if each != FALSE] for g, own in formulation.misses.items()}
    states = {name: dict(zip(data.genes, own, strict=True)) for name, own in formulation.named.items()}
    legend = {"true": TRUE, "rules": rules, "empty_cells": cells, "mismatches": misses}
    return legend | ({"states": states} if states else {})
