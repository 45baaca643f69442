"""Our `config.yml`. Each subject reads its own section, and a wrong value names its line."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Collection
from typing import Any, NoReturn, TypeVar, cast

from sofagent_tui.core.base.i18n import LANGUAGES, language_named, say
from sofagent_tui.core.base.problems import FileError, UserError
from sofagent_tui.core.env.home import Home
from sofagent_tui.core.env.settings_cache import UNUSABLE, cache_key, read_cache

Choice = TypeVar("Choice", bound=str)
KEYS = (
    "language",
    "theme",
    "notifications",
    "keys",
    "rules",
    "guards",
    "prices",
    "unattended",
    "keep_passed_days",
    "answer_edit_prompts",
    "profile",
    "effects",
    "checkpoints",
    "programs",
    "tools",
    "hosts",
    "webhook",
    "think",
    "hub",
    "sofagent",
)


class Section:
    """One mapping in a settings file. An absent key, or one with no value, gives the default."""

    def __init__(
        self, file: str, data: dict[Any, Any], lines: dict[Any, int], trail: tuple[str | int, ...] = ()
    ) -> None:
        self.file, self.data, self._lines, self._trail = file, data, lines, trail

    def packed(self) -> str | None:
        """The settings for the cache, as one text that the hook can skip. None if JSON would alter them."""
        with contextlib.suppress(TypeError, ValueError):
            text = json.dumps([self.data, list(self._lines.items())])
            return text if json.loads(text)[0] == self.data else None
        return None

    def line(self, *keys: str | int) -> int | None:
        return self._lines.get((*self._trail, *keys)) or self._lines.get(self._trail)

    def fail(self, key: str | None, message: str) -> NoReturn:
        raise FileError(self.file, message, self.line() if key is None else self.line(key))

    def only(self, known: Collection[str]) -> Section:
        for key in self.data:
            if key not in known:
                self.fail(str(key), unknown_key(str(key), known))
        return self

    def section(self, key: str) -> Section:
        value = self._value(key, dict, {}, say("a group of 'key: value' lines"))
        return Section(self.file, value, self._lines, (*self._trail, key))

    def sections(self, key: str) -> list[Section]:
        sections = []
        for position, item in enumerate(self._value(key, list, [], say("a list"))):
            if not isinstance(item, dict):
                message = say("each item of '{key}' must be a group of 'key: value' lines", key=key)
                if isinstance(item, str) and "：" in item:
                    from sofagent_tui.core.base.fullwidth import mistyped

                    message = say("{place}: {message}", place=message, message=mistyped("："))
                raise FileError(self.file, message, self.line(key, position))
            sections.append(Section(self.file, item, self._lines, (*self._trail, key, position)))
        return sections

    def text(self, key: str, default: str = "") -> str:
        return str(self._value(key, str, default, say("text")))

    def texts(self, key: str) -> list[str]:
        """A list of texts. One text stands for a list of one."""
        value = self.data.get(key)
        items = value if isinstance(value, list) else [] if value is None else [value]
        if not all(isinstance(item, str) for item in items):
            self._wrong(key, say("text, or a list of texts"))
        return items

    def command(self, key: str, default: str) -> list[str]:
        """A program and its arguments, split as a shell would."""
        import shlex

        try:
            words = shlex.split(self.text(key, default))
        except ValueError as error:
            self.fail(key, str(error))
        if not words:
            self.fail(key, say("the command is empty"))
        return [os.path.expanduser(words[0]), *words[1:]]

    def flag(self, key: str, default: bool) -> bool:
        return bool(self._value(key, bool, default, say("true or false")))

    def choice(self, key: str, choices: Collection[Choice], default: Choice) -> Choice:
        wanted = say("one of {choices}", choices=", ".join(choices))
        if (value := str(self._value(key, str, default, wanted))) != default and value not in choices:
            self._wrong(key, wanted)
        return cast(Choice, value)

    def language(self, default: str) -> str:
        """The code of the language under `language`, however it is spelt."""
        if (code := language_named(str(self.data.get("language") or default))) not in LANGUAGES:
            self._wrong("language", say("one of {choices}", choices=", ".join(LANGUAGES)))
        return code

    def number(self, key: str, default: float, low: float = 0, high: float = 1e9) -> float:
        wanted = say("a number from {low} to {high}", low=f"{low:.10g}", high=f"{high:.10g}")
        value = self._value(key, int | float, default, wanted)
        if isinstance(value, bool) or not low <= value <= high:
            self._wrong(key, wanted)
        return float(value)

    def duration(self, key: str, default: float) -> float:
        from sofagent_tui.core.base.times import parse_duration

        try:
            return default if self.data.get(key) is None else parse_duration(str(self.data[key]))
        except UserError as error:
            self.fail(key, error.message)

    def _value(self, key: str, kind: Any, default: object, wanted: str) -> Any:
        if (value := self.data.get(key)) is None:
            return default
        if not isinstance(value, kind):
            self._wrong(key, wanted)
        return value

    def _wrong(self, key: str, wanted: str) -> NoReturn:
        self.fail(key, say("'{key}' must be {wanted}", key=key, wanted=wanted))


def unknown_key(key: str, known: Collection[str]) -> str:
    import difflib

    if likely := difflib.get_close_matches(key, known, 1):
        return say("unknown key '{key}'; did you mean '{likely}'?", key=key, likely=likely[0])
    return say("unknown key '{key}'", key=key)


def load_settings(home: Home) -> Section:
    if not os.path.lexists(home.settings):
        return Section(home.settings, {}, {})
    with contextlib.suppress(*UNUSABLE):
        data, lines = json.loads(read_cache(home, cache_key(home), "settings"))
        return settings_in(home.settings, data, {tuple(trail): line for trail, line in lines})
    from sofagent_tui.core.files.yamlfile import read_yaml

    return settings_in(home.settings, *read_yaml(home.settings))


def settings_in(file: str, data: Any, lines: dict[Any, int]) -> Section:
    """The settings that a parsed file holds."""
    if data is not None and not isinstance(data, dict):
        raise FileError(file, say("the settings must be 'key: value' lines"), 1)
    return Section(file, data or {}, lines).only(KEYS)
