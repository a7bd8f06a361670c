"""serve_checks.py CHECK: one of the functions below, against a real `fortify serve`."""
import base64
import json
import os
import random
import resource
import signal
import socket
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Callable

from fortify_client import Failure, Fortify, output_of

MARK = f"987.{os.getpid()}"  # How long the commands sleep that must not be left.
SLOWDOWN = int(os.environ["SLOWDOWN"])


def sh(fortify: Fortify, script: str, **params: Any) -> dict[str, Any]:
    return dict(fortify.call("run", command=["sh", "-c", script], **params))


def says(fortify: Fortify, script: str, **params: Any) -> str:
    result = sh(fortify, script, **params)
    assert result["code"] == 0, result
    return str(result["stdout"]).strip()


def kind_of(fortify: Fortify, method: str, **params: Any) -> str:
    try:
        return f"no error: {fortify.call(method, **params)}"
    except Failure as failure:
        assert str(failure)
        return str(failure.kind)


def time_to_start(milliseconds: int) -> str:
    """A limit before which a command must have come some way."""
    return f"{milliseconds * SLOWDOWN}ms"


def eventually(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 30 * SLOWDOWN
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def find_processes(*words: str) -> list[str]:
    return subprocess.run(["pgrep", *words], capture_output=True, text=True).stdout.split()


def count_sleepers() -> int:
    return len(find_processes("-fx", f"sleep {MARK}"))


def find_workers(fortify: Fortify) -> list[str]:
    forkers = find_processes("-P", str(fortify.server.pid))
    return find_processes("-P", forkers[0]) if forkers else []


def list_sandboxes(fortify: Fortify) -> set[str]:
    workers = find_workers(fortify)
    return {each["id"] for each in json.loads(subprocess.check_output(["fortify", "ps", "--json"]))
            if str(each["pid"]) in workers}


def await_spares(fortify: Fortify, count: int = 3) -> set[str]:
    eventually(lambda: len(list_sandboxes(fortify)) == count == len(find_workers(fortify)))
    return list_sandboxes(fortify)


def places(session: str) -> list[dict[str, Any]]:
    return [{}, {"session": session}]


def encode(data: bytes) -> str:
    return base64.b64encode(data).decode()


def a_run_has_its_input_and_output(fortify: Fortify) -> None:
    result = sh(fortify, "cat /dev/stdin; echo $A${HOME-} >/dev/stderr; pwd; exit 3",
                stdin="é\n", env={"A": "a b", "HOME": None}, chdir="/usr")
    assert result.pop("wall_ms") >= 0 and result.pop("cpu_ms") >= 0
    assert result.pop("peak_memory_bytes") > 0
    result.pop("events", None)
    assert result == {"code": 3, "signal": None, "reason": "exit", "stdout": "é\n/usr\n",
                      "stderr": "a b\n", "denied": []}, result
    assert sh(fortify, "kill -SEGV $$")["signal"] == signal.SIGSEGV
    assert says(fortify, "cat; test -c /dev/stdin") == ""


def any_bytes_come_back(fortify: Fortify) -> None:
    chance = random.Random(1)
    pieces: list[dict[str, Any]] = []
    fortify.on_output = pieces.append
    for size in 1, 2, 3, 100, 70_000, 3_000_000:
        text = "".join(chance.choices('a"\\\n\x1bé€😀', k=size // 3 + 1)).encode()
        for data in chance.randbytes(size), text, b"\0" + text, text + b"\xe2\x82":
            result = fortify.call("run", command=["cat"], stdin_base64=encode(data))
            assert output_of(result, "stdout") == data
            assert data != text or "stdout" in result
            pieces.clear()
            result = fortify.call("run", command=["cat"], stdin_base64=encode(data), stream=True)
            assert b"".join(output_of(piece, "stdout") for piece in pieces) == data
            assert result["stdout"] == "" and {each["id"] for each in pieces} == {fortify.last_id}
            assert data != text or all("stdout" in piece for piece in pieces)


def each_run_has_a_fresh_sandbox(fortify: Fortify) -> None:
    script = f"ls -A $HOME ${{TMPDIR-/tmp}} | grep -c left; touch ~/left ${{TMPDIR-/tmp}}/left; \
               setsid sleep {MARK} & echo $FORTIFY_SANDBOX"
    answers = {says(fortify, script) for _ in range(8)}
    assert len(answers) == 8 and all(each.startswith("0\n") for each in answers)
    assert count_sleepers() == 0


def each_has_namespaces_of_its_own(fortify: Fortify) -> None:
    script = f"cd /proc/self/ns; readlink net mnt pid; sleep {SLOWDOWN / 2}"
    requests = [fortify.send("run", command=["sh", "-c", script]) for _ in range(5)]
    assert len({name for each in requests for name in fortify.wait(each)["stdout"].split()}) == 15


def the_peak_of_memory_is_the_commands_own(fortify: Fortify) -> None:
    for profile in {"hostname": "new"}, {"hostname": "newer"}:
        result = sh(fortify, "true", profile=profile, stdin="x" * (40 << 20))
        assert result["peak_memory_bytes"] < 35 << 20, result
    limited = {"memory": "20M", "best-effort-limits": True}
    for script, reason in ("sleep 0.5", "exit"), ("text=$(cat); sleep 99", "memory"):
        result = sh(fortify, script, profile=limited, stdin="x" * (40 << 20))
        assert result["reason"] == reason, result


def sandboxes_are_made_ahead(fortify: Fortify) -> None:
    says(fortify, "true")  # The first ones are stale, since they have made the store.
    spares = await_spares(fortify)
    assert says(fortify, "echo $FORTIFY_SANDBOX") in spares
    for _ in range(2):
        says(fortify, "true", profile={"ro": ["."]})
    spares = await_spares(fortify, 6)
    assert says(fortify, "echo $FORTIFY_SANDBOX", profile={"ro": ["."]}) in spares
    # This one would put a placeholder on the host.
    for _ in range(3):
        says(fortify, "true", profile={"rw": ["."], "protect": ["absent"]})
        assert not os.path.exists("absent")
    await_spares(fortify, 6)


def a_stale_one_is_thrown_away(fortify: Fortify) -> None:
    profiles = Path.home() / ".config/fortify/profiles"
    profiles.mkdir(parents=True)
    (profiles / "own.json").write_text('{"env": {"A": "first"}}')
    os.system("mkdir data one two many; echo old | tee file data/a one/a; echo other >two/a;"
              "ln -s one link")
    profile = {"extends": ["own"], "ro": ["data", "file", "link"], "ro-try": ["later", "many/*"]}
    here = os.getcwd()

    def sees(change: str, script: str, expected: str) -> None:
        for _ in range(2):
            says(fortify, "true", profile=profile)
        spares = await_spares(fortify, 6)
        assert says(fortify, "echo $FORTIFY_SANDBOX", profile=profile) in spares
        await_spares(fortify, 6)
        subprocess.run(change, shell=True, check=True)
        assert says(fortify, f"cd {here}; {script}", profile=profile) == expected, change

    sees("mv data gone; mkdir data; echo new >data/a", "cat data/a", "new")
    sees("rm -r data; mkdir data; echo newer >data/a", "cat data/a", "newer")
    sees("echo new >draft; mv draft file", "cat file", "new")
    sees("ln -sfn two link", "cat link/a", "other")
    sees("echo here >later", "cat later", "here")
    sees("echo match >many/a", "cat many/a", "match")
    sees(f"sed -i s/first/second/ {profiles}/own.json", "echo $A", "second")
    await_spares(fortify, 6)
    os.unlink("file")
    assert kind_of(fortify, "run", command=["true"], profile=profile) == "missing"


def a_new_mount_shows(fortify: Fortify) -> None:
    os.makedirs("data/deep")
    for _ in range(2):
        says(fortify, "true", profile={"ro": ["data"]})
    await_spares(fortify, 6)
    subprocess.run("mount -t tmpfs tmpfs data/deep; echo new >data/deep/a", shell=True, check=True)
    assert says(fortify, f"cat {os.getcwd()}/data/deep/a", profile={"ro": ["data"]}) == "new"
    subprocess.run(["umount", "data/deep"], check=True)


def it_sleeps_while_idle(fortify: Fortify) -> None:
    def count_wakeups() -> list[str]:
        tree = [str(fortify.server.pid)]
        for parent in tree:
            tree += find_processes("-P", parent)
        return [line for pid in tree for line in open(f"/proc/{pid}/status") if "ctxt" in line]

    def is_still() -> bool:
        before = count_wakeups()
        time.sleep(1.2)
        return before == count_wakeups()

    says(fortify, "true", session=fortify.call("open")["session"])
    await_spares(fortify, 4)
    eventually(is_still)


def limits_have_their_reasons(fortify: Fortify) -> None:
    for where in places(fortify.call("open")["session"]):
        script = f"setsid sleep {MARK} & echo some; sleep {MARK}"
        result = sh(fortify, script, timeout=time_to_start(300), **where)
        assert (result["reason"], result["stdout"]) == ("timeout", "some\n"), result
        assert count_sleepers() == 0
        result = sh(fortify, "yes >&2", output_size="1K", **where)
        assert (result["reason"], result["stderr"]) == ("output", "y\n" * 512), result
        assert sh(fortify, "printf 1234", output_size=4, **where)["reason"] == "exit"
        assert sh(fortify, "printf 12345", output_size=4, **where)["reason"] == "output"
        assert sh(fortify, "while :; do :; done", cpu_time="0.2s", **where)["reason"] == "cpu"
        assert says(fortify, "ulimit -n", rlimit=["nofile=50"], **where) == "50"
    assert sh(fortify, "cat /dev/zero")["reason"] == "output"


def limits_of_a_whole_sandbox_too(fortify: Fortify) -> None:
    hog = ["python3", "-c", "import time; a = b'x' * (200 << 20); time.sleep(1)"]
    for memory, reason in ("64M", "memory"), ("1G", "exit"):
        result = fortify.call("run", command=hog, memory=memory, best_effort_limits=True)
        assert result["reason"] == reason, result
    assert says(fortify, "echo alone", pids=1, best_effort_limits=True) == "alone"
    assert "fork" in sh(fortify, "true & wait", pids=1)["stderr"]
    for disk, reason in ("1M", "disk"), ("9M", "exit"):
        assert sh(fortify, "head -c 4M /dev/zero >/tmp/a", disk=disk)["reason"] == reason
    session = fortify.call("open", profile={"memory": "64M", "best-effort-limits": True})["session"]
    assert fortify.call("run", command=hog, session=session)["reason"] == "memory"
    assert says(fortify, "echo on", session=session) == "on"


def the_servers_options_hold_for_all(_: Fortify) -> None:
    with Fortify("--env", "A=a", "--timeout", time_to_start(500)) as fortify:
        await_spares(fortify)
        time.sleep(0.6 * SLOWDOWN)
        assert says(fortify, "echo $A$B", profile={"env": {"B": "b"}}) == "ab"
        assert says(fortify, "echo $A") == "a"
        session = fortify.call("open", profile={"timeout": "1h"})["session"]
        longer: dict[str, Any] = {"timeout": "1h"}
        for params in longer, {"profile": longer}, {"session": session}:
            assert sh(fortify, "sleep 100", **params)["reason"] == "timeout"
        assert says(fortify, "echo $A", session=session) == "a"
    refused = subprocess.run(["fortify", "serve", "--detach"], capture_output=True, input=b"")
    assert refused.returncode == 125 and b"--detach: fortify serve cannot" in refused.stderr


def no_spelling_lifts_or_loses_a_limit(_: Fortify) -> None:
    timeout = time_to_start(300)
    with Fortify("--timeout", timeout, "--grace", "0s", "--rlimit", "nofile=50") as fortify:
        lifted: dict[str, Any] = {"timeout": 0, "grace": "1h", "rlimit": ["nofile=99"]}
        for params in lifted, {"profile": lifted}:
            result = sh(fortify, f"trap '' TERM; ulimit -n; sleep {5 * SLOWDOWN}", **params)
            assert (result["signal"], result["stdout"]) == (signal.SIGKILL, "50\n"), result
    with Fortify("--timeout", time_to_start(100)) as fortify:
        assert sh(fortify, "trap '' TERM; sleep 30", grace="1h")["signal"] == signal.SIGKILL
    with Fortify("--timeout", "0") as fortify:
        assert sh(fortify, "sleep 5", profile={"timeout": "0.1s"})["reason"] == "timeout"
        silent: dict[str, Any] = {"output-size": 0}
        for params in silent, {"profile": silent}:
            result = sh(fortify, "echo", **params)
            assert (result["reason"], result["stdout"]) == ("output", ""), result


def a_cancelled_run_leaves_nothing(fortify: Fortify) -> None:
    session = fortify.call("open")["session"]
    for where in places(session):
        script = f"trap '' TERM; setsid sleep {MARK} & sleep {MARK}"
        request = fortify.send("run", command=["sh", "-c", script], grace="0.1s", **where)
        eventually(lambda: count_sleepers() == 2)
        fortify.call("cancel", id=request)
        assert count_sleepers() == 0 and fortify.wait(request)["reason"] == "cancelled"
        fortify.call("cancel", id=request)
    request = fortify.send("run", command=["sleep", MARK], profile={"hostname": "new"})
    fortify.call("cancel", id=request)
    assert fortify.wait(request)["reason"] == "cancelled"
    assert says(fortify, "echo on", session=session) == "on"


def a_cancel_that_is_too_late_does_not_count(fortify: Fortify) -> None:
    chance = random.Random(1)
    session = fortify.call("open")["session"]
    for number in range(300):
        request = fortify.send("run", session=session, grace="0s",
                               command=["sh", "-c", f"sleep {MARK} & echo $! >{number}"])
        time.sleep(chance.random() / 250)
        fortify.call("cancel", id=request)
        if fortify.wait(request)["reason"] == "cancelled":
            assert sh(fortify, f"kill -0 $(cat {number})", session=session)["code"] != 0, number


def a_command_cannot_escape_by_its_guest(fortify: Fortify) -> None:
    for attack in "kill -STOP $PPID", "kill -KILL $PPID", "kill -KILL -1":
        result = sh(fortify, f"{attack}; exec sleep {MARK}", timeout=time_to_start(300), grace="0s")
        assert result["reason"] in ("timeout", "signal"), result
        assert count_sleepers() == 0


def a_command_cannot_starve_its_session(fortify: Fortify) -> None:
    session = fortify.call("open")["session"]
    result = sh(fortify, "prlimit --pid 1 --nofile=0:0", session=session)
    assert "not permitted" in result["stderr"], result
    says(fortify, "prlimit --pid 1 --nofile; prlimit --pid $$ --nofile=20", session=session)


def a_session_keeps_files_and_processes(fortify: Fortify) -> None:
    first, second = (fortify.call("open")["session"] for _ in range(2))
    says(fortify, f"echo kept >a; (sleep 0.1; echo late; exec sleep {MARK}) &", session=first)
    assert says(fortify, "cat a", session=first) == "kept"
    assert sh(fortify, "cat a", session=second)["code"] == 1
    eventually(lambda: count_sleepers() == 1)
    request = fortify.send("run", command=["sleep", MARK], session=first)
    eventually(lambda: count_sleepers() == 2)
    fortify.call("close", session=first)
    assert count_sleepers() == 0 and fortify.wait(request)["reason"] == "cancelled"
    assert kind_of(fortify, "run", command=["true"], session=first) == "no_session"


def put_and_get_have_the_commands_rights(fortify: Fortify) -> None:
    here = os.getcwd()
    os.system("mkdir ro rw; echo secret | tee ro/a unshared")
    session = fortify.call("open", profile={"ro": ["ro"], "rw": ["rw"]})["session"]
    data = random.Random(1).randbytes(1_000_000)
    for path in "-new/dir/$(a) b", f"{here}/rw/a":
        fortify.call("put", session=session, path=path, data=encode(data))
        assert base64.b64decode(fortify.call("get", session=session, path=path)["data"]) == data
    assert Path("rw/a").read_bytes() == data
    fortify.call("put", session=session, path="empty", data="")
    assert fortify.call("get", session=session, path="empty") == {"data": ""}
    says(fortify, f"ln -s {here}/unshared link; mkfifo fifo", session=session)
    for path in f"{here}/ro/a", f"{here}/unshared", "link", "fifo", "/usr":
        kind = kind_of(fortify, "put", session=session, path=path, data="AA==")
        assert kind == "file" or "unshared" in path or path == "link", (path, kind)
    assert Path("ro/a").read_text() == Path("unshared").read_text() == "secret\n"
    other = fortify.call("open")["session"]
    says(fortify, f"ln -s {here}/unshared link; mkfifo fifo; truncate -s 65M big", session=other)
    for path in f"{here}/unshared", "link", "fifo", "absent":
        assert kind_of(fortify, "get", session=other, path=path) == "file"
    assert kind_of(fortify, "get", session=other, path="big") == "too_large"


def a_fork_has_a_copy_of_the_private_files(fortify: Fortify) -> None:
    shared = Path.home() / "sha[r]ed"
    shared.mkdir()
    (shared / "a").write_text("host\n")
    old = fortify.call("open", profile={"rw": [str(shared)]})["session"]
    says(fortify, "cd; mkdir -m 750 dir; echo one >dir/a; ln dir/a hard; ln -s dir/a link;"
                  "touch -d 2001-01-01 dir/a; echo two >${TMPDIR-/tmp}/b", session=old)
    born = (shared / "a").stat().st_ctime_ns
    new = fortify.call("fork", session=old)["session"]
    listing = "cd; stat -c '%n %a %h %Y' dir hard; cat link ${TMPDIR-/tmp}/b"
    assert says(fortify, listing, session=new) == says(fortify, listing, session=old)
    says(fortify, "echo changed >~/hard", session=new)
    assert [says(fortify, "cat ~/link", session=each) for each in (old, new)] == ["one", "changed"]
    assert (shared / "a").stat().st_ctime_ns == born


def a_fork_copies_what_lies_around_and_in_a_share(fortify: Fortify) -> None:
    project = Path.home() / "src/project"
    (project / "build").mkdir(parents=True)
    (project / "a").touch()
    old = fortify.call("open", profile={"rw": [str(project)], "protect": [f"{project}/a"],
                                        "tmpfs": [f"{project}/build"]})["session"]
    says(fortify, "cd ~/src; echo one >b; echo two >project/build/c; echo 3 >~/d", session=old)
    new = fortify.call("fork", session=old)["session"]
    assert says(fortify, "cd ~/src; cat b project/build/c ~/d", session=new) == "one\ntwo\n3"


def refusals_and_warnings_come_with_the_answer(fortify: Fortify) -> None:
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        profile = {"host-port": [port], "deny-exec": ["id -u"]}
        for where in dict(profile=profile), fortify.call("open", profile=profile):
            assert says(fortify, f"bash -c 'exec 3<>/dev/tcp/127.0.0.1/{port}'", **where) == ""
            denied = sh(fortify, "id -u", **where)["denied"]
            assert [each["kind"] for each in denied] == ["exec"], denied
    result = sh(fortify, "true", profile={"engine": "landlock"})
    assert [each["level"] for each in result["events"]] == ["warning"] and result["stderr"] == ""


def what_is_said_between_answers_is_not_lost(fortify: Fortify) -> None:
    session = fortify.call("open", profile={"rw": ["."], "deny-exec": ["id -u"]})["session"]
    says(fortify, "mkfifo go; (cat go; id -u; touch done) &", session=session)
    Path("go").write_text("")
    eventually(Path("done").exists)
    events = fortify.call("close", session=session)["events"]
    assert [each["event"] for each in events] == ["denied"]

    server = subprocess.Popen(["fortify", "serve", "--rescue"], text=True, stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    assert server.stdin and server.stdout
    touch = {"session": "s1", "command": ["sh", "-c", "echo work >~/kept"]}
    for method, params in ("open", {}), ("run", touch):
        print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}),
              file=server.stdin, flush=True)
        assert "result" in json.loads(server.stdout.readline())
    assert "fortify: rescued ~/kept" in server.communicate()[1]


def a_stage_is_settled_before_the_answer(fortify: Fortify) -> None:
    says(fortify, "echo new >a", profile={"stage": "."})
    assert not os.path.exists("a")
    session = fortify.call("open", profile={"stage": "."})["session"]
    says(fortify, "cat a >b", session=session)
    assert kind_of(fortify, "fork", session=session) == "bad_parameters"
    fortify.call("close", session=session)
    subprocess.run(["fortify", "stage", "apply"], check=True)
    assert Path("b").read_text() == "new\n"


def bad_requests_get_errors(fortify: Fortify) -> None:
    true = ["true"]
    mistakes: list[dict[str, Any]] = [
        {}, {"command": []}, {"command": "true"}, {"command": true, "timeot": 1},
        {"command": true, "timeout": "soon"}, {"command": true, "env": {"A=": "b"}},
        {"command": true, "stdin_base64": "*"}, {"command": true, "profile": []},
        {"command": true, "session": "s1", "pids": 1}]
    for params in mistakes:
        assert kind_of(fortify, "run", **params) == "bad_parameters", params
    assert kind_of(fortify, "walk") == "unknown_method"
    assert kind_of(fortify, "run", command=true, stdin="\0") == "bad_json"
    assert kind_of(fortify, "run", command=true, stdin="x" * (97 << 20)) == "too_large"
    assert kind_of(fortify, "run", command=["absent"]) == "command_not_found"
    assert kind_of(fortify, "run", command=["/etc/passwd"]) == "not_executable"
    assert kind_of(fortify, "run", command=true, chdir="/absent") == "missing"
    assert kind_of(fortify, "open", profile={"ro": ["absent"]}) == "missing"
    assert kind_of(fortify, "open", profile={"rx": true}) == "invalid"
    assert kind_of(fortify, "open", profile={"detach": True}) == "invalid"
    fortify.last_id = 2 ** 53 - 2
    assert says(fortify, "echo on") == "on"

    lines = b'\xef\xbb\xbf{"jsonrpc":"2.0","id":"a","method":"cancel","params":{"id":1}}\r\n\n' \
            b'{"jsonrpc":"2.0","method":"walk"}\n{"id":2}\n[]\n\xff\n{"jsonrpc"'
    answers = subprocess.check_output(["fortify", "serve"], input=lines).splitlines()
    assert [(each["id"], each.get("error", {}).get("code")) for each in map(json.loads, answers)] \
        == [("a", None), (2, -32600), (None, -32600), (None, -32700), (None, -32700)], answers


def a_slow_reader_stalls_no_limit(fortify: Fortify) -> None:
    requests = [fortify.send("run", command=["sh", "-c", f"sleep {MARK} & yes"], stream=True,
                             timeout=time_to_start(1000)) for _ in range(2)]
    eventually(lambda: count_sleepers() == 2)
    eventually(lambda: count_sleepers() == 0)
    status = Path(f"/proc/{fortify.server.pid}/status").read_text()
    assert int(status.split("VmHWM:")[1].split()[0]) < 30_000
    assert [fortify.wait(each)["reason"] for each in requests] == ["timeout"] * 2


def many_requests_at_once_are_all_answered(_: Fortify) -> None:
    def ask(count: int, script: str, **where: Any) -> Counter[str]:
        requests = [fortify.send("run", command=["sh", "-c", script], **where)
                    for _ in range(count)]
        endings: Counter[str] = Counter()
        for request in requests:
            try:
                endings[fortify.wait(request)["reason"]] += 1
            except Failure as failure:
                endings[failure.kind] += 1
        return endings

    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (400, most))
    with Fortify() as fortify:
        session = fortify.call("open", profile={"disk": "1M"})["session"]
        assert ask(800, "", session=session) == {"exit": 800}
        assert ask(50, "") == {"exit": 50}
        requests = [fortify.send("run", command=["sleep", MARK], session=session)
                    for _ in range(410)]
        assert kind_of(fortify, "run", command=["true"], session=session) == "resources"
        fortify.call("cancel", id=requests[0])
        eventually(lambda: "no error" in kind_of(fortify, "run", command=["true"], session=session))


