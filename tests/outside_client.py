"""Speaks the protocol of --run-outside from inside, as fortify's own client would not."""
import os
import socket
import struct

STREAM, SIGNAL, CALL, ENDED, FAILED = 1, 2, 3, 10, -1


def call(words: bytes, input_fd: int | None = None) -> tuple[int, bytes]:
    """Returns the type of the last answer, and the output or else the error."""
    reading, writing = os.pipe()
    file = os.memfd_create("words")
    os.pwrite(file, words, 0)
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as link:
        link.connect("/run/fortify/outside.socket")
        streams = [os.pipe()[0] if input_fd is None else input_fd, writing, writing]
        try:
            for kind, fd in [(STREAM, fd) for fd in streams] + [(CALL, file)]:
                socket.send_fds(link, [struct.pack("ii", kind, 0)], [fd])
        except OSError:
            pass
        os.close(writing)
        while True:
            try:
                answer = link.recv(4096)
            except ConnectionResetError:
                continue
            kind = struct.unpack_from("i", answer)[0]
            if kind in (ENDED, FAILED):
                return kind, answer if kind == FAILED else os.read(reading, 4096)


def fails_with(text: bytes, result: tuple[int, bytes]) -> bool:
    return result[0] == FAILED and text in result[1]


here = os.getcwdb()
PWD = b"\0tool\0run\0pwd\0"
assert call(here + PWD) == (ENDED, here + b"\n")
for elsewhere in (here + b"/..", here + b"/hidden", b"sub", b"", b"/proc/self/cwd", b"/x" * 9000):
    assert call(elsewhere + PWD) == (ENDED, b"/\n"), elsewhere
assert fails_with(b"cannot enter", call(here + b"/link" + PWD))
for other in (os.open("input", os.O_RDONLY), os.open(".", os.O_RDONLY), socket.socket().detach()):
    assert fails_with(b"only pipes", call(here + PWD, other))
assert fails_with(b"names no program", call(b""))
assert fails_with(b"cannot read the arguments", call(here + PWD + b"x" * (9 << 20)))
