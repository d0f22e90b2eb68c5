"""Cells as scanpy, Seurat and small panels give them."""

from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest

from io_helpers import by_gene
from satgrn import InputError, read_series

CASES = Path(__file__).parent / "cases"
CELLS = CASES / "cells.csv"
STAGES = np.repeat(["early", "mid", "late"], 15)
STATES = {"early": "100", "mid": "010", "late": "001"}
COURSE = {"Early": "1000", "Mid": "0100", "Late": "0011"}


@pytest.fixture
def cells():
    counts = pd.read_csv(CELLS, index_col=0)
    obs = pd.DataFrame({"stage": STAGES, "dpt_pseudotime": np.linspace(0, 1, 45)}, counts.index)
    return anndata.AnnData(counts.to_numpy(np.float32), obs, pd.DataFrame(index=counts.columns))


@pytest.fixture
def table(tmp_path):
    """Writes a table with a header and a row for each cell."""

    def write(header, row):
        rows = (
            row.format(cell=f"c{at}", stage=STAGES[at], time=at / 44, number=at // 15) for at in range(45)
        )
        (tmp_path / "table.csv").write_text("\n".join([header, *rows]))
        return tmp_path / "table.csv"

    return write


@pytest.mark.parametrize("name", ["pseudotime.csv", "headerless-pseudotime.csv", "unnamed-pseudotime.txt"])
def test_a_pseudotime_needs_no_header_and_no_names(name):
    data = read_series(CELLS, pseudotime=CASES / name)
    assert (data.cells.count, by_gene(data)) == (45, COURSE)


def test_times_without_names_must_be_one_for_each_cell(table):
    with pytest.raises(InputError, match="names no cells, and has 46 rows for the 45 cells"):
        read_series(CELLS, pseudotime=table("0.5", "{time}"))


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("", "{cell},{stage}"),
        ("", "{stage}"),
        ("Exported,2024-01-02\ncell,cell type", "{cell},{stage}"),
        ("#cell,run,cluster", "{cell},a,{stage}"),
        ("cluster,barcode", "{stage},{cell}"),
    ],
)
def test_clusters_as_people_save_them(table, header, row):
    data = read_series(CELLS, clusters=table(header, row))
    assert data.clusters.texts == STATES
    assert "45 cells" in data.notes[0]


def test_any_column_of_a_table_of_cells_can_be_named(table, cli):
    seurat = read_series(CELLS, clusters=CASES / "metadata-clusters.csv")
    assert seurat.clusters.texts == {"0": "100", "1": "010", "2": "001"}
    path = table(",leiden,cell_type,depth,order", "{cell},{number},{stage},9{number}.5,{time}")
    with pytest.raises(InputError, match=r"table\.csv:cell_type"):
        read_series(CELLS, clusters=path)
    with pytest.raises(InputError, match=r"table\.csv:order"):
        read_series(CELLS, pseudotime=path)
    with pytest.raises(InputError, match="no column 'kind'"):
        read_series(CELLS, clusters=f"{path}:kind")
    assert by_gene(read_series(CELLS, pseudotime=f"{path}:order")) == COURSE
    assert read_series(CELLS, clusters=f"{path}:cell_type").clusters.texts == STATES
    assert "an input" in cli("binarize", CELLS, "--clusters", f"{path}:3", "-o", path, code=2).stderr


def test_scaled_values_are_not_taken_for_normalised_ones(cells):
    counts = cells.copy()
    cells.X = (cells.X - cells.X.mean(axis=0)) / cells.X.std(axis=0)
    with pytest.raises(InputError, match=r"scaled values.*Give the counts"):
        read_series(cells, clusters="stage")
    cells.raw = counts
    with pytest.raises(InputError, match=r"scaled values.*layer='raw'"):
        read_series(cells, clusters="stage")
    assert read_series(cells, clusters="stage", layer="raw").clusters.texts == STATES


