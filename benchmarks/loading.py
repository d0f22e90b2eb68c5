"""Time and memory of loading large files, and of refusing those past a limit.

Each case is a whole process under a 2 GB cap on its address space.
"""

import argparse
import gzip
import os
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from processes import COMMAND
from satgrn.io import limits

CAP = 2 << 30
SATGRN = str(COMMAND)
LOAD_SERIES = "import sys, satgrn.io as io; io.read_series(sys.argv[1])"
LOAD_PRIOR = "import sys, satgrn.io as io; io.read_prior(sys.argv[1], [f'gene{n}' for n in range(20_000)])"

Case = tuple[str, list[str | Path], int]
"""A label, a command and the exit code that it must give."""


def table(path: Path, genes: int, turned: bool = False) -> Path:
    values = np.random.default_rng(0).lognormal(3, 1, (genes, 100))
    names, times = [f"gene{at}" for at in range(genes)], [f"{at}h" for at in range(100)]
    corner, header, labels, rows = (
        ("time", names, times, values.T) if turned else ("gene", times, names, values)
    )
    with path.open("w") as file:
        print(corner, *header, sep="\t", file=file)
        for label, row in zip(labels, rows, strict=True):
            print(label, *(f"{value:.6f}" for value in row.tolist()), sep="\t", file=file)
    return path


def long_form(path: Path, genes: int) -> Path:
    rng = np.random.default_rng(0)
    with path.open("w") as file:
        print("gene,time,value", file=file)
        for gene in range(genes):
            file.writelines(
                f"gene{gene},{at}h,{value:.6f}\n" for at, value in enumerate(rng.lognormal(3, 1, 100))
            )
    return path


def prior(path: Path, rows: int) -> Path:
    rng = np.random.default_rng(0)
    with path.open("w") as file:
        print("source,target,sign,weight,status", file=file)
        for at, (source, weight) in enumerate(
            zip(rng.integers(20_000, size=rows), rng.random(rows), strict=True)
        ):
            print(f"gene{source},gene{at % 20_000},{'+-'[at % 2]},{weight:.6f},likely", file=file)
    return path


def loads(folder: Path) -> Iterator[Case]:
    python = [sys.executable, "-c"]
    for genes in (2000, 20_000):
        for turned in (False, True):
            label = f"{genes:,} genes by 100 samples, genes in {'columns' if turned else 'rows'}"
            yield label, [*python, LOAD_SERIES, table(folder / "table.tsv", genes, turned)], 0
        label = f"{genes:,} genes by 100 samples, in long form"
        yield label, [*python, LOAD_SERIES, long_form(folder / "long.csv", genes)], 0
    for rows in (100_000, 600_000, 1_000_000):
        yield f"a prior of {rows:,} rows", [*python, LOAD_PRIOR, prior(folder / "prior.csv", rows)], 0


def refusals(folder: Path) -> Iterator[Case]:
    def binarize(name: str) -> list[str | Path]:
        return [SATGRN, "binarize", folder / name]

    def convert(formula: str) -> list[str | Path]:
        (folder / "model.bnet").write_text(f"A, {formula}\n")
        return [SATGRN, "convert", folder / "model.bnet", folder / "model.sbml"]

    megabyte = b"0,1\n" * (1 << 18)
    with (folder / "large.csv").open("wb") as file:
        file.truncate(4 << 30)
    yield "a file of 4 GB", binarize("large.csv"), 2
    (folder / "packed.csv.gz").write_bytes(gzip.compress(megabyte) * 4096)
    yield "a .gz that unpacks to 4 GB", binarize("packed.csv.gz"), 2
    with (
        zipfile.ZipFile(folder / "book.xlsx", "w", zipfile.ZIP_DEFLATED) as book,
        book.open("sheet.xml", "w") as part,
    ):
        for _ in range((limits.MAX_FILE_BYTES >> 20) + 1):
            part.write(megabyte)
    yield "a workbook that unpacks to 257 MB", binarize("book.xlsx"), 2
    (folder / "cells.csv.gz").write_bytes(gzip.compress(megabyte) * 250)
    yield "a table of 131 million cells", binarize("cells.csv.gz"), 2
    yield "a million nested brackets", convert("(" * 10**6 + "A" + ")" * 10**6), 2
    yield "operators 400 levels deep", convert("A & (B | (" * 200 + "C" + "))" * 200), 2
    yield "a rule that names genes a million times", convert(" | ".join(["A & !B"] * 500_000)), 2
    yield (
        "`solve` on 20,000 genes with no selection",
        [SATGRN, "solve", table(folder / "table.tsv", 20_000)],
        2,
    )


def measure(label: str, command: list[str | Path], code: int) -> None:
    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))

    start = time.monotonic()
    child = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=cap)
    said = child.stderr.read() if child.stderr else ""
    _, status, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(status) != code or "Traceback" in said:
        raise SystemExit(f"{label}: {said}")
    seconds = time.monotonic() - start, usage.ru_utime + usage.ru_stime
    print(f"| {label} | {seconds[0]:.1f} | {seconds[1]:.1f} | {usage.ru_maxrss >> 10} |", flush=True)


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    print("| input | wall s | CPU s | peak MB |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for cases in (loads, refusals):
            for case in cases(Path(scratch)):
                measure(*case)
