"""Finds the gate's record of a call that a transcript shows."""

from sofagent_tui.core.calls.decisions import Decided
from sofagent_tui.core.calls.summaries import summary_of
from sofagent_tui.core.vendors.call import Call
from sofagent_tui.core.vendors.table import VENDORS, effects_of

_CLOCKS_DIFFER_BY = 0.05


class Records:
    """One session's records. Each is matched to at most one call of the transcript."""

    def __init__(self, records: list[Decided], vendor: str, workspace: str) -> None:
        if vendor in VENDORS and VENDORS[vendor].dates_its_calls:
            records = [each._replace(vendor_id=None) for each in records]
        self._all, self._matched = records, set[str]()
        # A call that went on to the vendor's prompt has a second record, which holds the last word.
        self._by_id = {each.vendor_id: each for each in records if each.vendor_id}
        self._alike: dict[tuple[str, str], list[Decided]] = {}
        self._edits = {each.vendor_id: each.edit for each in records if each.vendor_id and each.edit}
        for each in records:
            if not each.vendor_id:
                # Of an edited call, a transcript may hold either version.
                asked = each.edit and _summary(Call(vendor, each.tool, each.edit.asked, workspace))
                for summary in {each.summary, asked or each.summary}:
                    self._alike.setdefault((each.tool, summary), []).append(each)

    def match(self, call: Call, at: float | None) -> Decided | None:
        """By the vendor's id. Where its hook gives none, the first call like it from `at` on."""
        found = self._by_id.get(call.vendor_id or "")
        if found is None and self._alike:
            alike = self._alike.get((call.tool, _summary(call)), [])
            free = [each for each in alike if each.id not in self._matched]
            later = (each for each in free if each.asked_at >= (at or 0) - _CLOCKS_DIFFER_BY)
            # Older transcripts date a call by its end.
            found = next(later, free[-1] if free else None)
        if found is None:
            return None
        self._matched.add(found.id)
        return found._replace(edit=found.edit or self._edits.get(found.vendor_id or ""))

    def unmatched(self, since: float, until: float) -> list[Decided]:
        """The calls of a span of time that the transcript has not shown, oldest first."""
        return [
            each
            for each in self._all
            if since <= each.asked_at < until
            and each.id not in self._matched
            and self._by_id.get(each.vendor_id or "", each) is each
        ]


def _summary(call: Call) -> str:
    return summary_of(call, effects_of(call), call.cwd)
