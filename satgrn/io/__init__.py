"""Reading the files that biologists have, and writing the ones that their tools read."""

from satgrn.io.files import check_destination, write_atomically
from satgrn.io.gene_lists import read_gene_list
from satgrn.io.models.reading import read_model
from satgrn.io.prior.reading import read_edges, read_prior
from satgrn.io.saving import save
from satgrn.io.series.reading import read_series
from satgrn.io.steady_states import read_steady_states
from satgrn.io.tidy import write_prior, write_series

__all__ = [
    "check_destination",
    "read_edges",
    "read_gene_list",
    "read_model",
    "read_prior",
    "read_series",
    "read_steady_states",
    "save",
    "write_atomically",
    "write_prior",
    "write_series",
]
