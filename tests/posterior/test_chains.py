"""Whole chains, with their hyperparameters held, against posteriors that are written out in full."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from brute_force import allowed_rules
from brute_tables import nested_prior
from satgrn import Dataset, Problem, Rule, Series
from satgrn.constraints.system import Constraints
from satgrn.likelihood.binary import chain as binary
from satgrn.likelihood.binary.chain import STAY
from satgrn.likelihood.binary.timeline import RULED, Timeline
from satgrn.likelihood.fitted import Denoised, FittedModel
from satgrn.likelihood.levels.activities import Activities
from satgrn.likelihood.levels.arrays import Priors
from satgrn.likelihood.levels.chain import GradedChain
from satgrn.likelihood.levels.courses import Courses
from satgrn.likelihood.levels.kalman import (
    DRIVE_TIME,
    FIGURES,
    add_treatments,
    gains,
    smooth,
    whiten_inputs,
    whiten_levels,
)
from satgrn.likelihood.levels.pilots import Pilots, Reading
from satgrn.likelihood.levels.regression import Regression
from satgrn.mcmc.driver import run_chains
from satgrn.mcmc.rules import PriorDraw
from satgrn.mcmc.stages import Work, burn_in, until_converged
from satgrn.posterior import conditioning
from satgrn.prior.learnt import Hyperparameters
from satgrn.prior.rule_choices import RuleChoices
from satgrn.prior.usual import DOMINANCE
from satgrn.runtime.run import Run
from satgrn.search.objective import Outcome

GENES, TIMES = ("A", "B"), np.array([0, 1, 3.0])
SIZES, OWN, NESTED = np.array([0.3, 0.4, 1.2, 0, 0, 0, 0]) + 1e-30, 0.4, 0.97
HYPER = Hyperparameters(np.log(SIZES), 1e9, 1.0, OWN, 0.5, 0.5, 1e9, 1.0, np.zeros(0), np.zeros(0))


def prior(gene, rule):
    table = (
        (NESTED / 8 * (rule.table not in ("0110", "1001")) + (1 - NESTED) / 10)
        if rule.regulators[1:]
        else 0.5
    )
    return (
        table
        * SIZES[len(rule.regulators)]
        * np.prod([OWN if s == gene else 1 - OWN for s in rule.regulators])
    )


class Tiny:
    """An observation model of two genes. `weights` is rule x rule: prior times likelihood."""

    def __init__(self, levels, require=()):
        series = (Series((each > 0.5) * 1, str(at), TIMES, levels=each) for at, each in enumerate(levels))
        self.problem = Problem(Dataset(GENES, tuple(series), np.full(2, 0.5)), k=2, require=require)
        self.constraints = Constraints.of(self.problem)
        self.choices = RuleChoices.of(self.problem, self.constraints.spaces, 2)
        self.rules = [allowed_rules(self.problem, gene) for gene in range(2)]

    def fit(self, run, guard=None, rounds=None):
        rounds = 40 if guard and guard.pilot else rounds or self.ROUNDS
        samples = run_chains(
            [self.chain(guard, np.random.default_rng(run.seed))], range(rounds), 20, run, guard
        )
        return FittedModel.sampled("sync", 1, Denoised(np.zeros((1, 2), np.int8), *[None] * 6), samples)


class States(Tiny):
    """With three levels of process noise, whose shares are summed out. Under async, genes lag."""

    ROUNDS = 10_000
    RATE = 0.1
    PROCESS = np.array([0.05, 0.15, 0.4])
    LEVEL_PRIOR = np.array([[2.0, 0.3, 0.5], [0.7, 0.4, 1.0]])
    DRIVEN = 0.4
    UPDATE = 1.0

    def __init__(self, levels, require=()):
        super().__init__(levels, require)
        self.timeline = Timeline.of(self.problem, self.constraints.fixed_rows)

    def chain(self, guard, rng):
        start = dict(enumerate(guard.start if guard else ()))
        slow = self.UPDATE < 1
        chain = binary.Chain(self.timeline, self.choices, self.constraints.spaces, start, 0.1, slow, 1, rng)
        responses = np.full((len(self.PROCESS), RULED + len(self.timeline.lengths), 2, 2), 0.5)
        for output, own in product((0, 1), repeat=2):
            responses[:, RULED:, output, own] = self.chance_on(output, own, self.PROCESS)[:, None]
        leaning = self.timeline.readings(self.RATE).T.copy()
        chain._readings = chain._readings._replace(
            leaning=leaning, responses=responses, level_prior=self.LEVEL_PRIOR
        )
        chain._prior = PriorDraw(HYPER, np.array([1, 1, NESTED, 1, 1, 1, 1]), self.DRIVEN, STAY)
        chain._draw_shared = lambda number: None
        chain.record = lambda: None
        # Menus from a short run lack many rules, and give the others the wrong weights.
        work = Work(chains=1, rounds=40, sweeps=1 if guard else 3, stride=100)
        burn_in([chain], work, range(work.burn_in), Run(jobs=1), guard)
        until_converged([chain], work, Run(jobs=1), guard)
        return chain

    def chance_on(self, output, own, process):
        return process + (1 - 2 * process) * (self.UPDATE * output + (1 - self.UPDATE) * own)

    def prior(self, gene, rule):
        """Which of the nested tables are likelier depends on who dominates."""
        if len(rule.regulators) < 2:
            return prior(gene, rule)
        step = np.array([[1 - DOMINANCE[0], 1 - DOMINANCE[1]], [DOMINANCE[1], DOMINANCE[0]]]) / 2
        nested = nested_prior(2, [step, step])[tuple(map(int, rule.table))]
        return (NESTED * nested + (1 - NESTED) / 10) * SIZES[2] * OWN * (1 - OWN)

    def weights(self):
        line = self.timeline
        paths = np.array(list(product((0, 1), repeat=line.observed.size)), np.int8)
        paths = paths.reshape(-1, *line.observed.shape)
        readings = np.where(paths, line.readings(self.RATE), 1 - line.readings(self.RATE)).prod(axis=(1, 2))
        ruled = np.flatnonzero(line.ruled[:, 0])
        before = paths[:, ruled - 1]
        fits = np.zeros((2, len(self.rules[0]), len(self.PROCESS), len(paths)))

        def fit(gene, outputs):
            on = self.chance_on(outputs, before[..., gene], self.PROCESS[:, None, None])
            return np.where(paths[:, ruled, gene], on, 1 - on).prod(axis=2)

        for gene, at in product(range(2), range(len(self.rules[0]))):
            rule = self.rules[gene][at]
            outputs = rule.evaluate(before.reshape(-1, 2)).reshape(len(paths), -1)
            fits[gene, at] = self.prior(gene, rule) * fit(gene, outputs)
            if not rule.regulators:
                fits[gene, at] *= 1 - self.DRIVEN
                for drive in map(np.array, product((0, 1), repeat=line.slots.max() + 1)):
                    if str(drive[-1]) == rule.table:
                        chance = np.where(np.diff(drive), 1 - STAY, STAY).prod() / 2
                        fits[gene, at] += (
                            SIZES[0] * self.DRIVEN * chance * fit(gene, drive[line.slots[ruled]])
                        )
        urns = self.LEVEL_PRIOR[[int(not rule.regulators) for rule in self.rules[0]]]
        shared = (urns[:, None] == urns).all(axis=2)[..., None, None]
        first = (urns / urns.sum(axis=1, keepdims=True))[:, None, :, None]
        second = (urns[:, None] + shared * np.eye(len(self.PROCESS))) / (
            urns.sum(axis=1)[:, None, None] + shared
        )
        return (np.einsum("alp,bmp,p->ablm", *fits, readings, optimize=True) * first * second).sum(
            axis=(2, 3)
        )


class SlowStates(States):
    UPDATE = 0.6


class Levels(Tiny):
    ROUNDS = 30_000
    """A guard refuses many of this chain's long moves, so it takes more rounds to be as precise."""
    THETA = np.array([3, 0.15, 0.2, 0.1, 0.15])
    AMPLITUDE, AMPLITUDE_SD, OFFSET, CONSTANT, DEVIATION = EFFECTS = 0.8, 0.35, 0.15, 0.3, 0.1

    def __init__(self, levels, require=()):
        super().__init__(levels, require)
        courses = Courses.of(self.problem)
        given = Pilots(self.constraints, self.choices, courses).given(Reading(Activities.of(courses), None))
        given.levels.lowest[:] = -9
        self.given = given._replace(activities=given.activities[:1].copy())

    def chain(self, guard, rng):
        chain = GradedChain(self.given, np.tile(np.log(self.THETA), (2, 1)), 12, 0, rng)
        chain.start_from(guard.start if guard else [None] * 2, self.constraints.spaces)
        held = np.log(self.THETA), np.full(5, 1e-9), np.zeros(1), np.zeros((1, 2)), np.zeros((2, 1))
        chain.priors, chain.begin = Priors(HYPER, *held, *self.EFFECTS, 1.0), lambda number: None
        return chain

    def gaussian(self, gene, rule):
        """The levels' mean, its slope in the amplitude, and their covariance."""
        (rate, noise, drive, diffusion, shared) = self.THETA
        (rows, levels, activities, previous, *_) = self.given
        count, first = len(rows.gaps), rows.gaps == 0
        decay = np.exp(-rate * rows.gaps) * ~first
        later = np.where(first, 0, 1 - (1 - decay) / (rate * rows.gaps + first))
        earlier, back = (1 - decay - later) * ~first, np.eye(count, k=-1)
        carry, clock = np.linalg.inv(np.eye(count) - decay[:, None] * back), np.cumsum(rows.gaps + 99 * first)
        pushed = carry @ (np.diag(later) + earlier[:, None] * back)
        fresh = np.where(
            first, levels.start_variance[gene], diffusion**2 * (1 - decay**2) / -np.expm1(-2 * rate)
        )
        covariance = carry * fresh @ carry.T + np.diag(noise**2 * levels.noise[gene])
        covariance += pushed @ (drive**2 * np.exp(-abs(clock[:, None] - clock) / DRIVE_TIME)) @ pushed.T
        corners = np.array(list(product((0, 1), repeat=len(rule.regulators))))

        def shares(part):
            own = [previous[s] if s == gene else activities[0, s, part] for s in rule.regulators]
            own = np.reshape(own, (-1, count)).T[:, None]
            return np.where(corners, own, 1 - own).prod(axis=2)

        design = carry @ (later[:, None] * shares(slice(1, None)) + earlier[:, None] * shares(slice(-1)))
        offset = design.sum(axis=1) * (self.OFFSET if rule.regulators else self.CONSTANT)
        effects = np.c_[offset, self.DEVIATION * design @ (corners - 0.5), shared * rows.curves.T]
        slope = design @ (np.array(list(map(int, rule.table))) - 0.5)
        return carry @ levels.start[gene] + design.sum(axis=1) / 2, slope, covariance + effects @ effects.T

    def weights(self):
        amplitudes, fits = np.linspace(0.002, 4, 1000), np.zeros((2, len(self.rules[0])))
        for gene, at in product(range(2), range(len(self.rules[0]))):
            mean, slope, covariance = self.gaussian(gene, self.rules[gene][at])
            errors = self.given.levels.values[gene] - mean - amplitudes[:, None] * slope
            squares = (errors @ np.linalg.inv(covariance) * errors).sum(axis=1)
            squares += ((amplitudes - self.AMPLITUDE) / self.AMPLITUDE_SD) ** 2
            fits[gene, at] = np.exp(-squares / 2).sum() / np.linalg.det(covariance) ** 0.5
            fits[gene, at] *= prior(gene, self.rules[gene][at])
        return np.outer(*fits)

    @classmethod
    def drawn(cls, rng):
        """The regulators' activities are given, so only the targets' readings are drawn."""
        model, rules = cls(rng.random((3, 3, 2))), []
        for gene, own in enumerate(model.rules):
            chances = np.array([prior(gene, rule) for rule in own])
            rules.append(own[rng.choice(len(own), p=chances / chances.sum())])
            mean, slope, covariance = model.gaussian(gene, rules[-1])
            amplitude = next(a for a in rng.normal(cls.AMPLITUDE, cls.AMPLITUDE_SD, 20) if a > 0)
            model.given.levels.values[gene] = rng.multivariate_normal(mean + amplitude * slope, covariance)
        return model, rules


