"""Simulates many one-rule variants of a network at once, and says how far each is from a demand."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np

from satgrn.constraints.counterexamples import Demand
from satgrn.dynamics.subcubes import implicants
from satgrn.model import MISSING, AnyRule, Ints, Rule, States
from satgrn.model.tables import cover
from satgrn.runtime.bits import ALL, Words, pack
from satgrn.runtime.jit import compiled
from satgrn.runtime.simd import WIDTH, load, store

WORDS = 2
STARTS = 64 * WORDS
VARIANTS = WIDTH // WORDS
MOST_STEPS = 64
LONGEST_PERIOD = 12
END_OF_TERM, END_OF_RULE = -1, -2


def violation_scores(
    rules: Sequence[AnyRule],
    moves: Sequence[tuple[int, AnyRule]],
    starts: States,
    demand: Demand,
    steps: int = MOST_STEPS,
) -> Ints:
    """For each move, how much the runs from the STARTS `starts` break the demand. It is 0 if none does.

    Under `single`, all must end where the first does.
    """
    padded = [*moves, *[moves[0]] * (-len(moves) % VARIANTS)]
    job = _program(rules), np.array([gene for gene, _ in padded]), _program([rule for _, rule in padded])
    state = _advance(np.repeat(pack(starts.T)[:, None], len(padded), axis=1), steps, *job)
    later = _advance(state, 1, *job)
    wrong = state ^ later
    for _ in range(1, min(demand.longest or 1, LONGEST_PERIOD)):
        later = _advance(later, 1, *job)
        wrong &= np.bitwise_or.reduce(state ^ later)
    if demand.single:
        wrong |= state ^ (state[..., :1] & np.uint64(1)) * ALL
    score = _size(wrong)
    if demand.observed is not None and len(demand.observed):
        rows = demand.observed[..., None, None]
        differences = [(state ^ (row == 1) * ALL) & (row != MISSING) * ALL for row in rows]
        unmatched = np.bitwise_and.reduce([np.bitwise_or.reduce(each) for each in differences])
        score += np.min([_size(each & unmatched) for each in differences], axis=0)
    return score[: len(moves)]


def _size(wrong: Words) -> Ints:
    """`wrong` is gene x variant x word, with a bit for each start.

    A wrong run counts in itself, since stilling the genes that only follow a cycle does not end it.
    """
    values = np.bitwise_count(wrong).sum(axis=0, dtype=np.int64)
    runs = np.bitwise_count(np.bitwise_or.reduce(wrong)).astype(np.int64)
    size: Ints = (values + runs * (1 + len(wrong) // 8)).sum(axis=1)
    return size


def _program(rules: Sequence[AnyRule]) -> Ints:
    return np.fromiter(chain.from_iterable(map(_terms, rules)), dtype=np.int64)


@lru_cache(maxsize=1 << 17)
def _terms(rule: AnyRule) -> tuple[int, ...]:
    """The rule as an OR of ANDs. A literal is twice its gene, plus the value that it asks for."""
    if isinstance(rule, Rule):
        cubes = [[(rule.regulators[at], value) for at, value in cube] for cube in cover(rule.table, True)]
    else:
        cubes = implicants(rule, True)
    terms = ([2 * gene + value for gene, value in cube] for cube in cubes)
    return (*(code for term in terms for code in (*term, END_OF_TERM)), END_OF_RULE)


@compiled
def _advance(start: Any, steps: int, shared: Any, changed: Any, own: Any) -> Any:
    genes, blocks = start.shape[0], start.shape[1] // VARIANTS
    end, nothing = np.empty_like(start), load(np.zeros(WIDTH, np.uint64), 0)
    state, later = np.empty((genes, WIDTH), np.uint64), np.empty((genes, WIDTH), np.uint64)
    first = 0
    for block in range(blocks):
        for gene in range(genes):
            store(state, gene, load(start, gene * blocks + block))
        last = first
        for _ in range(steps):
            gene, output, term = 0, nothing, ~nothing
            for code in shared:
                if code >= 0:
                    term = term & (load(state, code >> 1) if code & 1 else ~load(state, code >> 1))
                elif code == END_OF_TERM:
                    output, term = output | term, ~nothing
                else:
                    store(later, gene, output)
                    gene, output = gene + 1, nothing
            last = _overrule(state, later, changed[block * VARIANTS :], own, first)
            state, later = later, state
        first = last
        for gene in range(genes):
            store(end, gene * blocks + block, load(state, gene))
    return end


@compiled
def _overrule(state: Any, later: Any, changed: Any, own: Any, first: int) -> int:
    """Update each variant's changed gene by its own rule. Returns where the next block's rules begin."""
    at = first
    for word in range(WIDTH):
        first = at if word % WORDS == 0 else first
        at, output, term = first, np.uint64(0), ALL
        while own[at] != END_OF_RULE:
            if own[at] == END_OF_TERM:
                output, term = output | term, ALL
            else:
                term &= state[own[at] >> 1, word] if own[at] & 1 else ~state[own[at] >> 1, word]
            at += 1
        later[changed[word // WORDS], word] = output
        at += 1
    return at
