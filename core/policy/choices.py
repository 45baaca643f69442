"""The operator's choices for the policy, as the settings give them."""

from typing import Literal, NamedTuple, get_args

from sofagent_tui.core.base.effects import EFFECTS, ORDINARY, Effect
from sofagent_tui.core.policy.rules import Action, Rule

Profile = Literal["strict", "balanced", "watch"]
PROFILES: tuple[Profile, ...] = get_args(Profile)
Unattended = Literal["wait", "deny", "vendor"]
"""What becomes of a call that needs a person while no panel is open."""


class Policy(NamedTuple):
    rules: tuple[Rule, ...] = ()
    repeats: int = 10
    """How often running an agent may make the same call. 0 is no limit."""
    budget: int = 1000
    """How many calls an agent may make in `period` seconds. 0 is no limit."""
    period: float = 3600
    unattended: Unattended = "wait"
    keep_passed_days: float = 30
    broken: str | None = None
    """What is wrong with the settings file, and where. Until it is mended, nothing passes or is waived."""
    profile: Profile = "strict"
    actions: dict[Effect, Action] = {}
    """The effects whose action the operator has set, in place of the profile's."""
    programs: dict[str, list[Effect]] = {}
    """Commands that the operator has taught the gate, by their first words."""
    tools: dict[str, list[Effect]] = {}
    """Tools that the operator has taught the gate. A final `*` matches any ending."""
    answer_edit_prompts: bool = True
    """Under `strict`, Claude Code's routine prompt for a workspace edit is skipped."""
    checkpoints: bool = True
    checkpoint_days: float = 7
    checkpoints_mb: float = 2048
    largest_file_mb: float = 10
    """Whether checkpoints are taken, for how long and up to what size they are kept, and what they leave
    out."""
    session_cost: float = 0
    day_cost: float = 0
    """How many dollars a session, and all agents in a day, may spend. 0 is no limit."""
    prices: dict[str, list[float]] = {}
    """The operator's own prices, which are read only where there is such a limit."""

    def action_for(self, effect: Effect) -> Action:
        """What becomes of a call with this effect. `strict` passes reads and edits only in the workspace."""
        passing = {"strict": ("read", "edit"), "balanced": ORDINARY, "watch": EFFECTS}[self.profile]
        return self.actions.get(effect) or ("pass" if effect in passing else "park")
