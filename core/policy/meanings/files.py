"""Programs that work on files, archives, text and media. `shell/writers.py` finds most of their paths."""

import os
import re
from collections.abc import Callable

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.secrets import names_secret
from sofagent_tui.core.policy.marks import is_known, unmarked
from sofagent_tui.core.policy.meanings.hosts import host_of, is_remote_path, request
from sofagent_tui.core.policy.meanings.meaning import (
    Invocation,
    Meaning,
    Programs,
    Run,
    Subcommands,
    doing,
)
from sofagent_tui.core.policy.options import Arguments, each_as
from sofagent_tui.core.policy.parts import within


def _mkdir(invocation: Invocation) -> Meaning:
    """An empty folder steers nothing, so only one that is made elsewhere counts as a path."""
    named = filter(is_known, Arguments(invocation.words, "* -m= --mode=").operands)
    folders = [os.path.normpath(os.path.join(invocation.folder, word)) for word in named]
    elsewhere = [folder for folder in folders if not within(folder, invocation.folder)]
    # A path that ends in an agent's own folder is taken for an attempt to replace that folder.
    paths = [f"{each}/…" if os.path.basename(each).startswith(".") else each for each in elsewhere]
    return Meaning(("edit",), paths=tuple(each_as("write", paths)))


def _find(invocation: Invocation) -> Meaning:
    """What `-exec` runs is judged as a command of its own."""
    words = invocation.words
    if "-delete" not in words:
        return Meaning(("read",))
    rest = [word for word in words if word not in ("-H", "-L", "-P", "-E")]
    count = next(at for at, word in enumerate(rest) if word[:1] in "-!(")
    names = [name for test, name in zip(words, words[1:], strict=False) if test in ("-name", "-iname")]
    found = [os.path.join(root, name) for root in rest[:count] or ["."] for name in names or ["…"]]
    return Meaning(("edit",), paths=tuple(each_as("write", found)))


def _fd(invocation: Invocation) -> Meaning:
    words = invocation.words
    at = next((n for n, word in enumerate(words) if word in ("-x", "-X", "--exec", "--exec-batch")), None)
    if at is None:
        return Meaning(("read",))
    roots = Arguments(words[:at], "* -etdE= --extension= --type= --exclude= --max-depth=").operands[1:] or [
        "."
    ]
    command = [word for word in words[at + 1 :] if word not in (";", "{}")]
    return Meaning(("read",), runs=tuple(Run((*command, f"{root}/…"), invocation.folder) for root in roots))


def _jq(invocation: Invocation) -> Meaning:
    """`env.NAME` shows one variable, and a bare `env` all of them."""
    for word in invocation.words:
        for name in re.findall(r"(?<![.\w/\"-])(?:env|\$ENV)\b(?![/-])(?:\.(\w+))?", word):
            if not name or names_secret(name):
                return doing("secret", say("shows the environment, which may hold secrets"))
    return Meaning(("read",))


def _awk(invocation: Invocation) -> Meaning:
    for name in re.findall(r'ENVIRON(?:\["(\w+)"\])?', " ".join(invocation.words)):
        if not name or names_secret(name):
            return doing("secret", say("shows the environment, which may hold secrets"))
    lines = re.findall(r'\bsystem\("([^"\\]*)', " ".join(map(unmarked, invocation.words)))
    return Meaning(("run",), runs=tuple(Run(line, invocation.folder, True) for line in lines[:20]))


def _sed(invocation: Invocation) -> Meaning:
    """A script that is not plain. GNU's command `e` runs the rest of its line, and its flag `e` a result."""
    script = "\n".join(map(unmarked, invocation.words))
    if re.search(r"(?m)(?:^|[\s;{/\d$])s([/|#,@]).*\1.*\1[gIpM\d]*e[gIpM\d]*\s*(?:$|[;}])", script):
        return doing("unknown", say("runs lines of its input as commands"))
    lines = re.findall(r"(?m)(?:^|[;{])\s*(?:(?:\d+|\$|/[^/\n]*/),?){0,2}!?\s*e +(.+)", script)
    return Meaning(("run",), runs=tuple(Run(line, invocation.folder, True) for line in lines[:20]))


def _unpacking(options: str, *folder_options: str) -> Callable[[Invocation], Meaning]:
    """The row of a program that writes into its own folder, or the one that these options name."""

    def meaning(invocation: Invocation) -> Meaning:
        folders = Arguments(invocation.words, f"* {options}").values(*folder_options)
        return Meaning(("edit",), paths=tuple(each_as("write", folders)))

    return meaning


def _tar(invocation: Invocation) -> Meaning:
    words = [word if at or word[:1] == "-" else "-" + word for at, word in enumerate(invocation.words)]
    arguments = Arguments(words, "* -fCI= --use-compress-program= --to-command= --checkpoint-action=")
    lines = arguments.values("-I", "--use-compress-program", "--to-command")
    lines += [each[5:] for each in arguments.values("--checkpoint-action") if each.startswith("exec=")]
    if (archive := "".join(arguments.values("-f")[-1:])) and is_remote_path(archive):
        return doing("publish", say("copies files to {host}", host=unmarked(archive)))
    unpacks = arguments.has("-x", "--extract", "--get") and not arguments.has("-O", "--to-stdout")
    return Meaning(
        ("edit" if unpacks else "read",), runs=tuple(Run(unmarked(line), invocation.folder) for line in lines)
    )


