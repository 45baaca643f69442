"""The system's own programs."""

from sofagent_tui.core.policy.meanings.meaning import Programs

PROGRAMS: Programs = {
    "mkdir mktemp rm rmdir mv cp touch ln tee chmod": "edit",
    "sudo doas kill pkill": "machine",
    "env printenv": "secret",
}