def nothing_outlives_it(_: Fortify) -> None:
    for is_killed in False, True:
        fortify = Fortify()
        session = fortify.call("open", profile={"rw": ["."], "protect": ["absent"]})["session"]
        request = fortify.send("run", command=["sleep", MARK])
        says(fortify, f"setsid sleep {MARK} &", session=session)
        eventually(lambda: count_sleepers() == 2)
        workers = find_workers(fortify)
        assert os.path.exists("absent") and fortify.server.stdin
        if is_killed:
            fortify.server.kill()
        else:
            fortify.server.stdin.close()
            assert fortify.wait(request)["reason"] == "cancelled" and fortify.server.wait() == 0
            assert count_sleepers() == 0
        eventually(lambda: count_sleepers() == 0 and not os.path.exists("absent") and
                   not find_processes("-r", "R,S,D", "-s", ",".join(workers)))


def it_can_die_with_its_parent(_: Fortify) -> None:
    for option, is_left in ("--no-die-with-parent", True), ("--die-with-parent", False):
        parent = subprocess.Popen(["sh", "-c", f"fortify serve {option}; :"], stdin=subprocess.PIPE)
        assert parent.stdin
        parent.stdin.write(json.dumps({"jsonrpc": "2.0", "method": "run",
                                       "params": {"command": ["sleep", MARK]}}).encode() + b"\n")
        parent.stdin.flush()
        eventually(lambda: count_sleepers() == 1)
        parent.kill()
        parent.wait()
        time.sleep(0.3)
        eventually(lambda: count_sleepers() == is_left)
        parent.stdin.close()
        eventually(lambda: count_sleepers() == 0)


