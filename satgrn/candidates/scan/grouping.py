"""Which targets are searched together."""

from collections.abc import Sequence

import numpy as np

from satgrn.candidates.scan.bound import BoundFilter, own_filter
from satgrn.candidates.scan.hits import LANES
from satgrn.candidates.scan.shortlist import Shortlist
from satgrn.candidates.scan.symmetry import SymmetryClasses
from satgrn.candidates.target import Target


class Grouping:
    """Targets that may use most of the regulators share filters. The others get their own."""

    def __init__(self, targets: Sequence[Target], kinds: list[int] | None, compiled: bool) -> None:
        pools = {id(target.space.pool): target.space.pool for target in targets if target.space.given is None}
        everyone = np.flatnonzero(np.bincount(np.concatenate([np.zeros(0, np.int64), *pools.values()])))
        self._targets, self._compiled, self._everyone = targets, compiled, len(everyone)
        self._sharing = [
            at
            for at, space in enumerate(target.space for target in targets)
            if space.given is None
            and not space.required
            and 3 * len(space.pool) > len(everyone) >= 3 * space.k
        ]
        sharers = [targets[at] for at in self._sharing]
        shared = dict.fromkeys(self._sharing, SymmetryClasses(everyone, sharers, kinds)) if sharers else {}
        self.symmetry = [
            shared.get(at) or SymmetryClasses(each.space.pool, [each], kinds if each.sizes else None)
            for at, each in enumerate(targets)
        ]
        self._own = [
            own_filter(each, self.symmetry[at].pool, compiled)
            for at, each in enumerate(targets)
            if at not in shared and each.space.given is None
        ]

    def filters(self, shortlists: Sequence[Shortlist]) -> list[BoundFilter]:
        """The scan drops a set early only if every lane does, so the hardest to beat go together."""

        def laxity(at: int) -> tuple[bool, float, int]:
            target, shortlist = self._targets[at], shortlists[at]
            rarer = min(np.count_nonzero(target.weights > 0), np.count_nonzero(target.weights < 0))
            errors = shortlist.bar // target.price
            return errors > 0, (errors + 1) / (rarer + 1), at

        order, filters = sorted(self._sharing, key=laxity), self._own.copy()
        for start in range(0, len(order), LANES):
            group = [self._targets[at] for at in order[start : start + LANES]]
            narrower = frozenset(at for at, each in enumerate(group) if len(each.space.pool) < self._everyone)
            filters.append(BoundFilter(group, self.symmetry[order[0]].pool, (), self._compiled, narrower))
        return filters
