"""Each gene's cheapest rule on its own: the whole answer, unless something couples the genes."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from satgrn.candidates.costs import Candidate, CandidateList
from satgrn.candidates.row_costs import RowCosts, lists_of
from satgrn.candidates.scan.exhaustive import exhaustive_search
from satgrn.candidates.tables import tabulable
from satgrn.constraints.system import Constraints
from satgrn.errors import StoppedError
from satgrn.runtime.run import Run
from satgrn.search.formulation import Formulation
from satgrn.search.objective import FEWEST, Objective, Outcome
from satgrn.text import duration
from satgrn_encodings.backend import Incumbent


def room_for_ties(genes: int) -> int:
    """Regulator sets a gene that are kept for the count and the support."""
    return max(5000, 2_000_000 // genes)


def gene_by_gene(
    constraints: Constraints, objective: Objective, run: Run, keep_ties: bool = False, encode: bool = True
) -> Outcome:
    """The network is not yet checked, and the limit on mismatches is not applied.

    Without `encode`, a gene whose rules the kernel cannot all reach keeps the best of those that it can.
    """
    if objective.surrogate:
        return _outcome(constraints, objective.surrogate.cheapest(constraints.genes, 1, run), "kernel")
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
        found = exhaustive_search(costs.targets, 1, replace(run, progress=None, scheduler=None), most_free=0)
        lists, solver = lists_of(costs.targets, found), run.solver
        encoded = [gene for gene in constraints.genes if gene not in constraints.given]
        for gene in encoded:
            lists[gene] = lists[gene]._replace(floor=0)
    _improve(constraints, costs, lists, encoded if encode else [], run)
    outcome = _outcome(constraints, lists, solver)
    if objective.rule_prior is None:
        fewest = sum(listed.bound // costs.price for listed in lists)
        outcome = replace(
            outcome, cost=objective.price * (outcome.cost // costs.price), bound=objective.price * fewest
        )
        outcome = replace(
            outcome, proved=outcome.proved or bool(outcome.network and outcome.cost == outcome.bound)
        )
    if run.solver == "auto" and not outcome.proved and not found.complete:
        outcome = replace(
            outcome, notes=(f"The proof would take about {duration(found.seconds_left)} more.",)
        )
    return replace(outcome, scan=found if run.solver == "auto" and keep_ties else None)


def has_rules(constraints: Constraints, run: Run) -> bool:
    """False if it is proved that some gene has no allowed rule that keeps the fixed rows."""
    if not (
        len(constraints.fixed_rows.inputs) or constraints.given or any(s.required for s in constraints.spaces)
    ):
        return True
    lists = FEWEST.row_costs(constraints, constraints.fixed_rows).cheapest(constraints.genes, 1, run)
    return all(listed.candidates or listed.floor is not None for listed in lists)


def _outcome(constraints: Constraints, lists: Sequence[CandidateList], solver: str) -> Outcome:
    bound = sum(listed.bound for listed in lists)
    if not all(listed.candidates for listed in lists):
        return Outcome(
            any(not listed.candidates and listed.floor is None for listed in lists), solver, bound=bound
        )
    cost = sum(listed.candidates[0].cost for listed in lists)
    network = constraints.network([listed.candidates[0].rule for listed in lists])
    return Outcome(cost == bound, solver, network, cost=cost, bound=bound)


def _improve(
    constraints: Constraints, costs: RowCosts, lists: list[CandidateList], genes: list[int], run: Run
) -> None:
    """Solve these genes' encodings. The first pass shares the time out, so that no gene starves."""
    for first_pass in (True, False):
        unproved = []
        for done, gene in enumerate(genes):
            run.report("Solving gene by gene", done, len(genes))
            share = min(1, 2 / (len(genes) - done)) if first_pass else 1
            lists[gene], proved = _encoded(constraints, costs, gene, lists[gene], run.share(share))
            if proved and not lists[gene].candidates:
                return
            unproved += [] if proved else [gene]
        genes = unproved


def _encoded(
    constraints: Constraints, costs: RowCosts, gene: int, listed: CandidateList, run: Run
) -> tuple[CandidateList, bool]:
    """The gene's best rule so far, and whether that is proved."""
    best, proved = Incumbent(listed.candidates[0].cost + 1 if listed.candidates else None), False
    with suppress(StoppedError):
        formulation = Formulation(constraints, [gene], run)
        terms = formulation.objective(Objective(costs.price, costs.rule_prior))
        formulation.solver().minimise(terms, lambda _: True, best)
        proved = True
    if best.model is None:
        return CandidateList(
            listed.candidates, None if proved else max(best.bound, listed.floor or 0)
        ), proved
    rule = formulation.decode(best.model)[gene]
    return CandidateList([Candidate(costs.cost(gene, rule), rule)], best.bound), proved


def series_floor(constraints: Constraints, run: Run) -> int:
    """No network has fewer mismatches in the transitions."""
    if not len(constraints.counted):
        return 0
    return gene_by_gene(constraints.relaxed(), FEWEST, replace(run, solver="auto"), encode=False).bound
