import json

from satgrn.io import read_edges, read_model

HMEC = "examples/hmec.csv"


def test_haider_pal_reaches_11_on_hmec_with_no_prior(cli):
    found = cli.json("infer", HMEC, "--method", "haider-pal")
    assert (found["score"], found["max_score"], found["mismatches"]) == (11, 11, 3)
    assert found["network"]["YWHAQ"] == {"regulators": [], "table": "0", "rule": "0"}
    assert [list(edge) for edge in found["edges"]] == [["source", "target", "sign"]] * 18


def test_text_and_files_hold_the_methods_own_edges(cli, tmp_path):
    stored, table, prior = (tmp_path / name for name in ("result.json", "edges.csv", "prior.csv"))
    prior.write_text("source,target\nITGA6,ITGB4\n")
    done = cli("infer", HMEC, "--method", "lbf-mi", "--prior", prior, "-o", stored, "-o", table)
    assert ["ITGA6", "ITGA6", "1"] in map(str.split, done.stdout.splitlines())
    assert "no use for --prior" in done.stderr
    assert len(read_edges(table)) == len(json.loads(stored.read_text())["edges"]) == 6
    assert len(read_model(stored).edges) == 5


def test_a_stored_result_is_scored_by_the_methods_own_edges(cli, tmp_path):
    stored, table = tmp_path / "result.json", tmp_path / "edges.csv"
    cli("infer", HMEC, "--method", "haider-pal", "-o", stored, "-o", table)
    found = cli.json("score", stored, HMEC, "--truth", table)
    assert (found["score"], found["inconsistency"], found["f"], found["similarity"]) == (11, 0.1, 1, None)


def test_the_prior_is_never_overwritten(cli, tmp_path):
    prior = tmp_path / "prior.csv"
    prior.write_text("source,target\nITGA6,ITGB4\n")
    cli("infer", HMEC, "--method", "haider-pal", "--prior", prior, "-o", prior, code=2)
    assert prior.read_text() == "source,target\nITGA6,ITGB4\n"
