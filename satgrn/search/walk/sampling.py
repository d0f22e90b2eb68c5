"""Draws from several chains."""

from collections.abc import Callable
from contextlib import suppress

from satgrn.constraints.base import Case
from satgrn.constraints.system import Constraints
from satgrn.errors import StoppedError
from satgrn.runtime.run import Run
from satgrn.search.walk.chain import Walk
from satgrn.search.walk.moves import Costs

CHAINS = 4
MOVES_A_GENE, FEWEST_MOVES, MOST_MOVES = 8_000, 160_000, 1_500_000
"""For each chain. The burn-in is half as many again, and takes at most half of the time."""


def walked(constraints: Constraints, first: Walk, costs: Costs, count: int, run: Run) -> list[list[Case]]:
    """Each chain's draws, in order, and each checked by plain code. There are fewer if the run expires.

    All begin at one network, so they first roam with no rule prior, which takes them far apart.
    """
    moves = min(max(MOVES_A_GENE * len(constraints.spaces), FEWEST_MOVES), MOST_MOVES)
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

    def warm(own: Costs) -> Callable[[int], None]:
        return lambda at: chains[at].advance(moves // 8, own, warming, adapting=True)

    def draw(at: int) -> None:
        for _ in range(min(-(-each // 4), each - len(drawn[at]))):
            chains[at].advance(max(moves // each, 1), costs, run)
            if not constraints.admits(case := chains[at].case(run), chains[at].tested):
                raise AssertionError(
                    f"A chain reached a network that breaks the constraints:\n{case.network}"
                )
            drawn[at].append(case)
            run.report("Weighing rules", sum(map(len, drawn)), each * CHAINS)

    in_turns(1, warm(costs._replace(prior=0.0)))
    in_turns(3, warm(costs))
    in_turns(4, draw)
    return drawn
