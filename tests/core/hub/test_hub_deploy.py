"""Deploying, deploying again, activating and rolling back, through the commands."""

import json
import shutil

import pytest
import yaml

from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.env.home import operator
from sofagent_tui.core.hub.apply import apply
from sofagent_tui.core.hub.plan import plan_rollback
from tests.support.hub import NAME, PARAMS, WORKFLOW, contents
from tests.support.needs import sample

OTHER = "operations/incident-triage"


def test_the_published_template_deploys_as_it_is(hub):
    shutil.copytree(sample("sofagent-1.1", "hub"), hub.world.data / "workflows/hub")
    name = "制造业/应付账款审批"
    assert hub.run("deploy", name, "--yes").stderr.count("not valid YAML") == 4
    source, target = (contents(hub.world.data / "workflows" / at / name) for at in ("hub/templates", ""))
    assert {path: data for path, (_, data) in target.items()} == {p: data for p, (_, data) in source.items()}
    assert [(state["name"], state["problems"]) for state in hub.json("status")] == [(name, [])]


def test_a_dry_run_prints_the_preview_and_writes_nothing(hub):
    before = contents(hub.world.home)
    dry = hub.deploy("--dry-run", "--activate").stdout
    assert "Read-only" in hub.deploy("--read-only", code=3).stderr
    assert "add --yes" in hub.world.run("hub", "deploy", NAME).stderr
    assert contents(hub.world.home) == before
    assert "+      Refund up to 100 for Main Street." in dry
    assert hub.deploy("--activate").stdout == f"{dry}Deployed and activated {NAME}.\n"


def test_the_record_says_who_what_and_with_which_values(hub):
    token = "ghp_" + "a1B2c3" * 6
    hub.deploy("--set", f"shop={token}", "--set", "limit=7", "--activate")
    state = hub.status()
    assert (state["deployed_by"], state["version"], state["values"]["limit"]) == (operator(), "1.0", 7)
    assert (state["source"], state["commit"]) == (str(hub.source.parents[1]), None)
    hub.rollback()
    assert hub.decisions() == ["workflow.deployed", "workflow.activated", "workflow.rolled_back"]
    body = hub.world.store.value("SELECT body FROM ledger")
    assert json.loads(body)["values"]["limit"] == 7 and token not in body + json.dumps(state)


def test_a_folder_in_git_has_a_commit_only_while_it_matches_it(hub):
    commit = hub.world.commit("Add", {"workflow-hub/a/b/workflow.yml": WORKFLOW})
    hub.run("deploy", "a/b", "--yes")
    assert hub.json("status")[0]["commit"] == commit
    hub.world.write("workflow-hub/a/b/new.md", "")
    hub.run("deploy", "a/b", "--yes")
    assert hub.json("status")[0]["commit"] is None


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--set", "limit=0"], "'limit' must be a number (1 to 5000)"),
        (["--set", "limt=2"], "did you mean 'limit'"),
        (["--set", "limit"], "KEY=VALUE"),
        (["--keep", "../x"], "neither the template nor"),
        (["--keep", "a", "--replace", "a"], "both kept and replaced"),
    ],
)
def test_a_wrong_flag_changes_nothing(hub, flags, words):
    assert words in hub.deploy(*flags, code=3).stderr and not hub.world.data.exists()


def test_deploying_again_remembers_values_and_keeps_edits(hub):
    hub.publish({"params.yml": PARAMS.replace(", default: Main Street", ""), "old/x.md": "x", "mine.md": "m"})
    assert "--set shop=" in hub.deploy(code=3).stderr
    shop = 'A: "b"\n  - id: evil # =x'
    hub.deploy("--set", f"shop={shop}")
    hub.world.write(hub.target / "skills/a.md", "edited\n")
    hub.world.write(hub.target / "notes.txt", "mine\n")
    (hub.target / "mine.md").unlink()
    assert (hub.status()["changed_files"], hub.status()["out_of_date"]) == (
        ["mine.md", "notes.txt", "skills/a.md"],
        False,
    )
    hub.publish({"old/x.md": None, "new.md": "new\n"})
    assert hub.status()["out_of_date"] is True
    done = hub.json("deploy", NAME, "--yes", "--set", "limit=9")
    changes = [(change["file"], change["action"]) for change in done["changes"]]
    assert changes == [("workflow.yml", "change"), ("new.md", "add"), ("old/x.md", "remove")]
    nodes = yaml.safe_load((hub.target / "workflow.yml").read_text())["nodes"]
    assert [node["prompt"] for node in nodes] == ["Register the return", f"Refund up to 9 for {shop}.\n"]
    assert done["kept"] == hub.status()["changed_files"] == ["mine.md", "notes.txt", "skills/a.md"]
    assert not (hub.target / "old").exists() and hub.status()["out_of_date"] is False
    assert "nothing was changed" in hub.deploy().stdout and len(hub.decisions()) == 2


@pytest.mark.parametrize(("mine", "theirs"), [("mine\n", "theirs\n"), (None, "theirs\n"), ("mine\n", None)])
@pytest.mark.parametrize("choice", ["--keep", "--replace"])
def test_a_conflict_stops_even_with_yes_until_it_is_settled(hub, mine, theirs, choice):
    hub.deploy()
    file = hub.target / "skills/a.md"
    file.write_text(mine) if mine else file.unlink()
    hub.publish({"skills/a.md": theirs, "new.md": "new"})
    before = contents(hub.world.repo)
    done = hub.deploy("--activate", code=3)
    assert all(f"+{text}" in done.stdout for text in (mine, theirs) if text) and "skills/a.md" in done.stderr
    assert hub.json("deploy", NAME, "--dry-run", code=3)["conflicts"] == ["skills/a.md"]
    assert contents(hub.world.repo) == before
    hub.deploy(choice, "skills/a.md")
    assert (file.read_text() if file.exists() else None) == (mine if choice == "--keep" else theirs)
    assert "nothing was changed" in hub.deploy().stdout


