#!/usr/bin/env python3
"""judge.py SOLUTION.c CASES: compiles a solution, and judges it on each NAME.in and NAME.out."""
import base64
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fortify_client import Fortify, output_of

LIMITS = {"timeout": "3s", "cpu_time": "1s", "memory": "64M", "output_size": "1M", "disk": "8M",
          "pids": 8, "grace": "0s"}
VERDICTS = {"timeout": "time limit exceeded", "cpu": "time limit exceeded",
            "memory": "memory limit exceeded", "output": "output limit exceeded",
            "disk": "disk limit exceeded", "signal": "runtime error"}


def encode(data: bytes) -> str:
    return base64.b64encode(data).decode()


def compile_solution(fortify: Fortify, source: Path, program: Path) -> bool:
    """The compiler sees none of our files: a source could #include the answers."""
    session = fortify.call("open")["session"]
    fortify.call("put", session=session, path="main.c", data=encode(source.read_bytes()))
    result = fortify.call("run", session=session, command=["cc", "-O2", "main.c"], timeout="30s")
    if result["code"] == 0:
        data = fortify.call("get", session=session, path="a.out")["data"]
        program.write_bytes(base64.b64decode(data))
        program.chmod(0o755)
    else:
        sys.stderr.buffer.write(output_of(result, "stderr"))
    fortify.call("close", session=session)
    return bool(result["code"] == 0)


def judge(fortify: Fortify, program: Path, case: Path) -> str:
    """Each case gets a fresh sandbox, which has the program and nothing else of ours."""
    result = fortify.call("run", command=[str(program)], profile={"ro": [str(program.parent)]},
                          stdin_base64=encode(case.read_bytes()), **LIMITS)
    if result["reason"] in VERDICTS:
        return VERDICTS[result["reason"]]
    if result["code"] != 0:
        return "runtime error"
    expected = case.with_suffix(".out").read_bytes()
    return "accepted" if output_of(result, "stdout").split() == expected.split() else "wrong answer"


def main() -> int:
    source, cases = Path(sys.argv[1]), sorted(Path(sys.argv[2]).glob("*.in"))
    with Fortify("--best-effort-limits") as fortify, tempfile.TemporaryDirectory() as directory:
        program = Path(directory) / "solution"
        if not compile_solution(fortify, source, program):
            print("compilation error")
            return 1
        with ThreadPoolExecutor(2) as threads:
            verdicts = list(threads.map(lambda case: judge(fortify, program, case), cases))
    for case, verdict in zip(cases, verdicts):
        print(f"{case.stem}: {verdict}")
    return 0 if set(verdicts) <= {"accepted"} else 1


if __name__ == "__main__":
    sys.exit(main())
