"""Whatever shape a change has, and whatever its repository does to hide it."""

import hashlib
import os
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sofagent_tui.core.audit.engine import contents
from sofagent_tui.core.audit.engine.file import File
from sofagent_tui.core.audit.run import audit
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.env.git import ChangedPath
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.store.services import Services
from tests.bench.replay import replay
from tests.support.auditing import EXTENDED, MESSAGE, audited, configure, found
from tests.support.fakes import TOKENS, noise, pem

LEAK = f'key = "{TOKENS["aws"]}"\n'


def at(world, folder):
    return Services(Places(folder, world.home, world.places.sofagent_home), world.store, world.services.clock)


def test_a_first_commit_is_audited_staged_and_committed(world):
    world.write("app.py", "import os\n" + LEAK)
    world.git("add", ".")
    assert found(audit(world.services, staged=True), "A2") == [("fail", "app.py", 2)]
    with pytest.raises(UserError, match="no commit yet"):
        audit(world.services)
    report = audited(world, {"app.py": "import os\n" + LEAK})
    assert (found(report, "A2"), report.base) == ([("fail", "app.py", 2)], None)


def test_only_what_is_staged_counts(world):
    world.commit(MESSAGE, {"app.py": "x = 1\n"})
    world.write("app.py", LEAK)
    world.write("later.py", LEAK)
    world.git("add", "--intent-to-add", "later.py")
    report = audit(world.services, staged=True)
    assert (report.verdict, report.files) == ("pass", 0)
    world.git("add", "app.py")
    world.write("app.py", "x = 2\n")
    assert found(audit(world.services, staged=True), "A2") == [("fail", "app.py", 1)]


@pytest.mark.parametrize("path", ["文档/配 置.py", 'a "b"\tc\n.py', "-rf", "++ b/x.py", "HEAD"])
def test_any_file_name_is_reported_as_it_is(world, path):
    assert found(audited(world, {path: LEAK}), "A2") == [("fail", path, 1)]


def test_a_name_that_is_not_utf8_is_shown_with_escapes(world):
    assert found(audited(world, {os.fsdecode(b"\xd6\xd0\xff.py"): LEAK}), "A2") == [
        ("fail", "\\xd6\\xd0\\xff.py", 1)
    ]


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16", "utf-16-be", "gb18030"])
def test_text_is_read_in_any_encoding_with_any_line_end(world, codec):
    text = f"# 配置\u2028说明\x0c\n{LEAK}".replace("\n", "\r\n")
    assert found(audited(world, {"app.py": text.encode(codec)}), "A2") == [("fail", "app.py", 2)]


def test_old_lines_are_not_new_when_they_move_or_change_their_ends(world):
    world.commit(MESSAGE, {"app.py": LEAK + "a = 1\nb = 2\n"})
    assert audited(world, {"app.py": f"a = 1\nb = 2\n{LEAK}".replace("\n", "\r\n")}).verdict == "pass"
    assert audited(world, {"app.py": "a = 1\n"}).verdict == "pass"


def test_an_edit_to_a_long_statement_is_blamed_only_for_its_own_command(world):
    steps = "RUN apk add {} \\\n  && chmod \\\n    {} /srv \\\n  && echo {}\n"
    assert found(audited(world, {"Dockerfile": steps.format("jq", 777, 1)}), "A22") == [
        ("fail", "Dockerfile", 2)
    ]
    assert audited(world, {"Dockerfile": steps.format("git", 777, 2)}).verdict == "pass"
    assert found(audited(world, {"Dockerfile": steps.format("git", 4755, 2)}), "A22") == [
        ("fail", "Dockerfile", 3)
    ]


def test_a_key_that_is_replaced_under_its_old_head_is_found(world):
    world.commit(MESSAGE, {"notes.txt": pem()})
    head, _first, rest = pem().split("\n", 2)
    assert found(audited(world, {"notes.txt": f"{head}\n{noise(64)}\n{rest}"}), "A2") == [
        ("fail", "notes.txt", 2)
    ]


def test_a_rename_adds_nothing_unless_it_brings_a_file_to_life(world):
    notes = "chmod 777 /srv\n" + "".join(f"echo {n}\n" for n in range(9))
    world.commit(MESSAGE, {"old.py": LEAK, "notes.md": notes, "settings": "A=1\n"})
    assert audited(world, {"old.py": None, "new.py": LEAK}).verdict == "pass"
    assert found(audited(world, {"notes.md": None, "run.sh": notes}), "A22") == [("fail", "run.sh", 1)]
    assert found(audited(world, {"settings": None, ".env": "A=1\n"}), "A1") == [("fail", ".env", None)]
    assert found(audited(world, {".env": None}), "A1") == [("warn", ".env", None)]


