"""A quick proof that no attractor matches a pattern, whatever the start and the dynamics."""

from satgrn.dynamics.semantics import Fact
from satgrn.dynamics.subcubes import Logic, Pattern, Subcube, members


def unsustainable(logic: Logic, pattern: Pattern) -> list[Fact] | None:
    """Carry the pattern's values through the rules. Return any facts by which it undoes itself."""
    ones, zeros = pattern.cube
    reasons: dict[int, Fact] = {}
    waiting = list(range(logic.genes))
    for gene in waiting:
        if gene in reasons:
            continue
        for value in (False, True):
            if logic.giving(gene, not value, ones, zeros) is not None:
                continue
            reasons[gene] = Fact(gene, value, logic.forcing(gene, value, Subcube(ones, zeros)))
            if ((zeros if value else ones) | pattern.moving) >> gene & 1:
                return _behind(gene, reasons, pattern.cube.fixed)
            ones |= value << gene
            zeros |= (not value) << gene
            waiting += logic.readers[gene]
    return None


def _behind(last: int, reasons: dict[int, Fact], given: int) -> list[Fact]:
    genes = [last]
    seen = given | 1 << last
    for gene in genes:
        genes += members(reasons[gene].cube.fixed & ~seen)
        seen |= reasons[gene].cube.fixed
    return [reasons[gene] for gene in genes]
