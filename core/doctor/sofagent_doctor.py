"""sofagent's own doctor. It has no JSON, so its text is parsed, and none of its fixes is ever run."""

from __future__ import annotations

import re
import shutil
from dataclasses import dataclass, field
from typing import Literal

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.base.secrets import mask
from sofagent_tui.core.doctor.result import TROUBLE, Fault, Result, Status
from sofagent_tui.core.env import programs
from sofagent_tui.core.store.services import Services

GROUP = "sofagent"
LIMIT = 60
_Level = Literal["ok", "warn", "fail"]
_LEVELS: dict[str, _Level] = {"✅": "ok", "ℹ": "ok", "⚠": "warn", "❌": "fail"}
_SECTION = re.compile(r"── (.+?) ?──")
_ITEM = re.compile(r"([✅ℹ⚠❌])[✅ℹ⚠❌\ufe0f ]*(.*)")
_FIX = re.compile(r"(?:修复[：:]|💡) *(.*)")
_SUMMARY = "健康检查结果"
_FALSE_ALARMS = {
    "未建立 dist 基线哈希": say("every npm install fails this, and its --baseline does not mend it"),
    "VERSION 不存在": say("only install.sh writes that file, so every npm install lacks it"),
}


@dataclass
class _Item:
    level: _Level
    text: str
    fix: str = ""


@dataclass
class _Section:
    title: str
    items: list[_Item] = field(default_factory=list)


def audit_command(services: Services) -> list[str]:
    return services.settings().section("sofagent").command("audit_command", "sofagent-audit")


def run_their_doctor(services: Services) -> list[Result]:
    """A result for each of its sections. Raises an error if it cannot be run, or says nothing known."""
    # 1.4.8 writes nothing, but we cannot promise that of every release.
    services.require_writable()
    argv, chosen = audit_command(services), services.places.chosen
    if not shutil.which(argv[0]):
        message = say("{program} is not installed. 'sofagent.audit_command' can name it.", program=argv[0])
        raise UserError(message)
    env = {"NO_COLOR": "1", **({"SOFAGENT_DATA": str(chosen.path)} if chosen else {})}
    done = programs.run([*argv, "--doctor"], timeout=LIMIT, cwd=services.places.repo, env=env)
    results = parse(done.text)
    if not results or done.code not in (0, 1, 2):
        said = mask(done.complaint or done.text.strip().rpartition("\n")[2])[:300] or say("no reply")
        raise UserError(
            say("{program} gave no report (exit {code}): {said}", program=argv[0], code=done.code, said=said)
        )
    return results


def parse(text: str) -> list[Result]:
    # sofagent 1.0 has no sections.
    sections = [_Section("doctor")]
    for line in map(str.strip, mask(re.sub(r"\x1b\[[\d;]*m", "", text)).split("\n")):
        items = sections[-1].items
        if match := _SECTION.fullmatch(line):
            sections.append(_Section(match[1]))
        elif match := _ITEM.fullmatch(line):
            items.append(_Item(_LEVELS[match[1]], match[2]))
        elif items and (match := _FIX.fullmatch(line)):
            items[-1].fix = match[1]
        elif items and line:
            items[-1].text += f"\n{line}"
    checks = [section for section in sections if section.items and not section.title.startswith(_SUMMARY)]
    return [_result(number, section) for number, section in enumerate(checks, 1)]


def _result(number: int, section: _Section) -> Result:
    faults: list[Fault] = []
    notes: list[str] = []
    alarm = None
    for item in section.items:
        why = next((why for sign, why in _FALSE_ALARMS.items() if sign in item.text), None)
        if item.level != "ok" and not why:
            faults.append(Fault(item.level, None, item.text, item.fix))
            continue
        notes.append(item.text)
        alarm = say("known false alarm: {why}", why=why) if why and item.level != "ok" else alarm
    faults.sort(key=lambda fault: TROUBLE.index(fault.level))
    first = (faults[0].message if faults else notes[0]).partition("\n")[0]
    status: Status
    status, message = (faults[0].level, first) if faults else ("ok", alarm or first)
    notes = [note for note in (*notes, alarm) if note and note != message]
    title = section.title.partition("[")[0].strip() or section.title
    return Result(f"{GROUP}.{number}", GROUP, title, status, message, tuple(faults), tuple(notes))
