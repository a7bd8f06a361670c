#!/usr/bin/env python3
"""compare_verdicts.py SEED COUNT: holds `explain --path` to real sandboxes, on random trees.

Prints each path on which they disagree, and then how often each verdict was confirmed.
"""

import collections
import json
import random
import shutil
import subprocess
import sys
from pathlib import Path

NAMES = ["a", "b", "c.pem", ".d"]
LOOK = """
for path; do
    if said=$(stat -L "$path" 2>&1); then
        if [ ! -r "$path" ]; then echo hidden
        elif [ -w "$path" ]; then echo read-write
        else echo read-only; fi
    else
        # A hidden directory with a share beneath it can be crossed, but not listed.
        above=$(realpath -m "$path" 2>&-)
        until [ -e "${above:=/}" ]; do above=${above%/*}; done
        [ -r "$above" ] || said=denied
        case $said in *denied*) echo hidden ;; *) echo absent ;; esac
    fi
done
"""


def make_tree(pick: random.Random, top: Path) -> list[Path]:
    shutil.rmtree(top, ignore_errors=True)
    top.mkdir()
    paths = [top]
    for _ in range(14):
        path = pick.choice([each for each in paths if each.is_dir() and not each.is_symlink()])
        path /= pick.choice(NAMES)
        if path in paths:
            continue
        kind = pick.random()
        if kind < 0.55:
            path.mkdir()
        elif kind < 0.85:
            path.touch()
        else:
            path.symlink_to(pick.choice(paths))
        paths.append(path)
    return paths


def choose_rule(pick: random.Random, paths: list[Path]) -> list[str]:
    path = pick.choice(paths)
    directory = str(path if path.is_dir() else path.parent)
    pattern = pick.choice([str(path), f"{directory}/*", f"{directory}/**/{pick.choice(NAMES)}"])
    return pick.choice([
        ["--ro", str(path)], ["--rw", str(path)], ["--rw", directory], ["--tmpfs", directory],
        ["--hide", pattern], ["--protect", pattern], ["--ro-try", pattern], ["--rw-try", pattern],
        [pick.choice(["--ro-at", "--rw-at"]), str(paths[0]), "/moved"], ["--scratch", directory],
    ])


def fortify(*words: str) -> "subprocess.CompletedProcess[str]":
    return subprocess.run(["fortify", *words], capture_output=True, text=True, timeout=600)


def main() -> int:
    pick = random.Random(sys.argv[1])
    counts: collections.Counter[str] = collections.Counter()
    for _ in range(int(sys.argv[2])):
        paths = make_tree(pick, Path("tree").absolute())
        rules = [word for _ in range(pick.randint(2, 6)) for word in choose_rule(pick, paths)]
        asked = [str(path) for path in paths]
        if "/moved" in rules:
            asked += [str("/moved" / path.relative_to(paths[0])) for path in paths]
        answers = [fortify("explain", *rules, "--json", "--path", path) for path in asked]
        real = fortify("exec", *rules, "--", "sh", "-c", LOOK, "-", *asked)
        if answers[0].returncode != real.returncode:
            counts["wrong"] += 1
            print(*rules, "\n    exec and explain disagree:", real.stderr, answers[0].stderr)
            continue
        for path, answer, truth in zip(asked, answers, real.stdout.split()):
            said = json.loads(answer.stdout)["access"]
            counts[said if said == truth else "wrong"] += 1
            if said != truth:
                print(*rules, f"\n    {path} is {truth}:", *answer.stdout.split(),
                      *(f"\n    {to} -> {to.readlink()}" for to in paths if to.is_symlink()))
    print(*(f"{name}: {count}" for name, count in sorted(counts.items())), sep=", ")
    return "wrong" in counts or len(counts) < 4


if __name__ == "__main__":
    sys.exit(main())
