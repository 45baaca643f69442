"""Where our own settings and store live. On the hook's path, so it works with strings and imports little."""

import os
from typing import NamedTuple

NAME = "sofagent-tui"
_acting_for = ""


class Home(NamedTuple):
    folder: str
    """Holds the store, its key and everything else that we write for ourselves."""
    settings: str
    """Our `config.yml`, which need not exist."""

    def path(self, *names: str) -> str:
        return os.path.join(self.folder, *names)

    def make(self, *names: str) -> str:
        """Creates our folder, and the named one inside it, for this user alone."""
        for depth in range(len(names) + 1):
            os.makedirs(self.path(*names[:depth]), 0o700, exist_ok=True)
        return self.path(*names)

    def flags(self) -> list[str]:
        """Arguments that make another process of ours use this home, whatever its environment."""
        return ["--store", self.folder, "--settings", self.settings]


def find_home(store: str | None = None, settings: str | None = None) -> Home:
    chosen = store or os.environ.get("SOFAGENT_TUI_HOME")
    if chosen:
        folder = settings_folder = os.path.expanduser(chosen)
    else:
        import platformdirs

        folder, settings_folder = platformdirs.user_data_dir(NAME), platformdirs.user_config_dir(NAME)
    file = os.path.expanduser(settings) if settings else os.path.join(settings_folder, "config.yml")
    return Home(os.path.abspath(folder), os.path.abspath(file))


def git_root(folder: str) -> str | None:
    """The nearest folder at or above `folder` that holds a `.git`."""
    folder = os.path.realpath(folder)
    while not os.path.lexists(os.path.join(folder, ".git")):
        if folder == (parent := os.path.dirname(folder)):
            return None
        folder = parent
    return folder


def act_for(origin: str) -> None:
    """From now on, this process's decisions are recorded as made for somebody on another machine."""
    global _acting_for
    _acting_for = f" {origin}"


def operator() -> str:
    """The name under which this user's decisions are recorded."""
    import pwd

    try:
        return pwd.getpwuid(os.getuid()).pw_name + _acting_for
    except KeyError:
        return f"uid {os.getuid()}{_acting_for}"
