"""What an entry of the catalogue can say. Options are listed with their dashes, and names with spaces between them.

Where a table cannot describe a program, the key names a function in `code/` instead, as `module.function`.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto

from guard.frozen import lazy
from guard.model import RuleId
from guard.programs.patterns import Patterns
from guard.shell.options import Syntax

WRAPPER = "wrapper"
"""What a policy's `programs` calls one."""


class Trait(StrEnum):
    """What is true of a program whatever its arguments are."""

    SHELL = auto()
    FETCHER = auto()
    """What it prints comes from the network."""
    DECODER = auto()
    """What it prints cannot be told from what it is given."""
    REWORKER = auto()
    """It reworks text that the call supplies, which is how a command is hidden, not how a tool sets up a shell."""
    FILTER = auto()
    """It passes its input on to its output, and nowhere else."""
    DISCREET = auto()
    """Of its input it shows no more than a size or a digest."""
    MASKS = auto()
    """It masks the secrets in the files that it shows."""
    SILENT = auto()
    """It prints nothing."""
    EXPORTS = auto()
    """What it is given goes into variables."""
    LOOKS = auto()
    """It changes nothing."""
    SERVICE = auto()
    """A service's client, with too many subcommands to list: their verbs say what they do."""
    LAUNCHER = auto()
    """Its first operand may be a tool of the project, as in `python manage.py flush` or `yarn prisma migrate reset`."""
    WORD = auto()
    """Its name is such a common word that, among another program's arguments, it is taken for none."""
    JOINS = auto()
    """Some shell parses all its arguments again."""
    SCRIPTED = auto()
    """It is no shell, but gives its `-c` to one."""
    PROMPT = auto()
    """Given nothing to run, it runs whatever is typed."""


class Mend(StrEnum):
    """What a use of a program does towards mending a broken policy. Every other use is denied then."""

    READS = auto()
    """At most the files that it names."""
    REPORTS = auto()
    """It tells how things stand, and so needs to name no file."""
    EDITS = auto()
    RESTORES = auto()
    ABORTS = auto()
    """It gives up a merge, which rewrites every file of that."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Examples:
    stops: Sequence[str] = ()
    passes: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class Danger(Examples):
    """A row of `does`: a use of the program that a rule stops."""

    rule: RuleId
    when: str = ""
    """Patterns, of which one must match. Without any, every use does."""
    unless: str = ""
    variables: str = ""
    """If there are any, the text must set one of these for it."""
    says: str = ""
    """What it would do, as a phrase that follows the quoted command."""
    remedy: str = ""
    """Where the rule's own would not fit."""
    code: str = ""
    """A further test, which may also supply the phrase."""
    values: str = ""
    """Options that take a value in this use alone."""
    dry_run: str | None = None
    """In place of the program's."""
    always: bool = False
    """No option makes it idle unless `code` says so: to `shutdown`, `-h` is no request for help."""

    @lazy
    def patterns(self) -> Patterns:
        return Patterns(self.when)

    @lazy
    def exceptions(self) -> Patterns:
        return Patterns(self.unless)

    @lazy
    def more_values(self) -> str:
        return " ".join([*self.values.split(), *self.patterns.tested, *self.exceptions.tested])


@dataclass(frozen=True, kw_only=True)
class Runs:
    """How a wrapper finds the command in its arguments."""

    skip: int = 0
    """How many operands come before the command. With -1 all do, up to a `--`."""
    mixed: bool = False
    """Options may follow those operands."""
    script: str = ""
    """The options whose value is shell text."""
    env: str = ""
    """Those whose value sets a variable."""
    idle: str = ""
    """With one of these, nothing runs."""
    shell: str = ""
    """Without a command it starts a shell: always ("*"), or with one of these options."""
    joins: bool = False
    """The operands are joined and given to a shell."""
    package: bool = False
    """The command's name may have a `@version`."""
    remote: bool = False
    """The command runs on another host or in a container."""
    login: bool = False
    """It does so as over ssh, and the first operand is `user@host`."""


