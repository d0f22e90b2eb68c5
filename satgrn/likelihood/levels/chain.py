"""A Markov chain over rules and the genes' parameters, and the hierarchical priors that it learns."""

from collections.abc import Sequence
from math import ceil

import numpy as np

from satgrn.candidates.space import RuleSpace
from satgrn.likelihood.levels.arrays import WIDEST, Given, Priors, Start, State, Work, all_tables
from satgrn.likelihood.levels.kalman import RATE
from satgrn.likelihood.levels.menus import Menus
from satgrn.likelihood.levels.pools import RandomPools
from satgrn.likelihood.levels.rewiring import HIGHEST
from satgrn.likelihood.levels.sweep import sweep
from satgrn.mcmc.driver import SECONDS_BETWEEN_CHECKS
from satgrn.mcmc.samples import SIGNS
from satgrn.mcmc.tables import chain_form, given_rules, rules_from, with_given
from satgrn.model import AnyRule, Flags, Floats, Ints, Rule
from satgrn.model.tables import signs
from satgrn.prior.edges import Edges
from satgrn.prior.learnt import TRANSCRIPTS, draw_hyperparameters

MEANS, MEANS_SD = np.log([4, 0.1, 0.08, 0.05, 0.03]), np.array([1, 1.5, 1.5, 1.5, 1.5])
SPREADS = np.array([0.7, 0.6, 0.9, 0.9, 1.8])
"""Hyperpriors on the mean and the spread, over the genes, of each log parameter."""
PUSHES, PUSH_PRIOR = np.array([[0, 0], [0.2, 0], [0.7, 0], [0, 0.5]]), np.array([8, 1, 1, 3])
"""Unrecorded pushes on a gene in a course, and their shares' Dirichlet prior. The last needs a washout."""
AMPLITUDE, AMPLITUDE_SD, OFFSET, CONSTANT, DEVIATION = 0.8, 0.35, 0.15, 0.3, 0.1
"""In units of a gene's range. See `evidence`."""
PSEUDO_COUNT = 7
FRESH_ROUNDS, COLDEST_START = 3, 0.3


def step_seconds(given: Given) -> float:
    """The nominal cost of one Metropolis-Hastings step."""
    return (
        float(2.5 + 0.04 * given.previous.shape[1])
        * 2.0 ** max(0, int(given.choices.widest.max()) - 3)
        * 1e-6
    )


