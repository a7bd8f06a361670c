"""stage_property.py FIRST_SEED ROUNDS: random work on a tree, directly and through a stage.

The two trees must come out the same: after apply, after applies that are killed or that take one
path at a time, and after `git apply` of the diff. With `work SEED`, it is the command that does it.
"""
import errno
import os
import random
import stat
import subprocess
import sys
import time
from typing import Callable

NAMES = [b"a", b"b", b"c", b"-d", b"e f", b"g\nh", b"\xff\x1b[m", "\u00fc*".encode(), b"n" * 200]
MODES = [0o644, 0o755, 0o600, 0o444, 0]
Tree = dict[bytes, tuple[object, ...]]


def listed(top: bytes = b".") -> list[bytes]:
    found = []
    for name in sorted(os.listdir(top)) if os.access(top, os.R_OK | os.X_OK) else []:
        path = os.path.join(top, name)
        found.append(path)
        if stat.S_ISDIR(os.lstat(path).st_mode):
            found += listed(path)
    return found


def is_directory(path: bytes) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def remove(path: bytes) -> None:
    if is_directory(path):
        os.chmod(path, 0o755)
        for name in os.listdir(path):
            remove(os.path.join(path, name))
        os.rmdir(path)
    elif os.path.lexists(path):
        os.unlink(path)


def write(path: bytes, flags: int, data: bytes) -> None:
    fd = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW | flags, 0o644)
    os.write(fd, data)
    os.close(fd)


def move(old: bytes, new: bytes) -> None:
    """An overlay cannot rename a directory, so both sides move what is in it, as mv would."""
    if not is_directory(old):
        os.rename(old, new)
    elif not (new + b"/").startswith(old + b"/"):
        os.mkdir(new)
        for name in sorted(os.listdir(old)):
            move(os.path.join(old, name), os.path.join(new, name))
        os.rmdir(old)


def replace(path: bytes, make: Callable[[bytes], None]) -> None:
    remove(path)
    make(path)


def step(rng: random.Random, may_link: bool) -> None:
    paths = listed()
    old = rng.choice(paths or [b"./a"])
    parent = rng.choice([b"."] + [path for path in paths if is_directory(path)])
    new = os.path.join(parent, rng.choice(NAMES))
    noise = rng.randbytes(rng.randrange(9000))
    data = rng.choice([b"", b"text\n", b"no end", b"a\r\nb\r\n", noise])
    mode = rng.choice(MODES)
    actions: list[Callable[[], object]] = [
        lambda: write(new, os.O_TRUNC, data),
        lambda: write(new, os.O_TRUNC, data),
        lambda: write(old, os.O_TRUNC, data),
        lambda: write(old, os.O_APPEND, data),
        lambda: os.mkdir(new),
        lambda: os.makedirs(os.path.join(new, *[b"deep"] * 12)),
        lambda: os.symlink(rng.choice([b"nowhere", b"../gone", b"/nonexistent/\xff"]), new),
        lambda: move(old, new),
        lambda: remove(old),
        lambda: replace(old, os.mkdir),
        lambda: replace(old, lambda path: write(path, 0, data)),
        lambda: replace(old, lambda path: os.symlink(b"nowhere", path)),
        lambda: os.chmod(old, mode | 0o500 if is_directory(old) else mode),
        lambda: os.utime(old, follow_symlinks=False),
        lambda: os.link(old, new) if may_link and os.path.isfile(old) else None,
    ]
    try:
        rng.choice(actions)()
    except OSError as error:
        if error.errno in (errno.EXDEV, errno.EIO, errno.EOVERFLOW, errno.EROFS):
            raise


def work(seed: int, may_link: bool) -> None:
    rng = random.Random(seed)
    for _ in range(rng.randrange(5, 60) if may_link else 70):
        step(rng, may_link)


def read(path: bytes) -> bytes:
    """A chmod to make it readable would be a change on the host, and so a conflict."""
    if not os.access(path, os.R_OK):
        return subprocess.check_output(["unshare", "--map-root-user", "cat", path])
    with open(path, "rb") as file:
        return file.read()


def describe(top: bytes) -> Tree:
    tree: Tree = {}
    first_names: dict[int, bytes] = {}
    for path in listed(top):
        status, name = os.lstat(path), path[len(top) + 1:]
        if stat.S_ISREG(status.st_mode):
            tree[name] = (status.st_mode, read(path), first_names.setdefault(status.st_ino, name))
        else:
            tree[name] = (status.st_mode, os.readlink(path) if os.path.islink(path) else None)
    return tree