@dataclass(frozen=True, kw_only=True)
class Files:
    """What a program does to files, where that follows from the place of its arguments."""

    operands: str = ""
    """What is done to each: the name of an `Op`."""
    reads: str = ""
    """The options whose value is read."""
    writes: str = ""
    picks: str = ""
    """Those whose value is a glob for the names of the files to take."""
    script: str | None = None
    """The first operand is a pattern or a program, unless one of these options gives it."""
    in_place: str = ""
    """With one of these, the operands are rewritten."""
    inert: str = ""
    """With one of these, nothing is done to the operands or shown of them."""
    recursive: str = ""
    trees: bool = False
    """It always reaches into folders."""
    output: bool = False
    """A second operand is written."""
    keeps: str = ""
    """What the operands hold is not lost: always ("*"), or with one of these options."""


@dataclass(frozen=True, kw_only=True)
class Queries:
    """Where a database client takes SQL from, besides its input."""

    dialect: str
    options: str = ""
    operands: bool = False
    subcommands: str = ""
    """For a program that does other things too: the operands of which one must be there."""
    embedded: bool = False
    """Its first operand is the database, a file."""


@dataclass(frozen=True, kw_only=True)
class Aim:
    """How to tell the cluster, cloud profile or workspace that a program is aimed at, first way first."""

    option: str = ""
    variable: str = ""
    otherwise: str = ""
    """The function in `code/contexts.py` that reads the tool's current config."""
    switch: str = ""
    """Patterns for the subcommands that make their next operand the current one."""

    @lazy
    def switches(self) -> Patterns:
        return Patterns(self.switch)


@dataclass(frozen=True, kw_only=True)
class Starts:
    """A row of `starts`: how the program starts an MCP server. `like` names a program whose first row holds here too.

    Fingerprints rest on these, and an option that is not listed makes one a digest. So a row never changes once it is
    released, and a new one changes the fingerprints of that program's servers. `tests/release` holds both.
    """

    uses: Sequence[str]
    """Each name of the program that the row holds for, with its subcommands."""
    kind: str
    """What the first operand is: a package (`npm`, `python`, `image`, `go`, `nuget`, `nix`), a `script`, a `command` or
    a `container`. A `wrapper` leaves no trace in the fingerprint, and `cmd` and `powershell` are read as those are."""
    flags: str = ""
    """The options that do not change what runs, without a value and with one."""
    values: str = ""
    modes: str = ""
    """Those that do, without a value and with one."""
    sources: str = ""
    interpreter: str = ""
    """Those that take a version, which does not, or a path, which does."""
    packages: str = ""
    """Those that name the package that the operand comes from."""
    extras: str = ""
    """Those that name more packages to install."""
    code: str = ""
    """Those that bring inline code."""
    greedy: bool = False
    """An unlisted long option takes the next word as its value."""
    clusters: bool = True
    skip: int = 0
    """For a wrapper: how many operands come before the command."""
    assigns: bool = False
    """Or that `NAME=value` may."""

    @lazy
    def neutral(self) -> list[str]:
        return f"{self.flags} {self.values} {self.interpreter}".split()

    @lazy
    def listed(self) -> list[str]:
        return self.neutral + f"{self.modes} {self.sources} {self.packages} {self.extras} {self.code}".split()


@dataclass(frozen=True, kw_only=True)
class Secrets:
    """Where a program takes a secret, beyond what any program's `--password` or `login` says. It is never logged."""

    when: str = ""
    """Patterns for the uses in which the next two hold. Without any, they always do."""
    options: str = ""
    input: bool = False
    logins: str = ""
    """The options whose value is a user and a password."""
    after: str = ""
    """Patterns, after which every operand is one."""
    code: str = ""
    hides: Sequence[str] = ()
    """Examples, with `§` for the secret."""

    @lazy
    def uses(self) -> Patterns:
        return Patterns(self.when)

    @lazy
    def leads(self) -> Patterns:
        return Patterns(self.after)


