"""Which perturbations lead to a wanted state."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import NamedTuple, Unpack

import numpy as np

from satgrn.decisions.pool import FEWEST_DRAWS, UNSETTLED, Basis, fewer_note, gather, in_time
from satgrn.decisions.starts import held_inputs, perturbed_genes, resolve_start
from satgrn.decisions.untried import TRUST, UNTRIED, Untried
from satgrn.ensemble import HELD, Ensemble, trial
from satgrn.errors import InputError, StoppedError, check_range
from satgrn.inference.distribution import run_for
from satgrn.io.names import GeneMatcher
from satgrn.model import MISSING, Floats, States, state_text
from satgrn.model.states import PerturbationLike, StateLike, held_genes, pattern, values_text
from satgrn.model.tabular import Records, Tabular
from satgrn.problem import Problem
from satgrn.result import Result, problem_of
from satgrn.runtime.budget import Deciding
from satgrn.runtime.process import job
from satgrn.runtime.run import Run, Settings
from satgrn.text import option, some

Hold = tuple[tuple[int, int], ...]
"""Pairs of a gene and the value that it is held at."""

MOST_PAIRS = 4000
WORK = 30_000_000
"""Perturbations x networks x genes that are simulated in full. More pairs are first screened."""
SINGLES_WORK = 2 * WORK
CELLS_AT_ONCE = 20_000_000


class Route(NamedTuple):
    """`proved` says that every consistent network was simulated, and reached the target."""

    perturbation: Mapping[str, int]
    probability: float
    proved: bool


@dataclass(frozen=True)
class Routes(Tabular):
    """Best first. `baseline` is the probability of reaching the target without any of them."""

    genes: tuple[str, ...]
    start: str
    target: str
    baseline: float
    routes: tuple[Route, ...]
    basis: Basis
    notes: tuple[str, ...]

    def _records(self) -> Records:
        return Route._fields, ((values_text(each.perturbation), *each[1:]) for each in self.routes)

    def _caption(self) -> str:
        return f"From {self.start} to {self.target}. Without any of these, the chance is {self.baseline:.2f}."


@job
def reach(
    problem: Problem | Result,
    target: StateLike,
    start: StateLike | None = None,
    perturbation: PerturbationLike = None,
    *,
    count: int = 10,
    draws: int | None = None,
    **settings: Unpack[Settings],
) -> Routes:
    """Rank single and double perturbations by the chance that the whole attractor matches `target`.

    They add to `perturbation`. One is listed if it beats the baseline and, for a pair, each of its
    two alone. Holding every gene that the target names is no route.
    """
    source = problem
    problem = problem_of(source)
    run = run_for(source, settings)
    genes = problem.genes
    check_range("count", count, 1, 1000, "--top")
    states = {**problem.data.fates, **problem.observed}
    if isinstance(target, str) and (name := GeneMatcher(states).find(target)):
        target = states[name]
    elif isinstance(target, str) and states and "=" not in target and target.strip("01? "):
        raise InputError(f"There is no state {target!r}. The states are {some([*states], 10)}.")
    wanted, origin = pattern(target, genes, "The target"), resolve_start(problem, start)
    named, given = set(np.flatnonzero(wanted != MISSING).tolist()), perturbed_genes(problem, perturbation)
    if not named or wanted.ndim > 1:
        raise InputError("The target is one state that gives at least one gene a value.")
    ensemble, basis, drawn = gather(source, draws, run.share(Deciding.DRAWS_FOR_REACH), origin.origin)
    notes, given = drawn.notes, held_inputs(problem, origin) | given
    chances = _Chances(ensemble, trial(origin.state, given), wanted, len(ensemble))

    def useful(hold: Hold) -> bool:
        held = dict(hold)
        fits = all(wanted[gene] in (MISSING, value) and gene not in given for gene, value in hold)
        return fits and len(held) == len(hold) and not named <= {*held, *given}

    singles = [hold for gene in range(len(genes)) for value in (0, 1) if useful(hold := ((gene, value),))]
    afforded = max(FEWEST_DRAWS, SINGLES_WORK // (len(genes) * (len(singles) + 1)))
    planned = len(ensemble) if basis.exact else min(len(ensemble), afforded)
    alone, chances.count = in_time(ensemble, planned, partial(chances.of, [(), *singles]), run)
    if chances.count < planned:
        notes += (fewer_note(chances.count),)
    basis = basis.following(chances.count, planned)
    found = dict(zip([(), *singles], alone.tolist(), strict=True))
    leaders = sorted(singles, key=lambda hold: -found[hold])
    if len(singles) ** 2 > 2 * MOST_PAIRS:
        leaders = leaders[: max(2, MOST_PAIRS // len(singles))]
        notes += (f"Only pairs with one of the {len(leaders)} best single perturbations were tried.",)
    both = {tuple(sorted(first + second)) for first in leaders for second in singles}
    pairs = list(filter(useful, sorted(both)))
    try:
        with run.estimating() as estimate:
            pairs = chances.promising(pairs, found, 4 * count, estimate)
            found |= zip(pairs, chances.of(pairs, slice(chances.count), estimate).tolist(), strict=True)
    except StoppedError:
        pairs = []
        basis = basis._replace(cut_short=True)
        notes = (*notes, f"The search was stopped before the pairs were done. Raise {option('time_limit')}.")

    better = [hold for hold in (*singles, *pairs) if _beats_its_parts(hold, found)]
    proof = basis.exact and chances.settled and chances.count == planned
    untried = Untried(ensemble.screen, problem.data) if ensemble.screen else None
    if untried:
        found = {hold: chances.doubted(hold, found, untried) for hold in found}
        better = [hold for hold in better if _beats_its_parts(hold, found)]
    found = dict(zip(found, ensemble.likely(np.array([*found.values()])).tolist(), strict=True))
    routes = tuple(
        Route({genes[gene]: value for gene, value in hold}, found[hold], proof and found[hold] == 1)
        for hold in sorted(better, key=lambda hold: -found[hold])[:count]
    )
    listed = [given, *(held_genes(route.perturbation, genes) for route in routes)]
    notes += (UNTRIED,) if untried and any(map(untried.among, listed)) else ()
    notes += origin.notes * (ensemble.fillings is None) + (() if chances.settled else (UNSETTLED,))
    basis = basis._replace(exact=proof)
    return Routes(genes, state_text(origin.state), state_text(wanted), found[()], routes, basis, notes)


def _beats_its_parts(hold: Hold, found: Mapping[Hold, float]) -> bool:
    return all(found[hold] > found[part] for size in range(len(hold)) for part in combinations(hold, size))


def _report_batch(run: Run, batch: range, holds: int, _: str, done: float, total: float | None) -> None:
    """Report the progress in one batch of perturbations as a part of that in all."""
    run.report("Trying perturbations", batch.start + len(batch) * done / (total or 1), holds)


@dataclass
class _Chances:
    ensemble: Ensemble
    start: States
    wanted: States
    count: int
    """Of the networks that are followed."""
    settled: bool = True

    def of(self, holds: Sequence[Hold], networks: slice, run: Run) -> Floats:
        batch = 64 * (1 + CELLS_AT_ONCE // (64 * self.ensemble.choices[networks].size))
        chances = np.zeros(len(holds))
        for at in range(0, len(holds), batch):
            trials = np.array([trial(self.start, dict(hold)) for hold in holds[at : at + batch]])
            progress = partial(_report_batch, run, range(at, at + len(trials)), len(holds))
            on, off, settled = self.ensemble.fates(trials, replace(run, progress=progress), networks)
            strays = on[..., self.wanted == 0].any(axis=2) | off[..., self.wanted == 1].any(axis=2)
            chances[at : at + batch] = (~strays).mean(axis=1)
            self.settled &= bool(settled.all())
        return chances

    def doubted(self, hold: Hold, found: Mapping[Hold, float], untried: Untried) -> float:
        """As in `predict`, an untried hold's effect counts in part, and it may flip each wanted gene."""
        own = trial(self.start, dict(hold))
        held = {gene: int(own[gene]) - HELD for gene in np.flatnonzero(own >= HELD).tolist()}
        if not (new := untried.among(held)):
            return found[hold]
        chance = TRUST * found[hold] + (1 - TRUST) * found[tuple(each for each in hold if each[0] not in new)]
        sway = untried.sway(new, new == held and untried.begins_at(self.start % HELD))
        flips = sway[(self.wanted != MISSING) & (own < HELD)]
        return float(chance * (1 - flips).prod() + (1 - chance) * flips.prod()) if len(flips) else chance

    def promising(self, pairs: list[Hold], alone: Mapping[Hold, float], least: int, run: Run) -> list[Hold]:
        """All the pairs if that is affordable, or else those that do best on a few of the networks."""
        room = max(least, WORK // (self.count * len(self.start)))
        if len(pairs) <= room:
            return pairs
        few = min(self.count, max(16, WORK // (len(pairs) * len(self.start))))
        rough = self.of(pairs, slice(few), run)
        needless = rough < np.array([max(alone[pair[:1]], alone[pair[1:]]) for pair in pairs])
        return [pairs[at] for at in np.lexsort([-rough, needless])[:room]]
