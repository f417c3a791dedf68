"""On every supported platform the guard installs without a compiler, and its relay compiles.

Opt in with `scripts/test -m delivery`: it asks the package index, and downloads uv and zig. Nothing here runs on a Mac.
"""

import os
import platform
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
BUILD = runpy.run_path(str(CHECKOUT / "hatch_build.py"))
# By uv's name: zig's name, and how a program for that platform starts.
PLATFORMS = {
    "aarch64-apple-darwin": ("aarch64-macos.13.0", bytes.fromhex("cffaedfe0c000001")),
    "x86_64-apple-darwin": ("x86_64-macos.13.0", bytes.fromhex("cffaedfe07000001")),
    "aarch64-manylinux_2_28": ("aarch64-linux-gnu.2.28", b"\x7fELF"),
    "x86_64-manylinux_2_28": ("x86_64-linux-gnu.2.28", b"\x7fELF"),
}
MACOS = {"MACOSX_DEPLOYMENT_TARGET": "13.0"}


@pytest.mark.parametrize(
    ("reported", "tag"),
    [
        ("macosx-15.4-arm64", "macosx_15_0_arm64"),
        ("macosx-26-x86_64", "macosx_26_0_x86_64"),
        ("macosx-10.9-universal2", f"macosx_11_0_{platform.machine()}"),
        ("linux-aarch64", "linux_aarch64"),
    ],
)
def test_the_wheel_gets_a_tag_that_installers_know(monkeypatch, reported, tag):
    monkeypatch.setenv("_PYTHON_HOST_PLATFORM", reported)
    assert BUILD["platform_tag"]() == tag


def run(*command, **variables):
    done = subprocess.run(command, cwd=CHECKOUT, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
    return done.stdout


@pytest.fixture(scope="module")
def tools(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tools")
    run(sys.executable, "-m", "venv", folder)
    run(folder / "bin/pip", "install", "--quiet", "uv", "ziglang")
    return folder / "bin"


@pytest.mark.delivery
@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13", "3.14"])
@pytest.mark.parametrize("target", PLATFORMS)
def test_every_version_that_an_installer_would_choose_has_a_wheel(tools, target, python):
    """An installer takes the newest version even if that must be compiled, so having some wheel is not enough."""
    resolve = [tools / "uv", "pip", "compile", CHECKOUT / "pyproject.toml", "--extra=scan", "--no-header"]
    resolve += [f"--python-platform={target}", f"--python-version={python}"]
    chosen = run(*resolve, **MACOS)
    assert "google-re2==" in chosen
    assert run(*resolve, "--only-binary=:all:", **MACOS) == chosen


@pytest.mark.delivery
@pytest.mark.parametrize("target", PLATFORMS)
def test_the_relay_compiles_without_a_warning(tools, target, tmp_path, monkeypatch):
    triple, start = PLATFORMS[target]
    monkeypatch.setenv("CC", f"{tools}/python -m ziglang cc -target {triple}")
    assert BUILD["compile_relay"](tmp_path / "relay", "0" * 16, "-Werror")
    assert (tmp_path / "relay").read_bytes().startswith(start)


@pytest.mark.delivery
def test_a_wheel_built_by_a_pyenv_python_on_a_mac_installs_there(tools, tmp_path):
    compiler = f"{tools}/python -m ziglang cc -target aarch64-macos.13.0"
    build = [sys.executable, "-m", "hatchling", "build", "--target=wheel", f"--directory={tmp_path}"]
    run(*build, CC=compiler, _PYTHON_HOST_PLATFORM="macosx-13.4-arm64")
    [wheel] = tmp_path.glob("*-macosx_13_0_arm64.whl")
    install = [tools / "uv", "pip", "install", "--python-platform=aarch64-apple-darwin", "--only-binary=:all:"]
    run(*install, f"--python={sys.executable}", f"--target={tmp_path}/mac", wheel, **MACOS)
    assert (tmp_path / "mac/bin/guard-hook").read_bytes().startswith(PLATFORMS["aarch64-apple-darwin"][1])
