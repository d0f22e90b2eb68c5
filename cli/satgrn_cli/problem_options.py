"""The options that say which networks are allowed, and which are better."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from satgrn import io
from satgrn.io.prior.meanings import Meaning
from satgrn.model import Dataset, Prior, States
from satgrn.problem import PROPERTIES, Problem, RuleClass, Update
from satgrn.text import counted, option
from satgrn_cli.data_options import list_file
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
class ProblemOptions:
    k: Annotated[int, _hard("The most regulators that a gene may have.", "-k", metavar="N")] = 3
    rules: Annotated[RuleClass, _hard("The class of rules; canalizing is nested canalizing.")] = "any"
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
    steady_states: Annotated[
        Path | None, _hard("States that must be fixed points, one a row.", metavar="FILE")
    ] = None
    require: Annotated[
        list[str] | None, _hard(f"One of {', '.join(PROPERTIES)}. Repeatable.", metavar="PROPERTY")
    ] = None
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
    update: Annotated[Update, _soft("How a sample follows from earlier ones.")] = "auto"
    lag: Annotated[int | None, _soft("How many time points a regulator takes to act.", metavar="N")] = None

    @property
    def inputs(self) -> list[Path]:
        """Every file that is read."""
        return [*filter(None, [self.prior, self.steady_states]), *list_file(self.regulators)]

    def problem(self, data: Dataset) -> Problem:
        """Read the files that the options name, and say how."""
        return Problem(
            data,
            k=self.k,
            rules=self.rules,
            steps=self.steps,
            noise=self.noise,
            prior=self._prior(data),
            only_prior=self.only_prior,
            regulators=self._regulators(data),
            steady_states=self._steady_states(data),
            require=tuple(self.require or ()),
            prefer=tuple(self.prefer or ()),
            max_mismatches=self.max_mismatches,
            update=self.update,
            lag=self.lag,
        )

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
        )
        note(*prior.notes)
        return prior

    def _regulators(self, data: Dataset) -> tuple[str, ...] | None:
        if self.regulators is None:
            return None
        listed = io.read_gene_list(self.regulators, data.genes, "--regulators", wider=True)
        note(*listed.notes)
        return listed.genes

    def _steady_states(self, data: Dataset) -> States | None:
        if self.steady_states is None:
            return None
        states = io.read_steady_states(self.steady_states, data)
        note(
            f"Read {self.steady_states}: {counted(len(states), 'steady state')}, "
            f"{counted(int((states < 0).sum()), 'empty cell')}."
        )
        return states
