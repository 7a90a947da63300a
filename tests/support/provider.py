"""A loopback stand-in for the model providers, which the real SDKs can talk to.

    with Provider(lambda asked: {"verdict": "APPROVE"}) as provider:
        subprocess.run([...], env=provider.env())

`answer` is called on the request's own thread, and returns a str, a dict or an `Answer`.
"""

import json
import secrets
import socket
import sys
import threading
from contextlib import suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support import wires
from tests.support.wires import Answer, Asked

__all__ = ["Answer", "Asked", "Provider"]


class Provider(ThreadingHTTPServer):
    request_queue_size = 512
    block_on_close = False

    def __init__(self, answer, *, ollama_window=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answer = answer
        self.ollama_window = ollama_window  # what Ollama's /api/ps reports; None makes that a 404
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.key = f"made-up-{secrets.token_hex(12)}"
        self.requests: list[Asked] = []
        self.closing = threading.Event()
        self.connections = set()
        self.crashes = []

    def env(self):
        """Variables that point Anthropic, OpenAI, Google and names with no prefix here."""
        return {
            "ANTHROPIC_API_KEY": self.key,
            "ANTHROPIC_BASE_URL": self.url,
            "OPENAI_API_KEY": self.key,
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "GEMINI_API_KEY": self.key,
            "GOOGLE_GEMINI_BASE_URL": self.url,
        }

    def __enter__(self):
        self.thread = threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True)
        self.thread.start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        for connection in list(self.connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self.server_close()
        if self.crashes:
            raise self.crashes[0]

    def handle_error(self, request, client_address):
        """A client may hang up. Any other error, such as an assert in `answer`, fails the test."""
        if not isinstance(sys.exception(), ConnectionError):
            self.crashes.append(sys.exception())


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.connections.add(self.connection)
        try:
            super().handle()
        finally:
            self.server.connections.discard(self.connection)

    def log_message(self, *_):
        pass

    def do_GET(self):
        if self.path != "/api/ps" or self.server.ollama_window is None:
            return self.send_json({"error": "not found"}, Answer(status=404))
        names = {m if ":" in m else f"{m}:latest" for m in (asked.model for asked in self.server.requests)}
        loaded = [{"name": n, "model": n, "context_length": self.server.ollama_window} for n in names]
        return self.send_json({"models": loaded}, Answer())

    def do_POST(self):
        length = int(self.headers["content-length"])
        if len(data := self.rfile.read(length)) < length:
            raise ConnectionAbortedError
        asked = wires.read(self.path, json.loads(data), {k.lower(): v for k, v in self.headers.items()})
        if asked is None:
            return self.send_json({"error": "not found"}, Answer(status=404))
        self.server.requests.append(asked)
        answer = filled(self.server.answer(asked), asked)
        self.pause(None if answer.hang else answer.delay)
        if isinstance(answer.error, dict):
            return self.send_json(answer.error, answer)
        if answer.error or answer.status != 200:
            status = 500 if answer.status == 200 else answer.status
            return self.send_json(wires.error_body(asked.wire, status, answer.error or "It failed."), answer)
        size = len(answer.text) // max(4, int(answer.seconds * 10)) + 1
        pieces = [answer.text[at : at + size] for at in range(0, len(answer.text), size)]
        whole, opening, closing = wires.WRITERS[asked.wire](asked, answer, pieces)
        if answer.plain or not asked.stream:
            self.pause(answer.seconds)
            return self.send_json(whole, answer)
        if answer.stream_error:
            closing = [wires.error_event(asked.wire, answer.stream_error)]
        return self.send_stream(opening, [] if answer.unfinished else closing, answer)

    def pause(self, seconds):
        if self.server.closing.wait(seconds):
            raise ConnectionAbortedError

    def start(self, answer, headers):
        self.send_response(answer.status)
        for name, value in (headers | answer.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.close_connection |= answer.drop

    def send_json(self, body, answer):
        data = json.dumps(body).encode()
        self.start(answer, {"content-type": "application/json", "content-length": len(data)})
        self.wfile.write(data[: len(data) // 2] if answer.drop else data)

    def send_stream(self, opening, closing, answer):
        self.start(answer, {"content-type": "text/event-stream", "transfer-encoding": "chunked"})
        for event in opening[: len(opening) // 2 + 1] if answer.drop else opening:
            self.send_chunk(wires.sse(event))
            self.pause(answer.seconds / len(opening))
        if not answer.drop:
            for event in closing:
                self.send_chunk(wires.sse(event))
            self.pause(None if answer.linger else 0)
            self.send_chunk(b"")

    def send_chunk(self, data):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))


def filled(answer, asked):
    """An `Answer` with its text as a string, and its usage figures worked out."""
    if not isinstance(answer, Answer):
        answer = Answer(answer)
    text = answer.text if isinstance(answer.text, str) else json.dumps(answer.text)
    return replace(
        answer,
        text=text,
        input=len(asked.text) // 4 + 1 if answer.input is None else answer.input,
        output=len(text) // 4 + 1 if answer.output is None else answer.output,
    )
