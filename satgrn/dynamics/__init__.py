"""What a known network does.

- `simulate` and `fit` use the plain simulator, `Network.step`. They share no logic with the searches, whose
  answers they check.
- `semantics` is what statements ask of it. `synchronous`, `asynchronous` and `permissive` answer.
- `basins` tabulates all states, up to 22 genes. Beyond that, `attractor_search` finds attractors by
  bit-parallel simulation and proves by SAT, on an `unrolling`, that there are no more.
"""
