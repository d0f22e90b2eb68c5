"""Statements by their definitions, on the whole transition graph of every network of a tiny problem."""

from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np

from brute_force import NEVER, Universe, states_matching
from satgrn.model import Statement


def closure(edges):
    """Network x state x state."""
    reach = (edges | np.eye(edges.shape[1], dtype=bool)).astype(np.float32)
    while ((wider := (reach @ reach > 0).astype(np.float32)) != reach).any():
        reach = wider
    return reach > 0


def reachability(table, genes, dynamics):
    """From `table`, network x state: the synchronous successor."""
    table, back = np.unique(table, axis=0, return_inverse=True)
    states = np.arange(1 << genes)
    if dynamics == "sync":
        return closure(table[:, :, None] == states)[back]
    if dynamics == "async":
        moved = [states & ~(1 << gene) | table & 1 << gene for gene in range(genes)]
        return closure(np.any([each[:, :, None] == states for each in moved], axis=0))[back]
    levels = list(product(("off", "rising", "on", "falling"), repeat=genes))
    edges = np.zeros((len(table), len(levels), len(levels)), dtype=bool)
    for at, level in enumerate(levels):
        readings = table[:, states_matching([{"off": 0, "on": 1}.get(each, -1) for each in level])]
        for gene, now in enumerate(level):
            heading = now in ("off", "falling")
            moves = {"rising" if heading else "falling": ((readings >> gene & 1) == heading).any(axis=1)}
            moves |= {"rising": {"on": True}, "falling": {"off": True}}.get(now, {})
            for later, possible in moves.items():
                edges[:, at, levels.index((*level[:gene], later, *level[gene + 1 :]))] = possible
    binary = [levels.index(tuple(("off", "on")[s >> g & 1] for g in range(genes))) for s in states]
    return closure(edges)[:, binary][:, :, binary][back]


def in_attractor(reach):
    return (~reach | reach.transpose(0, 2, 1)).all(axis=2)


