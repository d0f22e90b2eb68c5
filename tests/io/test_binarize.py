from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from io_helpers import courses, notes
from satgrn.errors import InputError
from satgrn.io import read_series, read_steady_states
from satgrn.io.series.binarize import gene_levels


def states(values, **options):
    return courses(read_series(np.array(values, dtype=float)[:, None], **options))[0].replace(" ", "")


def scatter(group):
    return sum((value - Fraction(sum(group), len(group))) ** 2 for value in group)


@given(
    st.lists(st.integers(2, 40), min_size=2, max_size=11),
    st.sampled_from(["otsu", "2-means"]),
    st.integers(-9, 9),
)
def test_the_threshold_is_the_lowest_best_cut_in_any_unit(values, method, power):
    def within(cut):
        return scatter([each for each in values if each <= cut]) + scatter(
            [each for each in values if each > cut]
        )

    cut = min(sorted(set(values))[:-1], key=within, default=max(values))
    found = states(
        [np.nan, *(value * 1.1 * 10.0**power for value in values)], binarize=method, scale="linear"
    )
    assert found == "?" + "".join(str(int(value > cut)) for value in values)


def test_each_binariser():
    values = [0.5, 0.6, 0.7, 4, 4.5, 11]
    assert states(values) == "000001"
    assert states(values, binarize="median") == "000111"
    assert states([2, 5, 5, 5], binarize="median") == "0111"
    assert states(values, threshold=0.6) == "001111"
    assert states(values, threshold=4.2, margin=0.05) == "000??1"


def test_one_threshold_serves_all_series_and_the_levels_are_kept(read):
    data = read("series,A\nx,0.1\nx,0.2\ny,0.8\ny,\ny,0.9\n")
    assert courses(data) == ["0 0", "1 ? 1"] and data.thresholds.tolist() == [0.5]
    np.testing.assert_equal(data.series[1].levels.ravel(), [0.8, np.nan, 0.9])
    assert "Otsu" in notes(data)


def test_values_between_0_and_1_are_not_taken_as_binary(read):
    data = read("A,B\n0.0,1.0\n0.25,0.4\n1.0,0.0\n0.9,0.1\n")
    assert courses(data) == ["01 00 10 10"] and "binarised" in notes(data)


def test_constant_and_binary_genes_among_continuous_ones(read):
    assert courses(read("A,B,C,D\n3.3,1,0.1,\n3.3,1,0.7,\n")) == ["010? 011?"]


def test_a_gene_without_two_levels_is_named_and_can_be_held_constant():
    rng = np.random.default_rng(0)
    switch = np.tile([1.0, 9.0], 30) + rng.normal(0, 0.2, 60)
    values = np.column_stack([switch, rng.normal(5, 0.05, 60), np.tile([5.0, 5.01], 30), switch])
    data = read_series(values, genes=["switch", "noise", "flat", "twin"])
    assert gene_levels(data).unclear.tolist() == [False, True, True, False]
    assert "No two clear levels: noise, flat." in notes(data) and "--min-range" in notes(data)
    held = read_series(values, min_range=1)
    assert not held.series[0].states[:, 1:3].any() and "holds 2 genes constant" in notes(held)
    assert "No two clear" not in notes(held)


@pytest.mark.parametrize(
    "options",
    [
        {"binarize": "mean"},
        {"binarize": "otsu", "threshold": 1},
        {"margin": 0.5},
        {"min_range": -1},
        {"top_variable": 0},
        {"merge": "sum"},
    ],
)
def test_a_nonsensical_option_is_named(options):
    with pytest.raises(InputError, match="--" + next(iter(options)).replace("_", "-")):
        states([0.1, 0.9], **options)


def test_counts_and_their_logarithms_give_the_same_states():
    rng = np.random.default_rng(0)
    counts = rng.poisson(2 ** (3 + 6 * rng.integers(0, 2, (20, 6)) + rng.normal(0, 1, (20, 6))))
    counts[0, 0] = 0
    raw, logged = read_series(counts), read_series(np.log2(counts + 1))
    assert courses(raw) == courses(logged) != courses(read_series(counts, scale="linear"))
    assert np.allclose(raw.series[0].levels, logged.series[0].levels)
    assert "log2(x + 1)" in notes(raw) and "logged" not in notes(logged)


@pytest.mark.parametrize(
    "values", [[0.0004, 0.3, 0.95, 1.2], [0.01, 4.5, 9.1, 17.3], [0.5, 40, 77, 99], [-3, 0.1, 50, 900]]
)
def test_fractions_logarithms_and_percentages_are_left_as_they_are(values):
    assert read_series(np.array(values)[:, None]).series[0].levels.ravel().tolist() == values


def test_a_stated_scale():
    assert read_series([[0.5], [8]], scale="log").series[0].levels.ravel().tolist() == [-1, 3]
    assert states([31, 20, 999, 21, 0], scale="ct") == "01010"
    assert courses(read_series([[31, 1], [20, 0], [21, 1]], scale="ct")) == ["01 10 11"]
    with pytest.raises(InputError, match="--scale log needs values of 0 or more"):
        states([-1, 5], scale="log")


def test_thresholds_ranges_and_steady_states_are_in_the_file_s_unit(read, file):
    counts = [3, 90, 100, 101, 9000]
    assert (
        states(counts, threshold=100) == "00011" and states([31, 26, 20], scale="ct", threshold=30) == "011"
    )
    assert states(counts, min_range=8000) != states(counts, min_range=9000) == "00000"
    data = read("A,B\n3,9000\n4000,5\n")
    assert read_steady_states(file("A,B\n50,900\n", "steady.csv"), data).tolist() == [[0, 1]]


def test_the_most_variable_gene_is_chosen_on_the_scale(read):
    assert read("time,abundant,switch\n0,50000,4\n1,56000,700\n2,51000,6\n", top_variable=1).genes == (
        "switch",
    )


@pytest.mark.parametrize("outlier", [25, -25])
def test_one_outlier_among_a_dozen_samples_sets_no_threshold(outlier):
    values = [1.1, 3.0, 0.9, 3.2, 1.0, 1.2, outlier, 2.9, 3.1, 0.8, 3.0, 1.1]
    assert states(values) == f"010100{int(outlier > 0)}11010"
    ramp = [*np.linspace(1, 3, 14), outlier]
    assert states(ramp) == "0" * 7 + "1" * 7 + str(int(outlier > 0))


def test_a_single_pulse_over_a_flat_line_is_kept():
    assert states([1.0, 1.1, 0.9, 1.0, 9, 1.05, 0.95, 1.2, 0.8, 1.0, 1.02, 0.97]) == "000010000000"
