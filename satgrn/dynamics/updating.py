"""The three ways to update a network."""

from satgrn.dynamics.asynchronous import Asynchronous
from satgrn.dynamics.permissive import Permissive
from satgrn.dynamics.semantics import Semantics
from satgrn.dynamics.synchronous import Synchronous
from satgrn.model import Dynamics

SEMANTICS: dict[Dynamics, type[Semantics]] = {
    "sync": Synchronous,
    "async": Asynchronous,
    "permissive": Permissive,
}
