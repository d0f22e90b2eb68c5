import threading

import pytest

from satgrn.evaluation.side_by_side import compare
from satgrn.methods import relnet
from satgrn.methods.infer import METHODS, infer
from satgrn.model import Prior, PriorEdge
from satgrn.problem import Problem
from worked_examples import HMEC, TOY, TOY_NETWORK, wiring


def by_name(comparison):
    return {entry.name: entry for entry in comparison.entries}


def test_each_row_is_what_the_method_gives_alone():
    rows = by_name(compare(Problem(HMEC, k=2), seed=3))
    assert list(rows) == ["solve", *METHODS, "every edge", "nothing changes"]
    for method in METHODS:
        alone = infer(HMEC, method, k=2, seed=3)
        assert (rows[method].edges, rows[method].mismatches) == (alone.edges, alone.mismatches)
    assert [rows[name].mismatches for name in ("solve", "every edge", "nothing changes")] == [3, None, 4]


def test_accuracy_and_the_baselines():
    comparison = compare(Problem(TOY), TOY_NETWORK)
    header, rows = comparison.table()
    assert header[-7:] == ["precision", "recall", "F", "signs right", "signed F", "R", "next state"]
    assert rows[0][:6] + rows[0][-7:] == ["solve", "optimal", "5", "0", "3", "2", *["1.000"] * 7]
    assert rows[-2] == ["every edge", "baseline", "6", *"----", "0.833", "1.000", "0.909", *"----"]
    assert rows[-1][2:] == ["0", "10", "8", "1", "-", *["0.000"] * 3, "-", "0.000", "0.000", "0.583"]


def test_unequal_terms_are_stated():
    notes = compare(
        Problem(TOY, prior=wiring("2"), require=("no-cycles",)), methods=["haider-pal", "clr"]
    ).notes
    assert [note.split()[-1] for note in notes] == ["clr.", "clr.", "require."]


def test_mismatches_are_counted_alike_over_several_steps():
    rows = by_name(compare(Problem(HMEC, steps=(1, 2)), methods=["haider-pal"]))
    assert rows["solve"].mismatches <= rows["haider-pal"].mismatches <= 3


def test_a_method_with_no_answer_leaves_the_others_theirs(monkeypatch):
    monkeypatch.setattr(relnet, "MAX_GENES", 2)
    prior = Prior(tuple(PriorEdge(source, "x1", status="required") for source in TOY.genes))
    comparison = compare(Problem(TOY, k=2, prior=prior), TOY_NETWORK, ["haider-pal", "clr", "best-fit"])
    assert [entry.status for entry in comparison.entries[:4]] == ["infeasible"] * 2 + ["refused", "optimal"]
    assert all(entry.notes for entry in comparison.entries[:3])


@pytest.mark.parametrize("method", ["solve", "lbf-mi"])
def test_nothing_starts_after_an_interrupt(method):
    stop = threading.Event()
    stop.set()
    assert by_name(compare(Problem(TOY), stop=stop))[method].status == "stopped"