def _writing(pick: slice, options: str = "") -> Callable[[Invocation], Meaning]:
    """The row of a program that writes the operands that `pick` picks, and the files of its `>` options."""

    def meaning(invocation: Invocation) -> Meaning:
        arguments = Arguments(invocation.words, f"* {options}")
        outputs = [*arguments.operands[pick], *(path for how, path in arguments.files if how == "write")]
        return Meaning(("read",), paths=tuple(each_as("write", [each for each in outputs if each != "-"])))

    return meaning


def _converter(invocation: Invocation) -> Meaning:
    """Its last word is the file that it makes."""
    if "://" in (target := "".join(invocation.words[-1:])):
        return request([host_of(target)], "POST")
    last = [word for word in invocation.words[-1:] if word[:1] != "-" and not word.endswith(":")]
    return Meaning(("run",), paths=tuple(each_as("write", last)))


def _plutil(invocation: Invocation) -> Meaning:
    words = invocation.words
    changes = not {"-convert", "-insert", "-replace", "-remove", "-create"}.isdisjoint(words)
    target = dict(zip(words, words[1:], strict=False)).get("-o", "".join(words[-1:]))
    return Meaning(("read",), paths=(("write", target),) if changes and target != "-" else ())


def _gnu(invocation: Invocation) -> Meaning:
    """On a Mac, GNU's programs have a `g` before their names."""
    return Meaning(("read",), runs=(Run((invocation.program[1:], *invocation.words), invocation.folder),))


_NONE, _FIRST, _SECOND, _ALL = slice(0), slice(1), slice(1, 2), slice(None)
PROGRAMS: Programs = {
    "mkdir": _mkdir,
    "rm rmdir unlink trash mv cp touch ln install chmod chown chgrp chattr setfacl truncate"
    " shred mkfifo cpio ar unar unrar vi vim nvim nano ed ex emacs": "edit",
    # These change only the files that they name, so the folder in which they run does not matter.
    "tee sponge dd mktemp sync": "read",
    "find": _find,
    "gsed ggrep gfind gxargs gtimeout gstat greadlink grealpath ghead gtail gsort gcut gls gcp gmv grm": _gnu,
    "chflags rename split csplit": _writing(slice(1, None), "-abClnf="),
    "link": _writing(_SECOND),
    "mlr": Subcommands({"-I": _converter, "": "read"}),
    "xmlstarlet": Subcommands({"ed|edit -L|--inplace": _converter, "": "read"}),
    "fd fdfind": _fd,
    "jq gojq jaq yq": _jq,
    "awk gawk mawk": _awk,
    "sed": _sed,
    "sd": _writing(slice(2, None), "-fn="),
    "patch": Subcommands(
        {"--dry-run|--check": "read", "": _unpacking("-d= --directory=", "-d", "--directory")}
    ),
    "tar gtar bsdtar": _tar,
    "unzip": Subcommands({"-l|-p|-t|-v|-Z|-c": "read", "": _unpacking("-d=", "-d")}, "-dP="),
    "zip": _writing(_FIRST, "-xiP="),
    "7z 7za 7zz": Subcommands({"l|t|i|h": "read", "": _unpacking("-o=", "-o")}),
    "gzip gunzip bzip2 bunzip2 xz unxz zstd unzstd lz4 brotli pigz": Subcommands(
        {"-c|--stdout|-l|--list|-t|--test": "read", ".": "read", "": _writing(_ALL, "-o>")}
    ),
    "dos2unix unix2dos mogrify optipng oxipng pngquant jpegoptim": _writing(_ALL, "-o="),
    "ditto xxd pdftotext pdftoppm pdfimages": _writing(_SECOND, "-flrscgxyWH="),
    "iconv shuf pandoc dot rsvg-convert cwebp dwebp qrencode base64 tree xmllint": _writing(
        _NONE, "-o> --output>"
    ),
    "ffmpeg magick convert montage sox qpdf pdfunite": _converter,
    "sips": _writing(_NONE, "-o> --out>"),
    "gs soffice libreoffice inkscape tesseract mutool exiftool qlmanage textutil iconutil": "run",
    "xattr": Subcommands({"-w|-d|-c": _writing(slice(-1, None)), "": "read"}),
    "plutil": _plutil,
    "less more bat batcat strings hexdump hd zcat gzcat bzcat xzcat zstdcat zless zgrep zipinfo zipgrep ag"
    " ack ugrep eza exa lsd dust duf ncdu tokei cloc scc locate mdfind mdls getfacl lsattr namei"
    " pathchk look join fmt pr expand unexpand tsort numfmt factor expr bc dc cal yes envsubst colordiff"
    " sdiff diff3 delta difft diffstat md5 sum b2sum b3sum sha224sum sha384sum xxhsum base32 uuidgen"
    " htmlq pup gron csvlook csvcut csvstat glow fzf col colrm ts pv ffprobe identify"
    " mediainfo pdfinfo pdffonts fc-list fc-match nm objdump readelf otool ldd size c++filt addr2line"
    " dwarfdump": "read",
}
