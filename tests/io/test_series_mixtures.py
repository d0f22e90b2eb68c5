"""One experiment, written in random mixtures of forms, ends at its tidy form if the advice is followed."""

from collections import Counter

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from io_helpers import Mixer, by_gene, read_as_advised
from satgrn.errors import InputError
from satgrn.io import read_series

SCHEDULES = [(0, 1, 2, 3), (0, 6, 24, 48), (1, 2, 4, 8, 24), (0, 10, 20), (0, 0.5, 1, 2, 4, 8), (2, 4, 6, 8)]
GENES = [("gA", "gB", "gC"), ("Gata1", "Spi1"), ("9001", "7157", "672"), ("G1", "G2", "G3", "G4"), ("myc",)]
SERIES = [[None], [None], ["wt", "ko"], ["1", "2"], ["1", "2", "3"], ["rep1", "rep2"], ["fed", "starved"]]
# The known words, and then unknown ones.
WORDS = {
    "time": (["time", "Time (h)", "hours", "hpi", "Age", "ZT"], ["Zeit", "when", "x"]),
    "series": (["series", "replicate", "Mouse", "genotype"], ["Tier", "lot"]),
    "gene": (["gene", "Symbol", "EntrezID", "Target"], ["Gen", "thing"]),
    "value": (["value", "expression", "TPM"], ["Wert", "y"]),
    "sample": (["sample", "Sample ID", ""], ["library", "Run", "Probe"]),
}
# The word for the levels, and that for the statistic beside them.
STATISTICS = [("mean", "sd"), ("Mean", "SEM"), ("log2FC", "padj"), ("avg", "stdev"), ("signal", "p-value")]
SPELLINGS = [
    "{:g}".format,
    "{:g}h".format,
    "t{:g}".format,
    "{:g} hours".format,
    lambda hours: f"{hours / 24:g}d" if hours >= 24 else f"{hours * 60:g} min",
    lambda hours: f"{int(hours):02}:{round(hours % 1 * 60):02}",
]
SCALES = {
    "binary": lambda bit, jitter: str(bit),
    "fractions": lambda bit, jitter: f"{0.11 + 0.7 * bit + jitter / 10:.3f}",
    "logarithms": lambda bit, jitter: f"{4.1 + 5 * bit + jitter:.2f}",
    "counts": lambda bit, jitter: str(round(2 ** (3.2 + 8 * bit + 2.5 * jitter))),
    "ct": lambda bit, jitter: f"{30.1 - 10 * bit + jitter:.2f}",
}