class GradedChain:
    """A visit has `steps`. Over the first `annealing` rounds, the likelihood's power rises to `power`."""

    def __init__(
        self, given: Given, theta: Floats, steps: int, annealing: float, rng: np.random.Generator
    ) -> None:
        self.given, self.steps, self.annealing, self.rng = given, steps, annealing, rng
        self.power, self.denoise, self.interval, self.spreads = 1.0, 0, 1.0, SPREADS
        theta = theta.clip(given.levels.lowest + 0.01, HIGHEST - 0.01)
        self.state, self.work = State.unregulated(theta, len(given.rows.kinds)), Work.sized(given)
        self.priors: Priors
        self._given: list[AnyRule] = []
        self.scores: list[Floats] = []
        """Each gene's log of prior x likelihood, in each draw."""
        self.pools: RandomPools | None = None
        self.held: list[Menus] = []
        """The state after each round of the burn-in, if the chain is `remembering`."""
        self.remembering = False
        self.menus = Menus._make(each[:, :0].copy() for each in self._entry())
        self._choices = given.choices
        self.hubs = TRANSCRIPTS
        self.courses = 0
        self.visits, self.stride = len(theta), ceil(SECONDS_BETWEEN_CHECKS / (steps * step_seconds(given)))

    @property
    def arrays(self) -> Sequence[np.ndarray]:
        return self.state

    def gene_of(self, visit: int) -> int:
        return visit

    def start_from(self, rules: Sequence[AnyRule | None], spaces: Sequence[RuleSpace]) -> None:
        """A gene with no rule, or too wide a one, starts with its required regulators, all activating."""
        state, self._given = self.state, given_rules(spaces)
        for gene, (rule, space) in enumerate(zip(rules, spaces, strict=True)):
            if space.given:
                first = len(spaces) + self.given.choices.given.first[gene]
                state.regulators[gene, 0, 0] = first + (
                    [*space.given].index(rule) if rule and rule in space.given else 0
                )
                state.sizes[gene] = 1
                continue
            if not isinstance(rule, Rule) or len(rule.regulators) > self.given.choices.widest[gene]:
                required = tuple(sorted(space.required)[: self.given.choices.widest[gene]])
                rule = Rule(required, "0" * ((1 << len(required)) - 1) + "1")
            regulators, outputs = chain_form(rule, space.required & set(rule.regulators))
            size, way = len(regulators), signs("".join(map(str, outputs)))[::-1]
            state.regulators[gene, 0, :size], state.sizes[gene] = regulators, size
            state.tables[gene] = outputs @ (1 << np.arange(1 << size))
            state.levels[gene, : 1 << size] = outputs
            for j, (source, sign) in enumerate(zip(regulators, way, strict=True)):
                state.slopes[gene, j] = slope = SIGNS.index(sign or "+") + 1
                state.degrees[source, slope] += source != gene

    def start_at(self, start: Start) -> None:
        """A gene with required regulators or given rules stays as it is."""
        state, choices, tables = self.state, self.given.choices, self.given.tables
        free = choices.open & (choices.fixed == 0)
        state.regulators[free, 0, :2], state.sizes[free] = start.sources[free], start.sizes[free]
        state.tables[free], state.slopes[free] = (
            tables.bits[start.tables[free]],
            tables.slopes[start.tables[free]],
        )
        rates = start.rates.clip(self.given.levels.lowest[:, RATE] + 0.01, HIGHEST[RATE] - 0.01)
        np.copyto(state.theta[:, RATE], rates, where=free & (start.sizes > 0))
        self._count_edges()

    def widen(self, widest: Ints) -> None:
        """Let each gene have so many regulators from now on."""
        choices, tables = self.given.choices._replace(widest=widest), all_tables(int(widest.max()))
        self.given = self.given._replace(choices=choices, tables=tables)
        self.work = Work.sized(self.given)

    def adopt(self, other: "GradedChain", genes: Flags) -> None:
        """Take over these genes' rules and parameters."""
        for own, theirs in zip(self.state, other.state, strict=True):
            own[genes] = theirs[genes]
        self._count_edges()

    def _count_edges(self) -> None:
        sources, targets, slopes = self._edges
        self.state.degrees[:] = 0
        np.add.at(self.state.degrees, (sources, slopes), sources != targets)

    @property
    def _edges(self) -> Edges:
        present = np.arange(WIDEST) < (self.state.sizes * self.given.choices.open)[:, None]
        return Edges(self.state.regulators[:, 0][present], np.nonzero(present)[0], self.state.slopes[present])

    def begin(self, number: int) -> None:
        warmth = min(1, COLDEST_START + number / self.annealing) if self.annealing else 1
        self.priors = self._draw_priors(number < FRESH_ROUNDS, self.power * warmth)
        self._choices = self.given.choices
        if not self._choices.widest.any():
            self._choices = self._choices._replace(spans=0 * self._choices.spans)
        elif self.pools:
            state, sizes = self.state, self.state.sizes * self._choices.open
            present = np.where(np.arange(WIDEST) < sizes[:, None], state.regulators[:, 0], -1)
            self._choices = self.pools.drawn(present, self.priors.hyper, state.degrees.sum(axis=1), self.rng)

    def visit(self, first: int, last: int, stages: int) -> None:
        given = self.given._replace(choices=self._choices)
        sweep(
            first,
            last,
            stages,
            self.steps,
            self.denoise,
            self.menus,
            given,
            self.state,
            self.priors,
            self.work,
            self.rng,
        )

    def rules(self, genes: slice = slice(None)) -> list[AnyRule]:
        state, searched = self.state, self.given.choices.open[genes]
        own = rules_from(state.regulators[genes, 0], state.sizes[genes] * searched, state.tables[genes])
        return with_given(
            own, np.where(searched, -1, state.regulators[genes, 0, 0] - len(state.sizes)), self._given
        )

    def record(self) -> Floats:
        self.scores.append(self.state.scores.copy())
        if self.remembering:
            self.held.append(self._entry())
        return np.asarray(np.exp(self.state.theta[:, RATE]) * self.interval)

    def _entry(self) -> Menus:
        state = self.state
        return Menus._make(
            each[:, None].copy() for each in (state.regulators, state.sizes, state.theta, state.pushed)
        )

    def _draw_priors(self, fresh: bool, power: float) -> Priors:
        """A `fresh` chain has nothing to learn from yet."""
        state, rng, given, genes = self.state, self.rng, self.given, len(self.state.sizes)
        present = np.arange(WIDEST) < state.sizes[:, None]
        hyper = draw_hyperparameters(
            self._edges, given.choices, rng, usual_sizes=fresh, hubs=self.hubs, courses=self.courses
        )

        def spread(usual: Floats | float, values: Floats) -> Floats:
            squares = PSEUDO_COUNT * usual**2 + (values**2).sum(axis=0)
            return np.asarray(np.sqrt(squares / rng.chisquare(PSEUDO_COUNT + len(values), np.shape(usual))))

        def log_shares(prior: np.ndarray, classes: np.ndarray) -> Floats:
            shares = rng.gamma(prior + np.bincount(classes.ravel(), minlength=len(prior)) * (not fresh))
            return np.asarray(np.log(shares / shares.sum() + 1e-9))

        means, offset, deviation = MEANS, OFFSET, DEVIATION
        if not fresh:
            precision = genes / self.spreads**2 + 1 / MEANS_SD**2
            means = (state.theta.sum(axis=0) / self.spreads**2 + MEANS / MEANS_SD**2) / precision
            means += rng.normal(size=len(MEANS)) / precision**0.5
            offset = float(spread(OFFSET, state.shifts[state.sizes > 0, 0]))
            deviation = float(spread(DEVIATION, state.shifts[:, 1:][present]))
        self.spreads = 1.5 * SPREADS if fresh else spread(SPREADS, state.theta - means)
        responses = log_shares(np.full(len(given.activities), 3), state.regulators[:, 1][present])
        used = slice(None if given.rows.treated.any() else -1)
        pushes = np.array(
            [log_shares(PUSH_PRIOR[used], state.pushed[:, given.rows.kinds == kind]) for kind in (0, 1)]
        )
        effects = AMPLITUDE, AMPLITUDE_SD, offset, CONSTANT, deviation
        return Priors(hyper, means, self.spreads, responses, PUSHES[used], pushes, *effects, float(power))
