"""The search of every gene's regulator sets, one size after another, on all cores."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from satgrn.candidates.scan.bound import BoundFilter, worth_compiling
from satgrn.candidates.scan.grouping import Grouping
from satgrn.candidates.scan.hits import NEVER
from satgrn.candidates.scan.shortlist import Shortlist
from satgrn.candidates.scan.symmetry import SymmetryClasses, column_kinds
from satgrn.candidates.scan.warm_start import warm_start
from satgrn.candidates.target import Target
from satgrn.runtime.run import Run
from satgrn.runtime.workers import spread

STEPS_PER_TASK = 4e8
"""Regulator sets x transitions: a few hundredths of a second, so that progress and stops are prompt."""
SETUP_STEPS = 1e6
WORTH_A_WARM_START = 2e10


@dataclass(frozen=True)
class Scan:
    """A shortlist and symmetry classes a target. If the run expired, `seconds_left` would finish it."""

    targets: Sequence[Target]
    shortlists: list[Shortlist]
    symmetry: list[SymmetryClasses]
    compiled: bool
    complete: bool
    seconds_left: float = 0


@dataclass(frozen=True)
class _Piece:
    """A shard of one filter's sets of one size, with a fresh shortlist for each of its targets."""

    bound: BoundFilter
    size: int
    shard: int
    shards: int
    shortlists: list[Shortlist]


def exhaustive_search(
    targets: Sequence[Target],
    length: int,
    run: Run,
    below: Sequence[int] | None = None,
    room: int = 0,
    most_free: int | None = None,
) -> Scan:
    """Each target's `length` cheapest rules. The answer does not depend on the number of cores.

    `below` and `room` are as in Shortlist. A rule has at most `most_free` regulators beyond the required.
    """
    shortlists = [
        Shortlist(length, NEVER if below is None else below[at], room) for at in range(len(targets))
    ]
    for target, shortlist in zip(targets, shortlists, strict=True):
        shortlist.adopt(target, [each for each in target.given if each.cost < shortlist.below])
    compiled = worth_compiling(targets)
    # Symmetric genes fit alike but behave differently elsewhere, so a longer list needs them all.
    kinds = column_kinds(targets[0].inputs) if length == 1 and targets else None
    grouping = Grouping(targets, kinds, compiled)
    filters, symmetry = grouping.filters(shortlists), grouping.symmetry
    position = {id(target): at for at, target in enumerate(targets)}
    stages = range(
        max((target.space.widest - len(target.space.required) for target in targets), default=0) + 1
    )
    stages = stages[: None if most_free is None else most_free + 1]
    total = sum(_steps(bound, len(bound.fixed) + free) for bound in filters for free in stages)
    done, began = 0.0, run.elapsed
    for free in stages:
        steps = sum(_steps(bound, len(bound.fixed) + free) for bound in filters)
        if free > 1 and steps > WORTH_A_WARM_START:
            warm_start(targets, shortlists, run)
            filters = grouping.filters(shortlists)
        active = [bound for bound in filters if len(bound.fixed) + free in bound.targets[0].sizes]
        lists = [[shortlists[position[id(target)]] for target in bound.targets] for bound in active]
        # The first stage is one set a gene. It always runs, so that every gene has a rule.
        stage_run = run if free else Run(time_limit=None)
        tasks = list(_tasks(active, lists, free))
        work = [[piece for piece, _ in task] for task in tasks]
        answers = spread(_search, work, stage_run, parallel=compiled and free > 0)
        complete = True
        for task, (found, steps, whole) in zip(tasks, answers, strict=True):
            for (_, owners), piece_lists in zip(task, found, strict=True):
                for owner, shortlist in zip(owners, piece_lists, strict=True):
                    owner.merge(shortlist)
            done, complete = done + steps, complete and whole
            run.report("Scoring regulator sets", done, total)
        if not complete:
            left = (run.elapsed - began) * (total - done) / max(done, 1)
            return Scan(targets, shortlists, symmetry, compiled, False, left)
    return Scan(targets, shortlists, symmetry, compiled, True)


def _steps(bound: BoundFilter, size: int) -> float:
    if size not in bound.targets[0].sizes:
        return 0
    return bound.sets(size) * (len(bound.targets[0].weights) + (10 << size)) + SETUP_STEPS


def _tasks(
    filters: list[BoundFilter], lists: list[list[Shortlist]], free: int
) -> Iterator[list[tuple[_Piece, list[Shortlist]]]]:
    task: list[tuple[_Piece, list[Shortlist]]] = []
    steps = 0.0
    for bound, owners in zip(filters, lists, strict=True):
        size = len(bound.fixed) + free
        shards = min(ceil(_steps(bound, size) / (10 * STEPS_PER_TASK)), 64) if free > 2 else 1
        for shard in range(shards):
            forks = [owner.fork(size, ceil(owner.room / shards)) for owner in owners]
            task.append((_Piece(bound, size, shard, shards, forks), owners))
            steps += _steps(bound, size) / shards
            if steps >= STEPS_PER_TASK:
                yield task
                task, steps = [], 0
    if task:
        yield task


def _search(pieces: list[_Piece], run: Run) -> tuple[list[list[Shortlist]], float, bool]:
    """Returns the filled shortlists, the work done, and whether that was all of it."""
    steps, found = 0.0, [piece.shortlists for piece in pieces]
    for piece in pieces:
        if run.expired():
            return found, steps, False
        targets, lists = piece.bound.targets, piece.shortlists
        limits = np.array(
            [each.limits(t, piece.size) for t, each in zip(targets, lists, strict=True)]
        ).T.copy()
        all_steps = _steps(piece.bound, piece.size)
        # If nothing of this size can be cheaper or is wanted as a tie, there is nothing to scan.
        hopeless = all(
            tied < 0 and room <= piece.size * target.cheapest_regulator
            for target, room, tied in zip(targets, *limits[:2].tolist(), strict=True)
        )
        if hopeless:
            steps += all_steps / piece.shards
            continue
        for hits, scored in piece.bound.rounds(piece.size, limits, piece.shard, piece.shards):
            steps += all_steps * scored / piece.bound.sets(piece.size)
            for each in hits:
                if run.expired():
                    break
                lists[each.lane].offer(targets[each.lane], each, piece.bound.compiled)
                limits[:, each.lane] = lists[each.lane].limits(targets[each.lane], piece.size)
            if run.expired():
                return found, steps, False
    return found, steps, True
