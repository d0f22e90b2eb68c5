"""A message names the keyword in Python and the flag on the command line."""

import pytest

from satgrn import InputError, Problem
from strategies import dataset


def test_python_hears_of_keywords():
    with pytest.raises(InputError, match=r"^max_mismatches must be 0 or more"):
        Problem(dataset("0 1"), max_mismatches=-1)


def test_the_command_line_hears_of_flags(cli):
    done = cli("solve", "examples/hmec.csv", "--max-mismatches", -1, code=2)
    assert "--max-mismatches must be 0 or more" in done.stderr
