"""Prints a first input for the fuzzer "frame": a window is shown, copies and pastes."""
import struct
import sys

XWAYLAND, COMPOSITOR, BRIDGE = range(3)
OFFER = 0xff000000


def piece(sender: int, data: bytes) -> None:
    sys.stdout.buffer.write(bytes([sender, len(data) // 2]) + data)


def encode(argument: int | str) -> bytes:
    if isinstance(argument, int):
        return struct.pack("I", argument)
    return encode(len(argument) + 1) + argument.encode() + bytes(4 - len(argument) % 4)


def send(sender: int, target: int, opcode: int, *arguments: int | str) -> None:
    body = b"".join(map(encode, arguments))
    piece(sender, struct.pack("IHH", target, opcode, 8 + len(body)) + body)


send(XWAYLAND, 1, 1, 2)
for name, interface in enumerate(["wl_seat", "wl_output", "xdg_wm_base", "wl_data_device_manager",
                                  "zxdg_decoration_manager_v1", "zwp_linux_dmabuf_v1"], 3):
    send(COMPOSITOR, 2, 0, name, interface, 2)
    send(XWAYLAND, 2, 0, name, interface, 2, name)
send(XWAYLAND, 3, 1, 10)  # get_keyboard
send(XWAYLAND, 5, 2, 11, 12)  # get_xdg_surface
send(XWAYLAND, 11, 1, 13)  # get_toplevel
send(XWAYLAND, 12, 1, 14, 0, 0)  # attach
piece(BRIDGE, b"\4\0a title\n")
piece(BRIDGE, b"\5\0a\0A\0")
piece(BRIDGE, b"\6\3" + struct.pack("4I", 1, 2, 0, 0))
piece(BRIDGE, b"\7\1")
send(COMPOSITOR, 1006, 0, 800, 600, 0)  # configure
send(COMPOSITOR, 1005, 0, 1)
send(XWAYLAND, 11, 4, 1)  # ack_configure
send(COMPOSITOR, 10, 1, 2, 12, 0)  # enter
piece(BRIDGE, b"\2\1text")
send(COMPOSITOR, 1001, 0, OFFER)
send(COMPOSITOR, OFFER, 0, "text/plain")
send(COMPOSITOR, 1001, 5, OFFER)  # selection