@dataclass(frozen=True, eq=False, kw_only=True)
class Program(Examples):
    """An entry, or a subcommand in one."""

    name: str
    aliases: Sequence[str] = ()
    """Its other names."""
    kin: Sequence[str] = ()
    """Other programs that are used in the same way."""
    traits: frozenset[Trait] = frozenset()

    values: str = ""
    """The options that take a value, apart from those that another key names. The next four are as in `Syntax`."""
    optional: str = ""
    abbreviations: str = ""
    clusters: bool = True
    stop: bool = False
    same: str = ""
    """The spellings of one option, as `-n|--namespace`. A team's condition on either holds for both."""
    folder: str = ""
    """The options whose value is the folder that it works in."""
    dry_run: str = "--dry-run"
    """With one of these, no row of `does` applies."""
    options_from: str = ""
    """A variable that adds options to every subcommand. `NAME_subcommand` adds them to that one."""

    commands: Mapping[str, Program] = field(default_factory=dict)
    does: Sequence[Danger] = ()
    runs: Runs | str = ""
    starts: Sequence[Starts] = ()
    carries: str = ""
    """For a program with a job of its own: the options whose value it gives to a shell."""
    scripts: str = ""
    """The function that says which scripts of a `package.json` it runs."""
    prints: str = ""
    filters: str = ""
    """The function that says what it makes of a given text."""
    saves: str = ""
    """The function that says what it writes by itself, in case the same text goes on to run that."""
    files: Files | str = ""
    sql: Queries | None = None
    secrets: Secrets | None = None
    dumps: str | None = None
    """With no arguments but these, or where this function says so, it prints the whole environment."""
    reveals: str = ""
    """It prints the variables that its operands name: always ("*"), or with one of these options."""
    mends: str = ""
    """A `Mend`, or the function that says which."""
    requests: str = ""
    pushes: str = ""
    switches: str = ""
    """The function that notes which branch or context is the current one from here on."""
    installs: str = ""
    """The ecosystem of the packages that its operands name."""
    installs_when: str = ""
    """Patterns for the uses that do, where no subcommand tells. The packages follow what one matches."""
    context: Aim | None = None
    reading: str = ""
    """Patterns for the uses that change nothing."""
    shows: Mapping[str, str] = field(default_factory=dict)
    """Examples: commands, each with an effect that it has, as `push branch=main`, or a rule."""

    @lazy
    def syntax(self) -> Syntax:
        return self.syntax_with("", stop=self.stop or isinstance(self.runs, Runs))

    @lazy
    def leading(self) -> Syntax:
        """For the options before the subcommand."""
        return self.syntax_with("", stop=True)

    @lazy
    def possible_traits(self) -> frozenset[Trait]:
        """With those of its subcommands."""
        return self.traits.union(*(command.possible_traits for command in self.commands.values()))

    @lazy
    def readers(self) -> Patterns:
        return Patterns(self.reading)

    @lazy
    def installing(self) -> Patterns:
        return Patterns(self.installs_when)

    def syntax_with(self, more: str, *, stop: bool = False) -> Syntax:
        """The same object for the same options, so that a command is parsed once for all the rows that share it."""
        values, long = self._options
        key = values.union(more.split()), stop
        if key not in self._syntaxes:
            self._syntaxes[key] = Syntax(
                " ".join(key[0]), optional=self.optional, abbreviations=long, clusters=self.clusters, stop=stop
            )
        return self._syntaxes[key]

    @lazy
    def _syntaxes(self) -> dict[tuple[frozenset[str], bool], Syntax]:
        return {}

    @lazy
    def _options(self) -> tuple[frozenset[str], str]:
        """All that take a value, and the long flags that may be cut short."""
        values, long = [self.values, self.folder, self.carries], [self.abbreviations]
        if isinstance(runs := self.runs, Runs):
            values += runs.script, runs.env
            long.append("--help")
        if isinstance(files := self.files, Files):
            values += files.reads, files.writes, files.picks, files.script or ""
            long += files.in_place, files.recursive
        if self.sql:
            values.append(self.sql.options)
            long.append("" if self.sql.subcommands else self.sql.options)
        if self.context:
            values.append(self.context.option)
        taking_values = frozenset(" ".join(values).split()).difference(self.optional.split())
        return taking_values, " ".join(long).strip() if self.clusters else ""
