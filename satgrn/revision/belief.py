"""What each method of revision comes back with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from satgrn.likelihood.fitted import FittedModel
from satgrn.model import Floats
from satgrn.revision.proposals import Proposals, Proposer
from satgrn.search.objective import Outcome
from satgrn.summary import GeneSet, RevisedModels


@dataclass(frozen=True, eq=False)
class Belief:
    """The best revision and, if there is one, the weighted `draws` behind all its probabilities.

    `rivals` change other genes than the best does. `rate` is that of the noise.
    """

    outcome: Outcome
    draws: RevisedModels | None = None
    rivals: Sequence[GeneSet] = ()
    rate: float = 0
    fitted: FittedModel | None = None
    notes: tuple[str, ...] = ()
    unexplained: Sequence[int] = ()
    update_rates: Floats | None = None
    """Draw x gene, where the genes do not step together."""
    evidence: Proposer | None = None
    """What the series say against any rule, given their likeliest states."""
    weighed: Mapping[int, Proposals] = field(default_factory=dict)
    """The rules that the series were asked about, with their prior costs."""
    needed: int = 0
    """It is proved that no revision with fewer changed rules does as well."""
    mending: bool = False
    """Whether each of the rivals was found as a way to mend the model, and was not merely drawn."""
