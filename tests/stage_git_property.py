"""stage_git_property.py FIRST_SEED ROUNDS: random git commands on the host and in a stage.

Whatever they are, and however the stage is applied, git fsck passes on both sides, no commit of
either side becomes unreachable, and the index undoes no commit. Each commit's committer says which
side has made it, and before which apply.
"""
import os
import random
import shutil
import subprocess
import sys
from dataclasses import dataclass

BRANCHES = ["main", "main", "one", "two", "one/deep"]
COMMIT = "echo {n} >>{f}; git add {f}; git commit -m {n}"
COMMANDS = [COMMIT] * 6 + [
    "git commit --amend --allow-empty -m {n}",
    "git commit --amend --allow-empty -m {n}; git reflog expire --expire=now --all; "
    "git gc --prune=now",
    "git reflog expire --expire=now --all; git gc --prune=now",
    "git gc", "git pack-refs --all", "git repack -ad", "git status", "git worktree prune",
    "git branch {b}", "git branch -f {b} {c}", "git branch -D {b}", "git branch -m {b}",
    "git switch {b}", "git switch -c {b}; " + COMMIT, "git switch --detach; " + COMMIT,
    "git reset --hard HEAD~", "git reset --hard {c}",
    "git merge --no-ff -m {n} {c} || git merge --abort",
    "git rebase {c} || git rebase --abort",
    "git cherry-pick {c} || git cherry-pick --abort",
    "git tag -f t{f}", "git tag -f -m {n} t{f}", "git tag -d t{f}",
    "echo {n} >>{f}; git stash -u", "echo {n} >>{f}; git stash -u", "git stash drop",
]
# After these, the index may differ from HEAD.
UNTIDY = ["echo {n} >>{f}; git add {f}", "git merge --no-commit --no-ff {c}", "git rebase {c}",
          "git stash pop", "git reset --soft HEAD~", "git cherry-pick {c}"]
REPORT = """git fsck --no-dangling >&2
    git log --all --reflog --format="any %H %cn"
    git log --exclude=refs/stash --all --format="firm %H %cn"
    git stash list --format="stash %H %cn" """


@dataclass(frozen=True)
class Commit:
    place: str
    hold: str  # "any" ref or reflog, a "firm" ref or HEAD, or the "stash".
    name: str
    maker: str


def shell(script: str, *prefix: str) -> str:
    done = subprocess.run([*prefix, "sh", "-c", script], capture_output=True, text=True,
                          stdin=subprocess.DEVNULL)
    if done.returncode:
        sys.exit(f"{script}\nexited with {done.returncode}: {done.stderr}")
    return done.stdout


