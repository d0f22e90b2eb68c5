import sys

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import satgrn
from satgrn import InputError, LimitError
from satgrn.io.cells import matrix

CELLS = [f"{at}-AAC" for at in range(400)]


@pytest.fixture(scope="module")
def fork():
    """A stops; then B comes on in one branch and C in the other. Cells before 0.4 are the trunk."""
    rng = np.random.default_rng(0)
    time, left = rng.permutation(400) / 400, rng.random(400) < 0.5
    on = np.column_stack([time < 0.3, (time > 0.5) & left, (time > 0.5) & ~left, time < 0, time >= 0])
    counts = rng.poisson(np.column_stack([10 * on, np.full((400, 30), 20)]))
    genes = ["A", "B", "C", "Off", "On", *(f"x{at}" for at in range(30))]
    times = {
        "left": np.where(left | (time < 0.4), time, np.nan),
        "right": np.where(~left | (time < 0.4), time, np.nan),
    }
    segments = np.where(time < 0.4, 1, np.where(left, 2, 3))
    clusters = np.where(time < 0.25, "stem", np.where(time > 0.6, np.where(left, "red", "white"), "between"))
    obs = pd.DataFrame({**times, "Pseudotime": time, "State": segments, "cluster": clusters}, CELLS)
    return pd.DataFrame(counts, CELLS, genes), obs


def read(source, pseudotime, **options):
    return satgrn.read_series(source, pseudotime=pseudotime, genes="A,B,C,Off,On", **options)


def assert_same(data, fork):
    plain = read(fork[0], fork[1][["left", "right"]])
    assert data.genes == plain.genes
    np.testing.assert_allclose(data.cells.activity, plain.cells.activity, atol=1e-5)
    assert [s.states.tolist() for s in data.series] == [s.states.tolist() for s in plain.series]


def test_branches_share_their_trunk_and_end_in_fates(fork):
    data = read(fork[0], fork[1][["left", "right"]])
    assert {name: end.tolist() for name, end in data.fates.items()} == {
        "left": [0, 1, 0, -1, -1],
        "right": [0, 0, 1, -1, -1],
    }
    assert "normalised for library size" in data.notes[0]
    assert sum(own.sum() for branch in data.cells.branches for own in branch.weights) == pytest.approx(400)
    assert [series.states[0, 0] for series in data.series] == [1, 0]
    assert not read(fork[0], fork[1][["left", "right"]], steady_last=False).fates


def test_files_of_beeline_slingshot_and_monocle_agree(fork, tmp_path):
    counts, obs = fork
    counts.T.to_csv(beeline := tmp_path / "ExpressionData.csv")
    obs[["left", "right"]].set_axis(["PseudoTime1", "PseudoTime2"], axis=1).to_csv(
        tmp_path / "a.csv", na_rep="NA"
    )
    assert_same(read(beeline, tmp_path / "a.csv"), fork)

    # R leaves out the corner, and mangles the names of columns.
    mangled = counts.T.rename(columns=lambda name: f"X{name.replace('-', '.')}")
    mangled.to_csv(from_r := tmp_path / "counts.tsv", sep="\t", index_label=False, quoting=2)
    lineages = obs[["left", "right"]].set_axis(["Lineage1", "Lineage2"], axis=1)[::-1]
    lineages.to_csv(tmp_path / "b.txt", sep="\t", index_label=False, na_rep="NA")
    assert_same(read(beeline, tmp_path / "b.txt"), fork)
    assert [*read(from_r, tmp_path / "b.txt").fates] == ["Lineage1", "Lineage2"]

    counts.to_csv(by_cell := tmp_path / "cells.csv.gz")
    obs[["Pseudotime", "State"]].assign(Size_Factor=1.5).to_csv(tmp_path / "c.csv")
    assert_same(read(by_cell, tmp_path / "c.csv"), fork)


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix, sparse.csc_matrix])
def test_anndata_is_read_in_blocks_in_any_form(fork, form, tmp_path, monkeypatch):
    monkeypatch.setattr(matrix, "VALUES_AT_ONCE", 500)
    counts, obs = fork
    values = form(counts.to_numpy(np.float32))
    cells = anndata.AnnData(
        values, obs.copy(), pd.DataFrame(index=counts.columns), layers={"counts": values.copy()}
    )
    assert_same(read(cells, ["left", "right"]), fork)
    cells.raw = cells.copy()
    cells.X = form(np.ones(counts.shape, np.float32))
    cells.write_h5ad(path := tmp_path / "cells.h5ad")
    for layer in ("counts", "raw"):
        assert_same(read(path, "left,right", layer=layer), fork)
    assert set(satgrn.read_series(path, pseudotime="left,right", layer="raw", top_variable=3).genes) == {
        *"ABC"
    }
    with pytest.raises(InputError, match=r"no layer 'spliced'.*counts, raw"):
        read(path, "left,right", layer="spliced")
    with pytest.raises(InputError, match="'dpt' is no file, and no column of obs"):
        read(path, "dpt")
    with pytest.raises(InputError, match="holds single cells"):
        satgrn.read_series(path)


