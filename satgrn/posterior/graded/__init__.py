"""Levels that drift: Bayesian variable selection in a `regression` on earlier levels."""
