import pytest

from satgrn.evaluation.generators import random_network
from satgrn.io import read_model, read_prior, read_series
from satgrn.saving import save

HMEC = "examples/hmec.csv"


def test_generated_files_go_through_score_and_compare(cli, tmp_path):
    series, model, prior, page = (tmp_path / name for name in ("s.csv", "m.bnet", "p.csv", "r.html"))
    cli("generate", "--genes", 6, "--series", 30, "-o", series, "--save-model", model, "--save-prior", prior)
    assert read_model(model) == random_network(6)
    assert len(read_prior(prior).edges) == 11
    assert cli("generate", "--model", model, "--series", 30).stdout == series.read_text()

    lines = list(map(str.split, cli("score", model, series, "--truth", model).stdout.splitlines()))
    assert ["inconsistency", "0", "of", "1,620", "(0.0000)"] in lines and ["F", "1.0000"] in lines

    found = cli.json("compare", series, "--truth", model, "--methods", "reveal,clr", "--report", page)
    rows = {row["method"]: row for row in found["methods"]}
    assert list(rows) == ["solve", "reveal", "clr", "every edge", "nothing changes"]
    assert rows["solve"]["f"] == rows["reveal"]["next_state"] == rows["every edge"]["recall"] == 1
    assert rows["nothing changes"]["attractors"] == {"count": "64", "longest": 1, "complete": True}
    assert "nothing changes" in page.read_text()


def test_generate_adds_empty_cells(cli, tmp_path):
    cli("generate", "--kind", "canalizing", "--empty", 0.2, "--noise", 0.1, "-o", tmp_path / "s.tsv")
    assert read_series(tmp_path / "s.tsv").empty_cells == pytest.approx(100, abs=30)


@pytest.mark.parametrize(
    "options",
    [("-o", "a.csv", "--save-prior", "a.csv"), ("-o", "a.csv", "--save-model", "m.bnet"), ("--genes", "4")],
)
def test_a_refused_generate_writes_nothing(cli, tmp_path, options):
    save(random_network(3), tmp_path / "m.bnet")
    cli("generate", "--model", "m.bnet", *options, cwd=tmp_path, code=2)
    assert [path.name for path in tmp_path.iterdir()] == ["m.bnet"]


def test_search_space_sets_the_count_beside_the_estimate(cli):
    formulas, found = cli.json("search-space", "-n", 6, "-k", 3, "-L", 5), cli.json("search-space", HMEC)
    assert formulas["space_left"] == pytest.approx(1.6497827e15, rel=1e-7)
    assert found == formulas | {"count": "1045837750026240000", "kind": "exact", "mismatches": 3}
    assert "-n and -L" in cli("search-space", "-n", 6, code=2).stderr