def test_a_list_of_cells_is_one_branch(fork):
    counts, obs = fork
    data = read(counts, list(obs.left.dropna().sort_values().index))
    assert [end.tolist() for end in data.fates.values()] == [[0, 1, -1, -1, -1]]
    assert any("cells that only" in note for note in data.notes)


def test_dropouts_do_not_turn_a_gene_off(fork):
    counts, obs = fork
    thinned = counts * (np.random.default_rng(1).random(counts.shape) < 0.5)
    ends = [series.states[-1].tolist() for series in read(thinned, obs[["left", "right"]]).series]
    assert ends == [[0, 1, 0, 0, 1], [0, 0, 1, 0, 1]]


def test_clusters_are_named_states_that_binarize_saves(fork, cli, tmp_path):
    counts, obs = fork
    counts.T.to_csv(tmp_path / "counts.csv")
    obs.cluster.to_csv(tmp_path / "clusters.csv")
    cli(
        "binarize",
        "counts.csv",
        "--clusters",
        "clusters.csv",
        "--genes",
        "A,B,C",
        "-o",
        "states.csv",
        cwd=tmp_path,
    )
    states = satgrn.read_states(tmp_path / "states.csv").texts
    assert [states[name] for name in ("stem", "red", "white")] == ["100", "010", "001"]
    mixed = obs.cluster.replace({"red": "late", "white": "late"})
    data = satgrn.read_series(counts, clusters=mixed, genes="A,B,C")
    assert data.clusters.texts["late"] == "0??"
    assert satgrn.solve(satgrn.Problem(data, require=("steady late",), k=1, noise=0)).mismatches == 0


def test_faults_get_one_message(fork, tmp_path, monkeypatch):
    counts, obs = fork
    times = obs[["left", "right"]]
    note = next(each for each in read(counts[5:], times[:-3]).notes if "that only" in each)
    assert "3 cells that only" in note and "5 cells that only" in note
    for pseudotime, message in (
        (times.rename(index=lambda name: f"other{name}"), "400 of the 400 cells .* are not in"),
        (times * np.nan, "gives no cell a pseudotime"),
        (times * 0, "all at one pseudotime"),
        (pd.concat([times, times[:1]]), "more than once"),
    ):
        with pytest.raises(InputError, match=message):
            read(counts, pseudotime)
    with pytest.raises(InputError, match="is for time series"):
        read(counts, times, merge="mean")
    with pytest.raises(LimitError, match="Choose some"):
        satgrn.read_series(
            pd.DataFrame(np.ones((30, 2001)), CELLS[:30]).add_prefix("g"), pseudotime=CELLS[:30]
        )
    (broken := tmp_path / "cells.h5ad").write_text("A,B\n")
    with pytest.raises(InputError, match=r"not an \.h5ad file"):
        read(broken, "time")
    with pytest.raises(InputError, match="Cannot read"):
        read(tmp_path / "absent.h5ad", "time")
    monkeypatch.setitem(sys.modules, "anndata", None)
    with pytest.raises(InputError, match=r"\.\[cells\]"):
        read(broken, "time")
