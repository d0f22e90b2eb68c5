"""What an experiment is expected to tell, in bits.

A network fixes an experiment's outcome, so the information is the outcome's entropy. Both classes
can `learn` an experiment, after which they count only what the next one adds to it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from satgrn.decisions.precedents import Precedents
from satgrn.ensemble import HELD, LANES, Ensemble, Trials, packed
from satgrn.model import Flags, Floats, Ints
from satgrn.runtime.bits import Words, unpack

TRUTHS = 256
LANES_AT_ONCE = 1 << 22


def regulates(ensemble: Ensemble, source: int, target: int) -> Flags:
    """Whether each of the target's rules has the edge."""
    return np.array([source in rule.regulators for rule in ensemble.rules[ensemble.spans[target]]])


@dataclass(frozen=True, eq=False)
class ByOutcome:
    """Exact for an ensemble that holds every network. Those in one of `groups` are not told apart yet."""

    ensemble: Ensemble
    steps: int
    groups: Ints

    @classmethod
    def of(cls, ensemble: Ensemble, steps: int) -> "ByOutcome":
        return cls(ensemble, steps, np.zeros(len(ensemble), dtype=np.int64))

    def gains(self, trials: Trials) -> Floats:
        known = _entropy(self.groups)
        return np.array([_entropy(groups) - known for groups in self._split(trials)])

    def learn_each(self, trials: Trials) -> Iterator["ByOutcome"]:
        return (replace(self, groups=groups) for groups in self._split(trials))

    def belief(self, source: int, target: int) -> Floats:
        """The edge's probability after what was learnt, if each network in turn were the true one."""
        rules = self.ensemble.choices[:, target] - self.ensemble.spans[target].start
        having = np.bincount(self.groups, regulates(self.ensemble, source, target)[rules])
        return np.asarray(having / np.bincount(self.groups))[self.groups]

    def _split(self, trials: Trials) -> Iterator[Ints]:
        for first in range(0, len(trials), LANES):
            some = trials[first : first + LANES]
            paths = np.concatenate(list(self.ensemble.paths(some, self.steps))[1:], axis=2)[0]
            for lane in range(len(some)):
                outcomes = np.packbits(paths & np.uint64(1 << lane) != 0, axis=1)
                keys = np.hstack([self.groups[:, None].view(np.uint8), outcomes])
                yield np.unique(keys.view(f"V{keys.shape[1]}").ravel(), return_inverse=True)[1]


@dataclass(frozen=True, eq=False)
class ByGene:
    """An estimate from a sample, which takes the genes' rules to be independent.

    An outcome's probability is then a product over the genes of the share of rules that follow it.
    Counting equal outcomes instead could never show more than log2 of the sample's size.
    `alive` is truth x rule: whether the rule follows what was learnt, if that network is the true one.

    Under a noise model, rules also differ on what was seen, as noise or an outside drive makes up the rest.
    A repeat would not settle that. So with `precedents`, an outcome is how each rule's output departs from
    that in the nearest of them. The constant that stands for an unexplained gene never departs.
    """

    ensemble: Ensemble
    steps: int
    draws: Floats
    alive: Flags
    precedents: Precedents | None = None

    @classmethod
    def of(cls, ensemble: Ensemble, steps: int, precedents: Precedents | None = None) -> "ByGene":
        draws = np.bincount(ensemble.choices.ravel()).astype(float)
        alive = np.ones((min(TRUTHS, len(ensemble)), len(draws)), dtype=bool)
        return cls(ensemble, steps, draws, alive, precedents)

    def gains(self, trials: Trials, truths: slice = slice(TRUTHS)) -> Floats:
        """The mean surprise of the outcomes that the networks in `truths` would give."""
        alive = self.alive[truths]
        widest = max(span.stop - span.start for span in self.ensemble.spans)
        batch = LANES * max(1, LANES_AT_ONCE // (LANES * len(alive) * widest))
        surprises = []
        for first in range(0, len(trials), batch):
            surprise = np.zeros(())
            for span, following in self._following(trials[first : first + batch], truths):
                weights = (alive[:, None, span] * self.draws[span]).astype(np.float32)
                shares = (
                    weights
                    @ unpack(following[..., None]).astype(np.float32)
                    / weights.sum(axis=2, keepdims=True)
                )
                surprise = surprise - np.log2(shares).mean(axis=1, dtype=float)
            surprises.append(surprise.ravel())
        return np.concatenate(surprises)[: len(trials)]

    def learn(self, trial: Trials) -> "ByGene":
        return next(self.learn_each(trial[None]))

    def learn_each(self, trials: Trials) -> Iterator["ByGene"]:
        """Each on its own. One pass serves a word's lanes."""
        for first in range(0, len(trials), LANES):
            some = trials[first : first + LANES]
            following = np.hstack([words[0] for _, words in self._following(some, slice(TRUTHS))])
            for lane in range(len(some)):
                yield replace(self, alive=self.alive & (following & np.uint64(1 << lane) != 0))

    def belief(self, source: int, target: int) -> Floats:
        """The edge's probability after what was learnt, if each truth in turn were the true network.

        Half a draw is added on either side, or the few draws that are left would settle every edge.
        """
        span = self.ensemble.spans[target]
        weights = self.alive[:, span] * self.draws[span]
        having = weights @ regulates(self.ensemble, source, target)
        return np.asarray((having + 0.5) / (weights.sum(axis=1) + 1))

    def _following(self, trials: Trials, truths: slice) -> Iterator[tuple[slice, Words]]:
        """For each gene, word x truth x rule: whether the rule agrees with that truth's on its path."""
        path, free = list(self.ensemble.paths(trials, self.steps, truths)), packed(trials < HELD)
        seen = self._seen(self.precedents.nearest(trials), truths) if self.precedents else None
        for gene, span in enumerate(self.ensemble.spans):
            rules = self.ensemble.packed.take(span)
            wrong, own = np.zeros((), dtype=np.uint64), self.ensemble.choices[truths, gene] - span.start
            for step in range(self.steps):
                outputs = rules.outputs(path[step])
                before = rules.outputs(seen[step]) if seen else None
                for outcome in [outputs] if before is None else [outputs & ~before, before & ~outputs]:
                    wrong = wrong | outcome ^ outcome[:, np.arange(len(own)), own, None]
            yield span, ~(wrong & free[:, gene, None, None])

    def _seen(self, nearest: Precedents, truths: slice) -> list[Words]:
        """Their paths, each of which stops at the last state whose successor was observed."""
        path = list(self.ensemble.paths(nearest.trials, self.steps - 1, truths))
        for step in range(1, self.steps):
            observed = packed(nearest.steps[:, None] > step)[:, None]
            path[step] = path[step] & observed | path[step - 1] & ~observed
        return path


def _entropy(groups: Ints) -> float:
    shares = np.bincount(groups) / len(groups)
    return float(-shares @ np.log2(shares))
