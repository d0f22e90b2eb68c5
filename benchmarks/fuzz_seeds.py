"""The valid files that fuzz.py starts from, and the tokens that it puts into them."""

from satgrn.ensemble_files import network_lines
from satgrn.io import read_series
from satgrn.io.models.maboss import bnd_text
from satgrn.io.models.reading import parse_model
from satgrn.io.models.sbml_writing import sbml_text
from satgrn.io.results import network_json, stored_text
from satgrn.model import Network, Rule

GENES = ("A", "B", "NF-κB")
DATA = read_series([[0.1, 5, 1], [0.9, 2, 0]], genes=GENES)
NETWORK = Network(GENES, (Rule((1, 2), "0110"), Rule.constant(1), Rule((0,), "10")))
MATRIX = ",x_0,x_1,y_0,y_1\nA,0,1,1,0\nB,1,1,0,0\n"
CELLS = ",A,B\n" + "".join(f"c{at},{at},{at % 5}\n" for at in range(24))
WIDE = " | ".join(f"(g{at} & !g{at + 1})" for at in range(23))
STORED = stored_text({"genes": GENES, "network": network_json(NETWORK)}, {}, ())

GINML = """<!DOCTYPE gxl SYSTEM "GINML_2_2.dtd">
<gxl><graph class="regulatory" nodeorder="In Tf Low">
<node id="Low" maxvalue="1"><value val="1"><exp str="Tf &amp; !(Tf:2 | In)"/></value></node>
<node id="Tf" maxvalue="3"><parameter val="1"/><parameter idActiveInteractions="In:Tf Tf:Tf" val="3"/></node>
<node id="In" maxvalue="1" input="true"/>
<edge id="In:Tf" from="In" to="Tf" minvalue="1"/>
<edge id="In:Low" from="In" to="Low" minvalue="1"/>
<edge id="Tf:Tf" from="Tf" to="Tf" minvalue="1" maxvalue="2"/>
<edge id="Tf:Low" from="Tf" to="Low" effects="1:positive 2:negative"/>
</graph></gxl>"""

TOKENS = [
    *",;\t \n\r\"'#()!&|^=*$<>{}[]:\\?-+.\0",
    *(
        "0",
        "1",
        "2",
        "-1",
        "0,5",
        "1,234",
        "1.234,5",
        "1e999",
        "1e-320",
        "1e99",
        "9" * 5000,
        "²",
        "٣",
        "ß",
        "é",
    ),
    *("NA", "nan", "inf", "true", "null", "time", "series", "gene", "value", "sample", "perturbation", "A=0"),
    *(
        "4h",
        "12:30",
        "2024-01-31",
        "0001-01-01T00:00+23:00",
        "source",
        "target",
        "weight",
        "rank",
        "required",
    ),
    *(
        "steady",
        "hpi",
        "Mouse",
        "Total",
        "Ct",
        "Undetermined",
        "-Inf",
        "1M",
        "Length",
        "symbol",
        "and1",
        "AND",
    ),
    *(
        "=>",
        "<=>",
        "not",
        "\\ud800",
        "&#0;",
        "&amp;",
        "<apply>",
        "<apply/>",
        "<xor/>",
        "<true/>",
        "<cn>2</cn>",
    ),
]

