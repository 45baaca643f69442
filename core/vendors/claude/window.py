"""Claude Code's window. Its dialog is open while our `PermissionRequest` hook waits: the first answer wins.

After a No or an Esc the hook gets SIGTERM. After a Yes, or a No with words for the model, it is told nothing.
But `sessions/<pid>.json` stops saying `waiting`, and the transcript gains an entry for each kind of No.
"""

import contextlib
import glob
import os
import time
from collections.abc import Callable
from pathlib import Path

from sofagent_tui.core.base.fields import inner, text
from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.env.home import Home
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.files.jsonfile import read_object
from sofagent_tui.core.vendors.call import Call, Event
from sofagent_tui.core.vendors.claude import VENDOR
from sofagent_tui.core.vendors.claude.installer import Claude
from sofagent_tui.core.vendors.installing.document import Document
from sofagent_tui.core.vendors.window import Report, Window, entries_with, objects, transcript_end

_DIALOG_EVENT = "PermissionRequest"
_WRITTEN_WITHIN = 0.7
"""Seconds that the transcript is given to show a No."""


class ClaudeWindow(Window):
    def __init__(self, event: Event) -> None:
        self._transcript = event.transcript
        user_home, project = Path.home(), Path(os.environ.get("CLAUDE_PROJECT_DIR") or event.cwd)
        self._settings = Claude(Places(project, user_home, user_home))
        self._read: dict[str, bytes] = {}
        self._open_at: float | None = None
        """When a dialog was last seen open."""

    def shows_dialog(self, call: Call) -> bool:
        # A subagent may run in the background, and its payload does not say so.
        how = os.environ.get("CLAUDE_CODE_SESSION_ATTENDED"), os.environ.get("CLAUDE_CODE_ENTRYPOINT")
        return how == ("1", "cli") and call.subagent is None

    def dialog_is_gated(self, home: Home) -> bool:
        """Of several hooks for the dialog the quickest decides, so ours must be the only one."""
        settings = self._settings
        try:
            faults = list(settings.faults(Document(settings.file), home))
            hooks = sum(map(_dialog_hooks, map(Document, self._files_with_hooks())))
        except EXPECTED:
            return False
        return hooks == 1 and not any(
            each.level == "fail" or each.kind in ("events", "store") for each in faults
        )

    def _files_with_hooks(self) -> set[Path]:
        folder, project = self._settings.folder, self._settings.places.repo / VENDOR.folder
        files = [self._settings.file, *(project / name for name in VENDOR.hook_files)]
        for root in VENDOR.managed:
            files += Path(root).glob("managed-settings.json")
            files += Path(root).glob("managed-settings.d/*.json")
        for name in "hooks/hooks.json", ".claude-plugin/plugin.json":
            files += (folder / found for found in glob.glob(f"plugins/cache/*/*/*/{name}", root_dir=folder))
        return {file.resolve() for file in files}

    def watch(self, call: Call) -> Report | None:
        if not call.prompt:
            return None
        status, now = self._status(call), time.monotonic()
        if status == "waiting":
            self._open_at = now
        elif status and self._open_at is not None:
            closed_for_good = now - self._open_at > _WRITTEN_WITHIN
            return self._denial(call, afresh=True) or (Report("accepted") if closed_for_good else None)
        return None

    def last_word(self, call: Call) -> Report | None:
        end = time.monotonic() + (_WRITTEN_WITHIN if call.prompt and self._transcript else 0)
        while time.monotonic() < end:
            if report := self._denial(call, afresh=True):
                return report
            time.sleep(0.05)
        return None

    def look_back(self, call: Call, asked_at: float, is_it: Callable[[Call], bool]) -> Report | None:
        return self._denial(call, afresh=False)

    def _status(self, call: Call) -> str | None:
        """`waiting` while any dialog is open, else `busy` or `idle`."""
        with contextlib.suppress(*EXPECTED):
            session = read_object(self._settings.folder / "sessions" / f"{os.environ.get('CLAUDE_PID')}.json")
            if session.get("sessionId") == call.session:
                return text(session, "status")
        return None

    def _denial(self, call: Call, afresh: bool) -> Report | None:
        """What the transcript says of a call that was not let run, or not to its end."""
        if not call.vendor_id:
            return None
        path = self._transcript
        if call.subagent:
            path = f"{path.removesuffix('.jsonl')}/subagents/agent-{call.subagent.split()[-1]}.jsonl"
        if afresh or path not in self._read:
            self._read[path] = transcript_end(path)
        for entry in entries_with(self._read[path], call.vendor_id):
            for result in objects(inner(entry, "message").get("content")):
                if result.get("tool_use_id") != call.vendor_id or not (kind := entry.get("toolDenialKind")):
                    continue
                if kind not in ("user-rejected", "interrupted", "cancelled"):
                    return Report("stopped", text(result, "content") or "")
                if entry.get("toolDenialBeforeRun") or entry.get("userFeedback"):
                    return Report("rejected", text(entry, "userFeedback") or "")
                return Report("interrupted")
        return None


def _dialog_hooks(document: Document) -> int:
    return sum(len(objects(group.get("hooks"))) for group in objects(document.get("hooks", _DIALOG_EVENT)))


WINDOW = ClaudeWindow
