"""Genes with more than two levels. In the Boolean form, `A_b2` is on where A is at level 2 or higher."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from satgrn.errors import InputError

STEP = re.compile(r"(.+)_b1")


def step_name(gene: str, level: int) -> str:
    return f"{gene}_b{level}"


@lru_cache(maxsize=16)
def ladders(genes: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
    """Return each multi-valued gene's Boolean genes, from the lowest level."""
    known = set(genes)
    found = {}
    for name in (each[1] for each in map(STEP.fullmatch, genes) if each and each[1] not in known):
        highest = 1
        while step_name(name, highest + 1) in known:
            highest += 1
        if highest > 1:
            found[name] = tuple(step_name(name, level) for level in range(1, highest + 1))
    return found


def as_boolean(values: Mapping[str, int], genes: Sequence[str], where: str) -> dict[str, int]:
    """Put its Boolean genes in the place of each multi-valued one. Other names stay as they are."""
    known = ladders(tuple(genes))
    folded = {name.casefold(): steps for name, steps in known.items()}
    found: dict[str, int] = {}
    for name, level in values.items():
        steps = known.get(name) or (name not in genes and folded.get(name.casefold())) or (name,)
        if level not in range(len(steps) + 1):
            levels = f"from 0 to {len(steps)}" if len(steps) > 1 else "at 0 or at 1"
            raise InputError(f"{where} can set {name} {levels}, not at {level!r}.")
        for at, step in enumerate(steps):
            if found.setdefault(step, int(level > at)) != int(level > at):
                raise InputError(f"{where} sets {step} both to 0 and to 1.")
    return found


def as_levels(values: Mapping[str, int], genes: Sequence[str]) -> dict[str, int]:
    """The reverse, for the genes whose Boolean genes are all given and spell a level."""
    owners: dict[str, tuple[str, int]] = {}
    for name, steps in ladders(tuple(genes)).items():
        bits = [values.get(step, -1) for step in steps]
        if min(bits) >= 0 and bits == sorted(bits, reverse=True):
            owners |= dict.fromkeys(steps, (name, sum(bits)))
    return dict(owners.get(name, (name, value)) for name, value in values.items())


def state_shown(digits: str, genes: Sequence[str]) -> str:
    """Where there are multi-valued genes, name the genes that are above 0. A `?` becomes a `*`."""
    if not (known := ladders(tuple(genes))):
        return digits
    owners = {step: name for name, steps in known.items() for step in steps}
    steps: dict[str, str] = {}
    for gene, digit in zip(genes, digits, strict=True):
        name = owners.get(gene, gene)
        steps[name] = steps.get(name, "") + digit
    levels = {name: "*" if "?" in own else str(own.count("1")) for name, own in steps.items()}
    return ",".join(f"{name}={level}" for name, level in levels.items() if level != "0") or "all at 0"
