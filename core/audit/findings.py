"""Runs the rules on a change, and turns what they flag into findings."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby

from sofagent_tui.core.audit.engine import waivers
from sofagent_tui.core.audit.engine.change import one_by_one
from sofagent_tui.core.audit.engine.file import File
from sofagent_tui.core.audit.reports.report import Finding, Unchecked, Waived
from sofagent_tui.core.audit.rules.inputs import Flag, Lacking, RuleInput
from sofagent_tui.core.audit.rules.table import RULES, Rule
from sofagent_tui.core.base.i18n import pack, say, unpack
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.base.secrets import mask, mask_start

MOST_IN_A_FILE = 20
MOST_OF_A_RULE = 200
_ABOUT_SECRETS = ("A1", "A2")
_NEAR, _LONGEST_LINE = 4, 500

Waivers = Mapping[tuple[str, str], waivers.Waiver]


def find(given: RuleInput, waived: Waivers) -> tuple[list[Finding], list[Unchecked], list[str]]:
    """The findings of every rule that is on, the rules that lacked their evidence, and those that ran."""
    findings: list[Finding] = []
    unchecked, checked = [], []
    files = {file.path: file for file in given.files}
    for rule in RULES:
        if rule.id not in given.settings.enabled:
            continue
        flags, lack = _apply(rule, given)
        news = [f for f in flags if f.level == "fail" or not (f.idle or _was_moved(given, files, f))]
        shown = _capped([_finding(rule.id, flag, waived) for flag in news])
        findings += (_fingerprinted(finding, files) for finding in shown)
        if lack:
            unchecked.append(Unchecked(rule.id, lack))
        else:
            checked.append(rule.id)
    return findings + _capped(list(_left_in_history(given, waived))), unchecked, checked


def gravity(finding: Finding) -> tuple[bool, bool]:
    """Sorts failures first, and waived findings last."""
    return bool(finding.waived), finding.level != "fail"


def _apply(rule: Rule, given: RuleInput) -> tuple[list[Flag], str | None]:
    """What a rule flags, and why it could not finish if it could not."""
    flags: dict[Flag, None] = {}
    try:
        for flag in rule.check(given):
            flags[flag] = None
    except Lacking as lack:
        return list(flags), lack.why
    unread = [file.path for file in given.files if file.unread and rule.reads_content]
    return list(flags), say("{path} is too large to read", path=unread[0]) if unread else None


def _was_moved(given: RuleInput, files: Mapping[str, File], flag: Flag) -> bool:
    """Whether the flagged line only moved here from another file or place, in the same change."""
    file = files.get(flag.file or "")
    return bool(
        file and flag.line and (file.language, file.whole.lines[flag.line - 1].strip()) in given.removed_lines
    )


def _finding(rule: str, flag: Flag, waived: Waivers) -> Finding:
    waiver = waived.get((rule, flag.file or waivers.NO_FILE))
    excuse = Waived(waiver.reason, waiver.expires_at, waiver.who) if waiver else None
    return Finding(rule, flag.level, flag.file, flag.line, flag.message, excuse)


def _left_in_history(given: RuleInput, waived: Waivers) -> Iterator[Finding]:
    """The secrets that one commit of a range adds and a later one removes. A push would publish them."""
    if len(given.change.commits) < 2:
        return
    told = {what for _finding, what in _secrets(given, waived)}
    for commit, step in one_by_one(given.git, given.change.commits[::-1]):
        if isinstance(step, UserError):
            raise step
        files = {file.path: file for file in step.files}
        for finding, what in _secrets(replace(given, change=step), waived):
            if what not in told:
                told.add(what)
                message = say(
                    "{what}; a later commit removes it, but it stays in the history at {sha}",
                    what=finding.message,
                    sha=commit.sha[:12],
                )
                yield _fingerprinted(finding, files)._replace(line=None, message=message)


def _secrets(given: RuleInput, waived: Waivers) -> Iterator[tuple[Finding, object]]:
    """The secrets that fail in a change's files, each with what tells it from others."""
    files = {file.path: file for file in given.files}
    for rule in (rule for rule in RULES if rule.id in _ABOUT_SECRETS):
        for flag in _apply(rule, given)[0]:
            if flag.level == "fail" and flag.file:
                text = files[flag.file].whole.lines[flag.line - 1].strip() if flag.line else None
                yield _finding(rule.id, flag, waived), (rule.id, flag.file, text)


def _capped(findings: Iterable[Finding]) -> list[Finding]:
    """One rule's findings, the gravest first and no more than can be read. The last counts the rest."""
    findings = sorted(findings, key=lambda each: (*gravity(each), each.file or "", each.line or 0))
    by_file = (list(some) for _file, some in groupby(findings, lambda finding: finding.file))
    shown = [finding for some in by_file for finding in some[:MOST_IN_A_FILE]][:MOST_OF_A_RULE]
    if left := len(findings) - len(shown):
        more = say("{n} more of this rule's findings are not listed", n=left)
        shown.append(shown[-1]._replace(file=None, line=None, message=more, fingerprint=""))
    # Some messages name a host or an action, or quote the commit message.
    return [finding._replace(message=unpack(pack(finding.message, mask))) for finding in shown]


def _fingerprinted(finding: Finding, files: Mapping[str, File]) -> Finding:
    """Gives a finding on a line the digest of that line's text, which stays when the line moves."""
    file = files.get(finding.file or "")
    if not (file and finding.line):
        return finding
    # Masked first, or the digest would let a weak password be guessed. Its name may stand on another line.
    first = max(0, finding.line - 1 - _NEAR)
    near = [mask_start(line, _LONGEST_LINE) for line in file.whole.lines[first : finding.line + _NEAR]]
    text = "".join(mask("\n".join(near)).split("\n")[finding.line - 1 - first :][0].split())
    return finding._replace(fingerprint=hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16])
