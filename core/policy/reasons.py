"""Makes a reason fit to be stored and shown: its secrets are masked, and only then is it cut."""

from sofagent_tui.core.base.i18n import Phrase
from sofagent_tui.core.base.masked_json import Masked

_LONGEST_COMMAND = 80


def masked_reason(reason: str, arguments: Masked) -> str:
    """A reason without the secrets of a call's `arguments`, whose words it may quote out of their context."""
    if not isinstance(reason, Phrase):
        return arguments.mask(reason)
    values = {
        name: masked_reason(value, arguments) if isinstance(value, str) else value
        for name, value in reason.values.items()
    }
    if isinstance(command := values.get("command"), str) and len(command) > _LONGEST_COMMAND:
        values["command"] = command[:_LONGEST_COMMAND]
    return reason.with_values(values)
