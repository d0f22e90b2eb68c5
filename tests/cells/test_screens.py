"""Cells that are labelled with perturbations or with real times."""

import anndata
import numpy as np
import pandas as pd
import pytest

import satgrn
from satgrn import InputError, Problem, predict, read_series, solve
from satgrn.io.models.reading import parse_model

MODEL = "A, 1\nB, A\nC, !B\nD, 1\nE, D\nF, B | E\nG, 1"
GENES = list("ABCDEFG")
EDGES = {("A", "B"), ("B", "C"), ("D", "E"), ("B", "F"), ("E", "F")}


def network():
    return parse_model(f"targets, factors\n{MODEL}".encode(), "model.bnet")


@pytest.fixture(scope="module")
def cells():
    return satgrn.random_screen(network(), 3000, doubles=21)


def singles(cells):
    return cells[~cells.obs["perturbation"].str.contains(";")].copy()


def read(cells, **options):
    return read_series(cells, **{"perturbations": "perturbation", "genes": GENES} | options)


def supports(data):
    return {edge[:2]: edge.support for edge in solve(Problem(data)).edges if edge.source != edge.target}


def likely(found, least=0.5):
    return {edge for edge, support in found.items() if support >= least}


def relabelled(cells, **columns):
    cells = cells.copy()
    for name, values in columns.items():
        cells.obs[name] = values
    return cells


def test_a_screen_gives_its_cascades(cells):
    assert likely(supports(read(cells)), 0.9) == EDGES


def test_nine_in_ten_sure_edges_of_random_screens_are_true():
    verdicts = []
    for seed in range(20, 26):
        true = satgrn.random_network(10, 2, "canalizing", seed)
        cells = satgrn.random_screen(true, 3000, doubles=10, seed=seed)
        edges = {edge[:2] for edge in true.edges}
        verdicts += [edge in edges for edge in likely(supports(read(cells, genes=true.genes)), 0.9)]
    assert len(verdicts) >= 20 and np.mean(verdicts) >= 0.9


@pytest.mark.parametrize("seed", range(3))
def test_the_cells_show_a_mediator_that_was_not_perturbed(seed):
    """In the pools, B and C both just follow A."""
    cells = singles(satgrn.random_screen(network(), 8000, seed=seed))
    found = supports(read(cells[cells.obs["perturbation"] != "B=0"].copy()))
    assert found["A", "B"] >= 0.9
    assert ("B", "C") in likely(found)
    assert ("A", "C") not in likely(found, 0.9)


def test_a_few_cells_that_lack_a_gene_by_chance_give_no_likely_edge():
    rng = np.random.default_rng(0)
    labels = np.repeat(["control", *(f"X{at}=0" for at in range(20)), "Rare=0"], [300, *[90] * 20, 12])
    replicates = np.arange(len(labels)) % 3
    counts = rng.poisson(1.2, (len(labels), len(GENES)))
    counts[(labels == "Rare=0") & (replicates == 0), 0] = 0
    obs = {"perturbation": labels, "replicate": replicates, "depth": 10_000}
    obs = pd.DataFrame(obs, [f"c{at}" for at in range(len(labels))])
    assert not likely(supports(read(anndata.AnnData(counts, obs, pd.DataFrame(index=GENES)))))


def graded_cascade(seed, change=-2.5):
    """Each gene follows the one before it, and the last falls as that rises. Their levels are not Boolean."""
    rng = np.random.default_rng(seed)
    labels = np.repeat(["NT", "NT", *"ABCEFG"], 600)
    logs = rng.normal(0, 0.35, (len(labels), len(GENES))) + change * (labels[:, None] == GENES)
    for gene, slope in enumerate([0.8, 0.8, -0.6], 1):
        logs[:, gene] += slope * logs[:, gene - 1]
    obs = {"perturbation": labels, "replicate": np.arange(len(labels)) % 3, "depth": 10_000}
    obs = pd.DataFrame(obs, [f"c{at}" for at in range(len(labels))])
    return anndata.AnnData(rng.poisson(10 * 2**logs), obs, pd.DataFrame(index=GENES))


@pytest.mark.parametrize("seed", range(3))
def test_a_graded_cascade_does_not_all_join_its_last_rule(seed):
    found = supports(read(graded_cascade(seed), control="NT"))
    assert likely(found, 0.9) == {("A", "B"), ("B", "C"), ("C", "D")}


def test_without_replicates_a_gene_that_was_lowered_is_on_in_the_best_network():
    cells = graded_cascade(0)
    del cells.obs["replicate"]
    data = read(cells, control="NT")
    assert any("Each condition is one sample" in note for note in data.notes)
    rules = dict(zip(GENES, solve(Problem(data)).network.rules, strict=True))
    assert [rules[gene] for gene in "AEFG"] == [satgrn.Rule.constant(1)] * 4


def test_genes_that_were_gained_but_read_as_lost_are_named():
    cells = graded_cascade(0, change=2)
    assert any("moved against their labels: A, B" in note for note in read(cells, control="NT").notes)
    assert not any("against" in note for note in read(cells, control="NT", gain=True).notes)


def test_shallow_cells_are_worth_their_counts():
    cells = graded_cascade(0)
    cells.obs.loc[cells.obs["perturbation"] == "G", "depth"] = 1000
    weights = {series.name: series.weights[0] for series in read(cells, control="NT").series}
    assert weights["G=0"] == pytest.approx((1 / 200 + 1 / 300) / (1 / 20 + 1 / 300))


