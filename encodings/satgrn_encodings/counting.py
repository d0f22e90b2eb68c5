"""Unary counters (totalizers): O(n * limit) clauses for n literals counted up to `limit`."""

from collections.abc import Sequence

from satgrn_encodings.cnf import FALSE, TRUE, Cnf


def counter(cnf: Cnf, literals: Sequence[int], limit: int) -> list[int]:
    """Entry i is true exactly when more than i literals are, for i below `limit`."""
    if len(literals) < 2:
        return list(literals[:limit])
    half = len(literals) // 2
    halves = counter(cnf, literals[:half], limit), counter(cnf, literals[half:], limit)
    left, right = ([TRUE, *each, FALSE] for each in halves)
    total = [TRUE, *(cnf.new() for _ in range(min(limit, len(literals))))]
    for i in range(len(left) - 1):
        for j in range(min(len(right) - 1, len(total) - i)):
            cnf.add(-left[i], -right[j], total[i + j])
            if i + j + 1 < len(total):
                cnf.add(left[i + 1], right[j + 1], -total[i + j + 1])
    return total[1:]


def at_most(cnf: Cnf, literals: Sequence[int], bound: int) -> None:
    bound -= literals.count(TRUE)
    open_literals = [literal for literal in literals if abs(literal) != TRUE]
    if bound < 0:
        cnf.add(FALSE)
    elif bound == 0:
        for literal in open_literals:
            cnf.add(-literal)
    elif bound < len(open_literals):
        cnf.add(-counter(cnf, open_literals, bound + 1)[bound])
