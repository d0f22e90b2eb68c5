"""A revision's own draws as networks, for the predictions and suggestions that follow it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from satgrn.distribution import Draws
from satgrn.errors import StoppedError
from satgrn.model import Network, States
from satgrn.posterior.conditioning import needs_conditioning
from satgrn.posterior.distribution import step_length
from satgrn.result import Convergence
from satgrn.revision.belief import Belief
from satgrn.revision.revising import Revising
from satgrn.runtime.run import Run
from satgrn.search.statements import best_case


@dataclass(frozen=True, eq=False)
class RevisionDistribution:
    """It has the part of a `NetworkDistribution` that serves once the best network is known."""

    constraints: Revising
    belief: Belief
    convergence: Convergence | None

    def draw(self, count: int, run: Run) -> Draws:
        """Return about so many networks, each as often as its weight says."""
        belief = self.belief
        assert belief.draws
        rng = np.random.default_rng(run.seed)
        revisions = belief.draws.resampled(count, rng)
        places = []
        networks = []
        states = []
        known: dict[Network, Mapping[str, States] | None] = {}
        stopped = False
        try:
            for at in rng.permutation(count).tolist():
                place, rules = revisions[at]
                network = self.constraints.revised(rules)
                if (own := self._states(network, known, run)) is not None:
                    places.append(place)
                    networks.append(network)
                    states.append(own)
        except StoppedError:
            stopped = True
        if not networks:
            assert belief.outcome.network
            places = [int(belief.draws.weights.argmax())]
            networks = [belief.outcome.network]
            states = [belief.outcome.states]
        fitted = belief.fitted
        return Draws(
            networks,
            "plausible",
            notes=belief.notes,
            rates=None if belief.update_rates is None else belief.update_rates[places],
            step=step_length(self.constraints.problem, fitted) if fitted else None,
            convergence=self.convergence,
            cut_short=stopped or bool(fitted and fitted.cut_short),
            states=states if self.constraints.statements else (),
        )

    def _states(
        self, network: Network, known: dict[Network, Mapping[str, States] | None], run: Run
    ) -> Mapping[str, States] | None:
        """Return a network's full states, or None if it is not valid.

        In a sum each changed rule was checked beside the others' likeliest, and two rarer ones may clash.
        """
        constraints = self.constraints
        if not (constraints.statements or needs_conditioning(constraints)):
            return {}
        if network not in known:
            run.check()
            case = best_case(constraints, network, run, self.belief.outcome.states)
            known[network] = case.states if case else None
        return known[network]
