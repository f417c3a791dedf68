"""Commands that start a prompt."""

from guard.programs.deeds import Deeds
from guard.programs.spec import Trait

_TO_A_PROMPT = frozenset("-i -l -q -s -t -T -u -I -f --login --interactive --norc --noprofile --quiet".split())


def waits_for_input(deeds: Deeds) -> bool:
    """Whether it starts a shell, an interpreter or a database's prompt, and gives it nothing to run."""
    command, stdin = deeds.command, deeds.command.stdin
    if not deeds.calls or stdin.text or stdin.file or stdin.sources or deeds.launched:
        return False
    call = deeds.calls[-1]
    program, options = call.program, {name for name, _ in call.arguments.options}
    if program.sql and not program.sql.subcommands:
        return not (deeds.queries or call.idle or program.readers.match(call.line()))
    if Trait.PROMPT not in program.traits or (command.wraps and "-i" not in options):
        return False
    if program.name == "ssh":
        return len(call.arguments.operands) == 1 and options.isdisjoint(("-N", "-T", "-G", "-O", "-W", "-f"))
    stays = "-i" in options and Trait.SHELL not in program.traits and not program.files
    return stays or (not call.arguments.operands and options <= _TO_A_PROMPT)
