"""Haider and Pal's score (their Algorithm 1): how many later states of a series a network reaches."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from satgrn.dynamics.orbits import orbit
from satgrn.model import Dataset, Flags, States
from satgrn.model.filling import carried_forward

Step = Callable[[States], States]

# A chaotic network of 100 genes may not repeat a state in a lifetime.
MAX_UPDATES = 2_000
MAX_STATES = 200_000


class PathScore(NamedTuple):
    """`score` can pass `max_score` when a cycle returns to a state that the series repeats.

    `capped` holds each start to its own share of `max_score`. Both are lower bounds unless `complete`.
    """

    score: int
    max_score: int
    capped: int
    complete: bool


class PathScorer:
    """Scores any number of networks, each given by its `step`, against the same series."""

    def __init__(self, data: Dataset) -> None:
        data = carried_forward(data)
        groups = defaultdict(list)
        for series in data.series:
            groups[frozenset(series.perturbation.items())].append(series)
        self._groups = []
        for group in groups.values():
            states = [data.states(series) for series in group]
            starts = np.unique(np.concatenate(states), axis=0)
            self._groups.append((data.held(group[0]), starts, [_keys(each) for each in states]))

    def __call__(self, step: Step) -> PathScore:
        score = most = capped = 0
        complete = True
        for held, starts, paths in self._groups:
            following, finished = _explore(step, starts, held)
            complete &= finished
            for path in paths:
                for reached, possible in _terms(path, following):
                    score, most, capped = score + reached, most + possible, capped + min(reached, possible)
        return PathScore(score, most, capped, complete)


def _keys(states: States) -> list[bytes]:
    packed = np.ascontiguousarray(np.packbits(states, axis=1))
    keys: list[bytes] = packed.view(f"V{packed.shape[1]}").ravel().tolist()
    return keys


def _explore(step: Step, states: States, held: Flags) -> tuple[dict[bytes, bytes], bool]:
    """The successor of every state that the network visits from these, and whether that is all."""
    following: dict[bytes, bytes] = {}
    keys = _keys(states)
    for _ in range(MAX_UPDATES):
        states = np.where(held, states, step(states))
        after = _keys(states)
        following.update(zip(keys, after, strict=True))
        fresh = {key: row for row, key in enumerate(after) if key not in following}
        if not fresh or len(following) > MAX_STATES:
            break
        keys, states = list(fresh), states[list(fresh.values())]
    return following, not fresh


def _terms(path: Sequence[bytes], following: dict[bytes, bytes]) -> list[tuple[int, int]]:
    """For each start: the later states reached in one step or more, and those other than itself."""
    later, terms = {path[-1]}, []
    for start in reversed(path[:-1]):
        reached = set(orbit(following.get, following.get(start)))
        terms.append((len(reached & later), len(later) - (start in later)))
        later.add(start)
    return terms
