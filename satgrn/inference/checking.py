"""Checks a network against the constraints, with no use of the encoding or the kernel."""

from collections.abc import Sequence

from satgrn.constraints.system import Constraints
from satgrn.dynamics.fit import fixed_point, mismatches
from satgrn.model import Network, Rule
from satgrn.problem import Observation


def network_of(constraints: Constraints, rules: Sequence[Rule]) -> Network:
    return Network(constraints.problem.genes, tuple(rules))


def rules_of(network: Network) -> list[Rule]:
    """An inferred network has only tabulated rules."""
    return [rule for rule in network.rules if isinstance(rule, Rule)]


def keeps_steady(constraints: Constraints, network: Network) -> bool:
    """Whether the steady states are fixed points, and so are the series' ends if they must be."""
    data = constraints.problem.data
    wanted = [(network, row) for row in constraints.steady_states]
    if constraints.steady_end:
        wanted += [
            (network.perturbed(series.perturbation), data.states(series)[-1]) for series in data.series
        ]
    return all(fixed_point(*each) is not None for each in wanted)


def missed_if_allowed(constraints: Constraints, network: Network) -> tuple[Observation, ...] | None:
    """The mismatches, or None if there are too many or a steady state moves."""
    if not keeps_steady(constraints, network):
        return None
    missed, most = mismatches(network, constraints.problem), constraints.problem.max_mismatches
    return missed if most is None or len(missed) <= most else None


def verified(constraints: Constraints, network: Network) -> tuple[Observation, ...]:
    """The mismatches of a network that a search returned. Its attractors are checked when it is accepted."""
    missed = missed_if_allowed(constraints, network)
    pairs = zip(constraints.spaces, rules_of(network), strict=True)
    if missed is None or not all(space.admits(rule) for space, rule in pairs):
        raise AssertionError(f"A search returned a network that breaks the constraints:\n{network}")
    return missed
