"""What a turn or a session changed, with diffs, and the audit of that."""

import pytest

from sofagent_tui.core.node.local import LocalNode
from sofagent_tui.core.node.review import Span
from sofagent_tui.tui.panes.sessions.turns import work_of
from tests.support.auditing import configure
from tests.support.fakes import noise
from tests.support.turns import Session, run, shell, undo

TOKEN = f"gh{'p'}_{noise(36)}"


@pytest.fixture
def node(world):
    world.commit("Start", {"cart.py": "one\ntwo\n", "old.py": "gone\n", ".gitattributes": "* -diff\n"})
    return LocalNode(world.services)


def test_turns_and_what_each_changed(world, node):
    session = Session(world)
    world.write(".env", "A=1\n")
    with session.turn() as first:
        shell(world, "echo three >> cart.py; rm old.py; echo x > brief.txt")
    world.write("mine.py", "a person's\n")
    with session.turn():
        pass
    with session.turn() as third:
        shell(world, r"echo four >> cart.py; printf '\0' > logo.png; rm brief.txt")

    def files(*span):
        return {path: tuple(rest) for path, *rest in node.review(Span(*span)).files}

    old, logo = {"old.py": ("removed", 0, 1)}, {"logo.png": ("added", None, None)}
    assert files(first, "turn") == {"brief.txt": ("added", 1, 0), "cart.py": ("changed", 1, 0), **old}
    assert files(first, "session") == {"cart.py": ("changed", 2, 0), **old, **logo}
    assert files(first) == {**files(first, "session"), "mine.py": ("added", 1, 0)}
    assert ".env: it may hold secrets" in node.review(Span(first, "session")).notes[0]
    assert node.change_diff(Span(third, "turn"), "cart.py").lines[-2:] == [
        (" ", 3, "three"),
        ("+", 4, "four"),
    ]

    undo(third)
    session.prompt()
    turns = node.turns("s-1")
    assert [(turn.changed, turn.is_undo) for turn in turns] == [
        *((True, False), (False, False), (True, False), (True, True), (None, False))
    ]
    assert (turns[0].checkpoint, turns[2].checkpoint) == (first, third)
    world.write("going on.py", "x\n")
    assert list(files(turns[-1].checkpoint, "turn")) == ["going on.py"]


def test_a_diff_is_masked_cut_and_of_one_file(world, node):
    with Session(world).turn() as start:
        world.write("cart.py", f'KEY = "{TOKEN}"\n' + "x" * 5000 + "\n" + "more\n" * 5000)
        world.write("*", "\x1b[2Jstar\n")
        world.write("caf\udce9", "latin\n")
        shell(world, "rm old.py; mkdir old.py; echo gone > old.py/inner")
    lines = node.change_diff(Span(start), "cart.py").lines
    assert TOKEN not in str(lines) and "KEY" in str(lines) and "not shown" in lines[-1].text
    assert len(lines) < 500 and max(len(line.text) for line in lines) < 500
    shown = {path: run("changes", start, "--diff", path).stdout for path in ("*", "caf\udce9", "old.py")}
    assert shown.pop("*").endswith("[2Jstar\n") and shown == {"caf\udce9": "+latin\n", "old.py": "-gone\n"}


@pytest.mark.parametrize("plain", [False, True])
def test_the_audit_sees_only_the_turn_and_stores_nothing(world, node, plain):
    configure(world, "audit:\n  extendedRulesEnabled: true\n")
    for number in range(60):
        world.write(f"src/there_before_{number}.py", f'KEY = "{TOKEN}"\n')
    if plain:
        shell(world, "rm -rf .git")
    session = Session(world)
    with session.turn() as leaking:
        world.write("pay.py", f'import os\nKEY = "{TOKEN}"\n')
    with session.turn() as harmless:
        world.write("notes.md", "Coupons apply before tax.\n")
    done = run("changes", leaking, "--turn", "--audit", "--json")
    failing = [(f["rule"], f["file"], f["line"]) for f in done.json["findings"] if f["level"] == "fail"]
    assert (done.code, failing) == (2, [("A2", "pay.py", 2)]) and TOKEN not in done.stdout
    report = node.audit_changes(Span(harmless, "turn"), "Keep notes")
    assert (report.verdict, report.paths, report.repository) == ("pass", ("notes.md",), str(world.repo))
    assert run("audits", "--json").json == []
    if not plain:
        run("findings", "waive", "A2", "pay.py", "--reason", "a test key")
        assert run("changes", leaking, "--audit").code < 2


def test_a_sessions_changes_leave_out_what_others_did_to_the_same_file_between_turns(world, node):
    world.write("cart.py", "".join(f"line {n}\n" for n in range(30)))
    session = Session(world)
    with session.turn() as first:
        shell(world, "sed -i 's/line 1$/first/' cart.py; echo a > old.py")
    shell(world, "sed -i 's/line 15/mine/' cart.py; echo mine > old.py")
    with session.turn():
        shell(world, "sed -i 's/line 28/second/' cart.py; echo b > old.py")
    whole = Span(first, "session")
    assert [line.text for line in node.change_diff(whole, "cart.py").lines if line.sign == "+"] == [
        *("first", "second")
    ]
    assert node.review(whole).files == [("cart.py", "changed", 2, 2), ("old.py", "changed", 1, 1)]
    undo(first, "cart.py")
    assert [each.path for each in node.review(whole).files] == ["old.py"]


def test_a_diff_says_what_changed_beside_the_lines_and_refuses_an_unknown_path(world, node):
    shell(world, "mkdir src; touch src/same.py; chmod 644 cart.py old.py")
    with Session(world).turn() as start:
        shell(world, "chmod 755 cart.py; chmod 600 old.py; echo more >> old.py; ln -s cart.py link")

    def shown(path):
        done = run("changes", start, "--diff", path)
        return done.code, (done.stdout + done.stderr).splitlines()

    assert shown("cart.py") == (0, ["the permissions changed from 644 to 755", "no line changed"])
    assert shown("old.py") == (0, ["the permissions changed from 644 to 600", " gone", "+more"])
    assert shown("link") == (0, ["a symbolic link, shown by its target", "+cart.py"])
    assert shown("src/same.py") == (0, ["no line changed"])
    for path, cause in ("crat.py", "misspelt"), ("src", "is a folder"):
        code, (line,) = shown(path)
        assert code == 3 and cause in line


def test_the_audit_holds_a_turn_against_its_own_prompt_too(world, node):
    session = Session(world)
    with session.turn() as first:
        shell(world, "echo a > invoice.py; echo b > invoice_view.py")
    session.event("UserPromptSubmit", prompt="Now rework the invoice")
    second = session.checkpoints[-1].id
    shell(world, "echo c > invoice.py; echo d > invoice_view.py")
    session.event("Stop")

    def off_task(*words):
        return "A3" in [
            each["rule"] for each in run("changes", *words, "--turn", "--audit", "--json").json["findings"]
        ]

    assert (off_task(first), off_task(second), off_task(second, "--task", "Add coupons")) == (
        True,
        False,
        True,
    )


def test_the_list_of_turns_has_each_prompt_and_what_an_undo_took_back(world, node):
    session = Session(world)
    with session.turn() as first:
        shell(world, "rm old.py")
    session.event("UserPromptSubmit", prompt="")
    session.event("Stop")
    undo(first)
    assert [(work.name, work.about) for work in work_of(node, "s-1")[1:]] == [
        ("An undo", "undoes: Turn 1"),
        ("Turn 2", ""),
        ("Turn 1", "Add coupons"),
    ]
