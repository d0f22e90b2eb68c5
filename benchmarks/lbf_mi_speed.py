"""Time LBF-MI with K = 4 on 100 genes and 110 noisy time points: 4,087,975 sets for each gene."""

import argparse
import time

from satgrn.evaluation.generators import random_network, random_series
from satgrn.methods.infer import infer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1)
    jobs = parser.parse_args().jobs
    # Scale-free AND/OR networks soon come to rest. Random tables keep moving, and so fill more rows.
    for kind, k in (("barabasi-albert", 2), ("fixed-k", 3)):
        data = random_series(random_network(100, k, kind), 1, 110, noise=0.05)
        wall, cpu = time.perf_counter(), time.process_time()
        found = infer(data, "lbf-mi", k=4, jobs=jobs, time_limit=None)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        print(f"{kind}: {wall:.1f} s ({cpu:.1f} s of CPU), {found.status}, {len(found.edges)} edges")


if __name__ == "__main__":
    main()
