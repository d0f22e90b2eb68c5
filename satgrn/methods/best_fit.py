"""Best fit: for each gene, the regulators whose majority table has the fewest mismatches."""

from satgrn.candidates.row_costs import RowCosts
from satgrn.candidates.rule_prior import RulePrior
from satgrn.candidates.space import free_space
from satgrn.methods.pairs import Choice, Pairs
from satgrn.problem import Problem
from satgrn.runtime.run import Run


def best_fit(pairs: Pairs, run: Run, *, k: int = 3) -> Choice:
    """Among equally good sets, the smallest, then the first in the order of the genes."""
    lists = mismatches_first(pairs, k).cheapest(range(pairs.genes), 1, run)
    chosen = [listed.candidates[0].rule.regulators for listed in lists]
    finished = all(listed.floor is None or listed.floor >= listed.candidates[0].cost for listed in lists)
    return Choice(
        chosen,
        [pairs.majority(gene, sources) for gene, sources in enumerate(chosen)],
        proved=finished,
        notes=() if finished else ("best-fit did not score every set. These are the best so far.",),
    )


def mismatches_first(pairs: Pairs, k: int) -> RowCosts:
    """Costs under which one mismatch outweighs all of a rule's regulators."""
    spaces = [free_space(Problem(pairs.data, k=k))] * pairs.genes
    return RowCosts(pairs.evidence, spaces, min(k, pairs.genes) + 1, RulePrior.flat(pairs.genes, k))