SEEDS = {
    "series": [
        ("tidy.csv", "series,time,perturbation,A,B\nwt,0,,0,1\nwt,1,,1,\nko,0,A=0;B=1,0,1\nko,1,,0,1\n"),
        ("weaver.tsv", '"Time"\tA\tB\n\n0\t0,1\t0,9\n20\t0,8\t0,2\n\n0\t0,3\t0,4\n20\t0,7\t0,1\n'),
        ("rows.csv", 'A title\n"","V1","V2","V3"\n"A",-0.5,0.3,1\n"B",2,NA,7\n'),
        ("rows.txt", "# note\n0h 30min 2h\nA on off on\nB 0 1 1\n"),
        ("long.csv", "gene;time;value;rep\nA;0;1,5;1\nA;1;3;1\nB;0;2;1\nB;1;9;1\nA;0;1;2\nA;1;4;2\n"),
        ("plain.csv", "A,B\n0,1\n1,1\n"),
        (
            "hints.csv",
            "No,hpi,Mouse,A,B\n1,0,1,5,900\n2,6,1,4000,3\n3,0,2,7,800\n4,6,2,1200,0\nTotal,,,5212,1703\n",
        ),
        ("gaps.csv", "series,day,hour,A\nx,0,0,0\nx,0,6,1\nx,1,24,1\ny,0,0,1\ny,1,24,0\ny,steady,steady,1\n"),
        ("dozen.csv", "Zeit,A,B\n" + "".join(f"{at}m,{at % 3}.5,{at**5}\n" for at in range(13))),
        (
            "qpcr.txt",
            "* Block = 96\n\nWell\tSample Name\tTarget Name\tCT\n1\t0h\tA\t31.2\n"
            "2\t1h\tA\tUndetermined\n3\tNTC\tA\t\n",
        ),
        ("midas.csv", "TR:c:CellLine,TR:L,TR:Ai,DA:ALL,DV:A,DV:B\n1,0,0,0,1.5,9\n1,1,0,9,8,2\n1,1,1,9,1,3\n"),
        (
            "symbols.tsv",
            "id\tsymbol\tLength\tt0\tt1\tMean\n7157\tA\t90\t1\t900\t450\n672\tB;C\t70\t8\t2\t5\n",
        ),
        ("proteins.txt", "Protein IDs\tIntensity 0h\tIntensity 1h\tReverse\nA\t0\t1e7\t\nB\t2e5\t1e4\t+\n"),
        (
            "listed.txt",
            '!Series_title\t"x"\n"ID_REF"\t"x_0"\t"x_1"\t"y_0"\n"A"\t2.5\t8\tx\n"B"\t7\t1\t3\n!end\n',
        ),
        ("listed.csv", "sample,target,Cq\nx_0,A,30\nx_1,A,20\nx_0,B,21\nx_1,B,33\n"),
        ("0h.txt", "N_unmapped\t9\t9\t9\nA\t10\t1\t9\nB\t300\t2\t298\n"),
        ("0h.txt", "A\t10\nB\t300\n__no_feature\t999\n"),
        ("sheet.csv", "sample,series,time,perturbation\nx_0,x,0,\nx_1,x,1,\ny_0,y,0,A=1\ny_1,y,1,A=1\n"),
        ("sheet.csv", "isTs,prevCol,del.t,condName\nT,NA,NA,x_0\nT,x_0,5,x_1\nT,x_0,9,y_0\nF,NA,NA,y_1\n"),
        ("stacked.csv", "A title\n,0h,,,4h,,\nGene,1,2,SD,1,2,SD\nA,1.5,2,0.3,8,9,0.1\nB,7,7.5,1,2,2.5,1\n"),
        ("stacked.csv", ",wt,,ko,\ntime,A,B,A,B\n,mean,mean,mean,mean\n0,1.5,2,8,9\n4,7,7.5,2,2.5\n"),
        ("spread.csv", "time,A_mean,A_sd,B_mean,B_sd\n0,1,0.1,5,0.1\n2,5,0.5,1.1,0.1\n"),
        ("spread.csv", "gene,stat,0h,1h\nA,mean,1,5\nA,sd,.3,.2\nB,mean,5,1\nB,sd,.1,.2\n"),
        ("wells.csv", "Well,Content,Target,Sample,Cq\nA1,Unkn,A,0h,NaN\nA2,Unkn,A,1h,22\nA3,NTC,A,,NaN\n"),
        ("times.csv", ",depth,pseudotime,State\n" + "".join(f"c{at},9,{at / 7},1\n" for at in range(24))),
        ("clusters.csv", "cell,cluster\n" + "".join(f"c{at},{'xy'[at % 2]}\n" for at in range(24))),
        ("states.csv", "Markers\nstate,A,B\nstem,high,0\nskin,low,\n"),
        ("steady.csv", "name,A,B\nstem,1,0\nskin,0.2,\n"),
    ],
    "priors": [
        (
            "tidy.csv",
            "source,target,sign,weight,status\nA,B,+,0.9,likely\nB,A,-,,required\nA,A,,,forbidden\n",
        ),
        ("gold.tsv", "A\tB\t1\nB\tA\t0\nB\tB\t1\n"),
        ("plain.tsv", "A\tB\tActivation\t0.5\nB\tA\tRepression\t0.1\n"),
        ("net.sif", "A activates B NF-κB\nB pp A\nA\n"),
        ("string.tsv", "#node1\tnode2\tcombined_score\nA\tB\t900\nB\tC\t400\n"),
        (
            "omnipath.csv",
            "source,target,is_directed,is_stimulation,is_inhibition,rank\nA,B,1,1,0,1\nB,A,0,0,0,2\n",
        ),
        ("gates.sif", "A 1 and1\nB -1 and1\nand1 1 and2\nand2 1 NF-κB\n"),
        ("matrix.csv", "source/target,A,B,NF-κB\nA,0,1,0\nB,0.5,0,-1\n"),
        ("signor.tsv", "ENTITYA\tIDA\tENTITYB\tEFFECT\tEdgeScore\nA\tQ1\tB\tup-regulates activity\t0.7\n"),
        ("words.csv", "A title\nZiel,TF,w\nA,B,1\nB,A,2\nA,A,3\n"),
        ("genes.txt", "symbol\nA\nB\nC\n"),
    ],
    "rules": [
        ("m.bnet", 'targets, factors\nA, B & !(C | A)\nB, 1\nC, (A | !B), 1\n# gene C is "c-1"\n'),
        ("wide.bnet", f"A, {WIDE}\n"),
        ("m.aeon", "A -> B\nB -|? A\n$A: !B => (A ^ B)\n$B: A <=> true\n"),
        ("m.aeon", "A -| A\nA -> B\n$B: A\n"),
        ("m.txt", "p38 MAPK = ( Ca2+ AND ( ( NOT B ) ) ) OR ( B )\nB = NOT ( B )\n"),
        ("m.txt", "A = B = True\n1: A* = B and not (C or A)\nB *= False\n"),
    ],
    "sbml": [
        ("m.sbml", sbml_text(NETWORK)),
        ("m.sbml", sbml_text(NETWORK).replace('"false" qual:maxLevel="1"', '"true" qual:initialLevel="1"')),
        ("m.sbml", sbml_text(parse_model(GINML.encode(), "m.ginml"))),
        ("m.sbml", sbml_text(parse_model(GINML.encode(), "m.ginml")).replace("qual:maxLevel", "level")),
    ],
    "ginsim": [
        ("regulatoryGraph.ginml", GINML),
        ("old.ginml", GINML.replace('maxvalue="3"', 'maxvalue="3" basevalue="2"')),
        (
            "initialState",
            '<all><initialState name="s" value="Tf;0;1 Low;m"/><input name="i" value="In;1"/></all>',
        ),
        ("mutant", '<all><mutant name="Tf KO"><change target="Tf" min="0" max="1"/></mutant></all>'),
    ],
    "maboss": [
        ("m.bnd", bnd_text(NETWORK)),
        (
            "m.bnd",
            'node A { /* x */ description = "y"; rate_up = (B AND NOT C) ? $u*2 : 0.0; }\nnode B : A ^ C;',
        ),
    ],
    "sets": [
        ("m.bnet", 'targets, factors\nA, B | !A\nB, 1\n# gene B is "B"\n'),
        ("m.jsonl", "".join(network_lines([NETWORK, NETWORK], as_json=True)) + '{"complete": true}\n'),
    ],
    "demands": [
        ("mutants.csv", "perturbation,start,phenotype,claim\nwt,X,Low=*|no #1,can\nTf=2;In=0,,[Tf=2],\n"),
        ("behaviour.txt", "X -> [Tf=2, Low=1] -> X with In=1 # so\n~/> no #1 | [Low=*]\nsteady [In=0]\n"),
        ("experiments.csv", "name,perturbation,start\ndrug,A=0;B=1,\n,none,011\n"),
        ("readout.csv", "gene,weight\nA,1\nB,-0.5\n"),
    ],
    "json": [
        ("m.json", STORED),
        ("m.json", '{"network": {"A": {"rule": "!A & \\"b c\\""}, "b c": {"table": "1"}}}'),
    ],
}
