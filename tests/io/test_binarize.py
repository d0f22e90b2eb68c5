from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from io_helpers import courses, notes
from satgrn.errors import InputError
from satgrn.io import read_series
from satgrn.io.series.binarize import gene_levels


def states(values, **options):
    return courses(read_series(np.array(values, dtype=float)[:, None], **options))[0].replace(" ", "")


def scatter(group):
    return sum((value - Fraction(sum(group), len(group))) ** 2 for value in group)


@given(
    st.lists(st.integers(2, 40), min_size=2, max_size=12),
    st.sampled_from(["otsu", "2-means"]),
    st.integers(-9, 9),
)
def test_the_threshold_is_the_lowest_best_cut_in_any_unit(values, method, power):
    def within(cut):
        return scatter([each for each in values if each <= cut]) + scatter(
            [each for each in values if each > cut]
        )

    cut = min(sorted(set(values))[:-1], key=within, default=max(values))
    found = states([np.nan, *(value * 1.1 * 10.0**power for value in values)], binarize=method)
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
