"""States and perturbations as users write them."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from satgrn.errors import InputError, unknown_gene
from satgrn.model.arrays import MISSING, States
from satgrn.model.multivalued import as_boolean, as_levels
from satgrn.text import some

StateLike = str | Mapping[str, int] | ArrayLike
"""A digit for each gene, as "0110" or [0, 1, 1, 0]; or some genes by name, as "B=1,C=1" or {"B": 1}."""

PerturbationLike = str | Mapping[str, int] | Sequence[str] | None
"""Genes that are held, as "A=0,B=1", ["A=0", "B=1"] or {"A": 0, "B": 1}."""

SETTING = re.compile(r"\s*([^=]+?)\s*=\s*(\d{1,2})\s*(?:[;,]\s*|$)")
NO_PERTURBATION = (
    *("", "none", "na", "n/a", "nan", "-"),
    *("wt", "wildtype", "wild type", "wild-type", "control", "ctrl", "untreated", "mock", "vehicle", "dmso"),
)


def named_values(texts: Sequence[str], where: str) -> dict[str, int]:
    """The values in texts such as "A=0" and "A=0,B=1"."""
    values: dict[str, int] = {}
    for text in texts:
        if SETTING.sub("", text) or not text:
            raise InputError(f"{where} takes GENE=0 or GENE=1, with commas between several, not {text!r}.")
        for name, value in SETTING.findall(text):
            if values.setdefault(name, int(value)) != int(value):
                low, high = sorted([values[name], int(value)])
                raise InputError(f"{where} sets {name} both to {low} and to {high}.")
    return values


def perturbation_of(
    given: PerturbationLike,
    where: str = "The perturbation",
    conditions: Sequence[str] = (),
    stored: Mapping[str, Mapping[str, int]] = {},
) -> dict[str, int]:
    """The bare name of one of the `conditions` turns it on. That of a `stored` perturbation stands for it."""
    if given is None or isinstance(given, Mapping):
        return dict(given or {})
    texts = list(map(str, given)) if isinstance(given, list | tuple) else [str(given)]
    spellings = {name.casefold(): f"{name}=1" for name in conditions}
    spellings |= {name.casefold(): values_text(values) for name, values in stored.items()}

    def spelt_out(text: str) -> str:
        name = text.strip()
        return values_text(stored[name]) if name in stored else spellings.get(name.casefold(), text)

    texts = list(map(spelt_out, texts))
    texts = [text for text in texts if text.strip().lower() not in NO_PERTURBATION]
    if conditions:
        where = f"{where}, beside a condition ({some(conditions)}),"
    if stored:
        where = f"{where}, beside a stored perturbation ({some([*stored])}),"
    return named_values([re.sub("[^;,]+", lambda word: spelt_out(word[0]), text) for text in texts], where)


def values_text(values: Mapping[str, int], genes: Sequence[str] = ()) -> str:
    """Among these `genes`, a multi-valued one is shown with its level."""
    return ",".join(f"{name}={value}" for name, value in as_levels(values, genes).items()) or "none"


def held_genes(
    given: PerturbationLike, genes: Sequence[str], where: str = "The perturbation"
) -> dict[int, int]:
    """The same values by gene number."""
    values = as_boolean(perturbation_of(given, where), genes, where)
    for name in values:
        if name not in genes:
            raise unknown_gene(name, genes, where)
    return {genes.index(name): value for name, value in values.items()}


def pattern(given: StateLike, genes: Sequence[str], where: str, unnamed: int = MISSING) -> States:
    """A state in which `?` is MISSING. Where genes are given by name, the others are `unnamed`."""
    if isinstance(given, str) and "=" in given:
        given = named_values([given], where)
    if isinstance(given, Mapping):
        values = held_genes(given, genes, where)
        return np.array([values.get(gene, unnamed) for gene in range(len(genes))], dtype=np.int8)
    state = np.array(["?01".find(digit) - 1 for digit in given.strip()] if isinstance(given, str) else given)
    if state.shape[-1:] != (len(genes),) or not np.isin(state, (0, 1, MISSING)).all():
        order = ", ".join(genes[:4]) + ", ..." * (len(genes) > 4)
        example = given if isinstance(given, str) and given in genes else genes[0]
        raise InputError(
            f"{where} needs a 0 or a 1 for each of the {len(genes)} genes ({order}), "
            f"or genes by name, as in {example}=1."
        )
    return state.astype(np.int8)


def start_state(given: StateLike, genes: Sequence[str]) -> States:
    """A complete state. Where genes are given by name, the others are off."""
    state = pattern(given, genes, "The start state", unnamed=0)
    if (state == MISSING).any():
        raise InputError("The start state needs a 0 or a 1 for each gene; none can be left open.")
    return state


def holding(state: States, held: Mapping[int, int]) -> States:
    """The state with the held genes at their held values."""
    state = state.astype(np.int8)
    state[list(held)] = list(held.values())
    return state


def known_cells(observed: States, full: States) -> States:
    """The pattern of a named state: the cells that were observed, at its full state's values."""
    return np.where(observed == MISSING, MISSING, full).astype(np.int8)