def has_cycle(rules):
    states = np.array(list(product((0, 1), repeat=2)), np.int8)
    after = 2 * rules[0].evaluate(states) + rules[1].evaluate(states)
    end = after[after[after[after]]]
    return (after[end] != end).any()


@pytest.mark.parametrize(("kind", "seed"), [(States, 0), (SlowStates, 1), (Levels, 0)])
@pytest.mark.parametrize("require", [(), ("no-cycles",)])
def test_a_chain_samples_the_enumerated_posterior(kind, require, seed):
    model, run = kind(np.random.default_rng(seed).random((2, 3, 2)), require), Run(jobs=1, time_limit=None)
    networks, weights = list(product(*model.rules)), model.weights()
    if require:
        valid = np.reshape([not has_cycle(rules) for rules in networks], weights.shape)
        assert weights[~valid].sum() > 0.1 * weights.sum()
        weights, start = weights * valid, model.constraints.network([Rule((), "0")] * 2)
        fitted = conditioning.by_guarded_chains(model, model.constraints, Outcome(True, "", start), run)
    else:
        fitted = model.fit(run)
    seen = Counter(draw.rules for draw in fitted.samples.draws)
    shares = np.reshape([seen[rules] for rules in networks], weights.shape) / seen.total()
    assert shares.sum() == pytest.approx(1) and not shares[weights == 0].any()
    for axis in (0, 1):
        assert shares.sum(axis) == pytest.approx(
            weights.sum(axis) / weights.sum(), abs=0.03 if require else 0.025
        )
    assert abs(shares - weights / weights.sum()).sum() < 0.2


