"""The tools of smaller stacks: data, devices, contracts, sites, policy checkers and further languages.

Only the subcommands that stay on this machine are ordinary. Any other is `unknown`, or is named here.
"""

from sofagent_tui.core.policy.meanings import packaging as rows
from sofagent_tui.core.policy.meanings.meaning import Programs, Subcommands

PROGRAMS: Programs = {
    """
    clj-kondo prove solc jsonnet jsonnetfmt grype syft osv-scanner editorconfig-checker git-cliff towncrier
    zola elm-format elm-test
    """: "run",
    "lychee": "fetch",
    "trivy": Subcommands({"fs|filesystem|config|image|sbom|version": "run"}),
    "conftest opa cue": Subcommands({"push": rows.UPLOAD, "test|check|vet|fmt|eval|verify|parse": "run"}),
    "ko": Subcommands({"-L|--local": "machine", "build|resolve|apply|create|run": rows.UPLOAD}),
    "promtool": Subcommands({"check|test": "run"}),
    "cz": Subcommands({"check|changelog|version": "run"}),
    "quarto": Subcommands({"publish": rows.UPLOAD, "render|preview|check": "run"}),
    "dbt": Subcommands({"parse|compile|ls|list|deps|debug|clean": "run"}),
    "dvc": Subcommands({"push": rows.UPLOAD, "status|diff|dag": "read", "add|repro": "run"}),
    "adb": Subcommands({"devices|version": "read", "logcat -c|--clear": "machine", "logcat": "read"}, "-s="),
    "forge": Subcommands({"--broadcast": rows.UPLOAD, "build|test|fmt|coverage|snapshot|clean": "run"}),
    # Anchor's `test` deploys to whichever cluster its settings name.
    "anchor": Subcommands({"deploy|upgrade": rows.UPLOAD, "build|clean": "run"}),
    "nim": Subcommands({"c|compile|cpp|js|r|check|doc": "run"}),
    "crystal": Subcommands({"build|run|spec|tool|docs": "run"}),
    "elm": Subcommands({"publish": rows.PUBLISH, "install": rows.adds(), "make": "run"}),
    "scala-cli": Subcommands({"publish": rows.PUBLISH, "compile|test|run|fmt": "run"}),
}
