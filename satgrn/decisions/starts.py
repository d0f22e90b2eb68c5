"""Start states taken from the data."""

from typing import NamedTuple

from satgrn.errors import InputError
from satgrn.model import MISSING, Dataset, Series, States, state_text
from satgrn.model.filling import from_neighbours
from satgrn.model.states import StateLike, start_state


class Start(NamedTuple):
    """`origin` is SERIES@TIME for an observed state."""

    state: States
    origin: str | None = None
    notes: tuple[str, ...] = ()


def observed_starts(data: Dataset) -> list[Start]:
    """The different first states. A perturbed series' first state counts only if all are perturbed."""
    unperturbed = [series for series in data.series if not series.perturbation]
    starts: dict[bytes, Start] = {}
    for start in (_observed(data, series, 0) for series in unperturbed or data.series):
        starts.setdefault(start.state.tobytes(), start)
    return list(starts.values())


def resolve_start(data: Dataset, given: StateLike | None) -> Start:
    """A state, a series' name for its first state, or SERIES@TIME. None is the first observed start."""
    if given is None:
        return observed_starts(data)[0]
    if isinstance(given, str) and (given.strip("01") or len(given) != len(data.genes)):
        for series in data.series:
            names = [f"{series.name}@{time}" for time in series.times]
            if given in (series.name, *names):
                return _observed(data, series, names.index(given) if given in names else 0)
        if "=" not in given and given.strip("01? "):
            first = data.series[0]
            raise InputError(
                f"The start {given!r} is neither a state nor a time point of the data, "
                f"such as {first.name}@{first.times[-1]}."
            )
    state = start_state(given, data.genes)
    if state.ndim > 1:
        raise InputError("A start is one state.")
    return Start(state)


def _observed(data: Dataset, series: Series, time: int) -> Start:
    states, origin = data.states(series), f"{series.name}@{series.times[time]}"
    if MISSING not in states[time]:
        return Start(states[time], origin)
    state = from_neighbours(states, nearest=True)[time]
    note = f"{origin} has empty cells. With each gene's nearest measured value, it is {state_text(state)}."
    return Start(state, origin, (note,))
