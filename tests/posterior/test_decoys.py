"""Genes whose regulators were not measured."""

from dataclasses import replace

import numpy as np
import pytest

from satgrn import Problem, read_prior, read_series, solve
from satgrn.constraints.system import Constraints
from satgrn.likelihood.levels import decoys
from satgrn.likelihood.levels.activities import Activities
from satgrn.likelihood.levels.courses import Courses
from satgrn.likelihood.levels.model import GradedModel
from satgrn.likelihood.levels.pilots import Reading
from satgrn.runtime.run import Run
from strategies import distribution_of


def unexplained(genes, rng):
    """In 14 cultures, each gene goes to a state that something unmeasured sets. G2 follows a restless G1."""
    (levels, ends), rates = rng.integers(0, 2, (2, 14, genes)) * 1.0, 0.03 * 4 ** rng.random(genes)
    samples = []
    for _ in range(70):
        samples.append(levels)
        ends[:, 0], ends[:, 1] = abs(ends[:, 0] - (rng.random(14) < 0.03)), levels[:, 0]
        levels = levels + rates * (ends - levels)
    return [*rng.normal(np.stack(samples[::10], axis=1), 0.05)]


@pytest.fixture(scope="module")
def panel():
    return Problem(read_series(unexplained(30, np.random.default_rng(0))), update="graded")


def crossing(edges):
    return {edge[:2] for edge in edges if edge.source != edge.target}


def test_chance_fits_are_not_likely_and_a_true_edge_is(panel, monkeypatch):
    result, true = solve(panel), panel.genes[:2]
    assert crossing(edge for edge in result.edges if edge.support >= 0.5) == {true}
    assert any("may not have been measured" in note for note in result.notes)
    monkeypatch.setattr(decoys, "FEWEST_COURSES", 99)
    assert len(crossing(solve(panel).sure_edges)) > 3


def test_the_networks_that_predict_have_each_edge_as_often_as_its_support(panel):
    posterior, run = distribution_of(Constraints.of(panel)), Run()
    networks = posterior.draw(1200, run).networks
    for (source, target), signs in posterior._fitted.support.items():
        share = np.mean([source in each.rules[target].regulators for each in networks])
        assert share == pytest.approx(sum(signs), abs=0.08)


def test_a_gene_with_a_required_regulator_is_not_doubted(panel, tmp_path):

    (path := tmp_path / "prior.csv").write_text(
        f"source,target,status\n{panel.genes[4]},{panel.genes[5]},required\n"
    )
    model = GradedModel(Constraints.of(replace(panel, prior=read_prior(path))))
    assert np.flatnonzero(~decoys.doubted(model.pilots)).tolist() == [5]


def test_decoys_take_the_nearest_time_of_another_course():
    rng = np.random.default_rng(0)
    courses = Courses.of(Problem(read_series([rng.normal(size=(length, 12)) for length in (2, 4, 3)])))
    reading = decoys.exchanged(Reading(Activities.of(courses), None), 1 / 3)
    assert reading.activities.exchanged.tolist() == [2, 3, 6, 7, 8, 8, 0, 1, 1]
