"""Where each gene ends under many perturbations from one start. Every forecast reads this."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from satgrn.decisions.phenotypes import Phenotypes
from satgrn.decisions.pool import Pool, fillings_of
from satgrn.decisions.starts import Start, held_inputs
from satgrn.decisions.surprises import UNEXPLAINED, surprises_of
from satgrn.ensemble import HELD, LANES, Ends, Ensemble, Trials, shares_of
from satgrn.model import MISSING, Flags, Floats, Series, States
from satgrn.problem import Problem
from satgrn.responses.forecast import Cover, Forecast, Forecaster
from satgrn.responses.table import Hold, Responses, held_values, hold_of
from satgrn.runtime.run import Run
from satgrn.summary import probability

Answer = TypeVar("Answer")

WORDS_AT_ONCE = 1 << 22
"""Words of experiments x networks x genes that are followed together."""
VALUES_AT_ONCE = 1 << 19
"""Experiments x genes that are forecast together."""
UNTRIED = (
    "The screen did not try this, or not all of it. What it did not try is taken to act like one of the "
    "perturbations that it did, unless the networks foresee more. Go by the intervals."
)


class Outcomes(NamedTuple):
    """Experiment x gene, as in a Prediction. `inside` is experiment x phenotype: the chance of ending there.

    `unanimous` has the values that all the networks end with, or MISSING. A screen shows that the networks
    `missed` so much of each gene's chance of being on.
    """

    ends_on: Floats
    ends_off: Floats
    oscillates: Floats
    changed: Floats
    inside: Floats
    unanimous: States
    missed: Floats
    forecast: Forecast | None
    settled: bool


class _Switches(NamedTuple):
    """Experiment x gene: the shares of the networks in which it ends higher than unperturbed, and lower."""

    up: Floats
    down: Floats


@dataclass(frozen=True, eq=False)
class Follower:
    """Follows the networks from one `start`. Their share in an outcome is widened for their number."""

    problem: Problem
    pool: Pool
    start: Start
    seed: int

    @cached_property
    def usual(self) -> dict[int, int]:
        """The genes that are held in the unperturbed experiment too."""
        return held_inputs(self.problem, self.start)

    @cached_property
    def ensemble(self) -> Ensemble:
        """Beside a screen, the tried perturbations show what the networks miss."""
        drifting = self.pool.drawn.rates is not None
        unsure = drifting and not self.screen
        surprises = (
            surprises_of(self.pool.ensemble, self.problem, self.start.state, self.seed) if unsure else None
        )
        return self.pool.ensemble.starting(
            fillings_of(self.pool.drawn, self.problem, self.start.origin), surprises
        )

    @cached_property
    def responses(self) -> Responses | None:
        """A screen counts only where the networks were fitted to its levels."""
        drifting = self.pool.drawn.rates is not None
        return Responses.of(self.problem.data, self._control if drifting else None)

    @property
    def screen(self) -> bool:
        """Whether the data hold perturbations from this start."""
        return bool(self.responses and self.responses.tried)

    def trials(self, holds: Sequence[Hold]) -> Trials:
        values = held_values([frozenset(self.usual.items()), *holds], len(self.start.state))
        held = np.where(values[1:] == MISSING, values[0], values[1:])
        return np.where(held == MISSING, self.start.state, HELD + held).astype(np.int8)

    def notes(self, holds: Sequence[Hold]) -> tuple[str, ...]:
        """Say what is assumed of the start, and of perturbations that the data do not have."""
        notes = self.start.notes if self.ensemble.fillings is None else ()
        if self.screen:
            covers = (self._forecaster.cover(self._own(hold)) for hold in holds)
            return (*notes, UNTRIED) if any(cover.untried for cover in covers) else notes
        surprises = self.ensemble.surprises
        untried = surprises and any(surprises.untried[value, gene] for hold in holds for gene, value in hold)
        return (*notes, UNEXPLAINED) if untried else notes

    def in_parts(
        self, work: Callable[[Sequence[Hold], Run], Answer], holds: Sequence[Hold], networks: slice, run: Run
    ) -> Iterator[tuple[slice, Answer]]:
        """Do the work on as many holds at a time as fit in memory. Yield their places and its answer."""
        words = WORDS_AT_ONCE // self.ensemble.choices[networks].size
        size = LANES * max(1, min(words, VALUES_AT_ONCE // (LANES * len(self.start.state))))
        quiet = replace(run, progress=None) if len(holds) > size else run
        for first in range(0, len(holds), size):
            run.check()
            run.report("Trying perturbations", first, len(holds))
            yield slice(first, first + size), work(holds[first : first + size], quiet)

    def chances(
        self, holds: Sequence[Hold], phenotypes: Phenotypes, networks: slice, run: Run
    ) -> tuple[Floats, bool]:
        """Return only what is `inside` and `settled` in the outcomes, which takes less time."""
        if self.screen:
            outcomes = self.outcomes(holds, phenotypes, networks, run)
            return outcomes.inside, outcomes.settled
        trials = self.trials(holds)
        ends = self.ensemble.ends(trials, run, networks)
        return self._likely(phenotypes.shares(ends, trials), phenotypes, trials), not ends.unsettled.any()

    def outcomes(self, holds: Sequence[Hold], phenotypes: Phenotypes, networks: slice, run: Run) -> Outcomes:
        trials = self.trials(holds)
        free = self._free(trials)
        ends = self.ensemble.ends(trials, run, networks)
        before = self._unperturbed(networks, run)
        ever_on, ever_off = (shares_of(words, len(holds)) for words in (ends.on, ends.off))
        shares = [1 - ever_off, 1 - ever_on, shares_of(ends.on & ends.off, len(holds))]
        changed = shares_of(ends.on ^ before.on | ends.off ^ before.off, len(holds))
        inside = phenotypes.shares(ends, trials)
        forecast = (
            self._forecast(holds, _switches(ends, before, len(holds)), networks, run)
            if self.responses
            else None
        )
        missed = np.zeros_like(changed)
        if forecast and self.responses and self.screen:
            read = self.responses.read
            # A gene without readings may have been switched unseen, as often as the others were.
            unseen = 1 - (1 - changed) * (1 - self._forecaster.reach * np.array([*map(bool, holds)])[:, None])
            switched = np.where(read, forecast.switched, unseen)
            on = np.where(read, self.responses.on, self.start.state == 1)
            # A gene that is on and clearly rises stays on, however far it goes. Likewise one that is off.
            switched[np.where(on, forecast.low > 0, forecast.high < 0)] = 0
            shares = _as_measured(shares, switched, on, free, self._timed)
            missed = (shares[0] - shares[1] + ever_off - ever_on) / 2
            changed = np.where(free, switched, changed)
            inside = phenotypes.gene_by_gene(shares[0], shares[1], trials)
        inside = self._likely(inside, phenotypes, trials)
        worth = self.pool.ensemble.worth
        ends_on, ends_off, oscillates = (
            np.where(free, probability(own, worth, 1 / 3), own) for own in shares
        )
        changed = np.where(free, probability(changed, worth, 1 / 2), changed)
        changed[(trials == self.trials([frozenset()])).all(axis=1)] = 0
        agreed = unanimous(ever_off == 0, ever_on == 0)
        settled = not ends.unsettled.any()
        return Outcomes(ends_on, ends_off, oscillates, changed, inside, agreed, missed, forecast, settled)

    def shares_in_time(self, holds: Sequence[Hold], horizon: int, networks: slice) -> Floats:
        """Return experiment x step x gene, from the start: the share of the networks in which it is on."""
        trials = self.trials(holds)
        if not horizon and self.ensemble.fillings is None:
            return (trials % HELD)[:, None].astype(float)
        paths = self.ensemble.paths(trials, horizon, networks)
        shares = np.stack([shares_of(words, len(holds)) for words in paths], axis=1)
        if self.ensemble.fillings is None:
            shares[:, 0] = trials % HELD
        return shares

    def courses(self, holds: Sequence[Hold], shares: Floats, missed: Floats) -> Floats:
        """Turn `shares_in_time` into probabilities. A gene heads for a `missed` end at its own rate."""
        on = shares.copy()
        free = self._free(self.trials(holds))[:, None]
        on[:, 1:] = np.where(free, self.pool.ensemble.likely(on[:, 1:]), on[:, 1:])
        if self.screen and (rates := self.pool.drawn.rates) is not None:
            progress = -np.expm1(-np.arange(on.shape[1])[:, None] * rates.mean(axis=0))
            on = (on + progress * missed[:, None]).clip(0, 1)
        return on

    def _free(self, trials: Trials) -> Flags:
        """A condition stays as it is set."""
        return np.asarray((trials < HELD) & ~np.isin(self.problem.genes, self.problem.data.conditions))

    def _likely(self, inside: Floats, phenotypes: Phenotypes, trials: Trials) -> Floats:
        return np.asarray(self.pool.ensemble.likely(inside) * phenotypes.possible(trials))

    def _unperturbed(self, networks: slice, run: Run) -> Ends:
        """Every lane has it, so that it can be set beside any word."""
        return self.ensemble.ends(self.trials([frozenset()]), run, networks)

    def _forecast(self, holds: Sequence[Hold], switches: _Switches, networks: slice, run: Run) -> Forecast:
        holds = list(map(self._own, holds))
        covers = list(map(self._forecaster.cover, holds))
        if any(cover.parts for cover in covers):
            switches = self._beyond_parts(switches, covers, networks, run)
        return self._forecaster.of(holds, covers, *switches)

    def _beyond_parts(
        self, whole: _Switches, covers: Sequence[Cover], networks: slice, run: Run
    ) -> _Switches:
        """Keep the switches that the measured parts do not give on their own, and those that they lose.

        In independent parts, a switch is as likely as in the likeliest part, or up to their sum.
        """
        assert self.responses
        used = sorted({part for cover in covers for part in cover.parts})
        trials = self.trials([self.responses.tried[part] for part in used])
        alone = _switches(
            self.ensemble.ends(trials, run, networks), self._unperturbed(networks, run), len(used)
        )
        places = {part: at for at, part in enumerate(used)}
        width = max(len(cover.parts) for cover in covers)
        parts = np.array([[*map(places.get, own.parts), *[-1] * (width - len(own.parts))] for own in covers])
        gained = []
        lost = []
        for own, each in zip(whole, alone, strict=True):
            by_part = np.vstack([each, np.zeros_like(each[:1])])[parts]
            gained.append(np.maximum(own - by_part.sum(axis=1), 0))
            lost.append(np.maximum(by_part.max(axis=1) - own, 0))
        up = gained[0] + lost[1]
        down = gained[1] + lost[0]
        total = np.maximum(up + down, 1)
        return _Switches(up / total, down / total)

    def _own(self, hold: Hold) -> Hold:
        """Leave out a condition that is off, as it is in the controls."""
        return hold - self._idle if hold & self._idle else hold

    @cached_property
    def _idle(self) -> Hold:
        data = self.problem.data
        return frozenset((data.positions[name], 0) for name in data.conditions)

    @cached_property
    def _forecaster(self) -> Forecaster:
        assert self.responses
        return Forecaster(self.responses)

    @cached_property
    def _timed(self) -> bool:
        return bool(len(self.problem.data.transitions.before))

    @cached_property
    def _control(self) -> Series | None:
        """The unperturbed series that begins at the start, if there is one."""
        data = self.problem.data
        for series in data.series:
            first = series.states[0]
            named = self.start.origin == f"{series.name}@{series.times[0]}"
            same = named or ((first == self.start.state) | (first == MISSING)).all()
            if same and not hold_of(data, series.perturbation) and not series.others_held:
                return series
        return None


def unanimous(on: Flags, off: Flags) -> States:
    return np.where(on | off, on, MISSING).astype(np.int8)


def _switches(ends: Ends, before: Ends, count: int) -> _Switches:
    """A gene that oscillates is halfway between off and on."""
    up = shares_of(ends.on & ~before.on, count) + shares_of(before.off & ~ends.off, count)
    down = shares_of(ends.off & ~before.off, count) + shares_of(before.on & ~ends.on, count)
    return _Switches(up / 2, down / 2)


def _as_measured(
    shares: list[Floats], switched: Floats, on: Flags, measured: Flags, timed: bool
) -> list[Floats]:
    """A gene ends as in the controls unless it is switched. Steady samples show no oscillation."""
    oscillates = shares[2] * timed
    ends_on = np.where(on, 1 - switched, switched)
    own = ends_on * (1 - oscillates), (1 - ends_on) * (1 - oscillates), oscillates
    return [np.where(measured, *pair) for pair in zip(own, shares, strict=True)]
