#!/usr/bin/env python3
"""embed.py FORTIFY COMMAND...: runs a command under limits, and says how it ended."""

import json
import os
import subprocess
import sys
from typing import Any


def run(fortify: str, profile: dict[str, Any]) -> dict[str, Any]:
    """Returns the last event: "exited", or "failed" if the command never ran."""
    reading, writing = os.pipe()
    with subprocess.Popen(
        [fortify, "exec", "-q", "-c", "-", "--status-fd", str(writing)],
        stdin=subprocess.PIPE,
        pass_fds=[writing],
    ) as process, open(reading, "rb") as status:
        os.close(writing)
        assert process.stdin
        with process.stdin:
            process.stdin.write(json.dumps(profile).encode())
        events: list[dict[str, Any]] = [json.loads(line) for line in status]
    return events[-1]


def main() -> int:
    end = run(sys.argv[1], {"rw": ["."], "timeout": "2s", "pids": 64, "command": sys.argv[2:]})
    if end["event"] == "failed":
        print(f"not run: {end['error']}")
        return 1
    print(f"{end['reason']}: code {end['code']}, signal {end['signal']}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
