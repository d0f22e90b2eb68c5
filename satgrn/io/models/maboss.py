"""MaBoSS's .bnd, and the .cfg that goes with it. Only the logic is kept, and not the rates."""

import json
import re
from collections.abc import Iterator, Mapping

from satgrn.errors import InputError
from satgrn.io.models.formulas import WORDS, Dialect, unquoted
from satgrn.io.models.identifiers import identifiers
from satgrn.io.models.rule_files import RuleFile
from satgrn.model import Network

DIALECT = Dialect(
    re.compile(r"(\w+)|&&?|\|\|?|\S"), {**WORDS.words, "XOR": "^", "xor": "^"}, binding=("^", "|", "&")
)
COMMENT = re.compile(r'("[^"\n]*+")|//.*+|/\*(?s:.*?)(?:\*/|\Z)')
ORIGINAL_NAME = re.compile(r'^// gene (\w+) is (".*")$', re.MULTILINE)
NODE = re.compile(r"\s*+node\s++(\w++)\s*+(?:\{([^{}]*+)\}|:([^;{}]*+);)", re.IGNORECASE)
NUMBER = r"(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?"
ZERO = re.compile(r"0*+\.?0*+(?:[eE][-+]?\d++)?")
FACTOR = re.compile(rf"\$\w++|{NUMBER}")
KEYWORDS = ("node", "xor")
SETTINGS = (
    "// Every rate is 1, and every gene starts at random.",
    "time_tick = 0.5;",
    "max_time = 20;",
    "sample_count = 10000;",
    "discrete_time = 0;",
    "use_physrandgen = 0;",
    "seed_pseudorandom = 0;",
    "thread_count = 1;",
)
USUAL_RATE = re.compile(r"\$[ud]_\w+ = 1;")


def read_bnd(text: str, name: str) -> RuleFile:
    file = RuleFile(name, DIALECT)
    file.originals = {key: unquoted(gene, name) for key, gene in ORIGINAL_NAME.findall(text)}
    for gene, fields, where in _nodes(COMMENT.sub(_blank, text), name):
        file.add(gene, _rule(gene, fields, where), where)
    return file


def _blank(comment: re.Match[str]) -> str:
    """A description in quotes goes too. The lines stay, so that messages can count them."""
    return '""' if comment[1] else " " + "\n" * comment[0].count("\n")


def _nodes(text: str, name: str) -> Iterator[tuple[str, dict[str, str], str]]:
    line = 1
    at = 0
    while found := NODE.match(text, at):
        line += text.count("\n", at, found.start(1))
        where = f"{name}, line {line}"
        fields = {} if found[3] is None else {"logic": found[3]}
        for part in filter(str.strip, (found[2] or "").split(";")):
            key, equals, value = part.partition("=")
            if not equals or key.strip() in fields or not key.strip().isidentifier():
                raise InputError(
                    f"{where}: in the node {found[1]}, expected fields such as `logic = B & !C;`, each once."
                )
            fields[key.strip()] = " ".join(value.split())
        yield found[1], fields, where
        line += text.count("\n", found.start(1), found.end())
        at = found.end()
    if rest := text[at:].lstrip():
        line += text.count("\n", at, len(text) - len(rest))
        raise InputError(f"{name}, line {line}: expected a node, as in `Node A {{ logic = B & !C; }}`.")


def _rule(gene: str, fields: Mapping[str, str], where: str) -> str:
    """A gene turns on where its rate up is above 0, and off where its rate down is."""
    logic = fields.get("logic")
    up = _above_zero(fields.get("rate_up", "@logic" if logic else "0"), f"{where}: rate_up of {gene}")
    down = _above_zero(
        fields.get("rate_down", "!(@logic)" if logic else "0"), f"{where}: rate_down of {gene}"
    )
    if logic and (up, down) == ("@logic", "!(@logic)"):
        return logic
    rule = f"(!{gene} & ({up})) | ({gene} & !({down}))"
    uses = rule.count("@logic")
    if uses > (2 if logic else 0):
        raise InputError(
            f"{where}: each rate of {gene} may use @logic once, and only if the node has a logic."
        )
    return rule.replace("@logic", f"({logic})")


def _above_zero(rate: str, where: str) -> str:
    """Return the condition under which a rate is. A parameter such as $u_A is taken to be."""
    rate = _bare(rate)
    if (constant := _is_positive(rate)) is not None:
        return str(int(constant))
    condition, question, choices = rate.partition("?")
    outcomes = [_is_positive(each) for each in choices.split(":")] if question else [True, False]
    if re.search(r"[$*/+<>=-]|@(?!logic\b)", condition) or outcomes not in (
        [True, False],
        [False, True],
        [False, False],
    ):
        raise InputError(
            f"{where} is no plain logic: {rate[:80]!r}. A rule only says whether a gene moves, "
            "so a rate must be 0 on one side of a Boolean condition, as in `@logic ? $u : 0`."
        )
    if not any(outcomes):
        return "0"
    return _bare(condition) if outcomes[0] else f"!({_bare(condition)})"


def _is_positive(text: str) -> bool | None:
    """For a product or a ratio of numbers and parameters. Anything else gives None."""
    factors = [each.strip("() ") for each in re.split("[*/]", text)]
    if not all(map(FACTOR.fullmatch, factors)):
        return None
    return not any(map(ZERO.fullmatch, factors))


def _bare(text: str) -> str:
    """Take away the brackets that stand around all of it."""
    text = text.strip()
    opening = len(text) - len(text.lstrip("( "))
    closing = len(text.rstrip(") "))
    depth = around = text.count("(", 0, opening)
    for bracket in re.findall("[()]", text[opening:closing]):
        depth += 1 if bracket == "(" else -1
        around = min(around, depth)
    around = max(0, min(around, text.count(")", closing)))
    return (
        "(" * (text.count("(", 0, opening) - around)
        + text[opening:closing]
        + ")" * (text.count(")", closing) - around)
    )


def bnd_text(network: Network) -> str:
    names = identifiers(network.genes, reserved=KEYWORDS)
    pairs = zip(names, network.genes, strict=True)
    lines = [f"// gene {name} is {json.dumps(gene)}" for name, gene in pairs if name != gene]
    for gene, name in enumerate(names):
        lines += [
            f"Node {name} {{",
            f"  logic = {network.formula(gene).text(names.__getitem__)};",
            f"  rate_up = @logic ? $u_{name} : 0;",
            f"  rate_down = @logic ? 0 : $d_{name};",
            "}",
            "",
        ]
    return "\n".join(lines)


def cfg_text(network: Network) -> str:
    rates = (f"${way}_{name} = 1;" for name in identifiers(network.genes, reserved=KEYWORDS) for way in "ud")
    return "\n".join([*SETTINGS, *rates, ""])


def is_usual_cfg(text: str) -> bool:
    """Whether it has nothing that `cfg_text` would not write again."""
    return all(line in SETTINGS or USUAL_RATE.fullmatch(line) for line in text.splitlines())
