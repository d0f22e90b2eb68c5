"""What the terminal shows first: the usual options, a short summary, and one bar."""

import re
from itertools import pairwise
from pathlib import Path

import pytest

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
