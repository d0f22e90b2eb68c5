"""Spoils 1 to 3 rules in each model of FOLDER, and asks `revise` to find them.

clean, noisy: 30 series of 5 states from the true model, without noise and with 3% of the values flipped.
    A spoilt rule gives another value than the true one in at least --shown of the 120 transitions.
levels: 8 cultures as in lab.py. A spoilt rule differs in a sixth of the samples' states.
random: values that hold no signal.
large: a random model of 1,000 genes, with three rules of 20 regulators, against series and steady states.

`exact` is the share of runs that change just the spoilt genes, `alone` of those that leave the true model.
"""

import argparse
import json
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

import lab_data
import satgrn
from processes import COMMAND, timed
from satgrn import Dataset, Network, Rule, Series
from satgrn.io.models.rules import rule_of
from satgrn.model.formula import joined, literal, negation
from satgrn.model.tables import restricted
from satgrn.result import result_json

SERIES, LENGTH, NOISE = 30, 5, 0.03
DESIGNS = ("clean", "noisy", "levels", "random", "large")


def spoilt_rule(rule, genes, rng):
    """By one of six kinds of mistake. The formula is then worked out afresh from the table."""
    kind, other = rng.integers(6), int(rng.integers(genes))
    if not isinstance(rule, Rule):
        terms = list(rule.formula.operands)
        at = rng.integers(len(terms))
        terms[at : at + 1] = [negation(terms[at])] * int(kind < 3)
        return rule_of(joined(rule.formula.op, terms), "")
    if kind == 0 or not rule.regulators:
        return rule_of(
            joined(rng.choice(["and", "or"]), [rule.formula, literal(other, rng.random() < 0.5)]), ""
        )
    at = int(rng.integers(len(rule.regulators)))
    source = rule.regulators[at]
    if kind == 1:
        rest = [gene for gene in rule.regulators if gene != source]
        return Rule.reduced(rest, restricted(rule.table, at, rng.random() < 0.5))
    if kind in (2, 3):
        new = literal(source, False) if kind == 2 else literal(other)
        return rule_of(rule.formula.substituted(lambda gene: new if gene == source else literal(gene)), "")
    if kind == 4 and len(rule.formula.operands) > 1:
        return rule_of(joined("or" if rule.formula.op == "and" else "and", rule.formula.operands), "")
    row = rng.integers(len(rule.table))
    return Rule.reduced(
        rule.regulators, rule.table[:row] + "10"[int(rule.table[row])] + rule.table[row + 1 :]
    )


def spoilt(truth, states, shown, rng, genes=()):
    rules, count = {}, len(genes) or rng.integers(1, 4)
    while len(rules) < count:
        gene = genes[len(rules)] if genes else int(rng.integers(len(truth.genes)))
        own = truth.rules[gene]
        rule = spoilt_rule(own, len(truth.genes), rng)
        within = len(own.regulators) <= max(3, len(rule.regulators) + 1)
        if within and (rule.evaluate(states) != own.evaluate(states)).sum() >= shown:
            rules[gene] = rule
    return truth.replacing(rules), {truth.genes[gene] for gene in rules}


def courses(truth, rng):
    paths = [rng.integers(0, 2, (SERIES, len(truth.genes)), np.int8)]
    for _ in range(LENGTH - 1):
        paths.append(truth.step(paths[-1]))
    return np.stack(paths, axis=1)


def dataset(genes, paths, noise, rng):
    flipped = paths ^ (rng.random(paths.shape) < noise)
    return Dataset(genes, tuple(Series(each, str(at)) for at, each in enumerate(flipped)))


