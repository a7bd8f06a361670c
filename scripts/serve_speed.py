"""serve_speed.py FORTIFY SECONDS BWRAP...: fortify serve beside bubblewrap, for scripts/bench."""
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Callable

from fortify_client import Fortify

Job = Callable[[], object]
SECONDS = int(sys.argv[2])


def medians(*jobs: Job) -> list[float]:
    """In milliseconds. The jobs take turns, with a pause in which a sandbox can be made ahead."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(300):
        for job, own in zip(jobs, times):
            time.sleep(0.015)
            start = time.perf_counter()
            job()
            own.append((time.perf_counter() - start) * 1000)
    return [statistics.median(own) for own in times]


def rate(job: Job, seconds: float) -> float:
    def repeat(deadline: float) -> int:
        count = 0
        while time.monotonic() < deadline:
            job()
            count += 1
        return count

    with ThreadPoolExecutor(4) as threads:
        return sum(threads.map(repeat, [time.monotonic() + seconds] * 4)) / seconds


def proportional_kib(pid: int, with_descendants: bool) -> int:
    """Init is closed to us, so its resident anonymous memory stands in."""
    status = Path(f"/proc/{pid}/status").read_text()
    if "zombie" in status:
        return 0
    try:
        own = int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0])
    except PermissionError:
        own = int(status.split("RssAnon:")[1].split()[0])
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return own + sum(proportional_kib(int(each), True) for each in children if with_descendants)


def launch(*words: str) -> Job:
    return lambda: subprocess.run(words, capture_output=True, check=True)


def run_true(fortify: Fortify, **params: object) -> Job:
    return lambda: fortify.call("run", command=["true"], **params)


def main(fortify: Fortify) -> None:
    bwrap = launch(*sys.argv[3:], "--", "true")
    limits = {"timeout": "3s", "cpu_time": "1s", "memory": "64M", "best_effort_limits": True}
    fresh, theirs, limited, entered, plain = medians(
        run_true(fortify), bwrap, run_true(fortify, **limits),
        run_true(fortify, session=fortify.call("open")["session"]), launch("true"))
    print(f"bwrap / a run: {theirs:.2f} / {fresh:.2f} ms = {theirs / fresh:.1f} (at least 5)")
    print(f"bwrap / a run with a judge's limits: {limited:.2f} ms = {theirs / limited:.1f}")
    print(f"a run in a session: {entered:.2f} ms; no sandbox: {plain:.2f} ms (at most 1 more)")

    rate(run_true(fortify), 2)
    before = proportional_kib(fortify.server.pid, False)
    ours, their_rate = rate(run_true(fortify), SECONDS), rate(bwrap, SECONDS / 6)
    print(f"four at once: {ours:.0f} / {their_rate:.0f} a second = {ours / their_rate:.2f}"
          f" (at least 2); the server's memory: {before} KiB, then"
          f" {proportional_kib(fortify.server.pid, False)}")

    time.sleep(1)
    before, start = proportional_kib(fortify.server.pid, True), time.perf_counter()
    requests = [fortify.send("open") for _ in range(200)]
    sessions = [fortify.wait(each)["session"] for each in requests]
    opening = time.perf_counter() - start
    each_one = (proportional_kib(fortify.server.pid, True) - before) / len(sessions)
    print(f"200 sessions: opened in {opening:.2f} s, {each_one:.0f} KiB each;"
          f" a run in one: {medians(run_true(fortify, session=sessions[0]))[0]:.2f} ms")


with Fortify(program=sys.argv[1]) as server:
    main(server)
