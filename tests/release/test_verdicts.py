"""Any verdict that differs from the release's is one that somebody chose."""

from itertools import groupby
from pathlib import Path

from tests.release.calls import Judge, read_verdicts
from tests.release.stored import RECORDED

RELEASED = {call: outcome for call, outcome, _ in read_verdicts(RECORDED / "verdicts.txt")}
CHANGES = [row for path in sorted(Path(__file__).parent.glob("changes/*.txt")) for row in read_verdicts(path)]


def test_each_call_gets_the_released_verdict_and_rules_or_a_chosen_one(tmp_path):
    judge = Judge(tmp_path / "home")
    wanted = RELEASED | {call: outcome for call, outcome, _ in CHANGES}
    differing = sorted((got, was, call) for call, was in wanted.items() if (got := judge.outcome(call)) != was)
    listing = "".join(
        f"\n# (was: {was})\n[{got}]\n" + "".join(f"{call}\n" for *_, call in rows)
        for (got, was), rows in groupby(differing, key=lambda row: row[:2])
    )
    assert len(wanted) > 2000
    assert not listing, f"mend these, or list them with a reason in tests/release/changes/:\n{listing}"


def test_a_change_is_of_a_recorded_call_and_gives_its_reason():
    calls = [call for call, _, _ in CHANGES]
    assert [call for call in calls if call not in RELEASED or calls.count(call) > 1] == []
    assert [call for call, outcome, reason in CHANGES if outcome == RELEASED[call] or len(reason.split()) < 4] == []
