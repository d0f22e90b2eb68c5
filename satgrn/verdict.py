"""What of a result can be trusted, in a biologist's words. The terminal and the report both lead with it."""

from satgrn.model import Edge, Sign
from satgrn.result import LIKELY, SURE, Result
from satgrn.text import counted, some

VERBS: dict[Sign, str] = {"+": "activates", "-": "represses", "±": "acts both ways on"}
MOST_NAMED = 12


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
