"""The prior chance of each regulator and sign for one gene, given the hyperparameters and the other rules."""

import math
from typing import Any

from satgrn.prior.edges import FALLING, RISING
from satgrn.runtime.jit import vectorised


@vectorised
def regulator_chances(
    gene: int, pool: Any, choices: Any, hyper: Any, degrees: Any, chances: Any, leans: Any
) -> None:
    """Fill `chances` with each regulator's chance of being drawn, and `leans` with that of activating.

    `degrees` counts each gene's other targets by slope.
    """
    total = 1e-9
    for source in pool:
        rising = degrees[source, RISING]
        falling = degrees[source, FALLING]
        targets = rising + falling + degrees[source, RISING + FALLING]
        chances[source] = hyper.evenness + targets if targets else hyper.evenness * hyper.idleness
        if source != gene:
            total += chances[source]
        leans[source] = (hyper.mixedness * hyper.activating + rising) / (hyper.mixedness + rising + falling)
    unlisted = hyper.unlisted if choices.advised[gene] else 1.0
    scale = (1 - hyper.own) * unlisted / total
    for source in pool:
        chances[source] *= scale
    chances[gene] = hyper.own * unlisted
    leans[gene] = hyper.own_activating
    for row in range(choices.first_row[gene], choices.first_row[gene + 1]):
        source = choices.sources[row]
        activating = leans[source] * hyper.agreement[row]
        repressing = (1 - leans[source]) * (1 - hyper.agreement[row])
        chances[source] *= hyper.boosts[row]
        leans[source] = activating / (activating + repressing)


@vectorised
def take_logarithms(pool: Any, chances: Any, logarithms: Any) -> None:
    """Fill `logarithms` by place in the pool."""
    for at in range(len(pool)):
        logarithms[at] = math.log(chances[pool[at]])
