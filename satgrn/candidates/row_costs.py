"""Costs that add up over a table's rows, which the kernel can search exhaustively."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from satgrn.candidates.costs import Menu
from satgrn.candidates.evidence import Evidence
from satgrn.candidates.plausibility import Plausibility
from satgrn.candidates.space import RuleSpace
from satgrn.candidates.survey import Survey, survey
from satgrn.candidates.tables import tabulable
from satgrn.candidates.target import Target, targets_of
from satgrn.model import Rule
from satgrn.runtime.run import Run


@dataclass(frozen=True, eq=False)
class RowCosts:
    """A rule costs `price` (1 or more) times its error, plus its implausibility."""

    evidence: Evidence
    spaces: Sequence[RuleSpace]
    price: int
    plausibility: Plausibility

    @cached_property
    def targets(self) -> list[Target]:
        return targets_of(self.evidence, self.spaces, self.price, self.plausibility)

    def cost(self, gene: int, rule: Rule) -> int:
        return self.price * self.targets[gene].error(rule) + self.plausibility.cost(gene, rule)

    def menus(self, genes: Sequence[int], length: int, run: Run) -> list[Menu]:
        targets = [self.targets[gene] for gene in genes]
        return menus_of(targets, survey(targets, length, run))


def menus_of(targets: Sequence[Target], found: Survey) -> list[Menu]:
    menus = []
    for target, shortlist in zip(targets, found.shortlists, strict=True):
        floor = shortlist.bar if len(shortlist.candidates) == shortlist.length else None
        menus.append(Menu(shortlist.candidates, floor if found.finished and tabulable(target.space) else 0))
    return menus
