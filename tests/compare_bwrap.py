#!/usr/bin/env python3
"""compare_bwrap.py SEED COUNT: runs random command lines under bwrap and under fortify bwrap.

Prints each one whose outcomes differ, and then how many there were and how many ran their command.
"""

import difflib
import json
import os
import random
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

SYSTEM = "--ro-bind /usr /usr --symlink usr/bin /bin --symlink usr/lib /lib "
SYSTEM += "--symlink usr/lib64 /lib64"
LOOK = r"""
others='( -path /usr -o -type d -links +30 ) -prune -o'
find / $others -printf '%p %y %m %U:%G %l\n' 2>&1 | sort
find / $others -type f -size 1 -print0 2>&- | sort -z | xargs -0r grep -Hs .
cut -d ' ' -f 5,6 /.proc/self/mountinfo
grep -o ' - tmpfs.*' /.proc/self/mountinfo | grep -o 'size=[0-9]*'
grep -E '^(Umask|Uid|Gid|Cap|NoNewPrivs|Seccomp|SigBlk|SigIgn)' /.proc/self/status
cat /.proc/self/uid_map /.proc/self/gid_map /.proc/self/setgroups
readlink /.proc/self/ns/*
echo "$0 $(uname -n) $(pwd -P)"; env; ls /.proc/self/fd
[ $$ -gt 2 ] || echo "PID $$"
exit 7
"""
PLACES = "/a /a/b /a/b/c /d /d/sub /d/sub/new /d/file /f /l /l/x a/../e /e/ /a/. /dev/x".split()
SOURCES = "d d/sub d/file link ./d/../d missing d/file/x /dev/null".split()
CAPABILITIES = "CAP_CHOWN cap_net_raw CAP_SYS_ADMIN CAP_DAC_OVERRIDE".split()
NAMESPACES = "all user user-try ipc pid net uts cgroup cgroup-try".split()
ALLOW_EVERYTHING = bytes.fromhex("06000000 0000ff7f")
HOST_NAMESPACES = {os.readlink(link) for link in Path("/proc/self/ns").iterdir()}


def choose_option(pick: random.Random, descriptors: list[str]) -> str:
    def fd(name: str) -> int:
        descriptors.append(name)
        return len(descriptors) + 19

    place = pick.choice(PLACES)
    mode = pick.choice(["0700", "0750", "0705", "1777", "0644", "0"])
    perms = pick.choice(["", f"--perms {mode}"])
    bind = pick.choice(["--bind", "--ro-bind", "--dev-bind"]) + pick.choice(["", "-try", "-try"])
    data = pick.choice(["--bind-data", "--ro-bind-data"])
    layers = "--overlay-src lower --overlay-src lower2"
    makers: list[Callable[[], str]] = [
        lambda: f"{bind} {pick.choice(SOURCES)} {place}",
        lambda: f"{bind} d /d",
        lambda: f"{pick.choice(['--bind-fd', '--ro-bind-fd'])} {fd('d')} {place}",
        lambda: f"{perms} {pick.choice(['', '--size 65536'])} --tmpfs {place}",
        lambda: f"{perms} --dir {place}",
        lambda: f"{perms} --file {fd('d/file')} {place}",
        lambda: f"{perms} {data} {fd('d/file')} {place}/data{len(descriptors)}",
        lambda: f"--symlink {pick.choice(['a', '/a/b', '/d', 'nowhere'])} {place}",
        lambda: f"--dir /a --symlink a /l {pick.choice(['--tmpfs', '--dir'])} /l/x",
        lambda: f"{pick.choice(['', f'--dir {place}'])} --chmod {mode} {place}",
        lambda: f"{pick.choice(['', f'--tmpfs {place}'])} --remount-ro {place}",
        lambda: f"--{pick.choice(['dev', 'proc', 'mqueue'])} {place}",
        lambda: "--dev /dev",
        lambda: f"{layers} {pick.choice(['--tmp-overlay', '--ro-overlay'])} {place}",
        lambda: f"--unshare-{pick.choice(NAMESPACES)}",
        lambda: f"--unshare-{pick.choice(NAMESPACES)} {pick.choice(['', '--share-net'])}",
        lambda: f"--unshare-user --{pick.choice(['uid', 'gid'])} {pick.choice([0, 77])}",
        lambda: f"--cap-{pick.choice(['add', 'drop'])} {pick.choice(CAPABILITIES)}",
        lambda: pick.choice(["--cap-drop ALL", "--unshare-user --cap-add ALL"]),
        lambda: pick.choice(["--setenv A 1", "--setenv HOME /a", "--unsetenv LANG", "--clearenv"]),
        lambda: pick.choice(["--chdir /a", "--chdir usr", "--argv0 zero", "--new-session"]),
        lambda: pick.choice(["--unshare-uts --hostname box", "--unshare-pid --as-pid-1"]),
        lambda: pick.choice(["--unshare-user --disable-userns", "--die-with-parent"]),
        lambda: f"--{pick.choice(['add-seccomp', 'sync', 'block'])}-fd {fd('filter')}",
        lambda: pick.choice(["--lock-file /usr/bin/env", "--perms 0700", "--level-prefix"]),
    ]
    return pick.choice(makers)()


