"""Seeded single cells that differentiate under a known network."""

from collections.abc import Mapping, Sequence
from io import BytesIO
from itertools import islice
from typing import Any

import numpy as np

from satgrn.errors import LimitError, check_range
from satgrn.io.cells.annotated import require_anndata
from satgrn.io.files import PathLike, write_atomically
from satgrn.model import Floats, Network, States
from satgrn.model.states import StateLike, start_state
from satgrn.result import Result, network_of

MOST_VALUES = 40_000_000
FEWEST_CELLS = 100
DEPTH_SPREAD = 0.3
"""The standard deviation of the log of a cell's total."""
TICKS, SWITCHES, RELAXING = 150, 0.07, 0.3
"""The ticks of a course; and in one, the chance of a switch that is due, and a level's move towards it."""
BACKGROUND, COUNTS, BLUR = 200, 12, 0.04
"""Genes that never change; the counts of a gene that is on; and the pseudotime's error."""
STARTS, TRIAL_CELLS, MOST_FATES, RAREST_FATE = 24, 40, 6, 0.04


def random_cells(
    network: Network | Result, count: int = 2000, start: StateLike | None = None, seed: int = 0
) -> Any:
    """Simulate differentiating cells.

    Return an AnnData of counts, with `pseudotime`, `branch` and `cluster` in `obs`. Each cell sets out
    from the `start`, switches its genes at random times, and is seen once. The default start is the one
    among some random states that leads to most fates.
    """
    network = network_of(network)
    check_size(count, FEWEST_CELLS, len(network.genes))
    check_range("seed", seed, 0)
    rng = np.random.default_rng([seed, 3])
    first = _fertile_start(network, rng) if start is None else start_state(start, network.genes)
    ticks = rng.integers(TICKS, size=count)
    levels, ends = _grown(network, np.tile(first, (count, 1)), ticks, rng)
    branches, times = _fates(ends), np.abs(ticks / TICKS + rng.normal(0, BLUR, count))
    means = np.hstack([COUNTS * levels + 0.02, np.tile(rng.lognormal(1, 1, BACKGROUND), (count, 1))])
    obs = {
        "pseudotime": np.where(branches == "", np.nan, times.round(4)),
        "branch": [name or None for name in branches.tolist()],
        "cluster": np.select(
            [times < 0.05, (times > 0.75) & (branches != "")], ["root", branches], "between"
        ),
    }
    return annotated(means, obs, network.genes, rng)


def check_size(count: int, fewest: int, genes: int) -> None:
    require_anndata("Making cells")
    check_range("count", count, fewest, flag="--cells")
    if count * (genes + BACKGROUND) > MOST_VALUES:
        raise LimitError(f"With {genes:,} genes, the most cells are {MOST_VALUES // (genes + BACKGROUND):,}.")


def annotated(means: Floats, obs: Mapping[str, Any], genes: Sequence[str], rng: np.random.Generator) -> Any:
    """Draw the counts of cells with these `means` and depths of their own, and return them as an AnnData."""
    import pandas
    from scipy.sparse import csr_matrix

    counts = rng.poisson(means * rng.lognormal(0, DEPTH_SPREAD, (len(means), 1))).astype(np.float32)
    cells = pandas.DataFrame(obs, pandas.Index([f"cell{at + 1}" for at in range(len(means))], object))
    labels = {name: "category" for name in obs if cells[name].dtype != float}
    names = pandas.Index([*genes, *(f"background{at + 1}" for at in range(BACKGROUND))], object)
    return require_anndata("Making cells").AnnData(
        csr_matrix(counts), cells.astype(labels), pandas.DataFrame(index=names)
    )


def _grown(
    network: Network, states: States, ticks: np.ndarray, rng: np.random.Generator
) -> tuple[Floats, States]:
    """Each cell's levels at its tick, and its last state. A regulator acts once its level is past a half."""
    levels, seen = states.astype(float), np.zeros(states.shape)
    for tick in range(TICKS):
        seen[ticks == tick] = levels[ticks == tick]
        due = network.step((levels > 0.5).astype(np.int8))
        states = np.where(rng.random(states.shape) < SWITCHES, due, states)
        levels += RELAXING * (states - levels)
    return seen, states


def _fates(ends: States) -> np.ndarray:
    """A name for each cell's last state, or none if that is rare. If all are, as in a cycle, they are one."""
    _, kinds, sizes = np.unique(ends, axis=0, return_inverse=True, return_counts=True)
    usual = (kind for kind in np.argsort(-sizes, kind="stable") if sizes[kind] >= RAREST_FATE * len(ends))
    names = {kind: f"fate{at + 1}" for at, kind in enumerate(islice(usual, MOST_FATES))}
    found = np.array([names.get(kind, "") for kind in kinds.ravel()])
    return found if (found != "").mean() > 0.5 else np.full(len(ends), "fate1")


def _fertile_start(network: Network, rng: np.random.Generator) -> States:
    starts = rng.integers(0, 2, (STARTS, len(network.genes)), dtype=np.int8)
    _, ends = _grown(network, starts.repeat(TRIAL_CELLS, axis=0), np.zeros(STARTS * TRIAL_CELLS), rng)
    resting = (network.step(ends) == ends).all(axis=1).reshape(STARTS, -1)
    scores = [
        (len(np.unique(own[still], axis=0)[:MOST_FATES]) * still.mean(), (own != start).mean())
        for start, own, still in zip(starts, np.split(ends, STARTS), resting, strict=True)
    ]
    return np.asarray(starts[scores.index(max(scores))])


def write_cells(cells: Any, path: PathLike) -> None:
    """Save an AnnData as .h5ad. The file is made in memory, since HDF5 crashes when a write fails."""
    anndata = require_anndata("Saving cells")
    import h5py

    cells.strings_to_categoricals()
    content = BytesIO()
    with h5py.File(content, "w") as file:
        anndata.io.write_elem(file, "/", cells)
    write_atomically(path, content.getvalue())
