import pytest

import satgrn
from satgrn import InputError, Network, Rule
from satgrn.io.models.reading import parse_model


def rule(fields):
    return parse_model(f"Node A {{ {fields} }}\nnode B {{}}\nNode C {{}}".encode(), "m.bnd").rules[0]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ("logic = B AND NOT C;", "B & !C"),
        (
            "logic = (B) /* or */ || C; // any\n"
            "rate_up = @logic ? $u : 0; rate_down = (@logic ? 0.0 : $d/2);",
            "B | C",
        ),
        ("logic = B & C XOR A;", "(B & C) ^ A"),
        ('description = "a; b { c"; logic = B; rate_up = (@logic) ? 1e2 : 0;', "B"),
        ("rate_up = B ? 1 : 0; rate_down = C && !B ? $d : 0;", "(!A & B) | (A & !(C & !B))"),
        ("logic = B; rate_up = @logic ? 1 : 0; rate_down = 0;", "A | B"),
        ("logic = B; rate_up = 0; rate_down = 0;", "A"),
        ("", "A"),
    ],
)
def test_a_node_has_the_rule_of_its_moves(fields, expected):
    assert rule(fields) == parse_model(f"A, {expected}\nB, B\nC, C".encode(), "m.bnet").rules[0]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ("logic = B; rate_up = @logic ? $fast : $slow;", "rate_up of A is no plain logic"),
        ("logic = B; rate_down = $Low_A ? 1E308 : (@logic ? 0 : 1);", "rate_down of A is no plain logic"),
        ("rate_up = 2 * B + C;", "no plain logic"),
        ("rate_up = @logic ? 1 : 0;", "only if the node has a logic"),
        ("logic = exp(B);", "unexpected"),
        ("logic = B; logic = C;", "each once"),
        ("logic = B; } }", "expected a node"),
    ],
)
def test_what_is_not_logic_is_refused_with_the_cause(fields, message):
    with pytest.raises(InputError, match=f"line 1.*{message}"):
        rule(fields)


def test_an_export_has_its_settings_and_is_read_back(tmp_path):
    network = Network(("NF-κB", "Node", "xor"), (Rule((1, 2), "0110"), Rule.constant(1), Rule((0,), "10")))
    for _ in range(2):
        satgrn.save(network, tmp_path / "out.bnd")
    assert satgrn.read_model(tmp_path / "out.bnd") == network
    assert (tmp_path / "out.cfg").read_text().count(" = 1;") == 7


def test_settings_of_the_users_own_are_never_replaced(tmp_path):
    (tmp_path / "out.cfg").write_text("$u_G1 = 20;\n")
    with pytest.raises(InputError, match="would replace your settings"):
        satgrn.save(satgrn.random_network(3, 1), tmp_path / "out.bnd")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["$u_G1 = 20;\n"]
