"""Check a folder of .bnet models through each format, and against libsbml, AEON and BoolNet.

The environment variable RSCRIPT names an Rscript that has BoolNet.
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

import biodivine_aeon as aeon
import libsbml

from satgrn import io, save
from satgrn.io.models.identifiers import identifiers
from satgrn.model import Network

# BoolNet lists fixed points through a SAT solver, one state a line, after the genes' names.
BOOLNET = """
suppressMessages(library(BoolNet)); path <- commandArgs(TRUE)[1]
net <- if (endsWith(path, "sbml")) loadSBML(path) else loadNetwork(path)
none <- function(error) if (grepl("not able to identify any", error$message)) NULL else stop(error)
found <- tryCatch(getAttractors(net, method = "sat.restricted", maxAttractorLength = 1), error = none)
cat(net$genes, "\\n")
for (at in seq_along(found$attractors)) cat(unlist(getAttractorSequence(found, at)), "\\n")
"""

FixedPoints = set[frozenset[str]]
"""Each as the genes that are on."""


def aeon_fixed_points(model: aeon.BooleanNetwork) -> FixedPoints:
    states = aeon.FixedPoints.symbolic(aeon.AsynchronousGraph(model)).vertices()
    return {frozenset(gene for gene, on in state.to_named_dict().items() if on) for state in states}


def boolnet_fixed_points(path: Path) -> FixedPoints:
    script = path.with_name("fixed.R")
    script.write_text(BOOLNET)
    lines = subprocess.check_output([os.environ.get("RSCRIPT", "Rscript"), script, path], text=True)
    genes, *states = map(str.split, lines.splitlines())
    return {frozenset(gene for gene, bit in zip(genes, state, strict=True) if bit == "1") for state in states}


def same_functions(original: aeon.BooleanNetwork, export: aeon.BooleanNetwork) -> bool:
    """Compared as decision diagrams, by code that shares nothing with satgrn."""
    space = aeon.BddVariableSet(original.variable_names())

    def function(model: aeon.BooleanNetwork, gene: str) -> aeon.Bdd:
        return space.eval_expression(str(model.get_update_function(gene) or gene))

    return all(function(original, gene) == function(export, gene) for gene in original.variable_names())


def check(path: Path, network: Network, folder: Path) -> int:
    """The number of fixed points, on which all agree."""
    assert identifiers(network.genes) == list(network.genes), "the check compares by name"
    original, found = aeon.BooleanNetwork.from_file(str(path)), []
    for extension in (".json", ".aeon", ".bnet", ".sbml"):
        save(network, export := folder / f"model{extension}")
        assert io.read_model(export) == network, extension
        if extension != ".json":
            loaded = aeon.BooleanNetwork.from_file(str(export))
            assert same_functions(original, loaded), extension
            found.append(aeon_fixed_points(loaded))
        if extension in (".bnet", ".sbml"):
            found.append(boolnet_fixed_points(export))
    assert all(each == found[0] for each in found), list(map(len, found))
    document = libsbml.readSBMLFromFile(str(export))
    document.checkConsistency()
    assert not document.getNumErrors(libsbml.LIBSBML_SEV_ERROR), document.getErrorLog().toString()
    return len(found[0])


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("models", type=Path, help="a folder of .bnet files")
    with tempfile.TemporaryDirectory() as scratch:
        for model in sorted(options.parse_args().models.glob("*.bnet")):
            read = io.read_model(model)
            print(
                f"{model.name}: {len(read.genes)} genes, {check(model, read, Path(scratch))} fixed points",
                flush=True,
            )
