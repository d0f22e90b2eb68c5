"""What a Python caller may give in place of a value: whatever the command line takes for it."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from satgrn import io
from satgrn.errors import InputError
from satgrn.io.files import PathLike
from satgrn.io.gene_lists import Names
from satgrn.io.names import GeneMatcher
from satgrn.io.table import TableSource
from satgrn.model import MISSING, Dataset, NamedStates, Network, Prior, Sketch, States
from satgrn.model.multivalued import as_boolean, ladders
from satgrn.model.states import StateLike, pattern, perturbation_of
from satgrn.text import option, some

ModelLike = Sketch | Network | list[Network] | tuple[Network, ...] | PathLike | None
PriorLike = Prior | Network | TableSource | None
StatesLike = NamedStates | TableSource | StateLike | Iterable[StateLike] | ArrayLike | None
NamedStatesLike = NamedStates | TableSource | Mapping[str, StateLike] | None


def as_prior(given: PriorLike, data: Dataset, unmeasured: bool = False) -> Prior:
    if given is None or isinstance(given, Prior):
        return given or Prior()
    return io.read_prior(given, data, unmeasured=unmeasured)


def genes_of(prior: Prior | Network | TableSource, **columns: Any) -> Dataset:
    """Where only statements are given, a prior names the genes."""
    known = prior if isinstance(prior, Prior | Network) else io.read_prior(prior, None, **columns)
    return Dataset(tuple(dict.fromkeys(gene for edge in known.edges for gene in edge[:2])), ())


def as_regulators(given: Names | None, data: Dataset) -> tuple[str, ...] | None:
    """A condition is no gene, so no list of genes leaves it out."""
    if isinstance(given, str | os.PathLike):
        given = io.read_gene_list(given, data.genes, option("regulators"), wider=True).genes
    return None if given is None else tuple(dict.fromkeys([*given, *data.conditions]))


def as_washout(given: str | float, data: Dataset) -> str:
    """Return auto, none, or a sample's time as the data write it."""
    if given in ("auto", "none"):
        return str(given)
    later = [series.times[1 : (~series.steady).sum()] for series in data.series]
    times = list(dict.fromkeys(time for own in later for time in own))
    for time in times:
        if _time_key(time) == _time_key(str(given)):
            return time
    choices = f" Those after the start are {some(times, 12)}." if times else " The data have no time course."
    raise InputError(
        f"{option('washout')} is auto, none, or the time of the last sample under the treatment, not "
        f"{given!r}.{choices}"
    )


def _time_key(time: str) -> str | float:
    try:
        return float(time)
    except ValueError:
        return time.replace(" ", "").casefold()


def as_named_states(
    given: NamedStatesLike, data: Dataset | None, modelled: Sequence[str] = ()
) -> NamedStates | None:
    """A table, or a state for each name. Without data, those give their genes by name."""
    if given is None or isinstance(given, NamedStates):
        return given
    if not isinstance(given, Mapping):
        return io.read_states(given, data, modelled)
    by_name = (perturbation_of(each, "A state") for each in given.values() if _is_by_name(each))  # type: ignore[arg-type]
    named = (as_boolean(each, modelled, "A state") for each in by_name)
    genes = tuple(dict.fromkeys([*(data.genes if data else ()), *(gene for each in named for gene in each)]))
    if not genes:
        raise InputError('Without data, a state names its genes, as in {"stem": "A=1,B=0"}.')
    rows = [pattern(state, genes, f"The state {name!r}") for name, state in given.items()]
    return NamedStates(genes, tuple(given), np.reshape(rows, (len(given), len(genes))))


def with_other_states(states: NamedStates | None, data: Dataset, model: Sketch | None) -> NamedStates | None:
    """Add the clusters, and the model's stored states. Each gives way to an earlier one of the same name."""
    stored = as_named_states(model.stored.states, data) if model and model.stored.states else None
    tables = [io.over(each, data, option("states")) for each in (states, data.clusters, stored) if each]
    if len(tables) < 2:
        return next(iter(tables), None)
    rows: dict[str, States] = {}
    for table in tables:
        rows |= {name: table[name] for name in table.names if name not in rows}
    return NamedStates(data.genes, tuple(rows), np.array([*rows.values()]), tables[0].notes)


def _is_by_name(state: object) -> bool:
    return isinstance(state, Mapping) or (isinstance(state, str) and "=" in state)


