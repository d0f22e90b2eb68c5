"""Many networks under many experiments at once. An experiment is one bit, or lane, of a word."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple, Self, cast

import numpy as np
from numpy.typing import NDArray

from satgrn.dynamics.diagrams import Diagram, Forest, diagram_of
from satgrn.model import MISSING, AnyRule, Flags, Floats, Ints, Network, Rule, States
from satgrn.runtime.bits import ALL, Words, pack, unpack
from satgrn.runtime.run import Run
from satgrn.summary import probability

Trials = NDArray[np.int8]
"""Experiment x gene: the start value, plus HELD where the gene is held at it."""
Round = tuple[Words, Words, Words, Words]
"""The state after some steps, the genes that were on and off on the way, and the lanes that still move."""

HELD = 2
LANES = 64
WORDS_AT_ONCE = 1 << 13
"""Arrays of this size stay in the processor's cache."""
COMPILED_FROM = 1 << 23
"""Words x steps in a round. For less work, numpy is done before compiled code has loaded."""
COMPILED_AT_ONCE = 1 << 23
"""Between so many words x steps, a run can be stopped."""
FOLLOWING = "Following the networks"
FIRST_STRIDE = 4
LONGEST_CYCLE = 1 << 10
USUAL_STEPS = 8
"""The updates that budgets of work assume. A network with few feedback loops settles within them."""
PILOT_NETWORKS = 16
"""Enough to tell ordered networks from chaotic ones."""
NARROW = 4


class Rules(NamedTuple):
    """Rules padded to one width. `tables` is row x rule, with all of a word's bits set for a 1."""

    regulators: Ints
    tables: Words

    def outputs(self, state: Words) -> Words:
        """Each rule's output, from words with the genes on the last axis."""
        return _select(self.tables, [state.take(sources, axis=-1) for sources in self.regulators])

    def take(self, which: Ints | slice) -> "Rules":
        return Rules(self.regulators[:, which].copy(), self.tables[:, which].copy())


class Fates(NamedTuple):
    """Experiment x network x gene: whether it is ever on, and ever off, in the attractor reached.

    Where `settled` (experiment x network) is false, they describe only the last steps followed.
    """

    on: Flags
    off: Flags
    settled: Flags


class Ends(NamedTuple):
    """The same in words: word x network x gene, and word x network for the lanes that are `unsettled`."""

    on: Words
    off: Words
    unsettled: Words


class Surprises(NamedTuple):
    """Under any of the `untried` holds (value x gene), each network also holds some genes at its `values`."""

    values: States
    untried: Flags


