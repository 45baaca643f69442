"""Task runners other than make and those of JavaScript. A task is read from its file, or goes by its name."""

import os
import re

from sofagent_tui.core.policy.meanings.meaning import Invocation, Meaning, Programs, Row, Run, Subcommands
from sofagent_tui.core.policy.meanings.packaging import after, operands, runs
from sofagent_tui.core.policy.meanings.task_files import (
    Task,
    data_of,
    mapping,
    nearest,
    tasks,
    text_of,
    texts,
)
from sofagent_tui.core.policy.options import Arguments


def named_tasks(options: str = "", skipped: int = 0, count: int | None = None) -> Row:
    """The row of a runner whose tasks are code in another language, so that only their names can tell."""

    def row(invocation: Invocation) -> Meaning:
        names = [word for word in operands(invocation, options)[skipped:] if "=" not in word]
        return tasks(names[:count], "", lambda _name: None, invocation.folder)

    return row


def _just(invocation: Invocation) -> Meaning:
    arguments = Arguments(invocation.words, "* -fd= --justfile= --working-directory= --shell= --set=", True)
    if arguments.has("-l", "--list", "--summary", "-s", "--show", "-n", "--dry-run", "--dump", "--fmt"):
        return Meaning(("run",))
    if arguments.has("-c", "--command"):
        return runs(arguments.operands, invocation.folder)
    given = [os.path.join(invocation.folder, name) for name in arguments.values("-f", "--justfile")]
    file = given[0] if given else nearest(invocation.folder, "justfile", "Justfile", ".justfile")
    recipes, with_parameters = _recipes(text_of(file))
    names = [word for word in arguments.operands if "=" not in word] or list(recipes)[:1]
    # What follows a recipe with parameters is its arguments.
    last = next((at for at, name in enumerate(names) if name in with_parameters), len(names))
    return tasks([name for name in names[: last + 1] if re.fullmatch(r"[\w:-]+", name)], file, recipes.get)


def _recipes(text: str) -> tuple[dict[str, Task], set[str]]:
    """A justfile's recipes, and the names of those that take parameters."""
    values = dict(re.findall(r"""(?m)^(?:export )?([\w-]+) *:= *["']([^"'\n]{0,200})["'] *$""", text))
    recipes: dict[str, Task] = {}
    with_parameters = set()
    recipe = r"""(?m)^@?([\w-]++)((?:"[^"\n]*+"|'[^'\n]*+'|[^:\n])*+):(?!=)(.*)((?:\n(?:[ \t].*|$))*)"""
    for name, parameters, needs, body in re.findall(recipe, text):
        body = re.sub(r"\{\{([^{}]*)\}\}", lambda found: values.get(found[1].strip(), "${unknown}"), body)
        lines = [line.strip().lstrip("@-") for line in body.replace("\\\n", " ").split("\n") if line.strip()]
        if lines and lines[0].startswith("#!"):
            lines = ["\n".join(lines) if "sh" in lines[0] else "${unknown}"]
        recipes[name] = lines, re.findall(r"[\w-]+", re.sub(r"""#.*|"[^"]*"|'[^']*'""", "", needs))
        if parameters.strip():
            with_parameters.add(name)
    for alias, name in re.findall(r"(?m)^alias +([\w-]+) *:= *([\w-]+)", text):
        recipes[alias] = [], [name]
    return recipes, with_parameters


def _task(invocation: Invocation) -> Meaning:
    words = invocation.words[: (*invocation.words, "--").index("--")]
    arguments = Arguments(words, "* -dtoC= --dir= --taskfile= --output=")
    if arguments.has("-l", "--list", "-a", "--list-all", "-n", "--dry", "--summary", "--status"):
        return Meaning(("run",))
    folder = os.path.join(invocation.folder, *arguments.values("-d", "--dir"))
    usual = "Taskfile.yml", "taskfile.yml", "Taskfile.yaml", "taskfile.yaml", "Taskfile.dist.yml"
    file = nearest(folder, *arguments.values("-t", "--taskfile") or usual)
    known = data_of(file, "tasks")

    def find(name: str) -> Task | None:
        if name not in known:
            return None
        task = mapping(known[name])
        steps = task.get("cmds", task.get("cmd")) if task else known[name]
        called = [step for step in steps if isinstance(step, dict)] if isinstance(steps, list) else []
        lines = [*texts(steps, "cmd"), *texts(called, "defer")]
        return list(map(_untemplated, lines)), [*texts(task.get("deps"), "task"), *texts(called, "task")]

    return tasks([word for word in arguments.operands if "=" not in word] or ["default"], file, find)


