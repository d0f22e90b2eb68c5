"""Immutable, validated, solver-free data."""

from satgrn.model.arrays import MISSING, Flags, Floats, Ints, States, state_text
from satgrn.model.dataset import Dataset, Series, Transitions
from satgrn.model.formula import Formula
from satgrn.model.network import Edge, Network
from satgrn.model.prior import Prior, PriorEdge
from satgrn.model.problem import Observation, Problem
from satgrn.model.result import Count, Fit, Member, Repair, Result
from satgrn.model.rule import AnyRule, Rule, WideRule
from satgrn.model.tables import Form, Sign

__all__ = [
    "MISSING",
    "AnyRule",
    "Count",
    "Dataset",
    "Edge",
    "Fit",
    "Flags",
    "Floats",
    "Form",
    "Formula",
    "Ints",
    "Member",
    "Network",
    "Observation",
    "Prior",
    "PriorEdge",
    "Problem",
    "Repair",
    "Result",
    "Rule",
    "Series",
    "Sign",
    "States",
    "Transitions",
    "WideRule",
    "state_text",
]
