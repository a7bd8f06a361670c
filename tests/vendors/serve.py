"""Stands in for the servers of Anthropic, OpenAI, Google, GitHub and npm, under their own names.

serve.py CERTIFICATE KEY LOG SECRET...

A model answers only a request that carries one of the SECRETs, or a token that a login here has
given out. See model.py for what it says. Each request adds a line of JSON to LOG, with "host",
"method", "path", "status", "body" and "secret", which is the credential that arrived, or null.
"""
import json
import re
import socketserver
import ssl
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler
from typing import Optional
from urllib.parse import parse_qsl, urlsplit

import anthropic
import github
import google
import npm
import openai
import sites
from exchange import TOKEN, Reply, Request, json_reply

ROUTES = (anthropic.ROUTES + openai.ROUTES + google.ROUTES + github.ROUTES + npm.ROUTES
          + sites.ROUTES)
LOG_LOCK = threading.Lock()


def answer(request: Request) -> Reply:
    for route in ROUTES:
        if re.fullmatch(route.pattern, f"{request.method} {request.host}{request.path}"):
            if route.needs_secret and not is_known(request.secret):
                return json_reply(
                    {"error": {"type": "authentication_error", "message": "unknown key"}}, 401)
            return route.handler(request)
    return json_reply({"error": {"type": "not_found_error", "message": "not found"}}, 404)


def is_known(secret: Optional[str]) -> bool:
    return secret in sys.argv[4:] or (secret or "").endswith(TOKEN)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def read_body(self) -> bytes:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        while self.headers.get("Transfer-Encoding") == "chunked":
            size = int(self.rfile.readline(), 16)
            body += self.rfile.read(size + 2)[:size]
            if size == 0:
                break
        encoding = self.headers.get("Content-Encoding")
        if encoding in ("gzip", "zstd"):
            return subprocess.check_output([encoding, "-d"], input=body)
        return body

    def find_secret(self) -> Optional[str]:
        return (self.headers.get("X-Api-Key") or self.headers.get("X-Goog-Api-Key")
                or re.sub("^(Bearer|token) ", "", self.headers.get("Authorization", "")) or None)

    def serve(self) -> None:
        url = urlsplit(self.path)
        request = Request(self.command, self.headers["Host"].partition(":")[0], url.path,
                          dict(parse_qsl(url.query)), self.find_secret(), self.read_body())
        reply = answer(request)
        with LOG_LOCK, open(sys.argv[3], "a") as log:
            print(json.dumps({"host": request.host, "method": request.method, "path": request.path,
                              "status": reply.status, "secret": request.secret,
                              "body": request.body.decode(errors="replace")}), file=log)
        self.send_response(reply.status)
        for name, value in {**reply.headers, "Content-Length": str(len(reply.body))}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(reply.body)

    do_GET = do_HEAD = do_POST = do_PUT = serve


def main() -> None:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(sys.argv[1], sys.argv[2])
    socketserver.ThreadingTCPServer.allow_reuse_address = True
    socketserver.ThreadingTCPServer.request_queue_size = 128
    with socketserver.ThreadingTCPServer(("", 443), Handler) as server:
        server.socket = context.wrap_socket(server.socket, True, do_handshake_on_connect=False)
        server.serve_forever()


main()
