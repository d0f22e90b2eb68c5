"""Sets of networks as files, and as the model of a question."""

import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

import satgrn
from io_helpers import networks
from satgrn import InfeasibleError, InputError, Problem
from strategies import dataset

PROBLEM = Problem(dataset("001 010 110 110"), k=2, noise=0)


def archive(path, **files):
    with zipfile.ZipFile(path, "w") as packed:
        for name, text in files.items():
            packed.writestr(name if "." in name else f"{name}.bnet", text)
    return path


@given(networks(), st.sampled_from(["set.zip", "set.jsonl", "set.jsonl.gz"]))
def test_saved_networks_are_read_back(tmp_path_factory, network, name):
    path = tmp_path_factory.mktemp("sets") / name
    saved = (network, network.perturbed({network.genes[0]: 1}), network)
    assert satgrn.save_networks(saved, path) == 3
    assert satgrn.read_networks(path) == saved


@pytest.mark.parametrize("name", ["all.zip", "all.jsonl"])
def test_a_saved_set_answers_as_its_problem_does(cli, tmp_path, name):
    satgrn.write_series(PROBLEM.data, tmp_path / "abc.csv")
    listing = cli("enumerate", "abc.csv", "-k", 2, "--all", "-o", name, cwd=tmp_path)
    assert not listing.stdout and "Saved 216 networks" in listing.stderr
    stored = Problem(model=tmp_path / name)
    assert satgrn.count(stored).count == 216
    assert satgrn.count(stored).edges[0].share == pytest.approx(satgrn.count(PROBLEM).edges[0].share)
    ours, theirs = (satgrn.predict(each, "001", "A=1") for each in (stored, PROBLEM))
    assert ours.on == pytest.approx(theirs.on) and ours.changed == pytest.approx(theirs.changed)
    assert (ours.basis.over, ours.basis.exact) == ("given", True)
    ours, theirs = (satgrn.control(each, "B=1", min_share=0.6) for each in (stored, PROBLEM))
    assert ours.interventions == theirs.interventions != ()
    assert satgrn.suggest(stored, starts=["001"], length=4).experiments
    assert "takes one model" in cli("solve", "--model", name, cwd=tmp_path, code=2).stderr
    assert "an input of this run" in cli("sample", "--model", name, "-o", name, cwd=tmp_path, code=2).stderr


def test_new_data_narrow_a_set_down():
    every = [fit.network for fit in satgrn.enumerate_networks(PROBLEM)]
    more = dataset("001 010 110 110", "100 110")
    kept = {fit.network for fit in satgrn.enumerate_networks(Problem(more, model=every))}
    assert kept == {fit.network for fit in satgrn.enumerate_networks(Problem(more, k=2))}
    assert satgrn.predict(Problem(more, model=every, noise=0)).basis.networks == len(kept) < len(every)
    assert satgrn.predict(Problem(more, model=every)).basis.networks == len(every)
    assert {fit.network for fit in satgrn.sample(Problem(more, model=every), 20).fits} <= kept
    with pytest.raises(InfeasibleError, match="None of the 216"):
        satgrn.predict(Problem(dataset("001 111"), model=every, max_mismatches=0))


def test_a_network_that_is_given_twice_counts_twice(tmp_path):
    kept = "A, A\nB, A\n"
    path = archive(tmp_path / "set.zip", a=kept, b=kept, c="B, !A\nA, A\n")
    problem = Problem(model=path, states={"start": "10", "both": "11"}, dynamics="async")
    assert satgrn.predict(problem, "start").ends_on[1] == pytest.approx(2 / 3, abs=0.01)
    assert satgrn.count(problem).count == 2


def test_other_files_in_a_zip_are_passed_over(tmp_path):
    files = {
        "set/1.BNET": "\ufeffA, B\r\n",
        "__MACOSX/set/._1.bnet": "\0",
        "README.txt": "Ours",
        "2": "A, 1\n",
    }
    first, second = satgrn.read_networks(archive(tmp_path / "set.zip", **files))
    assert (str(first), str(second)) == ("A = B\nB = B", "A = 1\nB = B")


def test_bad_sets_are_refused(tmp_path):
    (tmp_path / "cut.zip").write_bytes(b"PK\x03\x04")
    (tmp_path / "cut.jsonl").write_text('{"network": {"A": {"rule": "A"}}}\n{"network": {"A"')
    (tmp_path / "empty.jsonl").write_text('{"complete": true, "listed": 0}\n')
    for path, message in [
        (tmp_path / "cut.zip", "damaged"),
        (tmp_path / "cut.jsonl", "line 2"),
        (tmp_path / "empty.jsonl", "holds no network"),
        (archive(tmp_path / "none.zip", **{"a.txt": "A, A"}), "no .bnet file"),
        (archive(tmp_path / "odd.zip", a="A, B\nB, A", b="A, A"), "has a rule for B"),
        (archive(tmp_path / "bad.zip", a="A, A", b="A, A &"), "b.bnet in .*line 1"),
    ]:
        with pytest.raises(InputError, match=message):
            satgrn.read_networks(path)
    path = archive(tmp_path / "set.zip", a="A, B\nB, A", b="A, A\nB, A")
    with pytest.raises(InputError, match="no rule for C"):
        Problem(PROBLEM.data, model=path)
    for call in (satgrn.solve, satgrn.revise, satgrn.encode):
        with pytest.raises(InputError, match="takes one model"):
            call(Problem(dataset("01 10"), model=path))
    with pytest.raises(InputError, match="takes one model"):
        satgrn.read_model(path)
