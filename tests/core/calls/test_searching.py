"""The history's search."""

import pytest

from sofagent_tui.core.calls.searching import mentions, search
from sofagent_tui.core.gate import queue
from tests.support.calls import park, record

PAIRS = [
    ("Überblick", "Überblick"),
    ("Überblick", "üBERBLICK"),
    ("U\u0308berblick", "überblick"),
    ("Привет", "Привет"),
    ("привет", "ПРИВЕТ"),
    ("ΟΔΟΣ", "οδος"),
    ("Straße", "STRASSE"),
    ("İstanbul", "istanbul"),
    ("部署脚本", "部署"),
    ("deploy", "ＤＥＰＬＯＹ"),
    ('a"b\\c', 'A"B\\C'),
]


@pytest.mark.parametrize(("stored", "typed"), PAIRS)
def test_a_word_is_found_in_any_script_and_case_and_in_any_field(world, stored, typed):
    record(world, "Bash", "echo 别的 Öl")
    in_summary = record(world, "Bash", f"echo {stored}")
    in_input = record(world, "Bash", {"command": "ls", "description": stored})
    in_folder = record(world, "Bash", "ls", cwd=f"/srv/{stored}")
    in_note = queue.settle(world.store, park(world, "Bash", "make").id, "denied", "ada", world.now, stored)
    assert search(world.store, typed) == [in_summary, in_input, in_folder, in_note]
    assert search(world.store, typed, limit=2) == [in_folder, in_note]
    assert search(world.store, f"{typed} denied") == search(world.store, typed, passed=False) == [in_note]
    assert mentions(in_summary, typed) and not mentions(in_summary, typed + "x")


def test_an_escape_in_the_store_is_no_hit(world):
    record(world, "Bash", "echo Überblick")
    assert search(world.store, "u00dc") == []
