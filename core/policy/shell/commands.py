"""Turns one simple command, with its words expanded, into parts."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping, Sequence

from sofagent_tui.core.base.effects import Effect
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.env.home import NAME, git_root
from sofagent_tui.core.policy.marks import OUTPUT, UNRESOLVED, VARIABLE, is_known, unmarked
from sofagent_tui.core.policy.options import Arguments, Use
from sofagent_tui.core.policy.parts import (
    Part,
    Touch,
)
from sofagent_tui.core.policy.protected import Protected
from sofagent_tui.core.policy.shell import own_commands
from sofagent_tui.core.policy.shell.collecting import Collected
from sofagent_tui.core.policy.shell.keys import used_keys
from sofagent_tui.core.policy.shell.names import name_of
from sofagent_tui.core.policy.shell.readers import PRINTERS, is_reader, not_read_only, reading
from sofagent_tui.core.policy.shell.runners import SHELLS, TYPISTS, is_interpreter
from sofagent_tui.core.policy.shell.unwrapping import Unwrapped, Unwrapper
from sofagent_tui.core.policy.shell.variables import is_harmless
from sofagent_tui.core.policy.workspace import Workspace

_DEEPEST = 6
"""How many scripts deep a command is followed."""


class PartCollector(Collected):
    def __init__(
        self,
        workspace: Workspace,
        protected: Protected,
        script: Callable[[str, str], None],
        taught: Mapping[str, Sequence[Effect]],
    ) -> None:
        """`script` follows a line that another shell would run in a folder."""
        super().__init__(workspace, protected)
        self._script = script
        self._taught, self._depth, self._in_project = taught, 0, False

    def printed(self, words: list[str], folder: str, fed: str) -> str:
        """What a command prints, for the few where that is plain."""
        if words == ["cat"] and fed:
            return fed
        if words[:1] == ["mktemp"] and not any("/" in word or word in ("-p", "--tmpdir") for word in words):
            return "/tmp/…" + OUTPUT
        if words == ["pwd"]:
            return folder
        if words == ["git", "rev-parse", "--show-toplevel"] and (root := git_root(folder)):
            return root
        # The rest are guesses, which serve only to find what is refused.
        if words[:1] in (["echo"], ["printf"], ["which"], ["realpath"]) or words[:2] == ["command", "-v"]:
            return " ".join(word for word in words[1:] if word not in ("-n", "-e", "-v")) + OUTPUT
        return "…" + OUTPUT

    def command(self, words: list[str], folder: str, fed: str, assignments: list[str]) -> None:
        run = Unwrapper(self).unwrapped(assignments, words, folder, fed)
        if not run.words:
            return
        words, program = run.words, os.path.basename(run.words[0])
        if (given := own_commands.our_arguments([run.spelt, *words[1:]], run.folder)) is not None:
            return self._own_command(run, given)
        if program in SHELLS and self._shell(run):
            return
        if any(NAME in word for word in words):
            self._own_command_elsewhere(run, program)
        use = self._use(run)
        run.only_reads = not use.park_reason
        if run.prefix and not use.park_reason:
            use = use._replace(park_reason=not_read_only(*run.prefix, words[0]))
        if use.park_reason and (use.open_ended or is_interpreter(program)):
            self._code(run, program)
        found = [
            touch for how, word in use.paths for touch in self.touches(how, word, run.folder, use.file_filter)
        ]
        for touch in found:
            if (
                touch.how == "name"
                and self._protected.is_hook(touch._replace(how="write"))
                and program != "mkdir"
            ):
                reason = say(
                    "it may change {path}, an agent's hook settings", path=self.workspace.short(touch.path)
                )
                self.parts.append(Part(park_reason=reason, unwaivable=True))
        self._add(run, use, found)
        for inner in filter(None, use.runs):
            self.command(inner, run.folder, "", [])

    def _add(self, run: Unwrapped, use: Use, found: list[Touch]) -> None:
        whole = " ".join((*run.prefix, *run.words))
        name = name_of(run.words, run.folder) if run.nameable and not use.open_ended else []
        words = tuple(map(unmarked, (*run.prefix, *run.words)))
        named = tuple(map(unmarked, (*run.prefix, *name))) if name else ()
        part = Part(tuple(found), use.park_reason, words, named, tuple(run.layers), folder=run.folder)
        invoked = name_of(run.words, run.folder) or run.words[:1]
        part = part._replace(invoked=tuple(map(unmarked, invoked)))
        part = part._replace(prints=_written_out(run))
        self.parts.append(self._with_meaning(part, run, use))
        if VARIABLE in whole or OUTPUT in whole and (run.prefix or run.words[0] not in PRINTERS):
            unsure = " ".join(word for word in (*run.prefix, *run.words) if not is_known(word))
            # Computed text matters only where it says what is run, or what is changed.
            blind = any(how in ("write", "remove") and word.startswith("…") for how, word in use.paths)
            self.unclear(UNRESOLVED, unsure, "unknown" if blind or run.words[0].startswith("…") else "read")

    def _with_meaning(self, part: Part, run: Unwrapped, use: Use) -> Part:
        """A command's part, with the effects that the tables give it and its wrappers."""
        if not use.park_reason:
            return part
        from sofagent_tui.core.policy.meanings.meaning import Invocation, Meaning
        from sofagent_tui.core.policy.meanings.table import meaning_of

        def meaning(words: list[str]) -> Meaning | None:
            program, assigned = os.path.basename(words[0]), tuple(run.assigned)
            path = run.spelt if words is run.words else words[0]
            invocation = Invocation(program, words[1:], run.folder, run.fed, words[0], assigned, path)
            return meaning_of(invocation, self._taught)

        outer = [meaning(words) or Meaning(("read",)) for words in run.wrappers]
        own = Meaning(("read",)) if run.only_reads else meaning(run.words)
        if own is None and is_reader(os.path.basename(run.words[0])):
            own = Meaning(("run" if use.open_ended else "read",))
        elif own is None:
            # What a project's own script or environment starts is one of its tools.
            trusted = self._in_project or any({"run", "install"} & set(each.effects) for each in outer)
            from sofagent_tui.core.policy.scripts import Script

            unread = (Script(os.path.basename(unmarked(run.words[0])), "", run.folder),)
            own = Meaning(("run",), scripts=unread) if trusted else Meaning(("unknown",))
        elif own.effects == ("unknown",) and self._has_downloaded():
            from sofagent_tui.core.policy.meanings.interpreters import COMPUTED

            own = (
                Meaning(("install",), say("runs code that it has just downloaded"))
                if own == COMPUTED
                else own
            )
        named = [touch for how, word in own.paths for touch in self.touches(how, word, run.folder)]
        inner = [Part(effects=each.effects, does=each.does, domains=each.domains) for each in outer]
        for command, folder, of_project in own.runs:
            inner += self._run_inside(command, folder, of_project)
        # What the line itself spells out is refused or unwaivable however it is wrapped.
        named += [touch for each in inner for touch in each.touches if self._protected.refusal(touch)]
        command_line = tuple(map(unmarked, (*run.assigned, *run.words)))
        return part._replace(
            unwaivable=any(each.unwaivable for each in inner),
            scripts=tuple(script._replace(command=command_line) for script in own.scripts),
            touches=(*part.touches, *named),
            effects=own.effects,
            does=own.does,
            domains=own.domains,
            inner=tuple(inner),
        )

    def _has_downloaded(self) -> bool:
        return any(
            part.domains and part.effects != ("run",) or "fetch" in part.effects for part in self.parts
        )

    def _run_inside(self, command: str | tuple[str, ...], folder: str, of_project: bool) -> list[Part]:
        """The parts of what a command runs in turn."""
        if self._depth >= _DEEPEST:
            return [Part(effects=("unknown",))]
        before = self.parts, self._in_project
        self.parts, self._in_project, self._depth = [], self._in_project or of_project, self._depth + 1
        try:
            if isinstance(command, str):
                self._script(command, folder)
            else:
                self.command(list(command), folder, "", [])
            found, lenient = list(dict.fromkeys(self.parts)), self._in_project
        finally:
            (self.parts, self._in_project), self._depth = before, self._depth - 1
        # A project's script is trusted to be run. Only what it plainly does counts against it.
        return [part._replace(effects=("run",)) if lenient and _is_unknown(part) else part for part in found]

    def _use(self, run: Unwrapped) -> Use:
        program, words = os.path.basename(run.words[0]), run.words[1:]
        if program == "git":
            from sofagent_tui.core.policy.shell.git import git_use

            use: Use | None = git_use(words, run.folder, self.workspace)
        elif program == "export":
            harmless = words and all(is_known(word) and is_harmless(word) for word in words)
            use = Use(park_reason=None if harmless else not_read_only(program), open_ended=True)
        else:
            use = reading(program, words)
        if use is None:
            from sofagent_tui.core.policy.shell.writers import paths_of

            if any(
                word.endswith(NAME) and own_commands.refusal(words[at + 1 :])
                for at, word in enumerate(words[:-1])
            ):
                # It may be a runner that we do not know.
                self.check_mentions(NAME)
            name = [*run.prefix, *(name_of(run.words, run.folder) or run.words[:1])]
            return Use(paths_of(program, words, run.folder), not_read_only(*name))
        if not self.is_stock(run.words[0], run.folder):
            return use._replace(
                park_reason=say("{program} is not the system's own program", program=unmarked(run.words[0]))
            )
        return use

    def _own_command(self, run: Unwrapped, given: list[str]) -> None:
        self.parts.append(Part(refusal=own_commands.refusal(given)))
        if not all(map(is_known, given)):
            self.check_mentions(NAME)
        command = own_commands.our_command(given)
        words = tuple(map(unmarked, (*run.prefix, *run.words)))
        name = (
            (*words[: len(words) - len(given)], *unmarked(command).split()) if run.words[0] != "make" else ()
        )
        self.parts.append(
            Part((), not_read_only(NAME, command), words, name, tuple(run.layers), effects=("run",))
        )
        if command == "mcp" and (server := given[given.index("--") + 1 :] if "--" in given else []):
            self.command(server, run.folder, "", [])

    def _own_command_elsewhere(self, run: Unwrapped, program: str) -> None:
        """What an agent may not run of ours here, it may not run on another host either."""
        from sofagent_tui.core.policy.shell.carriers import carried_line

        if line := carried_line(program, [*map(unmarked, run.words[1:])]):
            inside = self._run_inside(line, run.folder, False)
            self.parts += [Part(refusal=part.refusal) for part in inside if part.refusal]

    def _shell(self, run: Unwrapped) -> bool:
        """Follows the line that a shell is given. Returns whether that is all that the command does."""
        arguments = Arguments(run.words[1:], "-celux -o=", until_operand=True)
        if not arguments.has("-c"):
            if not arguments.operands and run.fed:
                self._script(unmarked(run.fed), run.folder)
            return False
        line = "".join(arguments.operands[:1])
        self._script(unmarked(line), run.folder)
        plain = not arguments.strange and set(arguments.values("-o")) <= {"pipefail"}
        known = len(arguments.operands) == 1 and is_known(line) and not run.prefix
        if (
            whole := plain
            and known
            and run.words[0] in SHELLS[:4]
            and self.is_stock(run.words[0], run.folder)
        ):
            self.parts.append(Part(layers=tuple(run.layers)))
        return whole

    def _code(self, run: Unwrapped, program: str) -> None:
        """Looks into code that we cannot follow for what is plain to see."""
        words = used_keys(program, run.words[1:])[1]
        code = unmarked("\n".join((*words, run.fed)))
        if program in TYPISTS:
            for at, word in enumerate(words):
                if " " in word:
                    self._script(unmarked(word), run.folder)
                elif os.path.basename(word) == NAME:
                    self.command(words[at:], run.folder, "", [])
            if program in ("xdotool", "osascript") or {"stuff", "send", "send-keys", "paste-buffer"} & set(
                words
            ):
                reason = say("it types into another terminal, which may be the operator's")
                self.parts.append(Part(park_reason=reason, unwaivable=True))
        elif program in ("source", ".", *SHELLS) and words[-1:] == ["/dev/stdin"]:
            self._script(unmarked(run.fed), run.folder)
        for path in re.findall(r"""(?<=["'])/[^\s"']+(?=["'])""", code)[:100]:
            self.parts.append(Part(self.protected_only(path, run.folder)))
        self.check_mentions(code)


def _written_out(run: Unwrapped) -> str:
    """The text that a command would put into a file, for the few where the line spells it out."""
    if run.words == ["cat"] or run.words[0] == "tee":
        return run.fed
    return " ".join(run.words[1:]) if run.words[0] == "echo" and "\\" not in "".join(run.words) else ""


def _is_unknown(part: Part) -> bool:
    return not part.unjudged and (part.effects == ("unknown",) or not part.effects and bool(part.park_reason))
