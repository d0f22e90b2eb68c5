"""Immutable, validated, solver-free data."""

from satgrn.model.arrays import MISSING, Flags, Floats, Ints, States, state_text
from satgrn.model.dataset import Dataset, Series, Transitions
from satgrn.model.formula import Formula
from satgrn.model.network import Edge, Network
from satgrn.model.prior import Prior, PriorEdge
from satgrn.model.rule import AnyRule, Rule, WideRule
from satgrn.model.sketch import Sketch
from satgrn.model.statements import Cell, Dynamics, NamedStates, Statement
from satgrn.model.tables import Form, Sign

__all__ = ["MISSING", "Flags", "Floats", "Ints", "States", "state_text"]
__all__ += ["Dataset", "Edge", "Network", "Prior", "PriorEdge", "Series", "Transitions"]
__all__ += ["AnyRule", "Form", "Formula", "Rule", "Sign", "Sketch", "WideRule"]
__all__ += ["Cell", "Dynamics", "NamedStates", "Statement"]
