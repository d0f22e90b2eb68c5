"""Forecasts the shift of each gene's level under any perturbation, with an interval.

| the perturbation | its shift, before the networks' switches |
|---|---|
| Was tried | As it was measured |
| Is made of tried parts | The parts `combining` independently, give or take an interaction |
| Has a part that was never tried | That part acts like one of the tried ones, drawn at random |
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from satgrn.model import Floats, Ints
from satgrn.responses.combining import Combining
from satgrn.responses.mixture import TAIL, Spread, with_switches
from satgrn.responses.table import Hold, Responses, held_values

USUAL_REACH = 0.15
"""The share of the genes that a perturbation switches, until some show otherwise."""
REACH_FIRMNESS = 20.0
"""How many genes' worth of weight that has."""
GENE_FIRMNESS = 8.0
"""How many perturbations' worth of weight the screen's share has against one gene's own."""
FEWEST_ALIKE = 3
"""With fewer perturbations that went the same way, those that went the other way serve too."""
INTERACTION = 0.25
"""The standard deviation of an interaction, as a share of the parts' effects."""
SCALES = 2.0 ** np.linspace(-3, 2, 11)
"""Where combinations were measured, interactions are taken to be one of these multiples of the usual."""
SCALE_FIRMNESS = 2.0
"""How many combinations' worth of weight the usual size has."""
MOST_CHECKED = 200
"""More combinations would choose the same."""
MOST_SUBSETS = 6
"""The measured parts of a larger perturbation are looked for among the tried, and not among its subsets."""


class Forecast(NamedTuple):
    """Experiment x gene: the expected `shift`, its interval, and the chance that the gene has `switched`."""

    shift: Floats
    low: Floats
    high: Floats
    switched: Floats

    @property
    def interval(self) -> Floats:
        """Experiment x gene x 2."""
        return np.stack([self.low, self.high], axis=2)


class Cover(NamedTuple):
    """The places of a perturbation's measured `parts` among the tried, and its `untried` holds."""

    parts: list[int]
    untried: Hold


class _Rows(NamedTuple):
    """Row x gene, for each kind of part. `below` and `above` are the squared spreads of an untried one."""

    shifts: Floats
    variances: Floats
    effects: Floats
    below: Floats
    above: Floats
    unswitched: Floats
    unforeseen: Floats


