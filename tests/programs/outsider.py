#!/usr/bin/python3
"""outsider.py FUNCTION [ARGUMENT...]: a service beside a sandbox, and its clients."""
import ctypes
import errno
import os
import pty
import select
import socket
import struct
import sys
from typing import Callable

PR_SET_DUMPABLE = 4
TCP_MD5SIG_EXT = 32


def serve(address: str, port: str) -> None:
    """Prints a line once it is ready, and for each connection and datagram."""
    streams = socket.create_server((address, int(port)))
    datagrams = socket.socket(type=socket.SOCK_DGRAM)
    datagrams.bind((address, int(port)))
    print("ready", flush=True)
    while True:
        if streams in select.select([streams, datagrams], [], [])[0]:
            streams.accept()[0].close()
            print("connection", flush=True)
        else:
            print(datagrams.recv(99).decode(), flush=True)


def say(action: Callable[[], object]) -> None:
    try:
        action()
        print("ok")
    except OSError as error:
        print(errno.errorcode[error.errno or errno.ETIMEDOUT])


def connect(address: str, port: str) -> None:
    client = socket.socket()
    client.setsockopt(socket.IPPROTO_TCP, socket.TCP_SYNCNT, 1)
    say(lambda: client.connect((address, int(port))))


def connect_by_sending(address: str, port: str) -> None:
    say(lambda: socket.socket().sendto(b"", socket.MSG_FASTOPEN, (address, int(port))))


def connect_anew(address: str, port: str) -> None:
    """With an accepted socket, and from a process whose memory the broker cannot read."""
    server = socket.create_server(("127.0.0.1", 0))
    with socket.create_connection(server.getsockname()):
        accepted = server.accept()[0]
    library = ctypes.CDLL(None)
    library.prctl(PR_SET_DUMPABLE, 0)
    library.connect(accepted.fileno(), bytes(16), 16)
    say(lambda: accepted.connect((address, int(port))))


def join_group() -> None:
    group = socket.inet_aton("239.1.1.1") + socket.inet_aton("127.0.0.1")
    client = socket.socket(type=socket.SOCK_DGRAM)
    say(lambda: client.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP, group))


def send(address: str, port: str, text: str) -> None:
    client = socket.socket(type=socket.SOCK_DGRAM)
    say(lambda: client.sendto(text.encode(), (address, int(port))))


def change_key() -> None:
    key = struct.pack("H126xBBHi80s", socket.AF_INET, 1, 0, 3, 0, b"key")
    say(lambda: socket.socket().setsockopt(socket.IPPROTO_TCP, TCP_MD5SIG_EXT, key))


def hold_terminal() -> None:
    """Prints its name."""
    print(os.ttyname(pty.openpty()[1]), flush=True)
    select.select([], [], [])


def open_file(path: str) -> None:
    say(lambda: os.open(path, os.O_RDWR | os.O_NOCTTY))


globals()[sys.argv[1]](*sys.argv[2:])
