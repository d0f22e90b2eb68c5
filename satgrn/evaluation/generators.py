"""Seeded random networks, series from them, and priors that are partly wrong."""

from typing import Literal

import numpy as np

from satgrn.errors import InputError, LimitError, check_choice, check_range
from satgrn.model import (
    MISSING,
    AnyRule,
    Dataset,
    Network,
    Prior,
    PriorEdge,
    Rule,
    Series,
    Sign,
    WideRule,
    tables,
)
from satgrn.model.formula import joined, literal
from satgrn.problem import MAX_K
from satgrn.result import Result, network_of
from satgrn.text import option

Kind = Literal["fixed-k", "barabasi-albert", "canalizing"]

MAX_GENES = 100_000
MAX_CELLS = 50_000_000
SEED_GENES = 5
"""The size of the ring that a Barabasi-Albert network grows from."""
LONGEST_AND_OR = 16


def random_network(genes: int, k: int = 2, kind: Kind = "fixed-k", seed: int = 0) -> Network:
    """A network on genes G1, G2, ... with `k` x `genes` edges.

    `fixed-k` gives each gene k regulators and any table that depends on them all; `canalizing`
    gives it a nested canalizing one. `barabasi-albert` is scale-free, with an AND or an OR of
    each gene's regulators, and k = 2 on average.
    """
    check_choice("kind", kind, Kind)
    if genes > MAX_GENES:
        raise LimitError(f"A random network has at most {MAX_GENES:,} genes.")
    rng = _stream(seed, 0)
    if kind == "barabasi-albert":
        if genes < SEED_GENES or k != 2:
            raise InputError(
                f"A barabasi-albert network needs {SEED_GENES} genes or more, and {option('k', 2)}."
            )
        rules = [_and_or(regulators, rng) for regulators in _scale_free_wiring(genes, rng)]
    else:
        check_range("genes", genes, 1)
        check_range("k", k, 0, min(genes, MAX_K))
        draw = _nested_table if kind == "canalizing" else _any_table
        wiring = [rng.choice(genes, k, replace=False).tolist() for _ in range(genes)]
        rules = [Rule.reduced(regulators, draw(k, rng)) for regulators in wiring]
    return Network(tuple(f"G{gene + 1}" for gene in range(genes)), tuple(rules))


def random_series(
    network: Network | Result,
    count: int = 5,
    length: int = 10,
    noise: float = 0,
    empty: float = 0,
    seed: int = 0,
) -> Dataset:
    """Simulate binary time series.

    There are `count` synchronous series of `length` states, each from a random state. Each reading is
    then flipped with chance `noise` and left empty with chance `empty`. Neither changes the true states,
    which depend on the seed alone.
    """
    network = network_of(network)
    check_range("count", count, 1, flag="--series")
    check_range("length", length, 2)
    check_range("noise", noise, 0, 0.5)
    check_range("empty", empty, 0, 0.999)
    if count * length * len(network.genes) > MAX_CELLS:
        raise LimitError(f"Genes x series x length is at most {MAX_CELLS:,}.")
    rng = _stream(seed, 1)
    path = [rng.integers(0, 2, (count, len(network.genes)), dtype=np.int8)]
    while len(path) < length:
        path.append(network.step(path[-1]))
    states = np.stack(path, axis=1)
    states ^= rng.random(states.shape) < noise
    states[rng.random(states.shape) < empty] = MISSING
    return Dataset(network.genes, tuple(Series(each, f"s{at + 1}") for at, each in enumerate(states)))


def imperfect_prior(
    network: Network | Result, recall: float = 0.7, precision: float = 0.7, seed: int = 0
) -> Prior:
    """Make a prior that is partly wrong, for tests.

    It lists a share `recall` of the true edges, which make up a share `precision` of the list.
    False edges have random signs, and the order does not give them away.
    """
    network = network_of(network)
    check_range("recall", recall, 0, 1, "--prior-recall")
    check_range("precision", precision, 1e-9, 1, "--prior-precision")
    rng, genes = _stream(seed, 2), len(network.genes)
    true = {
        source * genes + target: sign
        for target, rule in enumerate(network.rules)
        for source, sign in zip(rule.regulators, rule.signs, strict=True)
    }
    kept = rng.permutation(list(true))[: round(recall * len(true))].tolist()
    wanted, absent = round(len(kept) * (1 / precision - 1)), genes**2 - len(true)
    if wanted > absent:
        raise InputError(f"A precision of {precision} needs {wanted:,} false edges; {absent:,} exist.")
    drawn = rng.choice(genes**2, wanted + len(true), replace=False).tolist()
    false = [pair for pair in drawn if pair not in true][:wanted]
    signs = {pair: true[pair] for pair in kept}
    for pair in false:
        signs[pair] = "+" if rng.random() < 0.5 else "-"
    return Prior(
        tuple(
            PriorEdge(
                network.genes[pair // genes], network.genes[pair % genes], None if sign == "±" else sign
            )
            for pair, sign in sorted(signs.items())
        )
    )


def _stream(seed: int, purpose: int) -> np.random.Generator:
    """One seed serves the network, its series and its prior without tying them together."""
    check_range("seed", seed, 0)
    return np.random.default_rng([seed, purpose])


def _any_table(k: int, rng: np.random.Generator) -> str:
    while True:
        table = "".join(map(str, rng.integers(0, 2, 1 << k)))
        if None not in tables.signs(table):
            return table


def _nested_table(k: int, rng: np.random.Generator) -> str:
    """Built from the last regulator outwards: each new one has a value that decides the output."""
    table = str(rng.integers(2))
    for depth in range(k):
        output = str(rng.integers(2)) if depth else "10"[int(table)]
        decided = output * len(table)
        table = decided + table if rng.integers(2) else table + decided
    return table


def _scale_free_wiring(genes: int, rng: np.random.Generator) -> list[list[int]]:
    """Each new gene gets one regulator and one target, drawn in proportion to their degrees."""
    wiring = [[(gene - back) % SEED_GENES for back in (1, 2)] for gene in range(SEED_GENES)]
    ends = list(range(SEED_GENES)) * 4
    for gene in range(SEED_GENES, genes):
        source = target = ends[rng.integers(len(ends))]
        while target == source:
            target = ends[rng.integers(len(ends))]
        wiring.append([source])
        wiring[target].append(gene)
        ends += [source, target, gene, gene]
    return wiring


def _and_or(regulators: list[int], rng: np.random.Generator) -> AnyRule:
    genes = tuple(sorted(regulators))
    op: Literal["and", "or"] = "and" if rng.integers(2) else "or"
    if len(genes) > LONGEST_AND_OR:
        rising: tuple[Sign, ...] = ("+",)
        return WideRule(genes, rising * len(genes), joined(op, map(literal, genes)))
    rest = (1 << len(genes)) - 1
    return Rule(genes, "0" * rest + "1" if op == "and" else "0" + "1" * rest)
