"""Identifiers for formats that cannot hold every gene name."""

import re
from collections.abc import Mapping, Sequence

RESERVED = frozenset(
    {"true", "false", "and", "or", "not", "targets", "factors"}
    | {"all", "any", "maj", "sumgt", "sumlt", "sumis", "timeis", "timegt", "timelt"}
)
"""Words that mean something to BoolNet, PyBoolNet or AEON."""


def identifiers(
    genes: Sequence[str], known: Mapping[int, str] = {}, reserved: Sequence[str] = ()
) -> list[str]:
    """Valid identifiers that differ in more than letter case. Some genes' are `known`.

    A name that is one already is kept, unless it is `reserved` too.
    """
    taken = {*RESERVED, *reserved, *map(str.lower, known.values())}
    chosen = {genes[at]: name for at, name in known.items()}
    stems = {gene: re.sub(r"^(?![A-Za-z])", "g_", re.sub(r"\W", "_", gene, flags=re.ASCII)) for gene in genes}
    tried: dict[str, int] = {}
    for gene in sorted((gene for gene in genes if gene not in chosen), key=lambda gene: stems[gene] != gene):
        name = stem = stems[gene]
        while name.lower() in taken:
            tried[stem] = tried.get(stem, 1) + 1
            name = f"{stem}_{tried[stem]}"
        taken.add(name.lower())
        chosen[gene] = name
    return [chosen[gene] for gene in genes]
