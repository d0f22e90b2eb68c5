"""The revision under noise: the posterior given the series, held to the states, statements and demands."""

from dataclasses import replace

import numpy as np

from satgrn.plan import Plan
from satgrn.revision.belief import Belief
from satgrn.revision.conditioning import conditioned
from satgrn.revision.levels import among_measured
from satgrn.revision.perfect import perfect
from satgrn.revision.revising import Revising
from satgrn.revision.rivals import weighed
from satgrn.revision.series import sampled
from satgrn.runtime.budget import Revise
from satgrn.runtime.run import Run
from satgrn.text import option, some


def likeliest(constraints: Revising, plan: Plan, run: Run) -> Belief:
    """Find the likeliest revision, in the way that the plan names."""
    way = plan.revision
    if way == "measured":
        return conditioned(constraints.without_samples(), _on_measured(constraints, run), run)
    if plan.rests_are_levels:
        constraints = constraints.without_samples()
    if way == "solver":
        return weighed(constraints, run)
    series = constraints.relaxed()
    belief = None
    if way == "perfect" and series.independent and all(series.spaces[gene].old for gene in series.old):
        belief = perfect(series, run.share(Revise.CLEAN))
    if belief is None:
        share = Revise.CHAINS if constraints.independent else Revise.CHAINS_IF_COUPLED
        belief = sampled(series, run.share(share))
    return conditioned(constraints, belief, run)


def _on_measured(constraints: Revising, run: Run) -> Belief:
    """Revise the genes that have levels. Binary states would misread those, and blame sound rules."""
    smaller, untested = among_measured(constraints)
    belief = sampled(smaller, run.share(Revise.CHAINS_IF_COUPLED))
    assert belief.outcome.network and belief.draws
    network = constraints.revised({gene: belief.outcome.network.rules[gene] for gene in smaller.old})
    notes = belief.notes
    if untested:
        names = some([constraints.problem.genes[gene] for gene in untested])
        notes += (
            f"Levels cannot test the rules of unmeasured genes, or those that read one: {names}. "
            f"{option('update', 'async')} tests them on the binary states, which is less safe.",
        )
    rates = belief.update_rates
    if rates is not None:
        # An unmeasured gene is taken to be as quick as the middle one of the others.
        rates = np.pad(rates, ((0, 0), (0, len(network.genes) - rates.shape[1])), "median")
    rules = constraints.model.rules
    return replace(
        belief,
        outcome=replace(belief.outcome, network=network),
        draws=replace(belief.draws, model=rules),
        notes=notes,
        unexplained=[gene for gene in belief.unexplained if smaller.model.rules[gene] == rules.get(gene)],
        update_rates=rates,
    )
