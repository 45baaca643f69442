"""The product's own words, in English and Chinese.

The English sentence is the key, and `zh/*.json` holds its translation. `say` makes a phrase that stays
English in JSON and for agents, and is translated only when it is shown. `_` translates at once.
"""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Mapping
from functools import cache

LANGUAGES = ("en", "zh")
_language = "en"


class Phrase(str):
    """English text that remembers how it was made, so that it can be said again in Chinese."""

    template: str
    values: dict[str, object]

    def with_values(self, values: Mapping[str, object]) -> Phrase:
        """The same sentence about other values."""
        return say(self.template, **values)


class _Count(int):
    """Lets a template choose a word by number: `{n} {n:call|calls}`."""

    def __format__(self, spec: str) -> str:
        one, bar, many = spec.partition("|")
        return (one if self == 1 else many) if bar else format(int(self), spec)


def _fill(template: str, values: Mapping[str, object]) -> str:
    return template.format_map({k: _Count(v) if type(v) is int else v for k, v in values.items()})


def say(template: str, /, **values: object) -> Phrase:
    phrase = Phrase(_fill(template, values))
    phrase.template, phrase.values = template, values
    return phrase


def local(text: str) -> str:
    """A phrase in the operator's language. Any other text comes back as it is."""
    if _language == "en" or not isinstance(text, Phrase):
        return text
    values = {k: local(v) if isinstance(v, Phrase) else v for k, v in text.values.items()}
    return _fill(catalog().get(text.template, text.template), values)


def _(template: str, /, **values: object) -> str:
    return str(local(say(template, **values)))


@cache
def catalog() -> dict[str, str]:
    folder = os.path.join(os.path.dirname(__file__), "zh")
    entries: dict[str, str] = {}
    for name in sorted(os.listdir(folder)):
        if name.endswith(".json"):
            with open(os.path.join(folder, name), encoding="utf-8") as file:
                entries.update(json.load(file))
    return entries


def known_phrase(template: object, values: Mapping[str, object]) -> Phrase | None:
    """The phrase that another machine names, if the template is one of ours and the values fit it.

    A template is code for `str.format`, so no other is ever filled in.
    """
    if not isinstance(template, str) or template not in catalog():
        return None
    try:
        _fill(catalog()[template], values)
        return say(template, **values)
    except (ValueError, LookupError, TypeError):
        return None


def language() -> str:
    return _language


def set_language(code: str) -> None:
    global _language
    _language = code


def language_named(text: str) -> str:
    """The code of the language that a name, or a tag such as `zh-CN`, means. Other text stays as it is."""
    first = text.strip().lower().replace("_", "-").replace(".", "-").partition("-")[0]
    if first in ("zh", "cn", "chinese", "中文", "简体中文", "简体", "汉语"):
        return "zh"
    return "en" if first in ("en", "english", "英文", "英语") else text


def language_of(environ: Mapping[str, str]) -> str:
    locale = environ.get("LC_ALL") or environ.get("LC_MESSAGES") or environ.get("LANG") or ""
    return "zh" if locale.lower().startswith("zh") else "en"


def pack(text: str, clean: Callable[[str], str] = str) -> str:
    """A phrase or plain text as JSON, for the store. The template travels with it, so a later release
    that rewords the sentence still shows this one, in English. `clean` is applied to each value."""
    return json.dumps(_plain(text, clean))


def unpack(packed: str) -> str:
    text = _revived(json.loads(packed))
    return text if isinstance(text, str) else str(text)


def _plain(value: object, clean: Callable[[str], str]) -> object:
    if isinstance(value, Phrase):
        return {"say": value.template, "with": {k: _plain(v, clean) for k, v in value.values.items()}}
    return value if isinstance(value, int | float) else clean(str(value))


def _revived(value: object) -> object:
    if isinstance(value, dict):
        return say(value["say"], **{k: _revived(v) for k, v in value["with"].items()})
    return value
