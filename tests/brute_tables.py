"""The prior over nested canalizing tables, written out in full."""

from collections import Counter
from itertools import permutations, product
from math import factorial

import numpy as np


def nested_prior(size, steps):
    """Every order of the regulators and every step for each. The last step also sets the default output."""
    prior = Counter()
    for order, choices in product(permutations(range(size)), product(product((0, 1), repeat=2), repeat=size)):
        rules = list(zip(order, choices, strict=True))
        table = tuple(
            next((output for j, (value, output) in rules if row >> j & 1 == value), 1 - choices[-1][1])
            for row in range(1 << size)
        )
        prior[table] += np.prod([steps[j][choice] for j, choice in rules]) / factorial(size)
    return prior
