"""The tools of Rust, Go, C and C++, Swift and Xcode, and of other compiled languages."""

from sofagent_tui.core.policy.meanings import packaging as rows
from sofagent_tui.core.policy.meanings.meaning import Invocation, Meaning, Programs, Run, Subcommands, resolve
from sofagent_tui.core.policy.meanings.naming import by_name
from sofagent_tui.core.policy.meanings.packaging import RUN, after, gravest, operands
from sofagent_tui.core.policy.options import Arguments

_COMPILERS = "rustc rustdoc cc c++ gcc g++ clang clang++ gfortran nvcc emcc ld as nasm swiftc ghc ocamlopt"
_GO_TOOLS = ("nm", "objdump", "link", "pack", "trace", "compile", "cover", "pprof")
_CARGO_OPTIONS = (
    "-pFZCj= --package= --features= --manifest-path= --config= --color= --target= --version= --git= --branch="
    " --rev= --tag= --path= --root= --registry= --rename= --bin="
)


def _cargo_watch(invocation: Invocation) -> Meaning:
    """It runs cargo's subcommands after `-x`, shell lines after `-s`, and the command after `--`."""
    arguments = Arguments(invocation.words, "* -xs= --exec= --shell=")
    lines = [f"cargo {each}" for each in arguments.values("-x", "--exec")] + arguments.values("-s", "--shell")
    watched = RUN._replace(runs=tuple(Run(line, invocation.folder, True) for line in lines))
    return gravest([watched, rows.runs(after(invocation.words, "--"), invocation.folder)])


_CARGO = Subcommands(
    {
        "publish|add|update|upgrade -n|--dry-run": "run",
        "publish": rows.PUBLISH,
        "release -x|--execute": rows.PUBLISH,
        "yank": rows.UNPUBLISH,
        "owner -l|--list": "fetch",
        "owner": rows.REGISTRY,
        "login|logout": rows.LOGIN,
        "install --list": "read",
        "install|binstall|install-update": rows.adds(1, _CARGO_OPTIONS, everywhere=True),
        "uninstall": rows.UNINSTALL,
        "add": rows.adds(1, _CARGO_OPTIONS),
        "update -w|--workspace": "run",
        "update|upgrade": rows.UPGRADE,
        "generate": rows.TEMPLATE,
        "search|info|outdated|audit": "fetch",
        "xtask|make *": lambda invocation: by_name(operands(invocation, _CARGO_OPTIONS)[1]),
        "sqlx|tauri|lambda|shuttle": lambda invocation: rows.runs(invocation.words, invocation.folder),
        "run|r": lambda invocation: rows.own_program(
            "".join(after(invocation.words, "--bin")[:1]) or "cargo", invocation.folder
        ),
        "watch": _cargo_watch,
        "hack publish": rows.PUBLISH,
        "build|b|check|c|test|t|bench|doc|d|clippy|fmt|fix|clean"
        "|fetch|vendor|package|new|init|remove|rm"
        "|rustc|rustdoc|generate-lockfile|nextest|llvm-cov|tarpaulin|insta"
        "|miri|expand|deny|machete|udeps|shear"
        "|hack|fuzz|mutants|semver-checks|msrv|bloat|flamegraph|sort|zigbuild|release|set-version|xtask"
        "|make|criterion|public-api|ndk|leptos": "run",
        "tree|metadata|version|help|pkgid|locate-project|verify-project|report|.": "read",
    },
    _CARGO_OPTIONS,
)


def _cargo(invocation: Invocation) -> Meaning:
    """A first word such as `+nightly` only chooses the toolchain."""
    words = invocation.words
    return resolve(_CARGO, invocation._replace(words=words[1:] if "".join(words[:1])[:1] == "+" else words))


def _go_run(invocation: Invocation) -> Meaning:
    """A package with a version is downloaded. Any other is the project's, or is in its `go.mod`."""
    target = next((word for word in after(invocation.words, "run") if "." in word and word[0] != "-"), "")
    if "@" in target:
        known = target.startswith(
            ("golang.org/x/", "honnef.co/go/tools/", "github.com/golangci/", "mvdan.cc/")
        )
        return rows.fetches_and_runs([] if known else [target])
    return rows.own_program(target.removesuffix("/main.go").removesuffix(".go") or ".", invocation.folder)


def _go_tool(invocation: Invocation) -> Meaning:
    """One of Go's own tools, or one that `go.mod` names, perhaps by the path of its package."""
    words = after(invocation.words, "tool")
    if not words or words[0][:1] == "-" or words[0] in _GO_TOOLS:
        return RUN
    return rows.runs([words[0].rpartition("/")[2], *words[1:]], invocation.folder)


def _go_get(invocation: Invocation) -> Meaning:
    packages = [word for word in operands(invocation)[1:] if not word.startswith(".")]
    return rows.installs(packages) if packages else rows.UPGRADE if "-u" in invocation.words else RUN


def _targets(invocation: Invocation) -> Meaning:
    """Ninja and `cmake --build`, whose targets are mostly files, apart from a few such as `install`."""
    return rows.GLOBAL if {"install", "uninstall", "install/strip"} & set(invocation.words) else RUN


def _cmake(invocation: Invocation) -> Meaning:
    if invocation.words[:1] != ["-E"]:
        return rows.GLOBAL if "--install" in invocation.words else _targets(invocation)
    # Its portable commands, such as `rm` and `env`, do what the system's do.
    return rows.runs(invocation.words[1:], invocation.folder)


