"""What a series' perturbation may be, its batches, and the depth of counts."""

import numpy as np
import pandas as pd
import pytest

from satgrn import InputError, Problem, count, read_series, write_series


def held(*perturbations, genes=("GATA1", "B"), values=(0, 1)):
    rows = [
        [f"s{at}", time, text, *[values[time]] * len(genes)]
        for at, text in enumerate(perturbations)
        for time in (0, 1)
    ]
    return read_series(pd.DataFrame(rows, columns=["series", "time", "perturbation", *genes]))


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("heat;B=0", {"heat": 1, "B": 0}),
        ("B=0, heat shock", {"B": 0, "heat shock": 1}),
        ("IL1;IL10;b = 1", {"IL1": 1, "IL10": 1, "B": 1}),
        ("P1;P2=0;heat", {"P1;P2": 0, "heat": 1}),
        ("WT;heat", {"heat": 1}),
        ("Control", {}),
        ("X=0;Y=1", {"X": 0, "Y": 1}),
    ],
)
def test_a_perturbation_holds_genes_and_conditions(text, wanted):
    assert held(text, "", genes=("P1;P2", "B")).series[0].perturbation == wanted


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("b", "Write B=0 if it was lowered"),
        ("GATA1 inhibitor", "Write GATA1=0"),
        ("B_KO", "Write B=0"),
        ("heat+B=0", "as in A=0;C=1"),
        ("GATA1+B=0", "as in A=0;C=1"),
        ("GATA1=0 B=1", "as in A=0;C=1"),
        ("X=2", "GENE=0 or GENE=1"),
        ("37", "A condition is a word"),
        ("heat;heat=0", "both 0 and 1"),
    ],
)
def test_an_unclear_perturbation_is_a_question(text, message):
    with pytest.raises(InputError, match=message):
        held(text)


@pytest.mark.parametrize("values", [(0, 1), (2.5, 7.5)])
def test_unmeasured_genes_and_conditions_are_added_and_named(values):
    data = held("", "GAT1=0", "Heat", "heat;X=1", values=values)
    assert (data.genes, data.conditions) == (("GATA1", "B", "GAT1", "X", "Heat"), ("Heat",))
    assert [data.states(series)[1, 2:].tolist() for series in data.series] == [
        [-1, -1, 0],
        [0, -1, 0],
        [-1, -1, 1],
        [-1, 1, 1],
    ]
    assert (data.series[0].levels is None) == (values == (0, 1))
    assert "no readings: GAT1 (unless you meant GATA1), X." in data.notes[-2]


def test_a_condition_has_no_regulators_and_is_always_a_possible_one(tmp_path):
    data = held("", "heat")
    assert Problem(data, regulators=["B"]).regulators == ("B", "heat")
    write_series(data, tmp_path / "again.csv")
    again = read_series(tmp_path / "again.csv")
    assert [each.perturbation for each in again.series] == [{}, {"heat": 1}]
    assert count(Problem(again, k=1)).count > count(Problem(data, k=1)).count


def test_options_take_a_condition_and_no_unknown_gene(cli, tmp_path):
    path = tmp_path / "data.csv"
    path.write_text("series,time,perturbation,A\na,0,,0\na,1,,0\nb,0,heat,0\nb,1,heat,1\n")
    assert cli.json("predict", path, "--perturb", "heat")["perturbation"] == {"heat": 1}
    assert cli.json("predict", path, "--perturb", "wt")["perturbation"] == {}
    cli("suggest", path, "--candidate", "heat;A=0", "--candidate", "heat")
    cli("solve", path, "-o", tmp_path / "own.bnet")
    assert cli.json("score", tmp_path / "own.bnet", path)["mismatches"] == 0
    assert "no gene 'X'" in cli("predict", path, "--perturb", "X=0", code=2).stderr
    assert "GENE=0 or GENE=1" in cli("predict", path, "--perturb", "A", code=2).stderr


@pytest.mark.parametrize("labels", [("x", "y"), (1, 2), (0, 1)])
@pytest.mark.parametrize("in_sheet", [False, True])
@pytest.mark.parametrize("header", ["series", "condition"])
def test_a_batch_is_no_gene_and_cuts_no_course(labels, in_sheet, header):
    design = pd.DataFrame({header: np.repeat(["a", "b"], 4), "time": [*range(4)] * 2, "perturbation": ""})
    design["batch"] = np.tile(np.repeat(labels, 2), 2)
    levels = pd.DataFrame(np.random.default_rng(0).normal(8, 1, (8, 2)), columns=["A", "B"])
    names = [f"lib{at}" for at in range(8)]
    if in_sheet:
        data = read_series(levels.assign(sample=names), samples=design.assign(sample=names))
    else:
        data = read_series(pd.concat([design, levels], axis=1))
    assert data.genes == ("A", "B")
    assert [each.batches for each in data.series] == [tuple(map(str, np.repeat(labels, 2)))] * 2


def counts(rng, genes, depths):
    """Six samples, in which the first gene rises sixteenfold halfway."""
    means = np.outer(depths, 2 ** rng.uniform(6, 14, genes))
    means[3:, 0] *= 16
    return pd.DataFrame(rng.poisson(means).T, columns=[f"{hour}h" for hour in range(6)]).add_prefix(
        "G", axis=0
    )


@pytest.mark.parametrize("genes", [40, 800])
def test_counts_are_corrected_for_depth(genes):
    table = counts(np.random.default_rng(0), genes, [1, 4, 0.5, 0.2, 3, 1])
    data = read_series(table)
    assert np.median(np.ptp(data.series[0].levels, axis=0)) < 0.3
    assert data.series[0].states[:, 0].tolist() == [0, 0, 0, 1, 1, 1]
    assert any("depth" in note for note in data.notes)
    assert np.median(np.ptp(read_series(table, scale="log").series[0].levels, axis=0)) > 4


def test_counts_of_a_narrow_range_are_corrected_too():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        rng.poisson(np.outer(rng.uniform(200, 900, 45), [1, 1, 0.4, 0.4])), columns=[0, 1, 2, 3]
    )
    data = read_series(table.add_prefix("G", axis=0).add_suffix("h"))
    assert data.scale.kind == "log" and np.median(np.ptp(data.series[0].levels, axis=0)) < 0.3


def test_a_panel_that_rises_beside_a_steady_gene_keeps_its_rise():
    table = counts(np.random.default_rng(0), 40, 4.0 ** np.arange(6))
    table.loc["ACTB"] = 5000
    assert np.median(np.ptp(read_series(table).series[0].levels, axis=0)) > 9
