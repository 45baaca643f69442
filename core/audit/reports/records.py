"""Turns a record of sofagent's history, of either generation, into a report."""

from __future__ import annotations

import re
import sys
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, TypeVar

from sofagent_tui.core.audit.reports.report import (
    SOFAGENT,
    STAGED,
    VERDICTS,
    Finding,
    Report,
    Trigger,
    Unchecked,
)
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.secrets import mask_start
from sofagent_tui.core.base.times import parse_time

T = TypeVar("T")
EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
_LONGEST = 20_000
_NEWER_FIELDS = ("envFingerprint", "hmacSig", "hmacAlgo", "commitPhase", "parentSha", "treeSha")
_PATH_BEFORE, _PATH_AFTER = re.compile(r"(?<=[\w./-])", re.ASCII), re.compile(r"[\w/-]|\.\w", re.ASCII)
_SKIPPED = say("sofagent skipped it, as it does once a critical rule has failed")
_NO_DETAIL = say("sofagent gave no detail")


def to_report(record: dict[str, Any], report_id: str) -> Report | None:
    """Turns a record of sofagent's history into a report.

    None for a record that is neither an audit nor an event. Secrets are masked.
    """
    time = parse_time(record.get("timestamp"))
    if "event" in record and "exitCode" not in record:
        return _event(record, time, report_id)
    if "exitCode" not in record and "ruleResults" not in record:
        return None
    code, count = _count(record.get("exitCode")), _count(record.get("diffFileCount"))
    task, message = _text(record.get("task")), _text(record.get("commitMsg"))
    governance = record["actionGovernance"] if isinstance(record.get("actionGovernance"), dict) else {}
    paths = tuple(filter(None, (_text(governance.get("targetEntity")) or "").split("; ")))
    span, head = _text(record.get("diffRange")), _sha(record.get("commitSha"))
    trigger, repository = _trigger(record, span or ""), None
    if trigger == "daemon" and span:
        repository, span = span.removeprefix("daemon:"), None
    elif trigger == "hook":
        span = STAGED
    base = _sha(record.get("parentSha")) or head if span == STAGED else None
    return Report(
        time,
        VERDICTS[code] if code is not None and code < len(VERDICTS) else None,
        task,
        SOFAGENT,
        trigger,
        *_results(record.get("ruleResults"), task, paths),
        repository=repository,
        range=span,
        base=None if base == EMPTY_TREE else base,
        head=head,
        message=message,
        files=count,
        paths=paths,
        actor=_text(governance.get("actor")),
        id=report_id,
    )


def is_early(record: dict[str, Any]) -> bool:
    """Whether nothing in a record says that it was written after sofagent 1.1."""
    version = re.search(r"v(\d{1,9})\.(\d{1,9})", str(record.get("engine", "")))
    if any(name in record for name in _NEWER_FIELDS) or any("id" in result for result in results_of(record)):
        return False
    return not version or (int(version[1]), int(version[2])) < (1, 2)


def results_of(record: dict[str, Any]) -> list[dict[str, Any]]:
    results = record.get("ruleResults")
    return [result for result in results if isinstance(result, dict)] if isinstance(results, list) else []


def rule_of(result: dict[str, Any]) -> str:
    if isinstance(given := result.get("id"), str) and given:
        return _masked(given)
    if (number := _count(result.get("number"))) and number < 500:
        return sys.intern(f"E{number - 200}" if number > 200 else f"A{number}")
    name = _text(result.get("name")) or "?"
    return known[0] if (known := re.match(r"[AE]\d{1,2}\b", name, re.ASCII)) else name


def disabled_rules(event: dict[str, Any]) -> list[str]:
    return re.findall(r"[^\s,]+", (_text(event.get("disabledRules")) or "").upper())


def file_named(message: str, paths: Iterable[str], task: str | None) -> str | None:
    """The first of `paths` that one of sofagent's sentences names, other than by quoting the task."""
    text = message.replace(f'"{task}"', "") if task else message
    found = ((at, -len(path), path) for path in paths if (at := _stands_at(path, text)) >= 0)
    return min(found, default=(0, 0, None))[2]


def _stands_at(path: str, text: str) -> int:
    """Where `path` stands in `text` other than as part of a longer one, or -1."""
    at = text.find(path)
    while at >= 0 and (_PATH_BEFORE.match(text, at) or _PATH_AFTER.match(text, at + len(path))):
        at = text.find(path, at + 1)
    return at


def _trigger(record: dict[str, Any], span: str) -> Trigger:
    if span.startswith("daemon:"):
        return "daemon"
    if span == "loop-graph" or str(record.get("engine")).startswith("loop-graph"):
        return "loop"
    hooked = "commitPhase" in record or (span in ("HEAD", STAGED) and is_early(record))
    return "hook" if hooked else "manual"


def _results(
    results: object, task: str | None, paths: tuple[str, ...]
) -> tuple[tuple[Finding, ...], tuple[Unchecked, ...], tuple[str, ...]]:
    findings, unchecked, checked = [], [], []
    for result in results if isinstance(results, list) else ():
        if not isinstance(result, dict):
            continue
        rule, status, details = rule_of(result), result.get("status"), result.get("details")
        if status != "PASS":
            status = unicodedata.normalize("NFKC", str(status)).strip().rstrip(".").upper()
        if status == "PASS" and not details:
            checked.append(rule)
            continue
        texts = [
            text for item in (details if isinstance(details, list) else [details]) if (text := _text(item))
        ]
        if status in ("WARN", "FAIL"):
            checked.append(rule)
            for text in texts or [_NO_DETAIL]:
                file = file_named(text, paths, task)
                # sofagent replaces what these two found with a fixed sentence.
                if not file and rule in ("A2", "A9") and len(paths) == 1:
                    file = paths[0]
                findings.append(Finding(rule, "warn" if status == "WARN" else "fail", file, None, text))
        elif status != "PASS":
            why = _SKIPPED if status == "SKIPPED" else say("the record gives no result for it")
            unchecked.append(Unchecked(rule, why))
        elif skip := next((text for text in texts if "跳过" in text), None):
            # A rule that lacks its evidence is recorded as passed, with a remark that it was skipped.
            unchecked.append(Unchecked(rule, skip))
        else:
            checked.append(rule)
    return tuple(findings), _shared(tuple(unchecked)), _shared(tuple(checked))


def _event(record: dict[str, Any], time: float | None, report_id: str) -> Report:
    rules = disabled_rules(record) if record["event"] == "rule_disabled" else []
    title = say("Rules switched off: {rules}", rules=", ".join(rules)) if rules else _text(record["event"])
    unchecked = tuple(Unchecked(rule, say("switched off in config.yml")) for rule in rules)
    return Report(time, None, title, SOFAGENT, "event", unchecked=unchecked, id=report_id)


def _text(value: object) -> str | None:
    return _masked(value) if isinstance(value, str) and value else None


@lru_cache(4096)
def _masked(text: str) -> str:
    """A text with its secrets masked. Most texts recur, so the cache spares memory as well as time."""
    return mask_start(text, _LONGEST) + "…" * (len(text) > _LONGEST)


@lru_cache(256)
def _shared(value: T) -> T:
    """One copy of what thousands of reports have in common."""
    return value


def _count(value: object) -> int | None:
    """A whole number from 0, also where another tool has saved it as `2.0` or `"2"`."""
    whole = re.fullmatch(r"([0-9]{1,9})(?:\.0*)?", str(value).strip())
    return int(whole[1]) if whole else None


def _sha(value: object) -> str | None:
    return value if isinstance(value, str) and re.fullmatch(r"[0-9a-f]{7,64}", value) else None