def _xcodebuild(invocation: Invocation) -> Meaning:
    graver = {
        "-allowProvisioningUpdates": rows.REGISTRY,
        "-exportNotarizedApp": rows.UPLOAD,
        **dict.fromkeys(("-downloadPlatform", "-downloadAllPlatforms", "-runFirstLaunch"), rows.GLOBAL),
        "-license": rows.SETTINGS,
    }
    return gravest([RUN, *(graver[word] for word in invocation.words if word in graver)])


def _xcrun(invocation: Invocation) -> Meaning:
    words = invocation.words[2:] if invocation.words[:1] in (["--sdk"], ["-sdk"]) else invocation.words
    return RUN if "".join(words[:1]).startswith("-") else rows.runs(words, invocation.folder)


PROGRAMS: Programs = {
    "cargo cross": _cargo,
    _COMPILERS: rows.builds("-o"),
    """
    rustfmt cargo-clippy cargo-nextest rust-analyzer wasm-bindgen wasm-opt wasmtime cbindgen bindgen trunk
    mdbook gofmt goimports gofumpt golines golangci-lint staticcheck govulncheck gosec revive errcheck
    deadcode gopls gotestsum ginkgo mockgen mockery stringer wire sqlc templ swag air dlv benchstat
    protoc ctest cpack clang-format clang-tidy clangd cppcheck cpplint scan-build gcov gcovr lcov genhtml
    llvm-cov llvm-profdata autoconf automake autoreconf libtool pkg-config ccache sccache bison flex doxygen
    ranlib swiftlint swiftformat swift-format xcodegen xcbeautify xcpretty xcresulttool xctest xccov
    shellcheck shfmt bats actionlint typos taplo stylua luacheck busted selene vale gitleaks
    ast-grep hlint ormolu ocamlformat typst tectonic latexmk pdflatex xelatex lualatex bibtex biber
    """: "run",
    "hugo": Subcommands({"deploy --dryRun": "run", "deploy": rows.UPLOAD, "": "run"}),
    "wasm-pack": Subcommands({"publish": rows.PUBLISH, "login": rows.LOGIN, "": "run"}),
    "go": Subcommands(
        {
            "run": _go_run,
            "get": _go_get,
            "install": rows.adds(everywhere=True),
            "env -w|-u": rows.SETTINGS,
            "telemetry *": rows.SETTINGS,
            "clean": lambda invocation: rows.CACHE if "-modcache" in invocation.words else RUN,
            "build|test": rows.builds("-o"),
            "tool": _go_tool,
            "vet|fmt|fix|generate|mod|work|list": "run",
            "version|env|doc|help": "read",
        },
        "-C=",
    ),
    "goreleaser": Subcommands({"--snapshot": "run", "check|build|healthcheck|init": "run", "": rows.PUBLISH}),
    "buf": Subcommands({"push": rows.PUBLISH, "registry": rows.REGISTRY, "curl": "unknown", "": "run"}),
    "semgrep": Subcommands({"login|logout": rows.LOGIN, "ci|publish": rows.UPLOAD, "": "run"}),
    "cmake": _cmake,
    "ninja meson scons xmake": _targets,
    "bazel bazelisk buck2": Subcommands(
        {
            "run *": lambda invocation: by_name(operands(invocation)[1].rpartition(":")[2]),
            "build|test|coverage|query|cquery|aquery|info|clean|fetch|mod|version|shutdown|targets": "run",
        }
    ),
    "conan vcpkg": Subcommands(
        {
            "upload": rows.PUBLISH,
            "install --requires": rows.INSTALL,
            "install": lambda invocation: (
                rows.installs(new)
                if (new := [word for word in operands(invocation)[1:2] if word[:1] != "."])
                else RUN
            ),
            "remove|integrate": rows.UNINSTALL,
            "search": "fetch",
            "build|create|list|graph|inspect|version": "run",
        }
    ),
    "swift": Subcommands(
        {
            "package update": rows.UPGRADE,
            "package add-dependency": rows.INSTALL,
            "package purge-cache": rows.CACHE,
            "package-registry publish": rows.PUBLISH,
            "package-registry": rows.LOGIN,
            "sdk install|remove": rows.GLOBAL,
            "": "run",
        },
        "--package-path=",
    ),
    "xcodebuild": _xcodebuild,
    "xcrun": _xcrun,
    "simctl": Subcommands({"erase|delete": rows.UNINSTALL, "": "run"}),
    "notarytool altool": Subcommands({"history|info|log": "fetch", "": rows.UPLOAD}),
    "pod carthage tuist": Subcommands(
        {
            "trunk delete": rows.UNPUBLISH,
            "trunk": rows.PUBLISH,
            "repo push": rows.PUBLISH,
            "update": rows.UPGRADE,
            "cache clean": rows.CACHE,
            "search|outdated|repo": "fetch",
            "install|bootstrap|build|generate|test|init|lib|spec|deintegrate|clean|env": "run",
        }
    ),
    "fastlane": Subcommands({"test|tests|scan|lint|build|gym|lanes|snapshot": "run", "": rows.UPLOAD}),
    "zig": Subcommands({"fetch": rows.INSTALL, "": "run"}),
    "cabal stack dune nimble": Subcommands(
        {
            "upload|publish": rows.PUBLISH,
            "install|upgrade": rows.GLOBAL,
            "exec": rows.runs_after("exec"),
            "": "run",
        }
    ),
}
