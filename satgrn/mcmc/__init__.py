"""Markov chains over networks: their driver, the moves on rules that they share, and their diagnostics."""
