"""The options that say which networks are allowed, and which are better."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from satgrn import io
from satgrn.errors import InputError
from satgrn.io.given import genes_of, with_all_genes, with_unmeasured
from satgrn.io.prior.meanings import Meaning
from satgrn.model import Dataset, NamedStates, Prior
from satgrn.model.statements import FORMS, Dynamics, Statement
from satgrn.problem import PROPERTIES, Problem, RuleClass, Update
from satgrn.text import counted, option, some
from satgrn_cli.data_options import DataOptions, list_file
from satgrn_cli.terminal import note


def _hard(text: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="Constraints and prior knowledge", **more)


def _soft(text: str, **more: Any) -> Any:
    return typer.Option(
        help=text,
        rich_help_panel="Noise and timing (only --steps changes which networks are consistent)",
        **more,
    )


@dataclass(frozen=True)
class StateOptions:
    steady_states: Annotated[
        Path | None, _hard("States that must be fixed points, one a row.", metavar="FILE")
    ] = None
    states: Annotated[
        Path | None,
        _hard("A table of named states, such as cell types. DATA is then optional.", metavar="FILE"),
    ] = None
    require: Annotated[
        list[str] | None,
        _hard(f"One of {', '.join(PROPERTIES)}; or a statement: {FORMS}. Repeatable.", metavar="PROPERTY"),
    ] = None
    behaviour: Annotated[
        Path | None,
        _hard("What those states do, a line each, as in `steady Red` or `Stem -> Red`.", metavar="FILE"),
    ] = None
    mutants: Annotated[
        Path | None,
        _hard(
            "A table with the columns perturbation and phenotype, and perhaps start and claim.",
            metavar="FILE",
        ),
    ] = None
    dynamics: Annotated[
        Dynamics | None,
        _hard(
            "How a network moves: sync, async or permissive. Default: permissive with statements, else those "
            "that fit noisy data best, else sync.",
            metavar="NAME",
            show_default=False,
        ),
    ] = None

    @property
    def inputs(self) -> list[Path]:
        """Every file that is read."""
        return [*filter(None, (self.steady_states, self.states, self.behaviour, self.mutants))]

    def tables(
        self, data: Dataset | None, modelled: Sequence[str]
    ) -> tuple[NamedStates | None, NamedStates | None]:
        """Read the named states and the steady ones, and say how. A model has the `modelled` genes."""
        states = io.read_states(self.states, data, modelled) if self.states else None
        steady = io.read_steady_table(self.steady_states, data, modelled) if self.steady_states else None
        note(*(line for table in (states, steady) if table for line in table.notes))
        return states, steady


@dataclass(frozen=True)
class ProblemOptions(StateOptions):
    model: Annotated[
        Path | None, _hard("Keep this model's rules. DATA is then optional.", metavar="FILE")
    ] = None
    change: Annotated[
        str | None, _hard("The model's genes whose rules may change: A,B,C or a file.", metavar="LIST")
    ] = None
    k: Annotated[int, _hard("The most regulators that a gene may have.", "-k", metavar="N")] = 3
    rules: Annotated[
        RuleClass,
        _hard(
            "any; unate, where each regulator has one sign; or canalizing, for nested canalizing rules.",
            metavar="CLASS",
        ),
    ] = "any"
    prior: Annotated[
        Path | None, _hard("Likely, required and forbidden edges: an edge list or a model.", metavar="FILE")
    ] = None
    prior_column: Annotated[
        Meaning | None, _hard("What the prior's numbers mean, if they do not show it.")
    ] = None
    prior_source: Annotated[
        str | None, _hard("The prior's column of regulators; in a matrix, rows or columns.", metavar="NAME")
    ] = None
    prior_target: Annotated[str | None, _hard("The prior's column of targets.", metavar="NAME")] = None
    only_prior: Annotated[bool, _hard("Allow only the prior's edges, with their signs.", "--only-prior")] = (
        False
    )
    regulators: Annotated[
        str | None, _hard("Only these genes may regulate: A,B,C or a file of names.", metavar="LIST")
    ] = None
    unmeasured: Annotated[
        bool, _hard("Add the prior's genes that the data lack, as unknown.", "--unmeasured")
    ] = False
    prefer: Annotated[
        list[str] | None,
        _hard(
            "Meet a --require property, or coherent, in solve if the data allow it. Repeatable.",
            metavar="PROPERTY",
        ),
    ] = None
    max_mismatches: Annotated[
        int | None, _hard("Allow at most N mismatches; 0 demands every observation.", metavar="N")
    ] = None
    noise: Annotated[
        str, _soft("The share of wrong readings. 0 puts the fewest mismatches first.", metavar="auto|RATE")
    ] = "auto"
    steps: Annotated[str, _soft("The updates that an interval may take, as in 1..3.", metavar="A..B")] = "1"
    update: Annotated[
        Update, _soft("How a sample follows from earlier ones: auto, sync, async or graded.", metavar="MODEL")
    ] = "auto"
    lag: Annotated[int | None, _soft("How many time points a regulator takes to act.", metavar="N")] = None
    washout: Annotated[
        str, _soft("For levels: the time at which a treatment of all series ended.", metavar="auto|none|TIME")
    ] = "auto"

    @property
    def inputs(self) -> list[Path]:
        files = filter(None, (self.model, self.prior))
        return [*files, *super().inputs, *list_file(self.regulators), *list_file(self.change)]

    def problem(self, series: DataOptions) -> Problem:
        """Read the files that the options name, and say how."""
        model = io.read_sketch(self.model) if self.model else None
        modelled = model.genes if model else ()
        data = series.given(modelled)
        states, steady = self.tables(data, modelled)
        if (
            self.prior
            and (self.require or self.behaviour or self.mutants)
            and not (data or model or states or steady)
        ):
            data = genes_of(
                self.prior,
                column=self.prior_column,
                source_column=self.prior_source,
                target_column=self.prior_target,
            )
        data, model = with_all_genes(data, model, states, steady)
        note(*model.notes if model else ())
        prior = self._prior(data)
        whole = with_unmeasured(data, prior) if self.unmeasured else data
        if added := whole.genes[len(data.genes) :]:
            note(f"Added {counted(len(added), 'unmeasured gene')}: {some(added)}.")
        problem = Problem(
            whole,
            k=self.k,
            rules=self.rules,
            steps=self.steps,
            noise=self.noise,
            prior=prior,
            only_prior=self.only_prior,
            regulators=self._regulators(whole),
            steady_states=steady,
            require=tuple(self.require or ()),
            prefer=tuple(self.prefer or ()),
            max_mismatches=self.max_mismatches,
            update=self.update,
            lag=self.lag,
            states=states,
            behaviour=self.behaviour,
            dynamics=self.dynamics,
            unmeasured=self.unmeasured,
            model=model,
            change=self.change,
            washout=self.washout,
            mutants=self.mutants,
        )
        _check_states_are_used(problem)
        return problem

    def _prior(self, data: Dataset) -> Prior:
        if self.prior is None:
            unused = [
                name for name in ("prior_column", "prior_source", "prior_target") if getattr(self, name)
            ]
            note(*(f"{option(name)} changed nothing: there is no --prior." for name in unused))
            return Prior()
        prior = io.read_prior(
            self.prior,
            data,
            column=self.prior_column,
            source_column=self.prior_source,
            target_column=self.prior_target,
            unmeasured=self.unmeasured,
        )
        note(*prior.notes)
        return prior

    def _regulators(self, data: Dataset) -> tuple[str, ...] | None:
        if self.regulators is None:
            return None
        listed = io.read_gene_list(self.regulators, data.genes, "--regulators", wider=True)
        note(*listed.notes)
        return listed.genes


def _check_states_are_used(problem: Problem) -> None:
    stated = (each for each in (*problem.require, *problem.prefer) if isinstance(each, Statement))
    if not problem.states or (used := {name for each in stated for name in each.names}) >= {
        *problem.states.names
    }:
        return
    if problem.model and not used:  # They may serve as starts, targets and names of attractors.
        return
    if not (used or problem.data.series or problem.steady_states is not None):
        raise InputError(
            "Nothing is said of the states. Add statements, as in "
            f'--require "steady {problem.states.names[0]}", or a file of them with --behaviour.'
        )
    used |= {*problem.data.clusters.names} if problem.data.clusters else set()
    used |= {*problem.model.stored.states} if problem.model else set()
    if idle := [name for name in problem.states.names if name not in used]:
        note(f"These states are in no statement, and so constrain nothing: {some(idle)}.")
