"""The statements, a class and a file each. Each is enforced from up to three sides:

- `encode` adds clauses that every valid network meets. They suffice for `steady`, and under `permissive` for
  `attractor` and, with loop formulas, for `->`. Nogoods refine the rest, so bounds are proved.
  Up to four genes, `on_graph` states it outright instead.
- `ensure` adds clauses that only valid networks meet, such as a path of bounded length. They find networks
  quickly, and prove nothing.
- `among` is exact, on decision diagrams, for up to a few dozen genes.
"""

from satgrn.constraints.statements.attractor import HasAttractor
from satgrn.constraints.statements.base import StatementConstraint
from satgrn.constraints.statements.ends_in import EndsIn
from satgrn.constraints.statements.never_ends_in import NeverEndsIn
from satgrn.constraints.statements.never_reaches import NeverReaches
from satgrn.constraints.statements.reaches import Reaches
from satgrn.constraints.statements.steady import Steady
from satgrn.model import Statement
from satgrn.problem import Problem


def constraint_of(statement: Statement, problem: Problem) -> StatementConstraint:
    kinds: dict[str, type[StatementConstraint]] = {
        "steady": Steady,
        "->": Reaches,
        "-/>": NeverReaches,
        "=>": EndsIn,
        "~>": HasAttractor,
        "~/>": NeverEndsIn,
        "attractor": HasAttractor,
    }
    return kinds[statement.kind](statement, problem)
