"""The rules that a model keeps, and the regulations that bind those which it leaves open."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from satgrn.candidates.space import RuleSpace
from satgrn.constraints.base import Case, Constraint, Spaces, Violation
from satgrn.model import Sketch
from satgrn.problem import Problem
from satgrn.result import Member
from satgrn.text import option


class ModelRules(Constraint):
    """It binds the `genes`."""

    name, lazy, remedy = "model", False, "lift the constraint that"

    def __init__(self, model: Sketch, genes: Collection[int]) -> None:
        self._model, self._genes = model, genes

    @classmethod
    def of(cls, problem: Problem) -> "ModelRules | None":
        if problem.model is None or problem.given_networks:
            return None
        changing = {problem.data.positions[name] for name in problem.change or ()}
        return cls(problem.model, [gene for gene in problem.model.members if gene not in changing])

    @property
    def label(self) -> str:
        return "the model"

    def violations(self, case: Case) -> Iterator[Violation]:
        for gene in self._genes:
            rule = case.network.rules[gene]
            if gene in self._model.rules:
                yield from [Violation()] * (rule != self._model.rules[gene])
                continue
            signs = dict(zip(rule.regulators, rule.signs, strict=True))
            for source, sign, required in self._model.regulations[gene]:
                own = signs.pop(source, None)
                yield from [Violation()] * (sign not in (None, own) if own else required)
            yield from [Violation()] * bool(signs)

    def narrow(self, spaces: Spaces) -> Spaces:
        narrowed = list(spaces)
        for gene in self._genes:
            if rule := self._model.rules.get(gene):
                narrowed[gene] = RuleSpace.only({rule: 0})
                continue
            space, own = spaces[gene], self._model.regulations[gene]
            narrowed[gene] = replace(
                space,
                pool=np.intersect1d(space.pool, [each.source for each in own]),
                required=space.required | {each.source for each in own if each.required},
            ).signed({each.source: each.sign for each in own if each.sign})
        return tuple(narrowed)

    def members(self, problem: Problem) -> Iterator[tuple[int, int]]:
        return ((gene, gene) for gene in self._genes)

    def describe(self, problem: Problem, key: int) -> Member:
        name, model = problem.genes[key], self._model
        if key in model.rules:
            text = f"the model has {name} = {model.rule_text(key)}"
        else:
            sources = ", ".join(problem.genes[each.source] for each in model.regulations[key])
            text = f"the model sets the regulators of {name}: {sources}"
        return Member("model", f"{text} ({option('change', name)} opens it)", name)

    def without(self, keys: Collection[int]) -> "ModelRules":
        return ModelRules(self._model, [gene for gene in self._genes if gene not in keys])

    def repaired(self, problem: Problem, keys: Collection[int]) -> Problem:
        return replace(problem, change=(*(problem.change or ()), *(problem.genes[g] for g in sorted(keys))))
