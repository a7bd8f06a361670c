#!/usr/bin/python3
"""Runs the shell steps of the CI examples as their runners would.

run_steps.py action FILE [INPUT=VALUE...]
run_steps.py gitlab FILE JOB  the environment overrides its variables, as a project's do
run_steps.py print FILE      prints the shell of either kind of file, for shellcheck
"""
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import yaml


def run_action(file: Path, action: dict[str, Any], given: list[str]) -> int:
    inputs: dict[str, str] = {name: about.get("default", "")
                              for name, about in action["inputs"].items()}
    inputs.update(pair.partition("=")[::2] for pair in given)

    def expand(text: str) -> str:
        return re.sub(r"\$\{\{ inputs\.([\w-]+) \}\}", lambda found: inputs[found[1]], text)

    temporary = tempfile.mkdtemp()
    added = Path(temporary, "path")
    added.touch()
    for step in action["runs"]["steps"]:
        variables = {
            **os.environ,
            **{name: expand(value) for name, value in step.get("env", {}).items()},
            "CI": "true",
            "GITHUB_ACTION_PATH": str(file.parent),
            "GITHUB_PATH": str(added),
            "RUNNER_TEMP": temporary,
            "PATH": ":".join([*added.read_text().splitlines(), os.environ["PATH"]]),
        }
        status = subprocess.call(
            [step["shell"], "--noprofile", "--norc", "-eo", "pipefail", "-c", expand(step["run"])],
            cwd=expand(step.get("working-directory", ".")), env=variables)
        if status:
            return status
    return 0


def job_script(job: dict[str, Any]) -> str:
    return "\n".join(job["before_script"] + job["script"])


def main(kind: str, path: str, *rest: str) -> int:
    content = yaml.safe_load(Path(path).read_text())
    if kind == "action":
        return run_action(Path(path), content, list(rest))
    if kind == "gitlab":
        job = content[rest[0]]
        return subprocess.call(["bash", "-eo", "pipefail", "-c", job_script(job)],
                               env={**job["variables"], **os.environ, "CI": "true"})
    print("set -eo pipefail")
    if "runs" in content:
        print("\n".join(f"(\n{step['run']})" for step in content["runs"]["steps"]))
    else:
        print("\n".join(job_script(job) for job in content.values()))
    return 0


sys.exit(main(*sys.argv[1:]))
