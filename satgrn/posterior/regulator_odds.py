"""The prior chance of each regulator and sign for one gene, given the hyperparameters."""

import math
from typing import Any

from satgrn.runtime.jit import vectorised


@vectorised
def regulator_odds(
    gene: int, pool: Any, choices: Any, hyper: Any, degrees: Any, chances: Any, leans: Any
) -> None:
    """Each possible regulator's log prior, and its chance of being an activator, given all other rules."""
    total = 1e-9
    for source in pool:
        rising, falling = degrees[source, 1], degrees[source, 2]
        targets = rising + falling + degrees[source, 3]
        chances[source] = hyper.evenness + targets if targets else hyper.evenness * hyper.idleness
        total += chances[source] * (source != gene)
        leans[source] = (hyper.mixedness * hyper.activating + rising) / (hyper.mixedness + rising + falling)
    scale, scales = (1 - hyper.own) * (hyper.unlisted if choices.advised[gene] else 1.0), choices.scales
    for at in range(len(pool)):
        chances[pool[at]] *= scale * (scales[choices.spans[gene, 0] + at] if len(scales) else 1 / total)
    chances[gene] = hyper.own * (hyper.unlisted if choices.advised[gene] else 1.0)
    leans[gene] = hyper.own_activating
    for row in range(choices.first_row[gene], choices.first_row[gene + 1]):
        source, agreement = choices.sources[row], hyper.agreement[row]
        rising, falling = leans[source] * agreement, (1 - leans[source]) * (1 - agreement)
        chances[source] *= hyper.boosts[row]
        leans[source] = rising / (rising + falling)
    for source in pool:
        chances[source] = math.log(chances[source])
