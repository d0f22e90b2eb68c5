"""satgrn infer"""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from satgrn.io import read_prior
from satgrn.io.models.graphs import Wiring
from satgrn.io.results import Json, edge_json, network_json
from satgrn.methods.infer import Inferred, Method, infer
from satgrn.saving import WIRING_FORMATS
from satgrn_cli.data_options import DataOptions
from satgrn_cli.output import OutputOptions
from satgrn_cli.run_options import RunOptions
from satgrn_cli.terminal import JsonFlag, note, print_json, print_table


def _option(text: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="The methods' parameters", **more)


@dataclass(frozen=True)
class MethodOptions:
    method: Annotated[Method, typer.Option(help="The published method to run.")]
    k: Annotated[
        int | None,
        _option(
            "Regulators a gene. Default: 3 for haider-pal, reveal and best-fit; 4 for lbf-mi.",
            "-k",
            metavar="N",
        ),
    ] = None
    prior: Annotated[Path | None, _option("haider-pal: the regulators that are known.", metavar="FILE")] = (
        None
    )
    draws: Annotated[int | None, _option("haider-pal: wirings to try. Default: 1,000.", metavar="N")] = None
    literal_constants: Annotated[
        bool,
        _option(
            "lbf-mi: let a constant gene copy another, as the paper's wording does.", "--literal-constants"
        ),
    ] = False
    gamma: Annotated[
        float | None, _option("mdl: the weight of the model's length. Default: 0.2.", metavar="X")
    ] = None
    table_bits: Annotated[
        int | None, _option("mdl: bits for a table's row. Default: log2 of the time points.", metavar="N")
    ] = None
    min_score: Annotated[
        float | None, _option("relnet, clr: keep the pairs that score this much.", metavar="X")
    ] = None
    top: Annotated[
        int | None, _option("relnet, clr: keep the N best pairs. Default: twice the genes.", metavar="N")
    ] = None
    same_time: Annotated[
        bool, _option("relnet, clr: compare genes at the same time, without direction.", "--same-time")
    ] = False

    @property
    def inputs(self) -> list[Path]:
        return [self.prior] if self.prior else []


def command(
    data: DataOptions,
    options: MethodOptions,
    saving: OutputOptions,
    time_limit: Annotated[
        float, typer.Option(metavar="SECONDS", help="Stop with the best answer so far.")
    ] = 60,
    seed: Annotated[int, typer.Option(metavar="N", help="Seeds haider-pal's draws.")] = 0,
    jobs: Annotated[int | None, typer.Option(metavar="N", help="Cores to use. Default: all.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Infer a network by a published method, as its authors describe it."""
    saving.check([*data.inputs, *options.inputs])
    series, search = data.load(), RunOptions(time_limit=time_limit, seed=seed, jobs=jobs)
    prior = read_prior(options.prior, series) if options.prior else None
    note(*(prior.notes if prior else ()))
    if data.threshold is not None and options.method in ("relnet", "clr"):
        note(f"--threshold only binarises the data. The threshold of {options.method} is --min-score.")
    parameters: dict[str, Any] = vars(options) | {"prior": prior}
    with search.settings() as settings:
        found = infer(series, **parameters, **settings)
    note(*found.notes)

    # A table of edges holds the method's own choice, which its rules may not use in full.
    network = found.network
    wiring = Wiring(
        series.genes, found.edges, {name: network.rule_text(at) for at, name in enumerate(series.genes)}
    )
    pages = {extension: partial(text, wiring) for extension, text in WIRING_FORMATS.items()}
    saving.save(network, data, options, search, prior=prior, extra=_json(found), pages=pages)
    if as_json:
        print_json(_json(found))
    else:
        _print(found, series.observations)


def _json(found: Inferred) -> Json:
    return {
        "method": found.method,
        "status": found.status,
        "genes": found.network.genes,
        "mismatches": found.mismatches,
        "network": network_json(found.network),
        "edges": list(map(edge_json, found.edges)),
        **found.details,
        "notes": found.notes,
    }


def _print(found: Inferred, observations: int) -> None:
    figures = [f"{found.mismatches:,} of {observations:,} values mismatched"]
    if "score" in found.details:
        figures.append(f"score {found.details['score']} of {found.details['max_score']}")
    if threshold := found.details.get("threshold"):
        figures.append(f"threshold {threshold:.6g}")
    standing = "optimal by its own criterion" if found.status == "optimal" else found.status
    print(f"{found.method} ({standing}): {', '.join(figures)}.\n")
    chosen = defaultdict(list)
    for edge in found.edges:
        chosen[edge.target].append(edge.source)
    print_table(
        ["gene", "regulators chosen", "rule"],
        (
            [name, ", ".join(chosen[name]) or "-", found.network.rule_text(at)]
            for at, name in enumerate(found.network.genes)
        ),
    )