@dataclass(frozen=True, eq=False)
class Forecaster:
    responses: Responses

    def cover(self, hold: Hold, proper: bool = False) -> Cover:
        """Take the largest measured parts first. A `proper` part is not the whole."""
        places = self._places
        if len(hold) <= MOST_SUBSETS:
            sizes = range(len(hold), 0, -1)
            subsets = [frozenset(own) for size in sizes for own in combinations(sorted(hold), size)]
        else:
            subsets = sorted(places, key=len, reverse=True)
        parts = []
        whole = hold if proper else None
        for subset in subsets:
            if subset in places and subset <= hold and subset != whole:
                parts.append(places[subset])
                hold -= subset
        return Cover(parts, hold)

    def of(self, holds: Sequence[Hold], covers: Sequence[Cover], up: Floats, down: Floats) -> Forecast:
        """`up` and `down` are the chances that the networks switch each gene, beyond what the parts do."""
        responses = self.responses
        parts = self._numbered(covers)
        spread, switched = self._of_parts(parts, self._interaction)
        unforeseen = 1 - (1 - self._rows.unforeseen)[parts].prod(axis=1)
        exact = np.flatnonzero([len(cover.parts) == 1 and not cover.untried for cover in covers])
        measured = parts[exact, 0] - 1
        spread.centre[exact] = responses.shifts[measured]
        repeated = np.hypot(responses.errors[measured], responses.new_error)
        spread.below[exact] = spread.above[exact] = self._widening * repeated
        switched[exact] = self._switched[measured]
        own = self._own_readings(holds, covers, spread)
        free = ~own & np.array([bool(hold) for hold in holds])[:, None]
        free[exact] = False
        left = (1 - up - down) * unforeseen
        # An unforeseen switch undoes one that the other parts made.
        rising = np.where(responses.on, switched, 1 - switched)
        up = (up + left * rising) * free
        down = (down + left * (1 - rising)) * free
        away = np.where(responses.on, down, up)
        shift, low, high = with_switches(spread, *self._ways(up, down), *self._switches, self._landing)
        unread = np.where(responses.read, 0, np.nan).astype(shift.dtype)
        switched = (switched * (1 - up - down) + away) * np.array([bool(hold) for hold in holds])[:, None]
        return Forecast(shift + unread, low + unread, high + unread, switched)

    def _numbered(self, covers: Sequence[Cover]) -> Ints:
        """Return experiment x part, as rows of `_rows`. Row 0 does nothing, and the last two are untried."""
        untried = len(self.responses.tried) + 1
        listed = [
            [*(at + 1 for at in cover.parts), *(untried + value for _, value in cover.untried)]
            for cover in covers
        ]
        width = max(1, *map(len, listed))
        return np.array([own + [0] * (width - len(own)) for own in listed], np.int64)

    def _of_parts(self, parts: Ints, scale: float) -> tuple[Spread, Floats]:
        """Return the spread of the shift, and the chance of a switch. Interactions have this `scale`."""
        from scipy.special import ndtri

        rows = self._rows
        several = (np.count_nonzero(parts, axis=1) > 1)[:, None]
        centre = np.where(several, self._combining.together(rows.shifts, parts), rows.shifts[parts[:, 0]])
        alone = rows.shifts[np.where(parts, parts, parts[:, :1])]
        unsure = rows.variances[parts].sum(axis=1)
        unsure += several * (scale * INTERACTION) ** 2 * rows.effects[parts].sum(axis=1)
        measured = (unsure + (self.responses.new_error**2).astype(centre.dtype)) * self._widening**2
        # One part may mask the others, so the interval reaches as far as each does alone.
        masking = scale / float(ndtri(TAIL))
        below = (masking * np.minimum(alone.min(axis=1) - centre, 0)) ** 2
        above = (masking * np.maximum(alone.max(axis=1) - centre, 0)) ** 2
        unsure += np.where(self.responses.on, above, below) + np.finfo(np.float32).tiny
        tried = ((parts > 0) & (parts <= len(self.responses.tried))).any(axis=1, keepdims=True)
        switched = tried * self.responses.switched(centre, np.sqrt(unsure))
        again = 1 - rows.unswitched[parts].prod(axis=1)
        spread = Spread(
            centre,
            np.sqrt(measured + below + rows.below[parts].sum(axis=1)),
            np.sqrt(measured + above + rows.above[parts].sum(axis=1)),
        )
        return spread, switched + again * (1 - 2 * switched)

    def _own_readings(self, holds: Sequence[Hold], covers: Sequence[Cover], spread: Spread) -> np.ndarray:
        """Put in each held gene's own shift, and return where those are."""
        responses = self.responses
        for at, cover in enumerate(covers):
            for part in cover.parts:
                for gene, _ in responses.tried[part]:
                    spread.centre[at, gene] = responses.shifts[part, gene]
                    error = np.hypot(responses.errors[part, gene], responses.new_error[gene])
                    spread.below[at, gene] = spread.above[at, gene] = self._widening * error
            for gene, value in cover.untried:
                spread.centre[at, gene], error = self._own[value, :, gene]
                spread.below[at, gene] = spread.above[at, gene] = error
        return np.asarray(held_values(holds, len(responses.read)) >= 0)

    def _ways(self, up: Floats, down: Floats) -> tuple[Floats, Floats]:
        """A gene that was seen at one level only may switch either way, as the other genes did."""
        either = up + down
        switches = self.responses.switches
        return np.where(switches, up, either * self._rising), np.where(
            switches, down, either * (1 - self._rising)
        )

    @cached_property
    def _rising(self) -> float:
        """The share of the switches that went up, by Laplace's rule."""
        switched = self._switched * (self.responses.held < 0) * self.responses.read
        return float(((switched * (self.responses.shifts > 0)).sum() + 1) / (switched.sum() + 2))

    @cached_property
    def reach(self) -> float:
        """The share of the other genes that a perturbation of this screen switches."""
        responses = self.responses
        seen = (responses.held < 0) & (responses.counts > 0) & responses.read
        return float(
            (self._switched[seen].sum() + REACH_FIRMNESS * USUAL_REACH) / (seen.sum() + REACH_FIRMNESS)
        )

    @cached_property
    def _places(self) -> dict[Hold, int]:
        return {hold: at for at, hold in enumerate(self.responses.tried)}

    @cached_property
    def _combining(self) -> Combining:
        return Combining(self.responses)

    @cached_property
    def _widening(self) -> float:
        """The noise is only estimated, so intervals are Student's."""
        from scipy.special import ndtri, stdtrit

        return float(stdtrit(self.responses.noise.freedom, TAIL) / ndtri(TAIL))

    @cached_property
    def _switched(self) -> Floats:
        responses = self.responses
        return responses.switched(responses.shifts, responses.errors)

    @cached_property
    def _switches(self) -> tuple[Floats, Floats]:
        """The shift of a gene that is switched on, and that of one that is switched off."""
        responses = self.responses
        if not responses.tried:
            return responses.gap, -responses.gap
        levels = responses.levels
        known = responses.switches
        return (
            np.where(known, levels.high - responses.control, responses.gap),
            np.where(known, levels.low - responses.control, -responses.gap),
        )

    @cached_property
    def _landing(self) -> Floats:
        """How far a switched gene may end from its usual level."""
        responses = self.responses
        return np.hypot(responses.new_error, responses.levels.scatter)

    @cached_property
    def _own(self) -> Floats:
        """Value x 2 x gene: the shift in a gene's own reading if it is held, and its standard deviation."""
        responses = self.responses
        found = []
        for value, way in enumerate((-1, 1)):
            seen = responses.shifts[(responses.held == value) & responses.read]
            if len(seen) >= FEWEST_ALIKE:
                centre = np.full(len(responses.gap), seen.mean())
                deviation = np.hypot(seen.std(ddof=1) * (1 + 2 / len(seen)), responses.new_error)
            else:
                # The gene may be at that level already, and its reading need not show its activity.
                centre = way * responses.gap / 2
                deviation = np.hypot(responses.gap / 2, responses.new_error)
            found.append([centre, deviation])
        return np.array(found)

    @cached_property
    def _rows(self) -> _Rows:
        responses = self.responses
        genes = len(responses.read)
        none = np.zeros((1, genes))
        rows = [_Rows(none, none, none, none, none, none + 1, none)]
        if responses.tried:
            shifts = self._combining.denoised
            zeros = np.zeros_like(shifts)
            variances = responses.errors**2 * shifts**2 / (shifts**2 + responses.errors**2)
            rows.append(_Rows(shifts, variances, shifts**2, zeros, zeros, zeros + 1, zeros))
        rows += [self._untried(value) if responses.tried else rows[0] for value in (0, 1)]
        return _Rows._make(np.concatenate(own, dtype=np.float32) for own in zip(*rows, strict=True))

    def _untried(self, value: int) -> _Rows:
        """Describe a hold that no series has, by the simplest ones that were tried."""
        from scipy.special import ndtri

        responses = self.responses
        sizes = np.array([len(hold) for hold in responses.tried])
        simplest = sizes == sizes.min()
        alike = simplest & (responses.held == value).any(axis=1)
        others = alike if alike.sum() >= FEWEST_ALIKE else simplest
        seen = (responses.held[others] < 0) & (responses.counts[others] > 0) & responses.read
        counts = seen.sum(axis=0)
        shifts = responses.shifts[others] * seen
        centre = shifts.sum(axis=0) / (counts + 1) * (others is alike)
        # A new one is as likely to fall in any of the gaps between these (Vovk et al. 2005).
        ranked = np.where(seen, shifts, centre) if others is alike else np.vstack([shifts, -shifts])
        low, high = np.quantile(ranked, [TAIL, 1 - TAIL], axis=0, method="weibull")
        noise = (responses.new_error * self._widening) ** 2
        stretch = _stretch(int(others.sum()), len(ranked))
        # That guesses at a gene's reach, which is no further than any gene was seen to go.
        furthest = (abs(responses.shifts).max() / ndtri(TAIL)) ** 2
        seen_spreads = (
            np.maximum((reach / ndtri(TAIL)) ** 2 - noise, 0)
            for reach in (np.minimum(low - centre, 0), np.maximum(high - centre, 0))
        )
        below, above = (np.maximum(own, np.minimum(stretch**2 * own, furthest)) for own in seen_spreads)
        switched = (self._switched[others] * seen).sum(axis=0)
        unforeseen = GENE_FIRMNESS * self.reach / (counts + GENE_FIRMNESS)
        unswitched = 1 - switched / (counts + GENE_FIRMNESS) / (1 - unforeseen)
        figures = centre, np.zeros_like(centre), centre**2, below, above, unswitched, unforeseen
        return _Rows._make(each[None] for each in figures)

    @cached_property
    def _interaction(self) -> float:
        """Find the scale of interactions that would best have foretold the measured combinations."""
        responses = self.responses
        covers = {
            at: self.cover(hold, proper=True) for at, hold in enumerate(responses.tried) if len(hold) > 1
        }
        checked = [at for at, cover in covers.items() if not cover.untried]
        if not checked:
            return 1
        checked = checked[:: -(-len(checked) // MOST_CHECKED)]
        parts = self._numbered([covers[at] for at in checked])
        counted = responses.read & (responses.held[checked] < 0) & (responses.counts[checked] > 0)
        losses = [
            (self._of_parts(parts, scale)[0].loss(responses.shifts[checked]) / responses.new_error)[
                counted
            ].sum()
            for scale in SCALES.tolist()
        ]
        return float(SCALES[np.argmin(losses)] ** (len(checked) / (len(checked) + SCALE_FIRMNESS)))


def _stretch(perturbations: int, values: int) -> float:
    """The range of a few values holds less than 90%. Return how much wider Student's interval is."""
    from scipy.special import ndtri, stdtrit

    largest = ndtri((values - 3 / 8) / (values + 1 / 4))  # Blom's approximation.
    return max(1, float(stdtrit(perturbations, 1 - TAIL) * np.sqrt(1 + 1 / perturbations) / largest))
