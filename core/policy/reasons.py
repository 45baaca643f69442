"""Makes a reason fit to be stored and shown: its secrets are masked, and only then is it cut."""

from sofagent_tui.core.base.i18n import Phrase, say
from sofagent_tui.core.base.masked_json import Masked

_LONGEST = 80


class Excerpt(str):
    """Words of a command, cut to fit a sentence. It keeps them whole too, as half a secret is not found."""

    whole: str


def excerpt(words: str) -> Excerpt:
    cut = Excerpt(words if len(words) <= _LONGEST else words[: _LONGEST - 1] + "…")
    cut.whole = words
    return cut


def unproven(command: object) -> Phrase:
    """Why `strict` parks a command about which it has nothing more to say."""
    return say("{command} is not known to be read-only", command=command)


def masked_reason(reason: str, arguments: Masked) -> str:
    """A reason without the secrets of a call's `arguments`, whose words it may quote out of their context."""
    if isinstance(reason, Excerpt):
        return str(excerpt(arguments.mask(reason.whole)))
    if not isinstance(reason, Phrase):
        return arguments.mask(reason)
    return reason.with_values(
        {
            name: masked_reason(value, arguments) if isinstance(value, str) else value
            for name, value in reason.values.items()
        }
    )
