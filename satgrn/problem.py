"""The data and every constraint and preference on the networks that explain them."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

import numpy as np

from satgrn.errors import InputError, LimitError
from satgrn.model.arrays import MISSING, States
from satgrn.model.dataset import Dataset
from satgrn.model.prior import Prior

RuleClass = Literal["any", "unate", "canalizing"]
Update = Literal["auto", "sync", "async", "graded"]

MAX_K = 10
MAX_STEPS = 100
PROPERTIES = ("steady-end", "no-cycles", "max-cycle=N", "single-attractor", "only-observed")


class Observation(NamedTuple):
    """One gene in one transition, numbered as in `Dataset.transitions`."""

    transition: int
    gene: int


@dataclass(frozen=True, eq=False)
class Problem:
    """Each field is the command-line option of the same name; docs/concepts.md defines them.

    `steady_states` is a row x gene array. `noise` is None for "auto". The observations in
    `ignore` never count as mismatches.
    """

    data: Dataset
    k: int = 3
    rules: RuleClass = "any"
    prior: Prior = field(default_factory=Prior)
    only_prior: bool = False
    regulators: tuple[str, ...] | None = None
    steady_states: States | None = None
    require: tuple[str, ...] = ()
    prefer: tuple[str, ...] = ()
    max_mismatches: int | None = None
    steps: tuple[int, int] = (1, 1)
    noise: float | None = None
    update: Update = "auto"
    lag: int | None = None
    ignore: frozenset[Observation] = frozenset()

    def __post_init__(self) -> None:
        if not isinstance(self.data, Dataset):
            raise InputError("A Problem takes a Dataset. Make one from a file or array with read_series.")
        self._check_rules()
        self._check_names()
        self._check_timing()
        object.__setattr__(self, "require", _properties(self.require, "--require", PROPERTIES))
        object.__setattr__(self, "prefer", _properties(self.prefer, "--prefer", (*PROPERTIES, "coherent")))
        if self.steady_states is not None:
            rows = np.atleast_2d(self.steady_states)
            if rows.shape[1:] != (len(self.genes),) or not np.isin(rows, (0, 1, MISSING)).all():
                raise InputError("Each steady state needs one value a gene: 0, 1 or -1 (unknown).")
            object.__setattr__(self, "steady_states", rows.astype(np.int8))

    @property
    def genes(self) -> tuple[str, ...]:
        return self.data.genes

    @property
    def implies_sync(self) -> bool:
        """Whether the options fix the update to `sync` at lag 1."""
        return self.noise == 0 or self.steps != (1, 1) or self.max_mismatches is not None

    def _check_rules(self) -> None:
        if self.k < 0:
            raise InputError(f"-k must be 0 or more, not {self.k}.")
        if min(self.k, len(self.genes)) > MAX_K:
            raise LimitError(f"-k is at most {MAX_K}. Most published rules have 1 to 5 regulators.")
        if self.rules not in get_args(RuleClass):
            raise InputError(f"--rules is any, unate or canalizing, not {self.rules!r}.")
        if self.max_mismatches is not None and self.max_mismatches < 0:
            raise InputError(f"--max-mismatches must be 0 or more, not {self.max_mismatches}.")
        if self.noise is not None and not 0 <= self.noise < 0.5:
            raise InputError(f"--noise is auto or a rate from 0 to below 0.5, not {self.noise}.")
        if self.only_prior and not self.prior.edges:
            raise InputError("--only-prior needs a prior. Give one with --prior FILE.")

    def _check_names(self) -> None:
        for name in self.regulators or ():
            self.data.index(name, "--regulators")
        regulators = set(self.genes if self.regulators is None else self.regulators)
        for edge in self.prior.edges:
            self.data.index(edge.source, "The prior")
            self.data.index(edge.target, "The prior")
            if edge.status == "required" and edge.source not in regulators:
                raise InputError(
                    f"The prior requires {edge.source} -> {edge.target}. Add {edge.source} to --regulators."
                )

    def _check_timing(self) -> None:
        if not 1 <= self.steps[0] <= self.steps[1]:
            raise InputError("--steps A..B needs 1 <= A <= B, as in --steps 1..3.")
        if self.steps[1] > MAX_STEPS:
            raise LimitError(f"--steps allows at most {MAX_STEPS} updates an interval.")
        if self.update not in get_args(Update):
            raise InputError(f"--update is auto, sync, async or graded, not {self.update!r}.")
        longest = max(len(series.states) for series in self.data.series)
        if self.lag is not None and not 1 <= self.lag < longest:
            raise InputError(f"--lag must lie between 1 and {longest - 1} for these series, not {self.lag}.")
        if self.implies_sync and (self.update not in ("auto", "sync") or self.lag not in (None, 1)):
            raise InputError(
                "--noise 0, --steps and --max-mismatches imply --update sync at lag 1. "
                "Leave out either them, or --update and --lag."
            )


def _properties(given: tuple[str, ...], option: str, known: tuple[str, ...]) -> tuple[str, ...]:
    names = (given,) if isinstance(given, str) else given
    for name in names:
        if name == "max-cycle=N" or re.sub(r"=[1-9]\d{0,8}$", "=N", name) not in known:
            raise InputError(f"{option} takes {', '.join(known)} (N is 1 or more), not {name!r}.")
    return tuple(dict.fromkeys(names))
