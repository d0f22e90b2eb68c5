"""One experiment, written in random mixtures of forms, is read as its tidy form or refused."""

from io_helpers import Mixer, by_gene
from satgrn.io import read_series

SCHEDULES = [(0, 1, 2, 3), (0, 6, 24, 48), (1, 2, 4, 8, 24), (0, 10, 20), (0, 0.5, 1, 2, 4, 8), (2, 4, 6, 8)]
GENES = [("gA", "gB", "gC"), ("Gata1", "Spi1"), ("9001", "7157", "672"), ("G1", "G2", "G3", "G4"), ("myc",)]
# The known words, and then unknown ones.
WORDS = {
    "time": (["time", "Time (h)", "hours", "hpi", "Age", "ZT"], ["Zeit", "when", "x"]),
    "series": (["series", "replicate", "Mouse", "genotype"], ["Tier", "lot"]),
    "gene": (["gene", "Symbol", "EntrezID", "Target"], ["Gen", "thing"]),
    "value": (["value", "expression", "TPM"], ["Wert", "y"]),
}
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
    """Draws an experiment and a way to write it."""

    def __init__(self, seed):
        super().__init__(seed, WORDS)
        rng = self.rng
        self.genes, self.scale = rng.choice(GENES), rng.choice(list(SCALES))
        hours, spell = rng.choice(SCHEDULES), rng.choice(SPELLINGS)
        self.names = rng.choice([[None], [None], ["wt", "ko"], ["1", "2"], ["1", "2", "3"]])
        self.samples = [(name, spell(hour)) for name in self.names for hour in hours]
        self.bits = {}
        for gene in self.genes:
            bits = [0, 1, 0, 1, *(rng.randrange(2) for _ in self.samples[4:])][: len(self.samples)]
            self.bits[gene] = dict(zip(self.samples, rng.sample(bits, len(bits)), strict=True))
        self.expected = {
            gene: sorted("".join(str(bits[name, spell(hour)]) for hour in hours) for name in self.names)
            for gene, bits in self.bits.items()
        }
        if rng.random() < 0.4:
            rng.shuffle(self.samples)
            # Times of day that are out of order may run past midnight.
            self.plain = spell is not SPELLINGS[-1]

    def value(self, gene, sample):
        return SCALES[self.scale](self.bits[gene][sample], self.rng.random())

    def labels(self, samples):
        columns = [[self.word("time"), *(time for _, time in samples)]]
        if len(self.names) > 1:
            columns.insert(self.rng.randrange(2), [self.word("series"), *(name for name, _ in samples)])
        return columns

    def extras(self, columns):
        rows = len(columns[0]) - 1
        if self.sometimes(0.2):
            columns.append(["notes", *(self.rng.choice(["", "new medium"]) for _ in range(rows))])
        if self.sometimes(0.15, plain=False):
            columns.insert(
                self.rng.choice([0, len(columns)]),
                ["who", *(f"tube {chr(65 + at % 26)}{at}" for at in range(rows))],
            )
        if rows > 3 and self.sometimes(0.2, plain=False):
            columns.insert(0, [self.rng.choice(["", "Nr"]), *map(str, range(1, rows + 1))])
        return columns

    def wide(self):
        labels = self.labels(self.samples)
        genes = [[gene, *(self.value(gene, sample) for sample in self.samples)] for gene in self.genes]
        rows = list(
            zip(
                *self.extras(genes + labels if self.sometimes(0.15, plain=False) else labels + genes),
                strict=True,
            )
        )
        if len(rows[0]) == len(labels) + len(genes) and rows[0][0] == labels[0][0] and self.sometimes(0.2):
            sums = (f"{sum(map(float, column[1:])):g}" for column in genes)
            rows.append(("Total", *[""] * (len(labels) - 1), *sums))
        return rows

    def turned(self):
        columns = [["" if self.sometimes(0.2, plain=False) else self.word("gene"), *self.genes]]
        if self.sometimes(0.3):
            columns.append(["Length", *(str(900 + 337 * at) for at in range(len(self.genes)))])
        if self.sometimes(0.3):
            columns.append(["description", *["a kinase"] * len(self.genes)])
        self.plain &= len(self.names) == 1
        for name, time in self.samples:
            columns.append(
                [f"{name}_{time}" if name else time, *(self.value(gene, (name, time)) for gene in self.genes)]
            )
        return list(zip(*columns, strict=True))

    def long(self):
        cells = [(gene, sample) for gene in self.genes for sample in self.samples]
        columns = self.labels([sample for _, sample in cells])
        columns.insert(self.rng.randrange(3), [self.word("gene"), *(gene for gene, _ in cells)])
        columns.append(
            ["Cq" if self.scale == "ct" else self.word("value"), *(self.value(*cell) for cell in cells)]
        )
        return list(zip(*self.extras(columns), strict=True))

    def text(self):
        layout = self.rng.choice([self.wide, self.turned, self.long])
        rows, delimiter = layout(), self.rng.choice(",\t;")
        headless = len(rows) > 2 and self.sometimes(0.08, plain=False)
        title = (
            ["Ct values"]
            if self.scale == "ct" and layout != self.long
            else ["My experiment"] * self.sometimes(0.2)
        )
        return "\n".join([*title, *map(delimiter.join, rows[headless:])]) + "\n"

    def found_and_expected(self, path):
        found = by_gene(read_series(path))
        return {gene: sorted(states.split()) for gene, states in found.items()}, self.expected


def test_an_experiment_is_read_as_it_is_or_refused(tmp_path):
    Writer.check_read_or_refused(tmp_path / "data.csv")
