"""Settings files of any layout: read as JSON would read them, changed, and changed back."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.vendors.installing.document import Document
from sofagent_tui.core.vendors.installing.syntax import parse

scalars = st.none() | st.booleans() | st.integers() | st.text(max_size=4) | st.sampled_from(["//", "/*", "}"])
values = st.recursive(
    scalars,
    lambda v: st.lists(v, max_size=3) | st.dictionaries(st.text(max_size=2), v, max_size=3),
    max_leaves=5,
)
hooks = st.none() | st.fixed_dictionaries(
    {}, optional={"A": st.none() | st.lists(values, max_size=2), "z": values}
)
documents = st.fixed_dictionaries({}, optional={"first": values, "hooks": hooks, "last": values})
GAPS = ["", "", " ", "\n", "\n  ", "\r\n\t", " // c, }\n", " /* c */ ", "\n\n", "  \n"]


def laid_out(value, draw):
    """With any spacing, comments and trailing commas."""

    def gap():
        return draw(st.sampled_from(GAPS))

    if not isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False)
    pairs = value.items() if isinstance(value, dict) else [(None, item) for item in value]
    items = [
        gap() + ("" if key is None else f"{json.dumps(key)}{gap()}:{gap()}") + laid_out(item, draw) + gap()
        for key, item in pairs
    ]
    body = ",".join(items) + ("," if items and draw(st.booleans()) else "") + gap()
    return f"{{{body}}}" if isinstance(value, dict) else f"[{body}]"


@settings(max_examples=250)
@given(documents, st.data())
def test_what_is_put_and_dropped_again_leaves_the_same_bytes(scratch_home, value, data):
    file = scratch_home / "settings.json"
    file.write_bytes(original := (laid_out(value, data.draw) + data.draw(st.sampled_from(GAPS))).encode())
    document = Document(file)
    assert document.get() == value

    earlier = (value.get("hooks") or {}).get("A") or []
    trails = [("hooks", "A", len(earlier)), ("hooks", "B", 0)]
    for trail in trails:
        document.put(trail, {"ours": [1]})
    added = {"A": [*earlier, {"ours": [1]}], "B": [{"ours": [1]}]}
    assert document.get() == {**value, "hooks": {**(value.get("hooks") or {}), **added}}

    file.write_bytes(document.data())
    later = Document(file)
    later.before = json.loads(json.dumps(document.before))
    for trail in data.draw(st.permutations(trails)):
        later.drop(trail)
    assert later.undone() == original


@settings(max_examples=100)
@given(st.lists(values, min_size=2, max_size=4), st.data())
def test_dropping_any_item_keeps_the_others(scratch_home, items, data):
    file = scratch_home / "settings.json"
    file.write_bytes(laid_out({"a": items}, data.draw).encode())
    document, position = Document(file), data.draw(st.integers(0, len(items) - 1))
    document.drop(("a", position))
    assert document.get("a") == items[:position] + items[position + 1 :]


@settings(max_examples=500)
@given(st.text("{}[]\",:\\/*\n\t 01.e-ux'atrue", max_size=14))
def test_plain_json_is_told_from_the_rest_as_json_itself_tells_it(inside):
    text = '{"k":' + inside + "}"
    try:
        expected = json.loads(text)
    except ValueError:
        expected = None
    try:
        root, liberties = parse(text, "file")
    except FileError:
        assert expected is None
    else:
        assert (None if liberties.keys() - {"duplicate"} else root.value) == expected


def test_json5():
    root, liberties = parse("{\n// c\nkey: 'it\\'s \\x41',\n $b: [0x10, +1, .5,],\n}", "file")
    assert root.value == {"key": "it's A", "$b": [16, 1, 0.5]}
    assert liberties == {"comment": 2, "json5": 3, "comma": 4}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n"a": 1\n"b": 2}', "file:3: not valid JSON: unexpected '\"b\": 2}'"),
        ('{"a": [', "file:1: not valid JSON: it ends too early"),
        ('{"a": yes}', "unexpected 'yes}'"),
        ("{} {}", "unexpected '{}'"),
        ("{/* open", "unexpected '/* open'"),
        ("[]", "not a JSON object"),
        ('{"a":' + "[" * 5000, "nested deeper"),
    ],
    ids=range(7),
)
def test_a_broken_file_is_named_with_line_and_cause(text, cause):
    with pytest.raises(FileError) as error:
        parse(text, "file")
    assert cause in error.value.message
