"""The options that say how a search runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Any

import typer

from satgrn.runtime.run import Settings, Solver
from satgrn_cli.terminal import interrupted, verbose, watching


def _option(text: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="Search", **more)


@dataclass(frozen=True)
class RunOptions:
    solver: Annotated[
        Solver, _option("auto takes the fastest valid way; sat and cp-sat force a solver.", metavar="NAME")
    ] = "auto"
    time_limit: Annotated[
        float | None,
        _option(
            "Stop with the best answer so far. By default, searches and proofs get 60 s, and estimates "
            "and enumerate run to their end.",
            metavar="SECONDS",
        ),
    ] = None
    seed: Annotated[int, _option("The same input and seed give the same output.", metavar="N")] = 0
    jobs: Annotated[int | None, _option("Cores to use. Default: all.", metavar="N")] = None
    scheduler: Annotated[
        str | None, _option("Spread the work over this dask cluster.", metavar="ADDRESS")
    ] = None
    verbose: Annotated[bool, _option("Also print the costs, and which model was chosen.", "--verbose")] = (
        False
    )

    @contextmanager
    def settings(self) -> Iterator[Settings]:
        """Give the keyword arguments for a search, with progress and Ctrl-C wired to the terminal."""
        if self.verbose:
            verbose.set()
        with watching() as progress:
            settings = Settings(
                solver=self.solver,
                seed=self.seed,
                jobs=self.jobs,
                scheduler=self.scheduler,
                progress=progress,
                stop=interrupted,
            )
            if self.time_limit is not None:
                settings["time_limit"] = self.time_limit
            yield settings
