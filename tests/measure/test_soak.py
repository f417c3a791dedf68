"""Short, seeded runs of `scripts/soak`."""

from tests.measure.soak import FAULTS, with_kills, without_faults

SMALL = {"projects": 4, "clients": 8, "seed": 1, "seconds": 120, "state_mb": 1}


def faults(soak):
    return {fault: soak.counts[fault] for fault in FAULTS if soak.counts[fault]} | soak.causes


def test_kills_and_saves_cause_no_wrong_verdict_lose_nothing_and_break_no_chain(world):
    soak = with_kills(world, 600, kill_every=150, **SMALL)
    assert faults(soak) == {}
    assert all(soak.counts[key] for key in ("kills", "allow", "ask", "masked", "saves for undo", "rotated logs"))


def test_idle_exit_upgrades_and_rotation_cause_no_wrong_verdict_and_no_growth(world):
    soak = without_faults(world, 800, **SMALL)
    assert (faults(soak), soak.counts["calls"] >= 800, soak.counts["rotated logs"]) == ({}, True, 2)
    (first_pid, first_size, first_count), (last_pid, last_size, last_count) = soak.samples[0], soak.samples[-1]
    assert (last_pid, last_size - first_size < 10, last_count - first_count < 8) == (first_pid, True, True)
