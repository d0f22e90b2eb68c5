"""Whole chains, with their hyperparameters held, against posteriors that are written out in full."""

from collections import Counter
from itertools import product

import numpy as np
import pytest

from brute_force import allowed_rules
from brute_tables import nested_prior
from satgrn import Dataset, Problem, Rule, Series
from satgrn.constraints.system import Constraints
from satgrn.likelihood.binary import chain as binary
from satgrn.likelihood.binary.chain import STAY
from satgrn.likelihood.binary.timeline import RULED, Timeline
from satgrn.likelihood.fitted import Denoised, FittedModel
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


def has_cycle(rules):
    states = np.array(list(product((0, 1), repeat=2)), np.int8)
    after = 2 * rules[0].evaluate(states) + rules[1].evaluate(states)
    end = after[after[after[after]]]
    return (after[end] != end).any()


@pytest.mark.parametrize(("kind", "seed"), [(States, 0), (SlowStates, 1)])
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
