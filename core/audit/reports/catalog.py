"""What each rule is for, and what to do when it fires."""

from __future__ import annotations

from typing import NamedTuple

from sofagent_tui.core.base.i18n import say


class About(NamedTuple):
    name: str
    explanation: str
    fix: str


CATALOG: dict[str, About] = {
    "A1": About(
        say("Sensitive file"),
        say("A file that usually holds credentials changed, such as .env or a private key."),
        say(
            "Take it out of the commit and add it to .gitignore. If it was ever pushed, replace what it held."
        ),
    ),
    "A2": About(
        say("Leaked secret"),
        say(
            "The change adds what looks like a key, a token or a password, or a binary file that could "
            "hide one."
        ),
        say("Read the secret from the environment or a vault instead, and revoke the one that was exposed."),
    ),
    "A3": About(
        say("Outside the task"),
        say("Files changed that the task does not seem to be about."),
        say("Commit them separately, or say in the task why they belong."),
    ),
    "A4": About(
        say("Config deleted"),
        say("A configuration or lock file was deleted, which can break builds and deployments."),
        say("Restore the file, or make sure that nothing needs it and say so in the message."),
    ),
    "A5": About(
        say("Placeholder message"),
        say("The commit message is empty or a placeholder, so the history hides what was done."),
        say("Write what changed and why."),
    ),
    "A6": About(
        say("Build config cut"),
        say("Many lines were removed from a build configuration."),
        say("Check that no step or dependency was lost, and run the build."),
    ),
    "A7": About(
        say("Blind edit"),
        say("A file was changed with no record that the agent read it first."),
        say("Have the agent read a file before it edits it, and review this change yourself."),
    ),
    "A8": About(
        say("Unverified build"),
        say("Build files changed with no record of a test or a build afterwards."),
        say("Run the tests or the build, then commit."),
    ),
    "A9": About(
        say("Prompt injection"),
        say("The change holds wording that tries to give orders to a model that reads it."),
        say("Remove the text and find out where it came from."),
    ),
    "A10": About(
        say("Risky dependency"),
        say("A dependency comes from an unofficial source, or installing it runs foreign code."),
        say("Take it from the official registry, pinned to a version that you trust."),
    ),
    "A11": About(
        say("Oversized change"),
        say("The change adds or deletes more than a person can review."),
        say("Split it into smaller commits, and keep generated files out."),
    ),
    "A14": About(
        say("Knowledge out of bounds"),
        say("The agent read knowledge outside the domain that its workflow node declares."),
        say("Keep the agent to its domain, or widen knowledgeDomain in the workflow on purpose."),
    ),
    "A15": About(
        say("Undeclared action"),
        say("The change uses an action that no node of the workflow declares."),
        say("Remove the action, or declare it under actions in the workflow."),
    ),
    "A16": About(
        say("Protected file"),
        say("A protected path changed, or a file of a protected type was deleted."),
        say("Undo the change, or have whoever owns those files review it."),
    ),
    "A17": About(
        say("Burst of changes"),
        say("Unusually many files changed within a few minutes, as when an agent runs out of control."),
        say("Look at what the agent is doing, and halt it if this was not planned."),
    ),
    "A18": About(
        say("Junk file"),
        say("A file looks temporary or thrown together, such as a.txt or test123.tmp."),
        say("Delete it, ignore it, or give it a real name."),
    ),
    "A19": About(
        say("Meaningless message"),
        say("The commit message is too short or too vague to tell what changed."),
        say("Name the change in one plain sentence."),
    ),
    "A20": About(
        say("Data sent out"),
        say("New code sends secrets or local data to another machine."),
        say("Remove the call, or check where it goes and what it carries."),
    ),
    "A21": About(
        say("Persistence"),
        say("The change makes something start by itself, such as a scheduled job or a login item."),
        say("Remove it, unless you asked for exactly this."),
    ),
    "A22": About(
        say("Privilege escalation"),
        say("The change grants or takes more rights, as chmod 777, setuid or an edit of sudoers does."),
        say("Use the narrowest permission that works."),
    ),
    "A23": About(
        say("Path escape"),
        say("A path or a symbolic link leads out of the repository."),
        say("Keep paths inside the repository, and remove the link."),
    ),
    "E1": About(
        say("No test"),
        say("Source code changed, but no test did."),
        say("Add or update a test for the change."),
    ),
    "E2": About(
        say("Undeclared TODO"),
        say("The change adds a TODO that the task does not mention."),
        say("Finish the work, or say in the message what is left."),
    ),
    "E3": About(
        say("Large deletion"),
        say("Many lines were removed from a file that the task does not seem to be about."),
        say("Restore them, or delete them in a commit of their own."),
    ),
    "E4": About(
        say("Few comments"),
        say("A lot of code was added with almost no comments."),
        say("Explain the parts whose reason is not plain from the code."),
    ),
    "config": About(
        say("Rules loosened"),
        say(
            "sofagent's config.yml was changed in a way that weakens the audit. The change has no effect yet."
        ),
        say("If you made the change, run: sofagent-tui config accept. If not, undo it."),
    ),
}
"""By rule id. `config` is our engine's finding about a loosened config.yml."""


def rule_name(rule: str) -> str:
    """A rule's name in words. Empty for a rule of a foreign ruleset, or of a later sofagent."""
    return about.name if (about := CATALOG.get(rule)) else ""
