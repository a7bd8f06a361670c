#!/usr/bin/env python3
"""undo_property.py SEED...: after random work, each undo gives back the earlier tree."""
import os
import random
import shlex
import stat
import subprocess
import sys

NAMES = ["a", "b", "c d", "-e", "f.log", "g\nh", "\udcff"]
GIT = [
    "git add -A", "git add -A; git commit -qm work", "git commit -q --amend -m other",
    "git stash -q", "git stash -qu", "git stash pop -q", "git stash drop -q",
    "git reset -q --hard HEAD~", "git clean -qfdx", "git switch -qc {name}", "git switch -q {name}",
    "git switch -q --detach", "git branch -qD {name}", "git tag -f t{name}", "git merge -q {name}",
    "git rm -qr --cached .", "git pack-refs --all",
]
FILES = [
    "echo {text} >{path}", "echo {text} >>{path}", "mkdir -p {path}", "rm -rf {path}",
    "mv {path} {other}", "ln -sfn {other} {path}", "rm -rf {path}; echo {text} >{path}",
    "rm -f {path}; mkdir -p {path}/{name}", "chmod {mode} {path}", "true >{path}",
    "cp -p {path} old; echo {text} >{path}; touch -r old {path}",
]


def work(rng: random.Random) -> str:
    def path() -> str:
        return shlex.quote("./" + "/".join(rng.choices(NAMES, k=rng.choice([1, 1, 1, 2, 2, 3]))))

    return "\n".join(
        rng.choice(GIT if rng.random() < 0.3 else FILES).format(
            path=path(), other=path(), text=rng.randrange(10), name=rng.choice("xyz"),
            mode=rng.choice(["755", "700", "555", "u+w"]))
        for _ in range(rng.randrange(5, 40))) + "\necho >>runs"


def shell(script: str) -> bytes:
    return subprocess.run(["sh", "-c", script], capture_output=True).stdout


def describe() -> dict[str, object]:
    found: dict[str, object] = {"git": shell(
        "git for-each-ref refs/heads refs/tags; git symbolic-ref HEAD;"
        "git rev-parse HEAD MERGE_HEAD; git ls-files --stage; git stash list --format=%H | sort")}
    for directory, directories, files in os.walk("."):
        if ".git" in directories:
            directories.remove(".git")
        for name in directories + files:
            path = os.path.join(directory, name)
            mode = os.lstat(path).st_mode
            if stat.S_ISREG(mode):
                with open(path, "rb") as file:
                    found[path] = (mode, file.read())
            else:
                found[path] = (mode, stat.S_ISLNK(mode) and os.readlink(path))
    return found


def undo(expected: dict[str, object], *words: str) -> bytes:
    done = subprocess.run(["fortify", "undo", *words], capture_output=True)
    found = describe()
    wrong = {key: (expected.get(key), found.get(key)) for key in {*expected, *found}
             if expected.get(key) != found.get(key)}
    assert done.returncode == 0 and not wrong, (done.stderr, wrong)
    return done.stderr.split()[-1]


def check(seed: int) -> None:
    rng = random.Random(seed)
    os.chdir(os.path.expanduser("~"))
    os.mkdir(f"seed-{seed}")
    os.chdir(f"seed-{seed}")
    shell("git init -q; echo '*.log' >.gitignore; git add -A; git commit -qm first\n" + work(rng))
    trees = [describe()]
    for _ in range(3):
        subprocess.run(["fortify", "exec", "-p", "dev", "sh", "-c", work(rng)],
                       capture_output=True, check=True)
        trees.append(describe())
    undo(trees[3], "--dry-run")
    undo(trees[3], "--run", undo(trees[2]).decode())
    for tree in reversed(trees[:3]):
        undo(tree)
    subprocess.run(["git", "fsck", "--no-dangling", "--no-progress"], check=True)
    shell("chmod -R u+w .")


for argument in sys.argv[1:]:
    print("seed", argument, flush=True)
    check(int(argument))
