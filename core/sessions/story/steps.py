"""The steps of a story as they are shown: masked, cut to a size, and with edits as diffs."""

import difflib
import json
from typing import Literal, NamedTuple

from sofagent_tui.core.base.fields import text
from sofagent_tui.core.base.i18n import Phrase, say
from sofagent_tui.core.base.masked_json import Masked, masked_json
from sofagent_tui.core.base.secrets import mask_start
from sofagent_tui.core.base.times import iso
from sofagent_tui.core.calls.decisions import Decided
from sofagent_tui.core.calls.records import MAY_RUN
from sofagent_tui.core.vendors.call import Call, CallState, Change, Effects
from sofagent_tui.core.vendors.payloads import questions
from sofagent_tui.core.vendors.table import effects_of
from sofagent_tui.core.vendors.transcript import Returned, Said

LONGEST_TEXT = 20_000
OUTPUT_LINES, LONGEST_OUTPUT = 12, 2000
_LONGEST_ARGUMENTS = 500
_LOOK_BACK = 1000
_MOST_COMPARED = 1_000_000
"""The product of two texts' line counts above which an edit is shown as all removed and all added."""


class Step(NamedTuple):
    key: str
    """The same whenever, and on whichever page, this step is read."""
    at: float | None
    kind: Literal["prompt", "reply", "note", "call"]
    text: str
    """What was said. For a call, its command, paths, questions, purpose or else arguments."""
    tool: str = ""
    diff: str = ""
    """An edit, as a patch with `+` and `-` lines."""
    added: int = 0
    removed: int = 0
    output: str = ""
    """The end of what a command printed, of the answer to a question, or of any other call's error."""
    ok: bool | None = None
    """None while it runs, if the gate stopped it, or where the transcript does not say."""
    call: str | None = None
    """Our id for the call. It and the next two are None for one that the gate has no record of."""
    decision: CallState | None = None
    why: str | None = None
    subagent: str | None = None

    def mentions(self, words: list[str]) -> bool:
        """Whether it holds each of these words, which are in lower case."""
        whole = "\n".join((self.text, self.tool, self.diff, self.output, self.decision or "", self.why or ""))
        return all(word in whole.casefold() for word in words)

    def as_json(self) -> dict[str, object]:
        return {**self._asdict(), "at": iso(self.at)}


def said_step(key: str, said: Said) -> Step:
    if isinstance(said.text, Phrase):
        return Step(key, said.at, said.kind, said.text)
    words = said.text.strip()
    return Step(key, said.at, said.kind, mask_start(words, LONGEST_TEXT) + "…" * (len(words) > LONGEST_TEXT))


def call_step(key: str, at: float | None, call: Call, returned: Returned | None, sent: Call) -> Step:
    """A call from the transcript. Its `cwd` is the session's workspace, from which paths are shown.

    `sent` is the call before any edit. Its secrets are masked in the output too.
    """
    effects, masked = effects_of(call), masked_json(call.input)
    patches = (_patch(change, call.cwd, masked) for change in effects.changes)
    diff = _masked_patch(effects.patch, masked) if effects.patch else "\n".join(patches)
    signs = [line[:1] for line in diff.split("\n") if not line.startswith("*** ")]
    asked = _asked(call) if effects.kind == "inert" else ""
    has_output = returned and (asked or effects.kind not in ("files", "inert") or returned.ok is False)
    secrets = masked if sent is call else masked_json(sent.input)
    return Step(
        key,
        at,
        "call",
        _headline(effects, masked, call.cwd, asked),
        masked.mask(call.tool),
        diff[:LONGEST_TEXT] + "\n…" * (len(diff) > LONGEST_TEXT),
        signs.count("+"),
        signs.count("-"),
        _ending(returned.output, secrets) if returned and has_output else "",
        returned.ok if returned else None,
    )


