"""A loopback stand-in for the issue-comment endpoints of GitHub's REST API, after its documentation."""

import json
import secrets
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

BOT = "github-actions[bot]"
REPO, PR = "example/project", 7
REFUSED = 403, {"message": "Resource not accessible by integration"}


class GitHub(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.token = secrets.token_hex(12)
        self.login = BOT
        self.read_only = False
        self.limited = None  # the status of a rate limit, which is 403 or 429
        self.comments = []

    def env(self):
        return {"GITHUB_API_URL": f"http://127.0.0.1:{self.server_port}", "GITHUB_REPOSITORY": REPO}

    def add(self, login, body):
        self.comments.append({"id": len(self.comments) + 1, "user": login and {"login": login}, "body": body})
        return self.comments[-1]

    def answer(self, method, path, query, body):
        if self.limited:
            return self.limited, {"message": "You have exceeded a secondary rate limit."}
        if path == "/user":
            return REFUSED if self.login.endswith("[bot]") else (200, {"login": self.login})
        listing = path == f"/repos/{REPO}/issues/{PR}/comments"
        if listing and method == "GET":
            size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
            return 200, self.comments[(page - 1) * size : page * size]
        if method != "GET" and self.read_only:
            return REFUSED
        if len(body) > 65_536:
            return 422, {"message": "Validation Failed"}
        if listing and method == "POST":
            return 201, self.add(self.login, body)
        for comment in self.comments:
            if (method, path) == ("PATCH", f"/repos/{REPO}/issues/comments/{comment['id']}"):
                comment["body"] = body  # As on GitHub, write access may edit anyone's comment.
                return 200, comment
        return 404, {"message": "Not Found"}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        sent = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        status, reply = 401, {"message": "Bad credentials"}
        if self.headers["authorization"] == f"Bearer {self.server.token}":
            status, reply = self.server.answer(
                self.command, url.path, dict(parse_qsl(url.query)), sent.get("body", "")
            )
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_POST = do_PATCH = do_GET

    def log_message(self, *_):
        pass
