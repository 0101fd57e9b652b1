"""As much of GitHub's API as the action uses, on loopback, under an Enterprise server's paths."""

import base64
import gzip
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

TOKEN = "ghs_madeUpForTheseTests"
BOT = "github-actions[bot]"
DENIED = 403, {"message": "Resource not accessible by integration"}


class GitHub:
    def __init__(self):
        self.head, self.login, self.read_only = "", BOT, False
        self.files, self.comments, self.uploads, self.requests = [], [], [], []
        self.processing = {"processing_status": "complete"}
        self.troubles = []
        """Each is used once: a pattern, whether the work is done first, and the answer."""
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.github = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/api/v3"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def add_comment(self, body, login):
        self.comments.append({"id": len(self.comments) + 1, "body": body, "user": {"login": login}})
        return self.comments[-1]

    def fail(self, pattern, status, message="Trouble", headers=None, after_the_work=False):
        self.troubles.append((pattern, after_the_work, (status, {"message": message}, headers)))

    @property
    def comment(self):
        [only] = [each for each in self.comments if each["user"]["login"] == self.login]
        return only["body"]

    def answer(self, method, url, authorization, body):
        address = urlsplit(url)
        request = f"{method} {address.path.removeprefix('/api/v3/repos/acme/shop/')}"
        self.requests.append(request)
        if authorization != f"Bearer {TOKEN}":
            return 401, {"message": "Bad credentials"}
        trouble = next((each for each in self.troubles if re.search(each[0], request)), None)
        if not trouble or trouble[1]:
            answer = self._route(request, dict(parse_qsl(address.query)), body)
        if trouble:
            self.troubles.remove(trouble)
        return trouble[2] if trouble else answer

    def _route(self, request, query, body):
        size = min(int(query.get("per_page", 30)), 100)
        page = slice((int(query.get("page", 1)) - 1) * size, int(query.get("page", 1)) * size)
        reading = {
            "POST /api/graphql": {"data": {"viewer": {"login": self.login}}},
            "GET pulls/7": {"head": {"sha": self.head}},
            "GET pulls/7/files": self.files[:3000][page],
            "GET issues/7/comments": self.comments[page],
            "GET code-scanning/sarifs/receipt": self.processing,
        }
        if request in reading:
            return 200, reading[request]
        if self.read_only:
            return DENIED
        if request == "POST code-scanning/sarifs":
            refs = r"refs/((heads|tags)/.+|pull/\d+/(merge|head))"
            if not (re.fullmatch(refs, body["ref"]) and len(body["commit_sha"]) == 40):
                return 422, {"message": "Invalid request"}
            sarif = json.loads(gzip.decompress(base64.b64decode(body["sarif"])))
            self.uploads.append(body | {"sarif": sarif})
            return 202, {"id": "receipt"}
        if body and len(body.get("body", "")) > 65_536:
            return 422, {"message": "Body is too long (maximum is 65536 characters)"}
        if request == "POST issues/7/comments":
            return 201, self.add_comment(body["body"], self.login)
        if found := re.fullmatch(r"PATCH issues/comments/(\d+)", request):
            # Like GitHub, this lets a token that can write edit anybody's comment.
            self.comments[int(found[1]) - 1].update(body)
            return 200, {}
        return 404, {"message": "Not Found"}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        asked = (self.command, self.path, self.headers.get("Authorization"), body)
        status, answer, headers = (*self.server.github.answer(*asked), None)[:3]
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_POST = do_PATCH = do_GET

    def log_message(self, *_arguments):
        pass
