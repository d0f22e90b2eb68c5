"""Questions asked of a problem: solve, count, enumerate, sample, explain and predict."""
