"""Statements as users write them, with the states that they name or write in place."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import count

from satgrn.errors import InputError
from satgrn.io.names import GeneMatcher
from satgrn.model import Dataset, Statement
from satgrn.model.multivalued import as_boolean, as_levels, ladders
from satgrn.model.statements import ARROW, ARROWS, ENDINGS, FORMS, Kind, Written
from satgrn.model.states import PerturbationLike, named_values
from satgrn.text import option, some

IN_PLACE = re.compile(r"\[(.*)\](?:#\d+)?")
MOVING = re.compile(r"(?:^|(?<=[;,]))\s*([^=;,]+?)\s*=\s*\*\s*(?:[;,]|$)")


class StatementReader:
    """Gives states and genes their own spelling. `written` gains the states that are written in place."""

    def __init__(
        self,
        names: Sequence[str],
        data: Dataset,
        written: Mapping[str, Written],
        perturbation: Callable[[PerturbationLike, str], dict[str, int]],
    ) -> None:
        self.written = dict(written)
        self._names = names
        self._data = data
        self._perturbation = perturbation
        self._states = GeneMatcher(names)
        self._genes = GeneMatcher(data.genes, data.left_out)

    def statements(self, given: str | Statement, where: str) -> list[Statement]:
        """A chain of arrows makes one for each."""
        if isinstance(given, Statement):
            return [self.spelt(given, where)]
        body, held = self._split(" ".join(given.split()), where)
        *starts, last = (part.strip() for part in re.split(ARROW, body))
        kinds = [ARROWS[arrow] for arrow in starts[1::2]]
        starts = starts[::2]
        if found := not kinds and re.fullmatch(r"(steady|attractor) (.*)", body, re.IGNORECASE):
            kinds = ["steady" if found[1].lower() == "steady" else "attractor"]
            starts = [""]
            last = found[2]
        targets = self.patterns(last)
        if not _is_well_formed(starts, kinds, targets):
            raise InputError(
                f"{where}: {given.strip()!r} is no statement. Write {FORMS}, "
                "and to hold genes add: with A=0;B=1."
            )
        chain = " ".join(given.split()) if len(kinds) > 1 else None
        start = self.own(_bare(starts[0]), where, full=True) or None
        arrows = []
        for kind, ends in zip(kinds, [*((_bare(name),) for name in starts[1:]), targets], strict=True):
            named = tuple(self.own(name, where, full=kind in ("steady", "->")) for name in ends)
            arrows.append(self.spelt(Statement(kind, start, named, held, chain), where))
            start = named[0]
        return arrows

    def own(self, text: str, where: str, full: bool) -> str:
        """Give a state that is written in place its name. Each use as a `full` state is another state."""
        found = IN_PLACE.fullmatch(text)
        if not found or self.is_named(text):
            return text
        state = self._in_place(found[1], where)
        parts = [f"{gene}={value}" for gene, value in as_levels(state.values, self._data.genes).items()]
        name = f"[{','.join([*parts, *(f'{gene}=*' for gene in state.moving)])}]"
        if full and name in self.written:
            name = next(other for at in count(2) if (other := f"{name}#{at}") not in self.written)
        self.written[name] = state
        return name

    def patterns(self, text: str) -> tuple[str, ...]:
        return tuple(map(_bare, [text] if text in self._names else text.split("|")))

    def is_named(self, text: str) -> bool:
        return bool(self._states.find(text))

    def spelt(self, statement: Statement, where: str) -> Statement:
        """Here, states in place are the same if their names are, so its own results pass unchanged."""
        kind = "attractor" if statement.kind == "~>" and statement.start is None else statement.kind
        start = statement.start and self._state(statement.start, where, ending=False)
        targets = tuple(self._state(name, where, kind in ENDINGS) for name in statement.targets)
        held = self._perturbation(dict(statement.held), where)
        levels = tuple(as_levels(held, self._data.genes).items())
        return replace(
            statement, kind=kind, start=start, targets=targets, held=tuple(held.items()), as_levels=levels
        )

    def _split(self, text: str, where: str) -> tuple[str, tuple[tuple[str, int], ...]]:
        """Return what stands before `with`, and what is held. That word may be part of a state's name."""
        found = re.fullmatch(r"(.*) with (.*)", text, re.IGNORECASE)
        ends = (name.casefold() for name in self._names if " with " in name.lower())
        if not found or text.casefold().endswith(tuple(ends)):
            return text, ()
        return found[1], tuple(self._perturbation(found[2], where).items())

    def _state(self, name: str, where: str, ending: bool) -> str:
        """If `ending`, it is a pattern for attractors."""
        if spelt := self._states.find(name):
            return spelt
        if name not in self.written and (found := IN_PLACE.fullmatch(name)):
            self.written[name] = self._in_place(found[1], where)
        if name in self.written and self.written[name].moving and not ending:
            raise InputError(
                f"{where}: {name} is one state here. Only a pattern for an attractor can have a *."
            )
        if name in self.written:
            return name
        known = f"The states are {some(self._names, 10)}."
        if not self._names:
            known = f"Name states with {option('states')}, or write one in place, as in [A=1,B=0]."
        if self._genes.find(name):
            known += " If the table has a gene in each row, head its first column `gene`."
        raise InputError(f"{where}: there is no state {name!r}. {known}")

    def _in_place(self, text: str, where: str) -> Written:
        place = f"{where}: the state [{text}]"
        genes = self._data.genes
        moving = tuple(dict.fromkeys(self._moving(name, place) for name in MOVING.findall(text)))
        rest = MOVING.sub("", text).strip()
        given = as_boolean(named_values([rest], place), genes, place) if rest or not moving else {}
        values = {self._genes.require(name, place): value for name, value in given.items()}
        if len(values) < len(given) or values.keys() & moving:
            raise InputError(f"{place} names a gene twice.")
        return Written(values, moving)

    def _moving(self, name: str, place: str) -> str:
        if steps := ladders(self._data.genes).get(name):
            raise InputError(f"{place}: {name} has several levels. Say which step moves, as in {steps[0]}=*.")
        return self._genes.require(name, place)


def _is_well_formed(starts: Sequence[str], kinds: Sequence[Kind], targets: Sequence[str]) -> bool:
    if not kinds or not all(targets) or set(kinds[:-1]) - {"->"}:
        return False
    if kinds[-1] not in ENDINGS and len(targets) > 1:
        return False
    return all(starts) or (len(kinds) == 1 and kinds[0] in (*ENDINGS, "steady"))


def _bare(name: str) -> str:
    return re.sub(r"""^(["'])(.*)\1$""", r"\2", name.strip())
