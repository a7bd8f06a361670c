#!/usr/bin/python3
"""exits.py FUNCTION [ARGUMENT...]: what is left at the moment when fortify has exited."""
import ctypes
import os
import select
import socket
import subprocess
import sys

LIBC = ctypes.CDLL(None)


def count_orphans(*command: str) -> None:
    """Prints COMMAND's status, and how many processes it has left, dead or alive."""
    pr_set_child_subreaper = 36
    assert LIBC.prctl(pr_set_child_subreaper, 1, 0, 0, 0) == 0
    status = subprocess.call(command)
    count = 0
    try:
        while os.wait():
            count += 1
    except ChildProcessError:
        print(status, count)


def watch(path: str) -> int:
    """A descriptor that becomes readable when the file system at PATH is freed."""
    in_unmount = 0x2000
    events: int = LIBC.inotify_init()
    assert LIBC.inotify_add_watch(events, path.encode(), in_unmount) >= 0
    return events


def is_freed(events: int, seconds: float) -> bool:
    return bool(select.select([events], [], [], seconds)[0])


def free_own_tmp() -> None:
    with subprocess.Popen(["fortify", "exec", "sh", "-c", "echo | tee /tmp/file; read -r _"],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as launcher:
        assert launcher.stdout and launcher.stdout.readline()
        init = int(subprocess.check_output(["pgrep", "-P", str(launcher.pid)]))
        shell = int(subprocess.check_output(["pgrep", "-x", "sh", "-P", str(init)]))
        events = watch(f"/proc/{shell}/root/tmp")
        assert not is_freed(events, 0)
    for _ in range(600):
        if is_freed(events, 0.1):
            return
        # That wakes the kernel's collector, in case it was busy.
        socket.socket(socket.AF_UNIX).close()
    sys.exit("the sandbox's /tmp is still in memory")


def free_share(mount_point: str) -> None:
    events = watch(mount_point)
    subprocess.check_call(["fortify", "exec", "--rw", mount_point, "true"])
    assert not is_freed(events, 0)
    assert LIBC.umount(mount_point.encode()) == 0
    assert is_freed(events, 0)


globals()[sys.argv[1]](*sys.argv[2:])
