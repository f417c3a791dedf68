"""The filters that pick lines or parts of lines."""

import re
from collections.abc import Iterator

import re2

from guard.programs.calls import ProgramCall
from guard.programs.code.filters.marked import Feed, Marked, as_lines, compiled, join, known_arguments, regex, require
from guard.shell.options import Arguments

_GREP_FLAGS = (
    "-E -F -G -P -i -v -w -x -o -n -N -h -H -s -a -I -r -R -S --extended-regexp --fixed-strings --ignore-case "
    "--invert-match --word-regexp --only-matching --line-number --no-line-number --no-filename --with-filename "
    "--no-heading --no-messages --color --colour --hidden --no-ignore --pcre2 --perl-regexp"
)
_COUNTING = "-c -q -l --count --quiet --silent --files-with-matches"
_CHOOSING = "--include --exclude --exclude-dir -g --glob"
_RANGE = re.compile(r"(\d{0,6})(-?)(\d{0,6})")
# Perl's look-behind, `\K` and look-ahead, where they only trim the ends of the match.
_TRIMMED = re.compile(r"(?:\(\?<=(?P<behind>[^()]*)\)|(?P<kept>.*)\\K)?(?P<match>.*?)(?:\(\?=(?P<ahead>[^()]*)\))?")


def grep(call: ProgramCall, feed: Feed) -> Marked:
    arguments = known_arguments(call, f"{_GREP_FLAGS} {_COUNTING}", f"-e --regexp -m -A -B -C {_CHOOSING}")
    is_ripgrep = call.program.name == "rg"
    require(not any(word.text == "always" for word in arguments.values("--color", "--colour")))
    require(not (is_ripgrep and arguments.has("-r", "-E", "-s", "-I")))
    require(not arguments.has(*_COUNTING.split()) or not arguments.has("-o", "--only-matching"))
    if arguments.has(*_COUNTING.split()):
        return Marked.of("0\n")
    pattern = _pattern(call, arguments, is_ripgrep)
    before, after = (_count(arguments, name, "-C") or 0 for name in ("-B", "-A"))
    if before or after:
        feed.need_order()
    most = None if feed.shuffled else _count(arguments, "-m")
    named = (len(feed.files) > 1 or arguments.has("-H", "--with-filename")) and not arguments.has("-h", "--no-filename")
    printed: list[Marked] = []
    for name, text in feed.files:
        lines, inverts = text.lines, arguments.has("-v", "--invert-match")
        hits = [at for at, line in enumerate(lines) if bool(pattern.search(line.text)) != inverts][:most]
        require(len(hits) * (before + after) < 100_000)
        for at in sorted({near for hit in hits for near in range(max(hit - before, 0), hit + after + 1)}):
            lead = f"{name}:" * named + f"{at + 1}:" * arguments.has("-n", "--line-number")
            parts = lines[at : at + 1]
            if parts and arguments.has("-o", "--only-matching"):
                require(not inverts and not before and not after)
                spans = (found.span(pattern.groupindex["match"]) for found in pattern.finditer(parts[0].text))
                parts = [lines[at][start:end] for start, end in spans if end > start]
            printed += (join([lead, part]) for part in parts)
    return as_lines(printed)


def _pattern(call: ProgramCall, arguments: Arguments, is_ripgrep: bool) -> "re2._Regexp[str]":
    """What `-o` would print is its group `match`."""
    words = arguments.values("-e", "--regexp") or arguments.operands[:1]
    require(words and all(word.known and "\n" not in word.text and word.text[:1] != "-" for word in words))
    name, fold = call.command.name, arguments.has("-i", "--ignore-case")
    fold = fold or (arguments.has("-S") and all(word.text.islower() for word in words))
    require(name in ("grep", "egrep", "fgrep", "ggrep", "rg"))
    is_perl = is_ripgrep or arguments.has("-P", "--perl-regexp")
    before = after = ""
    if name == "fgrep" or arguments.has("-F", "--fixed-strings"):
        match = "|".join(re2.escape(word.text) for word in words)
    elif is_perl:
        parts = _TRIMMED.fullmatch("|".join(word.text for word in words))
        assert parts
        before, match, after = parts["behind"] or parts["kept"] or "", parts["match"], parts["ahead"] or ""
        require(not (before or after) or "|" not in re.sub(r"\([^()]*\)", "", before + match))
    else:
        extended = name == "egrep" or arguments.has("-E", "--extended-regexp")
        match = "|".join(regex(word.text, extended=extended).pattern for word in words)
    start, end = (
        ("^", "$") if arguments.has("-x") else (r"\b", r"\b") if arguments.has("-w", "--word-regexp") else ("", "")
    )
    require(start != r"\b" or re.fullmatch(r"\^?\(?\w+(?:\|\w+)*\)?", match))
    return compiled(f"{start}(?:{before})(?P<match>{match})(?:{after}){end}", fold=fold, longest=not is_perl)


