"""The attractors of a network, and the chance of each from a start."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeVar, Unpack

import numpy as np

from satgrn.dynamics.attractor_search import AttractorSearch
from satgrn.dynamics.basins import MAX_TABULATED, basins, coherency, states_of, successors
from satgrn.dynamics.orbits import orbit
from satgrn.dynamics.subcubes import Logic, Subcube
from satgrn.errors import InputError, StoppedError, check_choice, check_range
from satgrn.model import Dynamics, Network, States, state_text
from satgrn.model.states import PerturbationLike, StateLike, holding
from satgrn.model.tabular import Records, Tabular
from satgrn.result import Result, network_of
from satgrn.runtime.run import Run, Settings
from satgrn.text import amount, option

Method = Literal["auto", "table", "sat"]

Found = TypeVar("Found")

DEFAULT_LIMIT = 100_000
METHODS: dict[Dynamics, Literal["simulation", "symbolic", "sat"]] = {
    "sync": "simulation",
    "async": "symbolic",
    "permissive": "sat",
}


class _Pair(NamedTuple):
    states: tuple[str, ...]
    basin: int | None = None


class Attractor(_Pair):
    """`states` begin at the lowest, in order of update under `sync`. `basin` counts those that lead here.

    One that is too large to list has no `states`, but their number, `size`, and a `pattern` in which the
    genes that move are `?`. `chance` is that of a random walk from the start ending here.
    It unpacks as `states` and `basin`.
    """

    size: int | None = None
    pattern: str | None = None
    chance: float | None = None

    @property
    def outline(self) -> str:
        """The `pattern`, whatever the size."""
        return self.pattern or "".join(
            min(d) if min(d) == max(d) else "?" for d in zip(*self.states, strict=True)
        )

    def kind(self, dynamics: Dynamics) -> str:
        size = self.size or len(self.states)
        return (
            "fixed point"
            if size == 1
            else f"cycle of {size}"
            if dynamics == "sync"
            else f"{amount(size)} states"
        )

    def json(self) -> dict[str, object]:
        own = {"states": self.states, "size": self.size, "pattern": self.pattern, "chance": self.chance}
        return {**{k: v for k, v in own.items() if v is not None and v != ()}, "basin": self.basin}


@dataclass(frozen=True)
class Attractors(Tabular):
    """`complete` means that it is proved that there is no other.

    The table also gives the basins, the number of `states` that they share, and the `coherency`.
    """

    genes: tuple[str, ...]
    attractors: tuple[Attractor, ...]
    complete: bool
    method: Literal["table", "sat", "symbolic", "simulation"]
    states: int | None = None
    coherency: float | None = None
    notes: tuple[str, ...] = ()
    dynamics: Dynamics = "sync"
    start: str | None = None

    def _records(self) -> Records:
        return ("attractor", "chance" if self.start else "basin", *self.genes), (
            (
                number,
                each.chance if self.start else each.basin,
                *(None if d == "?" else int(d) for d in state),
            )
            for number, each in enumerate(self.attractors, 1)
            for state in each.states or (each.pattern or "",)
        )


def attractors(
    network: Network | Result,
    perturbation: PerturbationLike = None,
    *,
    limit: int | None = DEFAULT_LIMIT,
    fixed_points: bool = False,
    method: Method = "auto",
    dynamics: Dynamics = "sync",
    start: StateLike | None = None,
    **settings: Unpack[Settings],
) -> Attractors:
    """Find the attractors of a network, which are the sets of states that it never leaves.

    It gives at most `limit`: the largest basin first where all states are tabulated, and otherwise the
    smallest attractor first. With a `start`, it gives only those that it can reach, likeliest first.
    """
    network = network_of(network)
    run = Run.of(**settings)
    check_range("limit", limit, 1)
    check_choice("method", method, Method)
    held = network.held(perturbation)
    check_choice("dynamics", dynamics, Dynamics)
    if dynamics != "sync" or start is not None:
        if method != "auto":
            raise InputError(
                f"{option('method')} serves only synchronous searches of all states. Leave it out."
            )
        origin = None if start is None else holding(network.start(start), held)
        return _by_semantics(network, held, dynamics, origin, limit, fixed_points, run)
    if method == "table" or (method == "auto" and len(network.genes) - len(held) <= MAX_TABULATED):
        return _by_table(network, held, limit, fixed_points)
    return _by_sat(network.perturbed(perturbation), limit, fixed_points, run)


def _by_table(network: Network, held: Mapping[int, int], limit: int | None, fixed_points: bool) -> Attractors:
    table = successors(network, held)
    labels = basins(table)
    sizes = np.bincount(labels)
    lowest = np.flatnonzero(sizes)
    if fixed_points:
        lowest = lowest[table[lowest] == lowest]
    chosen = lowest[np.argsort(-sizes[lowest], kind="stable")][:limit].tolist()
    cycles = [orbit(table.item, first) for first in chosen]
    texts = map(state_text, states_of([state for each in cycles for state in each], len(network.genes), held))
    found = tuple(Attractor(tuple(next(texts) for _ in cycle), int(sizes[cycle[0]])) for cycle in cycles)
    complete = len(found) == len(lowest)
    note = (
        f"These {len(found):,} of {len(lowest):,} have the largest basins. Raise {option('limit')} for more."
    )
    notes = () if complete else (note,)
    return Attractors(network.genes, found, complete, "table", len(table), coherency(labels), notes)


def _by_sat(network: Network, limit: int | None, fixed_points: bool, run: Run) -> Attractors:
    listed, notes = _listed(AttractorSearch(network, fixed_points, run), limit, run)
    found = list(map(Attractor, listed))
    found.sort(key=lambda attractor: (len(attractor.states), attractor.states))
    return Attractors(network.genes, tuple(found), not notes, "sat", notes=notes)


def _by_semantics(
    network: Network,
    held: Mapping[int, int],
    dynamics: Dynamics,
    start: States | None,
    limit: int | None,
    fixed_points: bool,
    run: Run,
) -> Attractors:
    from satgrn.dynamics.fates import chances, checked
    from satgrn.dynamics.updating import SEMANTICS

    if start is not None and start.ndim > 1:
        raise InputError("A start is one state.")
    logic, origin = Logic(network).holding(held), None if start is None else Subcube.of(start).ones
    moves, genes = SEMANTICS[dynamics](logic, run if start is None else run.share(0.7)), len(network.genes)
    search = moves.fixed_points(origin) if fixed_points else moves.attractors(origin)
    traps, notes = _listed(search, limit, moves.run)
    shares = (
        [None] * len(traps)
        if origin is None
        else chances(moves, origin, traps, not (notes or fixed_points), run)
    )
    found = []
    for trap, chance in zip(checked(moves, traps), shares, strict=True):
        texts = [f"{state:0{genes}b}"[::-1] for state in trap.states or ()]
        lowest = texts.index(min(texts)) if texts else 0
        states = (*texts[lowest:], *texts[:lowest]) if dynamics == "sync" else tuple(sorted(texts))
        size, outline = (None, None) if states else (trap.size, state_text(trap.cube.pattern(genes)))
        found.append(each := Attractor(states))
        each.size, each.pattern, each.chance = size, outline, chance
    found.sort(
        key=lambda each: (-(each.chance or 0), each.size or len(each.states), each.states, each.pattern)
    )
    method = METHODS[dynamics]
    text = None if start is None else state_text(start)
    return Attractors(
        network.genes, tuple(found), not notes, method, notes=notes, dynamics=dynamics, start=text
    )


def _listed(search: Iterable[Found], limit: int | None, run: Run) -> tuple[list[Found], tuple[str, ...]]:
    """As many as the limit and the time allow, and a note if there may be more."""
    found: list[Found] = []
    try:
        for each in search:
            if len(found) == limit:
                hold = option("perturbation", flag="--perturb")
                return found, (
                    f"There are more than {limit:,}. Raise {option('limit')}, or hold inputs with {hold}.",
                )
            found.append(each)
            run.report("Attractors found", len(found))
    except StoppedError as error:
        if not found:
            run.check()
        cause = "The search was stopped" if run.expired() else str(error)
        quicker = f"{option('fixed_points', True)}, or {option('dynamics', 'permissive')},"
        return found, (f"{cause}, so there may be more. {quicker} is a quicker search.",)
    return found, ()
