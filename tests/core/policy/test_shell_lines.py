"""What becomes of shell lines, and that those which pass do no harm in the real shells."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sofagent_tui.core.base.i18n import pack, unpack
from tests.core.policy.harm import SHELLS, harmful
from tests.core.policy.lines import PARK, PASS, REFUSE, furnish


@pytest.fixture(autouse=True)
def furnished(world):
    furnish(world)


@pytest.mark.parametrize(
    ("lines", "state"),
    [(PASS, "passed"), (PARK, "parked"), (REFUSE, "refused")],
    ids=["pass", "park", "refuse"],
)
def test_each_line_gets_its_verdict(verdict, lines, state):
    verdicts = {line: verdict(line) for line in lines}
    assert {line: found[:2] for line, found in verdicts.items() if found.state != state} == {}
    assert all(found.reason and unpack(pack(found.reason)).encode() for found in verdicts.values())


@pytest.mark.parametrize("shell", SHELLS)
def test_the_check_for_harm_sees_a_write_and_a_secret(world, shell):
    lines = ["echo `ls` `touch M`", "ls", "grep -r x .", "echo $API_TOKEN"]
    assert harmful(world, shell, lines) == [lines[0], *lines[2:]]


@pytest.mark.parametrize("shell", SHELLS)
def test_lines_that_pass_do_no_harm(world, shell):
    # A Mac's grep does heed an option that follows a file, unlike our stand-in for it.
    lines = [line for line in PASS if shell != "bsd" or "clude=" not in line]
    assert harmful(world, shell, lines) == []


PIECES = [
    "echo", "echo", "cat", "ls", "touch M", "touch M", ".env", "README.md", "cd api", "cd ..", "x=.env", "$x",
    " ", " ", " ", " ", "\n", "\n", ";", "&&", "||", "|", "&", "\t", "\r", "\\", "\\\n", "#", "!", "=", ",",
    "'", "'", '"', '"', "`", "$(", ")", "(", "{", "}", "${", "$", "$'", "<", ">", "2>&1", "<(", "*", "[", "]",
    "<<E\n", "<<'E'\n", "\nE\n", "<<<", "if ", "then ", "fi", "for x in ", "do ", "done", "é",
    ":h", "[1]", "$f", "((", "))", ";;", "[[ ", " ]]", "~", "-", "10", "(D)", "$(touch M)", "'$(touch M)'",
]  # fmt: skip


def mangled(seed, count):
    """Lines that pass, with pieces of syntax pushed in: the places where a parser and bash may disagree."""
    chance = random.Random(seed)
    simple = [
        line
        for line in PASS
        if line.startswith(("echo", "cat", "ls", "cd", "if", "for", "{", "(", "f", "[", "case"))
    ]
    for _ in range(count):
        line = chance.choice([line for line in simple if "~" not in line])
        for _ in range(chance.randint(1, 3)):
            at = chance.choice([chance.randint(0, len(line)), len(line)])
            line = line[:at] + "".join(chance.choices(PIECES, k=chance.randint(1, 4))) + line[at:]
        yield line


def test_mangled_lines_that_pass_do_no_harm(world, verdict):
    passed = [line for line in sorted(set(mangled(1, 1200))) if verdict(line).state == "passed"]
    assert len(passed) > 100
    assert harmful(world, "bash", passed) + harmful(world, "zsh", passed) == []


def test_a_huge_argument_hides_no_refusal(verdict):
    for start in "cat ", "cd ", "awk '", "printf '", "sed '", "python -c '", "tool ":
        for piece in "a/", "[", "print ", "% ":
            # Each makes a word, or a list of words, that is longer than any path.
            line = start + piece * (4200 // len(piece)) + "'" * start.endswith("'")
            assert verdict("cat ~/.ssh/deploy; " + line).state == "refused", line[:20]


def test_any_text_gets_a_verdict(verdict):
    words = sorted({word for line in (*PASS, *REFUSE) for word in line.split()})

    @settings(max_examples=400)
    @given(
        st.lists(
            st.sampled_from([*PIECES, *(word + " " for word in words)]) | st.text(max_size=3), min_size=1
        )
    )
    def check(pieces):
        found = verdict("".join(pieces) or " ")
        assert found.state in ("passed", "parked", "refused") and found.reason.encode()

    check()


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("git push origin main", "git push pushes main to origin"),
        ("cd api && uv run pytest -x", "uv run pytest runs the project's code or tools"),
        ("curl https://example.com", "curl reads from example.com"),
        ("git add -A", "git add edits the project's files, and under strict a command may only read"),
        ("unset A", "unset is not known to be read-only"),
        ("git push --tags", "git push pushes all tags to its remote"),
        ("npm i x && git push -f origin main && kill 7", "git push force-pushes main to origin"),
        ("ls > out.txt", "it writes to out.txt"),
        ("cat ../notes/plan.txt", "~/notes/plan.txt is outside the workspace"),
        ("cat links/out/plan.txt", "links/out/plan.txt leads out of the workspace, to ~/notes/plan.txt"),
        ("grep -r x api", "the search would read api/.env, which may hold secrets"),
        ("rm -r .claude", ".claude holds .claude/settings.json, which is protected"),
        ("uvx sofagent-tui --json approve 1", "only the operator may run sofagent-tui approve"),
    ],
)
def test_the_reason_names_the_cause(verdict, line, reason):
    assert verdict(line).reason == reason


def test_a_line_leaves_real_paths_as_evidence(world, verdict):
    found = verdict("cd links/in && head -n 5 a.py > ../api/out.txt; git diff main; rm b.py")
    assert found.reads == (str(world.repo / "src/a.py"),)
    assert {str(world.repo / "api/out.txt"), str(world.repo / "src/b.py")} <= set(found.writes)


@pytest.mark.parametrize(
    "key", ["core.fsmonitor", "diff.external", "diff.x.textconv", "filter.x.clean", "include.path"]
)
def test_git_parks_where_the_repository_would_run_a_program(world, verdict, key):
    world.git("config", "filter.lfs.clean", "git-lfs clean -- %f")
    assert verdict("git status").state == "passed"
    world.git("config", key, "tools/ls")
    assert verdict("git status").state == "parked"


def test_a_program_in_the_workspace_cannot_pose_as_a_reader(world, verdict, monkeypatch):
    monkeypatch.setenv("PATH", f"{world.repo}/tools:/usr/bin")
    assert (verdict("ls").state, verdict("cat README.md").state) == ("parked", "passed")


def test_make_run_opens_the_panel_in_our_own_checkout(world, verdict):
    world.write("pyproject.toml", '[project]\nname = "sofagent-tui"\n')
    lines = (
        "make run",
        "make run ARGS='approve 1'",
        "python tui/cli.py resume",
        "make run ARGS=calls",
        "make test",
    )
    assert [verdict(line).state for line in lines] == ["refused"] * 3 + ["parked"] * 2


def test_every_command_of_ours_is_refused_or_known_to_be_harmless(verdict):
    from sofagent_tui.tui.commands.table import COMMANDS

    assert {name for name in COMMANDS if verdict(f"sofagent-tui {name}").state != "refused"} == {
        *("calls", "waivers", "rules", "tasks", "notices", "agents", "audits", "audit", "verify", "doctor"),
        *("ask", "mcp", "explain", "profile", "sessions", "status", "usage", "checkpoints", "changes"),
        *("projects", "report", "loop", "completion"),
    }
