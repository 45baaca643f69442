import pytest

from sofagent_tui.tui.panes.logs.pace import Pace


@pytest.mark.parametrize("cost", [300, 9000, 20_000, 45_000, 90_000])
def test_no_second_of_a_flood_takes_more_than_100_kb(cost):
    pace, times = Pace(), [1000.0]
    while times[-1] < 1010:
        times.append(times[-1] + pace.rest_after(cost, times[-1]))
    assert max(sum(cost for time in times if start <= time < start + 1) for start in times[:400]) <= 100_000
    assert cost * len(times) > 10 * 30_000


def test_lone_lines_never_wait():
    pace = Pace()
    assert [pace.rest_after(9000, now) for now in (1000, 1000.05, 1000.4, 1000.45, 1001)] == [0] * 5
