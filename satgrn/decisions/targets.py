"""The states that a user wants an experiment to end in."""

from collections.abc import Mapping, Sequence

from satgrn.errors import InputError
from satgrn.io.names import GeneMatcher
from satgrn.model import MISSING, States
from satgrn.model.multivalued import ladders, state_shown
from satgrn.model.statements import ENDINGS
from satgrn.model.states import StateLike, pattern, values_text
from satgrn.problem import Problem
from satgrn.text import MOST_DIGITS, some


def target_text(genes: Sequence[str], target: str) -> str:
    """Spell a pattern by its genes, if it leaves some open."""
    named = {gene: int(digit) for gene, digit in zip(genes, target, strict=True) if digit != "?"}
    return values_text(named, genes) if "?" in target else target


def stated_fates(problem: Problem) -> list[str]:
    """Return the named states that statements make attractors."""
    ends = (each.targets for each in problem.statements if each.kind in ("steady", *ENDINGS))
    return list(dict.fromkeys(name for targets in ends for name in targets))


def target_of(problem: Problem, target: StateLike, held: Mapping[int, int]) -> States:
    """Read a target: a named state or a pattern. It must agree with what is `held` in any case."""
    states = {
        name: own
        for name, own in (problem.data.fates | problem.observed).items()
        if name not in problem.written
    }
    if isinstance(target, str) and (name := GeneMatcher(states).find(target)):
        wanted = states[name].copy()
        if name in problem.data.fates or name in stated_fates(problem):
            wanted[list(held)] = MISSING
    elif isinstance(target, str) and states and "=" not in target and target.strip("01? "):
        raise InputError(f"There is no state {target!r}. The states are {some([*states], 10)}.")
    elif isinstance(target, str) and "=" in target:
        wanted = pattern(problem.perturbation(target.strip("[]"), "The target"), problem.genes, "The target")
    else:
        wanted = pattern(target, problem.genes, "The target")
    if wanted.ndim > 1 or (wanted == MISSING).all():
        raise InputError("The target is one state that gives at least one gene a value.")
    for gene, value in held.items():
        if wanted[gene] == 1 - value:
            raise InputError(
                f"The target needs {problem.genes[gene]}={1 - value}, and that gene is held at {value}. "
                "Leave it out of one of the two."
            )
    return wanted


def start_text(genes: Sequence[str], start: str) -> str:
    """Say which genes are on, where a string of digits is too long to read. A state's name stays as it is."""
    if start.strip("01") or len(start) != len(genes):
        return start
    if len(genes) <= MOST_DIGITS or ladders(tuple(genes)):
        return state_shown(start, genes)
    on = [gene for gene, digit in zip(genes, start, strict=True) if digit == "1"]
    return f"the state with {some(on, 6) if on else 'no gene'} on"
