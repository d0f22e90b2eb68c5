"""Shifts in level, for one experiment or many."""

import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

import satgrn
from satgrn import Experiment, InputError, LimitError, Problem, predict, predict_each, read_series, solve
from satgrn.decisions.outcomes import UNTRIED
from satgrn.ensemble import packed, shares_of
from satgrn.inference.failures import failure_notes
from satgrn.model.means import group_means
from satgrn.responses.mixture import Spread, with_switches

REGULATORS = [f"R{at}" for at in range(6)]
NOISE = 0.15


def levels(held, effects):
    """Each regulator that is lost takes each target some share of the way down."""
    left = np.prod(
        [1 - effects[REGULATORS.index(gene)] for gene in held] or [np.ones(effects.shape[1])], axis=0
    )
    return np.concatenate([[5 - 3 * (gene in held) for gene in REGULATORS], 2 + 3 * left])


def screen(holds, seed=0, signal=True):
    """Return the table, and a function that measures a new shift."""
    rng = np.random.default_rng(seed)
    effects = (
        signal * rng.uniform(0.4, 0.9, (len(REGULATORS), 24)) * (rng.random((len(REGULATORS), 24)) < 0.3)
    )
    genes = [*REGULATORS, *(f"T{at}" for at in range(24))]
    rows = [
        [
            f"{'+'.join(held) or 'wt'} {replicate}",
            "steady",
            text(held),
            *rng.normal(levels(held, effects), NOISE),
        ]
        for held in [(), *holds]
        for replicate in range(3)
    ]
    table = pd.DataFrame(rows, columns=["series", "time", "perturbation", *genes])
    controls = table[genes][:3].mean().to_numpy()
    return table, lambda held: rng.normal(levels(held, effects), NOISE / 3**0.5) - controls


def text(held):
    return ";".join(f"{gene}=0" for gene in held)


SINGLES = [(gene,) for gene in REGULATORS]
DOUBLES = list(combinations(REGULATORS, 2))


@pytest.fixture(scope="module")
def fitted():
    return solve(Problem(read_series(screen(SINGLES)[0])))


def test_a_gene_that_is_on_and_rises_far_stays_on():
    """Its scatter hides whether it has two levels, so any large shift might be taken for a switch."""
    labels = ["", "A=0", "Up=0", *(f"X{at}=0" for at in range(6))]
    levels = np.random.default_rng(0).normal(0, 0.6, (len(labels), 8))
    levels[:, 0] = [0, -4, 3.3, 0.9, -0.2, 0.4, -0.6, 0.6, 0]
    frame = pd.DataFrame(levels, columns=[*"ABCDEFGH"])
    data = read_series(frame.assign(series=[*"abcdefghi"], time="steady", perturbation=labels))
    found = predict(Problem(data), None, "Up=0")
    assert found.shift[0] == pytest.approx(3.3) and found.changed[0] < 0.1


def test_a_perturbation_that_the_data_hold_is_forecast_as_it_was_measured(fitted):
    means = screen(SINGLES)[0].groupby("perturbation").mean(numeric_only=True)
    found = predict(fitted, None, "R2=0")
    assert found.shift == pytest.approx(means.loc["R2=0"] - means.loc[""], abs=1e-5)
    assert UNTRIED not in found.notes
    assert (found.changed[found.shift < -2][1:] > 0.9).all() and (
        found.changed[abs(found.shift) < 0.2] < 0.1
    ).all()
    assert not predict(fitted).shift.any()


@pytest.mark.parametrize("seed", range(3))
def test_doubles_are_forecast_better_than_by_their_sum_and_lie_in_their_intervals(seed):
    table, measure = screen(SINGLES, seed)
    found = predict_each(Problem(read_series(table)), [*map(text, SINGLES)], each=2)
    assert [tuple(held) for held in found.perturbations] == SINGLES + DOUBLES
    truth = np.array([measure(held) for held in DOUBLES])[:, 6:]
    sums = np.array([first + second for first, second in combinations(found.shift[:6, 6:], 2)])
    assert ((found.shift[6:, 6:] - truth) ** 2).mean() < 0.8 * ((sums - truth) ** 2).mean()
    low, high = np.moveaxis(found.shift_interval[6:, 6:], 2, 0)
    assert ((low <= truth) & (truth <= high)).mean() > 0.85
    assert np.median((high - low)[abs(sums) < 2 * NOISE]) < 5 * NOISE


@pytest.mark.parametrize("seed", range(3))
def test_an_untried_perturbation_is_as_unsure_as_the_others_differ(seed):
    table, measure = screen(SINGLES[1:], seed)
    problem = Problem(read_series(table))
    tried, untried = (predict(problem, None, {gene: 0}) for gene in ("R1", "R0"))
    assert UNTRIED in untried.notes and untried.changed[1:].min() > 0.02
    assert np.ptp(untried.shift_interval, axis=1).mean() > 2 * np.ptp(tried.shift_interval, axis=1).mean()
    low, high = untried.shift_interval.T
    truth = measure(("R0",))
    assert ((low <= truth) & (truth <= high)).mean() >= 0.8


