"""Whether a mode lets every user write."""

from guard.programs.calls import ProgramCall


def _opens(mode: str) -> bool:
    """Whether others may write once every clause has applied. A bare `+w` is held back by the umask."""
    writable = False
    for clause in mode.split(","):
        actions = clause.lstrip("ugoa")
        who = clause[: len(clause) - len(actions)]
        if actions.lstrip("+=").isdigit():
            writable = actions[-1] in "2367"
        elif "o" in who or "a" in who:
            operator = ""
            for letter in actions:
                if letter in "+-=":
                    operator, writable = letter, writable and letter != "="
                elif letter in "wu" and operator:
                    writable = operator != "-"
    return writable


def chmod(call: ProgramCall) -> bool:
    arguments = call.arguments
    return bool(arguments.operands) and not arguments.has("--help", "--reference") and _opens(arguments.texts[0])


def creates(call: ProgramCall) -> bool:
    mode = call.arguments.value("-m", "--mode")
    return mode is not None and _opens(mode.text)


def setfacl(call: ProgramCall) -> bool:
    lists = call.arguments.values("-m", "--modify", "--set")
    entries = (entry.split(":") for word in lists for entry in word.text.split(","))
    return any({"o", "other"} & {*parts[:2]} and {*parts[-1]} & {*"w2367"} for parts in entries)
