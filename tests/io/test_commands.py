"""`binarize`, `convert`, and the options for reading and saving, as whole processes."""

import json

from satgrn.io import read_model


def test_binarize_shows_thresholds_and_saves_the_tidy_form(cli, file, tmp_path):
    data = file("gene,0h,1h,2h,3h\nNF-κB,1,2,8,9\nflat,4,4,4,4\n")
    done = cli("binarize", data, "-o", tmp_path / "binary.csv")
    assert done.stdout.splitlines()[1].split() == ["NF-κB", "5", "1.5", "8.5", "0.98", "clear", "0011"]
    assert "2 genes, 1 series, 4 time points, 0 empty cells" in done.stderr
    shown = cli.json("binarize", tmp_path / "binary.csv")
    assert shown["series"][0]["states"] == ["00", "00", "10", "10"]
    assert shown["levels"]["flat"]["levels"] == "constant"


def test_convert(cli, file, tmp_path):
    model = file("A, B & !C\nB, 1\n", "model.bnet")
    assert "keep their value: C" in cli("convert", model, tmp_path / "model.sbml").stderr
    assert read_model(tmp_path / "model.sbml") == read_model(model)
    assert "input of this run" in cli("convert", model, model, code=2).stderr


def test_solve_saves_several_formats_and_a_record_of_the_run(cli, file, tmp_path):
    data = file("A,B,C\n0,0,1\n0,1,0\n1,1,0\n1,1,0\n")
    prior = file("source,target,sign,status\nB,A,+,required\n", "prior.csv")
    outputs = [tmp_path / f"out.{extension}" for extension in ("json", "bnet", "svg")]
    options = ["--prior", prior, "--regulators", "B,C", "--seed", 4, "--jobs", 1]
    cli("solve", data, *options, *(part for path in outputs for part in ("-o", path)))
    stored = json.loads(outputs[0].read_bytes())
    assert (stored["seed"], stored["options"]["regulators"]) == (4, "B,C")
    assert [each["path"] for each in stored["inputs"]] == [str(data), str(prior)]
    assert "B" in stored["network"]["A"]["regulators"]
    assert read_model(outputs[0]) == read_model(outputs[1])
    assert "<svg" in outputs[2].read_text("utf-8")


def test_a_bad_destination_is_reported_before_anything_is_read(cli, file, tmp_path):
    data = file("A\n0\n1\n")
    for destination in (data, tmp_path / "absent" / "out.json"):
        assert cli("solve", data, "-o", destination, code=2).stderr.startswith("satgrn: Cannot write")
