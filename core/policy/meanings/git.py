"""Git. The commands that only read are found earlier, by `shell/git.py`."""

from sofagent_tui.core.policy.meanings.meaning import Programs, Subcommands

PROGRAMS: Programs = {
    "git": Subcommands(
        {
            "push -f|-d|--force|--force-with-lease|--delete|--mirror|--prune": "destroy",
            "push": "publish",
            "fetch|ls-remote": "fetch",
            "reset --hard": "discard",
            "clean": "discard",
            "add|commit|status": "edit",
        },
        "-cCm=",
    ),
}
