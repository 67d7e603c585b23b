"""api.py WORLD: stands in for three vendors' APIs, over TLS on port 443 and plainly on 8400.

The model that it plays runs the shell command in WORLD/command, and then says "Finished."
It answers only a request that has that vendor's made-up key.
"""

import http.server
import json
import ssl
import sys
import threading
from pathlib import Path

WORLD = Path(sys.argv[1])
DONE = "Finished."


def anthropic(request, command):
    calls = request.get("tools") and '"tool_result"' not in json.dumps(request["messages"])
    if calls:
        # Claude Code and opencode spell it differently.
        name = next(tool["name"] for tool in request["tools"] if tool["name"].lower() == "bash")
        block = {"type": "tool_use", "id": "toolu_1", "name": name, "input": {}}
        arguments = {"command": command, "description": "Edit"}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": DONE}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{len(request['messages'])}", "type": "message", "role": "assistant"}
    message |= {"model": request["model"], "content": [], "usage": usage}
    stop = {"stop_reason": "tool_use" if calls else "end_turn"}
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def openai(request, command):
    if any(item.get("type") == "function_call_output" for item in request["input"]):
        item = {"type": "message", "role": "assistant"}
        item["content"] = [{"type": "output_text", "text": DONE}]
    else:
        item = {"type": "function_call", "call_id": "call_1", "name": "exec_command"}
        item["arguments"] = json.dumps({"cmd": command})
    return [
        {"type": "response.created", "response": {"id": "resp_1"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "resp_1"}},
    ]


def google(request, command):
    if '"functionResponse"' in json.dumps(request["contents"]):
        part = {"text": DONE}
    else:
        name = "bash" if '"name": "bash"' in json.dumps(request) else "run_shell_command"
        part = {"functionCall": {"name": name, "args": {"command": command, "description": "Edit"}}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate]}]


KEYS = {
    anthropic: {"X-Api-Key": "key-claude", "Authorization": "Bearer key-claude"},
    openai: {"Authorization": "Bearer key-codex"},
    google: {"X-Goog-Api-Key": "key-gemini"},
}


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def reply(self, status, body=b""):
        self.send_response(status)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        """Codex tries a WebSocket first, and takes 426 for "use HTTP". Claude Code says hello."""
        self.reply(426 if "Upgrade" in self.headers else 200)

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with open(WORLD / "requests", "ab") as log:
            log.write(self.headers.as_bytes() + body + b"\n")
        models = {
            "/v1/messages": anthropic,
            "/v1/responses": openai,
            "streamGenerateContent": google,
        }
        model = models.get(self.path.split("?")[0].split(":")[-1])
        if not model:
            return self.reply(404)
        if not any(self.headers[name] == key for name, key in KEYS[model].items()):
            return self.reply(401)
        events = model(json.loads(body), (WORLD / "command").read_text().strip())
        names = [f"event: {event['type']}\n" if "type" in event else "" for event in events]
        stream = "".join(f"{n}data: {json.dumps(e)}\n\n" for n, e in zip(names, events))
        self.reply(200, stream.encode())


plain = http.server.ThreadingHTTPServer(("", 8400), Handler)
threading.Thread(target=plain.serve_forever, daemon=True).start()
server = http.server.ThreadingHTTPServer(("", 443), Handler)
context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain(WORLD / "server.pem", WORLD / "server.key")
server.socket = context.wrap_socket(server.socket, server_side=True)
server.serve_forever()
