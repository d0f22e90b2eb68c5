"""Reading the files that biologists have, and writing the ones that their tools read."""

from importlib import import_module
from typing import TYPE_CHECKING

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

if TYPE_CHECKING:
    from satgrn.io.files import check_destination, write_atomically
    from satgrn.io.gene_lists import read_gene_list
    from satgrn.io.models.reading import read_model
    from satgrn.io.prior.reading import read_edges, read_prior
    from satgrn.io.saving import save
    from satgrn.io.series.reading import read_series
    from satgrn.io.steady_states import read_steady_states
    from satgrn.io.tidy import write_prior, write_series
else:
    # A small problem is solved sooner than all the readers load, so each loads when it is first used.
    _HOMES = {
        "check_destination": "files",
        "write_atomically": "files",
        "read_gene_list": "gene_lists",
        "read_model": "models.reading",
        "read_edges": "prior.reading",
        "read_prior": "prior.reading",
        "save": "saving",
        "read_series": "series.reading",
        "read_steady_states": "steady_states",
        "write_prior": "tidy",
        "write_series": "tidy",
    }

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
