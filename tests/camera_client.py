#!/usr/bin/python3
"""camera_client.py ask|take: prints one pixel from a camera, which it gets from the Camera portal.

With "take" it does not ask for the permission first.
"""
import importlib
import subprocess
import sys
from typing import Any

gio: Any = importlib.import_module("gi.repository.Gio")
glib: Any = importlib.import_module("gi.repository.GLib")
PORTAL = "org.freedesktop.portal."
bus = gio.bus_get_sync(gio.BusType.SESSION)


def call(method: str) -> Any:
    return bus.call_with_unix_fd_list_sync(
        PORTAL + "Desktop", "/org/freedesktop/portal/desktop", PORTAL + "Camera", method,
        glib.Variant("(a{sv})", [{}]), None, 0, -1)


if sys.argv[1] == "ask":
    loop = glib.MainLoop()
    bus.signal_subscribe(None, PORTAL + "Request", "Response", None, None, 0,
                         lambda *_: loop.quit())
    call("AccessCamera")
    loop.run()
remote = call("OpenPipeWireRemote")[1].get(0)
frames = subprocess.check_output(
    f"gst-launch-1.0 -q pipewiresrc fd={remote} num-buffers=3 ! videoconvert ! "
    "video/x-raw,format=RGB ! fdsink".split(), pass_fds=[remote])
print(frames[-3:].hex())
