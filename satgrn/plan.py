"""Chooses the model that suits the data and the options, and names the options that it does not use."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from satgrn.consistent.given_set import Given
from satgrn.consistent.uniform import Uniform
from satgrn.constraints.system import Constraints
from satgrn.distribution import NetworkDistribution
from satgrn.errors import InputError
from satgrn.likelihood.binary.exact import is_small
from satgrn.likelihood.binary.timeline import measured_levels
from satgrn.likelihood.fitted import Likelihood
from satgrn.model import Dataset
from satgrn.model.sketch import NOT_ONE_MODEL
from satgrn.posterior.distribution import FEWEST_TRANSITIONS, Posterior
from satgrn.posterior.model_selection import likeliest_lag, steps_between_states
from satgrn.posterior.states import StatePosterior
from satgrn.problem import Problem, Update
from satgrn.runtime.run import Run
from satgrn.text import option

Model = Literal["given", "consistent", "states", "binary", "levels", "cells"]
Question = Literal["best", "revision", "draws", "dynamics", "consistent"]
"""What is asked for: the best network, a revised model, draws of networks, what those do under the stated
dynamics, or the consistent networks whatever the noise."""

ROUGH_EFFORT = 0.25
"""The share of the usual work that serves for a mean over many predictions. No edge need converge."""


@dataclass(frozen=True)
class Plan:
    """How a question on a problem is answered.

    | `model` | when |
    |---|---|
    | given | The model is a set of networks |
    | consistent | The noise is 0, the question is about the consistent networks, or a model is alone |
    | states | There are states, and no transitions |
    | cells | There are cells along a pseudotime, and no option asks for binary steps |
    | levels | Measured levels drift, or there are only steady samples of them |
    | binary | Any other series |
    """

    problem: Problem
    question: Question
    model: Model
    update: Update
    """The update that the model is fitted under."""
    few: bool
    """Whether the transitions are too few to say anything of the noise or the update."""

    @classmethod
    def of(cls, problem: Problem, question: Question = "best") -> "Plan":
        data = problem.data
        if problem.given_networks and question in ("best", "revision"):
            raise InputError(NOT_ONE_MODEL)
        if problem.given_networks and question != "consistent":
            return cls(problem, question, "given", "sync", few=False)
        one_network = problem.only_a_model and question in ("draws", "dynamics")
        if problem.noise == 0 or question == "consistent" or one_network:
            return cls(problem, question, "consistent", "sync", few=False)
        transitions = len(data.transitions.before)
        few = 0 < transitions < FEWEST_TRANSITIONS and (problem.implies_sync or _only_states(problem))
        update = "sync" if problem.implies_sync else problem.update
        if few and question != "revision" and (problem.noise is None or update == "auto"):
            update = "sync"
        model: Model = "binary"
        if not transitions and not _rests_are_levels(problem):
            model = "states"
        elif _reads_cells(problem):
            model = "cells"
        elif _is_graded(data, update):
            model = "levels"
        return cls(problem, question, model, update, few)

    @property
    def rests_are_levels(self) -> bool:
        """Whether the model reads steady samples as levels, so that they make no statements."""
        return self.model != "consistent" and _rests_are_levels(self.problem)

    def distribution(self, constraints: Constraints, rough: bool = False) -> NetworkDistribution:
        """Make the distribution over networks. It is fitted when first asked, and briefly if `rough`."""
        if self.model == "given":
            noisy = self.problem.data.series and not self.problem.implies_sync
            return Given(constraints.without_samples() if self.rests_are_levels else constraints, bool(noisy))
        if self.model == "consistent":
            return Uniform(constraints)
        if self.model == "states":
            return StatePosterior(constraints)
        problem = self.problem
        if self.rests_are_levels:
            constraints = constraints.without_samples()
        timed = constraints.but(lag=problem.lag or 1) if self.few else constraints
        single_steps = self.update == "sync" and problem.lag in (None, 1) and problem.steps == (1, 1)
        return Posterior(
            constraints,
            lambda: self.likelihood(timed, ROUGH_EFFORT if rough else 1, patient=not rough),
            few=self.few,
            summed=self.few and single_steps and is_small(constraints.spaces),
            only_states=_only_states(problem),
        )

    def likelihood(self, constraints: Constraints, effort: float = 1, patient: bool = True) -> Likelihood:
        """Make the model of series or cells. Its chains do this share of their usual work."""
        if self.model == "cells":
            from satgrn.likelihood.cells import model as cells

            return cells.CellModel(constraints, cells.PARAMS.scaled(effort))
        if self.model != "binary":
            from satgrn.likelihood.levels import model as levels

            return levels.LevelModel(constraints, levels.PARAMS.scaled(effort))
        from satgrn.likelihood.binary import model as binary

        problem = constraints.problem
        lag = problem.lag or (1 if problem.implies_sync else likeliest_lag(problem.data))
        params = replace(binary.PARAMS.scaled(effort), patient=patient)
        return binary.BinaryModel(constraints, self.update, lag, params)

    @property
    def revision(self) -> Literal["smallest", "measured", "solver", "perfect", "chains"]:
        """Say how a model is revised.

        By the `smallest` changes; by chains on the `measured` genes alone; by a `solver` that weighs
        mismatches; by `chains`; or by those only if no `perfect` fit is found first.
        """
        problem = self.problem
        data = problem.data
        if self.model == "consistent":
            return "smallest"
        if data.measured and not problem.implies_sync and _is_graded(data.measured, problem.update):
            return "measured"
        levels = _reads_cells(problem) or (measured_levels(data) is not None and not problem.implies_sync)
        few = len(data.transitions.before) < FEWEST_TRANSITIONS and not (levels and data.series)
        if few or problem.max_mismatches is not None:
            return "solver"
        single_steps = problem.update in ("auto", "sync") and problem.lag in (None, 1)
        return "perfect" if single_steps and not levels and problem.noise is None else "chains"

    def unused(self, run: Run) -> tuple[str, ...]:
        """Return a note for each option that was given, and that this answer does not use."""
        reasons = dict([*self._unused_timing(), *self._unused_others(run)])
        notes = [f"{option(name)} is not used: {reason}." for name, reason in reasons.items()]
        problem = self.problem
        if problem.dynamics and self.question != "dynamics" and not _has_demands_on_dynamics(problem):
            notes.append(
                f"{option('dynamics')} is not used in the fit: there is no statement or demand on attractors "
                "for it to govern. It only says how networks are run afterwards, in a prediction or a "
                f"report. How series are fitted is set by {option('update')}."
            )
        return tuple(notes)

    def _unused_timing(self) -> Iterator[tuple[str, str]]:
        """Yield the options on how one time point leads to the next. A later reason replaces an earlier."""
        problem = self.problem
        other_update = problem.update not in ("auto", "sync")
        other_lag = problem.lag not in (None, 1)
        single_steps = None
        if self.model == "consistent":
            single_steps = "consistent networks are judged under sync at lag 1"
        elif self.question == "revision" and self.revision == "solver":
            single_steps = f"fewer than {FEWEST_TRANSITIONS} transitions are revised under sync at lag 1"
        if single_steps and other_update:
            yield "update", single_steps
        if single_steps and other_lag:
            yield "lag", single_steps
        if not single_steps and other_update and self.update == "sync":
            reason = f"fewer than {FEWEST_TRANSITIONS} transitions are fitted under sync"
            yield "update", f"{reason}, unless {option('noise')} gives a rate"
        if self.model == "cells" and problem.lag is not None:
            yield "lag", "it counts time points, and single cells have none"
        if len(problem.data.transitions.before):
            return
        timeless = "the data have no transitions from one time point to the next"
        if problem.steps != (1, 1):
            yield "steps", timeless
        if problem.update != "auto" and (problem.update, self.model) != ("graded", "levels"):
            yield "update", timeless
        if problem.lag is not None:
            yield "lag", timeless

    def _unused_others(self, run: Run) -> Iterator[tuple[str, str]]:
        problem = self.problem
        if problem.noise and self.model == "consistent":
            yield "noise", "consistent networks have the fewest mismatches, whatever the noise"
        if problem.noise and self.model in ("levels", "cells"):
            yield "noise", f"it is a share of wrong binary readings, and the noise of {self.model} is learnt"
        if problem.ignore and self.model == "cells":
            yield "ignore", "it names transitions, and the cells themselves are read"
        if problem.prefer and self.question not in ("best", "revision"):
            yield "prefer", f"it only picks the best network. To bind all of them, use {option('require')}"
        revises_levels = self.question == "revision" and self.revision == "measured"
        if problem.washout != "auto" and self.model != "levels" and not revises_levels:
            yield "washout", "only the model of levels has treatments that end"
        if run.scheduler and self.model == "states":
            yield "scheduler", "the chains over states run on this machine"
        if run.scheduler and self.model == "levels":
            yield "scheduler", "the rules of levels are summed on this machine"
        sampled = self.model in ("binary", "levels", "cells") and self.question in ("draws", "dynamics")
        if run.solver != "auto" and sampled:
            yield "solver", "these networks are drawn at random, and a solver serves only for proofs"


def _has_demands_on_dynamics(problem: Problem) -> bool:
    demands = [each for each in (*problem.require, *problem.prefer) if each != "steady-end"]
    return bool(demands or problem.sample_statements)


def _reads_cells(problem: Problem) -> bool:
    """Return whether the cells themselves are read, and not the series that sum them up."""
    return bool(problem.data.cells) and problem.update == "auto" and not problem.implies_sync


def _only_states(problem: Problem) -> bool:
    """Return whether the data are just binary states, so that the mismatches tell all."""
    if _reads_cells(problem) or measured_levels(problem.data) is not None:
        return False
    return bool(problem.sample_statements) or not problem.data.has_steady


def _rests_are_levels(problem: Problem) -> bool:
    """Return whether there are steady samples, and they are read as levels."""
    data = problem.data
    return data.has_steady and not problem.implies_sync and _is_graded(data, problem.update)


def _is_graded(data: Dataset, update: Update) -> bool:
    """Return whether more is read than binary states: levels that drift, or the cells themselves."""
    if update == "graded" or (data.cells and update == "auto"):
        return True
    if measured_levels(data) is None:
        return False
    return not len(data.transitions.before) or (update == "auto" and not steps_between_states(data))
