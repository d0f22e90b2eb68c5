"""Which of a model's genes are the data's."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from satgrn.errors import InputError
from satgrn.io.names import GeneMatcher
from satgrn.model import Dataset, Sketch
from satgrn.text import counted, option, some

ONLY_DATA = "Only the data have"


def matched(model: Sketch, data: Dataset) -> tuple[Dataset, Sketch]:
    """Both over the same genes: the data's, and then those that only the model has."""
    if model.genes == data.genes:
        return data, model
    own = [model.genes[gene] for gene in model.members]
    exact, loose = _matches(own, data.genes)
    if not (found := exact | loose):
        raise InputError(
            f"The model and the data share no gene. The model has {some(own, 4)}, and the data have "
            f"{some(data.genes, 4)}. Give them the same names."
        )
    lacking, shared = [name for name in own if name not in found], set(found.values())
    extra = [name for name in data.genes if name not in shared]
    if extra and model.networks:
        raise InputError(
            f"The given networks have no rule for {some(extra)}. Give the genes the networks' names, or "
            f"leave them out with {option('genes')}."
        )
    whole = data.with_unmeasured(lacking) if lacking else data
    notes = [f"Matched by name: {some([f'{a} is {b}' for a, b in loose.items()], 3)}."] * bool(loose)
    notes += [
        f"Only the model has {counted(len(lacking), 'gene')}, taken as unmeasured: {some(lacking)}."
    ] * bool(lacking)
    notes += [
        f"{ONLY_DATA} {counted(len(extra), 'gene')}, whose rules are inferred: {some(extra)}. "
        + (
            "If one is a gene of the model, give it the same name."
            if lacking
            else f"{option('genes')} leaves genes out."
        )
    ] * bool(extra)
    numbers = [whole.positions.get(found.get(name, name), -1) for name in model.genes]
    return whole, replace(model.renumbered(whole.genes, numbers), notes=tuple(notes))


def _matches(names: Sequence[str], genes: Sequence[str]) -> tuple[dict[str, str], dict[str, str]]:
    """By spelling; and then without the punctuation, and the `v_`, that a model's format may force."""
    exact, matcher = {name: name for name in set(names) & set(genes)}, GeneMatcher(genes)
    for name in names:
        if (gene := matcher.find(name)) and gene not in exact and gene not in exact.values():
            exact[name] = gene
    taken, prefixed = set(exact.values()), all(name.startswith("v_") for name in names)
    left = {name: _bare(name[2:] if prefixed else name) for name in names if name not in exact}
    free = {gene: _bare(gene) for gene in genes if gene not in taken}
    uses, offers = Counter(left.values()), Counter(free.values())
    spelt = {key: gene for gene, key in free.items()}
    return exact, {name: spelt[key] for name, key in left.items() if uses[key] == offers[key] == 1}


def _bare(name: str) -> str:
    return re.sub(r"[\s._-]", "", name).casefold()
