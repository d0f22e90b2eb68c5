"""The CP-SAT adapter."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any

from ortools.sat.python import cp_model

from satgrn_encodings.backend import Accept, Incumbent, Model, UndecidedError
from satgrn_encodings.cnf import Cnf, CostTerms, signed

POLL_SECONDS = 0.02
CLAUSES_PER_SLICE = 10_000
FIRST_BATCH, LARGEST_BATCH = 100, 5000


def _index(literal: int) -> int:
    """CP-SAT numbers variables from 0 and writes the negation of i as -i - 1."""
    return literal - 1 if literal > 0 else literal


class _Collector(cp_model.CpSolverSolutionCallback):
    def __init__(self, limit: int) -> None:
        super().__init__()
        self.limit = limit
        self.models: list[Model] = []

    def on_solution_callback(self) -> None:
        self.models.append(Model(bytes(self.response_proto.solution)))
        if len(self.models) >= self.limit:
            self.stop_search()


class CpSatSolver:
    """Runs one worker: several are not repeatable, and lose solutions when listing."""

    def __init__(self, cnf: Cnf, check: Callable[[], object] = bool) -> None:
        self.cnf = cnf
        self._check = check
        self._model = cp_model.CpModel()
        self._loaded = 0
        self._preferred: Sequence[int] = ()

    def solve(self, assumptions: Sequence[int] = ()) -> Model | None:
        model = self._copy()
        model.proto.constraints.add().bool_and.literals.extend([*map(_index, assumptions)])
        solver, status = self._search(model)
        return None if status == cp_model.INFEASIBLE else Model(bytes(solver.response_proto.solution))

    def models(self, projection: Sequence[int], accept: Accept = bool) -> Iterator[Model | None]:
        """CP-SAT has no projection, so it lists in batches, whose assignments are then blocked."""
        batch = FIRST_BATCH
        while True:
            collector, done = _Collector(batch), set[tuple[int, ...]]()
            _, status = self._search(self._copy(), collector, enumerate_all_solutions=True)
            for model in collector.models:
                blocking = tuple(signed(v, not model[v]) for v in projection)
                if blocking in done:
                    continue
                if accepted := accept(model):
                    done.add(blocking)
                    self.cnf.add(*blocking)
                yield model if accepted else None
            if status in (cp_model.OPTIMAL, cp_model.INFEASIBLE) and len(collector.models) < batch:
                return
            # Where most models differ only outside the projection, a long batch is wasted.
            batch = min(2 * batch, LARGEST_BATCH, FIRST_BATCH * (1 + len(done)))

    def minimise(self, objective: CostTerms, accept: Accept, best: Incumbent) -> Model | None:
        weights: dict[int, int] = {}
        for weight, literal in objective:
            weights[abs(literal) - 1] = weights.get(abs(literal) - 1, 0) + signed(weight, literal > 0)
        offset = sum(weight for weight, literal in objective if literal < 0)
        below = sum(weight for weight, _ in objective) + 1 if best.below is None else best.below
        while best.bound < below:
            model = self._copy()
            model.proto.objective.vars.extend([*weights])
            model.proto.objective.coeffs.extend([*weights.values()])
            model.proto.objective.domain.extend([best.bound - offset, below - 1 - offset])
            # A lone worker moves its bound only with the clauses in its linear relaxation.
            solver, status = self._search(model, linearization_level=2)
            if status == cp_model.INFEASIBLE:
                break
            found = Model(bytes(solver.response_proto.solution))
            cost = found.cost(objective)
            proved = solver.response_proto.inner_objective_lower_bound + offset
            best.bound = max(best.bound, cost if status == cp_model.OPTIMAL else min(cost, proved))
            if accept(found):
                best.model, below = found, cost
        best.bound = below
        return best.model

    def prefer(self, literals: Sequence[int]) -> None:
        self._preferred = literals

    def _copy(self) -> cp_model.CpModel:
        proto = self._model.proto
        for _ in range(len(proto.variables), self.cnf.variables):
            proto.variables.add().domain.extend([0, 1])
        self._check()
        while fresh := self.cnf.clauses[self._loaded : self._loaded + CLAUSES_PER_SLICE]:
            for clause in fresh:
                proto.constraints.add().bool_or.literals.extend([_index(literal) for literal in clause])
            self._loaded += len(fresh)
            self._check()
        copy = cp_model.CpModel()
        copy.proto.copy_from(proto)
        hints = {abs(literal) - 1: int(literal > 0) for literal in self._preferred}
        copy.proto.solution_hint.vars.extend([*hints])
        copy.proto.solution_hint.values.extend([*hints.values()])
        return copy

    def _search(
        self, model: cp_model.CpModel, collector: _Collector | None = None, **parameters: Any
    ) -> tuple[cp_model.CpSolver, Any]:
        """A stopped search hands back what it found, if anything. The next call then raises."""
        solver = cp_model.CpSolver()
        # Left to itself, CP-SAT swallows Ctrl-C. Presolve costs more than it gains on these repeated calls.
        fixed = {"num_workers": 1, "catch_sigint_signal": False, "cp_model_presolve": False}
        for name, value in (fixed | {"absolute_gap_limit": 0, "symmetry_level": 0} | parameters).items():
            setattr(solver.parameters, name, value)
        with ThreadPoolExecutor(1) as worker:
            search = worker.submit(solver.solve, model, collector)
            try:
                with suppress(Exception):
                    while wait([search], POLL_SECONDS).not_done:
                        self._check()
            finally:
                while not search.done():  # A stop that comes before the search has begun is lost.
                    solver.stop_search()
                    wait([search], POLL_SECONDS)
        if search.result() == cp_model.MODEL_INVALID:
            raise ValueError(model.validate())
        if search.result() == cp_model.UNKNOWN:
            self._check()
            raise UndecidedError
        return solver, search.result()
