"""Entities as people and models save them."""

import os
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sofagent_tui.core.doctor.entities import RELATIONS, check_entities
from tests.support.needs import sample

GOOD = "---\ntitle: 东江五金\nrelations:\n  depends_on: [东江五金, a]\n  produces:\n---\n见 [[东江五金]]。\n"


def faults(world, content):
    world.write(world.data / "knowledge/entities/a.md", content)
    return [(fault.line, fault.message) for fault in check_entities(world.services).faults]


@pytest.mark.parametrize(
    "content",
    [
        GOOD,
        "\ufeff" + GOOD.replace("\n", "\r\n"),
        "---\nname: 7\nregions: [x]\nrelated: y\nlocations: []\nrelations:\n  consumes: [7]\n---",
        GOOD + "`[[code]]`\n```sh\n[[ -f x ]]\n```\n[[entities/a.md]] [[a#part|see]] [[Margin]] [[margin]]",
    ],
)
def test_sound_entities(world, content):
    world.write(world.data / "knowledge/concepts/margin.md", "---\ntitle: Margin\n---\n")
    assert faults(world, content) == []


@pytest.mark.parametrize(
    ("content", "line", "words"),
    [
        ("", 1, "first line"),
        ("\n" + GOOD, 1, "first line"),
        ("---\n---\n", 2, "no 'key: value'"),
        ("---\ntitle：东江\n---\n", 2, "full-width"),
        ("---\ntitle: a\ntitle: b\n---\n", 3, "stands twice"),
        (GOOD.encode("gb18030"), 1, "only UTF-8"),
        (GOOD.encode("utf-16"), 1, "only UTF-8"),
        (GOOD.replace("relations", "关系"), 3, "did you mean 'relations'"),
        ("---\nRelations: []\n---\n", 2, "did you mean 'relations'"),
        ("---\nrelations:\nhas_many: [a]\n---\n", 3, "belongs under 'relations'"),
        ("---\nrelations: [a]\n---\n", 2, "must be a group"),
        ("---\nrelations:\n  has_many:\n    - a\n    - b\n---\n", 5, "links to 'b'"),
        (b"x" * (3 << 20), None, "limit of 2 MB"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_each_fault_has_its_line(world, content, line, words):
    ((found, message),) = faults(world, content)
    assert found == line and words in message


def test_a_pipe_is_reported_and_a_link_to_a_skipped_entity_is_not_reported_twice(world):
    assert len(faults(world, "---\nrelations: {has_many: [b]}\n---\n")) == 1
    os.mkfifo(world.data / "knowledge/entities/b.md")
    assert [fault.message for fault in check_entities(world.services).faults] == ["not a regular file"]


def test_every_published_sample_gives_belongs_to_as_a_string(world):
    shutil.copytree(sample("sofagent-1.1", "entities"), world.data / "knowledge/entities")
    found = check_entities(world.services).faults
    assert [fault.line for fault in found if "'belongs_to' must be a list" in fault.message] == [9, 8, 10]


KEYS = st.sampled_from(["title", "name", "relations", "1", "null", "[x]", *RELATIONS])
VALUES = st.sampled_from(
    ["", "a", "[a, {b: 1}, [c]]", "{1: 2}", "{has_many: 3}", "*x", "true", "!!binary eA=="]
)
LINES = st.builds("{}{}: {}".format, st.sampled_from(["", "  "]), KEYS, VALUES) | st.text(max_size=12)


@given(st.lists(LINES, max_size=6), st.text("[]|#`a\n", max_size=20))
def test_any_page_gives_faults_with_lines_inside_it(world, lines, body):
    text = "\n".join(["---", *lines, "---", body])
    assert all(
        line is None or 1 <= line <= len(text.splitlines()) + 1 for line, _words in faults(world, text)
    )
