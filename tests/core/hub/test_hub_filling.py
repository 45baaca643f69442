"""A value stays a value, wherever its placeholder stands."""

import json

import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st

from sofagent_tui.core.base.problems import FileError, UserError
from sofagent_tui.core.hub.filling import fill_text
from sofagent_tui.core.hub.params import as_typed, read_params

EVERYWHERE = """\
# 为 {{ v }} 而写 😀
plain: {{ v }}  # after
inside: a {{v}} b
double: "a \\"{{ v }}\\" b"
single: 'it''s {{ v }}'
flow: [x, {{ v }}, {k: "{{ v }}"}]
long: a
  {{ v }} b
literal: |
  {{ v }}
    x {{ v }}

folded: >-
  a
  {{ v }}
key {{ v }}: 1
last: end
"""
TEXTS = st.text(st.characters(codec="utf-8") | st.sampled_from("\"':#\n\r\t {}[]&*!|>%,\\-"), max_size=20)


@given(TEXTS)
@example("x\nlast: injected")
@example("{{ v }}")
@example("no")
@example("\x85\u2028\ufeff\x7f😀")
@example("---")
def test_any_text_arrives_whole_and_changes_nothing_else(v):
    filled = fill_text("w.yml", EVERYWHERE, {"v": v})
    assert yaml.safe_load(filled) == {
        "plain": v,
        "inside": f"a {v} b",
        "double": f'a "{v}" b',
        "single": f"it's {v}",
        "flow": ["x", v, {"k": v}],
        "long": f"a {v} b",
        "literal": f"{v}\n  x {v}\n",
        "folded": f"a {v}",
        f"key {v}": 1,
        "last": "end",
    }
    assert filled.count("\n") == EVERYWHERE.count("\n") and "# after" in filled


@given(TEXTS)
def test_json_and_front_matter_are_structure_too(v):
    assert json.loads(fill_text("a.json", '{"a": "{{ v }}", "b": ["x{{v}}"]}', {"v": v})) == {
        "a": v,
        "b": ["x" + v],
    }
    head, body = fill_text("a.md", "---\nname: {{ v }}\n---\nHi {{ v }}", {"v": v}).split("\n---\n", 1)
    assert (yaml.safe_load(head), body) == ({"name": v}, f"Hi {v}")


def test_a_whole_placeholder_keeps_its_type():
    values = {"n": 5, "f": 0.0000001, "l": ["a: b", "c"]}
    filled = fill_text("w.yml", 'n: {{n}}\nf: "{{f}}"\nl: {{l}}\nt: is {{l}} {{n}}', values)
    assert yaml.safe_load(filled) == {**values, "t": "is a: b, c 5"}


def test_nothing_is_evaluated():
    text = "{{ 7*7 }} {{ v.__class__ }} {% if v %} ${v} {v} {{ other }}"
    assert fill_text("a.md", text, {"v": "x"}) == text


@pytest.mark.parametrize("text", ["{{ l }}: 1", "a: &{{ v }} 1"])
def test_a_value_that_would_become_structure_is_refused(text):
    with pytest.raises(FileError, match="placeholder stands where"):
        fill_text("w.yml", text, {"l": ["a"], "v": "x y"})


def param(spec):
    return read_params(f"params:\n  - {{name: p, {spec}}}".encode())[0]


@pytest.mark.parametrize(
    ("spec", "typed", "value"),
    [
        ("type: number", " 10,000 ", 10000),
        ("type: number", "１２．５", 12.5),
        ("type: number, integer: true", "3.0", 3),
        ("type: number, min: 0", "0", 0),
        *(("type: number", bad, None) for bad in ("1,5", "nan", "1e999", "", "9" * 5000, "1_0")),
        ("type: number, integer: true", "1.5", None),
        ("type: number, max: 0", "1", None),
        ("type: choice, choices: [30, net]", "30", 30),
        ("type: choice, choices: [30, net]", "Net", "net"),
        ("type: choice, choices: [30, net]", "gross", None),
        ("type: list", "a， b,,c", ["a", "b", "c"]),
        ("type: list", '["a, Inc.", 7]', ["a, Inc.", "7"]),
        ("type: list", "", []),
        ("type: list", "[[1]]", None),
        ("type: list, min: 1", "", None),
        ("max: 3", " 007", None),
        ("max: 3", "007", "007"),
        ("type: text", "\udcff", None),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_typed_text_becomes_a_value_or_an_error(spec, typed, value):
    if value is None:
        with pytest.raises(UserError, match="'p' must be"):
            param(spec).accept(typed)
    else:
        assert repr(param(spec).accept(typed)) == repr(value)


@given(st.lists(TEXTS.filter(lambda text: "\0" not in text), max_size=4))
def test_a_remembered_list_survives_the_form(items):
    assert param("type: list").accept(as_typed(items)) == items


@given(
    st.dictionaries(
        st.sampled_from(["type", "label", "default", "min", "max", "integer", "choices"]),
        st.sampled_from(["choice", "list", "number", "1", ".nan", "no", "[a, 1]", "[[]]", "{zh: 1}", "null"]),
    )
)
def test_any_declaration_is_usable_or_names_its_line(spec):
    try:
        declared = param(", ".join(f"{key}: {value}" for key, value in spec.items()))
    except FileError as error:
        assert error.problem.line == 2
    else:
        assert declared.wanted and declared.label and fill_text("a.yml", "a: {{p}}", {"p": declared.example})
