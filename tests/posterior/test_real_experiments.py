"""Small inputs of the kinds that tempt a method to be sure and wrong."""

from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from satgrn import InputError, Problem, predict, random_network, random_series, reach, read_series, solve
from satgrn.constraints.system import Constraints
from satgrn.decisions.outcomes import UNTRIED
from satgrn.likelihood.levels import pilots
from satgrn.likelihood.levels.passes import Pass
from satgrn.runtime.run import Run

CASES = Path(__file__).parent / "cases"
CASCADE = {("A", "B", "+"), ("B", "C", "-")}
RING = {("E", "A", "-"), ("A", "B", "+"), ("B", "C", "+"), ("C", "D", "+"), ("D", "E", "+")}


def case(name, **options):
    return Problem(read_series(CASES / f"{name}.csv"), **options)


def read(problem):
    """The levels as the second pass reads them, once the rules have smoothed them."""
    first, _ = pilots.read(Pass.of(Constraints.of(problem)), problem, Run())
    return first.after(first.summed(first.searched, 0.5, 16, Run()))


def sure(result):
    return {edge[:3] for edge in result.sure_edges}


def crossing(result):
    return [edge for edge in result.network.edges if edge.source != edge.target]


def relaxing(starts, times, rng, noise=0.04):
    """A is an input, B follows it, C is repressed by B, and D follows the clock."""
    rows = []
    for at, level in enumerate(np.array(starts, float)):
        for gap, time in zip(np.diff(times, prepend=0), times, strict=True):
            for _ in range(round(20 * gap)):
                level[1:3] += (np.array([level[0], 1 - level[1]]) - level[1:3]) * [0.06, 0.04]
            level[3] = np.exp(-((time - 2) ** 2) / 2)
            rows.append([f"s{at}", time, *rng.normal(level, noise)])
    return pd.DataFrame(rows, columns=["series", "time", *"ABCD"])


@pytest.fixture
def cascade():
    rng = np.random.default_rng(0)
    starts = [[a, b, c, 0.5] for a in (0, 1) for b in (0, 1) for c in (0, 1)]
    return relaxing(starts, [0, 0.5, 1, 2, 4, 8], rng)


def test_no_rule_has_a_sign_against_its_evidence():
    result = solve(case("inverted"))
    assert ("SOX9", "AMH", "-") not in sure(result) | {edge[:3] for edge in result.network.edges}
    assert not sure(result) - {("SOX9", "AMH", "+")}


def test_an_input_keeps_its_value_and_is_followed():
    problem = case("input")
    assert str(solve(problem).network).splitlines() == ["Stim = Stim", "B = Stim"]
    assert predict(problem, "10").ends_on.min() >= 0.9


def test_replicates_are_not_new_experiments():
    result = solve(case("replicates"))
    assert not sure(result) and result.signal == "none"


def test_coin_tosses_give_no_lag_and_no_network():
    result = solve(case("coins"))
    assert result.lag == 1 and len(crossing(result)) <= 1 and not sure(result)


def test_uneven_times_hold_uneven_numbers_of_updates():
    assert not sure(solve(case("ring-uneven"))) - RING
    assert sure(solve(case("ring-uneven", steps=(1, 2)))) == RING


def test_a_rule_applied_twice_is_not_taken_for_the_rule():
    """Most intervals hold two updates, so the network's square fits most of the series in single steps."""
    result = solve(case("ring-squared"))
    ring = {
        ("F", "A", "+"),
        ("A", "B", "-"),
        ("B", "C", "+"),
        ("C", "D", "+"),
        ("D", "E", "-"),
        ("E", "F", "+"),
    }
    assert result.convergence.converged and sure(result) == ring
    assert any("Longer intervals hold more updates" in note for note in result.notes)


@pytest.mark.parametrize("seed", [1, 2])
def test_uneven_times_with_one_update_each_stay_so(seed):
    truth = random_network(6, 2, "canalizing", seed=seed)
    data = random_series(truth, 12, 5, noise=0.03)
    series = (
        replace(each, times=("0", "1", "3", "6", "8"), clock=np.array([0, 1, 3, 6, 8.0]))
        for each in data.series
    )
    result = solve(Problem(replace(data, series=tuple(series))))
    even = solve(Problem(data))
    assert result.network == even.network and result.signal == "clear" and not result.notes