def make_host(top: Path) -> None:
    subprocess.run(["chmod", "-fR", "u+rwx", top], check=False)
    shutil.rmtree(top, ignore_errors=True)
    for name in "d/sub", "lower", "lower2":
        (top / name).mkdir(parents=True)
    for name in "d/file", "lower/both", "lower2/both", "lower/one":
        (top / name).write_text(name + "\n")
    (top / "link").symlink_to("d")
    (top / "filter").write_bytes(ALLOW_EVERYTHING)


def name_namespace(match: re.Match[str]) -> str:
    return match[1] + (" shared" if match[0] in HOST_NAMESPACES else " new")


def observe(program: list[str], words: list[str], names: list[str], reports: bool) -> list[str]:
    top = Path("host").absolute()
    make_host(top)
    opening = " ".join(f"{20 + place}<{name}" for place, name in enumerate(names))
    command = [*program, *SYSTEM.split(), *words, *["--json-status-fd", "19"] * reports,
               "--ro-bind", "/proc", "/.proc", "sh", "-c", LOOK]
    done = subprocess.run(["bash", "-c", f'exec env -u _ "$@" {opening} 19>../events', "-"]
                          + command, cwd=top, capture_output=True, text=True, timeout=50)
    lines = [f"status {done.returncode}"]
    lines += re.sub(r"(\w+):\[\d+\]", name_namespace, done.stdout).splitlines()
    if done.returncode == 7:
        assert "/bin l 777" in done.stdout, done
        lines += [f"{sorted(event)} {event.get('exit-code')}"
                  for event in map(json.loads, Path("events").read_text().splitlines())]
        lines += sorted(subprocess.run(["find", ".", "-printf", r"host %p %y %m %s\n"], cwd=top,
                                       capture_output=True, text=True).stdout.splitlines())
    return lines


def main() -> int:
    pick = random.Random(sys.argv[1])
    differing = ran = 0
    for _ in range(int(sys.argv[2])):
        names: list[str] = []
        words = " ".join(choose_option(pick, names) for _ in range(pick.randint(1, 7))).split()
        reports = pick.random() < 0.3
        theirs = observe(["/usr/bin/bwrap"], words, names, reports)
        ours = observe(["fortify", "bwrap"], words, names, reports)
        ran += theirs[0] == "status 7"
        if theirs != ours:
            differing += 1
            changes = list(difflib.unified_diff(theirs, ours, n=0, lineterm=""))
            print(*words, *[f"\n    {line}" for line in changes[2:] if line[0] != "@"][:6])
    print(f"{differing} differ, {ran} ran")
    return differing > 0


if __name__ == "__main__":
    sys.exit(main())