def test_support_on_levels_is_calibrated_on_data_from_the_prior():
    rng, claims = np.random.default_rng(0), []
    for seed in range(300):
        model, rules = Levels.drawn(rng)
        true = {
            (s, gene, way)
            for gene, rule in enumerate(rules)
            for s, way in zip(rule.regulators, rule.signs, strict=True)
        }
        support = model.fit(Run(jobs=1, seed=seed), rounds=100).support
        claims += [
            (p, (*edge, way) in true) for edge in support for p, way in zip(support[edge], "+-±", strict=True)
        ]
    claimed, right = np.array(claims).T
    for low, high in ((0, 0.2), (0.2, 0.5), (0.5, 1)):
        among = (claimed > low) & (claimed <= high)
        assert among.sum() > 50
        assert right[among].mean() == pytest.approx(claimed[among].mean(), abs=1.5 / among.sum() ** 0.5)


@settings(max_examples=10)
@given(st.integers(0, 1000))
def test_the_smoother_gives_the_gaussian_conditionals(seed):
    model = Levels(np.random.default_rng(seed).random((2, 3, 2)))
    model.THETA, model.CONSTANT = model.THETA * [1, 1, 1, 1, 0] + 1e-12, 0
    (rows, levels, *_), (mean, slope, covariance) = model.given, model.gaussian(0, Rule((), "0"))
    assume(len(rows.kinds) == 2)  # Two random series may pass for replicates.
    figures, found = np.zeros((FIGURES, 6)), np.zeros((4, 6))
    gains(
        0,
        np.log(model.THETA),
        np.zeros((len(rows.kinds), 2)),
        rows,
        levels,
        figures,
        np.zeros(len(rows.kinds)),
    )
    smooth(levels.values[0], levels.start[0], figures, found)
    precision = np.linalg.inv(covariance)
    scores = precision @ (levels.values[0] - mean - slope)
    assert found[1] == pytest.approx(levels.values[0] - model.THETA[1] ** 2 * levels.noise[0] * scores)
    assert found[2:] == pytest.approx(np.array([scores, np.ones(6)]) / np.diag(precision))


