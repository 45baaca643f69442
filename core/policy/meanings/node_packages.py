"""What a project's `package.json` files say: its scripts, its workspaces, and the tools that it has."""

import os
import shlex
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import islice

from sofagent_tui.core.policy.marks import unmarked
from sofagent_tui.core.policy.meanings.meaning import Meaning
from sofagent_tui.core.policy.meanings.packaging import folders_upward
from sofagent_tui.core.policy.meanings.task_files import MAX_TASKS, data_of, mapping, nearest, texts
from sofagent_tui.core.policy.scripts import Script


def scripts_of(folder: str) -> dict[str, object]:
    return data_of(nearest(folder, "package.json"), "scripts")


def package_script(name: str, folders: Sequence[str], arguments: Sequence[str] = ()) -> Meaning:
    """Running a script, with its `pre` and `post` scripts, in each of these packages that has it."""
    scripts = []
    files = [nearest(folder, "package.json") for folder in folders]
    for file in dict.fromkeys(files):
        known = data_of(file, "scripts")
        for each in (f"pre{name}", name, f"post{name}") if name in known else ():
            for line in texts(known.get(each)):
                more = shlex.join(unmarked(word) for word in arguments if word != "--" and each == name)
                scripts.append(Script(each, file, os.path.dirname(file), (f"{line} {more}",)))
    return Meaning(("run",), scripts=tuple(scripts) or (Script(name, files[0], folders[0]),))


def workspaces(folder: str, selectors: Sequence[str] = ()) -> list[str]:
    """The folders of the packages that the selectors name. All of them, where that is not plain."""
    members = next(filter(None, map(_members, folders_upward(folder))), [])
    chosen = [member for member in members if any(_selects(each, member) for each in selectors)]
    return (
        (chosen if not any("..." in each or "!" in each for each in selectors) else []) or members or [folder]
    )


def is_in_project(package: str, folder: str) -> bool:
    """Whether a package or its program is installed in the project, or declared by it."""
    for above in folders_upward(folder):
        modules = os.path.join(above, "node_modules")
        if any(os.path.exists(os.path.join(modules, each, package)) for each in (".bin", "")):
            return True
        manifest = data_of(os.path.join(above, "package.json"))
        if any(package in mapping(manifest, key) for key in ("dependencies", "devDependencies", "bin")):
            return True
    return False


def _members(root: str) -> list[str]:
    from glob import iglob

    declared = data_of(os.path.join(root, "package.json")).get("workspaces")
    patterns = texts(mapping(declared).get("packages", declared))
    patterns += texts(data_of(os.path.join(root, "pnpm-workspace.yaml")).get("packages"))
    # `**` is taken as one or two levels, so that no search goes through all of `node_modules`.
    shallow = dict.fromkeys(each.replace("**", stars) for each in patterns[:50] for stars in ("*", "*/*"))
    files = (file for each in shallow for file in iglob(os.path.join(each, "package.json"), root_dir=root))
    own = (os.path.join(root, file) for file in files if "node_modules" not in file)
    return [os.path.dirname(os.path.normpath(file)) for file in islice(own, MAX_TASKS)]


def _selects(selector: str, member: str) -> bool:
    name = str(data_of(os.path.join(member, "package.json")).get("name"))
    by_name = fnmatchcase(name, selector) or fnmatchcase(name.partition("/")[2], selector)
    return by_name or fnmatchcase(member, "*/" + os.path.normpath(selector.strip("{}")))
