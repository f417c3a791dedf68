"""Programs with a job of their own that can also be told to run a command."""

import re

from guard.programs.spec import Program
from guard.shell.call import Context, Plan, ShellCall
from guard.shell.grammar.escapes import unescape

_EDITOR_SHELL = re.compile(r"\A[+: ]*+(?:silent!? *+|r *+|w ++)?!(.++)")
_SED_SHELL = re.compile(r"[0-9$,]*+ *+e ++(.++)")
_SQL_SHELL = re.compile(r"(?m)^ *+(?:\\!|\.shell |\.system )(.++)")
_APPLESCRIPT_SHELL = re.compile(r'do (?:shell )?script "((?>(?:[^"\\]|\\.)*))"')


def _by_escape(call: ShellCall, escape: re.Pattern[str]) -> Plan:
    """The program's own language has a way out to the shell."""
    texts = (*call.argv[1:], call.stdin.text or "")
    return Plan([call.script(line) for text in texts for line in escape.findall(text)], wraps=False)


def editor(call: ShellCall, context: Context, program: Program) -> Plan:
    return _by_escape(call, _EDITOR_SHELL)


def database(call: ShellCall, context: Context, program: Program) -> Plan:
    return _by_escape(call, _SQL_SHELL)


def sed(call: ShellCall, context: Context, program: Program) -> Plan:
    if not any("e " in word for word in call.argv):
        return Plan(wraps=False)
    arguments = call.parse(program.syntax)
    scripts = [word.text for word in arguments.values("-e", "--expression")] or arguments.texts[:1]
    return Plan([call.script(found[1]) for text in scripts if (found := _SED_SHELL.match(text))], wraps=False)


def osascript(call: ShellCall, context: Context, program: Program) -> Plan:
    texts = (*call.argv[1:], call.stdin.text or "")
    return Plan(
        [call.script(unescape(line)) for text in texts for line in _APPLESCRIPT_SHELL.findall(text)], wraps=False
    )
