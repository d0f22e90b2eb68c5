from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from satgrn.dynamics.fit import mismatches
from satgrn.evaluation.compare import Comparison, Entry
from satgrn.evaluation.generators import imperfect_prior, random_network, random_series
from satgrn.inference.solve import solve
from satgrn.model import Edge, Network, Rule
from satgrn.problem import Problem
from satgrn.report.drawing import network_svg
from satgrn.report.page import compare_report, solve_report
from satgrn.result import Count, Member, Repair, Result

ODD_NAMES = (
    "<b>A</b>",
    'say "hi" & go',
    "</svg><script>alert(1)</script>",
    "NF-κB",
    "{{ 7 * 7 }}",
    "WWWWWWWW",
)

CLASHING_LABELS = """
[...document.querySelectorAll("svg")].flatMap(svg => {
  const frame = svg.getBoundingClientRect();
  const labels = [...svg.querySelectorAll("text")]
    .map(text => [text.textContent, text.getBoundingClientRect()]);
  const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
  return labels.filter(([, a], at) =>
    a.left < frame.left - 1 || a.right > frame.right + 1
    || a.top < frame.top - 1 || a.bottom > frame.bottom + 1
    || labels.slice(0, at).some(([, b]) => overlap(a, b))
  ).map(([text]) => text);
})
"""


def solved(genes, names=None):
    """A network as the answer to noisy measurements of itself."""
    network = random_network(genes, 2, "canalizing", seed=1)
    network = Network(names or network.genes, network.rules)
    data, rng = random_series(network, 3, 6, noise=0.05), np.random.default_rng(0)
    series = [replace(each, levels=rng.normal(each.states, 0.1)) for each in data.series]
    series[1] = replace(series[1], name=network.genes[0], perturbation={network.genes[1]: 0})
    data = replace(data, series=tuple(series), thresholds=np.full(genes, 0.5))
    problem = Problem(data, prior=imperfect_prior(network))
    edges = tuple(edge._replace(support=rng.random()) for edge in network.edges)
    return Result("optimal", data.genes, "kernel", network, mismatches(network, problem), edges), problem


@pytest.fixture
def show(browser, tmp_path):
    """Opens a page, and checks that it fetches nothing, logs nothing and has only clear labels."""

    def opened(page):
        path = tmp_path / "report.html"
        path.write_text(page, encoding="utf-8")
        browser.open(path)
        assert browser.value(CLASHING_LABELS) == []
        assert browser.value("document.documentElement.scrollWidth <= innerWidth")
        requests = {each["request"]["url"] for each in browser.seen("Network.requestWillBeSent")}
        assert requests - {"data:,"} == {path.as_uri()}
        assert browser.seen("Log.entryAdded", "Runtime.consoleAPICalled", "Runtime.exceptionThrown") == []
        return lambda selector, value="each.textContent": browser.value(
            f"[...document.querySelectorAll({selector!r})].map(each => {value})"
        )

    return opened


@pytest.mark.parametrize(("genes", "names"), [(6, ODD_NAMES), (50, None), (200, None)])
def test_the_page_draws_every_gene_edge_and_mismatch(show, genes, names):
    result, problem = solved(genes, names)
    find = show(solve_report(result, problem, Count(10**5000, "exact", 0), "satgrn solve '<i>.csv'"))
    assert sorted(find("#network .gene text")) == sorted(result.genes)
    assert find("#rules tbody th") == list(result.genes)
    drawn = find("#network .edge", "[each.dataset.source, each.dataset.target, each.dataset.sign]")
    assert sorted(map(tuple, drawn)) == sorted(edge[:3] for edge in result.network.edges)
    listed = {row[:2] for row in problem.prior.edges} & {edge[:2] for edge in result.edges}
    assert len(find("#network .prior")) == len(listed)
    assert sum(find("#data .mismatch", "each.getAttribute('d').split('M').length - 1")) == result.mismatches
    assert len(find("#curves svg")) == genes
    assert "1.00 × 10⁵⁰⁰⁰" in find("#count")[0]
    assert find("#command") == ["satgrn solve '<i>.csv'"]
    assert find("script") == []
    states = " ".join(find("#states .state title")).split()
    assert sorted(states) == ([f"{state:06b}" for state in range(64)] if genes == 6 else [])


def test_the_page_explains_a_conflict(show):
    _, problem = solved(6)
    conflict, repairs = (Member("required", "<A> must regulate B"),), (Repair("Raise -k to 4.", problem),)
    result = Result("infeasible", problem.genes, "sat", conflict=conflict, repairs=repairs)
    assert show(solve_report(result, problem))("#conflict li") == ["<A> must regulate B", "Raise -k to 4."]


def test_the_comparison_has_a_row_for_each_method(show):
    result, problem = solved(6, ODD_NAMES)
    entries = (
        Entry("solve", "optimal", result.network, result.network.edges, 10, 3),
        Entry("reveal", "refused", notes=("Too <many> genes.",)),
    )
    find = show(compare_report(Comparison(problem.genes, 90, entries), problem, "satgrn compare"))
    assert find("#methods tbody th") == ["solve", "reveal"]
    assert find("#methods li") == ["reveal: Too <many> genes."]
    assert len(find("#agreement tbody tr")) == len(find(".edge")) == len(result.network.edges)


def test_the_drawing_alone_is_xml_with_the_likely_edges_of_other_networks():
    network = Network(("<b>A</b>", "B\x07", "C"), (Rule((1,), "10"), Rule.constant(0), Rule.constant(1)))
    others = [Edge("C", "C", "±", 0.6), Edge("C", "<b>A</b>", "+", 0.2)]
    groups = list(ElementTree.fromstring(network_svg(network, others)).iter())
    kinds = [(each.get("class"), each.get("data-sign")) for each in groups if each.get("data-sign")]
    assert kinds == [("edge", "-"), ("edge other", "±")]
    assert {"<b>A</b>", "C"} <= {each.text for each in groups}


def test_a_network_without_edges_still_shows_its_genes():
    picture = ElementTree.fromstring(network_svg(Network(("A", "B"), (Rule.constant(0),) * 2)))
    assert [each.get("data-gene") for each in picture.iter() if each.get("data-gene")] == ["A", "B"]


def test_fates_and_overruled_cells_stay_text(browser, tmp_path):
    stem, red = ODD_NAMES[0], "red & <i>round"
    states = {stem: "A=1,B=0,C=0", red: "B=1,C=0", "white": "B=0,C=1", "both": "B=1,C=1"}
    said = [f"steady {red}", "steady white", f"{stem} -> {red}", f"{stem} -> white", f"{stem} -/> both"]
    problem = Problem(states=states, require=said, k=2, noise=0)
    (page := tmp_path / "fates.html").write_text(solve_report(solve(problem), problem), encoding="utf-8")
    browser.open(page)
    text = browser.value("document.querySelector('#fates').innerText")
    assert all(words in text for words in (stem, red, "white", "Overruled", "permissive"))
    assert browser.value("document.querySelectorAll('#data .mismatch').length") == 1
    assert browser.value(CLASHING_LABELS) == []
