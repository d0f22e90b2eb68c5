"""Draws the pictures of the README and the guides again, from the same jobs that their text runs."""

from pathlib import Path

import satgrn
from satgrn.report import forecasts

HERE = Path(__file__).parent
EXAMPLES = HERE.parents[1] / "examples"
BLOOD = EXAMPLES / "blood"


def first_job():
    network = satgrn.random_network(10, 2)
    return satgrn.network_svg(satgrn.solve(satgrn.Problem(satgrn.random_series(network, 10, 6, 0.03))))


def time_course():
    folder = EXAMPLES / "time-course"
    problem = satgrn.Problem(satgrn.read_series(folder / "levels.csv"), prior=folder / "prior.csv")
    return satgrn.network_svg(satgrn.solve(problem), prior=problem.prior)


def screen():
    network = satgrn.random_network(8, 2, "canalizing", 1)
    cells = satgrn.random_screen(network, 4000, 6, seed=1)
    data = satgrn.read_series(cells, perturbations="perturbation", top_variable=8)
    return forecasts.shifts(satgrn.predict(satgrn.Problem(data), perturbation="G1=0,G2=0"))


def fates():
    files = {"states": BLOOD / "states.csv", "behaviour": BLOOD / "fates.txt", "prior": BLOOD / "prior.csv"}
    return satgrn.network_svg(satgrn.solve(satgrn.Problem(**files, only_prior=True, k=4)))


def repair():
    return satgrn.network_svg(satgrn.read_model(EXAMPLES / "yeast-cycle" / "model.bnet"))


def drug_targets():
    problem = satgrn.Problem(model=BLOOD / "model.bnet", states=BLOOD / "states.csv", dynamics="permissive")
    answer = satgrn.predict_each(problem, each=2, start="Progenitor", keep="EKLF,SCL,cJun,EgrNab,Gfi1")
    return forecasts.pair_maps(answer)[answer.fates.index("Erythrocyte")]


if __name__ == "__main__":
    for draw in (first_job, time_course, screen, fates, repair, drug_targets):
        # A report's page is white, but a reader's may be dark.
        picture = str(draw()).replace("<svg ", '<svg style="background: white" ', 1)
        (HERE / f"{draw.__name__.replace('_', '-')}.svg").write_text(picture, "utf-8")
