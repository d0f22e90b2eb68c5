"""What a fitted model believes, before that is turned into costs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from satgrn.model import Floats, Ints, Rule, Sign, States
from satgrn.posterior.model import SignedEdges
from satgrn.posterior.timeline import Timeline
from satgrn.runtime.run import Run

SIGNS: tuple[Sign, ...] = ("+", "-", "±")
NEGLIGIBLE = 0.002


@dataclass(frozen=True, eq=False)
class FittedModel:
    """`states` and `outputs` are the chances, by timeline row, that a gene is on and that its rule is.

    `sizes` is gene x number of regulators. `draw(count, rng)` gives each gene's rule in `count`
    networks; the rules may be wider than k.
    """

    timeline: Timeline
    rate: float
    update: str
    lag: int
    support: SignedEdges
    sizes: Floats
    states: Floats
    outputs: Floats
    draw: Callable[[int, "np.random.Generator"], list[list[Rule]]]


class NetworkSamples(NamedTuple):
    """Network x gene arrays. Absent regulators have slope 0; regulator j is bit j of a table's row."""

    regulators: NDArray[np.int32]
    slopes: States
    tables: NDArray[np.uint8]
    """Packed bits."""

    @classmethod
    def one(cls, regulators: Ints, slopes: Ints, tables: States) -> "NetworkSamples":
        return cls(
            regulators[None].astype(np.int32), slopes[None].astype(np.int8), np.packbits(tables, axis=1)[None]
        )

    @classmethod
    def joined(cls, parts: Sequence["NetworkSamples"]) -> "NetworkSamples":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @property
    def support(self) -> SignedEdges:
        present = self.slopes > 0
        chances = np.full(present.sum(), 1 / len(present))
        return support_of(self.regulators[present], np.nonzero(present)[1], self.slopes[present], chances)

    @property
    def sizes(self) -> Floats:
        sizes = (self.slopes > 0).sum(axis=2)
        return np.stack([(sizes == size).mean(axis=0) for size in range(self.slopes.shape[2] + 1)], axis=1)

    def draw(self, count: int, rng: "np.random.Generator") -> list[list[Rule]]:
        @cache
        def rule(regulators: tuple[int, ...], packed: bytes) -> Rule:
            table = np.unpackbits(np.frombuffer(packed, np.uint8), count=1 << len(regulators))
            return Rule.reduced(regulators[::-1], "".join(map(str, table.tolist())))

        networks = []
        for at in rng.choice(len(self.tables), count, replace=count > len(self.tables)).tolist():
            sizes = (self.slopes[at] > 0).sum(axis=1).tolist()
            genes = zip(self.regulators[at].tolist(), sizes, self.tables[at], strict=True)
            networks.append([rule(tuple(sources[:size]), table.tobytes()) for sources, size, table in genes])
        return networks


def support_of(sources: np.ndarray, targets: np.ndarray, slopes: np.ndarray, chances: Floats) -> SignedEdges:
    """Add up the chances of each edge. A slope is 1 for +, 2 for - and 3 for ±."""
    edges, at = np.unique(targets.astype(np.int64) << 32 | sources, return_inverse=True)
    by_sign = np.bincount(at * len(SIGNS) + slopes - 1, chances, len(edges) * len(SIGNS)).reshape(
        -1, len(SIGNS)
    )
    totals = by_sign.sum(axis=1).round(6)
    return {
        (edge & 0xFFFFFFFF, edge >> 32): (total, SIGNS[sign])
        for edge, total, sign in zip(
            edges.tolist(), totals.tolist(), by_sign.argmax(axis=1).tolist(), strict=True
        )
        if total >= NEGLIGIBLE
    }


class ObservationModel(Protocol):
    """How the data arise from a network."""

    def fit(self, run: Run) -> FittedModel:
        """A fit comes back however soon the run expires."""
