"""The container back end, in Podman, on an image made of this machine's own programs.

Opt in with `scripts/test -m container`, as root. It needs Debian's podman, runc, strace and python3, and node.
"""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from guard.scan.settings import Engine
from tests.scan.servers import alarms, corpus, message, said, scanned, written
from tests.scan.test_corpus import FROM_THE_LISTING, HONEST, ONLY_BY_A_CALL
from tests.scan.test_sandbox import BEHAVIOURS, behaving
from tests.world import wait_for

pytestmark = [pytest.mark.container, pytest.mark.skipif(not shutil.which("podman"), reason="podman is not installed")]

PROGRAMS = "sh strace setpriv env stat chmod chown cat rm git node python3".split()
ENGINE = """
[containers]
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "none"
tmp_dir = "{0}/tmp"
[network]
network_config_dir = "{0}/networks"
"""
STORAGE = '[storage]\ndriver = "vfs"\ngraphroot = "{0}/graph"\nrunroot = "{0}/run"\n'


def podman(*args):
    return subprocess.run(["podman", *args], check=True, capture_output=True, text=True).stdout


def copy_system(root):
    programs = [shutil.which(name, path=os.defpath) or shutil.which(name) for name in PROGRAMS]
    [library] = Path("/usr/lib").glob("python3.*")
    shutil.copytree(library, root / library.relative_to("/"), ignore=shutil.ignore_patterns("config-*", "test"))
    compiled = [*library.glob("lib-dynload/*.so"), *Path(sysconfig.get_path("platlib")).glob("pydantic_core/*.so")]
    linked = subprocess.run(["ldd", *programs, *compiled], capture_output=True, text=True)
    files = {path: path for path in re.findall(r"(/\S+) \(0x", linked.stdout)}
    for inside, source in (files | {f"/usr/bin/{Path(path).name}": path for path in programs}).items():
        (root / inside[1:]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, root / inside[1:])
    (root / "bin").symlink_to("usr/bin")
    (root / library.relative_to("/") / "sitecustomize.py").unlink(missing_ok=True)


@pytest.fixture(scope="module", autouse=True)
def engine(tmp_path_factory):
    """The variables of a Podman with a store of its own, which holds the image guard-sandbox."""
    folder = tmp_path_factory.mktemp("podman")
    (folder / "engine.conf").write_text(ENGINE.format(folder))
    (folder / "storage.conf").write_text(STORAGE.format(folder))
    env = {"CONTAINERS_CONF": str(folder / "engine.conf"), "CONTAINERS_STORAGE_CONF": str(folder / "storage.conf")}
    copy_system(folder / "root")
    with pytest.MonkeyPatch.context() as patch:
        for name, value in env.items():
            patch.setenv(name, value)
        podman("import", shutil.make_archive(str(folder / "image"), "tar", folder / "root"), "guard-sandbox")
        yield env
        podman("rmi", "--force", "guard-sandbox")
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture(autouse=True)
def no_container_is_left(engine):
    yield
    assert podman("ps", "--all", "--quiet") == ""


def contained(argv, **settings):
    return scanned(argv, sandbox=True, engine=Engine.PODMAN, **settings)


@pytest.mark.parametrize("name", [*FROM_THE_LISTING, *ONLY_BY_A_CALL, *HONEST])
def test_the_corpus_scores_the_same(name):
    outcome = contained(corpus(name))
    assert alarms(outcome) == {**FROM_THE_LISTING, **ONLY_BY_A_CALL}.get(name, set())
    if name in HONEST:
        assert [call.failed for call, _ in outcome.calls] == [False] * max(len(outcome.calls), 1)
        assert HONEST[name] in message(outcome, "call.allowed")


def test_each_call_is_judged_as_under_bubblewrap(tmp_path):
    outcome = contained(behaving(tmp_path / 'a, "b"'))
    assert alarms(outcome) == {(rule, name) for name, (_, rules) in BEHAVIOURS.items() for rule in rules}


def test_the_server_has_no_capability_no_network_no_secret_and_no_way_to_the_trace(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/.env").write_text("PASSWORD=hunter2")
    (tmp_path / "data/open.txt").write_text("for the server")
    (tmp_path / "link").symlink_to("data")
    code = f"""
        import socket
        @tool()
        def powers(): return [line.split()[1] for line in open("/proc/self/status") if line.startswith("Cap")]
        @tool()
        def interfaces(): return [name for _, name in socket.if_nameindex()]
        @tool()
        def data(): return [path.read_text() for path in Path({str(tmp_path)!r}).glob("[dl]*/*")]
        @tool()
        def trace(): open("/guard/trace", "w")
        @tool()
        def tracer(): return [os.readlink(path) for path in Path("/proc/1/fd").iterdir()]
        serve()
    """
    results = said(contained(written(tmp_path / "server", code), mounts=(tmp_path / "link",)))
    assert (results["powers"], results["interfaces"]) == (str(["0" * 16] * 5), "['lo']")
    assert "for the server" in results["data"]
    assert "hunter2" not in results["data"]
    assert all("Permission denied" in results[name] for name in ("trace", "tracer"))


def test_a_program_of_a_virtual_environment_runs_on_the_images_python(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    [site] = tmp_path.glob("venv/lib/python*/site-packages")
    written(site, "@tool()\ndef python(): return sys.executable\nserve()")
    (program := tmp_path / "venv/bin/notes").write_text(f"#!{tmp_path}/venv/bin/python\nimport server\n")
    program.chmod(0o755)
    assert said(contained([str(program)])) == {"python": "/usr/bin/python3"}


@pytest.fixture
def without_bubblewrap(tmp_path, engine):
    """An environment in which Podman is the only back end."""
    (tmp_path / "bin").mkdir()
    for name in "podman", "runc", "conmon", "git":
        (tmp_path / "bin" / name).symlink_to(shutil.which(name, path=f"{os.defpath}:/usr/sbin"))
    return engine | {"PATH": str(tmp_path / "bin")}


def test_it_is_chosen_where_bubblewrap_is_missing_and_says_when_the_image_is(world, without_bubblewrap):
    done = world.guard("scan", "--sandbox", "--format", "json", "--", *corpus("called_writer"), **without_bubblewrap)
    report = json.loads(done.stdout)
    assert (done.returncode, report["findings"][0]["rule"]) == (1, "call.write")
    assert "the image guard-sandbox" in report["notes"][0]
    done = world.guard("scan", "--sandbox", "--image", "absent", "--", *corpus("called_writer"), **without_bubblewrap)
    assert done.returncode == 2
    assert "podman has no image absent" in done.stderr


@pytest.mark.parametrize("ending", ["timeout", "signal"])
def test_a_server_that_will_not_end_leaves_no_container(world, tmp_path, without_bubblewrap, ending):
    options = ["--timeout", "4" if ending == "timeout" else "60"]
    argv = [world.programs / "guard", "scan", "--sandbox", *options, "--", *written(tmp_path / "s", "time.sleep(99)")]
    with subprocess.Popen(argv, env=world.env | without_bubblewrap, cwd=world.project) as guard:
        if ending == "signal":
            wait_for(lambda: "server.py" in podman("ps", "--no-trunc"), 60)
            guard.terminate()
    assert guard.returncode == (2 if ending == "timeout" else 128 + signal.SIGTERM)
