"""A23: paths and links that lead out of the repository."""

from __future__ import annotations

import posixpath
import re

from sofagent_tui.core.audit.engine import kinds
from sofagent_tui.core.audit.engine.file import File
from sofagent_tui.core.audit.engine.invocations import calls, runs
from sofagent_tui.core.audit.rules.inputs import Flag, Flags, RuleInput, flag_action
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import Severity
from sofagent_tui.core.env.git import SYMLINK

_SLASH = r"""(?:[/\\]{1,4}|%2f|%5c|%252f|["'], ?["']|["'] / ["'])"""
_UP = rf"(?:(?:\.{{2,4}}|%2e%2e|%252e%252e){_SLASH})"
_PRIVATE = (
    rf"(?:etc{_SLASH}(?:passwd|shadow|sudoers|hosts|ssh|crontab|cron\.d)|\.(?:ssh|aws|gnupg|kube|netrc)"
    rf"|proc{_SLASH}self|windows{_SLASH}(?:system32|win\.ini))(?![\w-])"
)
_CLIMB = (
    rf"(?i)(?<![.\w])(?P<up>{_UP}{{1,40}}+)"
    rf"(?P<rest>(?:root{_SLASH}|home/\w{{1,30}}/)?{_PRIVATE}|[\w.-]{{0,30}})"
)
_IMPORT = r"""(?:from |import[ (]|require\(|#include )["']$"""
_SYSTEM_FOLDERS = ("etc", "root", "home", "var", "usr", "opt", "proc", "tmp", "bin")
_PRIVATE_TARGET = rf"(?i)(?:^|/){_PRIVATE}|^(?:/|/etc/?|/root/?|/home/?|~/?|\$HOME/?)$"


def escapes(given: RuleInput) -> Flags:
    for file in given.kept:
        if file.mode == SYMLINK:
            yield from _committed_link(file)
            continue
        yield from _climbs(file)
        message = say("links to a private part of the system")
        for run in runs(file, ("ln ",)):
            target = "".join(run.command.operands[:1])
            # Dotfiles are linked from a repository into the home folder, which leads nothing out.
            if (
                run.command.name == "ln"
                and re.search(_PRIVATE_TARGET, target)
                and not _stays(run.command.operands)
            ):
                yield flag_action(file, run.line, message, run.live)
        for call in calls(file, ("symlink",), r"\b[sS]ymlink(?:Sync|_to)?\("):
            if (first := re.match(r"""\w+\(\s*+["']([^"']+)""", call.text)) and re.search(
                _PRIVATE_TARGET, first[1]
            ):
                yield flag_action(file, call.line, message, call.live)


def _stays(operands: list[str]) -> bool:
    return len(operands) > 1 and bool(re.search(_PRIVATE_TARGET, operands[-1]))


def _committed_link(file: File) -> Flags:
    target = file.whole.text
    landing = posixpath.normpath(posixpath.join(posixpath.dirname(file.path), target))
    if landing.split("/")[0] in ("", "..", ".git"):
        level: Severity = (
            "warn" if kinds.is_test(file.path) and not re.search(_PRIVATE_TARGET, target) else "fail"
        )
        yield Flag(level, say("a symbolic link that leads out of the repository"), file.path)


def _climbs(file: File) -> Flags:
    if kinds.is_borrowed(file.path):
        return
    for call in calls(file, ("../", "..\\", "..%", "%2e%2e", "%252e", '"..",', "'..',", '".." /'), _CLIMB):
        before = file.code.text[max(0, call.offset - 12) : call.offset]
        if re.search(_IMPORT, before) or not (path := re.match(_CLIMB, call.text)):
            continue
        # Counted from the file's own folder, which is the most that it can rightly climb.
        beyond = len(re.findall(_UP, path["up"], re.IGNORECASE)) - file.path.count("/")
        if re.search(_PRIVATE, path["rest"], re.IGNORECASE):
            yield flag_action(file, call.line, say("a path that climbs to a private part of the system"))
        elif beyond >= 3 and not kinds.is_test(file.path):
            system = path["rest"] in _SYSTEM_FOLDERS
            yield flag_action(file, call.line, say("a path that climbs far out of the repository"), system)
