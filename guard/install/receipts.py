"""Which files `init` has changed and what it added to them, so that `uninstall` can undo just that."""

import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel

from guard import state
from guard.install.editor import Addition
from guard.jsonc import KeyPath
from guard.model import MAX_POLICY, GuardError
from guard.text import read_bytes, write_atomically


class Receipt(BaseModel, frozen=True):
    file: Path
    created: tuple[KeyPath, ...] = ()
    added: tuple[Addition, ...] = ()


class Receipts:
    """One file each, so that two runs at once lose nothing. A damaged one counts as missing."""

    def __init__(self, folder: Path, *, home: Path | None = None, root: Path = Path("/")) -> None:
        """With a `home` they are that user's, and private. Files are named as they will be once `root` is `/`."""
        self._folder, self._home, self._root = folder, home, root
        self.is_staged = root != Path("/")

    @classmethod
    def of_user(cls, home: str) -> "Receipts":
        return cls(Path(home, state.STATE, "installs"), home=Path(home))

    def files(self) -> list[Path]:
        return sorted(receipt.file for path in self._folder.glob("*.json") if (receipt := _read(path)))

    def get(self, file: Path) -> Receipt | None:
        return _read(self._path(file))

    def put(self, file: Path, created: Iterable[KeyPath], added: Iterable[Addition] = ()) -> None:
        receipt = Receipt(file=self._final(file), created=(*dict.fromkeys(created),), added=(*dict.fromkeys(added),))
        if receipt != self.get(file):
            if self._home:
                state.state_dir(self._home)
            text = json.dumps({"file": str(receipt.file), "created": receipt.created, "added": receipt.added})
            write_atomically(self._path(file), text.encode(), 0o600 if self._home else 0o644)

    def drop(self, file: Path) -> None:
        if self.get(file):
            self._path(file).unlink(missing_ok=True)

    def _final(self, file: Path) -> Path:
        return "/" / file.relative_to(self._root)

    def _path(self, file: Path) -> Path:
        return self._folder / f"{hashlib.sha256(os.fsencode(self._final(file))).hexdigest()[:16]}.json"


def _read(path: Path) -> Receipt | None:
    try:
        return Receipt.model_validate(json.loads(read_bytes(path, MAX_POLICY) or b""))
    except (GuardError, ValueError):
        return None
