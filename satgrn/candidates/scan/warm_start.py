"""Good rules before a long search begins."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from satgrn.candidates.scan.bound import FEW_SETS, BoundFilter
from satgrn.candidates.scan.shortlist import Shortlist
from satgrn.candidates.target import Target
from satgrn.runtime.run import Run


def warm_start(targets: Sequence[Target], shortlists: list[Shortlist], run: Run) -> None:
    """Add or swap one regulator at a time. That tightens the bounds, and serves if time runs out."""
    for done, (target, shortlist) in enumerate(zip(targets, shortlists, strict=True)):
        run.report("Finding good rules to start from", done, len(targets))
        guess = replace(shortlist, length=1, room=0, candidates=shortlist.candidates[:1], ties=[])
        tried: set[tuple[int, ...]] = set()
        while guess.candidates and target.space.regulator_sets > FEW_SETS and not run.expired():
            regulators = guess.candidates[0].rule.regulators
            bases = [regulators, *combinations(regulators, max(0, len(regulators) - 1))]
            fresh = [
                b
                for b in bases
                if b not in tried and len(b) < target.space.k and target.space.required <= set(b)
            ]
            if not fresh:
                break
            tried.add(base := fresh[0])
            bound = BoundFilter(
                [target], np.setdiff1d(target.space.pool, base, assume_unique=True), base, True
            )
            for hits, _ in bound.rounds(
                len(base) + 1, np.array([guess.limits(target, len(base) + 1)]).T.copy()
            ):
                for each in hits:
                    guess.offer(target, each, compiled=True)
        shortlist.adopt(target, guess.candidates)
