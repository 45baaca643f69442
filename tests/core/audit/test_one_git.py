"""Git is run in one hardened way, by the audit, its reports and GitPython alike."""

import ast
import os
import subprocess
from pathlib import Path

import pytest

from sofagent_tui.core.audit.reports import commits
from sofagent_tui.core.audit.reports.diffs import diff_of
from sofagent_tui.core.audit.reports.report import Report
from sofagent_tui.core.env.git import Git
from sofagent_tui.core.env.repos import open_repo

ROOT = Path(__file__).parents[3]


def git(folder, *words):
    argv = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *words]
    return subprocess.run(argv, cwd=folder, check=True, capture_output=True, text=True).stdout.strip()


def commit(folder, name, text):
    (folder / name).write_text(text)
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Change a file")
    return git(folder, "rev-parse", "HEAD")


def shown(folder, base, head):
    blank = Report(**dict.fromkeys(Report._fields))
    report = blank._replace(base=base, commit=head, findings=())
    return {
        file.path: [line.sign + line.text for line in file.lines] for file in diff_of(folder, report).files
    }


@pytest.fixture(params=["sha1", "sha256"])
def folder(tmp_path, request):
    git(tmp_path, "init", "-q", f"--object-format={request.param}", "shop")
    return tmp_path / "shop"


def test_a_replaced_commit_shows_the_diff_that_was_audited(folder):
    base, audited = commit(folder, "a", "one\n"), commit(folder, "a", "audited\n")
    git(folder, "reset", "--hard", base)
    git(folder, "replace", audited, commit(folder, "a", "harmless\n"))
    assert shown(folder, base, audited) == {"a": ["-one", "+audited"]}
    assert commits.resolve(Git(folder), audited[:12]) == audited
    with open_repo(folder) as repo:
        assert repo.git.show(f"{audited}:a") == "audited"


def test_each_patch_goes_to_its_own_file(folder):
    base = commit(folder, "a", "one\n")
    (folder / "a").unlink()
    (folder / "a").symlink_to("z")
    head = commit(folder, "z", "diff --git a/a b/a\n")
    assert shown(folder, base, head) == {"a": ["-one", "@⋯", "+z"], "z": ["+diff --git a/a b/a"]}


def test_an_index_of_its_own_leaves_the_users_alone(folder, tmp_path):
    head = commit(folder, "a", "one\n")
    (folder / "b").write_text("two\n")
    apart = Git(folder, {"GIT_INDEX_FILE": os.fspath(tmp_path / "index")})
    apart.ask("add", "-A")
    assert [change.path for change in apart.changed_paths(head, None)] == ["b"]
    assert Git(folder).changed_paths(head, None) == []


def test_only_one_file_builds_a_git_command_line():
    def builds_one(node):
        first = node.elts[0] if isinstance(node, ast.List) and node.elts else None
        return isinstance(first, ast.Constant) and first.value == "git"

    files = [file for top in ("core", "tui") for file in (ROOT / top).rglob("*.py")]
    # The policy names git commands in order to judge them, and runs none.
    sources = {
        str(f.relative_to(ROOT)): f.read_text() for f in files if ROOT / "core/policy" not in f.parents
    }
    building = {name for name, text in sources.items() if any(map(builds_one, ast.walk(ast.parse(text))))}
    assert building == {"core/env/git.py"}
    assert {name for name, text in sources.items() if "git.Repo(" in text} == {"core/env/repos.py"}
