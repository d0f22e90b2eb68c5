"""Feed mutated files to each parser. Anything but an answer or an InputError is a fault."""

import argparse
import random
import re
import signal
import sys
import tempfile
import time
import traceback
import warnings
import zipfile
from collections.abc import Callable
from dataclasses import replace
from itertools import count
from pathlib import Path

from fuzz_seeds import CELLS, DATA, GENES, GINML, MATRIX, SEEDS, TOKENS
from satgrn import Problem, io
from satgrn.decisions.experiments import read_experiments, readout_of
from satgrn.errors import InputError, ReadingNote
from satgrn.io.models.reading import parse_model
from satgrn.saving import save

HANG_SECONDS = 10
SERIES_OPTIONS = [
    {},
    {},
    {"merge": "mean"},
    {"genes_in": "rows"},
    {"binarize": "median", "margin": 0.1},
    {"top_variable": 1, "min_range": 1},
    {"scale": "log", "genes": "A,B"},
    {"scale": "ct", "threshold": 30},
    {"header": False},
    {"time_column": "none", "ignore_column": "2"},
    {"time_column": "1,2", "time_unit": "month"},
    {"series_column": "1", "gene_column": "2"},
    {"gene_column": "1", "value_column": "3"},
]
PRIOR_OPTIONS = [
    {},
    {},
    {},
    {"source_column": "rows"},
    {"source_column": 2, "target_column": 1},
    {"column": "rank"},
]


def read_series(path: Path, rng: random.Random) -> None:
    (other := path.with_name("matrix.csv")).write_text(MATRIX)
    if path.stem == "sheet":
        io.read_series(other, samples=path)
    elif path.stem == "0h":
        (other := path.with_name("4h.txt")).write_text("A\t3\nB\t90\n")
        io.read_series([path, other], **rng.choice(SERIES_OPTIONS))
    elif path.stem == "listed":
        (other := path.with_name("samples.csv")).write_text("sample,time\nx_0,0\nx_1,steady\n")
        io.read_series(path, samples=other, **rng.choice(SERIES_OPTIONS))
    elif path.stem in ("times", "clusters"):
        other.write_text(CELLS)
        io.read_series(other, **{"pseudotime" if path.stem == "times" else "clusters": path})
    elif path.stem == "states":
        io.read_states(path, rng.choice([DATA, None]))
    elif path.stem == "steady":
        io.read_steady_states(path, DATA)
    else:
        io.read_series(path, **rng.choice(SERIES_OPTIONS))


def read_prior(path: Path, rng: random.Random) -> None:
    if path.stem == "genes":
        io.read_gene_list(path, GENES, wider=True)
    else:
        io.read_prior(path, rng.choice([GENES, None]), **rng.choice(PRIOR_OPTIONS))


def read_model(path: Path, rng: random.Random) -> None:
    """Whatever loads must also be written, and then load again with the same genes."""
    network = io.read_model(path)
    save(network, copy := path.with_name("copy" + rng.choice([".bnet", ".aeon", ".sbml", ".bnd"])))
    try:
        assert io.read_model(copy).genes == network.genes
    except InputError as error:
        raise AssertionError("An export does not load.") from error


def packed(path: Path, name: str, files: dict[str, bytes], rng: random.Random) -> Path:
    """Now and then the archive itself is damaged too."""
    with zipfile.ZipFile(archive := path.with_name(name), "w", zipfile.ZIP_DEFLATED) as writing:
        for own, content in files.items():
            writing.writestr(own, content)
    content = bytearray(archive.read_bytes())
    for _ in range(rng.choice([0, 0, 0, 1, 4])):
        content[rng.randrange(len(content))] = rng.randrange(256)
    archive.write_bytes(content)
    return archive


def read_ginsim(path: Path, rng: random.Random) -> None:
    if path.name != "old.ginml":
        files = {name: text.encode() for name, text in SEEDS["ginsim"]} | {path.name: path.read_bytes()}
        path = packed(path, "m.zginml", files, rng)
    read_model(path, rng)
    Problem(model=path)


