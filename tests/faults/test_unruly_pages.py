"""Pages and listeners that never end, never answer or lead round in a circle."""

import contextlib
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from learn.outfitter import path_for
from support import need

from tillproof.core.traffic import Message
from tillproof.learn import path_file
from tillproof.server.posting import post


@contextlib.contextmanager
def unruly(habit):
    ended = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if habit == "silent":
                ended.wait()
                return
            self.send_response(302 if habit == "circle" else 200)
            self.send_header("Location", self.path)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            with contextlib.suppress(OSError):
                while habit == "endless" and not ended.is_set():
                    self.wfile.write(b"<p>more</p>" * 20)
                    time.sleep(0.02)

        do_POST = do_GET

        def log_message(self, *_arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            ended.set()
            server.shutdown()


@pytest.mark.parametrize(("habit", "status"), [("endless", 200), ("circle", 302)])
def test_a_listeners_status_is_all_that_is_waited_for(habit, status):
    with unruly(habit) as url:
        assert post(url, Message({}, b"{}"), allow_remote=False) == status


@pytest.mark.long
@pytest.mark.parametrize("habit", ["endless", "circle", "silent"])
def test_check_and_discover_come_to_an_end(ordeal, habit):
    need("chromium")
    with unruly(habit) as url:
        path = path_for(SimpleNamespace(url=url))
        path_file.write(ordeal.folder / "path.toml", path_file.dumps(path))
        check, discover = ordeal.start("check", "path.toml"), ordeal.start("discover", url)
        code, said = ordeal.end(check)
        assert (code, "down" in said.lower()) == (1, True), said
        code, said = ordeal.end(discover)
        print(check.said(), said)
        assert (code, "error:" in said) == (3, True), said
    ordeal.check_is_tidy()
