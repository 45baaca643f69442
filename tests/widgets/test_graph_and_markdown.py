"""The node graph and the README, as rows of text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sofagent_tui.widgets.blocks import rows_of
from sofagent_tui.widgets.graph import MAX_COLUMNS, Vertex, graph_blocks
from sofagent_tui.widgets.markdown import markdown_blocks
from sofagent_tui.widgets.text import plain, width_of


def drawn(blocks, width=60):
    return [plain(row).rstrip() for block in blocks for row in rows_of(block, width)]


def graph(**links):
    return drawn(graph_blocks([Vertex(key, key, (), list(ends)) for key, ends in links.items()]))


def test_branches_part_and_meet_again_whatever_the_order_in_the_file():
    assert graph(d="", a="bc", b="d", c="d") == ["●   a", "├─╮", "● │ b", "│ │", "│ ● c", "├─╯", "●   d"]


def test_a_lane_that_is_crossed_is_not_joined():
    assert graph(a="xyb", b="x", x="", y="")[:4] == ["●     a", "├─┬─╮", "│ │ ● b", "├─│─╯"]


def test_a_cycle_and_a_missing_node_are_told_in_words():
    assert graph(a="b", b="az") == ["● a", "│", "● b", "  back to  a", "  missing  z"]


def test_links_beyond_the_lanes_are_told_in_words():
    ends = [f"n{n}" for n in range(MAX_COLUMNS + 2)]
    rows = graph(a=ends, **dict.fromkeys(ends, ""))
    assert [row.split()[-1] for row in rows if "then" in row] == ends[-2:]


@given(st.dictionaries(st.sampled_from("abcdefgh"), st.text("abcdefghz", max_size=5)))
def test_every_node_is_drawn_once(links):
    assert sorted(row[-1] for row in graph(**links) if "●" in row) == sorted(links)


def test_a_readme_keeps_its_structure():
    text = (
        "# Title\none\ntwo **b** `c` [d](e)\n\n- x\n  y\n2. z\n> q\n```yaml\n# k\n```\n|A|B|\n|-|-|\n|1|22|\n"
    )
    rows = ["Title " + "─" * 14, "one two b c d (e)", "", "• x y", "2. z", "▎ q", "│ # k", "A  B", "1  22"]
    assert drawn(markdown_blocks(text, 20), 20) == rows


def test_a_table_that_does_not_fit_loses_nothing():
    blocks = markdown_blocks("|Name|Does|\n|-|-|\n|first one|second one|extra|", 16)
    assert drawn(blocks, 16) == ["Name  first one", "Does  second one", "      extra"]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("- a\n  - b\n\n    c\n- d", ["• a", "  • b", "", "    c", "• d"]),
        ("1. a\n   ```\n   x\n   ```", ["1. a", "   │ x"]),
        ("> - a\n>\n> b", ["▎ • a", "▎", "▎ b"]),
        ("a\r\n\r\n- b\r\n", ["a", "", "• b"]),
        ("[文](文.md) ![i](p.png 't') *e*", ["文 (文.md) i (p.png t) *e*"]),
        ("<!-- hidden -->\n\n[a]: b", ["<!-- hidden -->", "", "[a]: b"]),
        (">" * 30 + " deep", ["▎ " * 19 + ">" * 30 + " deep"]),
    ],
)
def test_markdown_nests_and_hides_nothing(text, rows):
    assert drawn(markdown_blocks(text, 100), 100) == rows


@given(st.text("#-*`|[]()>\\ \n\x1b1.a中", max_size=60))
def test_any_text_fits_and_is_safe(text):
    rows = drawn(markdown_blocks(text, 20), 20)
    assert all(width_of(row) <= 20 and "\x1b" not in row for row in rows)
