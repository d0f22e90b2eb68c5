"""The compiled loops of the search. Importing one loads numba, so small jobs stay in numpy."""
