"""The consistent networks, as a stream."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Unpack

from satgrn.consistent.consistent_set import ConsistentSet
from satgrn.errors import InputError, StoppedError
from satgrn.inference.opening import consistent_set
from satgrn.problem import Problem
from satgrn.result import Fit
from satgrn.runtime.run import Run, Settings

NETWORKS_PER_CHECK = 64


class Listing:
    """Iterate it once. Afterwards, `complete` says whether those were all."""

    def __init__(self, whole: ConsistentSet, limit: int | None, notes: tuple[str, ...]) -> None:
        self.complete, self.listed, self.notes = False, 0, notes
        self._whole, self._limit = whole, limit

    def __iter__(self) -> Iterator[Fit]:
        whole, run = self._whole, self._whole.run
        with suppress(StoppedError):
            for excess, rules in whole.product.stream():
                if self.listed == self._limit:
                    return
                self.listed += 1
                yield whole.fit(excess, rules)
                if not self.listed % NETWORKS_PER_CHECK:
                    run.check()
            self.complete = True


def enumerate_networks(problem: Problem, limit: int | None = None, **settings: Unpack[Settings]) -> Listing:
    """Distinct networks, at most `limit` of them. There is no time limit unless one is given."""
    if limit is not None and limit < 1:
        raise InputError(f"--limit must be 1 or more, not {limit}.")
    settings.setdefault("time_limit", None)
    whole, notes = consistent_set(problem, Run(**settings))
    return Listing(whole, limit, notes)