def test_counts_and_their_logarithms_agree():
    raw, logged = (solve(case(name)) for name in ("counts-raw", "counts-log"))
    assert len(sure(logged)) > 25 and len(sure(raw) ^ sure(logged)) <= 3
    assert len(set(raw.network.edges) ^ set(logged.network.edges)) <= 2


def test_a_cascade_is_found_and_a_bystander_is_unexplained(cascade):
    result = solve(Problem(read_series(cascade)))
    assert result.update == "graded" and result.signal == "clear" and result.convergence.converged
    assert sure(result) - {("A", "A", "+")} == CASCADE
    assert result.unexplained == ("D",) and not result.network.rules[3].regulators
    assert max(edge.support for edge in result.edges) < 1


def test_one_outlier_makes_no_edge_and_breaks_none(cascade):
    cascade.loc[14, ["C", "D"]] += 2.5
    assert sure(solve(Problem(read_series(cascade)))) - {("A", "A", "+")} == CASCADE


def test_neither_the_seed_nor_the_order_of_the_columns_matters(cascade):
    first = solve(Problem(read_series(cascade)))
    second = solve(Problem(read_series(cascade[["series", "time", *"DCBA"]])), seed=1)
    supports = [{edge[:2]: edge.support for edge in each.edges} for each in (first, second)]
    apart = max(
        abs(supports[0].get(edge, 0) - supports[1].get(edge, 0)) for edge in supports[0] | supports[1]
    )
    assert apart <= 3 * np.hypot(first.convergence.error, second.convergence.error)


def test_the_unit_of_time_does_not_matter_but_the_times_do(cascade):
    hours, minutes, even = (
        solve(Problem(read_series(cascade.assign(time=times))))
        for times in (cascade.time, 64 * cascade.time, cascade.index % 6)
    )
    assert hours.edges == minutes.edges != even.edges


def test_steady_knock_outs_alone_are_evidence():
    rng, rows = np.random.default_rng(0), []
    for at, held in enumerate(3 * ["", "A", "B", "C", "D"]):
        a = held != "A"
        b = a and held != "B"
        levels = np.array([a, b, not b and held != "C", held != "D"]) + rng.normal(0, 0.05, 4)
        rows.append([f"s{at}", "steady", held and f"{held}=0", *levels])
    result = solve(
        Problem(read_series(pd.DataFrame(rows, columns=["series", "time", "perturbation", *"ABCD"])))
    )
    found = {edge[:3] for edge in crossing(result)}
    assert found == CASCADE


def test_a_perfect_fit_of_measured_levels_is_chance():
    levels = np.random.default_rng(0).normal(8, 1, (12, 25))
    result = solve(Problem(read_series(pd.DataFrame(levels).add_prefix("G").assign(time=range(12)))))
    assert result.noise > 0 and len(crossing(result)) <= 3 and not sure(result)


def test_support_and_predictions_obey_a_demand_on_the_attractors():
    truth = next(filter(cyclic, (random_network(3, 1, seed=seed) for seed in range(50))))
    problem = Problem(random_series(truth, 6, 5, noise=0.03), k=1)
    demanding = replace(problem, require=("no-cycles",))
    assert sure(solve(problem)) == {edge[:3] for edge in truth.edges} != sure(solve(demanding))
    assert predict(problem).oscillates.max() > 0.8 > 0.1 > predict(demanding).oscillates.max()


def cyclic(network):
    return all(rule.table == "10" and rule.regulators != (gene,) for gene, rule in enumerate(network.rules))


def test_a_preference_costs_no_sure_edge():
    truth = next(filter(cyclic, (random_network(3, 1, seed=seed) for seed in range(50))))
    result = solve(Problem(random_series(truth, 12, 5, noise=0.05), k=1, prefer=("no-cycles",)))
    assert result.network == truth and result.preferences == {"no-cycles": False}


def test_a_preference_that_is_met_does_not_fit_the_noise():
    problem = Problem(random_series(random_network(8, 2, "canalizing", seed=3), 10, 6, noise=0.05))
    assert solve(replace(problem, prefer=("max-cycle=200",))).network == solve(problem).network


