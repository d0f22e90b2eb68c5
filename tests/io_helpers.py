"""What the tests of satgrn.io share."""

import random
import re
from collections import Counter
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from satgrn.errors import InputError
from satgrn.io import read_series
from satgrn.model import Network, Rule, state_text

CASES = Path(__file__).parent / "io" / "cases"
AWKWARD = [
    *(
        "NKX2-5",
        "14-3-3",
        "MF(ALPHA)1",
        "NF-κB",
        "NF-λB",
        "NA",
        "true",
        "False",
        "A-1",
        "A_1",
        "a_1",
        "A_1_2",
    ),
    *("not", "all", "targets", "factors", "0", "1", "time", "source", "target", "x y", "a,b", "a;b", "#1"),
    *('say "hi"', "it's", "'=1", "=1+1", "@SUM(A1)", "-", "<b>&amp;</b>", "a\\", "a|b", "!a", "]]>", "_cell"),
]


def courses(data):
    """Each series as its states, joined by spaces."""
    return [" ".join(map(state_text, series.states)) for series in data.series]


def notes(data):
    return " ".join(data.notes)


@st.composite
def networks(draw, names=None):
    names = st.sampled_from(AWKWARD) if names is None else names
    genes = draw(st.lists(names, min_size=1, max_size=6, unique=True))
    rules = []
    for _ in genes:
        regulators = draw(st.lists(st.integers(0, len(genes) - 1), max_size=4, unique=True))
        rows = 1 << len(regulators)
        rules.append(Rule.reduced(regulators, draw(st.text("01", min_size=rows, max_size=rows))))
    return Network(tuple(genes), tuple(rules))


def by_gene(data):
    """Each gene's states, with a space between series."""
    return {
        gene: " ".join(state_text(series.states[:, at]) for series in data.series)
        for at, gene in enumerate(data.genes)
    }


class Mixer:
    """Writes a file in a random mixture of forms. `plain` is whether that has only documented ones."""

    def __init__(self, seed, words):
        """`words` has the known and the unknown headers of each role."""
        self.rng, self.words, self.plain = random.Random(seed), words, True

    def sometimes(self, chance, plain=True):
        happens = self.rng.random() < chance
        self.plain &= plain or not happens
        return happens

    def word(self, role):
        return self.rng.choice(self.words[role][self.sometimes(0.3, plain=False)])

    @classmethod
    def check_read_or_refused(cls, path):
        """A plain file must be read. Any other may be refused, with an option, but is never read wrongly."""
        outcomes = Counter()

        @settings(max_examples=5 * settings().max_examples)
        @given(st.integers(0, 2**32))
        def check(seed):
            writer = cls(seed)
            path.write_text(text := writer.text())
            try:
                found, expected = writer.found_and_expected(path)
            except InputError as error:
                assert not writer.plain and "--" in str(error), text
                outcomes["refused"] += 1
            else:
                assert found == expected, text
                outcomes["read"] += 1

        check()
        assert outcomes["read"] > outcomes["refused"] > 0


def advice_in(message):
    """The options that a message names, each as a keyword of read_series with its value."""
    advice = []
    for flag, value in re.findall(r"--([a-z-]+)(?: ('[^']*'|\S*[^\s.,]))?", message):
        if flag.endswith("header"):
            advice.append(("header", flag == "header"))
        else:
            advice.append((flag.replace("-", "_"), value.strip("'")))
    return advice


def read_as_advised(source, is_true, **options):
    """Reads as a user does, who answers each question with the first option in it that is true of the file.

    `is_true` takes a keyword and its value. It may give another value to use, such as a sheet's path.
    """
    for questions in range(6):
        try:
            return read_series(source, **options), questions
        except InputError as error:
            answers = [(keyword, value, is_true(keyword, value)) for keyword, value in advice_in(str(error))]
            new = [
                (keyword, value if verdict is True else verdict)
                for keyword, value, verdict in answers
                if verdict
            ]
            new = [(keyword, value) for keyword, value in new if options.get(keyword) != value]
            assert new, f"With {options}, no advice helps: {error}"
            options.update(new[:1])
    raise AssertionError(f"The questions do not end: {options}")
