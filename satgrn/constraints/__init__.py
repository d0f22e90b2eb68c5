"""The hard constraints: one class, in one file, for each. `base.Constraint` is their interface.

A constraint is enforced in the cheapest way that fits it:

- by narrowing a gene's rule space (`rule_form`, `prior_rows`, `only_prior`);
- by fixing rows of truth tables, which the kernel enforces gene by gene (`steady_states`, `steady_end`);
- by clauses, where it ties genes together (the same two, with empty cells);
- lazily, by nogoods, where it speaks of all states (`attractors`, and the `statements`).

Each also has a plain check that shares no logic with those. `system.Constraints` holds a problem's.
"""
