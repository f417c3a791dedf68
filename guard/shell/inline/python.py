"""Inline Python, read through `ast`. Values are followed through names, f-strings and the usual path functions."""

import ast
import shlex
import textwrap
import warnings
from collections.abc import Sequence
from functools import partial

from guard.shell.call import by_name
from guard.shell.inline import meanings as do
from guard.shell.inline.languages import Language
from guard.shell.inline.scanner import scan
from guard.shell.inline.snippet import COMPUTED, Invocation, Snippet, Value
from guard.shell.marks import STAR, is_known, without_marks

_FILENAME = "<inline code>"
warnings.filterwarnings("ignore", module=_FILENAME)  # such as invalid escapes, which are the code's own business


def _split(snippet: Snippet, invocation: Invocation) -> Value:
    text = invocation.text(0)
    try:
        return tuple(shlex.split(text)) if snippet.context.afford(len(text) // 16) else COMPUTED
    except ValueError:
        return COMPUTED


def _replace(snippet: Snippet, invocation: Invocation) -> Value | None:
    """A path's method takes one argument, and a text's two."""
    arguments = invocation.arguments
    return do.on_pair("mv")(snippet, invocation) if len(arguments) == 2 else snippet.derived(arguments)


_FUNCTIONS: dict[str, do.Meaning] = by_name(
    {
        "os.system subprocess.run subprocess.call subprocess.check_call subprocess.Popen pty.spawn pexpect.spawn"
        " asyncio.create_subprocess_shell": do.run_process,
        "os.popen subprocess.check_output subprocess.getoutput subprocess.getstatusoutput pexpect.run": do.output_of(
            do.run_first
        ),
        "print pprint.pprint sys.stdout.write sys.stderr.write click.echo logging.info logger.info"
        " sys.stdout.buffer.write sys.stdout.writelines shutil.copyfileobj": do.show,
        "json.load json.loads json.dumps yaml.safe_load base64.b64encode dict repr": do.same_content,
        "asyncio.create_subprocess_exec": do.run,
        "os.execv os.execvp os.execl os.execlp": do.replace_process,
        "os.spawnv os.spawnvp os.spawnl os.spawnlp": do.spawn_process,
        "exec eval": do.evaluate,
        "shutil.rmtree": do.delete_tree,
        "os.remove os.unlink": do.delete,
        "os.rmdir os.removedirs": do.on_first("rmdir"),
        "os.truncate": do.write_file,
        "open io.open codecs.open": do.open_file,
        "dotenv.dotenv_values": do.read_file,
        "shutil.move os.rename os.replace": do.on_pair("mv"),
        "shutil.copy shutil.copy2 shutil.copyfile": do.on_pair("cp"),
        "shutil.copytree": do.on_pair("cp -r"),
        "os.symlink": do.on_pair("ln -s"),
        "os.chmod": do.change_mode,
        "os.chdir": do.change_folder,
        "urllib.request.urlopen urllib.urlopen urllib2.urlopen requests.get httpx.get": do.request,
        "urllib.request.urlretrieve": do.download,
        "requests.post httpx.post": partial(do.request, verb="post"),
        "http.client.HTTPConnection": do.connect("http"),
        "http.client.HTTPSConnection": do.connect("https"),
        "base64.b64decode base64.urlsafe_b64decode base64.b32decode base64.b85decode bytes.fromhex binascii.unhexlify"
        " codecs.decode zlib.decompress marshal.loads": do.decode,
        "sys.stdin.read sys.stdin.buffer.read": do.standard_input,
        "os.path.join pathlib.Path pathlib.PurePath pathlib.PosixPath": do.join_paths,
        "os.path.expanduser os.path.expandvars": do.expand_home,
        "os.path.dirname": do.parent,
        "os.path.abspath os.path.realpath os.path.normpath os.fspath str compile list sorted": do.first,
        "glob.glob glob.iglob": do.glob,
        "os.getenv os.environ.get": do.environment,
        "pathlib.Path.home": do.known("HOME"),
        "os.getcwd pathlib.Path.cwd": do.known("PWD"),
        "tempfile.gettempdir": do.temp_folder(),
        "tempfile.mkdtemp tempfile.TemporaryDirectory": do.temp_folder("/tmpXXXXXX"),
        "shlex.split": _split,
    }
)
_METHODS = by_name(
    {
        "read_text read_bytes": do.read_file,
        "write_text write_bytes touch": do.write_file,
        "open": do.open_file,
        "unlink": do.delete,
        "rename": do.on_pair("mv"),
        "replace": _replace,
        "chmod": do.change_mode,
        "expanduser": do.expand_home,
        "joinpath": do.join_paths,
        "resolve absolute as_posix strip rstrip encode": do.first,
        "read readlines splitlines decode items values": do.same_content,
        "glob": do.glob,
        "rglob": do.search,
        "iterdir": lambda snippet, invocation: (f"{invocation.text(0)}/{STAR}",),
        "split": lambda snippet, invocation: _split(snippet, invocation) if len(invocation.arguments) == 1 else None,
    }
)
_Function = ast.FunctionDef | ast.AsyncFunctionDef
_MODULES = ("os", "os.path", "shutil", "subprocess", "pathlib")
_BY_TOKENS = Language(
    _FUNCTIONS | {"Path": do.join_paths}, comment="#[^\n]*+", strings="""(?s:'{3}.*?(?:'{3}|\\Z)|"{3}.*?(?:"{3}|\\Z))"""
)


def read_python(text: str, snippet: Snippet) -> None:
    try:
        _Reader(snippet, text).body(ast.parse(textwrap.dedent(text), _FILENAME).body)
    except (SyntaxError, ValueError, RecursionError, MemoryError, SystemError):
        # It may be valid for a newer Python, or once the shell has filled in a variable.
        scan(text, snippet, _BY_TOKENS)


class _Reader:
    def __init__(self, snippet: Snippet, text: str) -> None:
        self.snippet = snippet
        self.marks = frozenset(text)
        self.imports: dict[str, str] = {}
        self.names: dict[str, Value] = {"__file__": snippet.file.path} if snippet.file else {}
        self.functions: dict[str, _Function] = {}
        self.followed: set[object] = set()
        """Each call that has been, with its arguments."""
        self.uncalled: dict[_Function, None] = {}

    def body(self, statements: Sequence[ast.stmt]) -> None:
        """A function that it defines and does not call is followed at its end, with unknown arguments."""
        outer = set(self.uncalled)
        self.snippet.context.spend(len(outer) // 16)
        for statement in statements:
            self.value(statement)
        for function in [function for function in reversed(self.uncalled) if function not in outer]:
            if function in self.uncalled:
                self._follow(function, (), {}, called=False)

    def value(self, node: ast.AST) -> Value:
        """Follow a node, and give its value as far as that is literal."""
        match node:
            case ast.Constant(value=constant):
                return self._constant(constant)
            case ast.Name(id=name):
                return self.names.get(name, COMPUTED)
            case ast.Call():
                return self._call(node)
            case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
                return tuple(Invocation([self._item(item) for item in items]).flat)
            case ast.JoinedStr(values=parts):
                return self.snippet.bounded("".join([_text(self.value(part)) for part in parts]))
            case ast.FormattedValue(value=inner) | ast.Await(value=inner):
                return self.value(inner)
            case ast.BinOp():
                return self._operation(node)
            case ast.Attribute(value=ast.Name(id="sys"), attr="executable"):
                return "python3"
            case ast.Attribute(value=owner, attr=name):
                path = self.value(owner)
                if name == "stdout" and self.snippet.holding([path]):
                    return path
                return do.parent(self.snippet, Invocation([path])) if name == "parent" else self.snippet.derived([path])
            case ast.Dict(keys=keys, values=items):
                return self.snippet.holding([self.value(item) for item in (*keys, *items) if item])[:1] or COMPUTED
            case ast.Subscript():
                return self._subscript(node)
            case _:
                self._statement(node)
                return COMPUTED

    def _statement(self, node: ast.AST) -> None:
        match node:
            case ast.Import(names=aliases):
                self.imports |= {alias.asname: alias.name for alias in aliases if alias.asname}
            case ast.ImportFrom(module=module, names=aliases):
                self.imports |= {alias.asname or alias.name: f"{module}.{alias.name}" for alias in aliases}
            case ast.Assign(targets=targets, value=source):
                self._bind(targets, self.value(source))
                if (function := self._dotted(source)) in _FUNCTIONS or function in _MODULES:
                    self.imports |= {target.id: function for target in targets if isinstance(target, ast.Name)}
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self.functions[node.name], self.uncalled[node] = node, None
            case ast.AnnAssign(target=target, value=ast.expr() as source) | ast.NamedExpr(target=target, value=source):
                self._bind([target], self.value(source))
            case ast.withitem(context_expr=source, optional_vars=ast.expr() as target):
                self._bind([target], self.value(source))
            case ast.AugAssign(target=target, op=operator, value=source):
                self._bind([target], self._operation(ast.BinOp(target, operator, source)))
            case ast.For(target=target, iter=source):
                self._loop(target, source, node.body + node.orelse)
            case ast.ListComp(elt=element, generators=[loop]) | ast.GeneratorExp(elt=element, generators=[loop]):
                self._loop(loop.target, loop.iter, [*(ast.If(test, [], []) for test in loop.ifs), element])
            case ast.While(test=ast.Constant(value=True | 1), body=[ast.Expr(ast.Call(func=function))]) if (
                self._dotted(function) == "os.fork"
            ):
                do.fork_without_end(self.snippet)
            case ast.arg(arg=name):
                self.names.pop(name, None)
            case _:
                for child in ast.iter_child_nodes(node):
                    self.value(child)

    def _follow(
        self, function: _Function, arguments: Sequence[Value], keywords: dict[str, Value], *, called: bool = True
    ) -> None:
        """Follow a function's body with its parameters bound. It is out of reach meanwhile, which ends recursion."""
        outer, known = self.names, self.functions.pop(function.name, None)
        self.uncalled.pop(function, None)
        self.snippet.context.spend(len(outer) // 16)
        self.names = outer.copy()
        parameters = [parameter.arg for parameter in function.args.args]
        defaults = dict(zip(reversed(parameters), map(self.value, reversed(function.args.defaults)), strict=False))
        for node in (*function.decorator_list, function.args):
            self.value(node)
        self.names |= (defaults if called else {}) | dict(zip(parameters, arguments, strict=False)) | keywords
        if called and function.args.vararg:
            self.names[function.args.vararg.arg] = tuple(Invocation(arguments[len(parameters) :]).flat)
        self.body(function.body)
        self.names = outer
        if known:
            self.functions[function.name] = known

    def _affords(self, nodes: Sequence[ast.AST]) -> bool:
        context = self.snippet.context
        return context.afford(1) and context.afford(sum(1 for node in nodes for _ in ast.walk(node)) // 4)

    def _constant(self, constant: object) -> str:
        if isinstance(constant, bytes):
            return constant.decode("latin-1")
        if isinstance(constant, int):
            return str(constant) if abs(constant) < 1 << 32 else COMPUTED
        if not isinstance(constant, str):
            return COMPUTED
        # An escape must not make a mark that the shell did not put there.
        return constant if constant.isascii() or self.marks.issuperset(constant) else without_marks(constant)

    def _item(self, node: ast.expr) -> Value:
        return self.value(node.value) if isinstance(node, ast.Starred) else _text(self.value(node))

    def _bind(self, targets: Sequence[ast.expr], value: Value) -> None:
        for target in targets:
            if isinstance(target, ast.Name):
                self.names[target.id] = value
            elif isinstance(target, ast.Tuple | ast.List):
                fits = isinstance(value, tuple) and len(value) == len(target.elts)
                for at, element in enumerate(target.elts):
                    self._bind([element], value[at] if fits else COMPUTED)
            else:
                self.value(target)

    def _loop(self, target: ast.expr, source: ast.expr, body: Sequence[ast.AST]) -> None:
        items = self.value(source)
        turns = dict.fromkeys(items) if isinstance(items, tuple) and isinstance(target, ast.Name) else {}
        selects = any(isinstance(node, ast.If) for node in body)  # then it is not all that a glob finds
        lines = "" if selects or turns else self.snippet.holding([items])[:1]
        for turn, item in enumerate(turns or (lines or COMPUTED,)):
            if turn and not self._affords(body):
                return
            self._bind([target], item.replace(STAR, COMPUTED) if selects and item.endswith(STAR) else item)
            steps = len(self.snippet.steps)
            for node in body:
                self.value(node)
            if item.strip(COMPUTED) and len(self.snippet.steps) == steps:
                return  # the body does nothing with a literal, so it would do nothing with the others

    def _operation(self, node: ast.BinOp) -> Value:
        left, right = self.value(node.left), self.value(node.right)
        if isinstance(left, tuple):
            joins = isinstance(node.op, ast.Add) and self.snippet.context.afford(len(left) // 16)
            return tuple(Invocation([left, right]).flat) if joins else COMPUTED
        if isinstance(node.op, ast.Div):
            return do.join_paths(self.snippet, Invocation([left, right]))
        if isinstance(node.op, ast.Mod):
            return self._fill(left, "%s", Invocation([right]).flat)
        return self.snippet.bounded(left + _text(right)) if isinstance(node.op, ast.Add) else COMPUTED

    def _fill(self, template: str, slot: str, values: Sequence[str]) -> str:
        head, *pieces = template.split(slot, len(values))
        return self.snippet.bounded(head + "".join(value + piece for value, piece in zip(values, pieces, strict=False)))

    def _subscript(self, node: ast.Subscript) -> Value:
        owner, key = self.value(node.value), _text(self.value(node.slice))
        name = self._dotted(node.value)
        if name == "os.environ":
            return self.snippet.setting(key)
        items = self.snippet.argv if name == "sys.argv" else owner if isinstance(owner, tuple) else ()
        if key.isdecimal() and len(key) < 9 and int(key) < len(items) and is_known(items[int(key)]):
            return items[int(key)]
        return COMPUTED

    def _call(self, node: ast.Call) -> Value:
        function = node.func
        owner = self.value(function.value if isinstance(function, ast.Attribute) else function)
        arguments = [self.value(item.value if isinstance(item, ast.Starred) else item) for item in node.args]
        keywords = {keyword.arg or "": self.value(keyword.value) for keyword in node.keywords}
        name = self._dotted(function)
        given = (name, *arguments, *keywords.items())
        if (own := self.functions.get(name)) and given not in self.followed and self._affords([own]):
            self.followed.add(given)
            self._follow(own, arguments, keywords)
        if name.endswith((".append", ".extend")):
            self.snippet.extend(self.names, name.rpartition(".")[0], Invocation(arguments))
        meaning = _FUNCTIONS.get(name) or do.requesting(name, Invocation(arguments, keywords))
        if not meaning and isinstance(function, ast.Name) and "*" in self.imports:
            meaning = next(filter(None, (_FUNCTIONS.get(f"{module}.{name}") for module in _MODULES)), None)
        if not meaning and isinstance(function, ast.Attribute) and isinstance(owner, str) and owner != COMPUTED:
            if function.attr == "format":
                return self._fill(owner, "{}", Invocation(arguments).flat)
            if function.attr == "join" and len(owner) < 4:
                return self.snippet.bounded(owner.join(Invocation(arguments).flat))
            meaning, arguments = _METHODS.get(function.attr), [owner, *arguments]
        result = meaning(self.snippet, Invocation(arguments, keywords)) if meaning else None
        return self.snippet.derived([] if meaning else arguments) if result is None else result

    def _dotted(self, node: ast.expr) -> str:
        """The full name of a function or module, whatever it was imported as."""
        match node:
            case ast.Name(id=name):
                return self.imports.get(name, name)
            case ast.Attribute(value=owner, attr=name):
                return f"{self._dotted(owner)}.{name}".removeprefix("builtins.")
            case ast.Call(func=ast.Name(id="getattr"), args=[owner, ast.Constant(value=str(name)), *_]):
                return f"{self._dotted(owner)}.{name}"
            case ast.Call(func=function, args=[ast.Constant(value=str(name)), *_], keywords=keywords):
                importer = self._dotted(function)
                if importer == "__import__" and len(node.args) == 1 and not keywords:
                    return name.partition(".")[0]
                return name if importer in ("__import__", "importlib.import_module") else ""
            case _:
                return ""


def _text(value: Value) -> str:
    return value if isinstance(value, str) else COMPUTED
