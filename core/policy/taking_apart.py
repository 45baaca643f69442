"""Takes a call apart into its parts, with the files that its searches would come upon."""

import os
from collections.abc import Callable, Iterator

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.secret_files import is_secret
from sofagent_tui.core.policy.choices import Policy
from sofagent_tui.core.policy.parts import Access, FileFilter, Part, Touch, folded, touches
from sofagent_tui.core.policy.places import Places
from sofagent_tui.core.policy.protected import Protected
from sofagent_tui.core.policy.workspace import Workspace
from sofagent_tui.core.vendors.call import Call, Effects


def parts_of_call(
    call: Call, effects: Effects, policy: Policy, workspace: Workspace, protected: Protected
) -> list[Part]:
    folder = os.path.join(call.cwd, os.path.expanduser(effects.folder or ""))
    named = tuple(_named(effects, folder))

    def parts_of_line(line: str, where: str) -> list[Part]:
        return _parts_of_line(line, where, call.vendor, policy, workspace, protected)

    if effects.kind == "shell":
        parts = parts_of_line(effects.command, folder)
        if effects.folder or workspace.lacking and not any(part.words for part in parts):
            return [Part((*named, *touches("list", folder, ""))), *parts]
        # With no workspace, even `pwd` runs outside it.
        here = touches("list", folder, "") if workspace.lacking else ()
        return [part._replace(touches=(*part.touches, *here)) if part.words else part for part in parts]
    if effects.kind == "inert" or effects.kind == "files" and named:
        whole = next((workspace.short(touch.path) for touch in named if touch.how == "remove"), None)
        if whole:
            return [Part(named, say("it changes the whole folder {path}", path=whole), effects=("edit",))]
        return [Part(named)]
    from sofagent_tui.core.policy.meanings.tools import meaning_of_tool

    meaning = meaning_of_tool(call, effects, policy.tools)
    reason = say("the gate cannot tell what {tool} does", tool=call.tool)
    saves = any(cue in key.lower() for key in call.input for cue in ("out", "dest", "save", "target"))
    if meaning.effects in (("read",), ("fetch",)) and not saves and "download" not in call.tool.lower():
        # Its name starts with no verb that reads, so the adapter has taken its paths to be written.
        named = tuple(
            touch._replace(how="read") if touch.how in ("write", "remove") else touch for touch in named
        )
    named += tuple(touch for how, path in meaning.paths for touch in touches(how, path, folder))
    inner: list[Part] = []
    for command, where, _of_project in meaning.runs:
        import shlex

        inner += parts_of_line(
            command if isinstance(command, str) else shlex.join(command), os.path.join(folder, where)
        )
    named += tuple(touch for part in inner for touch in part.touches if protected.refusal(touch))
    whole_tool = Part(named, reason, effects=meaning.effects, does=meaning.does, domains=meaning.domains)
    return [whole_tool._replace(inner=tuple(inner), unwaivable=any(part.unwaivable for part in inner))]


def _parts_of_line(
    line: str, folder: str, vendor: str, policy: Policy, workspace: Workspace, protected: Protected
) -> list[Part]:
    """The parts of a shell line, followed into the scripts that it runs."""
    from sofagent_tui.core.policy.shell.walk import parts_of

    def walked(text: str, where: str) -> list[Part]:
        return parts_of(text, where, workspace, protected, policy.programs)

    parts = walked(line, folder)
    if not any(each.scripts for part in parts for each in part.with_inner()):
        return parts
    from sofagent_tui.core.policy.following import Follower

    return list(map(Follower(parts, Places(workspace, protected, vendor), walked).followed, parts))


def with_searched(part: Part, workspace: Workspace, stops: list[Callable[[str], bool]]) -> Iterator[Part]:
    """A part together with those files below its folders that would not pass if it named them.

    `stops` tell whether one of the operator's rules stops a path.
    """

    def matters(path: str, name: str) -> bool:
        return is_secret(folded(name)) or "/knowledge/" in path or any(stop(path) for stop in stops)

    found: list[Touch] = []
    for touch in part.touches:
        deep = touch.how == "search" or touch.how == "remove" and stops
        if deep and workspace.holds(touch.path) and os.path.isdir(touch.path):
            from sofagent_tui.core.policy.searches import TooMany, found_by

            try:
                found += found_by(touch, workspace.folder, matters)
            except TooMany:
                reason = say("{path} holds too many files to check", path=workspace.short(touch.path))
                # Without a rule on paths, no file below it can be refused.
                yield Part(park_reason=reason, effects=("read",), unjudged=bool(stops))
    yield part._replace(touches=(*part.touches, *found))


def _named(effects: Effects, folder: str) -> Iterator[Touch]:
    """The paths that a tool's arguments name."""
    # Claude Code takes several patterns in one text.
    globs = [
        each for glob in effects.globs for each in (glob if "{" in glob else glob.replace(",", " ")).split()
    ]
    file_filter = FileFilter(ignored=False, only=tuple(glob for glob in globs if not glob.startswith("!")))
    kinds: dict[Access, tuple[str, ...]] = {
        "read": effects.reads,
        "write": effects.writes,
        "search": effects.searches,
        "list": effects.lists,
    }
    for how, paths in kinds.items():
        for path in map(os.path.expanduser, paths):
            whole = how == "write" and os.path.isdir(os.path.join(folder, path))
            # A folder among an unknown tool's arguments is mostly where it works, not what it removes.
            of_folder: Access = "name" if effects.kind == "other" else "remove"
            yield from touches(of_folder if whole else how, path, folder, file_filter)
            for glob in effects.globs if how in ("search", "list") else ():
                yield from touches(how, _start_of(glob), os.path.join(folder, path), file_filter)


def _start_of(glob: str) -> str:
    """The folder below which a pattern's matches lie."""
    names = os.path.expanduser(glob).split("/")
    fixed = next((n for n, name in enumerate(names) if set(name) & set("*?[{")), len(names))
    rest = "/".join(names[fixed:])
    if "{/" in rest or ",/" in rest:
        return "/"
    start = "/".join(names[:fixed]) or ("/" if glob.startswith("/") else "")
    return os.path.join(start, *[".."] * rest.count(".."))
