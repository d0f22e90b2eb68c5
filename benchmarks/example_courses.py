"""Writes examples/time-course: cultures that are simulated from the blood model, and a partly wrong prior."""

from pathlib import Path

import numpy as np
import pandas as pd

import lab_data
import satgrn

EXAMPLES = Path(__file__).parents[1] / "examples"


def main():
    rng = np.random.default_rng(0)
    truth = satgrn.read_model(EXAMPLES / "blood" / "model.bnet")
    rows = []
    for number, culture in enumerate(lab_data.cultures(truth, "varied", "hill", rng), 1):
        for hour, levels in zip(lab_data.HOURS["varied"], culture.levels, strict=True):
            readings = rng.normal(levels[: len(truth.genes)], lab_data.NOISE).round(2)
            sample = {"series": f"culture{number}", "time": f"{hour:g}h"}
            rows.append(sample | dict(zip(truth.genes, readings, strict=True)))
    folder = EXAMPLES / "time-course"
    folder.mkdir(exist_ok=True)
    pd.DataFrame(rows).to_csv(folder / "levels.csv", index=False)
    satgrn.write_prior(satgrn.imperfect_prior(truth, 0.6, 0.7, 0), folder / "prior.csv")


if __name__ == "__main__":
    main()
