"""Finds the guides that did nothing. Their cells would speak against the edges of the gene they aim at."""

from typing import NamedTuple

import numpy as np

from satgrn.io.cells.design import Design, held_text
from satgrn.io.cells.pools import Values
from satgrn.model import Flags, Floats, Ints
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
    shifts, errors = _shifts(design, values, guide)
    beyond_chance = -ndtri(CHANCE / 2 / shifts.shape[1])
    idle = np.zeros(len(first), dtype=bool)
    unmoved = []
    for perturbation, held in enumerate(design.held[1:], 1):
        siblings = np.flatnonzero(aims == perturbation)
        targets = [own[gene] for gene, _ in held if gene in own]
        scores = abs(shifts[siblings] / errors[siblings])
        still = (scores.max(axis=1) < beyond_chance) & (scores[:, targets] < MOVED).all(axis=1)
        for at in siblings[still].tolist() if not still.all() else ():
            idle[at] = _falls_short(shifts, errors, at, siblings[~still])
        together = abs(_mean_score(shifts[siblings], errors[siblings]))
        if len(held) == len(targets) == 1 and still.all() and together.max() < beyond_chance:
            unmoved += [held[0][0]] if together[targets[0]] < MOVED else []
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


def _shifts(design: Design, values: Values, guide: Ints) -> tuple[Floats, Floats]:
    """Return guide x gene: how far its cells lie from the controls collected with them, and its error."""
    together = (design.replicates.codes * len(design.batches.names) + design.batches.codes) * len(
        design.clock
    )
    block = np.unique(together + design.times.codes, return_inverse=True)[1]
    controls = guide == 0
    usual = values.means(np.where(controls, 0, -1), 1)
    counts = np.bincount(block, controls)[:, None]
    # A block without controls is compared with all of them.
    baselines = np.where(counts, values.means(np.where(controls, block, -1), len(counts)), usual)
    sizes = np.bincount(guide)
    overlaps = np.bincount(guide * len(counts) + block, minlength=len(sizes) * len(counts))
    shares = overlaps.reshape(len(sizes), -1) / sizes[:, None]
    shifts = values.means(guide, len(sizes)) - shares @ baselines
    of_baselines = shares**2 @ (1 / np.where(counts, counts, controls.sum()))
    variances = (1 / sizes[:, None] + of_baselines) * values.variances(guide) + np.finfo(np.float32).tiny
    if len(sizes) > FEWEST_TO_RESCALE:
        # Cells of one guide share a clone or a well, so guides differ by more than their cells promise.
        variances *= max(1, np.median(shifts[1:] ** 2 / variances[1:]) / NORMAL_MEDIAN)
    return shifts, np.sqrt(variances)


def _mean_score(shifts: Floats, errors: Floats) -> Floats:
    """Return each gene's mean shift under some guides, in its standard errors."""
    return np.asarray((shifts / errors**2).sum(axis=0) / np.sqrt((errors**-2).sum(axis=0)))


def _falls_short(shifts: Floats, errors: Floats, guide: int, working: Ints) -> bool:
    """Whether a guide's cells are clearly nearer to the controls than to those of the `working` guides."""
    moved = abs(_mean_score(shifts[working], errors[working])) > MOVED
    usual = np.average(shifts[working], axis=0, weights=errors[working] ** -2)
    expected = (usual / errors[guide])[moved]
    seen = (shifts[guide] / errors[guide])[moved]
    return bool(expected @ expected > CLEAR**2 and seen @ expected < expected @ expected / 2)


def _never_moved(design: Design, unmoved: list[str]) -> list[str]:
    """A gene that was also perturbed in another way, or beside others, may have shown its effect there."""
    uses = [gene for held in design.held for gene, _ in held]
    return [gene for gene in unmoved if uses.count(gene) == 1]


def _with_guides(gene: str, guides: list[str]) -> str:
    return f"{gene} ({some(guides, 4)})" if any(guides) else gene
