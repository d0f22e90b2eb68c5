from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import satgrn
from satgrn import Dataset, Network, Problem, Series
from satgrn.dynamics.basins import states_of
from satgrn.dynamics.diagrams import diagram_of
from satgrn.ensemble import Ensemble, unpacked
from satgrn.io.models.reading import parse_model
from satgrn.io.models.rules import rule_of
from satgrn.model import WideRule
from satgrn.model.formula import joined, literal, negation
from satgrn.revision.edits import Editor
from satgrn.revision.restating import restated
from satgrn.walks import Walks

TRUE = "A, A\nB, B\nC, A & !B\nD, C | B\nE, D & A\nF, !E\nG, (F | C) & !B\nH, G\n"
WIDE = (
    "".join(f"I{at}, I{at}\n" for at in range(12))
    + "W, I0 & I1 & I2 | I3 & I4 & !I5 | I6 & I7 & I8 | I9 & I10 & !I11\nX, W\n"
)
STATES = states_of(np.arange(32), 5)

formulas = st.recursive(
    st.builds(literal, st.integers(0, 4), st.booleans()),
    lambda parts: (
        st.builds(joined, st.sampled_from(["and", "or"]), st.lists(parts, min_size=2, max_size=3))
        | parts.map(negation)
    ),
    max_leaves=7,
)


def model(text=TRUE, *edits):
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        text = text.replace(old, new)
    return parse_model(text.encode(), "model.bnet")


def series(truth, noise, count=30, seed=0):
    rng = np.random.default_rng(seed)
    paths = [rng.integers(0, 2, (count, len(truth.genes)), np.int8)]
    for _ in range(3):
        paths.append(truth.step(paths[-1]))
    flipped = np.stack(paths, axis=1) ^ (rng.random((count, 4, len(truth.genes))) < noise)
    return Dataset(truth.genes, tuple(Series(each, str(at)) for at, each in enumerate(flipped)))


def levels(truth, without=(), off=(), seed=0):
    """Each gene relaxes towards its rule, from eight starts."""
    rng, rows = np.random.default_rng(seed), []
    for course in range(8):
        level = rng.integers(0, 2, len(truth.genes)).astype(float)
        level[[*off]] = 0
        for tick in range(25):
            if tick % 4 == 0:
                rows.append([f"s{course}", tick, *(6 + 3 * level + rng.normal(0, 0.15, len(level)))])
            level = level + 0.15 * (
                truth.step((rng.random((200, len(level))) < level).astype(np.int8)).mean(0) - level
            )
    return satgrn.read_series(
        pd.DataFrame(rows, columns=["series", "time", *truth.genes]).drop(columns=[*without])
    )


def changes(found):
    return {each.gene: each.after for each in found.changed}


@pytest.mark.parametrize("noise", [0, 0.03])
def test_just_the_spoilt_rules_change_and_keep_their_form(noise):
    data = series(model(), noise)
    found = satgrn.revise(Problem(data, model=model(TRUE, "D & A", "D | A", "C | B", "C")))
    assert found.network == model() and changes(found) == {"D": "C | B", "E": "A & D"}
    assert all(each.support > 0.9 and each.mends for each in found.changed)
    assert found.mismatches < found.mismatches_before and (noise or not found.mismatches)
    assert not satgrn.revise(Problem(data, model=model())).changed


def test_data_without_a_signal_change_nothing():
    found = satgrn.revise(Problem(series(model(), 0.5), model=model()))
    assert not found.changed and len(found.unexplained) > 5 and max(found.suspects.values(), default=0) < 0.5
    rng = np.random.default_rng(0)
    states = {f"s{at}": rng.integers(0, 2, 8).tolist() for at in range(6)}
    found = satgrn.revise(
        Problem(model=model(), states=states, require=[f"steady {name}" for name in states])
    )
    assert all(each.support < 0.9 for each in found.changed)


def test_one_misread_value_changes_nothing():
    data = series(model(), 0)
    states = data.series[0].states.copy()
    states[1, 2] ^= 1
    data = replace(data, series=(Series(states), *data.series[1:]))
    assert not satgrn.revise(Problem(data, model=model())).changed


def test_levels_find_a_wrong_rule_and_spare_the_others():
    spoilt = model(TRUE, "F, !E", "F, E")
    assert changes(satgrn.revise(Problem(levels(model()), model=spoilt))) == {"F": "!E"}
    found = satgrn.revise(Problem(levels(model(), "C"), model=spoilt))
    assert changes(found) == {"F": "!E"} and "cannot test" in found.notes[-1] and "C, D, G" in found.notes[-1]


