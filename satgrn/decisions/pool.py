"""The networks that a decision is taken over."""

import math
from random import Random
from typing import Literal, NamedTuple

from satgrn.constraints.system import Constraints
from satgrn.decisions.ensemble import LONGEST_CYCLE, Ensemble
from satgrn.decisions.random_walks import RandomWalks
from satgrn.distribution import Draws
from satgrn.errors import LimitError, check_range
from satgrn.inference.distribution import draw_networks
from satgrn.problem import Problem
from satgrn.result import Convergence
from satgrn.runtime.run import Run
from satgrn.text import option

MAX_GENES = 2000
DRAWS, FEWEST_DRAWS = 2000, 200
CHECKED_DRAWS = 400
"""Where a draw is slow: its attractors must be checked, or its steps chosen."""
USUAL_RULES, MOST_RULES = 200_000, 2_000_000
"""Networks x genes: by default, and at most."""

UNSETTLED = (
    f"Some networks had not settled after {2 * LONGEST_CYCLE:,} updates. "
    f"Their last {LONGEST_CYCLE:,} states stand in for the attractor."
)


class Basis(NamedTuple):
    """If `exact`, these `networks` are all the consistent ones. Otherwise they are draws.

    Under `async` dynamics a step is the data's typical interval, in which a gene may or may not switch.
    """

    over: Literal["plausible", "consistent"]
    networks: int
    exact: bool
    dynamics: Literal["sync", "async"] = "sync"
    convergence: Convergence | None = None

    def json(self) -> dict[str, object]:
        plain = {"over": self.over, "networks": self.networks, "exact": self.exact}
        fitted = {"dynamics": self.dynamics, "convergence": self.convergence and self.convergence._asdict()}
        return {**plain, **fitted} if self.over == "plausible" else dict(plain)


def check_genes(genes: int) -> None:
    if genes > MAX_GENES:
        raise LimitError(
            f"This takes at most {MAX_GENES:,} genes. "
            f"Keep fewer with {option('genes')} or {option('top_variable')}."
        )


def gather(problem: Problem, draws: int | None, run: Run) -> tuple[Ensemble, Basis, tuple[str, ...]]:
    """The networks, shuffled so that any stretch of them is a fair sample; what they are; and notes."""
    check_genes(genes := len(problem.genes))
    constraints = Constraints.of(problem)
    if draws is None:
        usual = CHECKED_DRAWS if constraints.lazy or problem.steps != (1, 1) else DRAWS
        draws = max(FEWEST_DRAWS, min(usual, USUAL_RULES // genes))
    check_range("draws", draws, 1, MOST_RULES // genes)
    return ensemble_of(draw_networks(constraints, draws, run), run.seed)


def ensemble_of(drawn: Draws, seed: int) -> tuple[Ensemble, Basis, tuple[str, ...]]:
    order = list(range(len(drawn.networks)))
    Random(seed).shuffle(order)
    networks = [drawn.networks[at] for at in order]
    basis = Basis(drawn.over, len(order), drawn.exact, "sync", drawn.convergence)
    worth = min(len(order), drawn.convergence.effective_draws) if drawn.convergence else math.inf
    if drawn.rates is None:
        return Ensemble(networks, worth), basis, drawn.notes
    walks = RandomWalks(networks, worth, drawn.rates[order], seed)
    walks.screen = drawn.screen
    return walks, basis._replace(dynamics="async"), drawn.notes
