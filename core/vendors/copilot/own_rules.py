"""What Copilot CLI was told to always allow in this project, and its lists of URLs.

Its deny rules for tools are flags, or an administrator's, so no file of the user's holds them. Copilot keeps
to those, and to its limits on paths, whatever the gate lets pass.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator

from sofagent_tui.core.base.fields import inner, text
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.vendors.copilot.installer import Copilot
from sofagent_tui.core.vendors.copilot.mcp import spelt
from sofagent_tui.core.vendors.installing.document import Document
from sofagent_tui.core.vendors.offers import Offer, Reach, Source

_WITH_SUBCOMMANDS = (
    "git", "gh", "glab", "npm", "npx", "pnpm", "yarn", "cargo", "go", "pip", "pip3", "poetry", "dotnet",
    "gradle", "mvn", "composer",
)  # fmt: skip
"""Copilot approves each subcommand of these by itself, so an approval of the bare name covers none."""
_EDITORS = ["create", "edit", "apply_patch", "str_replace_editor"]
_SITE = re.compile(r"(?:https?://)?((?:\*\.)?[\w.-]+)(/?$)?")


def offers(places: Places) -> Iterator[Offer]:
    copilot = Copilot(places)
    for file in copilot.own_settings():
        yield from _urls(Source("copilot", file))
    source = Source("copilot", copilot.folder / "permissions-config.json", places.repo)
    here = set(map(os.path.realpath, (places.repo, *copilot.checkouts())))
    locations = inner(Document(source.file).get(), "locations")
    for folder in (each for each in locations if os.path.realpath(each) in here):
        # They hold for this project alone, but the file is the user's own.
        yield from (offer._replace(repository=False) for offer in _saved(source, inner(locations, folder)))


def _saved(source: Source, location: dict[str, object]) -> Iterator[Offer]:
    for folder in source.texts(location, "allowed_directories"):
        yield from source.folder(f"allowed_directories: {folder}", folder, editable=False, guarded=())
    for approval in source.items(location, "tool_approvals"):
        kind = approval.get("kind") if isinstance(approval, dict) else None
        if kind == "commands":
            yield from (_command(source, each) for each in source.texts(approval, "commandIdentifiers"))
        elif kind == "write":
            yield source.offer("write", "pass", tool=_EDITORS, effect="edit")
        elif kind == "mcp" and (server := text(approval, "serverName")):
            tool = text(approval, "toolName")
            name = f"mcp__{server}__{spelt(tool) if tool else '*'}"
            yield source.offer(f"{server}({tool or ''})", "pass", tool=name)
        else:
            yield source.skip(json.dumps(approval), say("the gate has no rule of this kind"))


def _command(source: Source, identifier: str) -> Offer:
    original, words = f"shell({identifier})", identifier.removesuffix(":*")
    if not re.fullmatch(r"[\w./@+-]+( [\w./@:+-]+)*", words):
        return source.skip(original, say("it has a wildcard inside, or is more than one plain command"))
    return source.offer(original, "pass", tool="bash", command=words, exact=identifier in _WITH_SUBCOMMANDS)


def _urls(source: Source) -> Iterator[Offer]:
    settings = Document(source.file).get()
    for url in source.texts(settings, "allowedUrls"):
        yield source.skip(f"allowedUrls: {url}", say("it holds for one protocol, and ours would for all"))
    for url in source.texts(settings, "deniedUrls"):
        original = f"deniedUrls: {url}"
        if site := _SITE.match(url):
            action = "park" if site[2] is None else "refuse"
            yield source.offer(original, action, tool=["web_fetch", "bash"], domain=site[1].lower())
        else:
            yield source.skip(original, say("the gate has no rule of this kind"), Reach(["web_fetch"]))
