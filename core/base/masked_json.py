"""Masking the secrets of a JSON value, such as a call's arguments, and of the texts that repeat them."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any, NamedTuple

from sofagent_tui.core.base.secret_arguments import secret_arguments
from sofagent_tui.core.base.secrets import (
    LOOK_AHEAD,
    MASK,
    NAME_CUES,
    Secret,
    blank_out,
    find_secrets,
    mask,
    names_secret,
)

_MOST_REPEATED = 100
"""How many of a value's secrets are looked for in other texts."""
_LONGEST_LINE = 16_000


def mask_json(value: Any) -> Any:
    """`mask` on every text inside a JSON value. What stands under a key such as "password" goes whole."""
    return masked_json(value).value


class Masked(NamedTuple):
    """A JSON value without its secrets, which can then be masked in other texts too.

    Many a secret shows only in its whole command, and not in a reason, a path or an error that repeats it.
    """

    value: Any
    secrets: tuple[str, ...]
    """Longest first."""

    def mask(self, text: str) -> str:
        """`mask`, which also takes these secrets wherever they stand."""
        return self.mask_start(text, len(text))

    def mask_start(self, text: str, length: int) -> str:
        """The first `length` characters of a text, masked. A secret that the cut runs through goes too."""
        seen = text[: length + LOOK_AHEAD]
        found = sorted(find_secrets(seen) + self._places(seen, self.secrets), key=lambda secret: secret.start)
        return blank_out(text[:length], [secret for secret in found if secret.start < length])

    def mask_repeats(self, text: str) -> str:
        """Takes only those of these secrets that no ordinary word is like: `postgres` may be a folder too."""
        telling = [each for each in self.secrets if len(each) >= 16 or len(each) >= 6 and not each.isalpha()]
        return blank_out(text, sorted(self._places(text, telling), key=lambda secret: secret.start))

    @staticmethod
    def _places(text: str, secrets: Iterable[str]) -> list[Secret]:
        places = []
        for secret in secrets:
            at = text.find(secret)
            while at >= 0:
                end = at + len(secret)
                # A short one may be part of a longer word by chance. It may follow a flag, as in `-pSECRET`.
                inside = (
                    text[end : end + 1].isalnum()
                    or text[at - 1 : at].isalnum()
                    and text[at - 2 : at - 1] != "-"
                )
                if len(secret) >= 12 or not inside:
                    places.append(Secret("repeat", at, end, False))
                at = text.find(secret, end)
        return places


def masked_json(value: Any) -> Masked:
    """A JSON value masked, also where one of its texts repeats the secret of another."""
    found: dict[str, None] = {}
    value = _mask_each(value, False, found)
    # A shell takes the backslashes out of a word.
    spellings = {
        each for secret in islice(found, _MOST_REPEATED) for each in (secret, secret.replace("\\", ""))
    }
    secrets = [each for each in spellings if len(each) >= 3 and "\n" not in each and MASK not in each]
    masked = Masked(value, tuple(sorted(secrets, key=len, reverse=True)))
    return masked._replace(value=_each_text(value, masked.mask_repeats)) if secrets else masked


def _mask_each(value: Any, secret: bool, found: dict[str, None]) -> Any:
    """Masks each text by itself, and adds its secrets to `found`. A value that is `secret` goes whole."""
    if isinstance(value, dict):
        # As in a list of headers or of environment variables: {"name": "API_KEY", "value": "…"}.
        name = value.get("name", value.get("key"))
        return {
            mask(key): _mask_each(item, _is_secret_pair(name if key == "value" else key, item), found)
            for key, item in value.items()
        }
    if isinstance(value, list):
        hidden = _secret_words(value, found)
        return [_mask_each(item, secret or at in hidden, found) for at, item in enumerate(value)]
    if secret and value and not isinstance(value, bool):
        found[str(value)] = None
        return MASK
    if not isinstance(value, str):
        return value
    secrets = find_secrets(value)
    found.update((value[each.start : each.end], None) for each in secrets)
    return blank_out(value, secrets)


def _is_secret_pair(name: object, value: object) -> bool:
    """Whether a value is a secret by its name, or by its name and its looks, as under `STRIPE_KEY`."""
    if not isinstance(name, str):
        return False
    if names_secret(name):
        return True
    if not isinstance(value, str) or len(value) > 500 or not any(cue in name.lower() for cue in NAME_CUES):
        return False
    pair = f"{name}={value}"
    return (len(name) + 1, len(pair)) in secret_arguments(pair, pair.lower())


def _secret_words(words: list[Any], found: dict[str, None]) -> set[int]:
    """For a list that may be a command's arguments: the places of the words that are secrets as a whole."""
    texts = [word if isinstance(word, str) else "" for word in words]
    hidden = {at + 1 for at, word in enumerate(texts) if word[:2] == "--" and names_secret(word)}
    if len(texts) > 1 and sum(map(len, texts)) < _LONGEST_LINE:
        line = " ".join(f"'{word}'" if " " in word else word for word in texts)
        secrets = dict.fromkeys(line[each.start : each.end] for each in find_secrets(line) if not each.sure)
        found.update(secrets)
        hidden.update(at for at, word in enumerate(texts) if word in secrets)
    return hidden


def _each_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _each_text(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [_each_text(item, change) for item in value]
    return change(value) if isinstance(value, str) else value