def test_the_summary_the_json_and_the_report_lead_with_what_can_be_trusted(cascade, cli, tmp_path):
    cascade.to_csv(path := tmp_path / "levels.csv", index=False)
    lines = cli("solve", path, "--report", page := tmp_path / "page.html").stdout.splitlines()
    assert lines[0].startswith("The data carry a signal") and "mismatches" not in "".join(lines)
    for text in ("\n".join(lines), page.read_text("utf-8")):
        assert (
            text.index("A activates B") < text.index("accounts for their changes: D") < text.index("C = !B")
        )
    found = cli.json("solve", path)
    assert (found["signal"], found["unexplained"]) == ("clear", ["D"])
    assert found["convergence"]["effective_draws"] > 30 and found["convergence"]["r_hat"] < 1.3


def test_a_prediction_that_is_cut_short_claims_no_certainty():
    problem = Problem(random_series(random_network(12), 6, 6, noise=0.05))
    found = predict(problem, time_limit=0.001)
    assert not found.basis.convergence.converged and any("cut short" in note for note in found.notes)
    assert abs(found.on[1:] - 0.5).max() < 0.4 and found.ends_on.max() < 0.9


@pytest.fixture(scope="module")
def screen():
    """B follows A and D follows C. E rises alike in all series, and F stays off."""
    rng, rows = np.random.default_rng(0), []
    for held, time in product(["", "A", "C"], [0, 1, 2, 4, 8]):
        fallen = np.exp(-time) ** np.array([held == "A", held == "C"])
        levels = rng.normal([held != "A", fallen[0], held != "C", fallen[1], (time / 8) ** 2], 0.03)
        rows.append([held or "wt", time, held and f"{held}=0", *levels, 0])
    return Problem(read_series(pd.DataFrame(rows, columns=["series", "time", "perturbation", *"ABCDEF"])))


def test_an_untried_perturbation_may_change_any_gene(screen):
    tried, untried = (predict(screen, "wt", {gene: 0}) for gene in "AB")
    assert tried.changed[1] > 0.8 and tried.changed[3] < 0.1 < untried.changed[3]
    assert untried.ends_on[3] < 0.9 and UNTRIED in untried.notes and UNTRIED not in tried.notes
    assert min(tried.ends_on[4], untried.ends_on[4]) > 0.8
    assert untried.ends_on + untried.ends_off + untried.oscillates == pytest.approx(1)


def test_a_route_through_an_untried_perturbation_is_doubted(screen):
    known, doubted = (reach(screen, "B=0", "wt", given) for given in (None, "F=1"))
    assert known.routes[0].perturbation == doubted.routes[0].perturbation == {"A": 0}
    assert known.routes[0].probability > doubted.routes[0].probability + 0.1 and UNTRIED in doubted.notes
    assert UNTRIED not in predict(screen, "wt", known.routes[0].perturbation).notes


def test_a_steady_sample_is_reached_from_the_last_one(cli, tmp_path):
    rows = ["series,time,perturbation,A,B,C"]
    for name, held, states in 2 * [
        ("wt", "", "110 110 110"),
        ("a", "A=0", "010 000 001"),
        ("b", "B=0", "100 100 101"),
    ]:
        for time, state in zip((0, 1, "steady"), states.split(), strict=True):
            rows.append(f"{name}{len(rows) // 10},{time},{held},{','.join(state)}")
    (path := tmp_path / "mixed.csv").write_text("\n".join(rows))
    assert ("C", "C", "+") not in sure(solve(problem := Problem(read_series(path))))
    assert predict(problem, "wt0", "A=0").ends_on[2] > predict(problem, "wt0").ends_on[2] + 0.1
    path.write_text("\n".join(row for row in rows if row.split(",")[1] not in "01").replace(",1", ",1.5"))
    assert "C = !B" in cli("solve", path, "--report", tmp_path / "page.html").stdout


def test_a_screen_of_mostly_flat_genes_is_read_as_levels():
    rng, rows = np.random.default_rng(0), []
    for at, time in product(range(8), range(6)):
        levels = np.ones(16)
        levels[[at, at + 8]] = 0, 1 / (1 + np.exp(2.5 * (time - 1.5)))
        rows.append([f"s{at}", time, f"G{at}=0", *rng.normal(levels, 0.08)])
    frame = pd.DataFrame(rows, columns=["series", "time", "perturbation", *(f"G{at}" for at in range(16))])
    result = solve(Problem(read_series(frame)))
    assert result.update == "graded"
    found, true = {edge[:2] for edge in crossing(result)}, {(f"G{at}", f"G{at + 8}") for at in range(8)}
    assert not found - true and len(found) >= 6


