"""What a vendor's folder must provide.

`__init__.py` has `VENDOR`, the facts that every call needs whichever agent makes it. It imports nothing slow.
`adapter.py` is an `adapting.Adapter`, and is loaded only for the vendor's own calls.
`installer.py` has `INSTALLER`, a subclass of `installing.target.Target`.
`own_rules.py` has `offers(places)`, which yields each `Offer`, if the vendor's own rules can be imported.
`transcript.py` is a `transcript.Reader`, if its transcripts can be read.
`instructions.py` has `loads(places)`, which yields each `Load`, if it reads more than `instructions` names.
`window.py` has `WINDOW`, a subclass of `window.Window`, if the vendor ends calls without telling the hook.
`steering.py` has `STEERING`, a `steering.Steering`, if its sessions can be sent messages.
"""

import os
from collections.abc import Callable
from typing import Any, NamedTuple

XDG_VARIABLES = {
    ".config": "XDG_CONFIG_HOME",
    ".local/share": "XDG_DATA_HOME",
    ".local/state": "XDG_STATE_HOME",
    ".cache": "XDG_CACHE_HOME",
}
"""The standard folders of the home, and the variable that moves each."""


class Vendor(NamedTuple):
    """The facts about one agent. Those that protect it have no default, so none can be forgotten."""

    name: str
    title: str
    programs: tuple[str, ...]
    """The commands that start it. With any arguments, they could do anything."""
    folder: str
    """Where it keeps its settings in the home folder, and in a project unless `project_folder` is set."""
    hook_files: tuple[str, ...]
    """Files and folders below `folder` that can switch our hook off. No agent may write them. A first `*`
    stands for any start of a name."""
    logins: tuple[str, ...]
    """Files and folders below `folder` that hold its credentials. No agent may read them. A `*` between
    slashes is any folder."""
    managed: tuple[str, ...]
    """Absolute places of the settings that an administrator manages. No agent may write them."""
    instructions: tuple[str, ...]
    """Names of the files that it loads as standing instructions."""
    project_folder: str | None = None
    """Where it keeps its settings in a project. `hook_files` count below this too."""
    data_folders: tuple[str, ...] = ()
    """Its other folders in the home folder. `logins`, `notes` and `references` count below these too."""
    hook_files_beside: tuple[str, ...] = ()
    """As `hook_files`, for paths that start from the home folder or from a project."""
    steered_by: tuple[str, ...] = ()
    """Further paths in a project, such as `.github/agents`, that instruct it. A change to one parks."""
    logins_beside: tuple[str, ...] = ()
    """As `logins`, for paths that start from the home folder."""
    notes: tuple[str, ...] = ()
    """Folders below `folder` for its own plans and memory, which it may read and write. `*` is any name."""
    references: tuple[str, ...] = ()
    """Folders below `folder` that it reads as it works, such as skills and saved tool results."""
    scratch: tuple[str, ...] = ()
    """Its own folders below the temporary folder. A final `*` is any ending."""
    folder_variable: str | None = None
    """The variable that names another place for `folder`."""
    home_variable: str | None = None
    """The variable that names another home, in which `folder` is then looked for."""
    file_variables: tuple[str, ...] = ()
    """Variables that each name a further settings file."""
    recognises: Callable[[dict[str, Any]], bool] = lambda payload: False
    """Whether a payload is surely its own, even if it arrives through another vendor's hook."""
    runs_hooks_of: tuple[str, ...] = ()
    """If given, `recognises` is asked only about what arrives through the hooks of these vendors."""
    lists_instructions: bool = False
    """Its folder has `instructions.py`. If not, it loads the `instructions` in the repository."""
    imports_rules: bool = False
    """Its folder has `own_rules.py`."""
    asks_about_edits: bool = False
    """Its adapter marks a `routine_edit`, whose prompt the gate may answer."""
    ids_start_alike: bool = False
    """Its sessions' ids start with the time, so their first characters do not tell them apart."""
    dates_its_calls: bool = False
    """Its hook gives a call no id, so `vendor_id` is the call's time, which no transcript knows it by."""
    has_steering: bool = False
    """Its folder has `steering.py`."""
    has_window: bool = False
    """Its folder has `window.py`."""
    has_transcripts: bool = False
    """Its folder has `transcript.py`."""

    @property
    def settings_folders(self) -> tuple[str, ...]:
        """`folder`, and then `project_folder` if it has one."""
        return (self.folder, self.project_folder) if self.project_folder else (self.folder,)

    @property
    def home_folders(self) -> tuple[str, ...]:
        return (self.folder, *self.data_folders)

    def locate(self, folder: str, user_home: str) -> str:
        """Where one of `home_folders` is, once the variables that move it are followed."""
        if folder == self.folder and (moved := _named_by(self.folder_variable)):
            return moved
        for standard, variable in XDG_VARIABLES.items():
            if folder.startswith(f"{standard}/") and (moved := _named_by(variable)):
                return moved + folder.removeprefix(standard)
        return os.path.join(_named_by(self.home_variable) or user_home, folder)


def _named_by(variable: str | None) -> str | None:
    value = os.environ.get(variable or "", "").strip()
    return os.path.abspath(os.path.expanduser(value)) if value else None
