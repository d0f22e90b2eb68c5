"""What a rule gives on the hidden states, and which rules read a gene."""

from typing import Any

from satgrn.mcmc.rules import NOT_GIVEN
from satgrn.mcmc.table_sums import WIDEST
from satgrn.runtime.jit import inlined, vectorised

NO_LINK = -1


@inlined
def bit(words: Any, row: int) -> int:
    return int(words[row >> 6] >> (row & 63) & 1)


@inlined
def _table_word(rule: Any, words: Any, word: int, gene: int, value: int, folded: Any) -> int:
    count = 1 << rule.width
    for line in range(count):
        folded[line] = -(rule.table >> line & 1)
    for j in range(rule.width):
        inputs = -value if rule.regulators[j] == gene else words[rule.regulators[j], word]
        count >>= 1
        for line in range(count):
            folded[line] = folded[2 * line] & ~inputs | folded[2 * line + 1] & inputs
    return int(folded[0])


@inlined
def _diagram_word(rule: int, given: Any, words: Any, word: int, gene: int, value: int, folded: Any) -> int:
    folded[0] = 0
    folded[1] = -1
    for node in range(given.lowest[rule], given.roots[rule] + 1):
        source = given.nodes[node, 0]
        inputs = -value if source == gene else words[source, word]
        folded[node] = folded[given.nodes[node, 1]] & ~inputs | folded[given.nodes[node, 2]] & inputs
    return int(folded[given.roots[rule]])


@vectorised
def outputs_of(
    rule: Any, drive: Any, gene: int, words: Any, slots: Any, given: Any, folded: Any, outputs: Any
) -> None:
    """Fill `outputs[value]` with a bit for each row: the rule's output, were `gene` at this value."""
    for word in range(words.shape[1]):
        for value in range(2):
            if rule.driven:
                outputs[value, word] = 0
                for row in range(64 * word, min(64 * word + 64, len(slots))):
                    outputs[value, word] |= int(drive[slots[row]]) << (row & 63)
            elif rule.given != NOT_GIVEN:
                outputs[value, word] = _diagram_word(rule.given, given, words, word, gene, value, folded)
            else:
                outputs[value, word] = _table_word(rule, words, word, gene, value, folded)


@inlined
def link(gene: int, rule: Any, work: Any) -> None:
    """Enter the gene in its regulators' lists of targets."""
    for j in range(rule.width):
        work.next_link[gene * WIDEST + j] = work.first_link[rule.regulators[j]]
        work.first_link[rule.regulators[j]] = gene * WIDEST + j


@inlined
def unlink(gene: int, rule: Any, work: Any) -> None:
    for j in range(rule.width):
        own = gene * WIDEST + j
        before = work.first_link[rule.regulators[j]]
        if before == own:
            work.first_link[rule.regulators[j]] = work.next_link[own]
            continue
        while work.next_link[before] != own:
            before = work.next_link[before]
        work.next_link[before] = work.next_link[own]


@vectorised
def list_targets(gene: int, choices: Any, work: Any) -> int:
    """Fill `work.targets` with the genes whose rules read this one, and return their number."""
    count = 0
    own = work.first_link[gene]
    while own != NO_LINK:
        work.targets[count] = own // WIDEST
        count += 1
        own = work.next_link[own]
    for reader in range(choices.first_reader[gene], choices.first_reader[gene + 1]):
        work.targets[count] = choices.readers[reader]
        count += 1
    return count
