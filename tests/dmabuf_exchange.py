#!/usr/bin/env python3
"""dmabuf_exchange.py compositor|client: both ends of linux-dmabuf, for a machine without a GPU.

No real compositor offers it there. Files in memory stand for the table of formats and for a
buffer's planes, and each end prints what it reads from the other's descriptors.
"""
import os
import socket
import struct
import sys

DISPLAY, REGISTRY, DMABUF, FEEDBACK, PARAMETERS = range(1, 6)
INTERFACE = b"zwp_linux_dmabuf_v1\0"
GLOBAL = struct.pack("=II", 1, len(INTERFACE)) + INTERFACE + struct.pack("=I", 4)


def words(*values: int) -> bytes:
    return struct.pack(f"={len(values)}I", *values)


def send(target: int, opcode: int, body: bytes, contents: str = "") -> None:
    files = [os.memfd_create("buffer")] if contents else []
    for file in files:
        os.write(file, contents.encode())
    socket.send_fds(peer, [words(target, (8 + len(body)) << 16 | opcode) + body], files)


def hear(target: int, opcode: int) -> None:
    header, files, _, _ = socket.recv_fds(peer, 8, 8)
    sender, word = struct.unpack("=II", header)
    assert (sender, word & 0xffff) == (target, opcode)
    peer.recv((word >> 16) - 8)
    for file in files:
        print(os.pread(file, 100, 0).decode())


peer = socket.socket(socket.AF_UNIX)
path = os.path.join(os.environ["XDG_RUNTIME_DIR"], os.environ["WAYLAND_DISPLAY"])
if sys.argv[1] == "compositor":
    listener = peer
    listener.bind(path)
    listener.listen()
    # fortify may connect first, only to see that a server is there.
    while not (peer := listener.accept()[0]).recv(1, socket.MSG_PEEK):
        pass
    hear(DISPLAY, 1)
    send(REGISTRY, 0, GLOBAL)
    hear(REGISTRY, 0)
    hear(DMABUF, 2)
    send(FEEDBACK, 1, words(7), "formats")
    hear(DMABUF, 1)
    for plane in range(3):
        hear(PARAMETERS, 1)
    hear(PARAMETERS, 2)
    send(PARAMETERS, 0, words(0xff000000))
else:
    peer.connect(path)
    send(DISPLAY, 1, words(REGISTRY))
    hear(REGISTRY, 0)
    send(REGISTRY, 0, GLOBAL + words(DMABUF))
    send(DMABUF, 2, words(FEEDBACK))
    hear(FEEDBACK, 1)
    send(DMABUF, 1, words(PARAMETERS))
    for plane in range(3):
        send(PARAMETERS, 1, words(plane, 0, 64, 0, 0), f"plane {plane}")
    send(PARAMETERS, 2, words(64, 64, int.from_bytes(b"YU12", "little"), 0))
    hear(PARAMETERS, 0)
