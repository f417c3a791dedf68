"""One run of an agent, in namespaces that have only a loopback, and that take all its processes with them."""

import fcntl
import json
import os
import pty
import re
import select
import socket
import struct
import subprocess
import sys
import termios
import threading
import time
from http.server import ThreadingHTTPServer
from pathlib import Path

from tests.outside.agents.cursor_backend import Backend
from tests.outside.agents.models import Model
from tests.outside.agents.programs import PORT

UNPRIVILEGED = ["unshare", "--map-user=1000", "--map-group=1000"]
"""Claude Code does not skip its prompts for root."""
QUESTION = re.compile(r"trust(this|the)(folder|files|contents|directory)|newmcpservers?found|confirmfoldertrust", re.I)
ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\].*?(?:\x07|\x1b\\))")
QUERIES = {b"\x1b[6n": b"\x1b[1;1R", b"\x1b[c": b"\x1b[?62c"}
LONGEST, SETTLED = 120, 10


def headless(spec):
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    # Only the namespace's root sees the staged files as root's, which some agents insist on.
    user = [] if spec["etc"] and spec["agent"] != "claude" else UNPRIVILEGED
    done = subprocess.run(user + spec["argv"], cwd=spec["cwd"], env=spec["env"], timeout=300, **streams)
    return {"output": done.stdout.decode(errors="replace"), "asked": False}


def at_terminal(spec):
    """Watches until the screen has shown no new word for a while. Answers a question with `keys`."""
    keyboard, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 50, 160, 0, 0))
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    env = spec["env"] | {"TERM": "xterm-256color"}
    subprocess.Popen(["setsid", "-c", *UNPRIVILEGED, *spec["argv"]], cwd=spec["cwd"], env=env, **streams)
    raw, text, words, asked, end = b"", "", set(), False, time.monotonic() + LONGEST
    while time.monotonic() < end:
        if not select.select([keyboard], [], [], 1)[0]:
            continue
        raw += (chunk := os.read(keyboard, 1 << 16))
        os.write(keyboard, b"".join(answer for query, answer in QUERIES.items() if query in chunk))
        text = ESCAPES.sub(" ", raw.decode(errors="replace"))
        if len(seen := set(re.findall(r"[a-z]{4,}", text))) > max(len(words), 5):
            words, end = seen, time.monotonic() + SETTLED
        if not asked and (asked := bool(QUESTION.search("".join(text.split())))):
            for delay, key in enumerate(spec["keys"], start=2):
                threading.Timer(delay, os.write, (keyboard, key.encode())).start()
    return {"output": " ".join(text.split()), "asked": asked}


def main(file):
    spec = json.loads(file.read_text())
    if spec["etc"]:
        subprocess.run(["mount", "-t", "overlay", "-o", f"lowerdir={spec['etc']}:/etc", "none", "/etc"], check=True)
    with socket.socket() as link:  # SIOCSIFFLAGS, IFF_UP
        fcntl.ioctl(link, 0x8914, struct.pack("16sH14x", b"lo", 1))
    server = ThreadingHTTPServer(("127.0.0.1", PORT), Backend if spec["agent"] == "cursor" else Model)
    server.steps, server.heard, server.handle_error = spec["steps"], [], lambda *_: None
    threading.Thread(target=server.serve_forever, daemon=True).start()
    outcome = at_terminal(spec) if spec["interactive"] else headless(spec)
    file.write_text(json.dumps(outcome | {"heard": "\n".join(server.heard), "left": len(server.steps)}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
