"""Make: the recipes of the goals and of their prerequisites, as far as a Makefile plainly gives them."""

import os
import re

from sofagent_tui.core.policy.marks import unmarked
from sofagent_tui.core.policy.meanings.meaning import Invocation, Meaning, Programs
from sofagent_tui.core.policy.meanings.task_files import Task, tasks, text_of
from sofagent_tui.core.policy.options import Arguments

_OPTIONS = "* -CfIoW= --directory= --file= --makefile= --include-dir= --eval="
_MAX_FILES = 20
_MAX_EXPANSIONS = 20_000
_MAX_LINE = 20_000


class _Makefile:
    """The rules and variables of a Makefile and of those it includes. Both sides of a condition count."""

    def __init__(self, folder: str, given: dict[str, str]) -> None:
        self._folder, self._given = folder, given
        self._variables = {"MAKE": "make", "CURDIR": folder, "RM": "rm -f"}
        self._rules: dict[str, Task] = {}
        self._expansions = 0
        self.files: list[str] = []

    def read(self, name: str) -> None:
        path = os.path.join(self._folder, name)
        if path in self.files or len(self.files) >= _MAX_FILES:
            return
        self.files.append(path)
        current: list[Task] = []
        defining = ""
        for line in re.sub(r"\\\n[ \t]*", " ", text_of(path)).split("\n"):
            if defining and line.strip() == "endef":
                defining = ""
            elif defining:
                self._append(defining, line.strip().lstrip("@-+") + "\n")
            elif line.startswith("\t"):
                for recipe, _needs in current:
                    recipe.append(line)
            elif line.startswith("define "):
                defining = "".join(line.split()[1:2])
            else:
                current = self._statement(line.partition("#")[0].strip()) or current

    def default_goal(self) -> str:
        first = next((name for name in self._rules if name[0] != "." and "%" not in name), "all")
        return self._expand(self._variables.get(".DEFAULT_GOAL", first))

    def task(self, name: str) -> Task | None:
        stem, rule = "", self._rules.get(name)
        for pattern in () if rule else self._rules:
            start, percent, end = pattern.partition("%")
            if percent and (start or end) and name.startswith(start) and name.endswith(end):
                stem, rule = name[len(start) : len(name) - len(end)], self._rules[pattern]
                break
        if rule is None:
            return ([], []) if os.path.lexists(os.path.join(self._folder, name)) else None
        self._variables |= {"@": name, "*": stem}
        lines = [self._expand(line).lstrip("@-+ \t") for line in rule[0]]
        # A prerequisite that is a plain file runs nothing, whatever its name.
        needs = [need.replace("%", stem) for need in rule[1] if need in self._rules or "." not in need]
        return ["\n".join(lines)] if ".ONESHELL" in self._rules else lines, needs

    def _statement(self, line: str) -> list[Task]:
        """Takes in a line that is no recipe. Returns the rules that it starts."""
        if found := re.match(r"(?:(?:export|override) +)?([\w.-]++)\s*(:{0,3}|[?+!])=(.*)", line):
            name, kind, value = found[1], found[2], found[3].strip()
            if kind == "+":
                self._append(name, " " + value)
            elif kind != "?" or name not in self._variables:
                value = f"$(shell {value})" if kind == "!" else value
                self._variables[name] = self._expand(value).replace("$", "$$") if ":" in kind else value
        elif line.startswith(("include ", "-include ", "sinclude ")):
            # Lists of headers and files of settings hold no recipes, and the second may hold secrets.
            for name in self._expand(line).split()[1:]:
                if not name.endswith(".d") and ".env" not in name:
                    self.read(name)
        elif ":" in line and not line.startswith(("ifeq", "ifneq", "else")):
            head, _semicolon, recipe = line.partition(";")
            targets, _colon, needs = self._expand(head).partition(":")
            rules = [self._rules.setdefault(target, ([], [])) for target in targets.split()[:100]]
            for lines, needed in rules if "=" not in needs else ():
                lines += [recipe] if recipe else []
                needed += [need for need in needs.lstrip(":").split() if need != "|"]
            return rules
        return []

    def _append(self, name: str, text: str) -> None:
        self._variables[name] = (self._variables.get(name, "") + text)[:_MAX_LINE]

    def _expand(self, text: str, depth: int = 0) -> str:
        """Text with its variables filled in. One whose value is not known becomes a variable of the shell."""

        def value(found: re.Match[str]) -> str:
            name = found[1] or found[2] or found[3]
            self._expansions += 1
            if name == "$":
                return "$"
            if depth > 8 or self._expansions > _MAX_EXPANSIONS:
                return "${unknown}"
            if name.startswith("shell "):
                return f"$({self._expand(name[6:], depth + 1)})"
            name = name.removeprefix("call ").partition(",")[0]
            known = self._given.get(name, self._variables.get(name))
            return "${unknown}" if known is None else self._expand(known, depth + 1)

        reference = r"\$(?:\(((?:[^()]|\([^()]*+\))++)\)|\{([^{}]++)\}|([^({]))"
        return re.sub(reference, value, text[:_MAX_LINE])[:_MAX_LINE]


def _make(invocation: Invocation) -> Meaning:
    arguments = Arguments(list(map(unmarked, invocation.words)), _OPTIONS)
    if arguments.has("-n", "--dry-run", "--just-print", "-q", "--question", "-v", "-h"):
        return Meaning(("run",))
    if arguments.has("--eval"):
        return Meaning(("unknown",))
    folder = os.path.normpath(os.path.join(invocation.folder, *arguments.values("-C", "--directory")))
    makefile = _Makefile(folder, dict(word.split("=", 1) for word in arguments.operands if "=" in word))
    usual = (name for name in ("GNUmakefile", "makefile") if os.path.isfile(os.path.join(folder, name)))
    for name in arguments.values("-f", "--file", "--makefile") or [next(usual, "Makefile")]:
        makefile.read(name)
    goals = [word for word in arguments.operands if "=" not in word and not word.isdecimal()]
    return tasks(goals or [makefile.default_goal()], makefile.files[0], makefile.task, folder)


PROGRAMS: Programs = {"make gmake": _make}
