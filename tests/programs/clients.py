#!/usr/bin/python3
"""clients.py FUNCTION [ARGUMENT...]: network clients for the tests' own servers."""
import contextlib
import ipaddress
import json
import os
import select
import socket
import ssl
import sys
import time
import urllib.request


def show_page(request: urllib.request.Request, context: ssl.SSLContext | None = None) -> None:
    print(urllib.request.urlopen(request, context=context).read().decode(), end="")


def fetch(url: str) -> None:
    show_page(urllib.request.Request(url))


def fetch_with_token(url: str) -> None:
    headers = {"Authorization": f"token {os.environ['TOKEN']}"}
    show_page(urllib.request.Request(url, headers=headers))


def fetch_strictly(url: str) -> None:
    """As Python 3.13 and later do by default."""
    context = ssl.create_default_context()
    context.verify_flags |= ssl.VERIFY_X509_STRICT
    show_page(urllib.request.Request(url), context)


def read_if_public(host: str, port: str) -> None:
    """As a program does that guards against private addresses."""
    address = socket.gethostbyname(host)
    if not ipaddress.ip_address(address).is_global:
        sys.exit(f"{address} is not public")
    print(address, socket.create_connection((address, int(port))).makefile().read(), end="")


def send_and_read(host: str, port: str, size: str) -> None:
    """To `peer serve`, which echoes all but the first byte."""
    client = socket.create_connection((host, int(port)))
    client.sendall(b"e" * int(size))
    client.shutdown(socket.SHUT_WR)
    client.makefile().read()


def retry(host: str, port: str) -> None:
    while True:
        with contextlib.suppress(OSError):
            socket.create_connection((host, int(port)))
            break
        print("refused", flush=True)
        time.sleep(0.05)
    print("reached")


def count_resets(count: str, host: str) -> None:
    """Prints how many connections were reset, once the last one was. {} in HOST is the number."""
    clients = []
    for number in range(int(count)):
        clients.append(socket.socket())
        clients[-1].connect_ex((host.format(number), 80))
    select.select(clients[-1:], [], [])
    print(len(select.select(clients, [], [], 0)[0]))


def half_close_and_reset(port: str) -> None:
    """With `peer serve`, while 80 other connections stall."""
    def call(order: bytes) -> socket.socket:
        client = socket.create_connection(("localhost", int(port)))
        client.sendall(order)
        return client

    with contextlib.ExitStack() as stalled:
        for order in [b"f"] * 40 + [b"n"] * 40:
            stalled.enter_context(call(order))
        counted = call(b"c" + bytes(5_000_000))
        counted.shutdown(socket.SHUT_WR)
        print(counted.makefile().read(), end="")
        try:
            call(b"r").recv(1)
        except ConnectionResetError:
            print("reset")


def reach_own_server(host: str, port: str) -> None:
    """After looking HOST up, for which the relay listens on the same port."""
    socket.gethostbyname(host)
    server = socket.create_server(("127.0.0.1", int(port)))
    socket.create_connection(("localhost", int(port))).send(b"own")
    print(server.accept()[0].recv(9).decode())


def look_up_names(count: str) -> None:
    for number in range(int(count)):
        socket.gethostbyname(f"n{number}.test")
        print(number)


def look_up_after_junk(*names: str) -> None:
    """Asks the sandbox's name server, which must know none of the names."""
    no_such_name = 3
    for name in names:
        client = socket.socket(type=socket.SOCK_DGRAM)
        client.connect(("127.0.0.53", 53))
        for junk in b"", b"\1" * 900, bytes(4) + b"\xff" * 8 + b"\xc0\x0c":
            client.send(junk)
        labels = b"".join(bytes([len(label)]) + label for label in name.encode().split(b"."))
        client.send(b"id\1\0\0\1" + bytes(6) + labels + b"\0\0\1\0\1")
        while (answer := client.recv(999))[:2] != b"id":
            pass
        assert answer[3] & 15 == no_such_name


def send_datagram(host: str, port: str) -> None:
    socket.socket(type=socket.SOCK_DGRAM).sendto(b"", (host, int(port)))


def connect_to_control(path: str) -> socket.socket:
    client = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    client.connect(path)
    return client


def knock(path: str) -> None:
    """Prints whether a sandbox's control socket turns us away for who we are."""
    print(b"only its owner" in connect_to_control(path).recv(4096))


def say_nothing(path: str) -> None:
    clients = [connect_to_control(path) for _ in range(10)]
    print(len(clients), "connected", flush=True)
    time.sleep(999)


def tell_mpv(path: str, *words: str) -> None:
    """Prints the data of its answer."""
    mpv = socket.socket(socket.AF_UNIX)
    mpv.connect(path)
    mpv.sendall(json.dumps({"command": words}).encode() + b"\n")
    answer = next(line for line in map(json.loads, mpv.makefile()) if "error" in line)
    print(answer.get("data"))
    sys.exit(answer["error"] != "success")


globals()[sys.argv[1]](*sys.argv[2:])
