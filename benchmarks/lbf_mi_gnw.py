"""The LBF-MI paper's second experiment: F over edges on continuous GeneNetWeaver series.

The paper's 6-gene network is not available. FOLDER holds others, at any depth, as GeneNetWeaver
saves them: NAME_dream4_timeseries.tsv beside NAME_goldstandard.tsv.
"""

import argparse
from collections import defaultdict
from pathlib import Path

from lbf_mi_sizes import mean_scores, print_by_size
from satgrn.io import read_edges, read_series
from satgrn.problem import Problem

SERIES, GOLD = "_dream4_timeseries.tsv", "_goldstandard.tsv"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    cases = defaultdict(list)
    for path in sorted(parser.parse_args().folder.rglob(f"*{SERIES}")):
        data = read_series(path)
        cases[len(data.genes)].append(
            (Problem(data), read_edges(path.with_name(path.name.replace(SERIES, GOLD)), data))
        )
    if not cases:
        parser.error(f"the folder has no file named NAME{SERIES}")
    print_by_size({size: mean_scores(cases[size]) for size in sorted(cases)})


if __name__ == "__main__":
    main()
