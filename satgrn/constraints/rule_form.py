"""Every new rule is unate, or nested canalizing. Like k, this is a conflict's premise and not a member."""

from collections.abc import Iterator
from dataclasses import replace

from satgrn.constraints.base import Case, Constraint, Spaces, Violation
from satgrn.model import Form
from satgrn.problem import Problem
from satgrn.text import option

FORMS = {"canalizing": Form.NESTED, "unate": Form.UNATE, "any": Form.OTHER}


class RuleForm(Constraint):
    lazy = False

    def __init__(self, name: str) -> None:
        self.name = name

    @classmethod
    def of(cls, problem: Problem) -> "RuleForm | None":
        return None if problem.rules == "any" else cls(problem.rules)

    @property
    def label(self) -> str:
        return option("rules", self.name)

    def violations(self, case: Case) -> Iterator[Violation]:
        old, rules = case.problem.model.rules if case.problem.model else {}, enumerate(case.network.rules)
        return (Violation() for gene, rule in rules if rule != old.get(gene) and rule.form > FORMS[self.name])

    def narrow(self, spaces: Spaces) -> Spaces:
        narrowed = {
            space: replace(space, form=FORMS[self.name]) for space in set(spaces) if space.given is None
        }
        return tuple(narrowed.get(space, space) for space in spaces)

    def members(self, problem: Problem) -> tuple[()]:
        return ()
