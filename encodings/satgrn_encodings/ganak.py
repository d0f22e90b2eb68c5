"""A program: reads [variables, clauses, projection] as JSON, and prints the projected model count."""

import json
import sys

MARK = "models="
"""Ganak prints lines of its own."""

if __name__ == "__main__":
    from pyganak import Counter

    variables, clauses, projection = json.load(sys.stdin)
    counter = Counter()
    counter.new_vars(variables)
    counter.add_clauses(clauses)
    counter.set_sampling_set(projection)
    sys.stdout.write(f"{MARK}{counter.count():x}\n")
