"""One population of cells, stored in random forms of AnnData, gives the same states if advice is followed."""

import random

import anndata
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from io_helpers import read_as_advised
from satgrn import text

MARKERS = ["Early", "Mid", "Late", "House", "Rare"]
STATES = ["10010", "01010", "00110"]
CELLS_A_STATE = 30
LABELS = [["stem", "middle", "ripe"], ["0", "1", "2"], [0, 1, 2], ["CD4+ T", "B, naive", "T #2"]]


def drawn_counts(rng, others):
    """Three states in turn, a gene that is always on, one with stray reads, and `others` that are steady."""
    means = np.repeat([[20 * int(bit) for bit in state] for state in STATES], CELLS_A_STATE, axis=0)
    counts = rng.poisson(np.column_stack([means, np.full((len(means), others), 10)]))
    counts[rng.choice(len(counts), 4, replace=False), MARKERS.index("Rare")] = 1
    return counts.astype(np.float32)


def drawn_var(rng, genes):
    """Names the genes in one of the ways that scanpy, CELLxGENE and converters from Seurat do."""
    form = rng.choice(["symbols", "Ensembl", "numbers", "twice"])
    if form == "Ensembl":
        header = rng.choice(["gene_symbols", "feature_name", "Symbol"])
        return pd.DataFrame({header: genes}, [f"ENSG{at:011}" for at in range(len(genes))])
    if form == "numbers":
        return pd.DataFrame({rng.choice(["features", "gene_name"]): genes}, list(map(str, range(len(genes)))))
    if form == "twice":
        genes = [name if name in MARKERS else rng.choice(["x", "x-1"]) for name in genes]
    return pd.DataFrame(index=genes)


def drawn_cells(seed):
    """Gives an AnnData, the labels of its states, and the names of the layers with expression."""
    rng = random.Random(seed)
    others = rng.choice([0, 40])
    counts = drawn_counts(np.random.default_rng(seed), others)
    genes = [*MARKERS, *(f"x{at}" for at in range(others))]
    order = rng.sample(range(len(genes)), len(genes))
    counts = counts[:, order]
    logged = np.log1p(counts)
    scaled = ((logged - logged.mean(axis=0)) / logged.std(axis=0)).clip(max=rng.choice([3, 10]))
    form = rng.choice([np.array, sparse.csr_matrix, sparse.csc_matrix])
    labels = rng.choice(LABELS)
    kinds = pd.Series(np.repeat(labels, CELLS_A_STATE), dtype=rng.choice([None, "category"]))
    obs = pd.DataFrame({"kind": kinds, "dpt_pseudotime": np.linspace(0, 1, len(counts))})
    obs["dpt_groups"] = pd.Categorical(["0"] * len(counts))
    obs.index = [rng.choice(["{}", "AAAC{}-1"]).format(at) for at in range(len(counts))]
    values = rng.choice([counts, logged, scaled, scaled])
    cells = anndata.AnnData(form(values), obs, drawn_var(rng, [genes[at] for at in order]))
    if rng.random() < 0.3:
        cells.layers["scale.data"] = scaled
        cells.layers["unspliced"] = form(np.roll(counts, CELLS_A_STATE, axis=0))
    layer = rng.choice(["raw", "counts", "lognorm"])
    if layer == "raw":
        cells.raw = anndata.AnnData(form(logged), var=drawn_var(rng, [genes[at] for at in order]))
    else:
        cells.layers[layer] = form(counts if layer == "counts" else logged)
    return cells, list(map(str, labels)), layer


def check_cells(seed, folder):
    cells, labels, layer = drawn_cells(seed)
    if seed % 3 == 0:
        cells.write_h5ad(folder / "cells.h5ad")
        cells = folder / "cells.h5ad"
    data, _ = read_as_advised(
        cells,
        lambda *advice: advice == ("layer", layer),
        clusters="kind",
        pseudotime="dpt_pseudotime,dpt_groups",
        genes=MARKERS,
    )
    assert data.genes == tuple(MARKERS)
    assert data.clusters.texts == dict(zip(labels, STATES, strict=True))
    assert [series.name for series in data.series] == ["0"]
    course = ["".join(map(str, state)) for state in data.series[0].states]
    assert [state for state in dict.fromkeys(course) if state in STATES] == STATES


@pytest.mark.filterwarnings("ignore:Variable names are not unique")
def test_following_the_advice_ends_at_the_same_states(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "_on_command_line", True)

    @settings(max_examples=settings().max_examples // 2)
    @given(st.integers(0, 2**32))
    def check(seed):
        check_cells(seed, tmp_path)

    check()
