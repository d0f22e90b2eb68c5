"""What of a result can be trusted, in a biologist's words. The terminal and the report both lead with it."""

from collections.abc import Sequence

from satgrn.model import Cell, Dataset, Edge, Sign
from satgrn.model.formula import quoted
from satgrn.problem import Mismatch, Problem
from satgrn.result import LIKELY, SURE, Change, Convergence, Result, Revision
from satgrn.text import counted, option, some

VERBS: dict[Sign, str] = {"+": "activates", "-": "represses", "±": "acts both ways on"}
OPPOSITE: dict[Sign, Sign] = {"+": "-", "-": "+"}
MOST_NAMED, SUSPECT, POOR_FIT = 12, 0.1, 0.12
LONGEST_RULE = 160
"""Characters in a rule that is only an alternative. Nobody reads a longer one."""
FEWEST_TO_JUDGE = 10
"""With fewer independent draws, an edge can hardly be sure."""


def edge_text(edge: Edge) -> str:
    """No data can tell a gene that activates itself from one that something unmeasured holds."""
    support = support_text(edge.support or 0)
    if edge.source == edge.target and edge.sign == "+":
        return f"{edge.source} keeps its value, by itself or through something unmeasured ({support})"
    return f"{edge.source} {VERBS[edge.sign]} {edge.target} ({support})"


def support_text(support: float) -> str:
    """Only a certainty is shown as 1."""
    return f"{support:.2f}" if support < 0.995 or support == 1 else ">0.99"


def signal_text(result: Result, noiseless: bool) -> str:
    found = [edge for edge in result.edges if not (result.model and edge[:2] in result.given)]
    sure, likely = (
        sum(low <= (edge.support or 0) < high for edge in found) for low, high in ((SURE, 2), (LIKELY, SURE))
    )
    tally = f"{counted(sure, 'sure edge')} (support of {SURE} or more)"
    if likely:
        tally += f" and {counted(likely, 'other')} more likely than not"
    if result.model:
        tally += ", beside the model's own"
    few_draws = result.convergence and result.convergence.effective_draws < FEWEST_TO_JUDGE
    if few_draws and result.signal != "clear":
        return f"The chains are too short to tell whether the data carry a signal: so far, {tally}."
    if result.given and result.signal == "none":
        giver = "the model gives" if result.model else "the prior requires"
        return f"Beside the {counted(len(result.given), 'edge')} that {giver}, no edge is likely."
    if noiseless:
        return f"If no reading is wrong beyond those that must be: {tally}."
    return {
        "clear": f"The data carry a signal: {tally}.",
        "weak": f"The data carry only a weak signal: {tally}.",
        "none": "The data show no signal: no edge between two genes is likely, so the rules are guesses.",
    }[result.signal]


def next_step_text(result: Result, problem: Problem) -> str:
    """Say what would help, where measurements show no sure edge."""
    if result.signal == "clear" or result.cut_short or result.model or not problem.data.series:
        return ""
    if problem.data.cells:
        measure = "perturb the best supported regulators"
    elif problem.data.has_steady:
        measure = "add replicates or more perturbations"
    else:
        measure = "add series from other starts or with a gene perturbed"
    if problem.prior.edges:
        return f"To find sure edges, {measure}. `suggest` ranks such experiments."
    return f"To find sure edges, give known ones as {option('prior')}, or {measure}."


def calibration_text(result: Result) -> str:
    """Say what the support was checked on. Only the model of levels makes such a check."""
    if result.update != "graded" or result.cut_short or isinstance(result, Revision):
        return ""
    found = result.calibration
    if found is None and result.model:
        return ""
    if found is None:
        return "The support could not be checked, since none of these data can be hidden. So it is cautious."
    hidden = {
        "prior": f"{counted(found.hidden, 'edge')} of the prior",
        "perturbations": "some of the perturbations at a time",
        "series": "some of the series at a time",
    }[found.checked_on]
    return (
        f"The support was checked by hiding {hidden}. By that check, the {counted(found.samples, 'sample')} "
        f"count as {counted(max(1, round(found.worth)), 'independent one')}."
    )


def stopped_text(networks: int, convergence: Convergence | None) -> str:
    """Say how little a run that was cut short rests on."""
    worth = ""
    if convergence:
        networks = min(networks, convergence.draws)  # Any more are repeats.
        worth = f", worth {counted(min(networks, convergence.effective_draws), 'independent draw')}"
    basis = counted(networks, "network")
    return f"The run was stopped early, so this answer is incomplete. It rests on {basis}{worth}."


def unexplained_text(result: Result) -> str:
    if (names := some(result.unexplained, MOST_NAMED)) and isinstance(result, Revision):
        return f"The data go against the rules of these genes, and no change was found to mend that: {names}."
    return f"Unexplained, since no measured gene accounts for their changes: {names}." if names else ""


def statements_text(result: Result, problem: Problem) -> str:
    """Levels and cells are no statements, though their resting samples have full states."""
    parts = [counted(len(problem.statements), "statement")] * bool(problem.statements)
    parts += [counted(len(problem.data.rests), "steady sample")] * bool(
        problem.data.rests and result.stepwise
    )
    if not (parts and result.states):
        return fates_text(result, problem)
    resting = {name for rest in problem.data.rests for name in (rest.name, rest.start) if not result.stepwise}
    cells = [each for each in result.missed if isinstance(each, Cell) and each.state not in resting]
    overruling = f", by overruling {counted(len(cells), 'observed value')}" * bool(cells)
    text = f"It meets {' and '.join(parts)} under {result.dynamics} dynamics{overruling}."
    if (fewest := result.mismatch_bound) is None or result.status == "optimal":
        return f"{text} {fates_text(result, problem)}".strip()
    if fewest == result.mismatches:
        return f"{text} No network has fewer mismatches, but a simpler one may exist."
    return f"{text} No network has fewer than {counted(fewest, 'mismatch')}."


