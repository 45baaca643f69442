"""The audit as git's commit-msg hook, beside whatever else uses that hook.

This machine's paths stand only in `script`, which is written nowhere but in git's own folder. Where git or
pre-commit can start it there, that is all. Elsewhere a hook manager's file gets `line`, which is the same on
every machine: it starts the script if the clone has one, and otherwise does nothing.
"""

from sofagent_tui.core.audit.git_hook.connecting import connect, disconnect
from sofagent_tui.core.audit.git_hook.inspecting import HookStatus, status
from sofagent_tui.core.audit.git_hook.joining import CannotJoin
from sofagent_tui.core.audit.git_hook.script import KEPT, NAME

__all__ = ["KEPT", "NAME", "CannotJoin", "HookStatus", "connect", "disconnect", "status"]
