"""The Boolean form of a multi-valued model (van Ham 1979), and the way back.

A gene with the levels 0 to n has n Boolean steps, of which step i is on from level i up. It moves by one
level at a time towards its target, so step i has the rule

    target ≥ i and step i - 1 is on, or steps i and i + 1 are on
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from satgrn.errors import InputError, LimitError
from satgrn.io.limits import MAX_LEVEL
from satgrn.io.models.rules import rule_of
from satgrn.io.models.terms import Builder, Term
from satgrn.model import AnyRule, Formula, Network, Rule, Sketch
from satgrn.model.formula import FALSE, TRUE, joined, literal, negation
from satgrn.model.multivalued import ladders, step_name
from satgrn.model.network import Stored


class BooleanForm:
    """Collects the rules of genes whose `highest` levels are given, by their identifiers."""

    def __init__(self, highest: Mapping[str, int], names: Sequence[str], where: str) -> None:
        genes: list[str] = []
        self.steps: dict[str, range] = {}
        for (key, level), name in zip(highest.items(), names, strict=True):
            if level > MAX_LEVEL:
                raise LimitError(f"{where}: {key} has levels up to {level:,}, and the limit is {MAX_LEVEL}.")
            own = [step_name(name, at) for at in range(1, level + 1)] if level > 1 else [name]
            self.steps[key] = range(len(genes), len(genes) + len(own))
            genes += own
        self.genes = tuple(genes)
        stated = {name: len(self.steps[key]) for key, name in zip(highest, names, strict=True)}
        several = {name: count for name, count in stated.items() if count > 1}
        found = {name: len(steps) for name, steps in ladders(self.genes).items()}
        if len(set(genes)) < len(genes) or not several.items() <= found.items():
            raise InputError(
                f"{where}: a gene has the name that a level of another gets, as in A_b1. Rename it."
            )
        self._several = bool(several)
        self._rules: dict[int, AnyRule] = {}
        self._written: dict[int, Formula] = {}

    def at_least(self, key: str, level: int, build: Builder) -> Term:
        if level > len(self.steps[key]):
            return build.constant(False)
        return build.joined("and", list(map(build.gene, self.steps[key][: max(level, 0)])))

    def between(self, key: str, low: int, high: int, build: Builder) -> Term:
        """The gene's level is from `low` to `high`."""
        above = self.steps[key][high : high + 1] if low == high else ()
        beyond = build.gene(above[0]) if above else self.at_least(key, high + 1, build)
        return build.joined("and", [self.at_least(key, low, build), build.negated(beyond)])

    def aim(self, key: str, default: int, cases: Sequence[tuple[int, Term]], build: Builder) -> None:
        """Give a gene its target: the level of the case that holds, or else the `default`."""
        steps = self.steps[key]
        if not all(0 <= level <= len(steps) for level in (default, *(level for level, _ in cases))):
            raise InputError(f"{build.where} gives a level outside 0 to {len(steps)}, the gene's range.")
        for level, step in enumerate(steps, 1):
            others = [term for own, term in cases if (own >= level) != (default >= level)]
            changed = build.joined("or", others)
            target = build.negated(changed) if default >= level else changed
            self._written[step] = _step_rule(steps, level, target.formula)
            self._rules[step] = rule_of(self._written[step], build.where)

    def fix(self, key: str, level: int) -> None:
        for at, step in enumerate(self.steps[key]):
            self._rules[step] = Rule.constant(int(level > at))
            self._written.pop(step, None)

    def values(self, key: str, low: int, high: int) -> dict[str, int]:
        """Return the steps that keep a gene from `low` to `high`."""
        steps = enumerate(self.steps[key], 1)
        return {self.genes[step]: int(level <= low) for level, step in steps if not low < level <= high}

    def sketch(self) -> Sketch:
        """A gene with no target keeps its level."""
        rules = dict(self._rules)
        for steps in self.steps.values():
            for level, step in enumerate(steps, 1):
                rules.setdefault(step, rule_of(joined("and", map(literal, steps[:level])), ""))
        return Sketch(
            self.genes, dict(sorted(rules.items())), self._written, stored=Stored(multivalued=self._several)
        )


def _step_rule(steps: Sequence[int], level: int, target: Formula) -> Formula:
    rising = joined("and", [target, *map(literal, steps[max(level - 2, 0) : level - 1])])
    above = joined("and", map(literal, steps[level - 1 : level + 1])) if level < len(steps) else FALSE
    return joined("or", [rising, above])


def targets_of(network: Network) -> dict[str, dict[int, AnyRule]]:
    """For each multi-valued gene, by step: the rule that says that its target is at least that high.

    A gene is left out if its steps' rules are not of the form above, as after some revisions.
    """
    numbers = {gene: at for at, gene in enumerate(network.genes)}
    every = {name: [numbers[step] for step in steps] for name, steps in ladders(network.genes).items()}
    # In a state that spells levels, a step is on only with those below it.
    spelling = {
        step: joined("and", map(literal, steps[:level]))
        for steps in every.values()
        for level, step in enumerate(steps, 1)
    }
    found = {}
    for name, steps in every.items():
        targets = _targets(steps, [network.formula(step) for step in steps])
        again = [_step_rule(steps, level, target.formula) for level, target in enumerate(targets, 1)]
        apart = [_differing(new, network.formula(step)) for new, step in zip(again, steps, strict=True)]
        apart += [joined("and", [high.formula, negation(low.formula)]) for low, high in pairwise(targets)]
        wrong = joined("or", apart).substituted(lambda gene: spelling.get(gene) or literal(gene))
        if rule_of(wrong, name) == Rule.constant(0):
            found[name] = dict(zip(steps, targets, strict=True))
    return found


def _targets(steps: Sequence[int], rules: Sequence[Formula]) -> list[AnyRule]:
    """The target is where the gene would go on to, were the other genes to stay as they are."""

    def when_due(at: int) -> Formula:
        fixed = dict.fromkeys(steps[:at], TRUE) | dict.fromkeys(steps[at + 1 :], FALSE)
        return rules[at].substituted(lambda gene: fixed.get(gene) or literal(gene))

    pairs = [(literal(step), when_due(at)) for at, step in enumerate(steps)]
    targets = []
    for at, (on, _) in enumerate(pairs):
        climbs = joined("and", [negation(on), *(joined("or", pair) for pair in pairs[: at + 1])])
        stays = joined("and", [on, joined("or", (joined("and", pair) for pair in pairs[at:]))])
        targets.append(rule_of(joined("or", [climbs, stays]), ""))
    return targets


def _differing(one: Formula, other: Formula) -> Formula:
    return joined("or", [joined("and", [one, negation(other)]), joined("and", [negation(one), other])])
