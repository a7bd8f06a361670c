#!/usr/bin/env python3
"""callers.py WAY COMMAND...: starts a command as an embedder might."""

import os
import socket
import subprocess
import sys
import threading
import time


def from_a_thread(command: list[str]) -> None:
    """The thread ends at once, and the process stays."""
    thread = threading.Thread(target=lambda: subprocess.Popen(command, close_fds=False))
    thread.start()
    thread.join()
    print("the thread has ended", flush=True)
    time.sleep(999)


def as_an_orphan(command: list[str]) -> None:
    """The command starts once its parent, which led its session, has died."""
    if os.fork() > 0:
        os.wait()
        return
    os.setsid()
    parent = os.getpid()
    if os.fork() > 0:
        os._exit(0)
    while os.getppid() == parent:
        time.sleep(0.01)
    os.execvp(command[0], command)


def on_a_socket(command: list[str]) -> None:
    """Both outputs are one socket that does not block. What arrives is printed."""
    ours, theirs = socket.socketpair()
    theirs.setblocking(False)
    output = theirs.fileno()
    with subprocess.Popen(command, stdout=output, stderr=output, close_fds=False) as process:
        theirs.close()
        while data := ours.recv(999):
            sys.stdout.buffer.write(data)
    sys.exit(process.returncode)


if __name__ == "__main__":
    ways = {way.__name__: way for way in (from_a_thread, as_an_orphan, on_a_socket)}
    ways[sys.argv[1]](sys.argv[2:])