def mise_tasks(invocation: Invocation) -> Meaning:
    """`mise run a ::: b`, or just `mise a`."""
    words = operands(invocation, "-CEj= --cd= --env= --jobs=")
    words = after(words, "run", "r", "watch") or words
    names = [word for before, word in zip([":::", *words], words, strict=False) if before == ":::"]
    file = nearest(invocation.folder, "mise.toml", ".mise.toml")
    known = data_of(file, "tasks")

    def find(name: str) -> Task | None:
        task = mapping(known, name)
        if name not in known or "file" in task:
            return None
        steps = task.get("run") if task else known[name]
        called = [step for step in steps if isinstance(step, dict)] if isinstance(steps, list) else []
        needs = [
            need
            for each in (task.get("depends"), task.get("depends_post"), called)
            for need in texts(each, "task")
        ]
        return list(map(_untemplated, texts(steps))), [need.partition(" ")[0] for need in needs]

    return tasks(names, file, find)


def composer_script(invocation: Invocation) -> Meaning:
    words = operands(invocation, "-d= --working-dir= --timeout=")
    file = nearest(invocation.folder, "composer.json")
    known = data_of(file, "scripts")

    def find(name: str) -> Task | None:
        if name not in known:
            return None
        steps = [re.sub(r"^@(?=php |composer )", "", step) for step in texts(known[name])]
        needs = [step[1:].partition(" ")[0] for step in steps if step.startswith("@")]
        return [step for step in steps if not step.startswith("@")], needs

    return tasks((after(words, "run", "run-script") or words)[:1], file, find)


def _poe(invocation: Invocation) -> Meaning:
    file = nearest(invocation.folder, "pyproject.toml")
    known = data_of(file, "tool", "poe", "tasks")

    def find(name: str) -> Task | None:
        task = known.get(name)
        if isinstance(task, list):
            return texts([step for step in task if isinstance(step, dict)], "cmd"), texts(task, "ref")
        lines = texts(task, "cmd") or texts(task, "shell")
        needs = [*texts(mapping(task).get("sequence"), "ref"), *texts(mapping(task).get("deps"))]
        return (lines, needs) if lines or needs else None

    return tasks(operands(invocation, "-C=")[:1], file, find)


def _untemplated(line: str) -> str:
    return re.sub(r"\{\{[^{}]*\}\}", "${unknown}", line)


def _each_a_line(options: str) -> Row:
    """The row of a program each of whose operands is a shell line."""

    def row(invocation: Invocation) -> Meaning:
        lines = [re.sub(r"^(npm|pnpm|yarn|bun):", r"\1 run ", line) for line in operands(invocation, options)]
        return Meaning(("run",), runs=tuple(Run(line, invocation.folder, True) for line in lines))

    return row


def _repeats(options: str) -> Row:
    """The row of a program that runs the rest of its words, as one line, again and again."""

    def row(invocation: Invocation) -> Meaning:
        line = " ".join(Arguments(invocation.words, f"* {options}", until_operand=True).operands)
        return Meaning(("run",), runs=(Run(line, invocation.folder),))

    return row


def _filtered(invocation: Invocation) -> Meaning:
    """A program that runs a command, and only trims or reshapes what it prints."""
    words = Arguments(invocation.words, "*", until_operand=True).operands
    if invocation.program == "rtk" and words[:1] in (["proxy"], ["test"], ["err"], ["summary"]):
        return Meaning(
            ("read",),
            runs=(Run(" ".join(words[1:]) if len(words) == 2 else tuple(words[1:]), invocation.folder),),
        )
    if invocation.program == "rtk" and words:
        words = [{"read": "cat", "lint": "eslint"}.get(words[0], words[0]), *words[1:]]
    return Meaning(("read",), runs=(Run(tuple(words), invocation.folder),))


def _watcher(invocation: Invocation) -> Meaning:
    """Nodemon and its like, which restart a file of the project or else the line in an option."""
    lines = Arguments(invocation.words, "* -x= --exec=").values("-x", "--exec")
    return Meaning(("run",), runs=tuple(Run(line, invocation.folder, True) for line in lines))


PROGRAMS: Programs = {
    "just": _just,
    "task go-task": _task,
    "poe": _poe,
    "invoke inv": named_tasks("-cr= --collection="),
    "mage doit gulp grunt jake earthly": named_tasks("-df="),
    "moon": Subcommands({"run|ci|check": named_tasks(skipped=1), "query|project|task": "read"}),
    "concurrently conc": _each_a_line(
        "-ncpsmlt= --names= --prefix= --prefix-colors= --success= --max-processes= --restart-tries="
    ),
    "hyperfine": _each_a_line(
        "-wmMrnuS= --warmup= --runs= --min-runs= --max-runs= --command-name= --export-json="
        " --export-markdown= --export-csv= --shell= --style= --time-unit="
    ),
    "watchexec": _repeats("-weifd= --watch= --exts= --ignore= --filter= --debounce="),
    "entr cross-env-shell": _repeats(""),
    "nodemon": _watcher,
    "rtk chronic unbuffer": _filtered,
    # These only start the command after them, which is judged by itself.
    "xargs cross-env": "read",
    "dotenv env-cmd xvfb-run c8 nyc valgrind": "run",
}
