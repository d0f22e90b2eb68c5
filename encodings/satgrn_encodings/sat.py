"""The python-sat adapter, on CaDiCaL."""

from collections.abc import Callable, Iterator, Sequence

from satgrn_encodings.backend import Accept, Incumbent, Model, UndecidedError
from satgrn_encodings.cnf import Cnf, CostTerms, signed
from satgrn_encodings.maxsat import CoreSearch

CONFLICTS_PER_SLICE = 2000
CLAUSES_PER_SLICE = 50_000


class SatSolver:
    """CaDiCaL cannot be interrupted, so it runs in short slices with `check` called in between.

    The slices run off the main thread, where Ctrl-C would leave the solver corrupt.
    """

    def __init__(self, cnf: Cnf, check: Callable[[], object] = bool) -> None:
        from concurrent.futures import ThreadPoolExecutor

        from pysat.solvers import Cadical195

        self.cnf = cnf
        self._check = check
        self._solver = Cadical195()
        self._worker = ThreadPoolExecutor(1)
        self._loaded = 0

    def solve(self, assumptions: Sequence[int] = (), conflicts: int | None = None) -> Model | None:
        """With `conflicts`, give up after about that many."""
        self._load()
        spent, step = 0, min(conflicts or CONFLICTS_PER_SLICE, CONFLICTS_PER_SLICE)
        while conflicts is None or spent < conflicts:
            self._check()
            self._solver.conf_budget(step)
            satisfiable = self._worker.submit(self._solver.solve_limited, list(assumptions)).result()
            if satisfiable is not None:
                return Model(self._solver.get_model()) if satisfiable else None
            spent += step
        raise UndecidedError

    def core(self) -> list[int]:
        """The assumptions that made the last call unsatisfiable."""
        return list(self._solver.get_core() or ())

    def models(self, projection: Sequence[int], accept: Accept = bool) -> Iterator[Model | None]:
        while model := self.solve():
            if accepted := accept(model):
                self.cnf.add(*(signed(variable, not model[variable]) for variable in projection))
            yield model if accepted else None

    def minimise(self, objective: CostTerms, accept: Accept, best: Incumbent) -> Model | None:
        return CoreSearch(self, objective, accept, best).run()

    def prefer(self, literals: Sequence[int]) -> None:
        self._load()
        self._solver.set_phases(list(literals))

    def _load(self) -> None:
        while self._loaded < len(self.cnf.clauses):
            self._check()
            fresh = self.cnf.clauses[self._loaded : self._loaded + CLAUSES_PER_SLICE]
            self._solver.append_formula(fresh)
            self._loaded += len(fresh)
