import random
from datetime import UTC, datetime

from guard.journal.times import stamp


def test_a_clocks_reading_is_stamped_as_its_date_is():
    chance = random.Random(1)
    times = [0, 59.9999996, 1_798_761_599.9995, *(chance.uniform(0, 4e9) for _ in range(20_000))]
    assert [time for time in times if stamp(time) != stamp(datetime.fromtimestamp(time, UTC))] == []
    assert stamp(1_798_761_599.9995) == "2026-12-31T23:59:59.999Z"
