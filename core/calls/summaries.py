"""The one short line by which a call is listed."""

import json

from sofagent_tui.core.base.masked_json import Masked, masked_json
from sofagent_tui.core.vendors.call import Call, Effects
from sofagent_tui.core.vendors.payloads import questions

_LONGEST = 300


def without_contents(call: Call, effects: Effects) -> Masked:
    """A call's arguments, masked, and without those that hold the contents of files."""
    return masked_json({key: value for key, value in call.input.items() if key not in effects.contents})


def summary_of(call: Call, effects: Effects, workspace: str, shown: Masked | None = None) -> str:
    """The call's command, paths, questions, purpose or else arguments. `shown` is its `without_contents`."""
    shown = shown or without_contents(call, effects)
    paths = effects.writes or effects.reads or effects.searches or effects.lists
    if effects.command:
        whole = effects.command
    elif paths and effects.kind == "files":
        whole = " ".join([*(path.removeprefix(f"{workspace}/") for path in paths), *effects.globs])
    elif effects.kind == "inert" and (asked := questions(call.input).questions):
        whole = " ".join(each.text for each in asked)
    else:
        whole = effects.purpose or (json.dumps(shown.value, ensure_ascii=False) if shown.value else "")
    return shown.mask(whole)[:_LONGEST]
