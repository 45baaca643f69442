"""A plan in words and diffs. The pane and `--dry-run` both show this."""

from __future__ import annotations

import difflib
import stat
from typing import Literal, NamedTuple

from sofagent_tui.core.base.i18n import _, say
from sofagent_tui.core.base.masked_json import mask_json
from sofagent_tui.core.base.times import full_time
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.hub.filling import text_in
from sofagent_tui.core.hub.merging import Conflict
from sofagent_tui.core.hub.params import as_typed
from sofagent_tui.core.hub.plan import Plan
from sofagent_tui.core.hub.steps import Origin, folder_of
from sofagent_tui.core.hub.template import BUILT_IN
from sofagent_tui.core.hub.tree import FILE, TreeItem, differing, files_of
from sofagent_tui.core.store.services import Services

_MOST_COMPARED = 4_000_000


class Change(NamedTuple):
    path: str
    old: TreeItem | None
    new: TreeItem | None

    @property
    def action(self) -> Literal["add", "remove", "change"]:
        return "add" if self.old is None else "remove" if self.new is None else "change"

    @property
    def word(self) -> str:
        return {"add": say("added"), "remove": say("removed"), "change": say("changed")}[self.action]

    @property
    def diff(self) -> str:
        """The unified diff, without the two lines that name the files."""
        texts = [_text(entry) for entry in (self.old, self.new)]
        if texts[0] == texts[1] and self.action == "change":
            return say("only the encoding or the line ends differ")
        old, new = (text.removesuffix("\n").split("\n") if text else [] for text in texts)
        if old == new:
            return say("only the last line end differs") if self.action == "change" else say("an empty file")
        if len(old) * len(new) > _MOST_COMPARED:
            # Matching takes quadratic time.
            header = f"@@ -1,{len(old)} +1,{len(new)} @@"
            return "\n".join([header, *(f"-{line}" for line in old), *(f"+{line}" for line in new)])
        return "\n".join(list(difflib.unified_diff(old, new, lineterm=""))[2:])


def _text(entry: TreeItem | None) -> str:
    if entry is None:
        return ""
    if stat.S_ISLNK(entry.mode):
        return _("a link to {target}", target=entry.data.decode(errors="replace"))
    text = text_in(entry)
    return (
        _("not text: {n:,} bytes, SHA-256 {hash}", n=len(entry.data), hash=entry.hash[:12])
        if text is None
        else text
    )


def changes(services: Services, plan: Plan) -> list[Change]:
    """Each file that the plan changes.

    The active workflow comes first, as it reaches furthest. It goes by its whole path.
    """
    old, new = files_of(plan.before), files_of(plan.after)
    paths = sorted(differing(old, new), key=lambda path: path != "workflow.yml")
    found = [Change(path, old.get(path), new.get(path)) for path in paths]
    if plan.swap:
        was, becomes = (None if data is None else TreeItem(FILE, data) for data in plan.swap[1:])
        found.insert(0, Change(services.places.short(plan.swap.file), was, becomes))
    return found


def sides(conflict: Conflict) -> list[tuple[str, Change]]:
    """The diffs that explain a conflict, each with its caption."""
    path, base, deployed, incoming, _why, clash = conflict
    if base is None:
        return [(say("from your file to the template's"), Change(path, deployed, incoming))]
    own, new = Change(path, base, deployed), Change(path, base, incoming)
    return [
        *(
            [(say("the lines that clash, from yours to the template's"), Change(path, *clash))]
            if clash
            else []
        ),
        (say("{word} here", word=own.word), own),
        (say("{word} in the template", word=new.word), new),
    ]


def title(plan: Plan) -> str:
    if plan.kind == "rollback":
        return say("Roll back {name}", name=plan.name)
    return (
        say("Activate {name}", name=plan.name)
        if plan.swap and plan.kind == "activate"
        else say("Deploy {name}", name=plan.name)
    )


def source_label(places: Places, source: str, commit: str | None = None) -> str:
    if source == BUILT_IN:
        return say("built-in")
    label = places.short(source) if source.startswith("/") else source
    return f"{label} @ {commit[:10]}" if commit else label


def values_text(origin: Origin) -> str:
    return "\n".join(f"{name} = {as_typed(value)}" for name, value in mask_json(origin.values).items())


def facts(services: Services, plan: Plan) -> list[tuple[str, str]]:
    """The labelled values at the top of a preview."""
    places, origin, last = services.places, plan.origin, plan.last
    undone = ""
    if plan.kind == "rollback" and last:
        what = say("the deployment") if last.kind == "deploy" else say("the activation")
        undone = say("{what} by {who}, {time}", what=what, who=last.who, time=full_time(last.at))
    pairs = [
        (say("Undoes"), undone),
        (say("Source"), "" if undone else source_label(places, origin.source, origin.commit)),
        (say("Folder"), places.short(folder_of(services, plan.name))),
        (say("Active workflow"), places.short(plan.swap.file) if plan.swap else ""),
        (say("Values"), values_text(origin) if plan.kind == "deploy" else ""),
        (say("Your edits stay"), ", ".join(plan.kept)),
        (say("Merged by line"), ", ".join(plan.merged)),
    ]
    return [(label, value) for label, value in pairs if value]


def outcome(services: Services, plan: Plan, saved: object = None) -> str:
    """What to tell the operator once the plan has been carried out."""
    if plan.idle:
        return say("{name} is already so; nothing was changed.", name=plan.name)
    if plan.kind == "rollback" and saved:
        folder = services.places.short(str(saved))
        return say("Rolled back {name}. Later changes are saved in {folder}", name=plan.name, folder=folder)
    if plan.kind == "rollback":
        return say("Rolled back {name}.", name=plan.name)
    if plan.kind == "activate":
        return say("Activated {name}.", name=plan.name)
    return (
        say("Deployed and activated {name}.", name=plan.name)
        if plan.swap
        else say("Deployed {name}.", name=plan.name)
    )