class Ensemble:
    """Networks of equal weight. `rules[choices[network, gene]]` is a rule; `spans` has each gene's.

    They are `worth` so many independent draws. A step has `ticks`, in each of which genes may be updated.
    A wide rule that all networks share is kept `apart`, so that the others need not be padded to its width.
    """

    ticks = 1
    surprises: Surprises | None = None
    fillings: States | None = None
    """Network x gene: a network's own start value for a gene that is not held, or MISSING."""

    def __init__(self, networks: Sequence[Network], worth: float = np.inf) -> None:
        self.worth = worth
        self.networks, self.genes = networks, networks[0].genes
        self.rules: list[AnyRule] = []
        self.spans: list[slice] = []
        self.choices = np.empty((len(networks), len(self.genes)), dtype=np.int64)
        for gene, column in enumerate(zip(*(network.rules for network in networks), strict=True)):
            seen: dict[AnyRule, int] = {}
            first = len(self.rules)
            self.choices[:, gene] = [seen.setdefault(rule, first + len(seen)) for rule in column]
            self.rules += seen
            self.spans.append(slice(first, len(self.rules)))

    @cached_property
    def apart(self) -> dict[int, Diagram]:
        shared = (
            (gene, self.rules[span.start])
            for gene, span in enumerate(self.spans)
            if span.stop == span.start + 1
        )
        return {gene: diagram_of(rule) for gene, rule in shared if len(rule.regulators) > NARROW}

    @cached_property
    def packed(self) -> Rules:
        tables = cast(list[Rule], self.rules.copy())
        for gene in self.apart:
            tables[self.spans[gene].start] = Rule.constant(0)
        width = max(1, *(len(rule.regulators) for rule in tables))
        regulators = [(0,) * (width - len(rule.regulators)) + rule.regulators for rule in tables]
        digits = "".join(rule.table * (1 << width - len(rule.regulators)) for rule in tables)
        ones = np.frombuffer(digits.encode(), dtype=np.uint8).reshape(len(self.rules), -1) == ord("1")
        return Rules(np.array(regulators).T.copy(), ones.T.copy() * ALL)

    def starting(self, fillings: States | None, surprises: Surprises | None) -> Self:
        """Return the same networks for the experiments from one start."""
        own = copy(self)
        own.fillings = fillings
        own.surprises = surprises
        return own

    def likely(self, shares: Floats) -> Floats:
        """Return the probabilities of outcomes that these shares of the networks have."""
        return probability(shares, self.worth, unknown=0.5)

    def at(self, trials: Trials, steps: Floats) -> Floats:
        """Experiment x gene: the share of the networks in which it is on after those steps."""
        due, shares = np.rint(steps * self.ticks).astype(int), np.zeros(trials.shape)
        for tick, words in enumerate(islice(self._run(trials, slice(None)), due.max() + 1)):
            if (now := due == tick).any():
                shares[now] = unpacked(words, len(trials))[now].mean(axis=1)
        return shares

    def __len__(self) -> int:
        return len(self.choices)

    def paths(self, trials: Trials, steps: int, networks: slice = slice(None)) -> Iterator[Words]:
        """The start and the `steps` states after it, each as word x network x gene."""
        return islice(self._run(trials, networks), 0, steps * self.ticks + 1, self.ticks)

    def _run(self, trials: Trials, networks: slice) -> Iterator[Words]:
        return self._walk(*self._starts(trials, networks), self.choices[networks])

    def _starts(self, trials: Trials, networks: slice) -> tuple[Words, Words]:
        """Return word x network x gene: the first state, and which genes are free."""
        count = len(self.choices[networks])
        state = packed(trials % HELD == 1)[:, None].repeat(count, axis=1)
        free = packed(trials < HELD)[:, None].repeat(count, axis=1)
        if self.fillings is not None:
            own = self.fillings[networks]
            state ^= (state ^ (own == 1) * ALL) & (own != MISSING) * ALL & free
        if self.surprises:
            own = self.surprises.values[networks]
            new = (trials == HELD) & self.surprises.untried[0] | (trials > HELD) & self.surprises.untried[1]
            surprised = packed(new.any(axis=1, keepdims=True))[:, None] & (own != MISSING) * ALL & free
            state ^= (state ^ (own == 1) * ALL) & surprised
            free &= ~surprised
        return state, free

    def fates(self, trials: Trials, run: Run, networks: slice = slice(None)) -> Fates:
        on, off, unsettled = self.ends(trials, run, networks)
        return Fates(*(unpacked(words, len(trials)) for words in (on, off, ~unsettled)))

    def ends(self, trials: Trials, run: Run, networks: slice = slice(None)) -> Ends:
        """Brent's method, in rounds of doubling length. Only networks that are still moving go on.

        `BitParallel.settle` follows one network, of any width; this follows thousands of narrow ones.
        """
        choices = self.choices[networks]
        state, free = self._starts(trials, networks)
        on, off, moving = state.copy(), ~state, np.full(state.shape[:2], ALL)
        words = free[:, 0].size
        stride = FIRST_STRIDE

        def advance(follow: Callable[[Words, Words, Ints, int], Round], some: Ints) -> None:
            run.check()
            found = follow(state.take(some, axis=1), free.take(some, axis=1), choices[some], stride)
            state[:, some], on[:, some], off[:, some], moving[:, some] = found

        while len(active := np.flatnonzero(moving.any(axis=0))) and stride <= LONGEST_CYCLE:
            if len(active) * words * stride < COMPILED_FROM:
                batches = _batches(active, WORDS_AT_ONCE // words)
                done: Iterator[None] = map(partial(advance, self._round), batches)
            else:
                batches = _batches(active, COMPILED_AT_ONCE // (words * max(stride, LANES)))
                done = run.map(partial(advance, self._compiled_round), batches)
            for _ in done:
                run.report(FOLLOWING, len(choices) - len(active))  # The last few may take longest.
            stride *= 2
        return Ends(on, off, moving)

    def _round(self, start: Words, free: Words, choices: Ints, stride: int) -> Round:
        """A lane that comes back to its first state has seen its attractor, and nothing else."""
        state = start
        on = start.copy()
        always = start.copy()
        moving = np.full(start.shape[:2], ALL)
        for state in islice(self._walk(start, free, choices), 1, stride + 1):
            on |= state
            always &= state
            moving &= np.bitwise_or.reduce(state ^ start, axis=2)
            if not moving.any():
                break
        return state, on, ~always, moving

    def _compiled_round(self, state: Words, free: Words, choices: Ints, stride: int) -> Round:
        from satgrn.dynamics.round_kernel import follow

        both = np.empty_like(state)
        moving = np.empty((*state.shape[:2], 1), np.uint64)
        follow(self._forest, choices, stride, free, state, both, moving)
        return state, state | both, ~state | both, moving[..., 0]

    @cached_property
    def _forest(self) -> Forest:
        return Forest.of([self.rules])

    @cached_property
    def slowness(self) -> float:
        """How many times the usual updates it takes to follow these networks. Chaotic ones never settle."""
        starts = np.random.default_rng(0).integers(0, 2, (LANES, len(self.genes)), np.int8)
        pilots = slice(PILOT_NETWORKS)
        state, free = self._starts(starts, pilots)
        steps = 0.0
        moving = 1.0
        stride = FIRST_STRIDE
        while moving and stride <= LONGEST_CYCLE:
            steps += moving * stride
            state, _, _, lanes = self._round(state, free, self.choices[pilots], stride)
            moving = float((lanes != 0).mean())
            stride *= 2
        return max(1.0, steps / USUAL_STEPS)

    def _walk(self, start: Words, free: Words, choices: Ints) -> Iterator[Words]:
        update, state = self._update(start, free, choices), start
        while True:
            yield state
            state = update(state)

    def _update(self, start: Words, free: Words, choices: Ints) -> Callable[[Words], Words]:
        """The synchronous successor, with the genes that are not `free` held as in `start`."""
        count, genes = choices.shape
        rules = self.packed.take(choices.ravel())
        rules = rules._replace(regulators=rules.regulators + genes * np.arange(count).repeat(genes))
        forced = start & ~free

        def update(state: Words) -> Words:
            def join(source: int, low: Words, high: Words) -> Words:
                return low ^ state[..., source] & (low ^ high)

            outputs = rules.outputs(state.reshape(len(state), -1)).reshape(state.shape)
            for gene, diagram in self.apart.items():
                outputs[..., gene] = diagram.fold(np.zeros(1, np.uint64), np.full(1, ALL), join)
            return outputs & free | forced

        return update


def _batches(networks: Ints, size: int) -> list[Ints]:
    return np.split(networks, range(size + 1, len(networks), size + 1))


def trial(start: States, held: dict[int, int]) -> Trials:
    """One row of Trials."""
    row = start.copy()
    row[list(held)] = [HELD + value for value in held.values()]
    return row


def packed(flags: Flags) -> Words:
    """Word x gene, from experiment x gene. Spare lanes repeat the first experiments."""
    lanes = flags[np.arange(-(-len(flags) // LANES) * LANES) % len(flags)]
    return pack(lanes.T).T.copy()


def unpacked(words: Words, count: int) -> Flags:
    """The same array with its first axis, the words, turned into `count` experiments."""
    if count < LANES:
        lanes = np.arange(count, dtype=np.uint64).reshape(-1, *(1,) * (words.ndim - 1))
        return np.asarray(words >> lanes & np.uint64(1), dtype=bool)
    return np.moveaxis(unpack(words[..., None]), -1, 1).reshape(-1, *words.shape[1:])[:count]


def shares_of(words: Words, count: int) -> Floats:
    """Return experiment x gene: the share of the networks whose bit is set, from word x network x gene.

    The networks are added in pairs, as binary numbers with a word for each digit, 64 experiments at a time.
    """
    digits = [words]
    while (left := digits[0].shape[1]) > 1:
        half = (left + 1) // 2
        carry = np.zeros_like(digits[0][:, :half])
        for at, digit in enumerate(digits):
            first = digit[:, :half]
            second = digit[:, half:] if left % 2 == 0 else np.pad(digit[:, half:], ((0, 0), (0, 1), (0, 0)))
            odd = first ^ second
            digits[at] = odd ^ carry
            carry = first & second | odd & carry
        digits.append(carry)
    counts = np.zeros((count, words.shape[2]), np.float32)
    for digit in reversed(digits):
        counts *= 2
        counts += unpacked(digit[:, 0], count)
    return np.divide(counts, words.shape[1], dtype=float)


def _select(tables: Words, inputs: Sequence[Words]) -> Words:
    if not inputs:
        return np.asarray(tables[0])
    half = len(tables) // 2
    low, high = _select(tables[:half], inputs[1:]), _select(tables[half:], inputs[1:])
    return low ^ inputs[0] & (low ^ high)