def _count(arguments: Arguments, *names: str) -> int | None:
    word = next(filter(None, map(arguments.value, names)), None)
    require(word is None or (word.text.isascii() and word.text.isdigit() and len(word.text) < 7))
    return int(word.text) if word else None


def cut(call: ProgramCall, feed: Feed) -> Marked:
    arguments = known_arguments(call, "-s --only-delimited", "-d -f -c --delimiter --fields")
    fields, characters = arguments.value("-f", "--fields"), arguments.value("-c")
    delimiter = word.text if (word := arguments.value("-d", "--delimiter")) else "\t"
    require(len(delimiter) == 1 and bool(fields) != bool(characters))
    ranges = list(_ranges(",".join(word.text for word in (fields, characters) if word)))

    def picked(count: int) -> list[int]:
        return sorted({at for part in ranges for at in range(count)[part]})

    printed = []
    for line in feed.lines:
        if characters:
            printed.append(join(line[at : at + 1] for at in picked(len(line.text))))
        elif len(parts := line.split(delimiter)) > 1:
            printed.append(join(piece for at in picked(len(parts)) for piece in (delimiter, parts[at]))[1:])
        elif not arguments.has("-s", "--only-delimited"):
            printed.append(line)
    return as_lines(printed)


def _ranges(text: str) -> Iterator[slice]:
    require(len(text) < 100)
    for part in text.split(","):
        found = _RANGE.fullmatch(part)
        require(found and (found[1] or found[3]))
        assert found
        first = max(int(found[1] or 1), 1)
        yield slice(first - 1, (int(found[3]) if found[3] else None) if found[2] else first)


def ends(call: ProgramCall, feed: Feed) -> Marked:
    """`head` and `tail`."""
    words = [word for word in call.args if not re.fullmatch(r"-\d{1,6}", word.text)]
    short = [int(word.text[1:]) for word in call.args if word not in words]
    arguments = known_arguments(call.given(words), "-q", "-n -c --lines --bytes")
    size, count = _count(arguments, "-c", "--bytes"), _count(arguments, "-n", "--lines")
    require(len(feed.files) == 1 and len(short) + len(arguments.options) <= 1 and 0 not in (size, count, *short))
    text, is_head = feed.files[0][1], call.program.name == "head"
    if size:
        feed.need_order()
        return text[:size] if is_head else text[-size:]
    count = count or next(iter(short), 10)
    return text if feed.shuffled else as_lines(text.lines[:count] if is_head else text.lines[-count:])


def cat(call: ProgramCall, feed: Feed) -> Marked:
    text = join(text for _, text in feed.files)
    if known_arguments(call, "-n").has("-n"):
        return as_lines(join([f"{number:6}\t", line]) for number, line in enumerate(text.lines, 1))
    return text


def sort(call: ProgramCall, feed: Feed) -> Marked:
    """The same lines. Whoever is given them is told that they are shuffled."""
    known_arguments(call, "-u -r -f -n -V -s", "-t -k")
    return as_lines(feed.lines)


def tr(call: ProgramCall, feed: Feed) -> Marked:
    arguments = known_arguments(call, "-d")
    sets = [text.replace("\\n", "\n").replace("\\r", "\r").replace("\\t", "\t") for text in arguments.texts]
    require(all(word.known for word in arguments.operands) and not re.search(r"[\\\[]|.-.", "".join(sets)))
    require(len(sets) == 1 if arguments.has("-d") else len(sets) == 2 and sets[1])
    text = join(text for _, text in feed.files)
    if arguments.has("-d"):
        return join(text[at : at + 1] for at, character in enumerate(text.text) if character not in sets[0])
    table = str.maketrans(sets[0], sets[1].ljust(len(sets[0]), sets[1][-1])[: len(sets[0])])
    return Marked(text.text.translate(table), text.marks)