def expect_same(found: Tree, wanted: Tree, what: str) -> None:
    for name in sorted(found.keys() | wanted.keys()):
        if found.get(name) != wanted.get(name):
            sys.exit(f"{what}: {name!r} is {found.get(name)!r:.200}, not {wanted.get(name)!r:.200}")


def fortify(*words: str | bytes) -> bytes:
    return subprocess.run(["fortify", "-q", *words], cwd="staged", check=True,
                          stdout=subprocess.PIPE).stdout


def as_git_sees(tree: Tree) -> Tree:
    """A patch has no directories or hard links, and of a mode only whether it is executable."""
    return {name: (entry[0] & (0o170000 | stat.S_IXUSR), entry[1]) for name, entry in tree.items()
            if isinstance(entry[0], int) and not stat.S_ISDIR(entry[0])}


def apply_as_patch(before: Tree) -> Tree:
    """To a copy of what git would have of the tree."""
    remove(b"patched")
    os.mkdir("patched")
    for name, (mode, data) in as_git_sees(before).items():
        assert isinstance(mode, int) and isinstance(data, bytes)
        path = os.path.join(b"patched", name)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        if stat.S_ISLNK(mode):
            os.symlink(data, path)
        else:
            write(path, 0, data)
            os.chmod(path, 0o755 if mode & stat.S_IXUSR else 0o644)
    subprocess.run(["git", "apply", "--allow-empty", "--whitespace=nowarn"], cwd="patched",
                   check=True, input=fortify("stage", "diff"))
    return as_git_sees(describe(b"patched"))


def apply_with_kills(rng: random.Random) -> None:
    """Each try is killed at one of its calls that change a tree, or after a random time."""
    for _ in range(6):
        call = rng.choice(["renameat2", "unlinkat", "mkdirat", "linkat", "mknodat", None])
        inject = f"inject={call}:signal=KILL:when={rng.randrange(1, 9)}"
        tracer = ["strace", "-o", "/dev/null", "-e", inject] if call else []
        process = subprocess.Popen(tracer + ["fortify", "-q", "stage", "apply"], cwd="staged")
        if not call:
            time.sleep(rng.random() / 100)
            process.kill()
        if process.wait() > 0:
            sys.exit(f"apply exited with {process.returncode}")


def apply_in_parts(rng: random.Random, before: Tree, after: Tree) -> None:
    """Hard links hold only among the names that are applied together."""
    linked = {entry[2] for name, entry in after.items() if len(entry) == 3 and entry[2] != name}
    names = sorted(before.keys() | after.keys())
    for name in rng.sample(names, min(4, len(names))) if not linked else []:
        if subprocess.run(["fortify", "stage", "status", b"./" + name], cwd="staged",
                          capture_output=True).stdout:
            fortify("stage", "apply", b"./" + name)


def play(seed: int) -> None:
    rng = random.Random(seed)
    script = [sys.executable, os.path.abspath(__file__)]
    for top in "direct", "staged":
        remove(top.encode())
        os.mkdir(top)
        os.chdir(top)
        work(seed, may_link=False)
        os.chdir("..")
    before = describe(b"staged")
    for run in range(rng.randrange(1, 4)):
        command = script + ["work", str(seed * 10 + run)]
        subprocess.run(command, cwd="direct", check=True)
        fortify("exec", "--stage", ".", "--ro", script[1], "--", *command)
    after = describe(b"direct")
    expect_same(describe(b"staged"), before, f"seed {seed}, before apply")
    expect_same(apply_as_patch(before), as_git_sees(after), f"seed {seed}, after git apply")
    if seed % 3 == 1:
        apply_with_kills(rng)
    if seed % 3 == 2:
        apply_in_parts(rng, before, after)
    fortify("stage", "apply")
    expect_same(describe(b"staged"), after, f"seed {seed}, after apply")
    if fortify("stage", "status"):
        sys.exit(f"seed {seed}: something is still staged")


if sys.argv[1] == "work":
    work(int(sys.argv[2]), may_link=True)
else:
    for number in range(int(sys.argv[1]), int(sys.argv[1]) + int(sys.argv[2])):
        print(f"seed {number}", file=sys.stderr)
        play(number)
