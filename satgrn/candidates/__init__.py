"""Candidate rules per gene: the kernel, the rule classes and their costs."""