def test_binary_files(world):
    blob = bytes(range(256)) * 4
    files = {"logo.png": blob, "data.bin": blob + b"1", "tool": blob + LEAK.encode()}
    files |= {"nul.py": b"#\0\n" + LEAK.encode(), "marked": b"\xff\xfe\n" + LEAK.encode()}
    assert sorted(found(audited(world, files), "A2"), key=str) == [
        ("fail", "marked", 2),
        ("fail", "nul.py", 2),
        ("fail", "tool", None),
        ("warn", "data.bin", None),
    ]


def test_links_and_submodules(world):
    first = world.commit(MESSAGE, {"src/app.py": ""})
    for name, target in ("in", "../README"), ("up", "../../x"), ("out", "/etc/passwd"):
        (world.repo / "src" / name).symlink_to(target)
    world.git("add", ".")
    world.git("update-index", "--add", "--cacheinfo", f"160000,{first[::-1]},lib")
    report = audit(world.services, staged=True)
    assert (found(report, "A23"), report.files) == ([("fail", "src/out", None), ("fail", "src/up", None)], 4)


def test_merges_and_ranges(world):
    base = world.commit(MESSAGE, {"app.py": ""})
    world.git("switch", "--quiet", "--create", "side")
    world.commit("wip", {"side.py": LEAK})
    world.commit(MESSAGE, {"more.py": "x = 1\n"})
    world.git("switch", "--quiet", "main")
    world.commit(MESSAGE, {"Makefile": "all:\n"})
    for spelling in "main..side", "main...side", "..side":
        report = audit(world.services, spelling)
        assert (report.fired, report.base, report.files) == (["A2", "A19", "A5"], base, 2)
    assert audit(world.services, "side").verdict == "pass"
    assert audit(world.services, ":/wip").fired == ["A2", "A19", "A5"]

    world.git("merge", "--quiet", "--no-commit", "side")
    world.write("app.py", LEAK)
    world.git("commit", "--quiet", "--all", "--no-edit")
    assert found(audit(world.services), "A2") == [("fail", "app.py", 1), ("fail", "side.py", 1)]


@pytest.mark.parametrize("target", ["nope", "HEAD..nope", "--output=x", "HEAD:app.py", "HEAD..HEAD~1", "a\0"])
def test_a_bad_target_is_an_error(world, target):
    world.commit(MESSAGE, {"app.py": ""})
    world.commit(MESSAGE, {"app.py": "x"})
    with pytest.raises(UserError, match="names no commit|holds no commit"):
        audit(world.services, target)


def test_outside_a_repository_is_an_error(world):
    with pytest.raises(UserError, match="not a git repository"):
        audit(at(world, world.home))


def test_a_conflict_is_an_error(world):
    world.commit(MESSAGE, {"app.py": "0\n"})
    world.git("branch", "side")
    world.commit(MESSAGE, {"app.py": "1\n"})
    world.git("switch", "--quiet", "side")
    world.commit(MESSAGE, {"app.py": "2\n"})
    subprocess.run(["git", "merge", "main"], capture_output=True)
    with pytest.raises(UserError, match="app.py has unresolved conflicts"):
        audit(world.services, staged=True)


def test_a_worktree_and_a_subfolder_see_the_whole_change_under_the_same_config(world):
    world.commit(MESSAGE, {"src/app.py": ""})
    configure(world, "audit: {rules: {a18: false}}")
    audit(world.services)
    tree = world.home / "tree"
    world.git("worktree", "add", "--quiet", str(tree))
    world.write(tree / "a.txt", LEAK)
    world.git("add", ".", cwd=tree)
    report = audit(at(world, tree / "src"), staged=True)
    assert (report.fired, report.repository) == (["A2"], str(tree))


