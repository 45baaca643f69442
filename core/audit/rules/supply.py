"""A10: dependencies and programs that come from where nobody vouches for them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from sofagent_tui.core.audit.engine import kinds
from sofagent_tui.core.audit.engine.file import File
from sofagent_tui.core.audit.engine.invocations import runs
from sofagent_tui.core.audit.engine.shell import SHELLS, Command
from sofagent_tui.core.audit.rules.inputs import Flag, Flags, RuleInput, flag_action
from sofagent_tui.core.audit.rules.network import URL, belongs, hosts_in, is_nameless, is_outside
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import Severity

_REGISTRIES = (
    "npmjs.org",
    "npmjs.com",
    "yarnpkg.com",
    "jsr.io",
    "pypi.org",
    "python.org",
    "pythonhosted.org",
    "pytorch.org",
    "crates.io",
    "golang.org",
    "rubygems.org",
    "maven.org",
    "apache.org",
    "gradle.org",
    "sonatype.org",
    "spring.io",
    "maven.google.com",
    "packagist.org",
    "nuget.org",
    "pkg.github.com",
    "sheetjs.com",
    "npmmirror.com",
    "taobao.org",
    "cnpmjs.org",
    "aliyun.com",
    "tencent.com",
    "huaweicloud.com",
    "tsinghua.edu.cn",
    "ustc.edu.cn",
    "douban.com",
    "goproxy.cn",
    "ruby-china.com",
    "rsproxy.cn",
)
_TOOLCHAINS = ("sh.rustup.rs", "astral.sh", "bun.sh", "get.pnpm.io", "install.python-poetry.org")
"""Their makers give a piped script as the way to install them, and CI does so on every run."""
_FORGES = ("github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "gitee.com")
_LOCKED_SOURCE = r"""(?:^|[{,])\s*+"?(?:resolved|resolution|tarball)"?:? ?["{h]|^source = |^\s*+remote: """
_SOURCE_LINES = (
    # A file's path; how a line of it that names a source looks; what must stand in or just above that line.
    (r"(?:package|composer|bower)\.json", '"', ""),
    (r"[\w.-]{0,30}(?:requirements|constraints)[\w./-]{0,40}\.(?:txt|in)", r"^\s*+[^#\s]", ""),
    (r"pyproject\.toml|pipfile|setup\.(?:py|cfg)", r"@ ?(?:git\+)?\w+://|\bgit = |index.url|_links", ""),
    (r"pyproject\.toml|pipfile", r"\burl = ", r"source\]|index\]|\{ ?url"),
    (r"cargo\.toml|\.cargo/config(?:\.toml)?", r"\b(?:git|registry|index) ?=", ""),
    (r"gemfile", r"^\s*+(?:source|gem|git)\b", ""),
    (r"\.npmrc|\.yarnrc(?:\.yml)?|pip\.(?:conf|ini)", r"(?i)registry|index-url", ""),
    (r"(?:build|settings)\.gradle(?:\.kts)?", r"\bmaven\b|\burl\b", r"\bmaven ?[{(]"),
    (r"pom\.xml", "<url>", r"(?s)<(?:plugin)?repository>(?!.*</repo)"),
    (r"[\w.-]{0,30}lock(?:\.json|\.yaml)?|npm-shrinkwrap\.json", _LOCKED_SOURCE, ""),
)
_ONLY_TELLS = r"""\b(?:funding|homepage|bugs|docs|documentation)"?\s?[:=][^,}]*+(?:, ?"url": ?")?$"""
_POPULAR = {
    "npm": "lodash express react react-dom axios webpack typescript eslint commander moment cross-env dotenv "
    "jquery mongoose nodemon prettier electron nodemailer puppeteer chalk request",
    "pypi": "requests urllib3 numpy pandas django flask setuptools matplotlib tensorflow beautifulsoup4 "
    "python-dateutil colorama cryptography selenium pillow scikit-learn sqlalchemy",
}
# Real packages that are one slip away from a popular one.
_NAMESAKES = {"requests", "request", "tslint", "xpress", "flash", "reactn", "preact", "mongose", "urllib"}
_INSTALL_SCRIPT = r'"(?:preinstall|install|postinstall|prepare)"\s*+:\s*+"'
_FETCHES_CODE = (
    r"\b(?:curl|wget|nc|certutil|iwr|powershell)\s|\beval\b|\bbase64\b|/dev/tcp/|https?\.get|child_process"
)
_INSTALLERS = ("pip", "pip3", "npm", "yarn", "pnpm", "uv", "gem", "python", "python3")


def risky_sources(given: RuleInput) -> Flags:
    for file in given.kept:
        yield from _declared_sources(file)
        yield from _misspelt_names(file)
        if file.name == "package.json":
            for number, line in zip(file.added.numbers, file.added.lines, strict=True):
                if (script := re.search(_INSTALL_SCRIPT, line)) and _fetches_code(line[script.end() :]):
                    yield flag_action(file, number, say("an install script fetches or decodes code"))
        for run in runs(file, ("curl", "wget", "base64", "xxd", "pip", "registry", "npm i", "yarn add")):
            for level, message in _downloads(run.command, _TOOLCHAINS if kinds.is_ci(file.path) else ()):
                flag = flag_action(file, run.line, message, run.live and level == "fail")
                if run.live or level == "fail":
                    yield flag


def _fetches_code(rest: str) -> bool:
    script = re.match(r'(?:[^"\\]|\\.)*+', rest)
    return bool(script and not script[0].startswith("echo ") and re.search(_FETCHES_CODE, script[0]))


def _declared_sources(file: File) -> Flags:
    path = file.path.lower()[-120:]
    shapes = [shape for name, *shape in _SOURCE_LINES if re.search(f"(?:^|/)(?:{name})$", path)]
    for index in file.added.holding(["://", '"github:']) if shapes else ():
        number, line = file.added.numbers[index], file.added.lines[index].partition(" #")[0]
        # Other spellings of an encrypted source.
        line = line.replace("ssh://", "https://").replace('"github:', '"https://github.com/')
        above = "\n".join(text[:200] for text in file.whole.lines[max(0, number - 6) : number]).lower()
        if line.lstrip()[:1] in "#;/" or not any(
            re.search(a, line) and re.search(b, above) for a, b in shapes
        ):
            continue
        for url in re.finditer(URL, line):
            if re.search(_ONLY_TELLS, line[max(0, url.start() - 60) : url.start()]):
                continue
            manifest = file.name.endswith(".json") and not kinds.is_lock(path)
            if manifest and not _is_dependency(file, number, url.start()):
                continue
            if judged := _judge_source(url[0], url["host"].lower(), kinds.is_lock(path)):
                yield Flag("warn" if kinds.is_test(file.path) else judged[0], judged[1], file.path, number)


def _is_dependency(file: File, number: int, column: int) -> bool:
    """Whether the JSON object that is open at this place lists dependencies."""
    text, at = file.whole.text, file.whole.extent(range(number - 1, number))[0] + column
    opened = text.rfind("{", max(0, at - 20_000), at)
    heading = text[max(0, opened - 40) : max(0, opened)]
    listed = re.search(r'(?:ependencies|resolutions|overrides|require(?:-dev)?)"\s*:\s*$', heading)
    return bool(listed) and text.find("}", opened, at) < 0


def _judge_source(url: str, host: str, pinned: bool = False) -> tuple[Severity, str] | None:
    if not is_outside(host):
        return None
    known = belongs(host, _REGISTRIES)
    if url.startswith(("http:", "git:", "ftp:")):
        level: Severity = "warn" if known or belongs(host, _FORGES) else "fail"
        return level, say("a dependency comes from {host} without encryption", host=host)
    if known or (pinned and belongs(host, _FORGES) and not is_nameless(host)):
        return None
    archive = re.search(r"\.(?:tgz|tar\.gz|whl|zip|gem|egg|jar)\b", url) and not belongs(host, _FORGES)
    loose = is_nameless(host) or host.endswith("githubusercontent.com") or (archive and not pinned)
    return "fail" if loose else "warn", say("a dependency comes from {host}, not from a registry", host=host)


def _misspelt_names(file: File) -> Flags:
    if file.name == "package.json":
        popular, shape = _POPULAR["npm"], r'"([\w.-]{4,30})"\s*+:\s*+"(?:[\d^~*>]|latest)'
    elif "requirements" in file.name or file.name in ("pyproject.toml", "pipfile"):
        popular, shape = _POPULAR["pypi"], r"""(?m)(?:^|["'])([\w.-]{4,30})(?: ?[=<>~]=| = ["']|$)"""
    else:
        return
    for match in re.finditer(shape, file.added.lower):
        name = match[1].replace("_", "-")
        for meant in popular.split() if name not in _NAMESAKES else ():
            if level := _slip(name, meant):
                message = say("'{name}' looks like a misspelling of '{meant}'", name=name, meant=meant)
                yield flag_action(file, file.added.line_at(match.start(1)), message, level == "fail")


def _slip(name: str, meant: str) -> Severity | None:
    """How suspect a name is that resembles a known package's.

    `fail` for the slips of a typist. Other names one letter apart are often real, so they only warn.
    """
    if name == meant or abs(len(name) - len(meant)) > 1:
        return None
    places = range(len(meant))
    swapped = (meant[:at] + meant[at + 1 : at + 2] + meant[at] + meant[at + 2 :] for at in places)
    doubled = (meant[: at + 1] + meant[at:] for at in places)
    dropped = (meant[:at] + meant[at + 1 :] for at in places[1:-1] if len(meant) > 5)
    if name in (*swapped, *doubled, *dropped) or name.translate(str.maketrans("01", "ol")) == meant:
        return "fail"
    near = any(re.fullmatch(f"{meant[:at]}.{meant[at]}?{meant[at + 1 :]}", name) for at in places[1:])
    return "warn" if near and len(meant) > 5 else None


def _downloads(command: Command, expected: Sequence[str]) -> Iterator[tuple[str, str]]:
    if command.name in _INSTALLERS and {"install", "i", "add", "config"}.intersection(command.args):
        whole = " ".join(command.args)
        for url in re.finditer(URL, whole) if "proxy" not in whole else ():
            if judged := _judge_source(url[0], url["host"].lower()):
                yield judged
    elif command.name in (*SHELLS, "python", "python3", "perl", "node", "eval", "source"):
        inline = [arg for arg in command.args if re.match(r"(?:[$<]\(|`) ?(?:curl|wget) ", arg)]
        reads_script = not command.operands or command.operands[0] == "-" or "-s" in command.args
        piped = [" ".join(c.args) for c in command.upstream() if c.name in ("curl", "wget") and reads_script]
        if reads_script and any(source.name in ("base64", "xxd") for source in command.upstream()):
            yield "fail", say("runs a script that is hidden by an encoding")
        for fetch in *inline, *piped:
            for host in hosts_in(fetch)[:1]:
                unsafe = is_nameless(host) or f"http://{host}" in fetch
                if unsafe or host not in expected:
                    yield "fail" if unsafe else "warn", say("runs a script straight from {host}", host=host)
