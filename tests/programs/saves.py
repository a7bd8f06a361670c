#!/usr/bin/python3
"""The ways in which editors save.

saves.py ways: names them.
saves.py WAY FILE TEXT: saves TEXT in that way.
saves.py follow: does so for each line "WAY FILE TEXT" of its input, and answers with the outcome.
saves.py compare SEED ROUNDS FILE... -- COMMAND...: sends random saves to COMMAND, which runs
"follow" in a sandbox, and replaces the files meanwhile. A plain directory must fare the same.
"""
import errno
import mmap
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path


def in_place(path: Path, text: str) -> None:
    path.write_text(text)


def emptied_later(path: Path, text: str) -> None:
    with path.open("r+") as file:
        file.truncate(0)
        file.write(text)


def appended(path: Path, text: str) -> None:
    before = path.stat().st_size
    with path.open("a") as file:
        file.write(text)
    assert path.stat().st_size == before + len(text)


def mapped(path: Path, text: str) -> None:
    with path.open("r+b") as file:
        file.truncate(len(text))
        with mmap.mmap(file.fileno(), 0) as memory:
            memory[:] = text.encode()


def renamed_over(path: Path, text: str) -> None:
    draft = path.with_name(f"#{path.name}#save#")
    draft.write_text(text)
    draft.rename(path)


def renamed_while_open(path: Path, text: str) -> None:
    draft = path.with_name(".goutputstream")
    with draft.open("w") as file:
        print(text[:1], end="", file=file, flush=True)
        draft.rename(path)
        file.write(text[1:])
        assert os.path.samestat(os.fstat(file.fileno()), path.stat())


def renamed_from_a_directory(path: Path, text: str) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent) as directory:
        Path(directory, "new").write_text(text)
        Path(directory, "new").rename(path)


def after_a_backup(path: Path, text: str) -> None:
    path.rename(f"{path}~")
    assert not path.exists()
    with path.open("x") as file:
        file.write(text)


def after_a_linked_backup(path: Path, text: str) -> None:
    Path(f"{path}~").unlink(missing_ok=True)
    os.link(path, f"{path}~")
    renamed_over(path, text)


def between_two_renames(path: Path, text: str) -> None:
    Path(f"{path}.new").write_text(text)
    path.rename(f"{path}~")
    Path(f"{path}.new").rename(path)


def after_removal(path: Path, text: str) -> None:
    path.unlink()
    assert path.name not in os.listdir(path.parent)
    path.write_text(text)


def link_nameless(path: Path, text: str) -> None:
    with open(os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, 0o666), "w") as file:
        print(text, end="", file=file, flush=True)
        # Python follows the link only if it is given a directory.
        os.link(f"/proc/self/fd/{file.fileno()}", path, src_dir_fd=file.fileno())


def linked_and_renamed(path: Path, text: str) -> None:
    link_nameless(Path(f"{path}.XXXXXX"), text)
    Path(f"{path}.XXXXXX").rename(path)


def linked_after_removal(path: Path, text: str) -> None:
    path.unlink()
    link_nameless(path, text)


WAYS = {way.__name__: way for way in (
    in_place, emptied_later, appended, mapped, renamed_over, renamed_while_open,
    renamed_from_a_directory, after_a_backup, after_a_linked_backup, between_two_renames,
    after_removal, linked_and_renamed, linked_after_removal)}


def contents(path: Path) -> str:
    return path.read_text() if path.exists() else "absent"


def attempt(way: str, path: Path, text: str) -> str:
    """Returns the error, and what is in the file and in its backup afterwards."""
    error = "saved"
    try:
        if way != "none":
            WAYS[way](path, text)
    except OSError as failure:
        error = errno.errorcode[failure.errno or 0]
    return f"{error} {contents(path)} {contents(Path(f'{path}~'))}"


def follow() -> None:
    for line in sys.stdin:
        way, path, text = line.split()
        print(attempt(way, Path(path), text), flush=True)


def compare(seed: int, rounds: int, paths: list[Path], command: list[str], plain: Path) -> None:
    choices = random.Random(seed)
    twins = {path: plain / str(number) for number, path in enumerate(paths)}
    for path, twin in twins.items():
        twin.write_text(path.read_text())
    listings = [sorted(os.listdir(path.parent)) for path in paths]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as box:
        assert box.stdin and box.stdout
        for number in range(rounds):
            path = choices.choice(paths)
            text = f"{number}." * choices.choice([1, 2, 3000])
            way = choices.choice([*WAYS, "none", "none"])
            change = choices.choice([None, None, in_place, renamed_over, after_removal, "delete"])
            for each in (path, twins[path]):
                if number > 0 and change == "delete":
                    each.unlink(missing_ok=True)
                elif number > 0 and callable(change) and each.exists():
                    change(each, "host" + text)
            print(way, path, text, file=box.stdin, flush=True)
            inside, wanted = box.stdout.readline().strip(), attempt(way, twins[path], text)
            assert inside == wanted, (number, change, way, inside[:99], wanted[:99])
            assert contents(path) == contents(twins[path]), (number, change, way)
        box.stdin.close()
    for path in paths:
        path.touch()
    assert listings == [sorted(os.listdir(path.parent)) for path in paths]


if sys.argv[1] == "ways":
    print(*WAYS)
elif sys.argv[1] == "follow":
    follow()
elif sys.argv[1] == "compare":
    end = sys.argv.index("--")
    with tempfile.TemporaryDirectory() as scratch:
        compare(int(sys.argv[2]), int(sys.argv[3]), [Path(word) for word in sys.argv[4:end]],
                sys.argv[end + 1:], Path(scratch))
else:
    WAYS[sys.argv[1]](Path(sys.argv[2]), sys.argv[3])
