"""Draws from several chains."""

from collections.abc import Callable
from contextlib import suppress

from satgrn.constraints.base import Case
from satgrn.constraints.system import Constraints
from satgrn.errors import StoppedError
from satgrn.runtime.run import Run
from satgrn.search.walk.arrays import Costs
from satgrn.search.walk.chain import Walk

CHAINS = 4
HEATS = (1, 0.5, 0.2, 0)
HOTTEST, HOTTEST_ON_A_PRIOR = 3, 1.5
WORK_A_GENE, FEW_GENES = 400_000, 16
"""For each chain; past a few genes it grows with their square root. The burn-in is half as much again."""


def walked(constraints: Constraints, first: Walk, costs: Costs, count: int, run: Run) -> list[list[Case]]:
    """Each chain's draws, in order, and each checked by plain code. There are fewer if the run expires.

    All begin at one network, so they first run hot, which takes them apart. The fewer the ways to
    rebuild a pathway that heat has broken, the less of it they get.
    """
    genes = len(constraints.spaces)
    work = WORK_A_GENE * min(genes, (FEW_GENES * genes) ** 0.5)
    each, warming = -(-count // CHAINS), run.share(0.5)
    chains, drawn = (
        [first.fork((run.seed, at)) for at in range(CHAINS)],
        [list[Case]() for _ in range(CHAINS)],
    )

    def in_turns(turns: int, step: Callable[[int], None]) -> None:
        def attempt(at: int) -> None:
            with suppress(StoppedError):
                step(at)

        for _ in range(turns):
            list(run.map(attempt, range(CHAINS)))

    def warm(heat: float) -> Callable[[int], None]:
        own = costs._replace(overruled=costs.overruled / heat, prior=costs.prior / heat)
        return lambda at: chains[at].advance(work / 8, own, warming, adapting=True)

    def draw(at: int) -> None:
        for _ in range(min(-(-each // 4), each - len(drawn[at]))):
            chains[at].advance(work / each, costs, run)
            case = chains[at].case(run.for_proof())
            if not constraints.admits(case, chains[at].tested):
                raise AssertionError(
                    f"A chain reached a network that breaks the constraints:\n{case.network}"
                )
            drawn[at].append(case)
            run.report("Weighing rules", sum(map(len, drawn)), each * CHAINS)

    problem = constraints.problem
    hottest = 1 if problem.unmeasured else HOTTEST_ON_A_PRIOR if problem.only_prior else HOTTEST
    for done, heat in enumerate(HEATS):
        run.report("Warming up the chains", done, len(HEATS))
        in_turns(1, warm(hottest**heat))
    in_turns(4, draw)
    return drawn