def test_rolling_back_restores_exactly_what_was_there_step_by_step(hub):
    hub.world.write(hub.target / "workflow.yml", "nodes: [{id: by-hand}]\n").chmod(0o600)
    hub.world.write(hub.target / "run.sh", b"\xff\x00").chmod(0o750)
    (hub.target / "empty").mkdir(0o700)
    (hub.target / "link").symlink_to("../elsewhere")
    hub.world.write(hub.active, "nodes: [{id: earlier}]\n").chmod(0o640)
    assert hub.status()["deployed_by"] is None and hub.json("deploy", NAME, code=3)["conflicts"]
    stages = []
    for words in (
        ["deploy", NAME, "--replace", "workflow.yml", "--activate"],
        ["deploy", NAME, "--set", "limit=2"],
        ["activate", NAME],
    ):
        stages.append(contents(hub.world.repo))
        hub.run(*words, "--yes")
        assert contents(hub.world.repo) != stages[-1]
    for stage in reversed(stages):
        hub.rollback()
        assert contents(hub.world.repo) == stage
    assert "is not deployed" in hub.rollback(code=3).stderr


def test_rolling_back_the_first_deployment_leaves_no_trace_and_saves_later_edits(hub):
    before = contents(hub.world.repo)
    hub.deploy("--activate")
    hub.world.write(hub.target / "skills/a.md", "edited")
    hub.active.write_text("by hand")
    saved = contents(hub.world.home / hub.json("rollback", NAME, "--yes")["saved_in"])
    assert {path: data for path, (_, data) in saved.items() if data} == {
        f"{NAME}/skills/a.md": b"edited",
        "active-workflow.yml": b"by hand",
    }
    assert contents(hub.world.repo) == before and hub.status() is None


def test_a_workflow_activated_later_stays_active(hub):
    hub.deploy("--activate")
    assert "-  - id: intake" in hub.run("deploy", OTHER, "--yes", "--activate").stdout
    assert [state["active"] for state in hub.json("status")] == [True, False]
    assert f"{OTHER} was activated later" in hub.rollback().stdout
    assert "Incident triage" in hub.active.read_text()


def test_the_active_copy_stays_the_earlier_version_and_says_so(hub):
    hub.deploy("--activate")
    assert "stays the earlier version" in hub.deploy("--set", "limit=2").stdout
    assert hub.status()["active_is_older"] and "up to 100" in hub.active.read_text()
    hub.run("activate", NAME, "--yes")
    assert not hub.status()["active_is_older"] and "up to 2 " in hub.active.read_text()


def test_a_deployment_broken_by_hand_is_invalid_and_cannot_be_activated(hub):
    hub.deploy()
    (hub.target / "workflow.yml").write_text("nodes: [")
    assert hub.status()["problems"][0]["file"] == str(hub.target / "workflow.yml")
    assert "not valid YAML" in hub.run("activate", NAME, "--yes", code=3).stderr and not hub.active.exists()
    shutil.rmtree(hub.target)
    hub.deploy()
    assert hub.status()["problems"] == []


@pytest.mark.parametrize(
    "link", ["workflows", "workflows/retail", f"workflows/{NAME}", "orchestrator/workflows/workflow.yml"]
)
def test_nothing_is_written_through_a_link(hub, link):
    outside = hub.world.home / "outside"
    outside.mkdir()
    (hub.world.data / link).parent.mkdir(parents=True)
    (hub.world.data / link).symlink_to(outside)
    assert "this is a link" in hub.deploy("--activate", code=3).stderr and not contents(outside)


def test_a_link_in_the_deployed_folder_is_not_followed(hub):
    hub.deploy()
    outside = (hub.target / "skills").rename(hub.world.home / "outside")
    (hub.target / "skills").symlink_to(outside)
    hub.publish({"skills/b.md": "new"})
    assert "move yours away" in hub.deploy(code=3).stderr and list(contents(outside)) == ["a.md"]


def test_an_edit_made_after_the_preview_stops_it(hub):
    hub.deploy()
    plan = plan_rollback(hub.world.services, NAME)
    late = hub.world.write(hub.target / "late.md", "late")
    with pytest.raises(UserError, match="no longer as the preview"):
        apply(hub.world.services, plan)
    assert late.exists()


def test_an_activation_that_fails_takes_the_deployment_with_it(hub):
    hub.deploy()
    (hub.world.data / "orchestrator").symlink_to("unmounted")
    before = contents(hub.world.repo)
    assert "orchestrator" in hub.deploy("--set", "limit=2", "--activate", code=3).stderr
    assert contents(hub.world.repo) == before and hub.status()["values"]["limit"] == 100
    assert hub.decisions() == ["workflow.deployed"]


def test_of_several_deployments_at_once_each_is_whole_or_refused(hub):
    started = [hub.world.start("hub", "deploy", NAME, "--yes", "--set", f"limit={n}") for n in (1, 2, 3)]
    codes = [process.wait() for process in started]
    assert set(codes) <= {0, 3} and len(hub.decisions()) == codes.count(0) > 0
    assert hub.status()["changed_files"] == []
