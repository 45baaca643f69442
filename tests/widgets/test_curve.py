from sofagent_tui.widgets.curve import Mark, curve
from sofagent_tui.widgets.text import plain


def test_a_curve_is_to_scale_with_its_marks():
    def values_at(times):
        return [None if time < 1 else 1 - time / 10 for time in times]

    marks = [Mark(5, "▲", "now", "accent"), Mark(9, "✗", "end", "bad")]
    blocks = curve(values_at, 0, 10, 5, marks, width=16, height=2)
    assert [plain(block.line).rstrip() for block in blocks] == [
        "  1 ┤ ▆▅▃▂┊   ┊",
        "  0 ┤ █████▆▅▃▂",
        "    └─────▲───✗─",
        "     ▲ now",
        "     ✗ end",
    ]
