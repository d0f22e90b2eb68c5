"""From a formula to a rule over its real regulators."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

import numpy as np

from satgrn.errors import LimitError
from satgrn.model import AnyRule, Formula, Rule, Sign, WideRule
from satgrn.model.formula import FALSE, joined, literal, negation

if TYPE_CHECKING:
    from satgrn_encodings.cnf import Cnf

WIDEST_TABLE = 10
WIDEST_LISTED = 16
MOST_GATES = 2_000_000
MOST_CONFLICTS = 50_000
BY_MOVES: dict[tuple[bool, bool], Sign] = {(True, False): "+", (False, True): "-", (True, True): "±"}


def rule_of(formula: Formula, where: str) -> AnyRule:
    """A table if at most WIDEST_TABLE genes matter. Otherwise the formula, less the genes that do not."""
    uses = Counter(_literals(formula, True))
    genes = sorted({gene for gene, _ in uses})
    if len(genes) <= WIDEST_TABLE:
        return Rule.reduced(genes, "".join(np.where(_outputs(formula, genes), "1", "0").ravel()))
    signs: dict[int, Sign | None]
    if uses.total() == len(genes):
        signs = {gene: "+" if rising else "-" for gene, rising in uses}
    elif len(genes) <= WIDEST_LISTED:
        outputs = _outputs(formula, genes).astype(np.int8)
        moves = (np.diff(outputs, axis=at) for at in range(len(genes)))
        signs = {
            gene: BY_MOVES.get((move.max() > 0, move.min() < 0))
            for gene, move in zip(genes, moves, strict=True)
        }
    else:
        signs = _proved_signs(formula, genes, uses.total(), where)
    real = {gene: sign for gene in genes if (sign := signs[gene])}
    if len(real) < len(genes):
        return rule_of(
            _substituted(formula, {gene: literal(gene) if gene in real else FALSE for gene in genes}), where
        )
    return WideRule(tuple(real), tuple(real.values()), formula)


def _literals(formula: Formula, rising: bool) -> Iterator[tuple[int, bool]]:
    if formula.op == "gene":
        yield formula.gene, rising
    for operand in formula.operands:
        yield from _literals(operand, rising != (formula.op == "not"))


def _substituted(formula: Formula, genes: Mapping[int, Formula]) -> Formula:
    if formula.op == "gene":
        return genes[formula.gene]
    operands = [_substituted(operand, genes) for operand in formula.operands]
    return negation(operands[0]) if formula.op == "not" else joined(formula.op, operands)


def _outputs(formula: Formula, genes: list[int]) -> np.ndarray:
    """The truth table, with one axis a gene."""
    shape = (2,) * len(genes)
    states = np.moveaxis(np.indices(shape, dtype=np.int8), 0, -1)
    return _substituted(formula, {gene: literal(at) for at, gene in enumerate(genes)}).evaluate(states)


def _proved_signs(formula: Formula, genes: list[int], size: int, where: str) -> dict[int, Sign | None]:
    """Asks a SAT solver, for each gene, whether the output can rise with it and whether it can fall."""
    from satgrn_encodings.backend import UndecidedError
    from satgrn_encodings.cnf import Cnf, constant
    from satgrn_encodings.sat import SatSolver

    refusal = LimitError(
        f"{where}: the rule is too intricate to find its signs. Split it with a helper gene."
    )
    if size * len(genes) > MOST_GATES:
        raise refusal
    signs = {}
    for gene in genes:
        cnf = Cnf()
        inputs = {each: cnf.new() for each in genes}
        off, on = (_gate(formula, cnf, inputs | {gene: constant(value)}) for value in (False, True))
        solver = SatSolver(cnf)
        try:
            rises, falls = (
                solver.solve(pair, MOST_CONFLICTS) is not None for pair in ([-off, on], [off, -on])
            )
        except UndecidedError:
            raise refusal from None
        signs[gene] = BY_MOVES.get((rises, falls))
    return signs


def _gate(formula: Formula, cnf: "Cnf", inputs: Mapping[int, int]) -> int:
    if formula.op == "gene":
        return inputs[formula.gene]
    parts = [_gate(operand, cnf, inputs) for operand in formula.operands]
    return (
        -parts[0] if formula.op == "not" else cnf.all_of(parts) if formula.op == "and" else cnf.any_of(parts)
    )
