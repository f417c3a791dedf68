import threading
from concurrent.futures import ThreadPoolExecutor

from guard.frozen import lazy


def test_one_objects_slow_value_holds_up_no_others_and_is_computed_once():
    both = threading.Barrier(2, timeout=10)

    class Call:
        @lazy
        def effects(self):
            return both.wait()

    calls = [Call(), Call()]
    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(lambda call: call.effects, calls)) == [0, 1]
    assert sorted(call.effects for call in calls) == [0, 1]
