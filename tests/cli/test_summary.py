"""What the terminal shows first: the usual options, a short summary, and one bar."""

import re
from itertools import pairwise
from pathlib import Path

import pytest

import satgrn
from satgrn import Rule
from satgrn.errors import unknown_gene
from satgrn.runtime.run import Run
from satgrn_cli.progress import Estimate


def test_the_help_begins_with_the_usual_options(cli):
    first = cli("solve", "--help").stdout.partition("Options")[2].partition("╰")[0]
    named = re.findall(r"^│ (--[\w-]+)", first, re.MULTILINE)
    assert {"--prior", "--perturbations", "--output", "--report"} <= {*named}
    assert len(named) <= 13


def test_costs_and_the_choice_of_model_need_verbose(cli):
    data = Path(__file__).parents[2] / "examples" / "yeast.csv"
    plain = cli("solve", data)
    full = cli("solve", data, "--verbose")
    for words in ("at a cost of", "The evidence chose"):
        assert words not in plain.stdout + plain.stderr
        assert words in full.stdout + full.stderr
    assert "To find sure edges, give known ones as --prior" in plain.stdout
    assert any("The evidence chose" in note for note in cli.json("solve", data)["notes"])


def test_the_estimate_is_for_the_whole_run_and_the_bar_never_falls():
    estimate = Estimate(0)
    seen = []

    def progress(label, done, total):
        now = 10 * fold + done / 10
        estimate.update(now, label, done, total)
        seen.append((now, estimate.share, estimate.left(now)))

    run = Run(progress=progress)
    for fold in range(4):
        share = run.share(1 / (4 - fold))
        for done in range(1, 100):
            share.report("Weighing rules", done, 100)
    assert all(before[1] <= after[1] for before, after in pairwise(seen))
    for now, share, left in seen[10:]:
        assert left == pytest.approx(40 - now, abs=0.01)
        assert share == pytest.approx(now / 40, abs=0.01)


def test_a_search_of_unknown_length_gets_no_estimate():
    estimate = Estimate(0)
    for now in range(5):
        estimate.update(now, "Solving", now, None)
    assert (estimate.share, estimate.left(5)) == (0, None)


def test_an_edge_against_the_priors_sign_is_named(cli, tmp_path):
    network = satgrn.Network(("A", "B", "C"), (Rule((2,), "01"), Rule((0,), "10"), Rule((1,), "01")))
    satgrn.write_series(satgrn.random_series(network, 8, 6), tmp_path / "series.csv")
    (tmp_path / "prior.csv").write_text("source,target,sign\nA,B,+\nB,C,+\n")
    printed = cli("solve", "series.csv", "--prior", "prior.csv", cwd=tmp_path).stdout
    assert re.search(r"The prior has the other sign for these: A represses B \([^)]*\)\.\n", printed)


def test_wide_attractors_are_told_apart_by_name(cli, tmp_path):
    rules = ["A, !B", "B, !A", "C, 1", *(f"G{at}, 0" for at in range(20))]
    (tmp_path / "switch.bnet").write_text("\n".join(rules))
    printed = cli("attractors", "switch.bnet", cwd=tmp_path).stdout
    assert "All have C on." in printed
    assert sorted(re.findall(r"Number \d has (.*) besides\.", printed)) == ["A on", "A, B moving", "B on"]


def test_experiments_are_ranked_by_the_target(cli, tmp_path):
    (tmp_path / "chain.bnet").write_text("A, 0\nB, 0\nC, B\n")
    asked = "--model", "chain.bnet", "--from", "000", "--each", 1, "--target", "C=1", "--keep", "C"
    table = cli("predict", *asked, cwd=tmp_path).stdout.partition("\nexperiment")[2]
    assert table.splitlines()[1].startswith("B=1")


def test_transposed_letters_are_the_nearest_name():
    assert "'p53'" in str(unknown_gene("p35", ["p73", "p53", "p38"], "--keep"))


def test_the_first_line_counts_only_the_samples_in_the_file(cli, tmp_path):
    rows = ["series,time,A,B", "x,0,0,1", "x,1,1,", "x,2,1,0", "y,0,0,0", "y,2,1,1"]
    (tmp_path / "series.csv").write_text("\n".join(rows))
    assert "5 time points, 1 empty cell" in cli("binarize", "series.csv", cwd=tmp_path).stderr


def test_a_forecast_names_the_values_that_its_networks_overrule(tmp_path):
    (tmp_path / "states.csv").write_text("state,A,B\nrest,1,0\n")
    stated = {"states": tmp_path / "states.csv", "require": "steady rest", "noise": 0}
    copying = satgrn.Prior((satgrn.PriorEdge("A", "B", "+", status="required"),))
    notes = satgrn.predict(satgrn.Problem(prior=copying, k=1, **stated)).notes
    assert any(note.startswith("One best fit overrules 1 observed value") for note in notes)


def test_a_perturbed_gene_that_is_left_out_is_named(tmp_path):
    rows = ["series,time,perturbation,A,B", "x,0,,0,1", "x,1,,1,1", "y,0,A=0,0,0", "y,1,A=0,0,1"]
    (tmp_path / "series.csv").write_text("\n".join(rows))
    notes = satgrn.read_series(tmp_path / "series.csv", genes="B").notes
    assert any(note.startswith("Perturbed but left out") and ": A." in note for note in notes)
