#!/usr/bin/python3
"""files.py FUNCTION [ARGUMENT...]: calls on files that no shell command makes, and small files."""
import ctypes
import fcntl
import os
import pathlib
import resource
import socket
import struct
import sys
import tomllib
import wave


def truncate(path: str, size: str) -> None:
    """By its path: the command of this name opens the file first."""
    os.truncate(path, int(size))


def truncate_by_reading(path: str) -> None:
    os.open(path, os.O_RDONLY | os.O_TRUNC)


def chmod(mode: str, path: str) -> None:
    os.chmod(path, int(mode, 8))


def stat_with_empty_path_allowed(path: str) -> None:
    at_fdcwd, at_empty_path = -100, 0x1000
    status = ctypes.create_string_buffer(256)
    sys.exit(ctypes.CDLL(None).fstatat(at_fdcwd, path.encode(), status, at_empty_path) != 0)


def stops_for_each_lstat(path: str) -> None:
    before = resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw
    for _ in range(1000):
        os.lstat(path)
    print(round((resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw - before) / 1000))


def lock(path: str) -> None:
    fcntl.lockf(open(path, "w"), fcntl.LOCK_EX | fcntl.LOCK_NB)


def set_attribute(path: str, name: str, value: str) -> None:
    os.setxattr(path, name, value.encode())


def get_attribute(path: str, name: str) -> None:
    print(os.getxattr(path, name).decode())


def make_socket(path: str) -> None:
    socket.socket(socket.AF_UNIX).bind(path)


def make_deep_tree() -> None:
    for _ in range(400):
        os.mkdir(200 * "d")
        os.chdir(200 * "d")


def make_noise(path: str, size: str) -> None:
    with wave.open(path, "w") as sound:
        sound.setparams((2, 2, 44100, 0, "NONE", ""))
        sound.writeframes(os.urandom(int(size)))


def make_noisy_wav(path: str, seconds: str) -> None:
    with wave.open(path, "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(os.urandom(16000 * int(seconds)))


def print_magenta_video() -> None:
    frame = b"FRAME\n" + b"j" * 256 + b"\xca" * 256 + b"\xde" * 256
    sys.stdout.buffer.write(b"YUV4MPEG2 W16 H16 F1:30 C444\n" + frame * 9)


def count_magenta() -> None:
    """Runs of 50 pixels, in a dump of the screen on standard input."""
    print(sys.stdin.buffer.read().count(b"\xff\0\xff\0" * 50))


def print_filter_against_mkdir() -> None:
    """A seccomp filter, with the call's number on x86-64."""
    load_number, jump_if_equal, give = 0x20, 0x15, 0x06
    mkdir, eperm, allow = 83, 0x50001, 0x7fff0000
    for instruction in ((load_number, 0, 0, 0), (jump_if_equal, 0, 1, mkdir),
                        (give, 0, 0, eperm), (give, 0, 0, allow)):
        sys.stdout.buffer.write(struct.pack("HBBI", *instruction))


def rename_font(source: str, target: str, old: str, new: str) -> None:
    font = pathlib.Path(source).read_bytes()
    for encoding in "ascii", "utf-16-be":
        font = font.replace(old.encode(encoding), new.encode(encoding))
    pathlib.Path(target).write_bytes(font)


def toml_value(path: str, key: str) -> None:
    with open(path, "rb") as file:
        print(tomllib.load(file)[key])


globals()[sys.argv[1]](*sys.argv[2:])
