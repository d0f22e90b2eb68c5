from dataclasses import replace

import numpy as np
import pytest

from satgrn import Dataset, InputError, Problem, Series, random_network, random_series, validate
from satgrn.io import write_series

TRUTH = random_network(6, 2, seed=4)


def test_a_real_network_beats_all_rivals():
    found = validate(Problem(random_series(TRUTH, 12, 5, noise=0.03)), folds=2)
    model, *rivals = found.skills
    assert len(found.beats) == 3 and found.values == 12 * 4 * 6
    assert model.next_right > 0.85 and model.next_error < min(each.next_error for each in rivals) / 2


def test_coin_tosses_beat_no_shuffled_fit():
    tosses = np.random.default_rng(0).integers(0, 2, (8, 6, 6))
    data = Dataset(TRUTH.genes, tuple(Series(each, str(at)) for at, each in enumerate(tosses)))
    found = validate(Problem(data), folds=2)
    assert found.skills[-1].predictor not in found.beats and "Do not rely" in found.verdict
    assert found.skills[1].next_right == pytest.approx((tosses[:, 1:] == tosses[:, :-1]).mean(), abs=1e-4)


def test_replicates_do_not_validate_each_other():
    data = random_series(TRUTH, 1, 5)
    copies = tuple(replace(data.series[0], name=name) for name in "abc")
    with pytest.raises(InputError, match="two different time courses"):
        validate(Problem(replace(data, series=copies)))


def test_the_command_prints_a_table_and_json(cli, tmp_path):
    write_series(random_series(TRUTH, 8, 5, noise=0.03), path := tmp_path / "series.csv")
    assert "no change" in cli("validate", path, "--folds", 2).stdout
    assert cli.json("validate", path, "--folds", 2)["folds"] == 2
    assert "--folds" in cli("validate", path, "--folds", 1, code=2).stderr
