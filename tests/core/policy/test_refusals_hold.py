"""No limit, worktree, spelling or waiver gets round a refusal, or lets something graver through."""

import pytest

from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.env.projects import project_of
from sofagent_tui.core.gate.waivers_grant import grant
from tests.support.calls import park

NO_FORCE = "rules:\n  - {action: refuse, command: git push --force}\n"
TOO_MUCH = {
    "ways": "".join(f"cd pk{n}; " for n in range(12)),
    "commands": "a=1; " * 10_001,
    "rounds": "for a in {1..101}; do for b in {1..101}; do c=1; done; done; ",
    "length": "echo " + "x" * 500_001 + "; ",
    "depth": "echo " + "$(echo " * 400 + ")" * 400 + "; ",
}


def waive(world, line, scope):
    return grant(world.store, park(world, "Bash", line).id, scope, 900, "op", world.now)


@pytest.mark.parametrize("start", TOO_MUCH.values(), ids=TOO_MUCH)
def test_a_limit_hides_nothing_and_is_never_waived(world, verdict, start):
    world.settings(NO_FORCE + "  - {action: pass, tool: Bash}\n")
    rests = (
        "git push --force",
        "bash -c 'sudo git push --force'",
        "cat ~/.ssh/id_rsa",
        "a > .claude/settings.json",
    )
    assert [verdict(start + rest).state for rest in rests] == ["refused"] * len(rests)
    world.settings("rules:\n  - {action: pass, tool: Bash}\n")
    waive(world, "git push --force", "tool")
    assert verdict(start + "ls").state == "parked"
    with pytest.raises(UserError, match="can only be approved"):
        waive(world, start + "ls", "call")


@pytest.mark.parametrize("line", ["true; " * 20_001, "x" * 4_000_001], ids=["commands", "length"])
def test_a_line_that_cannot_even_be_skimmed_is_refused(verdict, line):
    assert verdict(line)[:2] == ("refused", "the command is too long to judge; put it in a file, or split it")


@pytest.fixture
def checkouts(world):
    """The project's main checkout, a worktree, a submodule, and that submodule in the worktree."""
    library, tree = world.home / "library", world.home / "tree"
    world.git("init", "--quiet", str(library))
    world.git("commit", "--quiet", "--allow-empty", "--message", "Start", cwd=library)
    world.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", str(library), "private/lib")
    world.git("commit", "--quiet", "--message", "Add the library")
    world.git("worktree", "add", "--quiet", str(tree))
    world.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "update", "--init", cwd=tree)
    return [world.repo, tree, world.repo / "private/lib", tree / "private/lib"]


def test_worktrees_and_submodules_are_one_project(world, checkouts, verdict):
    assert {project_of(str(folder)) for folder in checkouts} == {str(world.repo)}
    assert {verdict("git status", cwd=str(folder)).state for folder in checkouts} == {"passed"}
    world.write(world.home / "claims/.git", (checkouts[1] / ".git").read_text())
    assert project_of(str(world.home / "claims")) == str(world.home / "claims")


@pytest.mark.parametrize(
    "place", ["workspace: ~/shop", "project: ~/tree", "workspace: ~/sho*", "workspace: ~/SHOP"]
)
def test_a_rule_follows_its_project(world, checkouts, verdict, place):
    world.settings(f"rules:\n  - {{action: refuse, command: make ship, {place}}}\n")
    assert {verdict("make ship", cwd=str(folder)).state for folder in checkouts} == {"refused"}
    elsewhere = str(world.home / "library")
    assert verdict("cd ~/tree && make ship", cwd=elsewhere).state == "refused"
    assert verdict("make ship", cwd=elsewhere).state == "parked"


@pytest.mark.parametrize("path", ["private/", "./private/lib/*.c", "~/shop/private"])
def test_a_path_rule_follows_its_project(world, checkouts, verdict, path):
    world.settings(f"rules:\n  - {{action: refuse, path: {path}}}\n")
    for cwd in checkouts:
        for folder in checkouts[2:]:
            assert verdict({"file_path": f"{folder}/a.c"}, "Read", cwd=str(cwd)).state == "refused"
    assert verdict({"file_path": f"{world.repo}/a.c"}, "Read").state == "passed"


@pytest.mark.parametrize(
    ("rule", "path"),
    [("migrations/", "Migrations/1.sql"), ("Café/", "CAFE\u0301/a"), ("~/shop/keys", "KEY\u017f/a")],
)
def test_a_rule_that_stops_compares_paths_as_a_mac_does(world, verdict, rule, path):
    world.settings(f"rules:\n  - {{action: refuse, path: {rule}}}\n")
    assert verdict({"file_path": path, "content": ""}, "Write").state == "refused"


@pytest.mark.parametrize(
    ("line", "state"),
    [
        ("cat ~/.\u017fsh/deploy", "refused"),
        ("cat /System/Volumes/Data$HOME/.kube/config", "refused"),
        ("cat ~/.gemini/gemini-credentials.json", "refused"),
        ("cat ~/.codex/.credentials.json", "refused"),
        ("echo > ~/.gemini/trustedFolders.json", "refused"),
        ("echo > ~/.codex/work.config.toml", "refused"),
        ("echo > ~/.ssh/config", "refused"),
        ("cp key.pub ~/.ssh/mine.pub", "refused"),
        ("ls ~/.ssh", "parked"),
        ("cat ~/.ssh/id_ed25519.pub", "parked"),
    ],
)
def test_what_shows_a_key_or_moves_a_hook_is_refused(verdict, line, state):
    assert verdict(line).state == state


@pytest.mark.parametrize("scope", ["command", "tool"])
def test_a_waiver_covers_nothing_graver(world, verdict, scope):
    waive(world, "git push origin a", scope)
    assert [verdict(f"git push {rest}").state for rest in ("origin b", "--force")] == ["waived", "parked"]


def test_a_waiver_of_the_last_release_covers_nothing_graver(world, verdict):
    waive(world, "git push origin a", "command")
    with world.store.writing() as db:
        db.execute("UPDATE waivers SET effects = NULL")
    assert [verdict(f"git push {rest}").state for rest in ("origin b", "--force")] == ["waived", "parked"]


def test_a_waiver_of_reads_does_not_reach_a_secret(world, verdict):
    grant(world.store, park(world, "Read", {"file_path": "/srv/a.md"}).id, "tool", 900, "op", world.now)
    assert [verdict({"file_path": path}, "Read").state for path in ("/srv/b", ".env")] == ["waived", "parked"]
