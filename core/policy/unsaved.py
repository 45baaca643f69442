"""What no checkpoint holds and no build makes again, so that removing or overwriting it discards work."""

import os

from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.base.secret_files import may_hold_secrets
from sofagent_tui.core.env.projects import common_folder, git_folder
from sofagent_tui.core.files import MB
from sofagent_tui.core.files.reading import read_bytes
from sofagent_tui.core.policy.choices import Policy

_REMADE_FOLDERS = {
    "node_modules", ".venv", "venv", "__pycache__", "dist", "build", "out", "target", "bin", "obj", "vendor",
    "coverage", "htmlcov", "tmp", "temp", "logs", "log", "generated", "_build", "deps", "pods", "deriveddata",
    ".next", ".nuxt", ".turbo", ".gradle", ".tox", ".nox", ".svelte-kit", ".dart_tool", ".build",
    ".hypothesis", "test-results", "playwright-report",
}  # fmt: skip
_REMADE_ENDINGS = (
    ".pyc", ".o", ".a", ".so", ".dylib", ".dll", ".exe", ".class", ".jar", ".log", ".tmp", ".map", ".pid",
    ".tsbuildinfo", ".egg-info", "cache", ".coverage", ".ds_store", ".out", ".lock",
)  # fmt: skip
_MOST_ENTRIES = 20_000
_WILD_TO_SLASH = bytes.maketrans(b"*?\\", b"///")


def first_unsaved(path: str, root: str, removes: bool, policy: Policy) -> str | None:
    """The first file at or below a path of the checkout `root` that would be lost for good, if there is
    one."""
    names = path[len(root) + 1 :].split("/")
    if not os.path.lexists(path) or any(map(_is_remade, names)):
        return None
    if removes and not policy.checkpoints:
        return path
    largest = policy.largest_file_mb * MB
    if os.path.isfile(path):
        relative, large = "/".join(names), os.path.getsize(path) > largest
        # Most edits end here, and are spared the slow import of the reader of ignore files.
        if not (large or may_hold_secrets(relative.lower().split("/")) or _may_be_ignored(root, names)):
            return None
        if _is_tracked(root, relative):
            return path if large and removes else None
    from sofagent_tui.core.policy.ignore_files import Ignores

    ignores, folder = Ignores().below(root, _own_ignore_files(root), as_git=True), root
    for name in names:
        ignores, folder = ignores.below(folder, [".gitignore"], as_git=True), os.path.join(folder, name)
    waiting = [(path, ignores)]
    for _looked_at in range(_MOST_ENTRIES):
        if not waiting:
            return None
        each, ignores = waiting.pop()
        if os.path.islink(each) or _is_remade(os.path.basename(each)):
            continue
        relative = each[len(root) + 1 :]
        if not os.path.isdir(each):
            left_out = may_hold_secrets(relative.lower().split("/")) or os.path.getsize(each) > largest
            if left_out or ignores.verdict(each) and not _is_tracked(root, relative):
                return each
        elif ".git" in (inner := os.listdir(each)):
            return each
        else:
            below = ignores.below(each, [".gitignore"], as_git=True) if ".gitignore" in inner else ignores
            waiting += ((os.path.join(each, name), below) for name in inner)
    return path


def _is_remade(name: str) -> bool:
    return name.lower() in _REMADE_FOLDERS or name.lower().endswith(_REMADE_ENDINGS)


def _may_be_ignored(root: str, names: list[str]) -> bool:
    """Whether some ignore pattern has no plain text that the path lacks. It errs towards yes."""
    folders = (os.path.join(root, *names[:depth], ".gitignore") for depth in range(len(names)))
    path = os.fsencode("/".join(names))
    for file in filter(os.path.isfile, (*folders, *_own_ignore_files(root))):
        for line in map(bytes.strip, read_bytes(file).removeprefix(b"\xef\xbb\xbf").split(b"\n")):
            # A set of characters needs one more after the text before it: `*.py[cod]` cannot name `a.py`.
            start, bracket, rest = line.translate(_WILD_TO_SLASH).partition(b"[")
            needs = (start, path[:-1] if bracket else path), (rest.rpartition(b"]")[2], path)
            if line[:1] not in b"#!" and all(
                piece in room for text, room in needs for piece in text.split(b"/")
            ):
                return True
    return False


def _own_ignore_files(root: str) -> list[str]:
    """The ignore files that stand outside the checkout: the user's usual one, and the repository's own."""
    files = [os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git/ignore")]
    if os.path.lexists(os.path.join(root, ".git")):
        files.append(os.path.join(common_folder(git_folder(root)), "info/exclude"))
    return files


def _is_tracked(root: str, relative: str) -> bool:
    """Whether git's index lists a file: there its name stands between its length and a NUL.

    An index in another format, or none, counts as not listing it.
    """
    import mmap

    name = os.fsencode(relative)
    try:
        with (
            open(os.path.join(git_folder(root), "index"), "rb") as file,
            mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as index,
        ):
            return index.find(min(len(name), 0xFFF).to_bytes(2) + name + b"\0") >= 0
    except (*EXPECTED, ValueError):
        return False