def fates_text(result: Result, problem: Problem) -> str:
    """Of the branches that end at rest."""
    if not (problem.data.fates and result.states):
        return ""
    sentences, kept = [], []
    for rest in (each for each in problem.data.rests if each.name in result.states.names):
        branch = problem.data.series[rest.series].name
        wrong = [problem.genes[m.gene] for m in result.missed if isinstance(m, Cell) and m.state == rest.name]
        kept += [branch] * (not wrong)
        sentences += [f"The fixed point nearest to the end of {branch} differs in {some(wrong)}."] * bool(
            wrong
        )
    return " ".join([f"A fixed point matches the end of {some(kept, MOST_NAMED)}."] * bool(kept) + sentences)


def sure_texts(result: Result) -> list[str]:
    """What is given is no finding. A prior's edges come last, if there is anything else; a model's never."""
    edges = sorted(result.sure_edges, key=lambda edge: edge[:2] in result.given)
    shown = result.signal != "none" and not result.model
    return [edge_text(edge) for edge in edges if shown or edge[:2] not in result.given]


def reversed_text(result: Result, problem: Problem) -> str:
    """Name the likely edges that the prior has with the other sign."""
    stated = {edge[:3] for edge in problem.prior.edges if edge.status == "likely"}
    opposed = [
        edge_text(edge)
        for edge in result.edges
        if (edge.support or 0) > LIKELY and (*edge[:2], OPPOSITE.get(edge.sign, "")) in stated
    ]
    return f"The prior has the other sign for these: {some(opposed, MOST_NAMED)}." if opposed else ""


def revision_text(result: Revision, problem: Problem) -> str:
    """The headline. Mismatches count single updates, which levels that drift do not make."""
    counting = result.update == "sync" and result.lag == 1
    before, after = result.mismatches_before, len(result.missed)
    if result.changed:
        rules = counted(len(result.changed), "rule")
        fall = f" The mismatches go from {before:,} to {after:,}." if before is not None else ""
        fall = (fall or f" That leaves {counted(after, 'mismatch')}." * bool(after)) * counting
        if result.needed >= len(result.changed):
            return f"{rules} of the model must change.{fall}"
        if problem.noise == 0 or result.needed:
            return f"Changing {rules} mends the model. It is not proved that fewer would not do.{fall}"
        return f"The data speak for changing {rules} of the model.{fall}"
    if not after:
        return "The model fits: no rule changes."
    if problem.noise == 0:
        mends = "no allowed change mends" if result.status == "optimal" else "no change was found that mends"
        return f"No rule changes: {mends} any of the {counted(after, 'mismatch')}."
    if result.unexplained or (counting and (result.noise or 0) > POOR_FIT):
        return "No rule changes, but the model fits poorly, and no small change was found to mend that."
    left = (
        f" That leaves {counted(after, 'mismatch')}; {option('noise', 0)} would mend what it can." * counting
    )
    return f"No rule changes: the data do not speak against any beyond their noise.{left}"


def change_texts(change: Change, result: Revision, problem: Problem) -> list[str]:
    """What a change does, a line each."""
    data, lines = problem.data, list[str]()
    if change.mends and result.stepwise:
        spoilt = f", and makes {len(change.spoils):,}" * bool(change.spoils)
        lines.append(
            f"mends {counted(len(change.mends), 'mismatch')}{spoilt}: {observations_text(data, change.mends)}"
        )
    if change.meets:
        lines.append(f"meets: {some(change.meets, 4, '; ', '; and ')}")
    if change.others:
        noiseless = problem.noise == 0
        others = [
            _readable(rule) + f" ({support_text(p)})" * (not noiseless) for rule, p in change.others.items()
        ]
        rest = f"; and at least {change.other_count - len(others):,} more" * (
            change.other_count > len(others)
        )
        lines.append(f"{'as small' if noiseless else 'other likely rules'}: {'; '.join(others)}{rest}")
    return lines


def alternative_texts(result: Revision) -> list[str]:
    return [
        (
            "; ".join(f"{quoted(gene)} = {_readable(rule)}" for gene, rule in each.changed.items())
            or "no change"
        )
        + f" ({support_text(each.support)})"
        for each in result.alternatives
    ]


def _readable(rule: str) -> str:
    return rule if len(rule) <= LONGEST_RULE else "a long rule, which the JSON result has"


def suspects_text(result: Revision) -> str:
    """Those that no alternative names."""
    named = {gene for each in result.alternatives for gene in each.changed}
    doubted = sorted(
        ((p, gene) for gene, p in result.suspects.items() if p >= SUSPECT and gene not in named), reverse=True
    )
    names = some([f"{gene} ({support_text(p)})" for p, gene in doubted], MOST_NAMED)
    return f"Kept, but perhaps at fault: {names}." if names else ""


def place(data: Dataset, transition: int, later: bool = True) -> str:
    """One end of a transition, in the user's terms."""
    series = data.series[data.transitions.series[transition]]
    time = f"time {series.times[data.transitions.time[transition] + later]}"
    return f"{time} of series {series.name}" if len(data.series) > 1 and later else time


def observations_text(data: Dataset, missed: Sequence[Mismatch]) -> str:
    places = (
        f"in {each.state}" if isinstance(each, Cell) else f"at {place(data, each[0])}" for each in missed
    )
    named = [f"{data.genes[each.gene]} {where}" for each, where in zip(missed, places, strict=True)]
    return some(named, 8, "; ", "; and ")