class Game:
    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.count = 0
        self.applies = 0
        self.is_tidy = self.rng.random() < 0.6
        self.places = ["."]
        tools = os.environ.get("TOOLS")
        self.launch = ["fortify", "exec", "-q", "--stage", ".", "--env", "PATH",
                       "--ro", os.path.expanduser("~/.gitconfig")]
        self.launch += ["--ro", tools, "--env", "GIT_*"] if tools else []

    def script(self, side: str, most: int) -> str:
        lines = [f"export GIT_COMMITTER_NAME={side}{self.applies} GIT_EDITOR=true"]
        places = self.places + (["../outside"] if side == "host" else [])
        for _ in range(self.rng.randint(1, most)):
            self.count += 1
            command = self.rng.choice(COMMANDS + ([] if self.is_tidy else UNTIDY)).format(
                n=self.count, f=self.rng.choice("abc"), b=self.rng.choice(BRANCHES),
                c=self.rng.choice(BRANCHES))
            lines.append(f"(cd {self.rng.choice(['.', '.'] + places)} && {{ {command}; }})")
            print(f"  {side}: {lines[-1]}", file=sys.stderr)
        return "{\n" + "\n".join(lines) + "\n} >/dev/null 2>&1 || true\n"

    def report(self, *prefix: str) -> set[Commit]:
        script = "set -e\n" + "\n".join(
            f"echo place {place}; (cd {place}; {REPORT})" for place in self.places)
        commits, place = set(), ""
        for words in map(str.split, shell(script, *prefix).splitlines()):
            if words[0] == "place":
                place = words[1]
            else:
                commits.add(Commit(place, *words))
        return commits

    def set_up(self) -> None:
        start = "git init; echo 0 | tee a b c; git add a b c; git commit -m 0; git branch two\n"
        shell(start + "git worktree add --detach ../outside")
        extra = self.rng.choice(["", "deep/nested", "nested", "module", "linked"])
        if extra.endswith("nested"):
            shell(f"mkdir -p {extra}; cd {extra}; " + start)
        elif extra == "module":
            shell(f"mkdir ../origin; (cd ../origin; {start})\n"
                  "git -c protocol.file.allow=always submodule add ../origin module\n"
                  "git commit -m module; git branch -f two")
        elif extra == "linked":
            shell("git worktree add --detach linked")
        if extra:
            self.places.append(extra)
            shell(f"echo /{extra} >>.git/info/exclude")
        shell(self.script("host", 4))

    def run(self) -> None:
        """The host works before the run, or in the middle of it."""
        if self.rng.random() < 0.6:
            shell(self.script("stage", 4), *self.launch)
            return
        waiter = subprocess.Popen(
            self.launch + ["sh", "-c", self.script("stage", 3) + "sleep 0.2; echo; exec sh"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        assert waiter.stdout
        waiter.stdout.readline()
        shell(self.script("host", 3))
        waiter.communicate(self.script("stage", 2))

    def apply(self, *words: str, answers: str = "") -> None:
        print(f"  apply {words} {answers!r}", file=sys.stderr)
        done = subprocess.run(["fortify", "stage", "apply", *words], input=answers, text=True,
                              stderr=subprocess.PIPE)
        print(done.stderr, end="", file=sys.stderr)
        if done.returncode > 1 or ".git: not applied" in done.stderr:
            sys.exit(f"apply exited with {done.returncode}")

    def apply_somehow(self) -> None:
        way = self.rng.choice(["plain", "plain", "force", "kill", "kill", "ask", "paths"])
        for _ in range(2 if way == "kill" else 0):
            call, most = self.rng.choice([("clone", 45), ("clone", 45), ("unlink", 150)])
            inject = f"inject=?{call},?{call}at:signal=KILL:when={self.rng.randint(10, most)}"
            print(f"  {inject}", file=sys.stderr)
            subprocess.run(["strace", "-o", "/dev/null", "-e", inject, "fortify", "stage", "apply"])
        if way == "paths":
            subprocess.run(["fortify", "stage", "discard", self.rng.choice(["a", ".git/refs"])])
            subprocess.run(["fortify", "stage", "apply", self.rng.choice(["b", ".git"])])
        if way == "ask":
            self.apply("--interactive", answers="\n".join(self.rng.choices("yn", k=9)))
        self.apply(*(["--force"] if way == "force" else []))

    def apply_and_check(self) -> None:
        staged = {commit for commit in self.report(*self.launch)
                  if commit.maker == f"stage{self.applies}"}
        seen = {commit.name for commit in self.report()}
        if self.rng.random() < 0.7:
            shell(self.script("host", 3))
        # The stage may have amended or dropped those that it could see.
        hosts = {commit for commit in self.report()
                 if commit.hold == "any" or commit.name not in seen}
        self.apply_somehow()
        self.applies += 1
        lost = (staged | hosts) - self.report()
        if lost:
            sys.exit(f"lost: {lost}")
        for place in self.places + ["../outside"] if self.is_tidy else []:
            shell(f"cd {place}; git diff --cached --exit-code --stat >&2")

    def play(self) -> None:
        self.set_up()
        for _ in range(self.rng.randint(1, 2)):
            for _ in range(self.rng.randint(1, 2)):
                self.run()
                if self.rng.random() < 0.6:
                    shell(self.script("host", 3))
            self.apply_and_check()
        shell("fortify stage discard")
        self.report()


for number in range(int(sys.argv[1]), int(sys.argv[1]) + int(sys.argv[2])):
    print(f"seed {number}", file=sys.stderr)
    os.makedirs("round/project")
    os.chdir("round/project")
    Game(number).play()
    os.chdir("../..")
    shutil.rmtree("round")
