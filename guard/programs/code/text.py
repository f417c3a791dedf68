"""Programs that show, search or edit files."""

import re
from collections.abc import Iterator
from itertools import pairwise
from posixpath import basename

from guard.programs.access import Access, Op
from guard.programs.calls import ProgramCall
from guard.programs.files import by_place
from guard.programs.inputs import piped_text
from guard.programs.patches import patched_files
from guard.programs.spec import Files
from guard.secrets.names import is_dotenv
from guard.shell.command import Word

_JQ_PAIRS = {"--arg": False, "--argjson": False, "--slurpfile": True, "--rawfile": True}
_OPENSSL_SHOWS = frozenset("rsa dsa ec pkey pkcs8 pkcs12 base64 enc asn1parse".split())
_SED = Files(operands="read", script="-e -f --expression --file", in_place="-i -I --in-place")
# sed's own `r FILE` and `w FILE`. Each try ends at the next space, so the time is linear.
_SED_FILE = re.compile(r"(?:^|[/;{$\d\n]|/[gp])([rw]) ([^\s;}]+)$", re.MULTILINE)
_SQL_FILE = re.compile(
    r"(?im)(?:\b(?:readfile|read_\w++)\(|^\.(?:import|read)(?: --\w++)? |(?P<writes>\bwritefile\(|^\.(?:output|once) ))"
    r"""['"]?(?P<path>[^\s'")]++)"""
)
_SUFFIXES = ("", ".bak", ".orig")
_PATCH = Files(operands="write", writes="-o --output", inert="--dry-run")


def jq(call: ProgramCall) -> Iterator[Access]:
    rest, words = [], iter(call.args)
    for word in words:
        if word.text in ("--args", "--jsonargs"):
            break
        if word.text not in _JQ_PAIRS:
            rest.append(word)
        elif (next(words, None) and (value := next(words, None))) and _JQ_PAIRS[word.text]:
            yield Access(Op.READ, value)
    arguments = call.given(rest).arguments
    op = Op.WRITE if arguments.has("-i", "--inplace", "--in-place") else Op.READ
    operands = arguments.operands[arguments.texts[:1] in (("e",), ("eval",)) :]
    # yq needs no filter, so a lone operand that does not look like one is a file.
    lone_file = call.program.name == "yq" and len(operands) == 1 and not operands[0].text.startswith(".")
    yield from (Access(op, word) for word in operands[not (lone_file or arguments.has("-f", "--from-file")) :])


def sed(call: ProgramCall) -> Iterator[Access]:
    """On macOS, `-i` takes the backup's suffix as a word of its own."""
    words = [word for before, word in pairwise(call.words) if before.text != "-i" or word.text not in _SUFFIXES]
    yield from by_place(call.given(words) if len(words) < len(call.args) else call, _SED)
    for word in words:
        if "w " in word.text or "r " in word.text:
            for found in _SED_FILE.finditer(word.text):
                yield Access(Op.WRITE if found[1] == "w" else Op.READ, Word(found[2]))


def traced(call: ProgramCall) -> Iterator[Access]:
    """A shell that traces a `.env` file prints every value in it."""
    script = call.command.script
    if script and is_dotenv(basename(script.text).lower()) and call.arguments.has("-x", "-v"):
        yield Access(Op.READ, script)


def patched(call: ProgramCall) -> Iterator[Access]:
    """The files that a patch names, if the call itself holds the patch."""
    if call.command.stdin.text and not any(word.text in ("--check", "--dry-run", "--stat") for word in call.args):
        yield from patched_files(call.command.stdin.text.text)


def apply_patch(call: ProgramCall) -> Iterator[Access]:
    yield from patched(call)
    for word in call.args:
        yield from patched_files(word.text)


def patch(call: ProgramCall) -> Iterator[Access]:
    yield from by_place(call, _PATCH)
    yield from patched(call)


def database(call: ProgramCall) -> Iterator[Access]:
    """An embedded one runs here, so the files that its SQL names are this machine's."""
    yield from (Access(Op.READ, word) for word in call.arguments.operands[:1])
    for text in (*(word.text for word in call.args), *piped_text(call.command)):
        for found in _SQL_FILE.finditer(text):
            if "://" not in found["path"]:
                yield Access(Op.WRITE if found["writes"] else Op.READ, Word(found["path"]))


def awk(call: ProgramCall) -> Iterator[Access]:
    arguments = call.arguments
    in_place = any(word.text.startswith("inplace") for word in arguments.values("-i", "--include"))
    inline = not arguments.has("-f", "-e", "-E", "--file", "--source", "--exec")
    files = (word for word in arguments.operands[inline:] if not word.text.partition("=")[1])
    return (Access(Op.WRITE if in_place else Op.READ, word) for word in files)


def perl(call: ProgramCall) -> Iterator[Access]:
    """Perl and Ruby as stream editors."""
    arguments = call.arguments
    if arguments.has("-i", "-n", "-p", "-a"):
        op = Op.WRITE if arguments.has("-i") else Op.READ
        yield from (Access(op, word) for word in arguments.operands[not arguments.has("-e", "-E") :])


def editor(call: ProgramCall) -> Iterator[Access]:
    arguments = call.arguments
    ops = (Op.READ,) if arguments.has("-R", "-M", "--view") else (Op.READ, Op.WRITE)
    return (Access(op, word) for word in arguments.operands if not word.text.startswith("+") for op in ops)


def openssl(call: ProgramCall) -> Iterator[Access]:
    arguments = call.arguments
    yield from (Access(Op.WRITE, word) for word in arguments.values("-out", "-keyout"))
    public = arguments.has("-pubout", "-pubin", "-nokeys", "-export") or (
        arguments.has("-noout") and not arguments.has("-text")
    )
    if not public and not _OPENSSL_SHOWS.isdisjoint(arguments.texts[:1]):
        yield from (Access(Op.READ, word) for word in arguments.values("-in"))
