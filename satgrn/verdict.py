"""What of a result can be trusted, in a biologist's words. The terminal and the report both lead with it."""

from satgrn.model import Edge, Sign
from satgrn.problem import Problem
from satgrn.result import LIKELY, SURE, Result
from satgrn.text import counted, some

VERBS: dict[Sign, str] = {"+": "activates", "-": "represses", "±": "acts both ways on"}
MOST_NAMED = 12
FEWEST_TO_JUDGE = 10
"""With fewer independent draws, no edge could be sure."""


def edge_text(edge: Edge) -> str:
    return f"{edge.source} {VERBS[edge.sign]} {edge.target} ({support_text(edge.support or 0)})"


def support_text(support: float) -> str:
    """Only a certainty is shown as 1."""
    return f"{support:.2f}" if support < 0.995 or support == 1 else ">0.99"


def signal_text(result: Result, noiseless: bool) -> str:
    sure = len(result.sure_edges)
    likely = sum(LIKELY <= (edge.support or 0) < SURE for edge in result.edges)
    tally = f"{counted(sure, 'sure edge')} (support of {SURE} or more)"
    tally += f" and {counted(likely, 'other')} more likely than not" * bool(likely)
    if result.given and result.signal == "none":
        return f"Beside the {counted(len(result.given), 'edge')} that the prior requires, no edge is likely."
    if result.convergence and result.convergence.effective_draws < FEWEST_TO_JUDGE:
        return f"The chains are too short to tell whether the data carry a signal: so far, {tally}."
    if noiseless:
        return f"If no reading is wrong beyond those that must be: {tally}."
    return {
        "clear": f"The data carry a signal: {tally}.",
        "weak": f"The data carry only a weak signal: {tally}.",
        "none": "The data show no signal: no edge between two genes is likely, so the rules are guesses.",
    }[result.signal]


def unexplained_text(result: Result) -> str:
    names = some(result.unexplained, MOST_NAMED)
    return f"Unexplained, since no measured gene accounts for their changes: {names}." if names else ""


def statements_text(result: Result, problem: Problem) -> str:
    parts = [counted(len(problem.statements), "statement")] * bool(problem.statements)
    parts += [counted(len(problem.data.rests), "steady sample")] * bool(problem.data.rests)
    text, fewest = f"It meets {' and '.join(parts)} under {result.dynamics} dynamics.", result.mismatch_bound
    if fewest is None or result.status == "optimal":
        return text
    if fewest == result.mismatches:
        return f"{text} No network has fewer mismatches, but a simpler one may exist."
    return f"{text} No network has fewer than {counted(fewest, 'mismatch')}."


def sure_texts(result: Result) -> list[str]:
    """What the prior requires is no finding, so it comes last, or not at all if there is nothing else."""
    edges = sorted(result.sure_edges, key=lambda edge: edge[:2] in result.given)
    return [edge_text(edge) for edge in edges if result.signal != "none" or edge[:2] not in result.given]
