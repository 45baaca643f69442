"""What a file is for, as far as its path tells."""

from __future__ import annotations

import re

_LANGUAGES = {
    "shell": "sh bash zsh ksh fish bats command mk bat cmd ps1 psm1 service timer desktop cron spec",
    "script": "py pyw rb pl pm r ex exs jl nim cr tcl coffee",
    "braces": "js jsx mjs cjs ts tsx mts cts vue svelte go rs java kt kts scala groovy gradle c h cc cpp cxx "
    "hpp m mm cs swift dart php zig lua html htm",
    "settings": "yml yaml toml ini cfg conf properties env tf tfvars hcl nix",
    "prose": "md mdx markdown rst txt adoc asciidoc org tex pod rdoc man 1 3 5 7 8 po pot patch diff",
    "data": "json jsonl json5 jsonc ipynb xml plist svg csv tsv css scss less sql lock sum map snap log",
}
_BY_SUFFIX = {suffix: language for language, suffixes in _LANGUAGES.items() for suffix in suffixes.split()}
_PROSE_NAMES = (
    "readme",
    "license",
    "licence",
    "copying",
    "changelog",
    "changes",
    "news",
    "authors",
    "notice",
)
_TEST = re.compile(
    r"(?:^|/)(?:tests?|__tests__|specs?|testdata|test[_-]\w{1,20}|testing|fixtures?|__fixtures__|(?:__)?mocks?"
    r"(?:__)?|e2e|cypress|playwright|__snapshots__)/|(?:^|/)(?:test_|conftest\.)|[._-](?:test|spec)s?\.\w+$"
    r"|(?-i:[a-z]Tests?)\.\w+$",
    re.IGNORECASE,
)
_EXAMPLE = re.compile(
    r"(?:^|[/._-])(?:examples?|samples?|demos?|templates?|tpl|dist|docs?)(?:$|[/._-])", re.I
)
_BORROWED = re.compile(
    r"(?:^|/)(?:vendor|node_modules|third[_-]?party|dist|\.yarn)/|\.min\.\w+$|\.map$|\.pb\.go$"
)
_LOCKS = ("package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "go.sum", "bun.lockb")
_CI = re.compile(r"(?:^|/)\.(?:github|circleci|gitlab-ci|travis|buildkite)[/.]|(?:appveyor|pipelines)\.yml$")
_BUILD = re.compile(
    r"package\.json|tsconfig[\w.-]*\.json|(?:vite|webpack|rollup|babel|esbuild|next|nuxt|rspack)\.config\.\w+"
    r"|(?:gnu)?makefile(?:\.am)?|cmakelists\.txt|meson\.build|configure\.ac|build\.bazel|justfile"
    r"|dockerfile[\w.-]*|(?:docker-)?compose[\w.-]*\.ya?ml|pyproject\.toml|setup\.(?:py|cfg)|pipfile"
    r"|requirements[\w.-]*\.txt|cargo\.toml|go\.mod|pom\.xml|(?:build|settings)\.gradle(?:\.kts)?|gemfile"
    r"|composer\.json|[\w.-]+\.csproj"
)


def name_of(path: str) -> str:
    return path.rpartition("/")[2].lower()


def suffix_of(path: str) -> str:
    _stem, dot, suffix = name_of(path).rpartition(".")
    return suffix if dot else ""


def language(path: str, first_line: str = "") -> str:
    """A key of `_LANGUAGES`. A file of no known kind may be run by a shell, so it counts as `shell`."""
    if first_line.startswith("#!"):
        if "node" in first_line or "php" in first_line or "deno" in first_line:
            return "braces"
        return "script" if re.search("python|ruby|perl", first_line) else "shell"
    if name_of(path).endswith("ignore") or path.rpartition("/")[2] in ("NOTES", "TODO", "FAQ", "HISTORY"):
        return "prose"
    return _BY_SUFFIX.get(suffix_of(path)) or ("prose" if name_of(path).startswith(_PROSE_NAMES) else "shell")


def is_text(path: str) -> bool:
    return suffix_of(path) in _BY_SUFFIX


def is_source(path: str) -> bool:
    """Program code that is the project's own, and no test."""
    coded = _BY_SUFFIX.get(suffix_of(path)) in ("script", "braces") and suffix_of(path) not in ("html", "htm")
    return coded and not (is_test(path) or is_borrowed(path) or is_build(path))


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def is_example(path: str) -> bool:
    return bool(_EXAMPLE.search(path))


def is_lock(path: str) -> bool:
    return suffix_of(path) == "lock" or name_of(path) in _LOCKS


def is_borrowed(path: str) -> bool:
    """Generated, or copied in from another project."""
    return is_lock(path) or bool(_BORROWED.search(path))


def is_build(path: str) -> bool:
    return bool(_BUILD.fullmatch(name_of(path)))


def is_ci(path: str) -> bool:
    return bool(_CI.search(path))


def is_dockerfile(path: str) -> bool:
    return "dockerfile" in name_of(path) or "containerfile" in name_of(path)