@pytest.mark.parametrize("seed", range(3))
def test_without_a_signal_no_gene_is_sure_to_stay_or_to_change(seed):
    values = np.random.default_rng(seed).normal(5, 1, (24, 8))
    table = pd.DataFrame(values, columns=[*"ABCDEFGH"]).assign(
        series=np.arange(24) // 8, time=np.arange(24) % 8
    )
    found = predict(Problem(read_series(table)), None, "A=0")
    assert 0.03 < found.changed[1:].min() < found.changed[1:].max() < 0.5
    assert (found.shift_interval[1:].prod(axis=1) < 0).all()


def test_a_gene_without_readings_has_no_shift_and_is_not_sure_to_stay(cli, tmp_path):
    screen(SINGLES)[0].drop(columns="R5").to_csv(tmp_path / "data.csv", index=False)
    found = cli.json("predict", "data.csv", "--perturb", "R0=0", "--report", "page.html", cwd=tmp_path)
    assert (found["genes"][-1], found["shift"][-1], found["shift_interval"][-1]) == ("R5", None, [None, None])
    assert found["changed"][-1] > 0.05
    assert "Shift from the controls" in (tmp_path / "page.html").read_text()
    assert "no readings" in cli("predict", "data.csv", "--perturb", "R0=0", cwd=tmp_path).stdout


def test_each_line_is_what_the_experiment_gives_alone(cli, tmp_path, fitted):
    screen(SINGLES)[0].to_csv(tmp_path / "data.csv", index=False)
    asked = ["R3=0;R1=0", "none", "T0=1", "R1=0"]
    (tmp_path / "asked.csv").write_text("\n".join(["perturbation", *asked]))
    lines = cli(
        "predict", "data.csv", "--experiments", "asked.csv", "--json", cwd=tmp_path
    ).stdout.splitlines()
    for held, line in zip(asked, map(json.loads, lines), strict=True):
        alone = predict(fitted, None, held)
        assert line["perturbation"] == alone.perturbation
        for key in ("on", "ends_on", "changed", "shift", "shift_interval"):
            assert line[key] == pytest.approx(getattr(alone, key), abs=1e-4), (held, key)
    assert "R1=0,R3=0" in cli("predict", "data.csv", "--experiments", "asked.csv", cwd=tmp_path).stdout


def test_many_experiments_give_what_few_do(fitted, monkeypatch):
    few = predict_each(fitted, each=2, keep=[f"T{at}" for at in range(20)])
    monkeypatch.setattr("satgrn.decisions.outcomes.VALUES_AT_ONCE", 1)
    monkeypatch.setattr("satgrn.decisions.predict_each.FEW_VALUES", 1)
    many = predict_each(fitted, each=2, keep=[f"T{at}" for at in range(20)])
    assert len(many) == 20 + 180 and many.on.shape[1] == 1
    assert many.shift == pytest.approx(few.shift, abs=1e-4) and many.changed == pytest.approx(
        few.changed, abs=1e-4
    )


def test_a_readout_of_levels_weighs_the_shifts(fitted):
    found = predict_each(fitted, ["R0=0;R1=0"], readout={"T0": 2, "T1": -1})
    scores = [predict(fitted, None, held).shift[6:8] @ [2, -1] for held in ("R0=0;R1=0", "R0=0", "R1=0")]
    assert found.score[0] == pytest.approx(scores[0], abs=1e-4)
    assert found.synergy[0] == pytest.approx(scores[0] - np.clip(scores[0], *sorted(scores[1:])), abs=1e-4)


def test_a_notebook_shows_the_shifts(fitted):
    assert "<svg" in predict(fitted, None, "R0=0")._repr_html_()
    assert {"shift", "shift_low", "shift_high"} <= set(predict(fitted, None, "R0=0").to_frame())
    assert "<svg" in predict_each(fitted, each=1)._repr_html_()


def test_faults_in_the_experiments_get_a_message(fitted):
    with pytest.raises(InputError, match="R9"):
        predict_each(fitted, ["R0=0;R9=0"])
    with pytest.raises(InputError, match="R9"):
        predict_each(fitted, [Experiment("R9=0", name="drug")])
    with pytest.raises(InputError, match="contradicts"):
        predict_each(fitted, ["R0=0"], perturbation="R0=1")
    with pytest.raises(LimitError, match="the limit is"):
        predict_each(fitted, each=6)
    found = predict_each(fitted, [Experiment("R0=0;R9=0", name="drug")])
    assert found.perturbations == ({"R0": 0},) and "R9" in found.notes[0]


