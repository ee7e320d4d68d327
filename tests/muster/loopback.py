"""A real HTTP server on loopback, and a network on which nothing else can be reached."""

import json
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = SimpleNamespace(
            method=self.command, path=url.path, query=parse_qs(url.query), headers=self.headers, body=body
        )
        self.server.requests.append(request)
        if (reply := self.server.respond(request)) is None:
            return
        status, content, headers = reply
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def do_POST(self):
        self.do_GET()

    def log_message(self, *arguments):
        pass


@contextmanager
def sealed_server(monkeypatch):
    """Set `respond(request)` to return (status, body, headers), or None to hang up.

    Names resolve only through `names`. Every connection is noted in `dialled` and then made to this
    server, whatever address it asked for.
    """
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.url = f"http://127.0.0.1:{server.server_port}"
    server.requests, server.dialled, server.names = [], [], {}
    server.respond = lambda request: (200, {}, {})
    connect = socket.socket.connect

    def resolve(host, port, *arguments, **options):
        answer = server.names.get(host, [host] if host.replace(".", "").isdigit() else [])
        if not (addresses := answer() if callable(answer) else answer):
            raise socket.gaierror("unknown name")
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (address, port)) for address in addresses]

    def dial(self, address):
        server.dialled.append(address[0])
        connect(self, server.server_address)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    monkeypatch.setattr(socket.socket, "connect", dial)
    threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
    with server:
        yield server
        server.shutdown()
