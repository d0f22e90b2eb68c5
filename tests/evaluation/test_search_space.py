from itertools import product

import pytest

from satgrn.dynamics.basins import basins
from satgrn.errors import InputError
from satgrn.evaluation.search_space import search_space


def test_the_figures_for_hmec():
    space = search_space(6, 3, 5)
    assert (str(space.space_left), str(space.wirings)) == ("1.6497827e15", "64,000,000")
    assert space.filled_cells == pytest.approx(23.38037, abs=1e-5)
    assert space.new_row_chance == (7 / 8) ** 4
    assert space.transitions_to_fill == pytest.approx(15.5727, abs=1e-4)
    assert float(space.fitting) == pytest.approx(2.0 ** (6 * 59))
    assert float(space.only_fixed_points) == pytest.approx(0.0414976, abs=1e-7)
    assert str(space.single_fixed_point) == "0.015625"


def test_the_figures_for_three_genes():
    space = search_space(3, 2, 9)
    assert (str(space.networks), str(space.wirings_and_tables), space.fitting) == (
        f"{2**24:,}",
        "110,592",
        None,
    )


def test_15_transitions_fill_just_under_7_rows():
    assert [round(search_space(6, 3, steps).filled_cells / 6, 2) for steps in (15, 16)] == [6.92, 7.06]


@pytest.mark.parametrize(("genes", "resting", "single"), [(1, 3, 2), (2, 125, 64)])
def test_the_shares_of_fixed_points_agree_with_counting(genes, resting, single):
    tables = list(product(range(2**genes), repeat=2**genes))
    ends = [set(basins(t)) for t in tables if all(t[state] == state for state in basins(t))]
    assert (len(ends), sum(len(each) == 1 for each in ends)) == (resting, single)
    space = search_space(genes, 1, 1)
    assert float(space.only_fixed_points) * len(tables) == pytest.approx(resting)
    assert float(space.single_fixed_point) * len(tables) == pytest.approx(single)


def test_a_genome_does_not_overflow():
    assert str(search_space(20_000, 3, 100).networks) == "10^(2.3963654e6024)"


@pytest.mark.parametrize("sizes", [(3, 4, 5), (0, 0, 5), (3, 2, 0), (10**6, 3, 5)])
def test_impossible_sizes_are_refused(sizes):
    with pytest.raises(InputError):
        search_space(*sizes)
