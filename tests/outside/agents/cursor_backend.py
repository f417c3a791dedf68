"""A scripted stand-in for Cursor's backend (Connect over HTTP/1.1). The real runtime executes each step, with hooks."""

import gzip
import io
import itertools
import json
import struct
import threading

from tests.outside.agents.models import Model

STEP_SECONDS = 60


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(*fields):
    """Protobuf, from pairs of a field's number and its value."""
    data = b""
    for number, value in fields:
        if isinstance(value, int):
            data += varint(number << 3) + varint(value)
        elif value is not None:
            raw = value.encode() if isinstance(value, str) else value
            data += varint(number << 3 | 2) + varint(len(raw)) + raw
    return data


def fields_of(data):
    stream, found = io.BytesIO(data), {}

    def number():
        byte = stream.read(1)[0]
        return byte if byte < 128 else byte & 127 | number() << 7

    while stream.tell() < len(data):
        field, kind = divmod(number(), 8)
        found[field] = number() if kind == 0 else stream.read(number() if kind == 2 else {1: 8, 5: 4}[kind])
    return found


def request(name, given, call):
    """The field of `ExecServerMessage` that asks for a step."""
    if name == "shell":
        command = given["command"]
        parsed = message((2, message((1, command.split()[0]), (3, command))))
        return 14, message((1, command), (3, 30000), (4, call), (5, command.split()[0]), (8, parsed))
    if name == "read":
        return 7, message((1, given["path"]), (2, call))
    if name == "write":
        return 3, message((1, given["path"]), (2, given["text"]), (3, call))
    if name == "mcp":
        server, tool = given["server"], given["tool"]
        return 11, message((1, f"{server}-{tool}"), (3, call), (4, server), (5, tool))
    return 10, b""  # the context, which starts the MCP servers


class Backend(Model):
    protocol_version = "HTTP/1.1"
    arrived = threading.Condition()
    appends = {}  # noqa: RUF012  # one run per process

    def do_GET(self):
        self.send(json.dumps({"items": [{"id": "mock-model", "displayName": "mock"}]}))

    def do_POST(self):
        body = self.body()
        if self.path.endswith("RunSSE"):
            return self.converse()
        if self.path.endswith("BidiAppend"):
            append = fields_of(body)
            with self.arrived:
                self.appends[append.get(3, 0)] = fields_of(append.get(4) or bytes.fromhex(append.get(1, b"").decode()))
                self.arrived.notify_all()
        if "json" in self.headers.get("content-type", ""):
            return self.send(json.dumps({"accessToken": "dummy-token"} if "api_key" in self.path else {}))
        return self.send("", "application/proto")

    def body(self):
        if self.headers.get("transfer-encoding") == "chunked":
            data = b""
            while size := int(self.rfile.readline(), 16):
                data += self.rfile.read(size + 2)[:-2]
            self.rfile.readline()
        else:
            data = self.rfile.read(int(self.headers.get("content-length", 0)))
        return gzip.decompress(data) if self.headers.get("content-encoding") == "gzip" else data

    def converse(self):
        self.send_response(200)
        self.send_header("content-type", "application/connect+proto")
        self.send_header("transfer-encoding", "chunked")
        self.end_headers()
        steps, self.server.steps, answers = self.server.steps, [], self.answers()
        for number, step in enumerate([{"name": "context", "input": {}}, *steps], start=1):
            asked = request(step["name"], step["input"], f"call_{number}")
            self.frame(message((2, message((1, number), (15, f"step{number}"), asked))))
            for answer in answers:
                self.server.heard.append(answer.get(2, b"").decode(errors="replace"))
                closed = fields_of(answer.get(5, b"")).get(1)
                if closed and fields_of(closed).get(1) == number:
                    break
        self.frame(message((1, message((1, message((1, "done")))))))
        self.frame(message((1, message((14, b"")))))
        self.frame(b"{}", flag=2)
        self.wfile.write(b"0\r\n\r\n")

    def answers(self):
        """They arrive at once over several connections, each with its number."""
        for number in itertools.count():
            with self.arrived:
                if not self.arrived.wait_for(lambda number=number: number in self.appends, STEP_SECONDS):
                    return
            yield self.appends[number]

    def frame(self, data, flag=0):
        framed = struct.pack(">BI", flag, len(data)) + data
        self.wfile.write(b"%x\r\n%s\r\n" % (len(framed), framed))
