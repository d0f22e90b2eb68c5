"""One prior, written in random mixtures of forms, is read as its tidy form or refused."""

from io_helpers import Mixer
from satgrn.io import read_prior

GENES = [
    ("gA", "gB", "gC", "gD"),
    ("Gata1", "Spi1", "Actb", "Myc"),
    ("MYC", "PTEN", "TP53"),
    ("7157", "672", "9001"),
]
# The known words, and then unknown ones.
WORDS = {
    "source": (["source", "TF", "Regulator", "from", "Kinase"], ["Quelle", "driver", "WHO"]),
    "target": (["target", "to", "Target gene", "Substrate"], ["Ziel", "driven", "WHOM"]),
    "sign": (["sign", "Effect", "mode"], ["Wirkung", "how"]),
    "weight": (["weight", "Score", "EdgeWeight"], ["Gewicht", "w"]),
}
SIGNS = [("+", "-"), ("1", "-1"), ("Activation", "Repression"), ("up-regulates activity", "down-regulates")]


class Writer(Mixer):
    """Draws a prior and a way to write it."""

    def __init__(self, seed):
        super().__init__(seed, WORDS)
        rng = self.rng
        self.genes = rng.choice(GENES)
        pairs = [(source, target) for source in self.genes for target in self.genes]
        self.signed, self.weighted = rng.random() < 0.6, rng.random() < 0.4
        self.edges = [
            (
                *pair,
                rng.choice("+-") if self.signed else None,
                rng.choice([0.25, 0.5, 0.9]) if self.weighted else None,
            )
            for pair in rng.sample(pairs, rng.randint(2, 6))
        ]
        # A column of nothing but 1 says only that the edges are there.
        self.edges[0] = (*self.edges[0][:2], "-" if self.signed else None, self.edges[0][3])
        self.spelled = dict(zip("+-", rng.choice(SIGNS), strict=True))

    def listed(self):
        outside = [("Zfp9", "Hand", *self.edges[0][2:])] * self.sometimes(0.3, plain=False)
        sources, targets, signs, weights = zip(*outside, *self.edges, strict=True)
        columns = [[self.word("source"), *sources], [self.word("target"), *targets]]
        columns += [[self.word("sign"), *map(self.spelled.get, signs)]] if self.signed else []
        columns += [[self.word("weight"), *map(str, weights)]] if self.weighted else []
        if self.sometimes(0.2):
            return list(zip(*columns, strict=True))[1:]
        if self.sometimes(0.3):
            columns.append(["PMID", *(str(2_000_000 + at) for at in range(len(sources)))])
        if self.sometimes(0.5):
            self.rng.shuffle(columns)
        return list(zip(*columns, strict=True))

    def sif(self):
        self.edges = [(*edge[:3], None) for edge in self.edges]
        self.plain &= not self.genes[0].isdecimal()
        return [(source, self.spelled.get(sign, "pp"), target) for source, target, sign, _ in self.edges]

    def matrix(self):
        entries = {edge[:2]: (edge[3] or 1) * (-1 if edge[2] == "-" else 1) for edge in self.edges}
        step = self.rng.choice([1, -1])
        corner = (
            ""
            if self.sometimes(0.4, plain=False)
            else "\\".join([self.word("source"), self.word("target")][::step])
        )
        rows = (
            (row, *(str(entries.get((row, column)[::step], 0)) for column in self.genes))
            for row in self.genes
        )
        return [(corner, *self.genes), *rows]

    def text(self):
        rows = self.rng.choice([self.listed, self.listed, self.sif, self.matrix])()
        title = ["Known edges"] * self.sometimes(0.2)
        return "\n".join([*title, *map(self.rng.choice(",\t;").join, rows)]) + "\n"

    def found_and_expected(self, path):
        found = read_prior(path, self.genes)
        # Beside a column of signs, one of numbers under an unknown header is passed over, with a note.
        width = 3 if "nothing from" in found.notes[0] and not self.plain else 4
        return ({edge[:width] for edge in edges} for edges in (found.edges, self.edges))


def test_a_prior_is_read_as_it_is_or_refused(tmp_path):
    Writer.check_read_or_refused(tmp_path / "prior.csv")
