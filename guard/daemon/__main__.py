"""How a hook starts the daemon: with its build and the name of its files as arguments, and the lock as descriptor 3."""

import gc
import sys

gc.disable()  # collecting during the imports would only slow the first call

from guard.daemon import startup  # noqa: E402

with startup.compiling_on_demand():
    startup.import_libraries()
    from guard import state
    from guard.daemon.lifecycle import Daemon

build, name, *_ = *sys.argv[1:], "daemon"  # a hook of protocol 1 gives no name
Daemon(state.home(), name, build, lock=3).run()
