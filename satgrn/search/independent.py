"""Each gene's cheapest rule on its own: the whole answer, unless something couples the genes."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from satgrn.candidates.costs import Candidate, CandidateList
from satgrn.candidates.row_costs import RowCosts, lists_of
from satgrn.candidates.scan.exhaustive import exhaustive_search
from satgrn.candidates.tables import tabulable
from satgrn.constraints.system import Constraints
from satgrn.inference.checking import network_of
from satgrn.runtime.run import Run
from satgrn.search.objective import FEWEST, Objective, Outcome
from satgrn.text import duration
from satgrn_encodings.backend import UndecidedError


def room_for_ties(genes: int) -> int:
    """Regulator sets a gene that are kept for the count and the support."""
    return max(5000, 2_000_000 // genes)


def floor_of(listed: CandidateList) -> int:
    """No rule of the gene costs less."""
    return min(
        (each for each in (listed.floor, *(c.cost for c in listed.candidates[:1])) if each is not None),
        default=0,
    )


def gene_by_gene(
    constraints: Constraints, objective: Objective, run: Run, keep_ties: bool = False, encode: bool = True
) -> Outcome:
    """The network is not yet checked, and --max-mismatches is not applied.

    Without `encode`, a gene whose rules the kernel cannot all reach keeps the best of those that it can.
    """
    if objective.frozen:
        return _outcome(constraints, objective.frozen.cheapest(constraints.genes, 1, run), "kernel")
    costs = objective.row_costs(constraints, constraints.evidence)
    if run.solver == "auto":
        found = exhaustive_search(
            costs.targets, 1, run, room=room_for_ties(len(costs.targets)) if keep_ties else 0
        )
        lists, solver = lists_of(costs.targets, found), "kernel"
        if encoded := [gene for gene, space in enumerate(constraints.spaces) if not tabulable(space)]:
            solver = "sat"
    else:
        # The kernel supplies only a rule to fall back on: a constant, or one of the required regulators.
        found = exhaustive_search(
            costs.targets, 1, replace(run, progress=None, scheduler=None, time_limit=1e-9)
        )
        lists, solver = [CandidateList(each.candidates, 0) for each in found.shortlists], run.solver
        encoded = list(constraints.genes)
    _improve(constraints, costs, lists, encoded if encode else [], run)
    outcome = _outcome(constraints, lists, solver)
    if objective.rule_prior is None:
        fewest = sum(floor_of(listed) // costs.price for listed in lists)
        outcome = replace(
            outcome, cost=objective.price * (outcome.cost // costs.price), bound=objective.price * fewest
        )
        outcome = replace(
            outcome, finished=outcome.finished or bool(outcome.network and outcome.cost == outcome.bound)
        )
    if run.solver == "auto" and not outcome.finished and not found.finished:
        outcome = replace(
            outcome, notes=(f"The proof would take about {duration(found.seconds_left)} more.",)
        )
    return replace(outcome, scan=found if run.solver == "auto" and keep_ties else None)


def has_rules(constraints: Constraints, run: Run) -> bool:
    """False if it is proved that some gene has no allowed rule that keeps the steady states."""
    if not len(constraints.fixed_rows.inputs) and not any(space.required for space in constraints.spaces):
        return True
    lists = FEWEST.row_costs(constraints, constraints.fixed_rows).cheapest(constraints.genes, 1, run)
    return all(listed.candidates or listed.floor is not None for listed in lists)


def _outcome(constraints: Constraints, lists: Sequence[CandidateList], solver: str) -> Outcome:
    bound = sum(map(floor_of, lists))
    if not all(listed.candidates for listed in lists):
        return Outcome(
            any(not listed.candidates and listed.floor is None for listed in lists), solver, bound=bound
        )
    cost = sum(listed.candidates[0].cost for listed in lists)
    network = network_of(constraints, [listed.candidates[0].rule for listed in lists])
    return Outcome(cost == bound, solver, network, cost=cost, bound=bound)


def _improve(
    constraints: Constraints, costs: RowCosts, lists: list[CandidateList], genes: list[int], run: Run
) -> None:
    """Solve these genes' encodings. The first pass shares the time out, so that no gene starves."""
    for first_pass in (True, False):
        unfinished = []
        for done, gene in enumerate(genes):
            run.report("Solving gene by gene", done, len(genes))
            share = min(1, 2 / (len(genes) - done)) if first_pass else 1
            lists[gene], finished = _encoded(constraints, costs, gene, lists[gene], run.share(share))
            if finished and not lists[gene].candidates:
                return
            unfinished += [] if finished else [gene]
        genes = unfinished


def _encoded(
    constraints: Constraints, costs: RowCosts, gene: int, listed: CandidateList, run: Run
) -> tuple[CandidateList, bool]:
    from satgrn.search.formulation import Formulation

    with suppress(UndecidedError):
        formulation = Formulation(constraints, [gene], run)
        objective = formulation.objective(Objective(costs.price, costs.rule_prior))
        below = listed.candidates[0].cost + 1 if listed.candidates else None
        model, bound, finished = formulation.solver().minimise(objective, lambda _: True, below)
        if model is None:
            return CandidateList(
                listed.candidates, None if finished else max(bound, listed.floor or 0)
            ), finished
        rule = formulation.decode(model)[gene]
        return CandidateList([Candidate(costs.cost(gene, rule), rule)], bound), finished
    return listed, False