def recorded_step(decided: Decided, call: Call) -> Step:
    """A call that only the gate's record has, such as a subagent's."""
    ok = {"ok": True, "failed": False}.get(decided.outcome or "")
    step = Step("", decided.asked_at, "call", decided.summary, decided.tool, ok=ok)
    return with_decision(step, decided, call)


def with_decision(step: Step, decided: Decided, call: Call) -> Step:
    """Adds the gate's word. `call` gives the vendor, tool and workspace for what the agent first sent."""
    why = decided.why
    if decided.edit:
        sent = call._replace(input=decided.edit.asked)
        headline = _headline(effects_of(sent), masked_json(sent.input), call.cwd, asked="")
        why = say("Edited by the operator. The agent sent: {call}", call=headline[:_LONGEST_ARGUMENTS])
    if decided.state not in MAY_RUN and not decided.outcome:
        step = step._replace(ok=None)  # A transcript has the gate's denial as the call's failure.
    return step._replace(
        key=decided.id, call=decided.id, decision=decided.state, why=why, subagent=decided.subagent
    )


def _asked(call: Call) -> str:
    """The questions with their choices, or the plan, that a call puts to the user."""
    asked = questions(call.input).questions
    lines = [line for each in asked for line in (each.text, *(f"  {choice}" for choice in each.described()))]
    return "\n".join(lines) or text(call.input, "plan") or ""


def _headline(effects: Effects, masked: Masked, workspace: str, asked: str) -> str:
    paths = effects.writes or effects.reads or effects.searches or effects.lists
    if words := effects.command or asked:
        whole, most = words, LONGEST_TEXT
    elif paths and effects.kind == "files":
        names = [*(path.removeprefix(f"{workspace}/") for path in paths), *effects.globs]
        whole, most = " ".join(names), _LONGEST_ARGUMENTS
    else:
        values = list(masked.value.values())
        only = values[0] if len(values) == 1 and isinstance(values[0], str) else ""
        whole = effects.purpose or only or (json.dumps(masked.value, ensure_ascii=False) if values else "")
        most = _LONGEST_ARGUMENTS
    return masked.mask_start(whole, most) + "…" * (len(whole) > most)


def _patch(change: Change, workspace: str, masked: Masked) -> str:
    """One edit, in the form of Codex's patches. The transcript has no line numbers for it."""
    old, new = (masked.mask(text).splitlines() for text in (change.old or "", change.new))
    # They are equal where only a secret has changed.
    if old == new or len(old) * len(new) > _MOST_COMPARED:
        lines = [*("-" + line for line in old), *("+" + line for line in new)]
    else:
        hunks = list(difflib.unified_diff(old, new, lineterm=""))[3:]
        lines = ["@@" if line.startswith("@@") else line for line in hunks]
    path = masked.mask(change.path.removeprefix(f"{workspace}/"))
    return "\n".join([f"*** {'Write' if change.old is None else 'Update'} File: {path}", *lines])


def _masked_patch(patch: str, masked: Masked) -> str:
    """The lines are masked without their signs, which would hide where a name or a key starts."""
    lines = [
        line for line in patch.strip("\n").split("\n") if line not in ("*** Begin Patch", "*** End Patch")
    ]
    signs = [line[:1] if line.startswith(("+", "-", " ")) else "" for line in lines]
    bodies = masked.mask("\n".join(line[len(sign) :] for sign, line in zip(signs, lines, strict=True)))
    return "\n".join(sign + body for sign, body in zip(signs, bodies.split("\n"), strict=False))


def _ending(output: str, masked: Masked) -> str:
    """More is masked than is shown, since a secret is known by what stands before it."""
    output = output.rstrip()
    length = len(_last_lines(output))
    has_key = "PRIVATE KEY" in output[-LONGEST_TEXT:]
    end = _last_lines(masked.mask(output[-(LONGEST_TEXT if has_key else length + _LOOK_BACK) :]))
    return end if length == len(output) else "…\n" + end


def _last_lines(text: str) -> str:
    return "\n".join(text[-LONGEST_OUTPUT:].split("\n")[-OUTPUT_LINES:])
