"""Mutual information between genes, from observed frequencies, in bits."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations, islice, takewhile
from math import comb

import numpy as np
from numpy.typing import NDArray

from satgrn.candidates.evidence import Evidence
from satgrn.model import Floats, Ints
from satgrn.runtime.bits import pack
from satgrn.runtime.run import Run

TOLERANCE = 1e-9
"""Information that differs by less is equal."""

SMALL_JOB = 10_000_000
"""Table cells to count, up to which numpy finishes before numba has loaded."""
CELLS_A_CALL = 100_000_000
SOURCES_A_BLOCK = 64


def entropy(zeros: Floats | Ints, ones: Floats | Ints) -> Floats:
    """The bits that it takes to say which of so many values are 0 and which are 1."""
    return _x_log_x(zeros + ones) - _x_log_x(zeros) - _x_log_x(ones)


def pairwise_information(evidence: Evidence) -> Floats:
    """Source x target: I(input; output). Inputs are complete, and each weight counts as one observation."""
    outputs = [(side * evidence.weights > 0).astype(float) for side in (-1, 1)]
    zeros, ones = (each.sum(axis=0) for each in outputs)
    blocks = []
    for start in range(0, evidence.inputs.shape[1], SOURCES_A_BLOCK):
        sources = evidence.inputs[:, start : start + SOURCES_A_BLOCK].T.astype(float)
        zeros_on, ones_on = (sources @ each for each in outputs)
        left = entropy(zeros_on, ones_on) + entropy(zeros - zeros_on, ones - ones_on)
        information = (entropy(zeros, ones) - left) / np.maximum(1, zeros + ones)
        blocks.append(np.where(information > TOLERANCE, information, 0.0))
    return np.concatenate(blocks)


def remaining_entropy(evidence: Evidence, gene: int, regulators: Sequence[int]) -> float:
    """The bits that all of a gene's outputs take once these inputs are known: m x H(output | inputs)."""
    _, rows = np.unique(evidence.inputs[:, list(regulators)], axis=0, return_inverse=True)
    weights = evidence.weights[:, gene]
    return float(
        entropy(np.bincount(rows.ravel(), weights < 0), np.bincount(rows.ravel(), weights > 0)).sum()
    )


def most_informative(
    evidence: Evidence, targets: Sequence[int], size: int, run: Run
) -> tuple[Floats, Ints, bool]:
    """For each target, the first set of `size` inputs that leaves the least entropy, and that entropy.

    The last value says whether every set was scored before the run expired.
    """
    rows, genes = evidence.inputs.shape
    weights = evidence.weights[:, list(targets)]
    outputs = np.concatenate([weights < 0, weights > 0], axis=1)
    sets, cells = comb(genes, size), len(targets) << size
    if sets * (cells + (rows << size) // 8) <= SMALL_JOB:
        score = partial(_score_with_numpy, evidence, outputs.astype(np.float32))
        batch = SMALL_JOB // 10 // ((rows + 2 * len(targets)) << size)
    else:
        from satgrn.methods.information_kernel import score_extensions

        logs = _x_log_x(np.arange(rows + 1))
        score = partial(
            score_extensions, pack(evidence.inputs.T), pack(outputs.T).T.copy(), logs, TOLERANCE * rows
        )
        batch = CELLS_A_CALL // (cells * (1 + rows // 256))

    least, best = np.full(len(targets), np.inf), np.zeros((len(targets), size), dtype=np.int64)
    batches = takewhile(lambda _: not run.expired(), _prefixes(genes, size, max(1, batch // genes)))
    done = 0
    for left, found, scored in run.map(score, batches):
        better = left < least - TOLERANCE * rows
        least[better], best[better] = left[better], found[better]
        done += scored
        run.report(f"Scoring sets of {size} regulators", done, sets)
    return least, best, done == sets


def _prefixes(genes: int, size: int, batch: int) -> Iterator[Ints]:
    """Every set but for its last gene, in order, a batch at a time."""
    prefixes = combinations(range(genes - 1), size - 1)
    while some := list(islice(prefixes, batch)):
        yield np.array(some, dtype=np.int64).reshape(len(some), size - 1)


def _score_with_numpy(
    evidence: Evidence, outputs: NDArray[np.float32], prefixes: Ints
) -> tuple[Floats, Ints, int]:
    """What `information_kernel.score_extensions` does, by counting with a matrix product."""
    count, genes = evidence.inputs.shape
    sets = np.array(
        [
            (*prefix, last)
            for prefix in prefixes.tolist()
            for last in range(max(prefix, default=-1) + 1, genes)
        ]
    )
    size = sets.shape[1]
    rows = evidence.inputs[:, sets] @ (1 << np.arange(size))
    members = (rows.T[:, None] == np.arange(1 << size)[:, None]).astype(np.float32)
    zeros, ones = np.split((members @ outputs).astype(np.int64), 2, axis=-1)
    left = entropy(zeros, ones).sum(axis=1)
    first = (left <= left.min(axis=0) + TOLERANCE * count).argmax(axis=0)
    return left[first, np.arange(len(first))], sets[first], len(sets)


def _x_log_x(counts: Floats | Ints) -> Floats:
    return np.asarray(counts * np.log2(np.maximum(counts, 1)), dtype=np.float64)
