"""The flux as the sampler reads it: each gene's switches and waiting time, summed over cells in one state."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from satgrn.candidates.evidence import Evidence
from satgrn.likelihood.cells.flux import Flux
from satgrn.model import Flags, Floats, Ints, States

WITH = (2.0, 0.2)
"""The shape and rate of the gamma prior on a gene's rate of following its rule: ten times in a branch."""
AGAINST = (1.0, 5.0)
"""The same for switches against the rule: once in five branches."""
MOST_COPIES = 8
COPIED_GENES = 96
"""A row is read several times, so that the ways in which its regulators may act all count. Among many genes
the copies seldom repeat another row and so cost time, and there are only COPIED_GENES over their number."""
SWITCHES = 0
WAITING = 1
FATES = 2
"""The kinds of count. Each is what an output of 1 adds to the rule's total, beside an output of 0."""


class Counts(NamedTuple):
    """The rows of delay d run from `first[d]`. Each state comes with the gene's `own` value off, and on.

    `columns` is gene x row, `by_row` gene x kind x row, and `by_slot` gene x slot x kind. The switches
    and the waiting time that agree with a rule that is always off are `if_off`, and all are the `totals`.
    `usual` is what one of each kind adds to the log-likelihood at the prior's mean rates.
    """

    first: Ints
    columns: States
    own: States
    by_row: np.ndarray
    by_slot: Floats
    if_off: Floats
    totals: Floats
    usual: Floats

    @classmethod
    def of(cls, flux: Flux, resting: Evidence, genes: Sequence[str]) -> "Counts":
        """The weights of the `resting` rows are log-odds. A drive meets them with its last value."""
        values = np.zeros((len(flux.up) + len(resting.inputs), 3, len(genes)))
        values[: len(flux.up), SWITCHES] = flux.up - flux.down
        values[: len(flux.up), WAITING] = flux.off - flux.on
        values[len(flux.up) :, FATES] = resting.weights
        own = np.vstack([flux.own, resting.inputs])[:, None]
        thresholds = _thresholds(len(values), genes)
        states = []
        summed = []
        for acting in flux.acting:
            distinct, rows = _distinct(np.vstack([acting, resting.inputs]) > thresholds)
            states += [distinct, distinct]
            for share in (1 - own, own):
                copies = np.tile(
                    (values * share / len(thresholds)).astype(np.float32), (len(thresholds), 1, 1)
                )
                summed.append(_summed(copies, rows))
        sizes = [len(each) for each in states]
        slots = np.append(flux.slots, np.full(len(resting.inputs), flux.slots[-1]))
        following = WITH[0] / WITH[1]
        opposing = AGAINST[0] / AGAINST[1]
        return cls(
            first=np.cumsum([0, *sizes])[::2].copy(),
            columns=np.concatenate(states).T.copy(),
            own=np.repeat(np.arange(len(sizes), dtype=np.int8) % 2, sizes),
            by_row=np.concatenate(summed).T.copy(),
            by_slot=_summed(values, slots).transpose(2, 0, 1).copy(),
            if_off=np.column_stack([flux.down.sum(axis=0), flux.on.sum(axis=0)]),
            totals=np.column_stack([(flux.up + flux.down).sum(axis=0), (flux.off + flux.on).sum(axis=0)]),
            usual=np.array([np.log(following / opposing), opposing - following, 1]),
        )


def _thresholds(rows: int, genes: Sequence[str]) -> Floats:
    """Copy x row x gene: even spreads, so that a regulator which half acts is on in half of the copies.

    They are part of the data as read, so they follow from a gene's name, and not from a seed or its column.
    """
    copies = min(max(COPIED_GENES // len(genes), 1), MOST_COPIES)
    steps = np.arange(copies)[:, None].repeat(rows, axis=1)
    streams = (np.random.default_rng(list(gene.encode())) for gene in genes)
    return np.dstack([(stream.permuted(steps, axis=0) + stream.random(rows)) / copies for stream in streams])


def _distinct(acting: Flags) -> tuple[States, Ints]:
    """Return the different states in all copies, and each row's place among them."""
    states = acting.reshape(-1, acting.shape[-1]).astype(np.int8, order="C")
    packed = np.packbits(states, axis=1)
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    return states[firsts], places


def _summed(values: np.ndarray, groups: Ints) -> np.ndarray:
    """Sum the rows of each group. The groups are numbered without a gap."""
    order = np.argsort(groups, kind="stable")
    return np.add.reduceat(values[order], np.flatnonzero(np.diff(groups[order], prepend=-1)))
