"""Asks what to audit, and audits it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from sofagent_tui.core.audit.reports.report import STAGED, Report, verdict_word
from sofagent_tui.core.audit.run import audit
from sofagent_tui.core.base.i18n import _, say
from sofagent_tui.core.base.problems import cause
from sofagent_tui.tui.dialogs.common import Ask
from sofagent_tui.widgets.blocks import fields

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel

_TONES = {"pass": "ok", "warn": "warn", "fail": "bad"}


def run_dialog(panel: Panel, done: Callable[[Report], object], value: str = "") -> Ask:
    """The dialog that asks what to audit.

    It stays open while the audit runs, so that a mistyped name can be put right.
    """
    running = False

    def start(text: str) -> bool:
        nonlocal running
        if not running:
            running, target = True, text.strip()
            staged = target in ("staged", "--staged", STAGED)
            panel.tell(say("Auditing…"))
            panel.work(lambda: audit(panel.services, target, staged), finished, failed)
        return False

    def failed(error: Exception) -> None:
        nonlocal running
        running = False
        panel.tell(cause(error), "bad")

    def finished(report: Report) -> None:
        if dialog in panel.dialogs:
            dialog.close()
        done(report)
        said = say("Audited: {verdict}", verdict=verdict_word(report.verdict))
        panel.tell(said, _TONES[report.verdict or "fail"])

    examples = fields(
        ("HEAD~2", _("one commit, by any name that git knows")),
        ("main..HEAD", _("all that a range adds")),
        ("staged", _("the staged changes")),
    )
    dialog = Ask(_("Audit a change"), examples, say("audit"), start, value=value, hint=_("the last commit"))
    return dialog
