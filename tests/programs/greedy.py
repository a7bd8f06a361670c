#!/usr/bin/python3
"""greedy.py FUNCTION [ARGUMENT...]: ways to use processor time and memory."""
import mmap
import os
import signal
import subprocess
import sys
import threading
import time
from typing import Callable

MEGABYTE = 1 << 20


def spin(seconds: str) -> None:
    while time.process_time() < float(seconds):
        pass


def in_children(count: int, work: Callable[[], object]) -> None:
    for _ in range(count):
        if os.fork() == 0:
            work()
            os._exit(0)
    try:
        while True:
            os.wait()
    except ChildProcessError:
        pass


def spin_unwaited(count: str, seconds: str) -> None:
    """One child after another, whose time the kernel adds to no one's."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    for _ in range(int(count)):
        in_children(1, lambda: spin(seconds))


def hold(megabytes: str, seconds: str) -> None:
    held = b"x" * (int(megabytes) * MEGABYTE)
    time.sleep(float(seconds))
    del held


def hold_in_four(megabytes: str, seconds: str) -> None:
    in_children(4, lambda: hold(megabytes, seconds))


def share_among_four(megabytes: str, seconds: str) -> None:
    """Forks and vforks show their parent's pages as their own."""
    held = b"x" * (int(megabytes) * MEGABYTE)
    in_children(4, lambda: time.sleep(float(seconds)))
    for _ in range(100):
        subprocess.run(["true"], check=True)
    del held


def reserve(megabytes: str, seconds: str) -> None:
    area = mmap.mmap(-1, int(megabytes) * MEGABYTE, flags=mmap.MAP_PRIVATE)
    area.write(b"x" * MEGABYTE)
    time.sleep(float(seconds))


def hold_in_memfd(megabytes: str, seconds: str) -> None:
    file = os.memfd_create("held")
    for _ in range(int(megabytes)):
        os.write(file, b"x" * MEGABYTE)
    time.sleep(float(seconds))


def hold_shared(megabytes: str, seconds: str) -> None:
    area = mmap.mmap(-1, int(megabytes) * MEGABYTE)
    for _ in range(int(megabytes)):
        area.write(b"x" * MEGABYTE)
    time.sleep(float(seconds))


def hold_without_main_thread(megabytes: str, seconds: str) -> None:
    import ctypes

    def work() -> None:
        time.sleep(0.05)
        hold(megabytes, seconds)
        os._exit(0)

    threading.Thread(target=work).start()
    ctypes.CDLL(None).pthread_exit(None)


globals()[sys.argv[1]](*sys.argv[2:])