@pytest.mark.parametrize("seed", range(3))
def test_the_filter_integrates_a_treatment_out(seed):
    model, sd = Levels(np.random.default_rng(seed).random((2, 3, 2))), 0.5
    model.THETA, model.CONSTANT = model.THETA * [1, 1, 1, 1, 0] + 1e-12, 0
    (rows, levels, *_), (mean, slope, covariance) = model.given, model.gaussian(0, Rule((), "0"))
    rows, errors = rows._replace(treated=np.array([0, 1, 0, 0, 1, 1.0])), levels.values[0] - mean - slope
    decay = np.exp(-model.THETA[0] * rows.gaps) * (rows.gaps > 0)
    inputs = np.repeat(np.eye(2), 3, axis=0) * (rows.treated * (1 - decay))[:, None]
    effects = sd * np.linalg.solve(np.eye(6) - np.diag(decay[1:], -1), inputs)
    covariance = covariance + effects @ effects.T
    figures, logdets, white, added = np.zeros((FIGURES, 6)), np.zeros(2), np.zeros(6), np.zeros(6)
    gains(0, np.log(model.THETA), np.array([[0, sd]] * 2), rows, levels, figures, logdets)
    whiten_levels(levels.values[0], levels.start[0], figures, white)
    add_treatments(white, rows, figures, added)
    scores = np.linalg.solve(covariance, errors)
    assert (logdets.sum(), white @ white) == pytest.approx(
        (np.linalg.slogdet(covariance)[1], errors @ scores)
    )
    assert added == pytest.approx(sd * inputs @ effects.T @ scores)
    columns = inputs.T.copy()
    whiten_inputs(*columns, figures)
    assert sd * columns @ white == pytest.approx(effects.T @ scores)


def test_the_shared_filter_whitens_as_the_covariance_does():
    model = Levels(np.random.default_rng(0).random((2, 3, 2)))
    levels = model.given.levels
    levels.start_variance[:], levels.noise[:] = levels.start_variance.mean(), levels.noise.mean(axis=0)
    regression = Regression.of(model.given, np.log([model.THETA]))
    model.THETA, model.DEVIATION = np.r_[np.exp(regression.rates[0]), model.THETA[1:]], 0
    mean, slope, covariance = model.gaussian(0, Rule((1,), "01"))
    plain = np.array([levels.values[0] - mean, slope])
    white = np.array(
        [regression.levels[0, 0], (model.given.activities[0, 1, 1:] - 0.5) @ regression.effects[0]]
    )
    assert white @ white.T == pytest.approx(plain @ np.linalg.solve(covariance, plain.T), rel=1e-3)
