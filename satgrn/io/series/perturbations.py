"""What a series holds: genes at 0 or 1, whether or not they were measured, and conditions such as `heat`."""

import difflib
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from satgrn.errors import InputError
from satgrn.io.names import GeneMatcher
from satgrn.io.series.samples import Label
from satgrn.model.states import NO_PERTURBATION
from satgrn.text import some

NEAR = 0.7
"""How alike two names must be for one to pass as a slip of the other, as difflib scores them."""
MOST_NAMED = 30
"""A note lists so many of the genes that were added."""


class Setting(NamedTuple):
    """One part of a perturbation. A bare word has no `value`."""

    name: str
    value: str | None


class Perturbations:
    """Reads the series' perturbations, and collects the names in them that are none of the `genes`.

    A model's `expected` genes are spelt as it does. They were not measured, so they may be conditions.
    """

    def __init__(self, genes: Iterable[str], expected: Sequence[str] = ()) -> None:
        self._expected = GeneMatcher(expected)
        self._genes = tuple(genes)
        self._known = GeneMatcher(self._genes)
        self._spellings: dict[str, str] = {}
        self.conditions: dict[str, None] = {}

    @property
    def unmeasured(self) -> list[str]:
        return [name for name in self._spellings.values() if name not in self.conditions]

    def held_in(self, labels: Sequence[Label]) -> dict[str, int]:
        """`labels` are those of one series, in time order. Later cells may be left empty."""
        held = self._held(labels[0])
        for label in labels[1:]:
            if label.perturbation not in ("", labels[0].perturbation) and self._held(label) != held:
                raise InputError(
                    f"{label.place}: the perturbation {label.perturbation!r} differs from that at the "
                    "series' first time point. A perturbation holds for a whole series, so start a new "
                    "series here."
                )
        return held

    def notes(self) -> Iterator[str]:
        if self.unmeasured:
            names = some(self._with_near_first(self.unmeasured), MOST_NAMED)
            yield f"Perturbed but not measured, and so added as genes with no readings: {names}."
        if self.conditions:
            names = some(self._with_near_first([*self.conditions]), MOST_NAMED)
            yield f"Taken as conditions, which are on in their series and off in the others: {names}."

    def _with_near_first(self, names: list[str]) -> list[str]:
        """The search among a genome's names is slow, so it is made only for those that a note shows."""
        return [*map(self._with_near, names[:MOST_NAMED]), *names[MOST_NAMED:]]

    def _with_near(self, name: str) -> str:
        by_case = {gene.casefold(): gene for gene in self._genes}
        within = [word for word in re.split(r"[\W_]+", name.casefold()) if word in by_case]
        near = within or difflib.get_close_matches(name.casefold(), by_case, n=1, cutoff=NEAR)
        return f"{name} (unless you meant {by_case[near[0]]})" if near else name

    def _held(self, label: Label) -> dict[str, int]:
        held: dict[str, int] = {}
        for setting in self._settings(label.perturbation):
            name = self._name(setting, label)
            value = int(setting.value or 1)
            if held.setdefault(name, value) != value:
                raise InputError(f"{label.place}: the perturbation holds {name} at both 0 and 1. Keep one.")
        return held

    def _settings(self, text: str) -> Iterator[Setting]:
        """A gene's own name may hold a comma or a semicolon, as that of a group of proteins does."""
        for part in re.split(r"(?<==[01])\s*[;,]|(?<==\s[01])\s*[;,]", text):
            names, equals, value = part.rpartition("=") if "=" in part else (part, "", "")
            while (cut := re.search("[;,]", names)) and not self._is_gene(names.strip()):
                yield from _bare(names[: cut.start()])
                names = names[cut.end() :]
            yield from [Setting(names.strip(), value.strip())] if equals else _bare(names)

    def _is_gene(self, name: str) -> bool:
        return bool(self._known.find(name) or self._expected.find(name))

    def _name(self, setting: Setting, label: Label) -> str:
        name, value = setting
        gene = self._known.find(name)
        named = gene or next(filter(None, map(self._known.find, re.split(r"[\W_]+", name))), None)
        if named and value is None:
            raise InputError(
                f"{label.place}: the perturbation {name!r} names a gene, and not what was done to it. "
                f"Write {named}=0 if it was lowered, or {named}=1 if it was raised."
            )
        joined = any(map(self._known.find, re.split(r"\s*[+&/ ]\s*", name)))
        unreadable = "=" in name or not any(map(str.isalpha, name)) or joined
        if value not in (None, "0", "1") or (unreadable and not self._is_gene(name)):
            raise InputError(
                f"{label.place}: write the perturbation {label.perturbation[:60]!r} as GENE=0 or GENE=1, as "
                "in A=0;C=1. A condition is a word, as in heat;A=0."
            )
        name = gene or self._expected.find(name) or self._spellings.setdefault(name.casefold(), name)
        if value is None:
            self.conditions[name] = None
        return name


def _bare(word: str) -> list[Setting]:
    return [] if word.strip().lower() in NO_PERTURBATION else [Setting(word.strip(), None)]