def test_a_brief_pulse_is_no_outlier_and_a_held_gene_keeps_its_scale():
    times, rng, rows = np.array([0, 1, 2, 4, 6, 9, 14, 24]), np.random.default_rng(0), []
    pulse = np.array([0, 0, 0.2, 0.7, 0.55, 0.2, 0, 0])
    for at, time in product(range(6), range(8)):
        shares = np.array([at not in (1, 2), pulse[time] * (at == 0) + (at == 5) * time / 7])
        levels = rng.normal(np.log2(20 + 500 * shares), 0.05)
        rows.append([f"s{at}", times[time], "A=0" * (at == 1), *levels, 7])
    problem = Problem(read_series(pd.DataFrame(rows, columns=["series", "time", "perturbation", *"ABK"])))
    readings = read(problem).readings
    assert (readings.known | (readings.courses.held >= 0)).all() and readings.acting[:8, 1].max() > 0.3
    assert (abs(readings.acting[:, 0] - 0.5) > 0.4).all()
    assert str(solve(problem).network).endswith("K = 0")


def treated(washout, rng):
    """Ten unrelated genes. In each of 8 series, a treatment moves a third of them until the washout."""
    rows = []
    for at in range(8):
        levels, sizes = np.zeros(10), rng.normal(0, 1, 10) * (rng.random(10) < 1 / 3)
        for time in range(16):
            rows.append([f"s{at}", time, *rng.normal(levels + 5, 0.08)])
            levels += 0.6 * (sizes * (time < washout) - levels)
    return Problem(read_series(pd.DataFrame(rows, columns=["series", "time", *"ABCDEFGHIJ"])))


@pytest.mark.parametrize("washout", [4, 10, 99])
def test_a_washout_is_found_if_there_is_one_and_makes_no_edges(washout):
    problem = treated(washout, np.random.default_rng(washout))
    result = solve(problem)
    notes = [note for note in result.notes if "washout" in note]
    assert [f"after the time {washout}." in note for note in notes] == [True] * (washout < 16)
    assert all(source == target for source, target, _ in sure(result))


def test_a_washout_can_be_stated_or_turned_off():
    problem = treated(4, np.random.default_rng(4))
    found, stated, without = (solve(replace(problem, washout=each)) for each in ("auto", 4, "none"))
    assert found.edges == stated.edges != without.edges
    assert not [note for note in (*stated.notes, *without.notes) if "washout" in note]
    with pytest.raises(InputError, match="time of the last sample under the treatment"):
        replace(problem, washout="4.5")
    assert "washout is not used" in solve(replace(problem, washout=4, noise=0)).notes[0]


def test_a_delay_may_be_long_if_that_fits_best():
    rng, rows = np.random.default_rng(0), []
    for at in range(6):
        cause, steps = np.repeat(rng.permutation([0, 0, 1, 1]), 5), np.zeros(3)
        for time, on in enumerate(cause):
            rows.append([f"s{at}", time, *rng.normal([steps[0], steps[2]], 0.04)])
            steps += [0.8, 0.2, 0.4] * (np.array([on, steps[0], steps[1]]) - steps)
    problem = Problem(read_series(pd.DataFrame(rows, columns=["series", "time", *"AB"])))
    supports = {edge[:3]: edge.support for edge in solve(problem).edges}
    assert supports["A", "B", "+"] > 0.8 > supports.get(("B", "A", "-"), 0)


def test_levels_that_need_more_regulators_are_named():
    rng, rows = np.random.default_rng(0), []
    for at, (a, b, c) in enumerate(product((0, 1), repeat=3)):
        for time in (0, 0.5, 1, 2, 4, 8):
            rows.append([f"s{at}", time, *rng.normal([a, b, a * b + (c - a * b) * np.exp(-time)], 0.04)])
    data = read_series(pd.DataFrame(rows, columns=["series", "time", *"ABC"]))
    narrow, wide = (" ".join(solve(Problem(data, k=k, update="graded")).notes) for k in (1, 2))
    assert "More than 1 regulator may be needed for C." in narrow and "More than" not in wide