@pytest.mark.parametrize("seed", range(3))
def test_labels_that_are_dealt_at_random_give_no_likely_edge(cells, seed):
    controls = cells[cells.obs["perturbation"] == "control"]
    labels = np.random.default_rng(seed).choice(["control", *(f"{gene}=0" for gene in GENES)], len(controls))
    assert not likely(supports(read(relabelled(controls, perturbation=labels, guide=labels))))


def test_the_answer_does_not_hang_on_the_order_of_the_cells_or_the_number_of_replicates(cells):
    usual = supports(read(cells))
    assert supports(read(cells[::-1].copy())) == pytest.approx(usual, abs=1e-3)
    for count in (1, 2, 40):
        replicates = [f"r{at % count}" for at in range(len(cells))]
        other = supports(read(relabelled(cells, replicate=replicates)))
        # Only the few doubles show F's regulators, and one sample of each is too little.
        shown = likely(usual, 0.9) - ({("B", "F"), ("E", "F")} if count == 1 else set())
        assert shown <= likely(other) and likely(other, 0.9) <= likely(usual)


def test_labels_may_be_genes_that_were_lost_or_gained(cells):
    own = cells[~cells.obs["perturbation"].str.contains("=1")]
    names = own.obs["perturbation"].str.replace("=0", "").str.replace(";", "+").replace("control", "NT")
    named = relabelled(own, perturbation=names)
    spelt = [series.perturbation for series in read(own.copy()).series]
    assert [series.perturbation for series in read(named, control="NT").series] == spelt
    gained = read(named, control="NT", gain=True).series
    assert [series.perturbation for series in gained] == [dict.fromkeys(held, 1) for held in spelt]
    with pytest.raises(InputError, match=r"names a gene, and not what was done.*control='NT'"):
        read(named)


def test_a_guide_that_did_nothing_is_named_and_left_out(cells):
    obs = cells.obs.astype(str)
    failed = obs.index[obs["perturbation"] == "control"][:60]
    obs.loc[failed, ["perturbation", "guide"]] = "A=0", "A_dud"
    data = read(relabelled(cells, **obs))
    assert any("did nothing" in note and "A_dud (A=0)" in note for note in data.notes)
    assert predict(Problem(data), None, "A=0").shift[1] < -2


def test_a_text_matrix_with_a_table_of_labels_is_read_as_the_annotated_file(cells, tmp_path, cli):
    own = singles(cells)
    own.to_df()[GENES].astype(int).T.to_csv(tmp_path / "counts.csv")
    own.obs.assign(depth=np.asarray(own.X.sum(axis=1)).ravel()).rename_axis("cell").to_csv(
        tmp_path / "cells.csv"
    )
    found = cli.json(
        "predict", "counts.csv", "--perturbations", "cells.csv", "--perturb", "A=0", cwd=tmp_path
    )
    assert found["shift"] == pytest.approx(predict(Problem(read(own)), None, "A=0").shift, abs=0.01)


def test_faults_in_the_labels_get_a_message(cells, tmp_path):
    with pytest.raises(InputError, match=r"no cell in .* has the label 'NTC'"):
        read(cells, control="NTC")
    with pytest.raises(InputError, match="is a control, so there is nothing to compare"):
        read(cells[cells.obs["perturbation"] != "control"].copy())
    with pytest.raises(InputError, match="all controls of one time"):
        read(cells[cells.obs["perturbation"] == "control"].copy())
    (tmp_path / "other.csv").write_text("cell,perturbation\nx1,control\nx2,A=0\n")
    with pytest.raises(InputError, match="x1"):
        read(cells, perturbations=tmp_path / "other.csv")
    rare = cells.obs["perturbation"] == "A=0"
    data = read(cells[~rare | (rare.cumsum() <= 4)].copy())
    assert any("A=0 (4)" in note and "left out" in note for note in data.notes)


def test_cells_with_collection_times_are_series_on_their_own_scale():
    rng = np.random.default_rng(0)
    hours = rng.choice([0, 1, 6, 12, 24, 48], 1200)
    means = np.column_stack([8 * np.exp(-hours / 6), 8 * hours / (hours + 12), np.full(len(hours), 4)])
    values = np.maximum(rng.normal(means, 1), 0)
    values[:3, 0] = 300
    obs = pd.DataFrame({"time": [f"{hour}h" for hour in hours]}, [f"c{at}" for at in range(len(hours))])
    data = read_series(anndata.AnnData(values, obs, pd.DataFrame(index=[*"ABC"])), time_column="time")
    (series,) = data.series
    assert series.times == ("0h", "1h", "6h", "12h", "24h", "48h")
    assert np.diff(series.clock) / np.diff(series.clock)[0] == pytest.approx([1, 5, 6, 12, 24])
    assert series.levels[:, 1] == pytest.approx([0.4, 0.8, 2.7, 4, 5.3, 6.4], abs=0.3)


def test_generate_makes_a_screen_that_solve_and_validate_read(cli, tmp_path):
    options = ["--screen", "--cells", 1500, "--doubles", 4, "-n", 6, "-o", "screen.h5ad"]
    cli("generate", *options, "--save-model", "true.bnet", cwd=tmp_path)
    labels = anndata.read_h5ad(tmp_path / "screen.h5ad").obs["perturbation"].unique()
    assert sorted(label.count("=") for label in labels) == [0, *[1] * 6, *[2] * 4]
    data = "screen.h5ad", "--perturbations", "perturbation", "--genes", "G1,G2,G3,G4,G5,G6"
    found = cli.json("validate", *data, cwd=tmp_path)
    assert (found["singles"], found["combinations"], found["folds"]) == (6, 4, 5)
    assert "sum of the singles" in cli("validate", *data, cwd=tmp_path).stdout
    assert "--screen" in cli("generate", "--doubles", 3, code=2).stderr