def as_steady_table(given: StatesLike, data: Dataset | None, modelled: Sequence[str]) -> StatesLike:
    """A table is read, and anything else left for `as_steady_states`."""
    written = (
        isinstance(given, str) and not os.path.exists(given) and ("=" in given or not given.strip("01?"))
    )
    if not written and (isinstance(given, str | os.PathLike) or hasattr(given, "to_csv")):
        return io.read_steady_table(given, data, modelled)  # type: ignore[arg-type]
    return given


def as_steady_states(given: StatesLike, data: Dataset) -> States | None:
    """A table that has been read, one state, or several. A gene that a state does not name is unknown."""
    if given is None:
        return None
    if isinstance(given, NamedStates):
        return io.over(given, data, option("steady_states")).values
    listed: Any = [given] if isinstance(given, str | Mapping) else given
    if isinstance(listed, list | tuple) and any(isinstance(each, str | Mapping) for each in listed):
        listed = [pattern(each, data.genes, "A steady state") for each in listed]
    rows = np.atleast_2d(listed)
    if rows.shape[1:] != (len(data.genes),) or not np.isin(rows, (0, 1, MISSING)).all():
        raise InputError("Each steady state needs one value a gene: 0, 1 or -1 (unknown).")
    return rows.astype(np.int8)


def as_steps(given: tuple[int, int] | int | str) -> tuple[int, int]:
    if isinstance(given, tuple | list) and len(given) == 2:
        return given[0], given[1]
    found = re.fullmatch(r"(\d{1,9})(?:\.\.(\d{1,9}))?", str(given))
    if not found:
        example = option("steps", (1, 3), flag="--steps 1..3")
        raise InputError(f"{option('steps')} takes a number or a range, as in {example}, not {given!r}.")
    return int(found[1]), int(found[2] or found[1])


def as_noise(given: float | str | None) -> float | None:
    """None is auto."""
    try:
        return None if given is None or given == "auto" else float(given)
    except ValueError:
        raise InputError(f"{option('noise')} is auto or a rate such as 0.05, not {given!r}.") from None


def as_model(given: ModelLike) -> Sketch | None:
    if given is None or isinstance(given, Sketch):
        return given
    if isinstance(given, list | tuple):
        return Sketch.of_all(given)
    return Sketch.of(given) if isinstance(given, Network) else io.read_sketch(given)


def as_changing(given: Names | None, model: Sketch | None, keyword: str = "change") -> tuple[str, ...] | None:
    """Genes of the model, in the data's spelling or the model's own."""
    if given is None or given == ():
        return None if given is None else ()
    if model is None:
        raise InputError(f"{option(keyword)} names rules of a model. Give one with {option('model')}.")
    if model.networks:
        raise InputError(f"{option(keyword)} names rules of one model, and this is a set of networks.")
    spellings = {name: model.genes[g] for g, name in model.source.identifiers.items()} if model.source else {}
    spellings |= {name: name for name in model.genes}
    several = ladders(model.genes)
    names = io.read_gene_list(given, [*dict.fromkeys([*spellings, *several])], option(keyword)).genes
    return tuple(dict.fromkeys(step for name in names for step in several.get(name) or [spellings[name]]))


def with_all_genes(
    data: Dataset | None, model: Sketch | None, *tables: object
) -> tuple[Dataset, Sketch | None]:
    """The data, with the genes that only the model has; and the model, over the same genes."""
    data = data or _without_series(*tables, model=model)
    if model is None:
        return data, None
    from satgrn.io.models.matching import matched

    return matched(model, data)


def _without_series(*tables: object, model: Sketch | None) -> Dataset:
    """Just the genes of those that are tables of states; or else the model's."""
    spellings: dict[str, str] = {}
    for table in (each for each in tables if isinstance(each, NamedStates)):
        known = GeneMatcher(spellings)
        spellings |= {gene: gene for gene in table.genes if not known.find(gene)}
    if model and not spellings:
        return Dataset(model.genes, ())
    if not spellings:
        raise InputError(
            f"There are no data. Give series, a table of states with {option('states')} or "
            f"{option('steady_states')}, or a {option('model')}."
        )
    return Dataset(tuple(spellings), ())


def with_unmeasured(data: Dataset, prior: Prior) -> Dataset:
    named = (gene for edge in prior.edges for gene in edge[:2])
    lacking = tuple(dict.fromkeys(gene for gene in named if gene not in data.positions))
    levels = any(series.levels is not None for series in data.series)
    return data.with_unmeasured(lacking) if lacking or levels else data
