"""A scripted model behind the APIs of Anthropic, OpenAI and Google. It asks for each step in turn, then says "done"."""

import json
from http.server import BaseHTTPRequestHandler


def anthropic(step, number):
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "done"}
    if step:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": step["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step["input"])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "mock", "content": []}
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if step else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def openai_responses(step, number):
    item = {"type": "message", "role": "assistant", "id": "m", "content": [{"type": "output_text", "text": "done"}]}
    if step and isinstance(step["input"], str):
        item = step | {"type": "custom_tool_call", "call_id": f"call_{number}"}
    elif step:
        item = {"type": "function_call", "call_id": f"call_{number}", "arguments": json.dumps(step["input"])}
        item |= {key: value for key, value in step.items() if key != "input"}
    response = {"id": f"resp_{number}", "usage": {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def openai_chat(step, number):
    delta = {"role": "assistant", "content": None if step else "done"}
    if step:
        function = {"name": step["name"], "arguments": json.dumps(step["input"])}
        delta["tool_calls"] = [{"index": 0, "id": f"call_{number}", "type": "function", "function": function}]
    choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if step else "stop"}
    chunk = {"id": f"c{number}", "object": "chat.completion.chunk", "created": 1, "model": "mock", "choices": [choice]}
    return [chunk | {"usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}}, "[DONE]"]


def google(step, _number):
    part = {"functionCall": {"name": step["name"], "args": step["input"]}} if step else {"text": "done"}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": {"promptTokenCount": 1, "totalTokenCount": 2}}]


STREAMS = {
    "/messages": anthropic,
    "/responses": openai_responses,
    "/chat/completions": openai_chat,
    "streamGenerateContent": google,
}


class Model(BaseHTTPRequestHandler):
    """The server has the `steps` that are left, and keeps what it was sent in `heard`."""

    def do_GET(self):
        self.send(json.dumps({"data": [], "models": []}))

    def do_POST(self):
        text = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        self.server.heard.append(text)
        stream = next((stream for ending, stream in STREAMS.items() if ending in self.path), None)
        if stream is None or "count_tokens" in self.path:
            return self.send(json.dumps(google(None, 0)[0] | {"input_tokens": 1, "totalTokens": 1}))
        step = self.server.steps.pop(0) if json.loads(text).get("tools") and self.server.steps else None
        return self.send("".join(map(_event, stream(step, len(self.server.heard)))), "text/event-stream")

    def send(self, text, kind="application/json"):
        self.send_response(200)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def _event(data):
    if isinstance(data, str):
        return f"data: {data}\n\n"
    return (f"event: {data['type']}\n" if "type" in data else "") + f"data: {json.dumps(data)}\n\n"
