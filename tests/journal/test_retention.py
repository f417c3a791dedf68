"""Old parts go, with a record of it, and a wrong clock takes none."""

import os
import time

import pytest

from guard.journal.parts import parts_of
from guard.journal.retention import DAY
from tests.journal.test_chain import OLD, Log


@pytest.fixture
def on_day(tmp_path, monkeypatch):
    """Writes to a project's log as a daemon would whose clock says that it is this many days from now."""
    start = time.time()

    def write(day, project="/a", count=1):
        monkeypatch.setattr(time, "time", lambda: start + day * DAY)
        log = Log(tmp_path, project)
        before = {path.stat().st_ino: path.stat().st_size for path in log.path.parent.iterdir()}
        log.write(count)
        for path in log.path.parent.iterdir():
            if before.get(path.stat().st_ino) != path.stat().st_size:
                os.utime(path, (time.time(),) * 2)
        return log

    return write


def causes(log):
    return sum(b'"failure"' in line for line in log.lines())


@pytest.mark.parametrize("days", [[100], [100, 100, 101, 103], [100, 200], [-100], [4000, -4000]])
def test_a_wrong_clock_deletes_nothing(on_day, days):
    other = on_day(0, "/b")
    for day in [0, *days]:
        log = on_day(day)
    on_day(1, "/c")
    on_day(1)
    assert (causes(log), causes(other), log.verified().ok) == (len(days) + 2, 1, True)


def test_parts_go_after_90_days_and_the_chain_still_holds(on_day):
    idle, first = on_day(0, "/idle"), on_day(0)
    first.append(OLD)
    for day in range(2, 200, 2):
        log = on_day(day)
    assert (parts_of(idle.path), 45 <= causes(log) <= 62, log.verified().ok) == ([], True, True)
    parts_of(log.path)[0].unlink()
    assert not log.verified().ok


def test_a_leap_is_believed_after_a_week_of_use(on_day):
    head = on_day(0).verified().head
    assert [causes(on_day(day)) for day in (100, 103, 106, 108)] == [2, 3, 4, 5]
    log = on_day(109)
    assert (causes(log), log.verified(head).ok) == (5, True)


def test_a_dormant_projects_parts_are_pruned_in_its_own_chain(on_day):
    for day in range(0, 125, 2):
        on_day(day)
        if day < 60:
            dormant = on_day(day, "/dormant")
    assert (b'"prune"' in b"".join(dormant.lines()), 0 < causes(dormant) < 30, dormant.verified().ok) == (True,) * 3


@pytest.mark.parametrize("strays", [0, 1, 150])
def test_a_part_may_be_pruned_wherever_it_was_cut(tmp_path, strays):
    log = Log(tmp_path).write(2)
    log.append(b"".join(b"torn %d\n" % number for number in range(strays)))
    old = log.path.rename(log.path.with_suffix(".20000101T000000000000Z.jsonl"))
    log.append(OLD)
    log.write()
    os.utime(old, (time.time() - 91 * DAY,) * 2)
    assert (Log(tmp_path).write().verified().breaks, old.exists()) == ([], False)
