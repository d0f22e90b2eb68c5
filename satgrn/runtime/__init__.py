"""The clock, the cores, and the plumbing for compiled kernels."""
