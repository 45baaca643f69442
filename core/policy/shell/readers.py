"""Programs that only read, as long as they are given no option that we do not know to be harmless.

A Mac has BSD's programs, so each command is read both as GNU's and as BSD's would read it.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.policy.marks import OUTPUT, unmarked
from sofagent_tui.core.policy.options import Arguments, Use, each_as
from sofagent_tui.core.policy.parts import EVERYTHING, Access, FileFilter
from sofagent_tui.core.policy.reasons import excerpt, unproven

PRINTERS = ("echo", "printf", "basename", "dirname", "true", "false", ":")
"""Their arguments are only text, so they may be what another command printed."""
_NO_FILES = (
    *PRINTERS,
    "pwd", "whoami", "id", "uname", "nproc", "sleep", "seq", "tr", "which", "type",
)  # fmt: skip

_SUMS = "-bt --binary --text --tag"
_PLAIN: dict[str, tuple[Access, str]] = {
    **dict.fromkeys(("cat", "head", "tail", "nl", "tac", "rev", "cmp", "comm", "od", "fold"), ("read", "*")),
    **dict.fromkeys(("md5sum", "sha1sum", "sha256sum", "sha512sum", "cksum"), ("read", _SUMS)),
    **dict.fromkeys(("realpath", "readlink", "df"), ("list", "*")),
    "shasum": ("read", "-bt -a="),
    "base64": ("read", "-dD --decode -wb= -i< --input< -o> --output>"),
    "wc": ("read", "-clmwL --bytes --chars --lines --words --max-line-length"),
    "cut": ("read", "-snz -bcdf= --delimiter= --fields= --characters= --bytes= --complement"),
    "paste": ("read", "-s -d="),
    "column": ("read", "-tx -sc="),
    "sort": ("read", "-bdfghiMnrRsuVzc -kt= -o> --output> --reverse --unique --numeric-sort --key="),
    "file": ("read", "-biLhk --brief --mime --mime-type --mime-encoding"),
    "stat": ("list", "-Lt -cf= --format= --printf="),
    "ls": ("list", "-aAbBcCdfFgGhHiklmnNopqQrRsStuUvxX@ -I= --all --almost-all --color --human-readable"
           " --group-directories-first --sort --time-style --full-time --reverse --recursive --classify"),
    "du": ("list", "-abchkmsx -d= --max-depth= --exclude= --summarize --human-readable --apparent-size"),
    "tree": ("list", "-adfFhiCnpsDtr -LIP= --dirsfirst --gitignore --noreport --prune --charset="),
}  # fmt: skip
_GREP = (
    "-EFGPivwxcLloqsbHhnTZzaIrRU -ABCme= -f< --regexp= --file< --include= --exclude= --exclude-dir= --color"
    " --colour --recursive --dereference-recursive --line-number --ignore-case --invert-match --word-regexp"
    " --count --files-with-matches --files-without-match --only-matching --quiet --no-messages --no-filename"
    " --with-filename --extended-regexp --fixed-strings --perl-regexp --max-count= --after-context="
    " --before-context= --context= --binary-files= --line-buffered --null --text"
)
_RG = (
    "-FPSUivwxclnNoqsHIaLpu.0b -ABCMmdjretTg= -f< --regexp= --file< --glob= --iglob= --type= --type-not="
    " --files --hidden --follow --no-ignore --no-ignore-vcs --unrestricted --color= --line-number --column"
    " --no-line-number --ignore-case --smart-case --case-sensitive --invert-match --word-regexp --count"
    " --count-matches --files-with-matches --files-without-match --only-matching --quiet --no-messages"
    " --heading --no-heading --no-filename --with-filename --fixed-strings --pcre2 --multiline --json"
    " --vimgrep --multiline-dotall --max-count= --max-depth= --max-columns= --max-filesize= --after-context="
    " --trim --before-context= --context= --replace= --sort= --sortr= --stats --text --null --pretty"
    " --no-config --type-list --version"
)
_SED = "-nErsuziI -e= -f< --expression= --quiet --regexp-extended --in-place"
_DIFF = "-abBciNpqrsuwy -UCWx= --brief --recursive --unified --color --exclude="
_STOP_AT_A_FILE = {
    **{program: description for program, (_how, description) in _PLAIN.items() if program != "tree"},
    **dict.fromkeys(("grep", "egrep", "fgrep"), _GREP),
    "sed": _SED,
    "diff": _DIFF,
}
"""The options of the programs whose BSD kin may take all that follows the first file for more files."""
_BSD_SWITCHES = {"ls": "-I", **dict.fromkeys(("grep", "egrep", "fgrep"), "--context")}
"""Options that take the next word as their value in GNU's program, but not in BSD's."""
_FIND_SWITCHES = "! ( ) , -a -and -o -or -not -print -print0 -prune -quit -ls -empty -depth -xdev -executable"
_FIND_TESTS = (
    "-name -iname -path -ipath -wholename -regex -iregex -regextype -type -maxdepth -mindepth -size -perm"
    " -user -group -mtime -mmin -ctime -cmin -atime -amin -newermt -links -lname -printf"
)


def reading(program: str, words: list[str]) -> Use | None:
    """What a reading program does with its arguments. None for any other program."""
    if not is_reader(program):
        return None
    use = _use_of(program, words)
    if program not in _STOP_AT_A_FILE or (in_bsd := _as_bsd_reads(program, words)) == words:
        return use
    other = _use_of(program, in_bsd)
    # `--exclude=.env` only looks like the name of a secret.
    more = [(how, word) for how, word in other.paths if not (word.startswith("--") and "=" in word)]
    return use._replace(
        paths=list(dict.fromkeys([*use.paths, *more])),
        park_reason=use.park_reason or other.park_reason,
        open_ended=use.open_ended or other.open_ended,
    )


def _as_bsd_reads(program: str, words: list[str]) -> list[str]:
    """The words with which GNU's program would do what BSD's does with these."""
    switch = _BSD_SWITCHES.get(program)
    words = [word for word in words if word != switch]
    if program == "ls":
        words = [word.removesuffix("I") if word[:1] == "-" else word for word in words]
    at = Arguments(words, _STOP_AT_A_FILE[program]).first_operand
    return [*words[:at], "--", *words[at:]] if any(word.startswith("-") for word in words[at:]) else words


def _use_of(program: str, words: list[str]) -> Use:
    if program in _SPECIAL:
        return _SPECIAL[program](program, words)
    if program in _NO_FILES:
        return Use()
    how, description = _PLAIN[program]
    arguments = Arguments(words, description)
    if how == "list" and not arguments.operands:
        return _use(program, arguments, [("list", ".")])
    return _use(program, arguments, each_as(how, arguments.operands))


def is_reader(program: str) -> bool:
    return program in _SPECIAL or program in _NO_FILES or program in _PLAIN


def not_read_only(*words: str) -> str:
    return unproven(excerpt(unmarked(" ".join(words))))


def _use(
    program: str, arguments: Arguments, paths: list[tuple[Access, str]], file_filter: FileFilter = EVERYTHING
) -> Use:
    paths = [(how, word) for how, word in (*arguments.files, *paths) if word != "-"]
    paths += each_as("read", arguments.strange_values)
    park_reason = arguments.strange and not_read_only(program, arguments.strange)
    for how, word in paths:
        park_reason = say("it writes to {path}", path=unmarked(word)) if how == "write" else park_reason
    return Use(paths, park_reason, file_filter)


def _searched(arguments: Arguments) -> list[str]:
    """The operands but for the pattern, which is the first unless an option gives it."""
    return arguments.operands[not arguments.has("-e", "--regexp", "-f", "--file", "--files") :]


def _grep(program: str, words: list[str]) -> Use:
    arguments = Arguments(words, _GREP)
    links = arguments.has("-R", "--dereference-recursive", "-S")
    if not (links or arguments.abbreviates("-r", "--recursive", "-d", "--directories")):
        return _use(program, arguments, each_as("read", _searched(arguments)))
    only, skipped = arguments.values("--include"), arguments.values("--exclude")
    if only and skipped:
        # Which of the two wins, and what becomes of other files, depends on their order.
        only = skipped = []
    skipped += [folder + "/" for folder in arguments.values("--exclude-dir")]
    file_filter = FileFilter(links=links, only=tuple(only), skipped=tuple(skipped))
    return _use(program, arguments, each_as("search", _searched(arguments) or ["."]), file_filter)


def _rg(program: str, words: list[str]) -> Use:
    arguments = Arguments(words, _RG)
    loosened = len(arguments.values("-u", "--unrestricted"))
    globs = arguments.values("-g", "--glob", "--iglob")
    only = [glob for glob in globs if not glob.startswith("!")]
    # A file of a chosen type is read even if it is hidden, and `.env` counts as a shell script.
    typed = not {"sh", "all"}.isdisjoint(arguments.values("-t", "--type"))
    file_filter = FileFilter(
        hidden=arguments.has("--hidden", "-.") or loosened > 1 or typed,
        ignored=arguments.has("--no-ignore", "--no-ignore-vcs") or loosened > 0,
        links=arguments.has("-L", "--follow"),
        only=tuple(only),
        skipped=tuple(glob[1:] + end for glob in globs if not only and "[" not in glob for end in ("", "/")),
    )
    how: Access = "list" if arguments.has("--files") and not file_filter.links else "search"
    return _use(program, arguments, each_as(how, _searched(arguments) or ["."]), file_filter)


def _find(program: str, words: list[str]) -> Use:
    start = next((n for n, word in enumerate(words) if word not in ("-H", "-L", "-P", "-E")), len(words))
    count = next((n for n, word in enumerate(words[start:]) if word[:1] in "-!("), len(words))
    roots, rest = words[start : start + count] or ["."], words[start + count :][::-1]
    paths: list[tuple[Access, str]] = []
    runs, strange, narrowed = [], words[:start], False
    while rest:
        word = rest.pop()
        if word in _FIND_TESTS.split() or word == "-newer":
            value, narrowed = rest.pop() if rest else "", narrowed or "name" in word or "path" in word
            if word == "-newer":
                paths.append(("list", value))
        elif word in ("-exec", "-execdir", "-ok", "-okdir"):
            command: list[str] = []
            while rest and (word := rest.pop()) != ";" and (word != "+" or command[-1:] != ["{}"]):
                command.append(word)
            runs.append([each.replace("{}", f"{root}/…{OUTPUT}") for root in roots[:1] for each in command])
            strange.append("-exec")
        elif word not in _FIND_SWITCHES.split():
            strange.append(word)
            paths += [("write", rest.pop())] if word.startswith(("-fprint", "-fls")) and rest else []
    how: Access = "list" if not {"-delete", "-exec"} & set(strange) else "name"
    how = "remove" if "-delete" in strange and not narrowed else how
    return Use(
        [*each_as(how, roots), *paths], not_read_only(program, strange[0]) if strange else None, runs=runs
    )


def _sed(program: str, words: list[str]) -> Use:
    # `-i.bak` has a suffix, and on macOS `-i ''` has it as a word of its own.
    words = [re.sub(r"^(-[nErsuz]*[iI]).+", r"\1", word) if word[:1] == "-" else word for word in words]
    words = [
        word for before, word in zip(["", *words], words, strict=False) if word or before not in ("-i", "-I")
    ]
    arguments = Arguments(words, _SED)
    given = arguments.values("-e", "--expression")
    scripts = given or arguments.operands[:1]
    files = arguments.operands[not (given or arguments.has("-f")) :]
    address = r"(?:\d+|\$|/(?:[^/\\\n[]|\\.|\[\^?[^]/\\\n[]+\])*/)"
    # A delimiter inside brackets is read differently by GNU and BSD.
    pattern = r"(?:(?!\1)[^\\\n[]|\\.|\[\^?(?:(?!\1)[^]\n[\\]|\[:[a-z]+:\])++\])*+"
    change = rf"s([/|#,@]){pattern}\1(?:(?!\1)[^\\\n]|\\.)*+\1[gIp\d]*"
    step = rf" *(?:{address}(?:,(?:{address}|\+\d+))? *!?)?(?:[pdq=]|{change}) *(?:;|\Z)"
    plain = all(re.fullmatch(f"(?:{step})++", script) for script in scripts) and not arguments.has("-f")
    use = _use(
        program,
        arguments,
        each_as("write" if arguments.abbreviates("-i", "-I", "--in-place") else "read", files),
    )
    if plain and not arguments.strange:
        return use
    return use._replace(
        park_reason=use.park_reason or say("this {program} script may write or run things", program=program),
        open_ended=True,
    )


def _awk(program: str, words: list[str]) -> Use:
    arguments = Arguments(words, "-Fv= -f< -i=", until_operand=True)
    script, files = "".join(arguments.operands[:1]), arguments.operands[not arguments.has("-f") :]
    use = _use(program, arguments, each_as("write" if arguments.has("-i") else "read", files))
    # Only `print` redirects, so a `>` before the first one compares.
    risky = re.search(r"system|getline|ARG|ENVIRON|SYMTAB|\\\n|@|(?<!\|)\|(?!\|)", script)
    if (
        risky
        or ">" in script.partition("print")[2]
        or arguments.has("-f", "-i")
        or any(word.startswith("-") for word in files)
    ):
        use = use._replace(park_reason=say("this {program} script may write or run things", program=program))
    return use._replace(open_ended=True)


def _jq(program: str, words: list[str]) -> Use:
    rest = list(words)
    while named := next((n + 1 for n, word in enumerate(rest) if word in ("--arg", "--argjson")), 0):
        del rest[named - 1 : named + 2]
    arguments = Arguments(
        rest,
        "-rcsenjSMCRa --raw-output --compact-output --slurp --exit-status --null-input --sort-keys --tab"
        " --raw-input --indent=",
    )
    use = _use(program, arguments, each_as("read", arguments.operands[not arguments.strange :]))
    if re.search(r"(?<![.\w])(?:env|ENV|import|include|modulemeta)\b", "".join(arguments.operands[:1])):
        return use._replace(park_reason=say("this jq filter may read the environment or other files"))
    return use


def _diff(program: str, words: list[str]) -> Use:
    arguments = Arguments(words, _DIFF)
    # It compares the files of two folders even without `-r`.
    return _use(program, arguments, each_as("search", arguments.operands), FileFilter(links=True))


def _uniq(program: str, words: list[str]) -> Use:
    arguments = Arguments(words, "-cdiu -fsw= --count --repeated --unique", until_operand=True)
    paths = [*each_as("read", arguments.operands[:1]), *each_as("write", arguments.operands[1:])]
    return _use(program, arguments, paths)


def _date(program: str, words: list[str]) -> Use:
    arguments = Arguments([word for word in words if word[:2] != "-I"], "-uR -d= --utc --date= --iso-8601")
    sets_clock = any(not word.startswith("+") for word in arguments.operands)
    return (
        Use(each_as("name", arguments.operands), not_read_only(program))
        if sets_clock
        else _use(program, arguments, [])
    )


def _printf(program: str, words: list[str]) -> Use:
    # `-v` and `%n` set a variable, and zsh works out a number's text as arithmetic, which can run a command.
    layout = "".join(words[:1])
    kinds = set(re.findall(r"%[-+#.\d ]*(.?)", layout, re.DOTALL)) - {"s", "b", "%"}
    risky = kinds and not (kinds <= {"d", "i", "f"} and all(word.isdecimal() for word in words[1:]))
    # To zsh, `\u0025` is a `%` like any other.
    hidden = OUTPUT in layout or "\\u" in layout.lower()
    return Use(park_reason=not_read_only(program) if layout.startswith("-") or hidden or risky else None)


def _exit(program: str, words: list[str]) -> Use:
    """Zsh works the status out as arithmetic."""
    return Use(park_reason=None if all(map(str.isdecimal, words)) else not_read_only(program))


def _test(program: str, words: list[str]) -> Use:
    """Only the plain tests: `-v` and, within `[[`, the comparisons of numbers can run a command."""
    words = words[:-1] if program != "test" else words
    words = words[words[:1] == ["!"] :]
    if len(words) == 2 and words[0] in ("-e", "-f", "-d", "-s", "-r", "-w", "-x", "-L", "-h"):
        return Use([("list", words[1])])
    plain = len(words) == 2 and words[0] in ("-n", "-z") or len(words) == 3 and words[1] in ("=", "==", "!=")
    numbers = len(words) == 3 and words[0].isdecimal() and words[2].isdecimal()
    plain = plain or numbers and words[1] in ("-eq", "-ne", "-lt", "-le", "-gt", "-ge")
    return Use(park_reason=None if plain else not_read_only(program, *words[:1]))


def _set(program: str, words: list[str]) -> Use:
    strict = words and all(re.fullmatch(r"[-+][eux]*o?|pipefail|errexit|nounset", word) for word in words)
    return Use(park_reason=None if strict else not_read_only(program), open_ended=True)


_SPECIAL: dict[str, Callable[[str, list[str]], Use]] = {
    **dict.fromkeys(("grep", "egrep", "fgrep"), _grep),
    **dict.fromkeys(("awk", "gawk", "mawk"), _awk),
    **dict.fromkeys(("test", "[", "[["), _test),
    "rg": _rg,
    "find": _find,
    "sed": _sed,
    "jq": _jq,
    "diff": _diff,
    "uniq": _uniq,
    "date": _date,
    "printf": _printf,
    "set": _set,
    "exit": _exit,
}