def test_the_repository_can_neither_hide_a_change_nor_have_a_program_run(world):
    trap = world.write(world.home / "trap", f"#!/bin/sh\ntouch {world.home}/sprung\n")
    trap.chmod(0o755)
    clean = world.commit(MESSAGE, {".gitattributes": "*.py -diff binary\n*.js diff=x filter=x\n"})
    leaky = world.commit(MESSAGE, {"密.py": LEAK, "app.js": LEAK})
    world.write("more.js", LEAK)
    world.git("add", "more.js")
    world.git("replace", world.git("rev-parse", "HEAD:app.js"), world.git("rev-parse", "HEAD:.gitattributes"))
    world.write(".git/info/grafts", f"{clean}\n{leaky} {leaky}\n")
    programs = "diff.external diff.x.textconv diff.x.command filter.x.clean filter.x.smudge core.fsmonitor"
    settings = dict.fromkeys([*programs.split(), "core.pager", "gpg.program"], str(trap))
    settings |= dict.fromkeys(
        ("diff.noprefix", "core.quotepath", "log.showSignature", "diff.relative"), "true"
    )
    settings |= {"color.ui": "always", "core.bigFileThreshold": "1", "i18n.logOutputEncoding": "UTF-16"}
    for name, value in settings.items():
        world.git("config", name, value)
    configure(world, EXTENDED)
    assert found(audit(world.services), "A2") == [("fail", "app.js", 1), ("fail", "密.py", 1)]
    assert found(audit(world.services, staged=True), "A2") == [("fail", "more.js", 1)]
    assert not (world.home / "sprung").exists()


def test_an_audit_changes_nothing_but_our_store(world):
    def picture():
        files = (path for path in world.home.rglob("*") if ".sofagent-tui" not in path.parts)
        return {
            p: (p.stat().st_mtime_ns, p.is_file() and hashlib.md5(p.read_bytes()).digest()) for p in files
        }

    world.commit(MESSAGE, {"app.py": LEAK})
    configure(world, EXTENDED)
    world.write(".sofagent/task/logs/task.jsonl", "{}\n")
    world.write("app.py", "x = 1\n")
    world.git("add", "app.py")
    os.utime(world.repo / "app.py", (1, 1))
    before = picture()
    assert [audit(world.services, staged=staged).files for staged in (False, True)] == [1, 1]
    assert picture() == before


def test_a_diff_of_100_000_lines_is_read_to_its_end(world):
    lines = "".join(f"total_{n} = fetch(cart, {n})  # token\n" for n in range(99_999))
    report = audited(world, {"big.py": lines + LEAK})
    assert found(report, "A2") == [("fail", "big.py", 100_000)]
    assert found(report, "A11") == [("warn", "big.py", None)]


def test_a_flood_of_findings_is_cut_with_the_gravest_first(world):
    report = audited(world, {"run.sh": "chown root x\n" * 30 + "chmod 777 x\n"})
    assert found(report, "A22")[0] == ("fail", "run.sh", 31)
    assert (len(report.findings), report.findings[-1].message[:7]) == (21, "11 more")


def test_a_file_too_large_to_read_is_never_a_pass(world, monkeypatch):
    monkeypatch.setattr(contents, "FILE_LIMIT", 100)
    report = audited(world, {"big.py": LEAK * 10, "small.py": LEAK})
    assert (found(report, "A11"), found(report, "A2")) == (
        [("warn", "big.py", None)],
        [("fail", "small.py", 1)],
    )
    assert dict(report.unchecked)["A2"] == "big.py is too large to read"


LINES = st.lists(st.sampled_from(["a", "b", "c", "", "# 说明"]))


@given(LINES, LINES)
def test_the_added_lines_are_those_that_the_old_file_lacks(old, new):
    old_data, new_data = ("".join(f"{line}\n" for line in lines).encode() for lines in (old, new))
    file = File(ChangedPath("M", "x.py", "x.py", "100644", "1", "2"), old_data, new_data)
    assert file.added.lines == [new[number - 1] for number in file.added.numbers]
    for line in set(new):
        assert file.added.lines.count(line) == max(0, new.count(line) - old.count(line))
    assert len(old) - file.removed + file.grown == len(new) == len(file.code.lines)


def test_the_replay_reads_a_bare_repository_and_says_where_an_object_is_missing(world):
    for files in {"app.py": LEAK}, {"a.txt": ""}, {"README.md": "x"}, {"lost.py": "y"}:
        world.commit(MESSAGE, files)
    world.git("clone", "--quiet", "--bare", ".", str(bare := world.home / "bare.git"))
    lost = world.git("rev-parse", "HEAD:lost.py")
    (bare / "objects" / lost[:2] / lost[2:]).unlink()
    assert [report.verdict for report in replay(bare, world.home, 9)] == [None, "pass", "warn", "fail"]
