"""Whether the gate may answer in the vendor's place, for a call that no person answers.

Claude Code can be told "allow" at two moments. Before a call, that skips only its routine prompt: it still
asks about its `ask` rules and the files that it protects. At the prompt, an allow lifts all of those, and the
payload does not say which of them stands in the way. So a waiver or a rule speaks at the first moment only,
and the vendor itself tells the routine from its limits. No vendor's prompt is answered but by a person.
"""

from collections.abc import Callable

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.policy.case import Case
from sofagent_tui.core.policy.choices import Policy
from sofagent_tui.core.policy.parts import Part
from sofagent_tui.core.vendors.call import Call, Verdict


def at_prompt(call: Call, policy: Policy) -> Verdict:
    """The verdict when the vendor asks about a call that would pass or be waived."""
    if call.restricted:
        reason = say("The agent's own mode or sandbox does not allow this.")
    else:
        reason = say("The agent's own rules ask about this.")
    return Verdict("parked" if policy.profile == "strict" else "passed", reason)


def grants(case: Case, call: Call, is_waived: Callable[[Part], bool]) -> bool:
    """Whether a call that passed or is waived skips the vendor's routine prompt.

    The operator's rules and waivers must speak for all of it but plain reads, as in `npm test | tail`.
    What only a profile lets pass is left to the vendor.
    """
    if call.restricted:
        return False
    if call.routine_edit and answers_edit_prompts(case.policy) and _stays_inside(case, *case.parts):
        return True
    others = [part for part in case.parts if not (case.passing(part) or is_waived(part))]
    return len(others) < len(case.parts) and all(_only_reads(case, part) for part in others)


def answers_edit_prompts(policy: Policy) -> bool:
    """Whether the routine prompt for a workspace edit is skipped, with no rule or waiver that says so."""
    return policy.profile == "strict" and policy.answer_edit_prompts


def _only_reads(case: Case, part: Part) -> bool:
    return not part.park_reason and case.effects_of(part) == ("read",) and _stays_inside(case, part)


def _stays_inside(case: Case, *parts: Part) -> bool:
    return not any(case.workspace.objection(touch) for part in parts for touch in part.touches)
