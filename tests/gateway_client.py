"""Requests that curl cannot make, to tests/awkward_server.js as good.test.

gateway_client.py crowd COUNT       that many connections at once; prints how many were answered
gateway_client.py raw PORT TEXT     sends TEXT, with Python's escapes; prints the status
gateway_client.py random SEED PORT  prints what the server makes of a hundred random requests
"""
import asyncio
import http.client
import random
import resource
import socket
import ssl
import sys

HOST = "good.test"
TLS = ssl.create_default_context()


def connect(port: int) -> socket.socket:
    plain = socket.create_connection((HOST, port))
    return plain if port == 80 else TLS.wrap_socket(plain, server_hostname=HOST)


async def crowd(count: int) -> None:
    """The server answers only when it has all requests. Each step is taken by all in one burst."""
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    address = (socket.gethostbyname(HOST), 8443)
    sockets = [socket.create_connection(address) for _ in range(count)]
    streams = await asyncio.gather(*(
        asyncio.open_connection(sock=each, ssl=TLS, server_hostname=HOST, ssl_handshake_timeout=600)
        for each in sockets))
    for _, writer in streams:
        writer.write(f"GET /crowd/{count} HTTP/1.1\r\nHost: {HOST}:8443\r\n\r\n".encode())
    for line in asyncio.as_completed([reader.readline() for reader, _ in streams]):
        assert b" 200 " in await line
    print(len(streams))


def send_raw(port: int, text: str) -> None:
    with connect(port) as link:
        link.sendall(text.encode().decode("unicode_escape").encode("latin-1"))
        print(link.makefile("rb").readline().split()[1].decode())


def make_request(dice: random.Random, port: int) -> bytes:
    def text(alphabet: str, longest: int) -> str:
        return "".join(dice.choices(alphabet, k=dice.randint(1, longest)))

    visible = "".join(map(chr, range(33, 127)))
    method = dice.choice(["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "PROPFIND"])
    query = text(visible.replace("#", ""), dice.choice([20, 5000]))
    lines = [f"{method} /e{text('ab%2+,;=@', 30)}?{query} HTTP/1.1", f"Host: {HOST}:{port}"]
    for _ in range(dice.choice([0, 5, 300])):
        lines.append(f"X-{text('aB0-_.!~', 3)}: <{text(visible + ' é日🙂', 40)}>")
    body = dice.randbytes(dice.choice([1, 1000, 200000]))
    if dice.random() < 0.5:
        lines.append(f"Content-Length: {len(body)}")
    else:
        lines.append("Transfer-Encoding: chunked")
        body = b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body)
    return "\r\n".join([*lines, "", ""]).encode() + body


def send_random(seed: int, port: int) -> None:
    dice = random.Random(seed)
    with connect(port) as link:
        for _ in range(100):
            link.sendall(make_request(dice, port))
            response = http.client.HTTPResponse(link)
            response.begin()
            assert response.status == 200
            sys.stdout.buffer.write(response.read())


if sys.argv[1] == "crowd":
    asyncio.run(crowd(int(sys.argv[2])))
elif sys.argv[1] == "raw":
    send_raw(int(sys.argv[2]), sys.argv[3])
else:
    send_random(int(sys.argv[2]), int(sys.argv[3]))
