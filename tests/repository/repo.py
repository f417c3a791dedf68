"""A real repository to look at."""

import os
import subprocess
from pathlib import Path

from guard.repository import Repository


class Repo:
    def __init__(self, root, *options):
        self.root = Path(root).resolve()
        self.root.mkdir(parents=True, exist_ok=True)
        self.git("init", "-q", "-b", "main", *options)

    def git(self, *args, check=True):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        env = {"HOME": str(self.root.parent), "PATH": os.environ["PATH"]}
        done = subprocess.run(["git", *identity, *args], cwd=self.root, env=env, check=check, capture_output=True)
        return os.fsdecode(done.stdout).strip()

    def write(self, name, content="x"):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return str(path)

    def commit(self, files=()):
        for name, content in dict(files).items():
            self.write(name, content)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "work")
        return self.git("rev-parse", "HEAD")

    @property
    def seen(self):
        return Repository(str(self.root))
