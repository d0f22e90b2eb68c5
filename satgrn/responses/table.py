"""Each gene's two levels, and the shift at rest that each tried perturbation gave it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from satgrn.model import MISSING, Dataset, Flags, Floats, Series, States
from satgrn.model.means import group_means, totals
from satgrn.responses.noise import NORMAL_FREEDOM, Noise, moderated, without_replicates

Hold = frozenset[tuple[int, int]]
"""A perturbation: pairs of a gene and the value that it is held at."""

APART = 3.0
"""A gene has two levels if they lie so many standard deviations of its noise apart."""
SWING = 0.6
"""A gene starts otherwise in two series if it differs by this share of its range."""
OTHER_START = 0.15
"""Two series start otherwise if this share of the genes do."""
FEWEST_REPEATS = 2
"""With fewer degrees of freedom, replicates say less of the noise than the perturbations' scatter does."""
FINEST = 1e-3
"""Even levels without noise are not read more finely than this share of their range."""


class TwoLevels(NamedTuple):
    """Each gene's mean level below its `threshold` and above it, and the `scatter` about those."""

    low: Floats
    high: Floats
    threshold: Floats
    scatter: Floats

    @classmethod
    def of(cls, data: Dataset) -> "TwoLevels":
        """A held gene's own readings are left out."""
        assert data.thresholds is not None
        rows = np.concatenate([np.where(data.held(each), np.nan, _levels(each)) for each in data.series])
        levels = np.ma.masked_invalid(rows)
        above = rows > data.thresholds
        mean = levels.mean(axis=0).filled(0)
        low = np.ma.masked_where(above, levels).mean(axis=0).filled(mean)
        high = np.ma.masked_where(~above, levels).mean(axis=0).filled(mean)
        scatter = np.sqrt(((levels - np.where(above, high, low)) ** 2).mean(axis=0).filled(0))
        return cls(low, high, np.nan_to_num(data.thresholds), scatter)


@dataclass(frozen=True, eq=False)
class Responses:
    """`shifts` is perturbation x gene: the level at rest under each of the `tried`, less the `control`'s.

    Each rests on readings that are worth `counts` usual ones, and the control on `control_counts`. Where
    nothing was tried from the start, there are no rows. Only the `read` genes' figures mean anything.
    """

    tried: Sequence[Hold]
    shifts: Floats
    counts: Floats
    control: Floats
    control_counts: Floats
    noise: Noise
    levels: TwoLevels
    read: Flags

    @classmethod
    def of(cls, data: Dataset, start: Series | None) -> "Responses | None":
        """Compare the series that begin as the unperturbed `start` does. Binary data have no responses."""
        if data.thresholds is None or not data.series or any(each.levels is None for each in data.series):
            return None
        levels = TwoLevels.of(data)
        every = np.concatenate([*map(_levels, data.series)])
        read = np.asarray(np.isfinite(every).any(axis=0))
        ranges = np.nan_to_num(np.fmax.reduce(every) - np.fmin.reduce(every))
        finest = FINEST * np.where(ranges, ranges, 1)
        screen = _alike(data, start, ranges) if start else []
        if not any(each.perturbation for each in screen):
            none = np.zeros((0, len(read)))
            noise = Noise(np.maximum(levels.scatter, finest), NORMAL_FREEDOM)
            return cls([], none, none, levels.low, np.ones(len(read)), noise, levels, read)
        rests = list(_rests(data, screen))
        holds = sorted({rest.hold for rest in rests}, key=lambda hold: (len(hold), sorted(hold)))
        places = {hold: at for at, hold in enumerate(holds)}
        groups = np.array([places[rest.hold] for rest in rests])
        batches = np.unique([rest.batch for rest in rests], return_inverse=True)[1]
        values = np.array([rest.levels for rest in rests])
        weights = np.isfinite(values) * np.array([rest.weight for rest in rests])[:, None]
        means, residuals = group_means(np.nan_to_num(values), weights, groups, batches)
        counts = totals(weights, groups)
        shifts = (means[1:] - means[0]) * (counts[1:] > 0) * (counts[0] > 0)
        freedom = (weights > 0).sum(axis=0) - (counts > 0).sum(axis=0) - batches.max()
        if (usual := float(np.median(freedom[read]))) >= FEWEST_REPEATS:
            noise = moderated((weights * residuals**2).sum(axis=0) / np.maximum(freedom, 1), usual)
        else:
            noise = without_replicates(shifts * np.sqrt(counts[1:]), levels.scatter, len(every))
        noise = noise._replace(deviations=np.maximum(noise.deviations, finest))
        return cls(holds[1:], shifts, counts[1:], means[0], counts[0], noise, levels, read)

    @cached_property
    def held(self) -> States:
        """Perturbation x gene: the value that it is held at, or MISSING."""
        return held_values(self.tried, len(self.read))

    @cached_property
    def errors(self) -> Floats:
        """The standard errors of the `shifts`. Where a reading is lacking, it is the gene's whole `gap`."""
        with np.errstate(divide="ignore"):
            errors = self.noise.deviations * np.sqrt(1 / self.counts + 1 / self.control_counts)
        return np.where(np.isfinite(errors), errors, self.gap)

    @cached_property
    def new_error(self) -> Floats:
        """The standard error of the shift in a new experiment, with as many replicates as the others."""
        counts = np.median(self.counts, axis=0) if self.tried else 1
        shares = 1 / np.where(counts, counts, 1) + 1 / np.where(self.control_counts, self.control_counts, 1)
        return np.asarray(self.noise.deviations * np.sqrt(shares))

    @cached_property
    def switches(self) -> Flags:
        """The genes that were seen at two levels."""
        return np.asarray(self.levels.high - self.levels.low >= APART * self.noise.deviations)

    @cached_property
    def gap(self) -> Floats:
        """How far a switch moves each gene. One that was never seen to switch would move as others do."""
        gaps = self.levels.high - self.levels.low
        deviations = self.noise.deviations
        usual = np.median((gaps / deviations)[self.switches]) if self.switches.any() else 2 * APART
        return np.where(self.switches, gaps, usual * deviations)

    @cached_property
    def on(self) -> Flags:
        """Whether each gene is on in the controls."""
        return np.asarray(self.control > self.levels.threshold)

    def switched(self, shifts: Floats, errors: Floats) -> Floats:
        """Return the chance that shifts, with these standard errors, take each gene to another level."""
        from scipy.special import ndtr

        to_threshold = np.maximum(
            abs(self.levels.threshold - self.control), APART / 2 * self.noise.deviations
        )
        needed = np.where(self.switches, to_threshold, self.gap / 2).astype(shifts.dtype)
        moved = np.where(self.switches, np.where(self.on, -shifts, shifts), abs(shifts))
        return np.asarray(ndtr((moved - needed) / errors))