def test_scanpy_s_groups_label_the_branches(cells):
    cells.obs["dpt_groups"] = pd.Categorical(np.where(np.arange(45) % 2, "1", "2"))
    data = read_series(cells, pseudotime="dpt_pseudotime,dpt_groups")
    assert [branch.name for branch in data.cells.branches] == ["1", "2"]
    with pytest.raises(InputError, match="stage has no use"):
        read_series(cells, pseudotime="dpt_pseudotime,dpt_groups,stage")


@pytest.mark.parametrize("columns", [{"features": [*COURSE]}, {}])
def test_numbered_genes_get_their_names(cells, columns):
    cells.raw = anndata.AnnData(cells.X, var=pd.DataFrame(columns, ["0", "1", "2"]))
    assert read_series(cells, clusters="stage", layer="raw").genes == tuple(COURSE)


def test_a_repeated_name_takes_no_other_gene_s(cells):
    cells.var_names = ["TBCE-1", "TBCE", "TBCE"]
    data = read_series(cells, clusters="stage")
    assert (data.genes, data.clusters.texts) == (("TBCE-1", "TBCE", "TBCE-2"), STATES)


@pytest.mark.filterwarnings("ignore:Writing zarr v2")
def test_a_zarr_store_and_an_old_h5ad_file_are_read(cells, tmp_path):
    cells.write_zarr(tmp_path / "cells.zarr")
    with h5py.File(tmp_path / "old.h5ad", "w") as file:
        file["X"] = cells.X
        file["obs"] = np.rec.fromarrays(
            [cells.obs_names.to_numpy("S5"), np.arange(45) // 15], names="index,stage"
        )
        file["var"] = np.rec.fromarrays([cells.var_names.to_numpy("S5")], names="index")
        file["uns/stage_categories"] = np.array([*STATES], "S5")
    for name in ("cells.zarr", "old.h5ad"):
        assert read_series(tmp_path / name, clusters="stage").clusters.texts == STATES


@pytest.mark.parametrize(
    ("name", "gene", "state"), [("rare-gene", "Rare", 0), ("panel-housekeeping", "House", 1)]
)
def test_stray_reads_are_off_and_a_steady_gene_of_a_panel_is_on(name, gene, state):
    data = read_series(CASES / f"{name}.csv", clusters=CASES / f"{name}-clusters.csv")
    assert data.clusters.values[:, data.positions[gene]].tolist() == [state] * 3


@pytest.mark.parametrize(("changing", "normalised"), [(2, True), (46, False)])
def test_a_total_is_the_depth_only_if_all_genes_follow_it(changing, normalised):
    rng = np.random.default_rng(0)
    means = np.where((STAGES != "late")[:, None] & (np.arange(48) >= 48 - changing), 0.1, 100)
    counts = rng.poisson(means * rng.lognormal(0, 0.6, (45, 1)))
    data = read_series(pd.DataFrame(counts).add_prefix("g").add_prefix("c", axis=0), clusters=STAGES)
    assert ("normalised for library size" in data.notes[0]) == normalised
    assert data.clusters.values[:, 0].tolist() == [1, 1, 1]


def test_clusters_of_one_or_two_cells_are_read():
    data = read_series(CELLS, clusters=pd.Series({"c0": "early", "c20": "mid", "c43": "late", "c44": "late"}))
    assert data.clusters.texts == STATES


def test_a_short_pulse_is_kept():
    assert by_gene(read_series(CASES / "pulse.csv", pseudotime=CASES / "pseudotime.csv"))["Pulse"] == "0100"
    time = np.arange(1000) / 1000
    on = pd.DataFrame({"Pulse": abs(time - 0.5) < 0.02, "Dip": abs(time - 0.5) > 0.02}).add_prefix(
        "c", axis=0
    )
    assert by_gene(read_series(20 * on, pseudotime=time, steady_last=False)) == {"Pulse": "010", "Dip": "101"}
