#!/usr/bin/env python3
"""wayland_client.py ACTION [ARGUMENT...]: speaks Wayland's wire protocol by hand.

globals: prints the name and the interface of each.
bind NAME INTERFACE: binds that global in several ways, and prints what became of each connection.
sync COUNT: waits for the compositor that many times, for scripts/bench.
flood: makes many buffers from descriptors without waiting, in writes of random sizes.
hoard: leaves descriptors waiting on many connections, and prints what became of two others.
input_method TEXT: is an input method, which puts that into the first field that takes the focus.
drag X Y X Y: is a mouse, on a screen of 1280 by 720, and drags from one place to the other.
"""
import os
import random
import socket
import struct
import sys
import time

DISPLAY, REGISTRY = 1, 2


def message(target: int, opcode: int, *words: int | bytes) -> bytes:
    body = b"".join(struct.pack("=I", word) if isinstance(word, int)
                    else struct.pack("=I", len(word)) + word + bytes(-len(word) % 4)
                    for word in words)
    return struct.pack("=II", target, (8 + len(body)) << 16 | opcode) + body


class Connection:
    def __init__(self) -> None:
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.connect(os.path.join(os.environ["XDG_RUNTIME_DIR"],
                                         os.environ["WAYLAND_DISPLAY"]))
        self.input = self.socket.makefile("rb")
        self.last = REGISTRY
        self.globals: dict[str, int] = {}
        self.socket.sendall(message(DISPLAY, 1, REGISTRY))
        assert self.sync()

    def new(self) -> int:
        self.last += 1
        return self.last

    def send(self, target: int, opcode: int, *words: int | bytes) -> None:
        self.socket.sendall(message(target, opcode, *words))

    def bind(self, interface: str) -> int:
        self.send(REGISTRY, 0, self.globals[interface], interface.encode() + b"\0", 1, self.new())
        return self.last

    def sync(self) -> bool:
        """Whether the compositor has taken all so far without an error."""
        done = self.new()
        try:
            self.socket.sendall(message(DISPLAY, 0, done))
            while header := self.input.read(8):
                target, word = struct.unpack("=II", header)
                body = self.input.read((word >> 16) - 8)
                if target == done:
                    return True
                if target == REGISTRY and word & 0xffff == 0:
                    name = struct.unpack_from("=I", body)[0]
                    self.globals[body[8:].split(b"\0")[0].decode()] = name
        except ConnectionError:
            pass
        return False


def bind(name: int, interface: bytes, registry_is_new: bool, is_split: bool) -> str:
    connection = Connection()
    registry = connection.new() if registry_is_new else REGISTRY
    data = message(DISPLAY, 1, registry) if registry_is_new else b""
    data += message(registry, 0, name, interface, 1, connection.new())
    for piece in [bytes([one]) for one in data] if is_split else [data]:
        connection.socket.sendall(piece)
    return "bound" if connection.sync() else "ended"


def flood() -> None:
    """The compositor ends a client whose descriptor comes after the request that needs it."""
    random.seed(25)
    connection = Connection()
    shm = connection.new()
    name = connection.globals["wl_shm"]
    connection.socket.sendall(message(REGISTRY, 0, name, b"wl_shm\0", 1, shm))
    for _ in range(100):
        data, files = b"", []
        for _ in range(random.randint(1, 28)):
            pool = connection.new()
            files.append(os.memfd_create("pool"))
            os.ftruncate(files[-1], 4096)
            data += message(shm, 0, pool, 4096) + message(pool, 1)
        first = random.randint(1, len(data))
        socket.send_fds(connection.socket, [data[:first]], files)
        connection.socket.sendall(data[first:])
        for file in files:
            os.close(file)
    print("taken" if connection.sync() else "ended")


def hoard() -> None:
    """Descriptors wait in the filter for as long as their message is not whole."""
    earlier = Connection()
    file = os.memfd_create("pool")
    os.ftruncate(file, 4096)
    hoarders = []
    for count in [250, 100, 30, 10, 3, 1]:
        for _ in range(4):
            hoarders.append(Connection())
            socket.send_fds(hoarders[-1].socket, [b"\1"], [file] * count)
    for connection in earlier, Connection():
        shm, name = connection.new(), connection.globals["wl_shm"]
        data = message(REGISTRY, 0, name, b"wl_shm\0", 1, shm)
        data += b"".join(message(shm, 0, connection.new(), 4096) for _ in range(28))
        socket.send_fds(connection.socket, [data], [file] * 28)
        print("served" if connection.sync() else "ended")


def input_method(text: str) -> None:
    activate, done = 0, 5
    connection = Connection()
    seat, manager = connection.bind("wl_seat"), connection.bind("zwp_input_method_manager_v2")
    method = connection.new()
    connection.send(manager, 0, seat, method)
    events: list[int] = []
    while activate not in events or events[-1] != done:
        target, word = struct.unpack("=II", connection.input.read(8))
        connection.input.read((word >> 16) - 8)
        events += [word & 0xffff] * (target == method)
    connection.send(method, 0, text.encode() + b"\0")
    connection.send(method, 3, events.count(done))
    assert connection.sync()


def drag(from_x: int, from_y: int, to_x: int, to_y: int) -> None:
    move, button, frame, left = 1, 2, 4, 0x110
    connection = Connection()
    seat, manager = connection.bind("wl_seat"), connection.bind("zwlr_virtual_pointer_manager_v1")
    pointer = connection.new()
    connection.send(manager, 0, seat, pointer)
    path = [(move, from_x + (to_x - from_x) * step // 10, from_y + (to_y - from_y) * step // 10,
             1280, 720) for step in range(11)]
    for opcode, *words in [path[1], path[0], (button, left, 1), *path, (button, left, 0), path[-1]]:
        time.sleep(0.1)
        connection.send(pointer, opcode, int(time.monotonic() * 1000) % 2**32, *words)
        connection.send(pointer, frame)
    assert connection.sync()


if sys.argv[1] == "globals":
    for interface, name in Connection().globals.items():
        print(name, interface)
elif sys.argv[1] == "bind":
    print(*{bind(int(sys.argv[2]), sys.argv[3].encode() + b"\0", is_new, is_split)
            for is_new in (False, True) for is_split in (False, True)})
elif sys.argv[1] == "sync":
    waiting = Connection()
    assert all(waiting.sync() for _ in range(int(sys.argv[2])))
elif sys.argv[1] == "input_method":
    input_method(sys.argv[2])
elif sys.argv[1] == "drag":
    drag(*map(int, sys.argv[2:]))
elif sys.argv[1] == "hoard":
    hoard()
else:
    flood()
