"""An agent's own window: its real interactive CLI in a private tmux, on the scripted model.

    window = open_window(claude, [claude.shell("touch x")], "--permission-mode", "plan")
    window.see(DIALOG["claude"])
    window.press("Enter")

`window` is a `Terminal`, and the agent's `calls()`, `heard` and `requests` work as in a headless run.
"""

import contextlib
import json
import time

from tests.support.agents import START_PATIENCE
from tests.support.terminal import Terminal
from tests.support.world import wait_for

DIALOG = {
    "claude": "Do you want to",
    "codex": "Would you like to",
    "gemini": "Allow once",
    "qwen": "Yes, allow once",
}
"""Words that stand in each vendor's own permission dialog."""


def open_window(agent, steps, *words, size=(120, 40)):
    """Starts the agent with `words`, and returns once its model has been given the first prompt."""
    first_words, variables = _FIRST_RUN[agent.vendor](agent)
    argv, env = agent.launch(steps, (*words, *first_words))
    # A namespace of process ids ends all that the agent started, such as Codex's daemon, with the test.
    own_processes = ("--pid", "--kill-child", "--mount-proc") if agent.vendor == "codex" else ()
    argv = [argv[0], *own_processes, *argv[1:]]
    window = Terminal(argv, env={**env, **variables}, cwd=agent.world.repo, size=size)
    agent.world.callback(window.close)
    (agent.home / "agent.log").touch()
    requests = agent.home / "requests.jsonl"
    wait_for(requests.read_text, lambda: f"a request to the model:\n{window.screen}", START_PATIENCE)
    return window


def connected(agent, *words, **settings):
    """The agent, once `connect` has run with `words`. `settings` replace keys of its own settings file."""
    agent.connect(*words)
    if settings:
        file = agent.home / agent.settings
        file.write_text(json.dumps({**json.loads(file.read_bytes()), **settings}))
    return agent


def in_dialog(agent, window, summary=None):
    """The one parked call, once the agent's dialog shows it too and takes keys."""

    def shown():
        parked = [each for each in agent.calls() if each.state == "parked"]
        return DIALOG[agent.vendor] in window.screen and [r for r in parked if summary in (None, r.summary)]

    (record,) = wait_for(shown, lambda: f"a dialog:\n{window.screen}\n{agent.calls()}")
    time.sleep(0.5)
    return record


def settles(agent, *expected):
    """Waits until the record holds these calls, each as its state, who decided it and its outcome."""

    def record():
        return tuple((each.state, each.decided_by, each.outcome) for each in agent.calls())

    wait_for(lambda: record() == expected, lambda: f"{expected}, not {record()}")


def send_prompt(window, text):
    """Types a prompt. An Enter that came at once would be taken for part of a paste."""

    def shown():
        return text in window.screen

    # A window drops keys while its dialog closes, and shows no sign of when it takes them again.
    for _attempt in range(4):
        window.type(text)
        with contextlib.suppress(AssertionError):
            wait_for(shown, patience=5)
            break
        window.press("C-u")
    window.see(text)
    time.sleep(0.3)
    window.press("Enter")


def _claude(claude):
    first_run = {
        "hasCompletedOnboarding": True,
        "bypassPermissionsModeAccepted": True,
        "customApiKeyResponses": {"approved": ["test"]},
        "projects": {str(claude.world.repo): {"hasTrustDialogAccepted": True}},
    }
    claude.world.write(claude.home / ".claude.json", json.dumps(first_run))
    # As root, which the namespace makes us, Claude refuses to bypass permissions outside a sandbox.
    return ("--", "go"), {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "IS_SANDBOX": "1"}


def _codex(codex):
    config = codex.home / ".codex/config.toml"
    trust = f'\n[projects."{codex.world.repo}"]\ntrust_level = "trusted"\n'
    if trust not in config.read_text():
        config.write_text(config.read_text() + trust)
    # A model that it knows opens a dialog about a newer one.
    return ("--model", "scripted", "go"), {}


def _gemini(_agent):
    return ("--model", "gemini-2.5-flash", "--skip-trust", "--prompt-interactive", "go"), {}


def _qwen(_agent):
    return ("--prompt-interactive", "go"), {}


_FIRST_RUN = {"claude": _claude, "codex": _codex, "gemini": _gemini, "qwen": _qwen}
"""Each gets its vendor past the first-run screens, and returns further words and variables."""
