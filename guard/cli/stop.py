"""`guard stop`."""

from guard import state
from guard.daemon import control


def command() -> int:
    """Stop the daemon of every installed build. The next call starts it again.

    To switch the guard off, use `guard uninstall`.

    \b
    Example:
      guard stop
    """
    stopped = [f"Stopped the daemon (pid {pid})." for pid in control.stop(state.home())]
    print("\n".join(stopped) or "The daemon is not running.")
    return 0
