"""Do the intervals of splitting cover the exact count? On problems small enough to be counted exactly.

Each has 5 genes with 2 regulators, 3 series of 3 points, and `no-cycles` or `single-attractor`.
"""

import argparse
from itertools import count, islice

import satgrn
from processes import header, row
from satgrn.consistent.known_set import fitting_set
from satgrn.consistent.rejection import rejection_sampler
from satgrn.consistent.splitting import Splitting
from satgrn.constraints.system import Constraints
from satgrn.runtime.run import Run

SECONDS = 4


def counted(first):
    for seed in count(first):
        data = satgrn.random_series(satgrn.random_network(5, 2, seed=seed), 3, 3, seed=seed)
        problem = satgrn.Problem(data, k=2, require=(("no-cycles", "single-attractor")[seed % 2],))
        if (exact := satgrn.count(problem, time_limit=SECONDS)).kind == "exact" and exact.count > 1:
            yield seed, problem, exact.count


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problems", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    options, covered = parser.parse_args(), 0
    header("seed", "exact", "estimate", "from", "to")
    for seed, problem, exact in islice(counted(options.seed), options.problems):
        splitting = Splitting(
            rejection_sampler(fitting_set(Constraints.of(problem), Run(seed=seed), few=True))
        )
        splitting.refine(Run(time_limit=SECONDS))
        estimate, low, high = splitting.estimate() if splitting.ready else ("none", 0, 0)
        covered += low <= exact <= high
        row(seed, exact, estimate, low, high)
    print(f"\n{covered} of {options.problems} intervals cover the exact count.")


if __name__ == "__main__":
    main()
