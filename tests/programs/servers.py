#!/usr/bin/python3
"""servers.py FUNCTION [ARGUMENT...]: small servers."""
import http.server
import socket
import ssl
import sys
import time
import webbrowser


def free_port() -> None:
    print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])


def bind(port: str) -> None:
    socket.create_server(("", int(port)))


def hold_udp(port: str) -> None:
    server = socket.socket(type=socket.SOCK_DGRAM)
    server.bind(("", int(port)))
    print("bound", flush=True)
    time.sleep(999)


def hold_control_socket(path: str) -> None:
    server = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    server.bind(path)
    server.listen()
    time.sleep(999)


def greet() -> None:
    """Prints its port."""
    server = socket.create_server(("127.0.0.1", 0))
    print(server.getsockname()[1], flush=True)
    while True:
        with server.accept()[0] as client:
            client.sendall(b"hello\n")


def say_address(port: str) -> None:
    """Tells each client which address it has reached."""
    server = socket.create_server(("", int(port)), family=socket.AF_INET6, dualstack_ipv6=True)
    while True:
        with server.accept()[0] as client:
            client.sendall(client.getsockname()[0].removeprefix("::ffff:").encode() + b"\n")


def record_lookups(path: str) -> None:
    """The file is made for the first one. The TCP port only shows that the server is ready."""
    server = socket.socket(type=socket.SOCK_DGRAM)
    server.bind(("", 53))
    with socket.create_server(("", 53)):
        while True:
            query = server.recv(512)
            with open(path, "a") as record:
                print(query, file=record)


def https(certificate: str, key: str) -> None:
    """Serves the working directory. The class's own bind would wait for a name server."""
    server = http.server.ThreadingHTTPServer(("", 443), http.server.SimpleHTTPRequestHandler,
                                             bind_and_activate=False)
    server.socket.bind(server.server_address)
    server.server_activate()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.serve_forever()


class Welcome(http.server.BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        print(self.path)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"welcome")


def log_in(port: str, url: str) -> None:
    """Listens, has the page opened, and prints the path that the browser comes back with."""
    server = http.server.HTTPServer(("127.0.0.1", int(port)), Welcome)
    webbrowser.open(url)
    server.handle_request()


globals()[sys.argv[1]](*sys.argv[2:])
