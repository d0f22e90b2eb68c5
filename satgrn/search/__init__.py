"""The cheapest valid network. `optimise` picks the method.

- `independent`: where nothing ties the genes together, the kernel's cheapest rule for each is the answer.
- `coupled`: otherwise that is a lower bound. `heuristics` find a valid network, and MaxSAT or CP-SAT
  improves and proves it, on a `formulation` over short `candidate_lists`.
- `statements` does the same under statements, with `symbolic` sets for proofs and the `walk` for annealing.
- `refinement` enforces the lazy constraints on any solver's models.
"""
