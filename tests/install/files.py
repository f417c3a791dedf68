from guard.install.targets import TARGETS


def registration(agent, command):
    """The whole of a hook file that holds nothing but the guard."""
    return TARGETS[agent].setup.format.whole(command)
