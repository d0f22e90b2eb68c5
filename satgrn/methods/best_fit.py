"""Best fit: for each gene, the regulators whose majority table has the fewest mismatches."""

from satgrn.candidates.plausibility import Plausibility
from satgrn.candidates.row_costs import RowCosts
from satgrn.candidates.space import rule_spaces
from satgrn.methods.pairs import Choice, Pairs
from satgrn.model import Problem
from satgrn.runtime.run import Run


def best_fit(pairs: Pairs, run: Run, *, k: int = 3) -> Choice:
    """Among equally good sets, the smallest, then the first in the order of the genes."""
    menus = mismatches_first(pairs, k).menus(range(pairs.genes), 1, run)
    chosen = [menu.candidates[0].rule.regulators for menu in menus]
    finished = all(menu.floor is None or menu.floor >= menu.candidates[0].cost for menu in menus)
    return Choice(
        chosen,
        [pairs.majority(gene, sources) for gene, sources in enumerate(chosen)],
        proved=finished,
        notes=() if finished else ("best-fit did not score every set. These are the best so far.",),
    )


def mismatches_first(pairs: Pairs, k: int) -> RowCosts:
    """Costs under which one mismatch outweighs all of a rule's regulators."""
    spaces = rule_spaces(Problem(pairs.data, k=k))
    return RowCosts(pairs.evidence, spaces, min(k, pairs.genes) + 1, Plausibility.flat(pairs.genes, k))