class Writer(Mixer):
    """Draws an experiment and a way to write it, and knows which options are true of the file.

    A column is a list of its role, its header and its cells. `roles` has the role of each title.
    """

    def __init__(self, seed, folder):
        super().__init__(seed, WORDS)
        rng = self.rng
        self.folder = folder
        self.genes = rng.choice(GENES)
        self.scale = rng.choice(list(SCALES))
        self.names = rng.choice(SERIES)
        self.delimiter = rng.choice(",\t;")
        self.statistic = rng.choice(STATISTICS) if self.scale != "binary" and rng.random() < 0.3 else None
        self.roles = {}
        self.options = {}
        self.in_rows = False
        self.sample_names = {}
        hours = rng.choice(SCHEDULES)
        spell = rng.choice(SPELLINGS)
        self.samples = [(name, spell(hour)) for name in self.names for hour in hours]
        self.bits = {}
        for gene in self.genes:
            bits = [0, 1, 0, 1, *(rng.randrange(2) for _ in self.samples[4:])][: len(self.samples)]
            self.bits[gene] = dict(zip(self.samples, rng.sample(bits, len(bits)), strict=True))
        self.expected = {
            gene: sorted("".join(str(bits[name, spell(hour)]) for hour in hours) for name in self.names)
            for gene, bits in self.bits.items()
        }
        self.times = [spell(hour) for hour in hours]
        self.shuffled = rng.random() < 0.4
        if self.shuffled:
            rng.shuffle(self.samples)
            # Times of day that are out of order may run past midnight.
            self.plain = spell is not SPELLINGS[-1]

    def value(self, gene, sample):
        return SCALES[self.scale](self.bits[gene][sample], self.rng.random())

    def noise(self, count):
        return [f"{self.rng.random():.3f}" for _ in range(count)]

    def measured(self, role, subject, values):
        """A column of levels, perhaps with one of statistics after it."""
        if not self.statistic:
            return [[role, subject, *values]]
        level, statistic = self.statistic
        self.roles[subject] = role
        return [
            [role, f"{subject}_{level}", *values],
            ["ignore", f"{subject}_{statistic}", *self.noise(len(values))],
        ]

    def labels(self, samples):
        columns = [["time", self.word("time"), *(time for _, time in samples)]]
        if len(self.names) > 1:
            series = ["series", self.word("series"), *(name for name, _ in samples)]
            columns.insert(self.rng.randrange(2), series)
        return columns

    def extras(self, columns):
        rows = len(columns[0]) - 2
        if self.sometimes(0.2):
            columns.append(["ignore", "notes", *(self.rng.choice(["", "new medium"]) for _ in range(rows))])
        if self.sometimes(0.15, plain=False):
            tubes = ["ignore", "who", *(f"tube {chr(65 + at % 26)}{at}" for at in range(rows))]
            columns.insert(self.rng.choice([0, len(columns)]), tubes)
        if rows > 3 and self.sometimes(0.2, plain=False):
            columns.insert(0, ["ignore", self.rng.choice(["", "Nr"]), *map(str, range(1, rows + 1))])
        return columns

    def rows_of(self, columns):
        for number, (role, header, *_) in enumerate(columns, 1):
            self.roles[header or str(number)] = role
        return list(zip(*columns, strict=True))[1:]

    def gene_columns(self):
        return [
            column
            for gene in self.genes
            for column in self.measured("gene", gene, [self.value(gene, each) for each in self.samples])
        ]

    def wide(self):
        labels = self.labels(self.samples)
        genes = self.gene_columns()
        rows = self.rows_of(
            self.extras(genes + labels if self.sometimes(0.15, plain=False) else labels + genes)
        )
        if len(rows[0]) == len(labels) + len(genes) and rows[0][0] == labels[0][1] and self.sometimes(0.2):
            sums = (f"{sum(map(float, column[2:])):g}" for column in genes)
            rows.append(("Total", *[""] * (len(labels) - 1), *sums))
        return rows

    def turned(self):
        self.in_rows = True
        if not self.sample_names:
            self.plain &= len(self.names) == 1
            self.sample_names = {
                (name, time): f"{name}_{time}" if name else time for name, time in self.samples
            }
        columns = []
        if self.sometimes(0.3):
            columns.append(["ignore", "Length", *(str(900 + 337 * at) for at in range(len(self.genes)))])
        if self.sometimes(0.3):
            columns.append(["ignore", "description", *["a kinase"] * len(self.genes)])
        for sample, name in self.sample_names.items():
            columns += self.measured("sample", name, [self.value(gene, sample) for gene in self.genes])
        if self.sometimes(0.25, plain=False):
            # Among numbers, only its header shows that a column of numbers names the genes.
            header = "EntrezID" if self.genes[0].isdecimal() else self.word("gene")
            columns.insert(self.rng.choice([1, len(columns)]), ["gene", header, *self.genes])
        else:
            columns.insert(
                0, ["gene", "" if self.sometimes(0.2, plain=False) else self.word("gene"), *self.genes]
            )
        return self.rows_of(columns)

    def long(self):
        cells = [(gene, sample) for gene in self.genes for sample in self.samples]
        if self.sample_names:
            columns = [
                ["sample", self.word("sample") or "id", *(self.sample_names[each] for _, each in cells)]
            ]
        else:
            columns = self.labels([sample for _, sample in cells])
        columns.insert(self.rng.randrange(3), ["gene", self.word("gene"), *(gene for gene, _ in cells)])
        header = "Cq" if self.scale == "ct" else self.word("value")
        columns.append(["value", header, *(self.value(*cell) for cell in cells)])
        if self.statistic:
            self.plain &= self.statistic[1] != "sd"
            columns.append(["ignore", self.statistic[1], *self.noise(len(cells))])
        return self.rows_of(self.extras(columns))

    def by_sample(self):
        names = ["sample", self.word("sample"), *self.sample_names.values()]
        return self.rows_of(self.extras([names, *self.gene_columns()]))

    def with_sheet(self):
        """Only a sample sheet says what the samples are."""
        form = self.rng.choice(["GSM10{}", "lib-{}", "s{}"])
        self.sample_names = {sample: form.format(at) for at, sample in enumerate(self.samples, 1)}
        rows = self.rng.choice([self.turned, self.turned, self.long, self.by_sample])()
        self.options["samples"] = self.sheet()
        return rows

    def sheet(self):
        samples = self.rng.sample(self.samples, len(self.samples))
        self.plain &= ":" not in samples[0][1]
        columns = self.labels(samples)
        if self.sometimes(0.3):
            columns.append(["ignore", "group", *(f"{name}_{time}" for name, time in samples)])
        if self.sometimes(0.3):
            columns.append(["ignore", "sizeFactor", *self.noise(len(samples))])
        if self.sometimes(0.3):
            columns.insert(0, ["ignore", "title", *(f"culture {at}" for at in range(len(samples)))])
        header = self.word("sample")
        names = ["sample", header, *(self.sample_names[each] for each in samples)]
        columns.insert(self.rng.randrange(len(columns) + 1) if header else 0, names)
        return self.saved("sheet.csv", self.rows_of(columns), ["My samples"] if self.sometimes(0.2) else [])

    def stacked(self):
        """Each column has a label in each of two or three header rows."""
        # Nothing tells one gene above unknown words from a heading above genes.
        self.in_rows = self.rng.random() < 0.6 or (len(self.genes) == 1 and self.names[0] == "fed")
        levels = {"time" if self.in_rows else "gene": self.times if self.in_rows else self.genes}
        if len(self.names) > 1:
            levels["series"] = self.names
            self.plain &= self.in_rows or self.names[0] != "fed"
        if self.statistic or len(levels) == 1:
            levels["quantity"] = self.statistic or ["mean"]
        order = self.rng.sample(list(levels), len(levels))
        keys = [{}]
        for kind in order:
            keys = [key | {kind: label} for key in keys for label in levels[kind]]
        header = self.header_rows(order, keys)
        self.roles |= {f"row {number}": kind for number, kind in enumerate(order, 1)}
        self.roles[header[0][0] or header[-1][0]] = "gene" if self.in_rows else "time"
        body = []
        for first in self.genes if self.in_rows else self.times:
            row = [first]
            for key in keys:
                sample = (key.get("series"), key.get("time", first))
                is_level = not self.statistic or key["quantity"] == self.statistic[0]
                row += [self.value(key.get("gene", first), sample)] if is_level else self.noise(1)
            body.append(row)
        return header + body

    def header_rows(self, order, keys):
        merged = self.rng.random() < 0.6
        rows = []
        for depth, kind in enumerate(order, 1):
            row = [""]
            for at, key in enumerate(keys):
                same = at and all(key[each] == keys[at - 1][each] for each in order[:depth])
                row.append("" if merged and same else key[kind])
            rows.append(row)
        self.rng.choice([rows[0], rows[-1]])[0] = self.word("gene" if self.in_rows else "time")
        return rows

    def saved(self, name, rows, title):
        path = self.folder / name
        path.write_text("\n".join([*title, *map(self.delimiter.join, rows)]) + "\n")
        return path

    def write(self):
        layout = self.rng.choice([self.wide, self.turned, self.long, self.with_sheet, self.stacked])
        rows = layout()
        title = ["My experiment"] if self.sometimes(0.2) else []
        if self.scale == "ct" and "Cq" not in self.roles:
            title = ["Ct values"]
        if title:
            self.roles |= {f"row {at + 1}": self.roles.get(f"row {at}") for at in (1, 2, 3)}
        return self.saved("data.csv", rows, title)

    def is_true(self, keyword, value):
        if keyword == "samples":
            return self.sample_names and not self.options and self.sheet()
        if (keyword, value) == ("time_column", "none"):
            return self.in_rows and len(self.names) == 1 and not (self.shuffled or self.options)
        if keyword.endswith("_column"):
            return all(self.roles.get(title) == keyword.removesuffix("_column") for title in value.split(","))
        true = {"genes_in": "rows" if self.in_rows else "columns", "header": True, "time_unit": "hour"}
        return true.get(keyword) == value or (keyword, value) == ("scale", self.scale)


def check_layout(seed, folder):
    """Gives the number of questions that it took."""
    writer = Writer(seed, folder)
    path = writer.write()
    data, questions = read_as_advised(path, writer.is_true, **writer.options)
    found = {gene: sorted(states.split()) for gene, states in by_gene(data).items()}
    assert found == writer.expected, path.read_text()
    assert not (questions and writer.plain), path.read_text()
    return questions


def test_following_the_advice_ends_at_the_tidy_form(tmp_path):
    asked = Counter()

    @settings(max_examples=5 * settings().max_examples)
    @given(st.integers(0, 2**32))
    def check(seed):
        asked[bool(check_layout(seed, tmp_path))] += 1

    check()
    assert asked[False] > asked[True] > 0


@given(st.integers(0, 2**32))
def test_a_table_that_lost_its_header_is_refused(tmp_path_factory, seed):
    writer = Writer(seed, tmp_path_factory.getbasetemp())
    writer.statistic = None
    rows = writer.rng.choice([writer.wide, writer.turned, writer.long])()
    assume(len(rows) > 2)
    with pytest.raises(InputError, match="--"):
        read_series(writer.saved("headless.csv", rows[1:], []))
