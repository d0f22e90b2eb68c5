"""Trajectories and trap spaces of unknown rules. A gene without a rule is held at its value."""

from collections.abc import Collection, Mapping, Sequence

from satgrn_encodings.cnf import FALSE, TRUE, Cnf, signed
from satgrn_encodings.rules import Cube, EncodedRule

Rules = Mapping[int, EncodedRule]


class Opening:
    """Most-permissive reachability: the subcube that opens around `start` holds `goal`. One read a gene.

    Each gene that is `opened` can leave its value there. Genes on a loop could so justify each other, which
    `found` rules out where it occurs. Unless the goal is `steady`, one that ends as it began must come back.
    """

    def __init__(
        self, cnf: Cnf, rules: Rules, start: Sequence[int], goal: Sequence[int], steady: bool
    ) -> None:
        self._cnf, self._rules, self._start = cnf, rules, start
        read = {source for gene, rule in rules.items() for source in rule.pool if source != gene}
        moves = list(map(cnf.differ, start, goal))
        self.opened = [
            cnf.new() if gene in read and gene in rules and own != TRUE else own
            for gene, own in enumerate(moves)
        ]
        self._cube = [_spanning(cnf, value, own) for value, own in zip(start, self.opened, strict=True)]
        for gene, rule in rules.items():
            if (opened := self.opened[gene]) == FALSE:
                continue
            cnf.add(-moves[gene], opened)
            for value in self._values(gene):
                elsewhere = signed(start[gene], not value)
                cnf.add(-opened, elsewhere, self._can_leave(gene, value, (gene,)))
                if not steady and opened != moves[gene]:
                    cnf.add(-opened, elsewhere, moves[gene], rule.can_give(self._cube, value))

    def found(self, loop: Collection[int]) -> None:
        """If any of these genes opens, then one of them can while the others are closed: a loop formula."""
        cnf = self._cnf
        first = cnf.any_of(
            cnf.all_of([self.opened[g], signed(self._start[g], value), self._can_leave(g, value, loop)])
            for g in loop
            for value in self._values(g)
        )
        for gene in loop:
            cnf.add(-self.opened[gene], first)

    def rank(self) -> None:
        """Rule out all loops at once, by opening in rounds. That reads each rule once for each gene."""
        cnf, start, ready = self._cnf, self._start, [FALSE] * len(self._start)
        for _ in self._rules:
            cube = [_spanning(cnf, value, own) for value, own in zip(start, ready, strict=True)]
            for gene, rule in self._rules.items():
                ways = (
                    cnf.all_of([signed(start[gene], v), rule.can_give(cube, not v)])
                    for v in self._values(gene)
                )
                ready[gene] = cnf.any_of([ready[gene], cnf.all_of([self.opened[gene], cnf.any_of(ways)])])
        for opened, own in zip(self.opened, ready, strict=True):
            cnf.add(-opened, own)

    def _values(self, gene: int) -> list[bool]:
        return [value for value in (False, True) if signed(self._start[gene], value) != FALSE]

    def _can_leave(self, gene: int, value: bool, closed: Collection[int]) -> int:
        rule, start = self._rules[gene], self._start
        cube = {g: (-start[g], start[g]) if g in closed else self._cube[g] for g in rule.pool}
        cube[gene] = signed(TRUE, not value), signed(TRUE, value)
        return rule.can_give(cube, not value)


def _spanning(cnf: Cnf, value: int, opened: int) -> tuple[int, int]:
    return cnf.any_of([-value, opened]), cnf.any_of([value, opened])


def trap_space(cnf: Cnf, rules: Rules, state: Sequence[int], around: bool) -> list[tuple[int, int]]:
    """A subcube that no update leaves. It holds the `state` if `around`, and else only its held values."""
    cube = [(cnf.new(), cnf.new()) if gene in rules else (-value, value) for gene, value in enumerate(state)]
    for gene, rule in rules.items():
        cnf.add(*cube[gene])
        for value in (False, True):
            cnf.add(-rule.can_give(cube, value), cube[gene][value])
            cnf.add(signed(state[gene], not value) if around else TRUE, cube[gene][value])
    return cube


def narrowed(rules: Rules, trap: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """The values that the rules give on a trap space. They make one that holds the same attractors."""
    return [_image(rules[gene], trap) if gene in rules else may for gene, may in enumerate(trap)]


def _image(rule: EncodedRule, cube: Cube) -> tuple[int, int]:
    return rule.can_give(cube, False), rule.can_give(cube, True)


def swept(cnf: Cnf, rules: Rules, state: Sequence[int]) -> list[int]:
    """The state after some of the genes are updated, one after another."""
    state = list(state)
    for gene, rule in rules.items():
        later, output = cnf.new(), rule.output(state)
        cnf.add(-later, state[gene], output)
        cnf.add(later, -state[gene], -output)
        state[gene] = later
    return state


def excludes(cnf: Cnf, may: tuple[int, int], value: int) -> int:
    """Whether a gene never has this value in a subcube."""
    return -cnf.any_of([cnf.all_of([may[0], -value]), cnf.all_of([may[1], value])])
