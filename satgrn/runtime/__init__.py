"""The clock and its budget, the cores, and the plumbing for bits and compiled kernels."""
