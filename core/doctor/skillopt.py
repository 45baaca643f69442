"""SkillOpt, which sofagent's daemon starts when enough evaluations have piled up."""

from __future__ import annotations

import shutil

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.times import DAY, full_time
from sofagent_tui.core.doctor.result import Fault, Found, unused
from sofagent_tui.core.doctor.stamps import stamps
from sofagent_tui.core.logs.latest import latest_notices
from sofagent_tui.core.logs.sources import find_files
from sofagent_tui.core.store.services import Services

_PROGRAMS = ("skillopt-sleep", "skillopt")
_DAYS, _NOTICES = 30, 500


def _program() -> str | None:
    return next(filter(None, map(shutil.which, _PROGRAMS)), None)


def _notice_files(services: Services) -> list[str]:
    return [path for path, kind in find_files(services.places)[0].items() if kind in ("notices", "log")]


def check_skillopt(services: Services) -> Found:
    notices = (
        latest_notices(services, _NOTICES, services.clock() - _DAYS * DAY)[0]
        if _notice_files(services)
        else []
    )
    if not (asking := [notice for notice in notices if notice.file and notice.text.startswith("SkillOpt")]):
        return unused(say("no recent notice asks for it"))
    if program := _program():
        return Found(services.places.short(program))
    message = say(
        "a notice of {time} asks for SkillOpt, but {program} is not on the PATH",
        time=full_time(asking[-1].time),
        program=_PROGRAMS[0],
    )
    fix = say("Install SkillOpt where the daemon finds it.")
    return Found("", [Fault("warn", asking[-1].file, message, fix)])


def skillopt_stamp(services: Services) -> object:
    files = _notice_files(services)
    return files and (stamps(files), _program(), services.clock() // DAY)