def revised(model, data, *options, steady=()):
    """Through the command, which reads binary data as they are. Levels go through Python."""
    began = time.perf_counter()
    if data.thresholds is not None:
        found = result_json(satgrn.revise(satgrn.Problem(data, model=model)))
        return found, time.perf_counter() - began
    with tempfile.TemporaryDirectory() as folder:
        satgrn.save(model, Path(folder, "model.bnet"))
        satgrn.write_series(data, Path(folder, "data.csv"))
        rows = [["state", *model.genes], *([f"s{at}", *state] for at, state in enumerate(steady))]
        Path(folder, "states.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
        printed, seconds, _ = timed([COMMAND, "revise", "model.bnet", "data.csv", "--json", *options], folder)
    return json.loads(printed), seconds


def one_model(truth, design, shown, rng):
    """The spoilt model's run, and then the true one's."""
    if design == "levels":
        cultures = lab_data.cultures(truth, "varied", rng.choice(lab_data.KINETICS), rng)
        data = lab_data.measured(truth.genes, lab_data.HOURS["varied"], cultures, rng.integers(1 << 30))
        count = len(truth.genes)
        data = Dataset(
            truth.genes,
            tuple(replace(s, states=s.states[:, :count], levels=s.levels[:, :count]) for s in data.series),
            data.thresholds[:count],
            scale=data.scale,
        )
        states = np.concatenate([each.shares[:-1, :count] > 0.5 for each in cultures]).astype(np.int8)
        shown = len(states) // 6
    else:
        paths = courses(truth, rng)
        data = dataset(truth.genes, paths, {"clean": 0, "noisy": NOISE, "random": 0.5}[design], rng)
        states = paths[:, :-1].reshape(-1, len(truth.genes))
    runs = [spoilt(truth, states, shown, rng)] * (design != "random") + [(truth, set())]
    return [(wrong, *revised(model, data)) for model, wrong in runs]


def summary(runs):
    def genes(found):
        return {each["gene"] for each in found["changed"]}

    def mean(values):
        return round(float(np.mean(values)), 3) if len(values) else None

    broken = [(wrong, found) for wrong, found, _ in runs if wrong]
    changes = [
        (each["support"], each["gene"] in wrong) for wrong, found, _ in runs for each in found["changed"]
    ]
    return {
        "runs": len(runs),
        "exact": mean([genes(found) == wrong for wrong, found in broken]),
        "alone": mean([not found["changed"] for wrong, found, _ in runs if not wrong]),
        "found": mean([gene in genes(found) for wrong, found in broken for gene in wrong]),
        "no_more": mean([len(found["changed"]) <= len(wrong) for wrong, found in broken]),
        "no_mismatch": mean([not found["mismatches"] for _, found in broken]),
        "sure_changes": sum(support >= 0.9 for support, _ in changes),
        "sure_right": mean([right for support, right in changes if support >= 0.9]),
        "others": sum(support < 0.9 for support, _ in changes),
        "others_claimed": mean([support for support, _ in changes if support < 0.9]),
        "others_right": mean([right for support, right in changes if support < 0.9]),
        "seconds": mean([seconds for *_, seconds in runs]),
        "slowest": round(max(seconds for *_, seconds in runs), 1),
    }


def large(rng):
    """A few inputs keep their value, so that there are several steady states."""
    truth, rules = satgrn.random_network(1000, 2, seed=int(rng.integers(1 << 30))), {}
    for gene in range(1000):
        sources = sorted(rng.choice(max(gene, 20), 20 if gene % 400 == 150 else 2, replace=False).tolist())
        literals = [literal(source, rng.random() < 0.6) for source in sources]
        terms = (joined("and", literals[at : at + 4]) for at in range(0, len(literals), 4))
        rules[gene] = (
            Rule((gene,), "01")
            if gene < 20
            else rule_of(joined("or", terms if len(sources) > 2 or gene % 2 else literals), "")
        )
    truth = Network(truth.genes, tuple(rules.values()))
    paths = courses(truth, rng)
    steady = paths[:4, -1]
    while (truth.step(steady) != steady).any():
        steady = truth.step(steady)
    model, wrong = spoilt(truth, paths[:, :-1].reshape(-1, 1000), 8, rng, (550, 77, 800))
    stated = ["--states", "states.csv", *(word for at in range(4) for word in ("--require", f"steady s{at}"))]
    for noise, options in ((0, ["--noise", "0"]), (0, []), (NOISE, [])):
        for states in (["--steady-states", "states.csv"], stated):
            found, seconds = revised(
                model, dataset(truth.genes, paths, noise, rng), *options, *states, steady=steady
            )
            changed = {each["gene"] for each in found["changed"]}
            row = {"noise": noise, "options": " ".join([*options, states[0]]), "exact": changed == wrong}
            print(
                json.dumps(
                    row
                    | {key: found[key] for key in ("status", "mismatches")}
                    | {"seconds": round(seconds, 1)}
                ),
                flush=True,
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("designs", nargs="*", default=DESIGNS, metavar="DESIGN")
    parser.add_argument("--shown", type=int, default=4)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    models = [satgrn.read_model(path) for path in sorted(options.folder.glob("*.bnet"))]
    for design in options.designs:
        rng = np.random.default_rng([options.seed, DESIGNS.index(design)])
        if design == "large":
            large(rng)
            continue
        runs = [run for truth in models for run in one_model(truth, design, options.shown, rng)]
        print(json.dumps({"design": design, **summary(runs)}), flush=True)


if __name__ == "__main__":
    main()
