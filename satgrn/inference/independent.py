"""Each gene's cheapest rule on its own: the whole answer, unless something couples the genes."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from satgrn.candidates.costs import Candidate, Menu
from satgrn.candidates.row_costs import RowCosts, menus_of
from satgrn.candidates.survey import survey
from satgrn.candidates.tables import tabulable
from satgrn.inference.checking import network_of
from satgrn.inference.constraints import Constraints
from satgrn.inference.goal import FEWEST, Goal, Outcome
from satgrn.runtime.run import Run
from satgrn.text import duration
from satgrn_encodings.backend import UndecidedError


def room_for_ties(genes: int) -> int:
    """Regulator sets a gene that are kept for the count and the support."""
    return max(5000, 2_000_000 // genes)


def floor_of(menu: Menu) -> int:
    """No rule of the gene costs less."""
    return min(
        (each for each in (menu.floor, *(c.cost for c in menu.candidates[:1])) if each is not None), default=0
    )


def gene_by_gene(
    constraints: Constraints, goal: Goal, run: Run, keep_ties: bool = False, encode: bool = True
) -> Outcome:
    """The network is not yet checked, and --max-mismatches is not applied.

    Without `encode`, a gene whose rules the kernel cannot all reach keeps the best of those that it can.
    """
    if goal.frozen:
        return _outcome(constraints, goal.frozen.menus(constraints.genes, 1, run), "kernel")
    costs = goal.row_costs(constraints, constraints.evidence)
    if run.solver == "auto":
        found = survey(costs.targets, 1, run, room=room_for_ties(len(costs.targets)) if keep_ties else 0)
        menus, solver = menus_of(costs.targets, found), "kernel"
        if encoded := [gene for gene, space in enumerate(constraints.spaces) if not tabulable(space)]:
            solver = "sat"
    else:
        # The kernel supplies only a rule to fall back on: a constant, or one of the required regulators.
        found = survey(costs.targets, 1, replace(run, progress=None, scheduler=None, time_limit=1e-9))
        menus, solver = [Menu(each.candidates, 0) for each in found.shortlists], run.solver
        encoded = list(constraints.genes)
    _improve(constraints, costs, menus, encoded if encode else [], run)
    outcome = _outcome(constraints, menus, solver)
    if goal.plausibility is None:
        fewest = sum(floor_of(menu) // costs.price for menu in menus)
        outcome = replace(outcome, cost=goal.price * (outcome.cost // costs.price), bound=goal.price * fewest)
        outcome = replace(
            outcome, finished=outcome.finished or bool(outcome.network and outcome.cost == outcome.bound)
        )
    if run.solver == "auto" and not outcome.finished and not found.finished:
        outcome = replace(
            outcome, notes=(f"The proof would take about {duration(found.seconds_left)} more.",)
        )
    return replace(outcome, survey=found if run.solver == "auto" and keep_ties else None)


def has_rules(constraints: Constraints, run: Run) -> bool:
    """False if it is proved that some gene has no allowed rule that keeps the steady states."""
    if not len(constraints.pins.inputs) and not any(space.required for space in constraints.spaces):
        return True
    menus = FEWEST.row_costs(constraints, constraints.pins).menus(constraints.genes, 1, run)
    return all(menu.candidates or menu.floor is not None for menu in menus)


def _outcome(constraints: Constraints, menus: Sequence[Menu], solver: str) -> Outcome:
    bound = sum(map(floor_of, menus))
    if not all(menu.candidates for menu in menus):
        return Outcome(any(not menu.candidates and menu.floor is None for menu in menus), solver, bound=bound)
    cost = sum(menu.candidates[0].cost for menu in menus)
    network = network_of(constraints, [menu.candidates[0].rule for menu in menus])
    return Outcome(cost == bound, solver, network, cost=cost, bound=bound)


def _improve(
    constraints: Constraints, costs: RowCosts, menus: list[Menu], genes: list[int], run: Run
) -> None:
    """Solve these genes' encodings. The first pass shares the time out, so that no gene starves."""
    for first_pass in (True, False):
        unfinished = []
        for done, gene in enumerate(genes):
            run.report("Solving gene by gene", done, len(genes))
            share = min(1, 2 / (len(genes) - done)) if first_pass else 1
            menus[gene], finished = _encoded(constraints, costs, gene, menus[gene], run.share(share))
            if finished and not menus[gene].candidates:
                return
            unfinished += [] if finished else [gene]
        genes = unfinished


def _encoded(constraints: Constraints, costs: RowCosts, gene: int, menu: Menu, run: Run) -> tuple[Menu, bool]:
    from satgrn.inference.formulation import Formulation

    with suppress(UndecidedError):
        formulation = Formulation(constraints, [gene], run)
        objective = formulation.objective(Goal(costs.price, costs.plausibility))
        below = menu.candidates[0].cost + 1 if menu.candidates else None
        model, bound, finished = formulation.solver().minimise(objective, lambda _: True, below)
        if model is None:
            return Menu(menu.candidates, None if finished else max(bound, menu.floor or 0)), finished
        rule = formulation.decode(model)[gene]
        return Menu([Candidate(costs.cost(gene, rule), rule)], bound), finished
    return menu, False
