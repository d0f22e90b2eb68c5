"""Rule classes, signs and implausibility, on a truth table."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache

from satgrn_encodings.cnf import FALSE, TRUE, CostTerms
from satgrn_encodings.truth_table import TruthTable


def unate(rule: TruthTable) -> int:
    """No slot both raises and lowers the output. O(k) clauses."""
    both = (rule.cnf.all_of(moves) for moves in zip(rule.rises, rule.falls, strict=True))
    return -rule.cnf.any_of(both)


def nested(rule: TruthTable, width: int) -> int:
    """The table over the first `width` slots is nested canalizing. O(width 3^width) clauses.

    A table is so if it is constant, or if one value of a slot makes it constant and the other
    value leaves a nested table.
    """
    cnf = rule.cnf

    @cache
    def is_nested(table: tuple[int, ...]) -> int:
        if len(table) <= 2:
            return TRUE
        ways = []
        for bit in range(len(table).bit_length() - 1):
            halves = [tuple(e for row, e in enumerate(table) if row >> bit & 1 == value) for value in (0, 1)]
            for decided, rest in (halves, halves[::-1]):
                flat = cnf.any_of([cnf.all_of(decided), -cnf.any_of(decided)])
                ways.append(cnf.all_of([flat, is_nested(rest)]))
        return cnf.any_of(ways)

    return is_nested(tuple(rule.table[:: 1 << max(0, len(rule.slots) - width)]))


def bind_sign(rule: TruthTable, gene: int, activates: bool) -> None:
    """If the rule reads this gene, it has that sign. k clauses."""
    for slot, wrong in zip(rule.slots, rule.falls if activates else rule.rises, strict=True):
        rule.cnf.add(-slot.get(gene, FALSE), -wrong)


def implausibility(
    rule: TruthTable, shapes: Sequence[Sequence[int]], prices: Callable[[int], tuple[int, int]], widest: int
) -> CostTerms:
    """`shapes[size][nested, unate or other]`, plus each regulator's price for its sign.

    A rule of more than `widest` regulators counts as other, and such a rule pays the higher price.
    """
    cnf, used = rule.cnf, [TRUE, *rule.used, FALSE]
    other = cnf.any_of([-unate(rule), used[min(widest + 1, len(used) - 1)]])
    beyond = [TRUE, cnf.any_of([other, -nested(rule, widest)]), other]
    terms: CostTerms = []
    for size in range(len(used) - 1):
        for form, (cost, cheaper) in enumerate(zip(shapes[size], [0, *shapes[size]], strict=False)):
            terms.append((cost - cheaper, cnf.all_of([used[size], -used[size + 1], beyond[form]])))
    for slot, rises, falls in zip(rule.slots, rule.rises, rule.falls, strict=True):
        paying = defaultdict(list)
        for gene, choice in slot.items():
            plus, minus = prices(gene)
            paying[min(plus, minus)].append(choice)
            if plus != minus:
                dearer = cnf.any_of([other, rises if plus > minus else falls])
                terms.append((abs(plus - minus), cnf.all_of([choice, dearer])))
        # As steps from price to price, so that a solver sees at once what any regulator costs.
        levels = sorted(paying)
        for step, (price, lower) in enumerate(zip(levels, [0, *levels], strict=False)):
            terms.append((price - lower, cnf.any_of(c for level in levels[step:] for c in paying[level])))
    return terms