def random_runs_leave_nothing(fortify: Fortify) -> None:
    def work(seed: int) -> None:
        chance = random.Random(seed)
        session = places(fortify.call("open")["session"])[1]
        for number in range(25_000 if os.environ.get("STRESS") else 40):
            where = session if chance.random() < 0.75 else {}
            luck = chance.random()
            if luck < 0.85:
                result = fortify.call("run", command=["cat"], stdin=f"{seed} {number}", **where)
                assert (result["code"], result["stdout"]) == (0, f"{seed} {number}"), result
                continue
            request = fortify.send("run", grace="0s", **where, command=[
                "sh", "-c", f"setsid sleep {MARK} & exec sleep {MARK}"])
            time.sleep(chance.random() / 200)
            if where and luck > 0.98:
                fortify.call("close", **session)
                session["session"] = fortify.call("open")["session"]
            else:
                fortify.call("cancel", id=request)
            assert fortify.wait(request)["reason"] == "cancelled"
        fortify.call("close", **session)

    def kill_servers() -> None:
        chance = random.Random(0)
        for _ in range(500 if os.environ.get("STRESS") else 5):
            other = Fortify()
            for _ in range(3):
                other.send("run", command=["sleep", MARK])
            time.sleep(chance.random() / 50)
            other.server.kill()
            other.server.communicate()

    descriptors = f"/proc/{fortify.server.pid}/fd"
    await_spares(fortify)
    before = len(os.listdir(descriptors))
    with ThreadPoolExecutor(5) as threads:
        jobs = [threads.submit(work, seed) for seed in range(4)]
        for job in jobs + [threads.submit(kill_servers)]:
            job.result()
    eventually(lambda: count_sleepers() == 0)
    await_spares(fortify)
    assert len(os.listdir(descriptors)) == before
    eventually(lambda: len(json.loads(subprocess.check_output(["fortify", "ps", "--json"]))) == 3)


with Fortify() as server:
    globals()[sys.argv[1]](server)
