#!/usr/bin/python3
"""processes.py FUNCTION [ARGUMENT...]: ways to start processes, to run, and to look into one."""
import asyncio
import ctypes
import fcntl
import getpass
import multiprocessing
import os
import pathlib
import platform
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time


def describe_machine() -> None:
    print(os.cpu_count(), platform.platform())


def use_the_library() -> None:
    """Its terminals, temporary files, accounts, threads and processes."""
    os.openpty()
    tempfile.TemporaryFile()
    getpass.getuser()
    pool = multiprocessing.Pool(2)
    print(asyncio.run(asyncio.to_thread(lambda: pool.map(int, "12"))))


def count_forks() -> None:
    """Prints how many processes there can be, up to 59."""
    for count in range(1, 60):
        try:
            if os.fork() == 0:
                time.sleep(99)
        except OSError:
            break
    print(count)


def fork_for_ever() -> None:
    while True:
        try:
            os.fork()
        except OSError:
            time.sleep(0.1)


def spend(mebibytes: str, seconds: str, done: str) -> None:
    """Holds memory, takes processor time, makes the file DONE, and stays."""
    memory = b"x" * (int(mebibytes) << 20)
    while time.process_time() < float(seconds):
        pass
    pathlib.Path(done).touch()
    time.sleep(99)
    del memory


def leave_descendants(seconds: str) -> None:
    """Each child starts a session, ignores SIGTERM and loses its parent. One forks and exits on
    and on. The hops are limited: if the sandbox did not reap them, they would use up the PIDs."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    for hops in 0, 2000:
        if os.fork() == 0:
            os.setsid()
            os.fork()
            for _ in range(hops):
                if os.fork():
                    os._exit(0)
            time.sleep(999)
    print("up", flush=True)
    time.sleep(int(seconds))


def run_git_version(way: str) -> None:
    git, words, set_dumpable = "/usr/bin/git", ["x", "version"], 4
    match way:
        case "from-a-thread":
            threading.Thread(target=os.execv, args=(git, words)).start()
        case "by-descriptor":
            os.execve(os.open(git, os.O_RDONLY), words, os.environ)
        case "not-dumpable":
            ctypes.CDLL(None).prctl(set_dumpable, 0)
            os.execv(git, words)
        case "after-long-options":
            os.execv(git, words[:1] + ["-c", "a.b=" + "c" * 9999] * 50 + words[1:])


def print_status(*command: str) -> None:
    """Negative for a signal, which a shell cannot tell from an exit."""
    print(subprocess.call(command))


def with_full_pipe(reader: str, *command: str) -> None:
    """Descriptor 9 is a full pipe, whose reader "stalls" or "leaves". Prints the status."""
    reading, writing = os.pipe()
    os.write(writing, bytes(fcntl.fcntl(writing, fcntl.F_GETPIPE_SZ)))
    if reader == "leaves":
        os.close(reading)
    print(subprocess.call(command, pass_fds=[os.dup2(writing, 9)]))


def with_namespaces(pid: str, *command: str) -> None:
    """Descriptors 13, 14 and 15 are its PID namespace, that one's owner, and its user namespace."""
    get_owner = 0xb701
    pids = os.open(f"/proc/{pid}/ns/pid", os.O_RDONLY)
    os.dup2(pids, 13)
    os.dup2(fcntl.ioctl(pids, get_owner), 14)
    os.dup2(os.open(f"/proc/{pid}/ns/user", os.O_RDONLY), 15)
    os.execvp(command[0], command)


def has_in_memory(pid: str, text: bytes) -> bool:
    with open(f"/proc/{pid}/mem", "rb", 0) as memory, open(f"/proc/{pid}/maps") as maps:
        for addresses, rights, *_ in map(str.split, maps):
            start, end = (int(number, 16) for number in addresses.split("-"))
            if rights.startswith("rw"):
                memory.seek(start)
                if text in memory.read(end - start):
                    return True
    return False


def name_holders(text: str, *pids: str) -> None:
    """Of these processes, the ones that have TEXT in their writable memory."""
    for pid in pids:
        if has_in_memory(pid, text.encode()):
            print(pathlib.Path(f"/proc/{pid}/comm").read_text(), end="")


def print_nodelay(pid: str) -> None:
    """That option of each of its TCP sockets."""
    process, pidfd_getfd, libc = os.pidfd_open(int(pid)), 438, ctypes.CDLL(None)
    sockets = [socket.socket(fileno=libc.syscall(pidfd_getfd, process, int(link.name), 0))
               for link in os.scandir(f"/proc/{pid}/fd") if os.readlink(link).startswith("socket:")]
    print([each.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
           for each in sockets if each.proto == socket.IPPROTO_TCP])


globals()[sys.argv[1]](*sys.argv[2:])
