"""Finds the gate's record of a call that a transcript shows."""

from sofagent_tui.core.calls.decisions import Decided
from sofagent_tui.core.calls.summaries import summary_of
from sofagent_tui.core.vendors.call import Call
from sofagent_tui.core.vendors.table import effects_of

_CLOCKS_DIFFER_BY = 0.05


class Records:
    """One session's records. Each is matched to at most one call of the transcript."""

    def __init__(self, records: list[Decided]) -> None:
        self._all, self._matched = records, set[str]()
        # A call that went on to the vendor's prompt has a second record, which holds the last word.
        self._by_id = {each.vendor_id: each for each in records if each.vendor_id}
        self._alike: dict[tuple[str, str], list[Decided]] = {}
        for each in records:
            if not each.vendor_id:
                self._alike.setdefault((each.tool, each.summary), []).append(each)

    def match(self, call: Call, at: float | None) -> Decided | None:
        """By the vendor's id. Where its hook gives none, the first call like it from `at` on."""
        found = self._by_id.get(call.vendor_id or "")
        if found is None and self._alike:
            alike = self._alike.get((call.tool, summary_of(call, effects_of(call), call.cwd)), [])
            free = [each for each in alike if each.id not in self._matched]
            later = (each for each in free if each.asked_at >= (at or 0) - _CLOCKS_DIFFER_BY)
            # Older transcripts date a call by its end.
            found = next(later, free[-1] if free else None)
        if found:
            self._matched.add(found.id)
        return found

    def unmatched(self, since: float, until: float) -> list[Decided]:
        """The calls of a span of time that the transcript has not shown, oldest first."""
        return [
            each
            for each in self._all
            if since <= each.asked_at < until
            and each.id not in self._matched
            and self._by_id.get(each.vendor_id or "", each) is each
        ]