@pytest.mark.parametrize("seed", range(4))
def test_a_regulator_that_never_moves_is_no_evidence_against_a_rule(seed):
    assert not satgrn.revise(Problem(levels(model(), off=[1], seed=seed), model=model())).changed


def test_statements_add_to_what_the_series_say():
    truth, held = model(), "with A=1;B=1;D=0"
    data = series(truth, 0.03)
    data = replace(data, series=tuple(s for s in data.series if not s.states[:, 1].sum() > 1))
    problem = Problem(data, model=truth, states={"x": "C=1"}, require=[f"steady x {held}"], noise=0.001)
    found = satgrn.revise(problem)
    assert set(changes(found)) == {"C"} and found.changed[0].meets and found.states["x"][2] == 1


def test_genes_that_only_the_data_have_get_rules():
    found = satgrn.revise(Problem(series(model(), 0.02), model=model(TRUE, "H, G\n", "", "F, !E", "F, E")))
    assert changes(found) == {"F": "!E"} and found.added == {"H": "G"}


@pytest.mark.parametrize("noise", [0, None])
def test_a_wide_rule_is_revised(noise):
    data = series(model(WIDE), 0, count=60)
    found = satgrn.revise(Problem(data, model=model(WIDE, "I3 & I4", "I3 & !I4"), noise=noise))
    assert set(changes(found)) == {"W"} and not found.mismatches
    assert noise == 0 or found.changed[0].after == model(WIDE).rule_text(12)


def test_a_wide_rule_is_kept_by_the_posterior():
    truth = model(WIDE)
    problem = Problem(series(truth, 0.02), model=truth, change="X")
    assert satgrn.solve(problem).network == truth
    assert satgrn.predict(problem, "11100000000000").ends_on[-1] > 0.9
    states = {"start": "11100000000000", "end": "111000000000?1"}
    problem = Problem(model=truth, change="X", k=1, states=states, require=["start -> end", "steady end"])
    assert satgrn.predict(problem, "start", draws=100).ends_on[-2] > 0.9


@given(formulas, st.integers(0, 1 << 32))
def test_each_edit_gains_what_it_claims(formula, seed):
    editor = Editor(STATES, np.random.default_rng(seed).normal(size=32), np.arange(5), np.zeros(5))
    for edit in (*editor.edits(formula, 400), *editor.terms(formula)):
        assert edit.gain == pytest.approx(
            editor.log_odds @ (1 * edit.formula.evaluate(STATES) - formula.evaluate(STATES))
        )


@given(formulas, formulas)
def test_a_restated_rule_is_the_same_rule(old, new):
    assert rule_of(restated(old, rule := rule_of(new, "")).formula, "") == rule


@given(st.lists(formulas, min_size=5, max_size=5))
def test_diagrams_give_what_tables_do(own):
    tables = [rule_of(formula, "") for formula in own]
    wide = [WideRule(r.regulators, r.signs, r.formula) if r.regulators else r for r in tables]
    for rule in (*tables, *wide):
        assert (diagram_of(rule).chance(lambda gene: STATES[:, gene]) == rule.evaluate(STATES)).all()
    network = Network(tuple("ABCDE"), tuple(tables))
    for make in (Ensemble, lambda networks: Walks(networks, 1, 0, permissive=True)):
        paths = []
        for narrow in (5, -1):
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr("satgrn.ensemble.NARROW", narrow)
                paths.append([unpacked(words, 32) for words in make([network] * 2).paths(STATES, 3)])
        assert np.array_equal(*paths)


def test_a_kept_rule_that_is_plainly_wrong_is_named():
    wrong = model(TRUE, "H, G", "H, !G")
    found = satgrn.revise(Problem(series(model(), 0.02), model=wrong), keep="H")
    assert "H" in found.unexplained and not found.changed


def test_wide_rules_are_revised_over_several_steps():
    truth = model("A, A\nB, !B\nC, A\nD, C\nE, A & B & C & D\n")
    data = series(truth, 0.02, count=12)
    assert not satgrn.revise(Problem(data, model=truth, k=2, steps=(1, 2))).changed


def test_a_true_model_is_validated():
    assert "shuffled fit" in satgrn.validate(Problem(series(model(), 0), model=model()), folds=2).beats
