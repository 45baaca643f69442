"""Under `balanced`, losing what no checkpoint holds and no build makes again discards work."""

import pytest

from tests.support.turns import run, shell

PASSING = (
    "rm cart.py", "rm -r src", "echo x > draft.py", "rm -rf node_modules dist", "rm debug.log",
    "rm -f missing.db", "echo x > forced.db", "chmod 600 app.db", "mv app.db old.db", "rm link.db",
    "echo x > new.db",
)  # fmt: skip
DISCARDING = (
    "rm app.db", "echo x > app.db", "cp cart.py app.db", "rm -r data", "rm data/2024/a.csv", "rm -rf notes",
    "rm big.bin", "rm -rf lib", "rm mine.txt", "rm -r conf", "rm Scratch.md",
)  # fmt: skip


@pytest.fixture
def effects(world):
    rules = "\ufeff*.db\r\n/data/\r\nnode_modules/\r\ndist\r\n*.log\r\n[Ss]cratch.*\r\n"
    world.commit("Start", {".gitignore": rules, "cart.py": "1", "src/a.py": "1", "forced.db": "1"})
    names = "draft.py app.db data/2024/a.csv notes/a.md notes/b.db node_modules/a/b.js dist/a.js debug.log"
    for path in *names.split(), "mine.txt", "conf/.env", "Scratch.md":
        world.write(path, "1")
    world.write("big.bin", "x" * 2000)
    world.write(".git/info/exclude", "mine.txt\n")
    shell(world, "git init -q --template= lib; ln -s app.db link.db")

    def of(lines, settings="max_file_mb: 0.001"):
        world.settings(f"profile: balanced\ncheckpoints: {{{settings}}}\n")
        return [line for line in lines if "discard" in run("explain", line, "--json").json[0]["effects"]]

    return of


def test_what_discards(effects):
    assert effects((*PASSING, *DISCARDING)) == list(DISCARDING)


def test_with_checkpoints_off_any_removal_does(effects):
    assert effects(("rm draft.py", "rm -r dist", "echo x > cart.py"), "enabled: false") == ["rm draft.py"]


def test_an_agent_may_only_look(world):
    looking = "checkpoints", "changes 1 --audit", "undo 1 --dry-run"
    lines = *looking, "undo 1 --yes", "checkpoints --prune"
    states = [run("explain", f"sofagent-tui {line}", "--json").json[0]["state"] for line in lines]
    assert [state == "refused" for state in states] == [False, False, False, True, True]
