"""Why one set of holds fails, in a form that refutes others too."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from satgrn.dynamics.semantics import Fact
from satgrn.interventions.lanes import holds_of


class Witness(NamedTuple):
    """Every set fails that has all the holds that this `needs`, and none of its `breakers`."""

    needs: frozenset[int]
    breakers: frozenset[int]

    @classmethod
    def of(cls, facts: Sequence[Fact], held: Mapping[int, int], wanting: Sequence[int]) -> "Witness":
        """The failure rests on these facts, and on the holds that are `wanting`."""
        used = {2 * fact.gene + fact.value for fact in facts}
        # A step on the way from the start also rests on the start's values that it reads.
        used.update(hold for fact in facts if fact.state is not None for hold in holds_of(fact.cube))
        needs = {2 * gene + value for gene, value in held.items()} & used
        return cls(frozenset(needs), frozenset(hold ^ 1 for hold in used - needs).union(wanting))
