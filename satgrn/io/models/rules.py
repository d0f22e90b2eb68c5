"""From a formula to a rule over its real regulators."""

from collections import Counter
from collections.abc import Mapping
from functools import reduce
from operator import and_, or_
from typing import TYPE_CHECKING

from satgrn.errors import LimitError
from satgrn.model import AnyRule, Formula, Rule, Sign, WideRule
from satgrn.model.formula import FALSE, literal

if TYPE_CHECKING:
    from satgrn_encodings.cnf import Cnf

WIDEST_TABLE = 10
WIDEST_LISTED = 22
MOST_BIT_OPERATIONS = 1 << 38
MOST_GATES = 30_000_000
MOST_CONFLICTS = 50_000
BY_MOVES: dict[tuple[bool, bool], Sign] = {(True, False): "+", (False, True): "-", (True, True): "±"}


def rule_of(formula: Formula, where: str) -> AnyRule:
    """A table if at most WIDEST_TABLE genes matter. Otherwise the formula, less the genes that do not."""
    uses = Counter(formula.literals())
    genes = sorted({gene for gene, _ in uses})
    if len(genes) <= WIDEST_TABLE:
        outputs = _truth_table(formula, _columns(genes))
        return Rule.reduced(genes, f"{outputs:0{1 << len(genes)}b}"[::-1])
    signs: dict[int, Sign | None]
    if uses.total() == len(genes):
        signs = {gene: "+" if rising else "-" for gene, rising in uses}
    elif len(genes) <= WIDEST_LISTED and uses.total() << len(genes) <= MOST_BIT_OPERATIONS:
        signs = _listed_signs(formula, genes)
    else:
        signs = _proved_signs(formula, uses, where)
    real = {gene: sign for gene in genes if (sign := signs[gene])}
    if len(real) < len(genes):
        return rule_of(formula.substituted(lambda gene: literal(gene) if gene in real else FALSE), where)
    return WideRule(tuple(real), tuple(real.values()), formula)


def _columns(genes: list[int]) -> dict[int, int]:
    """Each gene's column of the truth table, as an integer with a bit a row."""
    columns: dict[int, int] = {}
    for at, gene in enumerate(reversed(genes)):
        columns = {each: column | column << (1 << at) for each, column in columns.items()}
        columns[gene] = ((1 << (1 << at)) - 1) << (1 << at)
    return columns


def _truth_table(formula: Formula, columns: Mapping[int, int]) -> int:
    every = (1 << (1 << len(columns))) - 1
    negated = {gene: every ^ column for gene, column in columns.items()}

    def value(part: Formula) -> int:
        if part.op == "gene":
            return columns[part.gene]
        if part.op == "not":
            return negated.get(part.operands[0].gene) or every ^ value(part.operands[0])
        return (
            reduce(and_, map(value, part.operands), every)
            if part.op == "and"
            else reduce(or_, map(value, part.operands), 0)
        )

    return value(formula)


def _listed_signs(formula: Formula, genes: list[int]) -> dict[int, Sign | None]:
    columns = _columns(genes)
    outputs, signs = _truth_table(formula, columns), {}
    for at, (gene, column) in enumerate(columns.items()):
        on, off = outputs & column, (outputs << (1 << at)) & column
        signs[gene] = BY_MOVES.get((on & ~off != 0, off & ~on != 0))
    return signs


def _proved_signs(formula: Formula, uses: Counter[tuple[int, bool]], where: str) -> dict[int, Sign | None]:
    """Asks a SAT solver, for each gene, whether the output can rise with it and whether it can fall.

    Two copies of the formula read the same inputs, except that one gene is flipped in the second.
    """
    from satgrn_encodings.backend import UndecidedError
    from satgrn_encodings.cnf import Cnf, signed
    from satgrn_encodings.sat import SatSolver

    refusal = LimitError(
        f"{where}: the rule is too intricate to find its signs. Split it with a helper gene."
    )
    cnf = Cnf()
    inputs = {gene: cnf.new() for gene in sorted({gene for gene, _ in uses})}
    if uses.total() * len(inputs) > MOST_GATES:
        raise refusal
    flips = {gene: cnf.new() for gene in inputs}
    cnf.ladder(list(flips.values()))
    flipped = {gene: cnf.differ(inputs[gene], flip) for gene, flip in flips.items()}
    rises = [-_gate(formula, cnf, inputs), _gate(formula, cnf, flipped)]
    solver = SatSolver(cnf)

    def moves(gene: int, rising: bool) -> bool:
        question = [flips[gene], signed(inputs[gene], not rising), *rises]
        return (gene, rising) in uses and solver.solve(question, MOST_CONFLICTS) is not None

    try:
        return {gene: BY_MOVES.get((moves(gene, True), moves(gene, False))) for gene in inputs}
    except UndecidedError:
        raise refusal from None


def _gate(formula: Formula, cnf: "Cnf", inputs: Mapping[int, int]) -> int:
    if formula.op == "gene":
        return inputs[formula.gene]
    parts = [_gate(operand, cnf, inputs) for operand in formula.operands]
    return (
        -parts[0] if formula.op == "not" else cnf.all_of(parts) if formula.op == "and" else cnf.any_of(parts)
    )
