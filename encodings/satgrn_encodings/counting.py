"""Limits on how many literals are true. A totalizer propagates best, and a binary adder is smallest."""

from collections import deque
from collections.abc import Iterator, Sequence

from satgrn_encodings.cnf import FALSE, TRUE, Cnf

LARGEST_TOTALIZER = 500_000
"""Literals x limit, which is about half its clauses."""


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


def digits(cnf: Cnf, literals: Sequence[int]) -> Iterator[int]:
    """The number of true literals in binary, lowest digit first. O(n) clauses."""
    column = deque(literals)
    while column:
        carries = deque[int]()
        while len(column) > 1:
            first, second, third = (column.popleft() if column else FALSE for _ in range(3))
            odd = cnf.differ(first, second)
            column.append(cnf.differ(odd, third))
            carries.append(cnf.any_of([cnf.all_of([first, second]), cnf.all_of([odd, third])]))
        yield column[0]
        column = carries


def at_most(cnf: Cnf, literals: Sequence[int], bound: int, largest: int = LARGEST_TOTALIZER) -> None:
    bound -= literals.count(TRUE)
    open_literals = [literal for literal in literals if abs(literal) != TRUE]
    if bound < 0:
        cnf.add(FALSE)
    elif bound == 0:
        for literal in open_literals:
            cnf.add(-literal)
    elif bound < len(open_literals) <= largest / bound:
        cnf.add(-counter(cnf, open_literals, bound + 1)[bound])
    elif bound < len(open_literals):
        within = TRUE
        for place, digit in enumerate(digits(cnf, open_literals)):
            within = (cnf.any_of if bound >> place & 1 else cnf.all_of)([-digit, within])
        cnf.add(within)