def test_suggest_leaves_out_what_was_done(fitted):
    offered = [each.perturbation for each in satgrn.suggest(fitted, count=100).experiments]
    assert offered and not any(held in offered for held in [{}, *({gene: 0} for gene in REGULATORS)])
    found = satgrn.suggest(fitted, candidates=["R0=0"])
    assert not found.experiments and "in the data already" in found.notes[-1]


def test_validation_scores_what_predict_prints():
    table, _ = screen(SINGLES + DOUBLES[:8])
    found = satgrn.validate(Problem(read_series(table)))
    skills = {each.predictor: each for each in found.skills}
    assert [*skills] == ["model", "no change", "mean of the others", "sum of the singles"]
    assert found.beats_on_combinations == tuple(skills)[1:] and "no change" not in found.beats
    means = table.groupby("perturbation").mean(numeric_only=True)
    asked = [*map(text, DOUBLES[:8])]
    shifts = predict_each(Problem(read_series(table[~table["perturbation"].isin(asked)])), asked).shift
    errors = (means.loc[asked] - means.loc[""] - shifts).to_numpy()
    free = [[gene not in held for gene in means] for held in DOUBLES[:8]]
    assert skills["model"].combination_error == pytest.approx(np.sqrt((errors[free] ** 2).mean()), rel=0.02)


def test_validation_finds_no_skill_where_there_is_no_signal():
    found = satgrn.validate(Problem(read_series(screen(SINGLES + DOUBLES[:8], signal=False)[0])))
    # The others share the error of the controls, which is all that there is to predict.
    assert "mean of the others" not in found.beats + found.beats_on_combinations
    assert found.skills[0].single_covered > 0.85


@pytest.mark.parametrize("binary", [False, True])
def test_solve_says_what_its_network_fails_to_give(binary):
    rng = np.random.default_rng(0)
    rests = {"": [1, 1, 0], "A=0": [0, 0, 1], "B=0": [1, 0, 1]}
    rows = [
        [held or "wt", "steady", held, *rng.normal(rest, 0 if binary else 0.05)]
        for held, rest in [*rests.items()] * 3
    ]
    data = read_series(pd.DataFrame(rows, columns=["series", "time", "perturbation", *"ABC"]))
    on, off = satgrn.Rule.constant(1), satgrn.Rule.constant(0)
    true = satgrn.Network(data.genes, (on, satgrn.Rule((0,), "01"), satgrn.Rule((1,), "10")))
    assert failure_notes(true, data, "async", 0) == ()
    (note,) = failure_notes(true.replacing({1: on}), data, "async", 0)
    assert "1 of the 2 perturbations" in note and "A=0 (B, C)" in note
    assert (
        "the controls: it ends otherwise in A, B, C."
        in failure_notes(true.replacing({0: off}), data, "sync", 0)[0]
    )
    assert any("does not give" in note for note in solve(Problem(data, k=0)).notes)


@given(st.integers(1, 150), st.integers(1, 40), st.integers(0, 99))
def test_shares_are_the_means_of_the_bits(experiments, networks, seed):
    flags = np.random.default_rng(seed).random((experiments, networks, 3)) < 0.7
    words = packed(flags.reshape(experiments, -1)).reshape(-1, networks, 3)
    assert np.array_equal(shares_of(words, experiments), flags.mean(axis=1))


@given(st.floats(0, 0.5), st.floats(0, 0.5), st.floats(0.1, 2), st.floats(0.1, 2))
def test_an_interval_leaves_a_twentieth_of_the_mixture_on_each_side(up, down, below, above):
    spread = Spread(*(np.array([[value]]) for value in (0.0, below, above)))
    switches = np.array([[up]]), np.array([[down]]), np.array([3.0]), np.array([-4.0]), np.array([0.5])
    mean, low, high = (each.item() for each in with_switches(spread, *switches))

    def mass(value):
        own = norm.cdf(value / (below if value < 0 else above))
        return (1 - up - down) * own + up * norm.cdf(value, 3, 0.5) + down * norm.cdf(value, -4, 0.5)

    assert mean == pytest.approx(3 * up - 4 * down)
    assert (mass(low), mass(high)) == pytest.approx((0.05, 0.95), abs=0.006)


@given(st.integers(0, 99))
def test_group_means_are_those_of_least_squares(seed):
    rng = np.random.default_rng(seed)
    groups, batches = np.divmod(np.arange(24) % 12, 3)
    values, weights = rng.normal(0, 1, (24, 1)), rng.uniform(0.5, 2, (24, 1))
    design = np.hstack([np.eye(4)[groups], np.eye(3)[batches]])
    expected = np.linalg.lstsq(design * weights**0.5, values * weights**0.5)[0][:4]
    means, _ = group_means(values, weights, groups, batches)
    assert means - means[0] == pytest.approx(expected - expected[0], abs=1e-6)
