#!/usr/bin/env python3
"""embed.py FORTIFY COMMAND...: runs a command under limits, and says how it ended."""

import json
import os
import subprocess
import sys
from typing import Any


def run(fortify: str, profile: dict[str, Any]) -> dict[str, Any]:
    """Returns the last event: "exited", or "failed" if the command never ran."""
    config = os.memfd_create("profile")
    os.pwrite(config, json.dumps(profile).encode(), 0)
    reading, writing = os.pipe()
    options = ["--die-with-parent", f"--config-fd={config}", f"--status-fd={writing}"]
    with subprocess.Popen([fortify, "exec", *options], pass_fds=[config, writing]):
        os.close(config)
        os.close(writing)
        with open(reading, "rb") as status:
            events: list[dict[str, Any]] = [json.loads(line) for line in status]
    for event in events:
        if event.get("level") == "warning":
            print(event["text"], file=sys.stderr)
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
