"""The languages that are read as tokens, as tables: how they quote, and what their functions do."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from guard.frozen import lazy
from guard.shell.call import by_name
from guard.shell.inline import meanings as do
from guard.shell.inline.meanings import Meaning
from guard.shell.inline.snippet import COMPUTED, Invocation, Snippet

_DELIMITED = r"(?:\([^)]*+\)?|\{[^}]*+\}?|\[[^]]*+\]?|/[^/]*+/?|![^!]*+!?|\|[^|]*+\|?)"
_QUOTED = "|".join(rf"{quote}(?>(?:[^{quote}\\]++|\\.?)*)(?:{quote}|\Z)" for quote in "'\"`")
_PERL_EDIT = "|".join(
    rf"(?:s|tr|y){d}(?:(?>(?:[^{d}\\]|\\.){{0,400}}){d}){{2}}(?![a-z]*e)" for d in ("/", "#", r"\|", "!", ",")
)


@dataclass(frozen=True)
class Language:
    functions: Mapping[str, Meaning]
    """By full name, or as `.name` on any owner."""
    comment: str
    """A pattern for what is skipped."""
    strings: str = "(?!)"
    """A pattern for strings other than those between plain quotes."""
    members: str = r"\."
    interpolation: str = "(?!)"
    """A pattern for code inside a string, which is its one group that matches."""
    backquotes_run: bool = False
    bare_calls: bool = False
    """A call needs no parentheses."""
    constants: Mapping[str, Meaning] = field(default_factory=dict)

    @lazy
    def token(self) -> re.Pattern[str]:
        return re.compile(
            rf"(?P<skip>[ \t\r]++|{self.comment})|(?P<special>{self.strings})|(?P<string>{_QUOTED})"
            rf"|(?P<name>(?:{self.members})?[$@]?\w++(?>(?:(?:{self.members})\w++)*))"
            r"|(?P<mark>[=!<>]=++|=[~>]|\|\||&&|>>|.)",
            re.DOTALL,
        )

    @lazy
    def embedded(self) -> re.Pattern[str]:
        return re.compile(self.interpolation)


def _of_fs(*functions: str) -> str:
    """Names too common to be taken on any owner, under those that Node's `fs` and its kin usually get."""
    owners = ("fs", "fs.promises", "promises", "fsp", "fsPromises", "fse", "fsExtra")
    return " ".join(f"{owner}.{function}" for owner in owners for function in functions)


def _node_rm(snippet: Snippet, invocation: Invocation) -> None:
    snippet.on_paths("rm -r" if "recursive" in invocation.keywords else "rm", [invocation.text(0)])


def _node_buffer(snippet: Snippet, invocation: Invocation) -> str | None:
    return do.decode(snippet, invocation) if invocation.text(1) in ("base64", "hex") else None


def _perl_open(snippet: Snippet, invocation: Invocation) -> None:
    """The mode is a separate argument, or stands around the path."""
    text = " ".join(invocation.flat[1:]).strip()
    if text.startswith(("|", "-|")) or text.endswith("|"):
        do.run(snippet, Invocation([text.strip("|- ")]))
        return
    path = text.lstrip("+<>")
    path = (path.partition(" ")[2] if path.startswith(":") else path).strip()
    snippet.on_paths("tee -a" if text.startswith(">>") else "tee" if text.startswith((">", "+")) else "cat", [path])


JAVASCRIPT = Language(
    by_name(
        {
            ".execSync .execaCommand .execaCommandSync child_process.exec cp.exec shelljs.exec exec execAsync"
            " execPromise": do.output_of(do.run_first),
            "console.log console.error console.info console.warn console.dir process.stdout.write": do.show,
            "JSON.parse JSON.stringify String dotenv.parse": do.same_content,
            ".spawn .spawnSync .execFile .execFileSync .execa .execaSync execFileAsync Deno.Command": do.output_of(
                do.run_program
            ),
            "eval Function .runInThisContext .runInNewContext": do.evaluate,
            ".rmSync .rmdirSync rm Deno.remove Deno.removeSync " + _of_fs("rm", "rmdir"): _node_rm,
            ".rimrafSync rimraf rimraf.sync .removeSync .emptyDir .emptyDirSync " + _of_fs("remove"): do.delete_tree,
            ".unlink .unlinkSync": do.delete,
            ".readFile .readFileSync .createReadStream .readTextFile .readTextFileSync Bun.file": do.read_file,
            ".writeFile .writeFileSync .createWriteStream .truncateSync .writeTextFile .writeTextFileSync"
            " Bun.write": do.write_file,
            ".appendFile .appendFileSync": do.append_file,
            ".openSync": do.open_file,
            ".renameSync .moveSync " + _of_fs("rename", "move"): do.on_pair("mv"),
            ".copyFile .copyFileSync .cpSync .copySync " + _of_fs("cp", "copy"): do.on_pair("cp -r"),
            ".chmod .chmodSync": do.change_mode,
            "process.chdir": do.change_folder,
            "fetch https.get http.get axios.get": do.request,
            "URL": do.first,
            ".mkdtemp .mkdtempSync": lambda snippet, invocation: invocation.text(0) + "XXXXXX",
            "atob": do.decode,
            "Buffer.from": _node_buffer,
            "path.join join": do.concatenate_paths,
            "path.resolve resolve": do.join_paths,
            "path.dirname dirname": do.parent,
            "require import": lambda snippet, invocation: invocation.text(0).removeprefix("node:").replace("/", "."),
            ".homedir": do.known("HOME"),
            ".tmpdir": do.temp_folder(),
            "process.cwd": do.known("PWD"),
        }
    ),
    comment=r"//[^\n]*+|/\*.*?(?:\*/|\Z)",
    interpolation=r"\$\{([^{}]*+)\}",
    constants={f"process.env.{name}": do.known(name) for name in ("HOME", "PWD", "TMPDIR")}
    | dict.fromkeys(("__dirname", "import.meta.dirname", "import.meta.dir"), do.own_folder),
)

