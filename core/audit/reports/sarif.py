"""Reports as one SARIF 2.1.0 log, for code scanning in CI. Like all JSON, it is in English."""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from sofagent_tui.core.audit.reports.catalog import CATALOG
from sofagent_tui.core.audit.reports.report import BUILT_IN, Finding, Report
from sofagent_tui.core.base.i18n import Phrase
from sofagent_tui.core.base.problems import Problem
from sofagent_tui.core.base.times import iso

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
FINGERPRINT = "sofagentTuiFinding/v1"
_LEVELS = {"fail": "error", "warn": "warning"}
_RULES = list(CATALOG)

Json = dict[str, Any]


def sarif_log(reports: Sequence[Report], problems: Iterable[Problem] = (), complete: bool = True) -> Json:
    """One run with the findings of all `reports`. It is not `complete` if a commit could not be audited."""
    results, counts = [], Counter[str]()
    for report in reports:
        for finding in report.findings:
            # Findings that look the same are told apart by their order.
            counts[identity := _identity(finding)] += 1
            results.append(_result(report, finding, f"{identity}:{counts[identity]}"))
    unchecked = dict.fromkeys(entry for report in reports for entry in report.unchecked)
    notes = [
        {"level": "note", "message": _text(f"{rule} was not checked: {why}"), "associatedRule": {"id": rule}}
        for rule, why in unchecked
    ]
    notes += ({"level": _LEVELS[problem.level], "message": _text(problem.text)} for problem in problems)
    run = {
        "tool": {
            "driver": {"name": BUILT_IN, "version": version(BUILT_IN), "rules": list(map(_rule, _RULES))}
        },
        "invocations": [{"executionSuccessful": complete, "toolExecutionNotifications": notes}],
        "results": results,
    }
    return {"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(rule: str) -> Json:
    name, explanation, fix = CATALOG[rule]
    return {
        "id": rule,
        "name": name.title().replace(" ", ""),
        "shortDescription": {"text": name},
        "fullDescription": {"text": explanation},
        "help": {"text": f"{explanation} {fix}"},
    }


def _result(report: Report, finding: Finding, fingerprint: str) -> Json:
    # GitHub refuses a result without a place, so one about the whole change points to the root.
    in_repository = finding.file and not finding.file.startswith(("/", "~/"))
    uri = quote(finding.file or "") if in_repository else "."
    place: Json = {"artifactLocation": {"uri": uri, "uriBaseId": "%SRCROOT%"}}
    if finding.line and in_repository:
        place["region"] = {"startLine": finding.line}
    named = f"{finding.place}: " if finding.file and not in_repository else ""
    result = {
        "ruleId": finding.rule,
        "ruleIndex": _RULES.index(finding.rule),
        "level": _LEVELS[finding.level],
        "message": _text(f"{CATALOG[finding.rule].name}: {named}{finding.message}."),
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {FINGERPRINT: fingerprint},
        "suppressions": [],
        "properties": {"commit": report.commit},
    }
    if waived := finding.waived:
        more = {"by": waived.who, "expiresAt": iso(waived.until)}
        result["suppressions"] = [
            {"kind": "external", "status": "accepted", "justification": waived.reason, "properties": more}
        ]
    return result


def _identity(finding: Finding) -> str:
    """The same for a finding after lines have moved, a count has changed, or its commit was rebased."""
    kind = finding.message.template if isinstance(finding.message, Phrase) else finding.message
    parts = finding.rule, finding.file or "", finding.fingerprint or kind
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:32]


def _text(text: str) -> Json:
    """A message in which nothing is a placeholder such as `{0}`, or a link such as `[text](address)`."""
    return {"text": re.sub(r"[\[\]]", r"\\\g<0>", text).replace("{", "{{").replace("}", "}}")}