def read_networks(path: Path, rng: random.Random) -> None:
    if path.suffix == ".bnet":
        path = packed(path, "set.zip", {"1.bnet": b"A, B\nB, !A\n", "2.bnet": path.read_bytes()}, rng)
    io.read_networks(path)


def read_demands(path: Path, rng: random.Random) -> None:
    model = parse_model(GINML.encode(), "m.ginml")
    if path.stem == "experiments":
        read_experiments(path)
    elif path.stem == "readout":
        readout_of(path, DATA)
    else:
        problem = Problem(**{"model": model, "states": {"X": "Tf=1", "no #1": "Low=0"}, path.stem: path})
        assert replace(problem).statements == problem.statements


PARSERS: dict[str, Callable[[Path, random.Random], None]] = {
    "series": read_series,
    "priors": read_prior,
    "rules": read_model,
    "sbml": read_model,
    "json": read_model,
    "ginsim": read_ginsim,
    "maboss": read_model,
    "sets": read_networks,
    "demands": read_demands,
}


def mutated(text: str, others: list[str], rng: random.Random) -> bytes:
    """A few edits to whole tokens, lines or XML tags, and now and then to raw bytes."""
    for _ in range(rng.choice([1, 1, 2, 3, 6])):
        pattern = rng.choice([r"[\w.]+|\W", r"[\w.]+|\W", r".*\n|.+", r"<[^>]*>|[^<]+"])
        parts = re.findall(pattern, text) or [""]
        at, donor = rng.randrange(len(parts)), rng.choice(re.findall(pattern, rng.choice(others)))
        new = rng.choice(["", donor, donor + parts[at], rng.choice(TOKENS), parts[at] + rng.choice(TOKENS)])
        if rng.random() < 0.03:
            new = parts[at][:100] * rng.choice([2, 50, 3000])
        if rng.random() < 0.1:
            text = text.replace(parts[at], new[:20]) if parts[at] else text
        else:
            text = "".join([*parts[:at], new, *parts[at + 1 :]])
    content = bytearray(text[:500_000].encode(rng.choice(["utf-8"] * 18 + ["utf-16", "cp1252"]), "replace"))
    if content and rng.random() < 0.05:
        content[rng.randrange(len(content))] = rng.randrange(256)
    return bytes(content)


def fuzz(parser: str, seconds: float, cases: int | None, seed: int) -> int:
    rng, seeds, end = random.Random(seed), SEEDS[parser], time.monotonic() + seconds
    read, faults = 0, set()
    with tempfile.TemporaryDirectory() as folder:
        for done in count():
            if done == cases or time.monotonic() > end:
                break
            name, text = rng.choice(seeds)
            (path := Path(folder, name)).write_bytes(mutated(text, [each for _, each in seeds], rng))
            signal.setitimer(signal.ITIMER_PROF, HANG_SECONDS)
            try:
                PARSERS[parser](path, rng)
                read += 1
            except InputError:
                pass
            except Exception as error:
                if (place := str(traceback.extract_tb(error.__traceback__)[-1])) not in faults:
                    print(name, repr(path.read_bytes()[:600]), traceback.format_exc(-3), flush=True)
                faults.add(place)
    signal.setitimer(signal.ITIMER_PROF, 0)
    print(f"{parser}: {done:,} files, {read:,} read, {len(faults)} faults", flush=True)
    return len(faults)


def hang(*_: object) -> None:
    raise RuntimeError(f"One file took more than {HANG_SECONDS} s of CPU time.")


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("parsers", nargs="*", default=list(PARSERS), help=", ".join(PARSERS))
    options.add_argument("--seconds", type=float, default=600, help="for each parser")
    options.add_argument("--cases", type=int, help="stop after this many files for each parser")
    options.add_argument("--seed", type=int, default=0)
    given = options.parse_args()
    warnings.simplefilter("error")
    warnings.simplefilter("ignore", ReadingNote)
    signal.signal(signal.SIGPROF, hang)
    sys.exit(bool(sum(fuzz(parser, given.seconds, given.cases, given.seed) for parser in given.parsers)))
