"""Which experiment to do next."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Unpack

import numpy as np

from satgrn.decisions.basis import Basis
from satgrn.decisions.design import DesignSpace
from satgrn.decisions.experiments import Experiment
from satgrn.decisions.information import ByGene, ByOutcome
from satgrn.decisions.pool import gather
from satgrn.decisions.precedents import Precedents
from satgrn.decisions.starts import Start
from satgrn.ensemble import HELD, Trials
from satgrn.errors import check_range
from satgrn.model import Flags, Floats, state_text
from satgrn.model.states import PerturbationLike, StateLike, values_text
from satgrn.model.tabular import Records, Tabular
from satgrn.problem import Problem
from satgrn.result import Result, problem_of, run_for
from satgrn.runtime.budget import Deciding
from satgrn.runtime.process import job
from satgrn.runtime.run import Settings
from satgrn.summary import edge_shares, probability
from satgrn.text import option

SETTLED = 0.95
"""An edge is open while neither its presence nor its absence is this likely."""
LEAST_CHANCE = 0.1
FINALISTS = 64
USUAL_LENGTH = 5
"""Of an experiment, where the data have no series."""
EXACT_OUTCOMES = 4_000_000
"""Experiments x networks that are told apart one by one."""


class OpenEdge(NamedTuple):
    """`support` is the edge's probability now; `chance` is that of the experiment settling it, either way."""

    source: str
    target: str
    support: float
    chance: float


class Suggestion(NamedTuple):
    """`origin` names an observed start. In a batch, `bits` is what this adds to those before it."""

    start: str
    origin: str | None
    perturbation: Mapping[str, int]
    bits: float
    settles: tuple[OpenEdge, ...]


@dataclass(frozen=True)
class Suggestions(Tabular):
    """Best first. An experiment that can tell nothing is left out."""

    genes: tuple[str, ...]
    length: int
    experiments: tuple[Suggestion, ...]
    basis: Basis
    notes: tuple[str, ...]

    def _records(self) -> Records:
        return Suggestion._fields, (
            (
                *each[:2],
                values_text(each.perturbation, self.genes),
                each.bits,
                ", ".join(f"{e.source} -> {e.target}" for e in each.settles),
            )
            for each in self.experiments
        )


@job
def suggest(
    problem: Problem | Result,
    *,
    count: int = 5,
    batch: bool = False,
    length: int | None = None,
    starts: Sequence[StateLike] = (),
    any_start: bool = False,
    candidates: Sequence[Experiment | PerturbationLike] = (),
    draws: int | None = None,
    **settings: Unpack[Settings],
) -> Suggestions:
    """Rank series of `length` time points (default: the data's median) by their expected information.

    They begin at `starts`, by default the observed ones, under one of the `candidates`: by default each
    single knock-out or over-expression, or none. A `batch` is `count` experiments to be done together.
    """
    source = problem
    problem = problem_of(source)
    run = run_for(source, settings)
    data = problem.data
    if length is None:
        length = int(
            np.clip(np.median([len(series.states) for series in data.series] or USUAL_LENGTH), 2, 20)
        )
    check_range("length", length, 2, 100)
    check_range("count", count, 1, 1000, "--batch" if batch else "--top")
    space = DesignSpace(problem, candidates, starts, any_start)
    ensemble, basis, drawn = gather(source, draws, run.share(Deciding.DRAWS))

    rng = np.random.default_rng(run.seed)
    shares = {
        edge: probability(share, ensemble.worth) for edge, share in edge_shares(ensemble.networks).items()
    }
    edges = {edge: share for edge, share in shares.items() if _is_open(np.array(share))}
    fitted = basis.over == "plausible" and (len(data.transitions.before) or drawn.rates is not None)
    screen = ByGene.of(ensemble, length - 1, Precedents.of(data) if fitted else None)
    judge = ByOutcome.of(ensemble, length - 1) if basis.exact else screen
    room = max(count, FINALISTS, basis.exact * EXACT_OUTCOMES // len(ensemble))
    chosen, hurried = list[Suggestion](), False
    for _ in range(0 if space.empty else count if batch else 1):
        with run.estimating(Deciding.FINALISTS) as estimate:
            trials = space.finalists(screen, room, rng, estimate)
            hurried |= estimate.expired()
            gains = judge.gains(trials).round(9 if basis.exact else 4)
        best = [at for at in np.argsort(-gains, kind="stable")[: 1 if batch else count] if gains[at] > 0]
        undecided = {edge: _is_open(judge.belief(*edge)) for edge in edges}
        learnt: Iterator[ByGene | ByOutcome] = judge.learn_each(trials[best])
        for at, after in zip(best, learnt, strict=True):
            settles = _settled(edges, undecided, after)
            chosen.append(_suggestion(trials[at], float(gains[at]), settles, data.genes, space.starts))
        if not (best and batch) or len(chosen) == count:
            break
        if run.estimates_stopped():
            hurried = True
            break
        judge, screen = after, after if isinstance(after, ByGene) else screen.learn(trials[best[0]])
    used = [start for start in space.starts if start.origin in {each.origin for each in chosen}]
    notes = (*dict.fromkeys(note for start in used for note in start.notes), *drawn.notes)
    basis = basis._replace(cut_short=basis.cut_short or hurried)
    if basis.cut_short or not drawn.fewest_proved:
        notes += (f"The search was stopped, so better experiments may exist. Raise {option('time_limit')}.",)
    elif space.empty:
        notes += ("Every experiment on the menu is in the data already.",)
    elif len(chosen) < count:
        notes += (f"No {'other ' * bool(chosen)}experiment on the menu is expected to tell anything new.",)
    return Suggestions(data.genes, length, tuple(chosen), basis, notes)


def _is_open(belief: Floats) -> np.ndarray:
    return np.asarray(np.maximum(belief, 1 - belief) < SETTLED)


def _settled(
    edges: Mapping[tuple[int, int], float],
    undecided: Mapping[tuple[int, int], Flags],
    after: ByGene | ByOutcome,
) -> tuple[OpenEdge, ...]:
    """The most uncertain edges that are the most likely to be settled come first."""
    genes, found = after.ensemble.genes, []
    for edge, support in edges.items():
        chance = float((undecided[edge] & ~_is_open(after.belief(*edge))).mean())
        if chance >= LEAST_CHANCE:
            found.append(OpenEdge(genes[edge[0]], genes[edge[1]], support, chance))
    return tuple(sorted(found, key=lambda each: -each.chance * each.support * (1 - each.support)))


def _suggestion(
    trial: Trials, bits: float, settles: tuple[OpenEdge, ...], genes: Sequence[str], starts: Sequence[Start]
) -> Suggestion:
    held = trial >= HELD
    origin = next((start.origin for start in starts if (held | (start.state == trial)).all()), None)
    perturbation = {genes[gene]: int(trial[gene]) - HELD for gene in np.flatnonzero(held).tolist()}
    return Suggestion(state_text(trial % HELD), origin, perturbation, bits, settles)
