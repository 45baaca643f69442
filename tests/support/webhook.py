"""A webhook's server on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from sofagent_tui.core.notify import URL_VARIABLE

TOKEN = "tok3n0f7he5erver"


class Post(NamedTuple):
    path: str
    content_type: str
    body: dict


class Receiver:
    """Answers with each of `replies` in turn, as (status, body, headers), and then with `usual`."""

    def __init__(self, world, monkeypatch):
        self.posts, self.replies, self.usual = [], [], (200, "ok", {})
        self.answering = threading.Event()
        self.answering.set()
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                receiver.posts.append(Post(self.path, self.headers["Content-Type"], body))
                receiver.answering.wait()
                status, text, headers = receiver.replies.pop(0) if receiver.replies else receiver.usual
                data = (text if isinstance(text, str) else json.dumps(text)).encode()
                self.send_response(status)
                for name, value in {"Content-Length": len(data), **headers}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(data)

            def log_message(self, *words):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        world.callback(self.stop)
        self.url = f"http://127.0.0.1:{self.server.server_port}/send?key={TOKEN}"
        monkeypatch.setenv(URL_VARIABLE, self.url)
        world.env[URL_VARIABLE] = self.url

    def stop(self):
        self.answering.set()
        self.server.shutdown()
        self.server.server_close()
