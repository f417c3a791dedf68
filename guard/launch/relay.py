"""Stands between a client and a stdio server, and passes on every line that the server's pin does not object to."""

import json
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import suppress

from guard.jsonc import Json, table
from guard.launch.holder import PinHolder
from guard.model import KIB, MAX_PAYLOAD, MIB
from guard.policy.pins import valid_json
from guard.scan.listing import JsonObject, Kind
from guard.scan.messages import readable

_LISTS = {"tools": Kind.TOOL, "prompts": Kind.PROMPT}
_USES = {"tools/call": Kind.TOOL, "prompts/get": Kind.PROMPT}
_DEFINING = (b'"tools"', b'"prompts"', b'"instructions"')
_USING = (b'"tools', b'"prompts')
_INVALID_PARAMS = -32602


def interpose(holder: PinHolder) -> None:
    """Puts a relay on this process's stdin and stdout. The server then keeps the process id, signals and exit code."""
    (server_in, to_server), (from_server, server_out) = os.pipe(), os.pipe()
    # Forked twice, so that the server has no child that it does not know of.
    if not (child := os.fork()):
        try:
            if not os.fork():
                os.close(server_in)
                os.close(server_out)
                _Relay(holder).run(to_server, from_server)
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    os.dup2(server_in, 0)
    os.dup2(server_out, 1)


class _Relay:
    def __init__(self, holder: PinHolder) -> None:
        self._holder = holder
        self._judging, self._writing = threading.Lock(), threading.Lock()

    def run(self, to_server: int, from_server: int) -> None:
        """Until the server's output ends, so that its last words after a signal still arrive."""
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            signal.signal(number, signal.SIG_IGN)
        threading.Thread(target=self._pass_requests, args=(to_server,), daemon=True).start()
        for line in self._lines(from_server):
            if _may_hold(line, _DEFINING):
                with self._judging:
                    line = self._from_server(line)
            with self._writing:
                _write(1, line)

    def _pass_requests(self, to_server: int) -> None:
        try:
            with suppress(OSError):
                for line in self._lines(0):
                    _write(to_server, self._from_client(line) if _may_hold(line, _USING) else line)
        finally:
            os.close(to_server)

    def _from_server(self, line: bytes) -> bytes:
        """Judged by its shape, not by the request that it answers: clients differ in which ids they take for equal."""
        try:
            value, ambiguous = _parse(line)
            changed = [self._filter(table(message, "result")) for message in _batch(value)]
            return _line(value) if ambiguous or any(changed) else line
        except (ValueError, RecursionError):
            self._holder.withheld("a line that speaks of tools, prompts or instructions cannot be read as JSON")
            return b""

    def _filter(self, result: JsonObject) -> bool:
        """Takes out of `result` what differs from the pin, and says whether there was any."""
        before = dict(result)
        for key in _LISTS.keys() & result.keys():
            result[key] = self._holder.shown(_LISTS[key], result[key])
        if "instructions" in result and not self._holder.shows_instructions(result["instructions"]):
            del result["instructions"]
        return result != before

    def _from_client(self, line: bytes) -> bytes:
        try:
            value, _ = _parse(line)
        except (ValueError, RecursionError):
            return self._unreadable_request(line)
        messages = _batch(value)
        passed = [message for message in messages if not self._refuse(table(message))]
        if len(passed) == len(messages):
            return line
        return _line(passed) if passed else b""

    def _unreadable_request(self, line: bytes) -> bytes:
        """The server will reject it, unless its parser is more lenient and finds a call in it."""
        if not any(method.encode() in line.replace(b"\\", b"") for method in _USES):
            return line
        with self._judging:
            self._holder.withheld("a call cannot be read as JSON")
        return b""

    def _refuse(self, request: JsonObject) -> bool:
        if not (kind := _USES.get(str(request.get("method")))):
            return False
        with self._judging:
            reason = self._holder.refusal(kind, str(table(request, "params").get("name")))
        if reason and "id" in request:
            error: Json = {"code": _INVALID_PARAMS, "message": reason}
            with self._writing:
                _write(1, _line({"jsonrpc": "2.0", "id": request["id"], "error": error}))
        return bool(reason)

    def _lines(self, descriptor: int) -> Iterator[bytes]:
        with open(descriptor, "rb", buffering=64 * KIB, closefd=False) as stream:
            while line := stream.readline(MAX_PAYLOAD + 1):
                if len(line) > MAX_PAYLOAD:
                    with self._judging:
                        self._holder.withheld(f"a message is over the limit of {MAX_PAYLOAD // MIB} MiB, so it ends")
                    return
                yield line


def _may_hold(line: bytes, words: tuple[bytes, ...]) -> bool:
    """Also with a letter escaped. Most lines do not, and are passed on without being parsed."""
    return any(word in line for word in words) or (b"\\u00" in line and (b"\\u006" in line or b"\\u007" in line))


def _parse(line: bytes) -> tuple[Json, bool]:
    """Also whether another parser could read it otherwise: it repeats a key, or holds what may end a line."""
    ambiguous = b"\r" in line.rstrip()

    def as_dict(pairs: list[tuple[str, Json]]) -> JsonObject:
        nonlocal ambiguous
        members = dict(pairs)
        ambiguous |= len(members) < len(pairs)
        return members

    return json.loads(readable(line), object_pairs_hook=as_dict), ambiguous


def _batch(value: Json) -> list[Json]:
    return value if isinstance(value, list) else [value]


def _line(value: Json) -> bytes:
    return f"{valid_json(json.dumps(value, separators=(',', ':')))}\n".encode()


def _write(descriptor: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(descriptor, rest) :]
