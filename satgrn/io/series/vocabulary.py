"""The words in a series table's header. Some settle a column's role, and some need its cells to agree."""

import re
from collections.abc import Sequence
from typing import Literal

from satgrn.io.names import keyword
from satgrn.io.regex import deferred
from satgrn.io.series.times import UNITS

Role = Literal["series", "time", "perturbation", "sample", "gene", "value", "remark"]
CtSign = Literal["header", "title", "formula", "file name", None]
"""What calls a table's values Ct. Only a header, or a cell such as Undetermined, settles that they are."""

TIDY = ("series", "time", "perturbation")
BATCH = "batch"
SWITCHES = ("condition", "treatment")
"""After the first column and with cells of 0 and 1, these are inputs of the network."""

SURE: dict[Role, str] = {
    "series": "series seriesid timeseries timecourse replicate replicates experiment condition treatment "
    "genotype trajectory",
    "time": "time times timepoint timepoints timestep timestamp pseudotime hour hours minute minutes seconds "
    "day days",
    "perturbation": "perturbation perturbations",
    "sample": "sample samples sampleid samplename",
    "gene": "gene genes geneid genename genesymbol symbol probe probeid idref orf feature variable",
    "value": "value values expression",
    "remark": "note notes comment comments remark remarks description annotation",
}
# Most of these could also name a gene or another quantity in the network.
LIKELY: dict[Role, str] = {
    "series": "rep run batch group strain id mouse animal rat fish embryo plant patient subject donor "
    "individual participant culture clone line cellline tissue organ sex cohort dose concentration biorep",
    "time": "hpi dpi wpi hpf dpf hpa dpa dpc div zt week weeks month months year years age stage date "
    "elapsed dpt t h hr hrs min mins sec step tp ct",
    "gene": "target targetname targetgene name names locus locustag protein proteins majorityprotein "
    "transcript entrez entrezgene ensembl ensemblgene uniprot refseq accession probeset mirna analyte assay "
    "detector detectorname hgncsymbol mgisymbol externalgenename genenames ncbi",
    "value": "count counts rawcount readcount tpm fpkm rpkm cpm intensity abundance level signal expr "
    "measurement foldchange rq",
    "remark": "rin od od600 temperature weight bodyweight viability librarysize libsize sizefactor "
    "totalreads mappedreads plate well lane",
}
IN_A_PHRASE: dict[Role, str] = {
    "series": "replicate rep",
    "time": "time timepoint pseudotime hour hours minutes day days week weeks months age stage hpi dpi zt",
}
ROLES, HINTS, PHRASE_WORDS = (
    {word: each for each, words in table.items() for word in words.split()}
    for table in (SURE, LIKELY, IN_A_PHRASE)
)
ROLES |= {f"time{link}{unit}": "time" for link in ("", "in") for unit in UNITS if unit}
SHORT_TIMES = ("t", "h", "hr", "hrs", "min", "mins", "sec", "step", "tp", "ct", "dpa", "dpt", "div", "hpa")
"""Each is also the name of a gene, mostly of the fly."""
GENE_NAMES_TOO = (*SHORT_TIMES, "rep", "run", "id", "line")

ANNOTATION = deferred(
    r"(gene|transcript|effective|eff|exon|sequence)?(length|len|width|start|end|stop)|chr|chrom(osome)?|strand"
    r"|gc(content)?|basemean|aveexpr|log2?(fc|foldchange)|lfcse|stat|(adj)?p(val|value|adj)|fdr|qvalue|taxid"
)
CT_HEADER = deferred(
    r"(mean|avg|average|raw|median|normali[sz]ed)?(δ|d|delta)*"
    r"(c(t|т|q|p|rt)|(threshold|quantification)cycle|cyclethreshold|crossingpoint)(mean|avg|average|values?)?"
)
CT_BESIDE = deferred(r"^[δd]*c[tq][ _.(]+(?![\d.]+$)\w|\w[ _.(]+[δd]*c[tq]\)?$", re.IGNORECASE)
NUMBERING = deferred(r"(?i:(.*[\W_])?(id|no|nr|index|number)\.?)|.*[a-z]I[dD]")
CT_WORD = deferred(r"(?<![A-Za-z^-])(?:[Δ∆d]*C[tqт]|C[TQ](?= values?\b|\)|$))(?![A-Za-z\d])")
SUBTRACTED_CT = deferred(
    r"(?i)(?<![\w.])(?:[34]\d|50|lod|(?:c[tq])?[ _]?max)[ _]*(?:[-−–]|minus)[ _]*[δ∆d]*c[tq](?![a-z]| values)"
)
"""As in `40 - Ct`. Such values rise with expression."""
RELATIVE = r"(?<![a-z])(?:fold|(?:l|log)?fc(?![a-z])|rq(?![a-z])|ratio|rel(?:ative)?[\W_]*(?:expr|quant))"
"""Beside such a quantity, as in `fold change (ΔΔCt)`, Ct only names the method."""
CT_FORMULA = deferred(
    r"(?i)\^|minus|negative|inver[st]|subtract|[=(]\s*[-−–]|[-−–]\s*(?:[δ∆]|d+c|delta)|[34]\d\s*[-−–]"
    rf"|{RELATIVE}"
)
"""In a title that speaks of Ct values, these leave open which way round the values run."""


def role(header: str) -> Role | None:
    """The role that the header settles."""
    return ROLES.get(keyword(_without_channel(header)))


def _without_channel(header: str) -> str:
    """GEOquery heads a column `time:ch1`, and R reads that as `time.ch1`."""
    return header.removesuffix(":ch1").removesuffix(".ch1")


def hint(header: str) -> Role | None:
    """The role that the header settles or suggests."""
    header = _without_channel(header)
    word = keyword(header)
    if found := ROLES.get(word) or HINTS.get(word):
        return found
    stem = re.sub(r"(ids?|no|nr|number)$", "", word)
    if (found := ROLES.get(stem) or HINTS.get(stem)) in ("series", "gene") and stem not in GENE_NAMES_TOO:
        return found
    if re.search(r"\d", header):
        return None
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header[:100]).lower())
    return next((PHRASE_WORDS[each] for each in words if each in PHRASE_WORDS), None)


def is_annotation(header: str) -> bool:
    """Whether a column beside the samples describes the genes."""
    return role(header) == "remark" or hint(header) == "gene" or bool(ANNOTATION.fullmatch(keyword(header)))


def are_ct(headers: Sequence[str]) -> bool:
    """Whether each of the headers has Ct beside the name of its gene or sample. CT 4 is a circadian time."""
    return all(CT_BESIDE.search(name[:200]) and not CT_FORMULA.search(name[:200]) for name in headers)


def is_ct(header: str) -> bool:
    """Whether a column of values holds cycle thresholds or their differences, but not minus those."""
    return (
        bool(CT_HEADER.fullmatch(keyword(header.replace("∆", "d").replace("C(", "C"))))
        and header[0] not in "-−"
    )
