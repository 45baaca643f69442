"""A server's name. Rules and waivers hang on it, so it comes from the operator and never from the server."""

from __future__ import annotations

import json
import os
import re
from hashlib import sha256

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.base.secrets import mask

# With `__` inside a name or `_` at its end, one server's tool could be spelt like another's.
_NAME = re.compile(r"[^\W_]+(?:[-_.][^\W_]+)*")
_LAUNCHER = re.compile(
    r"python[\d.]*|node|npx|bunx?|deno|uvx?|pipx|pnpm|docker|java|env|(ba)?sh|run|dlx|exec"
)


def server_name(command: list[str], given: str | None) -> str:
    if given is not None:
        if len(given) > 64 or not _NAME.fullmatch(given):
            raise UserError(
                say("--name takes up to 64 letters and digits, with a single - _ or . between them")
            )
        return given
    # Two servers are often one program with other arguments, such as a test and a live database.
    digest = sha256(json.dumps(command).encode()).hexdigest()[:8]
    return f"{_stem(command)}-{digest}"


def _stem(command: list[str]) -> str:
    for word in command:
        base = os.path.basename(word)
        if (
            word.startswith("-")
            or re.search(r"[=\s]", base)
            or mask(word) != word
            or _LAUNCHER.fullmatch(base)
        ):
            continue
        base = re.sub(r"\.(py|[cm]?js|ts|sh|jar)$", "", base.partition("@")[0])
        if stem := "-".join(re.findall(r"[^\W_]+", base[:32])):
            return stem
    return "server"