RUBY = Language(
    by_name(
        {
            "system exec spawn Kernel.system Kernel.exec Process.spawn Open3.capture2 Open3.capture2e Open3.capture3"
            " Open3.popen3": do.run,
            "puts print p": do.show,
            "IO.popen": do.run_first,
            "eval instance_eval": do.evaluate,
            ".rm_rf .rm_r .rmtree .remove_dir .remove_entry .remove_entry_secure": do.on_each("rm -r"),
            "File.delete File.unlink FileUtils.rm FileUtils.rm_f FileUtils.remove": do.on_each("rm"),
            "File.read File.readlines File.binread File.foreach IO.read IO.readlines YAML.load_file": do.read_file,
            "File.write File.binwrite File.truncate IO.write": do.write_file,
            "File.open File.new open": do.open_file,
            "FileUtils.mv FileUtils.move File.rename": do.on_pair("mv"),
            "FileUtils.cp FileUtils.cp_r FileUtils.copy": do.on_pair("cp -r"),
            "File.chmod FileUtils.chmod FileUtils.chmod_R": do.change_mode,
            "Dir.chdir": do.change_folder,
            "URI.open Net.HTTP.get": do.request,
            "URI URI.parse": do.first,
            "Dir.mktmpdir": do.temp_folder("/tmpXXXXXX"),
            "Base64.decode64": do.decode,
            "File.join": do.concatenate_paths,
            "File.expand_path": do.expand_home,
            "Dir.glob": do.glob,
            "ENV ENV.fetch": do.environment,
        }
    ),
    comment=r"#[^\n]*+",
    strings=rf'%[qQwx]{_DELIMITED}|"(?>(?:#\{{[^{{}}]*+\}}|[^"\\]|\\.?)*)(?:"|\Z)',
    members=r"\.|::",
    interpolation=r"#\{([^{}]*+)\}",
    backquotes_run=True,
    bare_calls=True,
    constants={"Dir.home": do.known("HOME"), "Dir.pwd": do.known("PWD"), "STDIN.read": do.standard_input},
)

PERL = Language(
    by_name(
        {
            "system exec readpipe": do.run,
            "eval": do.evaluate,
            ".rmtree .remove_tree": do.on_each("rm -r"),
            "print say": do.show,
            "unlink": do.on_each("rm"),
            "open": _perl_open,
            ".read_file .slurp": do.read_file,
            "write_file truncate": do.write_file,
            "rename move": do.on_pair("mv"),
            "copy": do.on_pair("cp"),
            "chmod": do.change_mode,
            "chdir": do.change_folder,
            "get LWP.Simple.get": do.request,
            ".decode_base64": do.decode,
            "glob": lambda snippet, call: do.glob(snippet, Invocation([do.expand_home(snippet, call)])),
            "$ENV": do.environment,
        }
    ),
    comment=rf"\$[#'\"`]|#[^\n]*+|{_PERL_EDIT}|s(?:\{{[^}}]{{0,400}}+\}}){{2}}(?![a-z]*e)",
    strings=rf"(?:q[qwx]?|m|qr){_DELIMITED}",
    members=r"::|->",
    interpolation=r"(\$ENV\{\w++\}|\$[A-Za-z_]\w*+)",
    backquotes_run=True,
    bare_calls=True,
)

PHP = Language(
    by_name(
        {
            "system exec shell_exec passthru popen proc_open": do.run_first,
            "eval": do.evaluate,
            "unlink": do.delete,
            "file_get_contents readfile file parse_ini_file": do.read_file,
            "file_put_contents": do.write_file,
            "fopen": do.open_file,
            "rename": do.on_pair("mv"),
            "copy": do.on_pair("cp"),
            "chmod": do.change_mode,
            "chdir": do.change_folder,
            "base64_decode": do.decode,
            "getenv $_ENV $_SERVER": do.environment,
        }
    ),
    comment=r"(?://|#)[^\n]*+|/\*.*?(?:\*/|\Z)",
    members=r"::|->",
    interpolation=r"(\$[A-Za-z_]\w*+)",
    backquotes_run=True,
)

AWK = Language(
    {
        "system": do.run_first,
        "ENVIRON": do.environment,
        "sprintf": lambda _, call: call.text(0).replace("%s", COMPUTED),
    },
    comment=r"#[^\n]*+",
    members="(?!)",
)

LUA = Language(
    by_name({"os.execute io.popen": do.run_first, "os.remove": do.delete, "io.open": do.open_file}), r"--[^\n]*+"
)
