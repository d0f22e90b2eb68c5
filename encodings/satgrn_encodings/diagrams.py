"""biodivine-aeon's binary decision diagrams, with operators, a limit on their size and a clock."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from operator import and_, or_

from biodivine_aeon import Bdd, BddVariable, BddVariableSet

from satgrn_encodings.backend import UndecidedError


class Space:
    """Variables in their order. An operation whose result has over `most` nodes raises UndecidedError.

    So does any, once the results together have used up the `allowance` of nodes.
    """

    def __init__(self, names: Sequence[str], most: int, check: Callable[[], object]) -> None:
        self.variables, self._most, self._check = BddVariableSet(list(names)), most, check
        self.allowance = math.inf
        self.named = dict(zip(names, self.variables.variable_ids(), strict=True))

    def constant(self, value: object) -> "Diagram":
        return Diagram(self.variables.mk_const(bool(value)), self)

    def variable(self, name: str) -> "Diagram":
        return Diagram(self.variables.mk_literal(name, True), self)

    def all_of(self, parts: Iterable["Diagram"]) -> "Diagram":
        return reduce(and_, parts, self.constant(True))

    def any_of(self, parts: Iterable["Diagram"]) -> "Diagram":
        return reduce(or_, parts, self.constant(False))

    def chosen(self, bits: Sequence[str], cases: Sequence["Diagram"]) -> "Diagram":
        """The case whose number the bits spell, the highest first. It is false past the last."""
        if not bits or not cases:
            return cases[0] if cases else self.constant(False)
        half, bit = 1 << len(bits) - 1, self.variable(bits[0])
        return ~bit & self.chosen(bits[1:], cases[:half]) | bit & self.chosen(bits[1:], cases[half:])

    def below(self, bits: Sequence[str], number: int) -> "Diagram":
        """Whether the bits spell less than the number."""
        less = self.constant(False)
        for at, bit in enumerate(map(self.variable, reversed(bits))):
            less = ~bit | less if number >> at & 1 else ~bit & less
        return less | self.constant(number >> len(bits))

    def made(self, operation: Callable[..., Bdd], *operands: object, **flips: BddVariable) -> "Diagram":
        self._check()
        if self.allowance <= 0:
            raise UndecidedError
        try:
            result = operation(*operands, **flips, limit=int(min(self._most, self.allowance)))
        except InterruptedError:
            self.allowance -= self._most
            raise UndecidedError from None
        self.allowance -= result.node_count()
        return Diagram(result, self)

    def taken(self, other: "Diagram") -> "Diagram":
        """The same function, from a space whose shared variables are in the same order."""
        return Diagram(self.variables.transfer_from(other.bdd, other.space.variables), self)


class Diagram:
    """It is true, as an `if` sees it, when it holds for some assignment."""

    def __init__(self, bdd: Bdd, space: Space) -> None:
        self.bdd, self.space = bdd, space

    def __bool__(self) -> bool:
        return not self.bdd.is_false()

    def __invert__(self) -> "Diagram":
        return Diagram(self.bdd.l_not(), self.space)

    def __and__(self, other: "Diagram") -> "Diagram":
        return self.space.made(self.bdd.l_and, other.bdd)

    def __or__(self, other: "Diagram") -> "Diagram":
        return self.space.made(self.bdd.l_or, other.bdd)

    def __sub__(self, other: "Diagram") -> "Diagram":
        return self.space.made(self.bdd.l_and_not, other.bdd)

    def iff(self, other: "Diagram") -> "Diagram":
        return self.space.made(self.bdd.l_iff, other.bdd)

    def given(self, name: str, value: bool) -> "Diagram":
        return Diagram(self.bdd.r_restrict({name: value}), self.space)

    def for_some(self, names: Iterable[str]) -> "Diagram":
        return Diagram(self.bdd.r_exists(list(names)), self.space)

    def renamed(self, pairs: Iterable[tuple[str, str]]) -> "Diagram":
        """The order of the variables must stay."""
        return Diagram(self.bdd.rename(list(pairs)), self.space)

    def entering(self, name: str, able: "Diagram") -> "Diagram":
        """What is outside, is `able`, and is inside once this variable is flipped."""
        flipped = self.space.named[name]
        return self.space.made(Bdd.apply2, self.bdd, self.bdd, _only_left, flip_left=flipped) & able


def _only_left(left: bool | None, right: bool | None) -> bool | None:
    return False if left is False or right else None if None in (left, right) else True
