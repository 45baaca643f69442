"""An audit report, in one shape whoever wrote it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

from sofagent_tui.core.base.i18n import Phrase, say
from sofagent_tui.core.base.problems import Severity
from sofagent_tui.core.base.times import iso

BUILT_IN, SOFAGENT = "sofagent-tui", "sofagent"
Verdict = Literal["pass", "warn", "fail"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
Trigger = Literal["hook", "manual", "loop", "daemon", "event", "unaudited"]
"""What started an audit. An `event` is a line of sofagent's that is no audit, and `unaudited` stands
in the panel for a commit that no audit saw."""
STAGED = "--cached"
ALONE = "^!"
"""After a commit's name, git's way to mean it without its parents: a merge without what it brings in."""


class Waived(NamedTuple):
    reason: str
    until: float | None = None
    who: str | None = None


class Finding(NamedTuple):
    rule: str
    level: Severity
    file: str | None
    line: int | None
    """In the file as the change leaves it, from 1."""
    message: str
    waived: Waived | None = None
    fingerprint: str = ""
    """A digest of the text of its line, without secrets."""

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.file and self.line else self.file or ""

    def as_json(self) -> dict[str, object]:
        waived = self.waived and {
            "reason": self.waived.reason,
            "expires_at": iso(self.waived.until),
            "by": self.waived.who,
        }
        return {
            **{name: getattr(self, name) for name in self._fields if name != "fingerprint"},
            "waived": waived,
        }


class Unchecked(NamedTuple):
    rule: str
    why: str


class Report(NamedTuple):
    time: float | None
    verdict: Verdict | None
    """None for an event, and for a record that gives none."""
    task: str | None = None
    source: str = BUILT_IN
    trigger: Trigger = "manual"
    findings: tuple[Finding, ...] = ()
    unchecked: tuple[Unchecked, ...] = ()
    checked: tuple[str, ...] = ()
    """The rules that really ran, whatever they found."""
    repository: str | None = None
    """The root of the work tree. sofagent names it only in its daemon's records."""
    range: str | None = None
    """What was asked for, as git would take it, or `STAGED`."""
    base: str | None = None
    """The commit that the diff starts from. None before the first commit, and where it is unknown."""
    commit: str | None = None
    """The commit that the diff ends at. None for staged changes, whose commit does not exist yet."""
    tree: str | None = None
    """The tree that staged changes would commit. Without it, `base` and `message` find their commit."""
    head: str | None = None
    """HEAD at the time, from which a relative `range` counts where `commit` is unknown."""
    message: str | None = None
    """The commit message."""
    files: int | None = None
    paths: tuple[str, ...] = ()
    """The changed files, or the first of them."""
    actor: str | None = None
    id: str = ""
    """Given when it is stored or read."""
    project: str | None = None
    """The main checkout of `repository`. Given when it is stored or read, and only to our own."""
    committed_at: float | None = None
    """When `commit` was made."""

    @property
    def date(self) -> float | None:
        """When the work was done: the commit's time, or the audit's if that is all or the earlier."""
        return (
            self.time if self.committed_at is None else min(self.committed_at, self.time or self.committed_at)
        )

    @property
    def is_of_nothing(self) -> bool:
        """Whether it is of an empty range, or of staged changes while there were none. It is not stored."""
        return self.commit is None and self.trigger == "manual" and not self.files

    @property
    def title(self) -> str:
        """One line that says what was audited."""
        if isinstance(self.task, Phrase):
            return self.task
        words = (self.task or self.message or "").strip().partition("\n")[0]
        if words and not self.task and self.commit and ".." in (self.range or ""):
            return f"{self.range} · {words}"  # By its message alone, it would pass for its last commit.
        return words or self.range or self.repository or ""

    @property
    def standing(self) -> tuple[Finding, ...]:
        """The findings that are not waived."""
        return tuple(finding for finding in self.findings if not finding.waived)

    @property
    def fired(self) -> list[str]:
        """The rules with a standing finding, the failures first."""
        ordered = sorted(self.standing, key=lambda finding: finding.level != "fail")
        return list(dict.fromkeys(finding.rule for finding in ordered))

    def as_json(self) -> dict[str, object]:
        return {
            "id": self.id or None,
            "time": iso(self.time),
            "verdict": self.verdict,
            "task": self.task,
            "source": self.source,
            "trigger": self.trigger,
            "findings": [finding.as_json() for finding in self.findings],
            "unchecked": list(dict.fromkeys(entry.rule for entry in self.unchecked)),
            "unchecked_reasons": dict(self.unchecked),
            "repository": self.repository,
            "project": self.project or self.repository,
            "range": self.range,
            "base": self.base,
            "commit": self.commit,
            "committed_at": iso(self.committed_at),
            "author": self.actor,
            "message": self.message,
            "files": self.files,
        }


def verdict_of(findings: Iterable[Finding], strict: bool = False) -> Verdict:
    """Waived findings do not count. Under `strict`, a warning fails."""
    levels = {finding.level for finding in findings if not finding.waived}
    return "fail" if "fail" in levels or (levels and strict) else "warn" if levels else "pass"


def tally(verdicts: Iterable[Verdict | None]) -> str:
    """One sentence that counts the verdicts of several commits."""
    counts = Counter(verdicts)
    return say(
        "Audited {n:,} {n:commit|commits}: {passed:,} pass, {warned:,} warn, {failed:,} fail.",
        n=counts.total(),
        passed=counts["pass"],
        warned=counts["warn"],
        failed=counts["fail"],
    )


def verdict_word(verdict: str | None) -> str:
    words = {"pass": say("pass"), "warn": say("warn"), "fail": say("fail")}
    return words.get(verdict or "") or say("unknown")


def trigger_word(trigger: str) -> str:
    words = {
        "hook": say("hook"),
        "manual": say("manual"),
        "loop": say("loop"),
        "daemon": say("daemon"),
        "event": say("event"),
    }
    return words.get(trigger, trigger)