def held_values(holds: Sequence[Hold], genes: int) -> States:
    """Return perturbation x gene: the value that it is held at, or MISSING."""
    values = np.full((len(holds), genes), MISSING, np.int8)
    cells = np.array([(at, *pair) for at, hold in enumerate(holds) for pair in hold], np.int64).reshape(-1, 3)
    values[cells[:, 0], cells[:, 1]] = cells[:, 2]
    return values


def hold_of(data: Dataset, perturbation: Mapping[str, int]) -> Hold:
    """A condition that is off is no perturbation."""
    given = perturbation.items()
    return frozenset(
        (data.positions[name], value) for name, value in given if value or name not in data.conditions
    )


def control_of(data: Dataset) -> Series | None:
    """Return the first unperturbed series."""
    return next(
        (each for each in data.series if not (hold_of(data, each.perturbation) or each.others_held)), None
    )


def with_levels(data: Dataset) -> Dataset:
    """Give binary data the levels 0 and 1."""
    if data.thresholds is not None:
        return data
    series = (
        replace(each, levels=np.where(each.states == MISSING, np.nan, each.states)) for each in data.series
    )
    return replace(data, series=tuple(series), thresholds=np.full(len(data.genes), 0.5))


class _Rest(NamedTuple):
    hold: Hold
    levels: Floats
    weight: float
    batch: str


def _levels(series: Series) -> Floats:
    assert series.levels is not None
    return series.levels


def _alike(data: Dataset, start: Series, ranges: Floats) -> list[Series]:
    """Return the series that can be compared with the start. If no control starts otherwise, all can."""

    def begins_alike(series: Series) -> bool:
        apart = (abs(_levels(series)[0] - _levels(start)[0]) > SWING * ranges) & ~data.held(series)
        return bool(
            series.steady[0] or start.steady[0] or apart.sum() < OTHER_START * np.count_nonzero(ranges)
        )

    known = [each for each in data.series if not each.others_held]
    if all(begins_alike(each) for each in known if not each.perturbation):
        return known
    return list(filter(begins_alike, known))


def _rests(data: Dataset, screen: Sequence[Series]) -> Iterator[_Rest]:
    """Yield the steady samples. A series that has none gives its last, moved on as the controls moved."""
    controls = [each for each in screen if not hold_of(data, each.perturbation)]
    courses = [each for each in controls if not each.steady[0]]
    for series in screen:
        last = len(series.times) - 1
        for row in np.flatnonzero(series.steady).tolist() or [last]:
            levels = _levels(series)[row]
            if courses and not series.steady[row]:
                time = series.clock[row] - series.clock[0]
                then = [_levels(each)[abs(each.clock - each.clock[0] - time).argmin()] for each in courses]
                later = np.array([_levels(each)[-1] for each in courses]) - then
                levels = levels + np.nan_to_num(later).mean(axis=0)
            weight = 1 if series.weights is None else series.weights[row]
            batch = series.batches[row] if series.batches else ""
            yield _Rest(hold_of(data, series.perturbation), levels, weight, batch)
