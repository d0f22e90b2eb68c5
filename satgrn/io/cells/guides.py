"""Finds the guides that did nothing. Their cells would speak against the edges of the gene they aim at."""

from typing import NamedTuple

import numpy as np

from satgrn.io.cells.design import Design, held_text
from satgrn.io.cells.effects import Effects
from satgrn.io.cells.pools import Values
from satgrn.model import Flags
from satgrn.text import some

CHANCE = 0.05
"""How often a guide that did nothing may seem to have moved some gene."""
CLEAR = 5.0
"""A guide is idle only if an effect like its siblings' would have stood out by so many standard errors."""
MOVED = 3.0
"""In standard errors: the genes that a guide's siblings move, and a perturbed gene's own change."""
NORMAL_MEDIAN = 0.455
"""The median of a squared standard normal value."""
FEWEST_TO_RESCALE = 10
"""With fewer guides, their scatter says little of what chance does."""
MOST_NAMED = 20


class Idle(NamedTuple):
    """The `cells` of idle guides whose siblings worked, and the `genes` that no guide worked on."""

    cells: Flags
    genes: frozenset[str]


def idle_guides(design: Design, values: Values, own: dict[str, int], notes: list[str]) -> Idle:
    """`own` has the column of each perturbed gene that the matrix has."""
    from scipy.special import ndtri

    keys = design.perturbation * len(design.guides.names) + design.guides.codes * (design.perturbation > 0)
    _, first, guide = np.unique(keys, return_index=True, return_inverse=True)
    aims = design.perturbation[first]
    effects = Effects.of(design, values, guide)
    scattered = _with_scatter(effects)
    beyond_chance = -ndtri(CHANCE / 2 / effects.sizes.shape[1])
    idle = np.zeros(len(first), dtype=bool)
    unmoved = []
    for perturbation, held in enumerate(design.held[1:], 1):
        siblings = np.flatnonzero(aims == perturbation)
        targets = [own[gene] for gene, _ in held if gene in own]
        bounds = np.full(effects.sizes.shape[1], beyond_chance)
        bounds[targets] = min(MOVED, beyond_chance)
        still = (abs(scattered.sizes[siblings]) < bounds * scattered.errors[siblings]).all(axis=1)
        if not still.all():
            working = scattered.together(siblings[~still])
            idle[siblings[still]] = [_falls_short(scattered, at, working) for at in siblings[still].tolist()]
        elif len(held) == len(targets) == 1 and (abs(effects.together(siblings).scores) < bounds).all():
            unmoved.append(held[0][0])
    names = [design.guides.names[code] for code in design.guides.codes[first].tolist()]
    if idle.any():
        listed = [f"{names[at]} ({held_text(design.held[aims[at]])})" for at in np.flatnonzero(idle).tolist()]
        notes.append(
            "These guides did nothing, though others for the same genes worked, so their cells were left "
            f"out: {some(listed, MOST_NAMED)}."
        )
    genes = _never_moved(design, unmoved)
    if genes:
        aimed = {held[0][0]: at for at, held in enumerate(design.held) if len(held) == 1}
        listed = [
            _with_guides(gene, [names[at] for at in np.flatnonzero(aims == aimed[gene])]) for gene in genes
        ]
        notes.append(
            "Perturbing these genes moved neither their own level nor any other, and may have failed. "
            f"So that does not count against their edges: {some(listed, MOST_NAMED)}."
        )
    return Idle(idle[guide], frozenset(genes))


def _with_scatter(effects: Effects) -> Effects:
    """Cells of one guide may share a clone or a well, so guides differ by more than their cells promise."""
    if len(effects.sizes) <= FEWEST_TO_RESCALE:
        return effects
    inflation = max(1, np.median(effects.scores[1:] ** 2) / NORMAL_MEDIAN)
    return effects._replace(errors=effects.errors * inflation**0.5)


def _falls_short(effects: Effects, guide: int, working: Effects) -> bool:
    """Whether a guide's cells are clearly nearer to the controls than to those of its `working` siblings."""
    moved = abs(working.scores) > MOVED
    expected = (working.sizes / effects.errors[guide])[moved]
    seen = (effects.sizes[guide] / effects.errors[guide])[moved]
    return bool(expected @ expected > CLEAR**2 and seen @ expected < expected @ expected / 2)


def _never_moved(design: Design, unmoved: list[str]) -> list[str]:
    """A gene that was also perturbed in another way, or beside others, may have shown its effect there."""
    uses = [gene for held in design.held for gene, _ in held]
    return [gene for gene in unmoved if uses.count(gene) == 1]


def _with_guides(gene: str, guides: list[str]) -> str:
    return f"{gene} ({some(guides, 4)})" if any(guides) else gene
