"""Integers in, clauses out: one module per constraint, and the solver adapters."""
