"""Known networks and wide rules in biodivine-aeon's decision diagrams."""

from collections.abc import Callable, Collection, Iterator
from fractions import Fraction

from satgrn.dynamics.semantics import MOST_LISTED, Trap
from satgrn.dynamics.subcubes import Subcube
from satgrn.errors import LimitError, MissingLibraryError, StoppedError
from satgrn.model import AnyRule, Network
from satgrn.runtime.run import Run

try:
    import biodivine_aeon as aeon
except ImportError:
    raise MissingLibraryError(
        "Asynchronous attractors, long asynchronous paths and very wide rules need biodivine-aeon, which is "
        "not installed. It has no wheel for ARM Linux: build it there with `pip install biodivine-aeon`, "
        "which needs Rust, or use sync or permissive dynamics."
    ) from None

MOST_TERMS = 100_000
MOST_NODES = 10_000_000

StateSet = aeon.ColoredVertexSet
Terms = list[list[tuple[int, bool]]]


def terms_of(rule: AnyRule) -> tuple[Terms, Terms]:
    """Disjunctive normal forms of the rule's negation, and of the rule."""
    variables = aeon.BddVariableSet([f"g{gene}" for gene in rule.regulators])
    on = variables.eval_expression(_expression(rule))
    try:
        forms = [each.to_dnf(size_limit=MOST_TERMS) for each in (on.l_not(), on)]
    except InterruptedError:
        raise LimitError(
            f"A rule of {len(rule.regulators)} regulators has over {MOST_TERMS:,} terms."
        ) from None
    off, own = ([[(rule.regulators[int(v)], bit) for v, bit in term.items()] for term in f] for f in forms)
    return off, own


def nodes_of(rule: AnyRule) -> list[tuple[int, int, int]]:
    """As in `diagrams`. The genes go in the formula's order, which keeps those of one term together."""
    genes = [*dict.fromkeys(gene for gene, _ in rule.formula.literals())]
    diagram = aeon.BddVariableSet([f"g{gene}" for gene in genes]).eval_expression(_expression(rule))
    nodes = (map(int, node.split(",")) for node in diagram.data_string().strip("|").split("|")[2:])
    return [(genes[variable], low, high) for variable, low, high in nodes]


def differing_share(one: AnyRule, other: AnyRule) -> Fraction:
    """Of all states, those in which the two rules give different values."""
    genes = dict.fromkeys(gene for rule in (one, other) for gene, _ in rule.formula.literals())
    variables = aeon.BddVariableSet([f"g{gene}" for gene in genes])
    differing = variables.eval_expression(f"({_expression(one)}) ^ ({_expression(other)})")
    return Fraction(differing.cardinality(), 1 << len(genes))


def _expression(rule: AnyRule) -> str:
    return rule.formula.text("g{}".format, ("false", "true"))


class StateGraph:
    """The asynchronous transitions. AEON's searches have no time limit, so these take its single steps."""

    def __init__(self, network: Network, run: Run) -> None:
        names = [f"g{gene}" for gene in range(len(network.genes))]
        regulations = [
            f"g{s} -?? g{gene}" for gene, rule in enumerate(network.rules) for s in rule.regulators
        ]
        model = aeon.BooleanNetwork(names, regulations, None, list(map(_expression, network.rules)))
        self._graph, self._run = aeon.AsynchronousGraph(model), run
        self._variables = self._graph.network_variables()

    def subcube(self, cube: Subcube) -> StateSet:
        return self._graph.mk_subspace({self._variables[g]: value for g, value in cube.values().items()})

    def state(self, state: int) -> StateSet:
        return self.subcube(Subcube.at(state, len(self._variables)))

    def freeing(self, states: StateSet, genes: Collection[int]) -> StateSet:
        """The same states, with any values of these genes."""
        if not genes:
            return states
        context = self._graph.symbolic_context()
        variables = context.network_bdd_variables()
        return StateSet(context, states.to_bdd().r_exists([variables[gene] for gene in genes]))

    def fixed_points(self, within: StateSet) -> StateSet:
        for variable in self._variables:
            self._run.check()
            within = within.minus(self._graph.var_can_post(variable, within))
        return within

    def forward(self, states: StateSet) -> StateSet:
        return self._saturated(states, self._graph.var_post_out)

    def backward(self, states: StateSet, within: StateSet) -> StateSet:
        return self._saturated(states, lambda gene, own: self._graph.var_pre_out(gene, own).intersect(within))

    def listed(self, states: StateSet) -> Iterator[int]:
        for vertex in states.vertices():
            yield sum(value << int(variable) for variable, value in vertex.items())

    def trap(self, states: StateSet) -> Trap:
        fixed = (states.vertices().enclosing_subspace() or {}).items()
        ones, zeros = (sum(1 << int(gene) for gene, value in fixed if value == bit) for bit in (True, False))
        size = states.vertices().cardinality()
        if size <= MOST_LISTED:
            return Trap.of(list(self.listed(states)), len(self._variables))
        return Trap(Subcube(ones, zeros), size, None, lambda state: self.state(state).is_subset(states))

    def _saturated(self, states: StateSet, step: Callable[[aeon.VariableId, StateSet], StateSet]) -> StateSet:
        """Saturation: the last variable that adds a state always goes first, which keeps diagrams small."""
        while True:
            self._run.check()
            if states.symbolic_size() > MOST_NODES:
                raise StoppedError("The asynchronous states are too many to search")
            steps = (step(variable, states) for variable in reversed(self._variables))
            if (more := next((each for each in steps if not each.is_empty()), None)) is None:
                return states
            states = states.union(more)
