"""The consistent networks, as a stream."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Unpack

from satgrn.consistent.consistent_set import ConsistentSet
from satgrn.consistent.given_set import GivenSet
from satgrn.consistent.known_set import KnownSet
from satgrn.errors import StoppedError, check_range
from satgrn.inference.distribution import consistent_set
from satgrn.problem import Problem
from satgrn.result import Fit, Result, problem_of, run_for
from satgrn.runtime.run import Settings

NETWORKS_PER_CHECK = 64
FEW = 200


class Listing:
    """Iterate it once. Afterwards, `complete` says whether those were all."""

    def __init__(
        self, consistent: ConsistentSet | KnownSet | GivenSet, limit: int | None, notes: tuple[str, ...]
    ) -> None:
        self.complete, self.listed, self.notes = False, 0, notes
        self._consistent, self._limit = consistent, limit
        self.fewest_proved = not isinstance(consistent, KnownSet)

    def __iter__(self) -> Iterator[Fit]:
        consistent, run = self._consistent, self._consistent.run
        with suppress(StoppedError):
            for fit in consistent.fits():
                if self.listed == self._limit:
                    return
                self.listed += 1
                yield fit
                if not self.listed % NETWORKS_PER_CHECK:
                    run.check()
            self.complete = self.fewest_proved


def enumerate_networks(
    problem: Problem | Result, limit: int | None = None, **settings: Unpack[Settings]
) -> Listing:
    """List the consistent networks, each once, and at most `limit` of them.

    There is no time limit unless one is given.
    """
    check_range("limit", limit, 1)
    settings.setdefault("time_limit", None)
    consistent, notes = consistent_set(
        problem_of(problem), run_for(problem, settings), limit is not None and limit <= FEW
    )
    return Listing(consistent, limit, notes)
