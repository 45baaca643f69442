"""Loop runs in sofagent's format. Its orchestrator cannot be installed from npm, so a script stands in."""

import json
import re
import shlex
import sys


def _files(run, task, status, at):
    name = f"checkpoint-{re.sub('[:.]', '-', at)}-abc123.json"
    state = {"finalStatus": status, "artifacts": {"task": task, "auditReport": "- [WARN] A3 不改越界"}}
    question = {"task": task, "reviewReport": "IS_PASS: YES", "auditResult": "WARN", "retryCount": 0}
    return {
        f"hitl/pending/{run}.json": json.dumps({"checkpointId": run, "createdAt": at, **question}),
        f"checkpoint/{name}": json.dumps(
            {"checkpointId": run, "phase": "after", "savedAt": at, "state": state}
        ),
        "checkpoint/latest": name,
    }


def loop_run(
    world, run, task="Add expiry to coupons", status="awaiting_human", at="2026-12-25T05:00:00.000Z"
):
    for name, text in _files(run, task, status, at).items():
        world.write(world.data / name, text)


def fake_resume(world, run="loop-1", parks_again=False):
    """Sets a resume command that leaves the files as sofagent would: the old answer stays."""
    files = _files(run, "again", "awaiting_human" if parks_again else "completed", "2026-12-25T07:00:00.000Z")
    if not parks_again:
        del files[f"hitl/pending/{run}.json"]
    source = "import os\nos.chdir(os.environ['SOFAGENT_DATA'])\n"
    source += "".join(f"open({name!r}, 'w').write({text!r})\n" for name, text in files.items())
    command = shlex.join([sys.executable, str(world.write(world.home / "resume.py", source))])
    world.settings(f"sofagent:\n  resume_command: {json.dumps(command)}\n")
