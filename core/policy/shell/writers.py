"""Which paths other programs touch. None of them passes: this finds what is refused, and the evidence."""

from __future__ import annotations

import os

from sofagent_tui.core.policy.options import Arguments, each_as
from sofagent_tui.core.policy.parts import Access
from sofagent_tui.core.policy.shell.keys import used_keys

Paths = list[tuple[Access, str]]

_ALL_OPERANDS: dict[str, Access] = {
    **dict.fromkeys(
        ("rm", "rmdir", "unlink", "trash", "chmod", "chown", "chgrp", "chattr", "setfacl"), "remove"
    ),
    **dict.fromkeys(("tee", "touch", "truncate", "shred", "sponge", "mkfifo"), "write"),
    **dict.fromkeys(("vi", "vim", "nvim", "nano", "ed", "ex", "emacs"), "write"),
    **dict.fromkeys(("less", "more", "bat", "strings", "xxd", "hexdump"), "read"),
    **dict.fromkeys(("zip", "7z", "ag", "ack"), "search"),
}
_COPIERS = ("cp", "mv", "ln", "install", "rsync", "scp")
_OPTIONS = {
    "curl": "-o> --output> --output-dir> -T< --upload-file< -HX=",
    "wget": "-O> --output-document> -P> -i<",
    "unzip": "-d>",
    "patch": "-pd= -i< --input< -o> --output>",
    "gh": "-tb= --title= --body= --notes= -F< --body-file<",
    "touch": "-dt= -r<",
    "truncate": "-s= -r<",
    **dict.fromkeys(("cp", "mv", "ln"), "-t= --target-directory="),
    "install": "-tmog= --target-directory=",
    "rsync": "-ef= --rsh= --exclude= --include= --filter=",
    "scp": "-cJloPS=",
    "tar": "-fC= --file= --directory= --exclude=",
}


def paths_of(program: str, words: list[str], folder: str) -> Paths:
    keys, rest = used_keys(program, words)
    return [*each_as("use", keys), *_paths(program, rest, folder)]


def _paths(program: str, words: list[str], folder: str) -> Paths:
    if program == "dd":
        sides: dict[str, Access] = {"if": "read", "of": "write"}
        return [
            (sides[key], path)
            for key, _equals, path in (word.partition("=") for word in words)
            if key in sides
        ]
    if program == "tar" and words and not words[0].startswith("-"):
        words = ["-" + words[0], *words[1:]]
    arguments = Arguments(words, "* " + _OPTIONS.get(program, ""))
    files, operands = [each for each in arguments.files if each[0] == "write"], arguments.operands
    if program in _COPIERS:
        copied = _copied(program, arguments, folder)
        # `host:path` lies on another machine.
        afar = program in ("scp", "rsync")
        return [(how, path) for how, path in copied if not (afar and ":" in path.partition("/")[0])]
    if program == "tar":
        return _archived(arguments)
    if program in ("gzip", "xz"):
        shows = arguments.has("-c", "--stdout", "-l", "--list", "-t", "--test")
        return each_as("read" if shows else "write", operands)
    if program == "patch":
        return [*arguments.files, *each_as("write", operands[:1]), *each_as("read", operands[1:])]
    if program in _ALL_OPERANDS:
        mode = program in ("chmod", "chown", "chgrp") and len(operands) > 1 and "/" not in operands[0]
        mode = mode and not os.path.lexists(os.path.join(folder, operands[0]))
        return [*arguments.files, *each_as(_ALL_OPERANDS[program], operands[mode:])]
    if (
        program in ("perl", "ruby", "yq")
        and arguments.has("-i", "--inplace")
        or arguments.has("--write", "--in-place")
    ):
        return each_as("write", [word for word in operands if os.path.lexists(os.path.join(folder, word))])
    # A path may hide in `--key=path`, `-ipath`, `@path`, `file://path` or `path:/mount`.
    described = _OPTIONS.get(program, "")
    values = [value for name, value in arguments.options if f"{name}=" not in described and name[1] == "-"]
    values += [word[2:] for word in words if word[:1] == "-" and word[2:3] == "/"]
    named = [*operands, *values, *(path for how, path in arguments.files if how == "read")]
    pieces = (piece for word in named if "\n" not in word for piece in (word, *_pieces(word)))
    return [*files, *each_as("name", list(dict.fromkeys(filter(None, pieces))))]


def _pieces(word: str) -> list[str]:
    if "://" in word:
        return [word.partition("://")[2]] if word.startswith(("file:", "sqlite:")) else []
    last = word.rpartition("=")[2].removeprefix("@").removeprefix("file:")
    return [] if " " in word else [os.path.expanduser(last.partition(":")[0].partition("?")[0])]


def _copied(program: str, arguments: Arguments, folder: str) -> Paths:
    targets, sources = arguments.values("-t", "--target-directory"), arguments.operands
    if not targets and len(sources) > 1:
        *sources, target = sources
    else:
        target = targets[0] if targets else "."
    # Whoever has a hard link, or a link that is made on this same line, can write through it.
    hows: dict[str, Access] = {"mv": "remove", "ln": "name"}
    paths = each_as(hows.get(program, "search"), sources)
    whole = (
        arguments.has("-T", "--no-target-directory")
        or program == "rsync"
        and any(s.endswith("/") for s in sources)
    )
    if whole or not (targets or target.endswith("/") or os.path.isdir(os.path.join(folder, target))):
        if arguments.has("--delete") or program == "mv":
            paths.append(("remove", target))
        return [*paths, ("write", target)]
    return [
        *paths,
        *(("write", os.path.join(target, os.path.basename(each.rstrip("/")))) for each in sources),
    ]


def _archived(arguments: Arguments) -> Paths:
    archive, folders = arguments.values("-f", "--file"), arguments.values("-C", "--directory")
    members = [os.path.join(*folders, member) for member in arguments.operands]
    if arguments.has("-x", "--extract"):
        return [*each_as("read", archive), *each_as("write", members or folders)]
    creates = arguments.has("-c", "-r", "-u", "--create")
    return [*each_as("write" if creates else "read", archive), *each_as("search", members if creates else [])]