class StatedUniverse(Universe):
    """A network's mismatches are the fewest over all choices of full states."""

    def __init__(self, problem, rules=None):
        self.dynamics = problem.dynamics
        self.statements = [each for each in problem.require if isinstance(each, Statement)]
        self.named = dict(zip(problem.states.names, problem.states.values, strict=True))
        self.moving = {}
        for name in {name for each in self.statements for name in each.names} - set(self.named):
            values = dict(part.split("=") for part in name[1 : name.index("]")].split(","))
            self.named[name] = np.array(["*01".index(values.get(gene, "*")) - 1 for gene in problem.genes])
            self.moving[name] = [problem.genes.index(gene) for gene, value in values.items() if value == "*"]
        series, starts = [], {}
        for at, each in enumerate(problem.data.series):
            held, timed = tuple(each.perturbation.items()), int((~each.steady).sum())
            if each.steady.any():
                self.named[f"end{at}"] = each.states[-1]
                self.statements.append(Statement("steady", None, (f"end{at}",), held))
            if each.steady.any() and timed:
                self.named[f"start{at}"], starts[f"start{at}"] = each.states[timed - 1], len(series)
                self.statements.append(Statement("->", f"start{at}", (f"end{at}",), held))
            series.append(each)
        self.properties = [each for each in problem.require if isinstance(each, str)]
        super().__init__(replace(problem, require=(), max_mismatches=None), rules)
        valid, self.moves = self.mismatches < NEVER, cache(self._moves)
        errors = cache(lambda fills: self._errors(series, {starts[name]: state for name, state in fills}))
        full = sorted({name for each in self.statements for name in self._full(each)})
        best = np.full(len(self.next), NEVER)
        for choice in product(range(1 << self.genes), repeat=len(full) * bool(len(best))):
            chosen = dict(zip(full, choice, strict=False))
            if any(state not in states_matching(self.named[n]) for n, state in chosen.items() if n[0] == "["):
                continue
            cells = [(v, s >> g & 1) for n, s in chosen.items() for g, v in enumerate(self.named[n])]
            total = sum(v == 1 - own for v, own in cells) + errors(
                tuple((n, chosen[n]) for n in starts if chosen)
            )
            holds = valid & (total < best)
            for each in self.statements + self.properties if holds.any() else ():
                holds &= self._holds(each, chosen)
            best = np.where(holds, total, best)
        self.problem, self.mismatches = problem, best
        if problem.max_mismatches is not None:
            self.mismatches[self.mismatches > problem.max_mismatches] = NEVER
        self.fewest = int(self.mismatches.min()) if (self.mismatches < NEVER).any() else None

    @staticmethod
    def _full(statement):
        both = statement.kind in ("steady", "->")
        return [*filter(None, [statement.start]), *statement.targets * both]

    def errors(self, steady_end):
        return np.zeros(len(self.next), dtype=np.int64)

    def _errors(self, series, fills):
        """Those of the timed samples. The last one's empty cells are its full state's."""
        total, whole = np.zeros(len(self.next), dtype=np.int64), self.problem
        for at, each in enumerate(series):
            states = each.states[~each.steady].copy()
            if at in fills:
                states[-1] = np.where(states[-1] < 0, fills[at] >> np.arange(self.genes) & 1, states[-1])
            if len(states) > 1:
                timed = replace(each, states=states, times=(), clock=())
                self.problem = replace(whole, data=replace(whole.data, series=(timed,)))
                total = total + super().errors(False)
        self.problem = whole
        return total

    def _moves(self, held):
        at = {self.problem.genes.index(name): value for name, value in held}
        mask, bits = sum(1 << gene for gene in at), sum(value << gene for gene, value in at.items())
        table = self.next & ~mask | bits
        return table, reachability(table, self.genes, self.dynamics), lambda state: state & ~mask | bits

    def pattern(self, name, chosen, held=()):
        """A flag for each state."""
        known = self.named[name]
        values = (
            np.where(known < 0, -1, chosen[name] >> np.arange(self.genes) & 1) if name in chosen else known
        )
        return np.isin(np.arange(1 << self.genes), list(map(self.moves(held)[2], states_matching(values))))

    def _holds(self, demand, chosen):
        if isinstance(demand, str):
            return self._has(demand, chosen)
        table, reach, hold = self.moves(demand.held)
        target = demand.targets[0]
        if demand.kind == "steady":
            return table[:, hold(chosen[target])] == hold(chosen[target])
        ahead = reach[:, hold(chosen[demand.start])] if demand.start else np.ones(table.shape, dtype=bool)
        if demand.kind == "->":
            return ahead[:, hold(chosen[target])]
        if demand.kind == "-/>":
            return ~(ahead & self.pattern(target, chosen, demand.held)).any(axis=1)
        ends = ahead & in_attractor(reach)
        inside = np.any([self._inside(name, chosen, demand.held) for name in demand.targets], axis=0)
        if demand.kind == "=>":
            return (~ends | inside).all(axis=1)
        return (ends & inside).any(axis=1) != (demand.kind == "~/>")

    def _inside(self, name, chosen, held):
        """Network x state: whether all that the state reaches, taken together, matches the pattern."""
        reach = self.moves(held)[1]
        inside = (~reach | self.pattern(name, chosen, held)).all(axis=2)
        for gene in self.moving.get(name, ()):
            on = np.arange(1 << self.genes) >> gene & 1 == 1
            both = (reach & on).any(axis=2) & (reach & ~on).any(axis=2)
            inside &= both | (self.problem.genes[gene] in dict(held))
        return inside

    def _has(self, name, chosen):
        _, reach, _ = self.moves(())
        ends, allowed = in_attractor(reach), reach.sum(axis=2) <= int(name.partition("=")[2] or 1)
        if name == "only-observed":
            resting = [each.targets[0] for each in self.statements if each.kind == "steady" and not each.held]
            rows = [s.states[-1] for s in self.problem.data.series if not (s.perturbation or s.steady.any())]
            rows += [] if self.problem.steady_states is None else list(self.problem.steady_states)
            seen = np.isin(np.arange(1 << self.genes), [s for row in rows for s in states_matching(row)])
            allowed &= np.any([seen, *(self.pattern(each, chosen) for each in resting)], axis=0)
            for each in self.statements:
                if each.kind in ("attractor", "~>", "=>") and not each.held:
                    allowed |= np.any([self._inside(own, chosen, ()) for own in each.targets], axis=0)
        return (~ends | allowed).all(axis=1) & ((ends.sum(axis=1) == 1) | (name != "single-attractor"))
