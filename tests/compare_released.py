#!/usr/bin/env python3
"""compare_released.py PART RELEASED CURRENT: prints what RELEASED offers and CURRENT does not.

PART is options, verbs, profiles, json or statuses. What to try is read from RELEASED's own output,
so additions pass. It writes to the working directory and to $HOME.
"""
import itertools
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

Item = TypeVar("Item")
Rule = dict[str, Any]
Words = list[str]

part, released, current = sys.argv[1:]
PROFILES = Path.home() / ".config/fortify/profiles"
# An option is tried with the first of these that the release takes.
SAMPLES = ["ci", "7", "1G", "/tmp", "org.example.App", "empty.json", "mkdir", "file",
           "/etc/a", "A", "A=a.test", "GET a.test/", "10.0.0.0/16", "a.desktop"]


def run(program: str, *words: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([program, *words], stdin=subprocess.DEVNULL, capture_output=True,
                          text=True, check=False)


def output(program: str, *words: str) -> str:
    result = run(program, *words)
    if result.returncode != 0:
        sys.exit(f"{program} {' '.join(words)} exited with {result.returncode}: {result.stderr}")
    return result.stdout


def some(candidates: Iterable[Item]) -> list[Item]:
    """A change in the release's layout must not leave nothing to compare."""
    found = list(candidates)
    assert found, "nothing was found in the release's output"
    return found


def commands() -> list[str]:
    listing = output(released, "--help").split("Commands:\n")[1].split("\n\n")[0]
    return some(line.split()[0] for line in listing.splitlines())


def schema(program: str) -> Any:
    return json.loads(output(program, "profile", "schema"))


def builtin_profiles(program: str) -> list[str]:
    return some(line.split()[0] for line in output(program, "profile", "list").splitlines())


def choices(rule: Rule) -> list[str]:
    return [one for one in rule.get("items", rule).get("enum", []) if isinstance(one, str)]


def parses(program: str, words: Words) -> bool:
    """--help ends the parsing, so it is obeyed only if all before it was understood."""
    names = ["--state", "a", "--name", "a"] if words[0] in ("exec", "explain", "learn") else []
    result = run(program, words[0], *names, *words[1:], "--help")
    return result.returncode == 0 and result.stdout.startswith("Usage: fortify")


def spellings(command: str, option: str, values: Words, keys: Rule) -> Iterator[list[Words]]:
    """Yields lists of ways to use an option. The release must take one way of each list."""
    named = values[0].split("|") if values and "|" in values[0] else []
    if not named and command != "bwrap":
        named = choices(keys.get(option[2:], {}))
    for choice in named:
        yield [[command, option, choice], [command, f"{option}={choice}"]]
    ways = [[option] + [sample] * len(values) for sample in named + SAMPLES]
    ways += [[option, *pair] for pair in itertools.permutations(SAMPLES, 2) if len(values) == 2]
    if command == "bwrap":
        # Some must stand before or after another.
        layers = ["--overlay-src", "/usr", "--overlay-src", "/etc"]
        ways += [[option, "0"]] + [other for way in ways for other in (
            layers + way, way + ["--tmp-overlay", "/a"], way + ["--tmpfs", "/a"])]
    yield [[command, *way] for way in ways]


def whole_help(command: str) -> str:
    """A release that does not know --help=all lists every option under --help."""
    return run(released, command, "--help=all").stdout or output(released, command, "--help")


def compare_options() -> Iterator[str]:
    keys = schema(released)["properties"]
    for command in commands():
        usage = re.sub(r"(--\S+ )'[^']+'", r"\1RULE", whole_help(command))
        rows = some(re.findall(r"^ +(?:(-\w), )?(--[\w-]+)(\[=)?\S*((?: [A-Z[]\S*| \S+\|\S+)*)",
                               usage, re.MULTILINE))
        taken = []
        for short, option, optional, values in rows:
            if option == "--version":
                output(current, command, option)
                continue
            for ways in spellings(command, option, values.split(), keys):
                way = next((way for way in ways if parses(released, way)), None)
                assert way, f"the release takes no sample for {command} {option}"
                taken.append(way)
                others = [[command, short, *way[2:]]] if short else []
                if len(way) == 3:
                    others.append([command, f"{option}={way[2]}"])
                if way[1:] == [option]:
                    others.append([command, f"--no-{option[2:]}"])
                if optional:
                    others += [[command, f"{option}={sample}"] for sample in SAMPLES]
                taken += [other for other in others if parses(released, other)]
        if command in ("exec", "explain"):
            # Second spellings are in the schema alone.
            for key in keys.keys() - {row[1][2:] for row in rows}:
                ways = [[command, f"--{key}"]] + [[command, f"--{key}", one] for one in SAMPLES]
                taken += itertools.islice((way for way in ways if parses(released, way)), 1)
        yield from (" ".join(way) for way in taken if not parses(current, way))


def compare_verbs() -> Iterator[str]:
    examples = {"NAME": "ci", "PROFILE": "ci", "FILE": "empty.json"}
    usages = [output(released, command, "--help").splitlines()[0].split(maxsplit=3)[2:]
              for command in commands()]
    for command, forms in some(usage for usage in usages if " | " in usage[-1]):
        lines = [[command, *words] for form in forms.split(" | ") for words in itertools.product(
            *(examples.get(word, word).split("|") for word in form.split() if word[0] != "["))]
        for program in (released, current):
            # The release need not read what a later one has stored.
            os.environ["XDG_DATA_HOME"] = os.path.expanduser(f"~/data-{program == current}")
            for words in lines:
                output(program, "exec", "--state", "ci", "--persist", "~/a", "--stage", ".",
                       "touch", f"new-{os.urandom(4).hex()}")
                if run(program, *words).returncode != 0:
                    assert program == current, words
                    yield " ".join(words)


def allowances(rule: Rule, place: str) -> Iterator[str]:
    """Each thing that a schema allows, as a line."""
    for word in ("type", "enum", "minItems", "maxItems"):
        value = rule.get(word, [])
        yield from (f"{place}: {word} {one}" for one in (value if type(value) is list else [value]))
    for key, inner in rule.get("properties", {}).items():
        yield from allowances(inner, f"{place}.{key}")
    for word in ("items", "additionalProperties"):
        if isinstance(rule.get(word), dict):
            yield from allowances(rule[word], f"{place}[]")


def loads(program: str, key: str, value: object) -> bool:
    (PROFILES / "sample.json").write_text(json.dumps({key: value}))
    return run(program, "profile", "show", "sample").returncode == 0


def compare_profiles() -> Iterator[str]:
    yield from set(builtin_profiles(released)) - set(builtin_profiles(current))
    yield from (set(allowances(schema(released), "schema"))
                - set(allowances(schema(current), "schema")))
    PROFILES.mkdir(parents=True)
    for key, rule in some(schema(released)["properties"].items()):
        texts = choices(rule) + SAMPLES
        by_type: list[Iterable[object]] = [
            [True], [7], texts, [[text] for text in texts],
            [[list(pair)] for pair in itertools.permutations(SAMPLES, 2)
             if rule.get("items", {}).get("type") == "array"],
            [{"A": "b"}, {"talk": ["org.example.App"]}]]
        taken = [next((value for value in values if loads(released, key, value)), None)
                 for values in by_type]
        for value in some(value for value in taken if value is not None):
            if not loads(current, key, value):
                yield f"profile {json.dumps({key: value})}"


def shape(value: object, place: str) -> Iterator[str]:
    """Each key with its type, as a line. Events and doctor's checks are told apart by name."""
    yield f"{place}: {'number' if type(value) in (int, float) else type(value).__name__}"
    if isinstance(value, dict):
        for key, inner in value.items():
            # Which variables a profile passes is its content, not its format.
            yield from shape(inner, f"{place}.{'NAME' if place.endswith('.env') else key}")
    elif isinstance(value, list):
        for inner in value:
            name = inner.get("event") or inner.get("name") if isinstance(inner, dict) else None
            yield from shape(inner, f"{place}[{name or ''}]")


def events(program: str, *words: str) -> list[object]:
    run("sh", "-c", '"$@" 3>events', "-", program, "exec", "--status-fd", "3", *words)
    return [json.loads(line) for line in Path("events").read_text().splitlines()]


def printed_shapes(program: str) -> Iterator[str]:
    rules = ["--rw", ".", "--protect", "absent", "--allow-exec", "git", "--env", "A=b"]
    lines = [["explain", "--json", *rules, "true"], ["doctor", "--json"], ["ps", "--json"],
             ["show", "work", "--json"]]
    lines += [["explain", "--json", *rules, "--path", path] for path in (".", "/usr", "/nowhere")]
    lines += [["profile", "show", name] for name in builtin_profiles(released)]
    lines += [["profile", "import", "--from", tool, "settings.json"] for tool in ("fence", "srt")]
    output(program, "exec", "--name", "work", "--detach", *rules, "sleep", "infinity")
    output(program, "exec", "--state", "app", "--persist", "~/a", "--stage", ".", "touch", "new")
    output(program, "launcher", "add", "ci")
    lines += [[*words.split(), "--json"]
              for words in ("state list", "stage list", "stage status", "launcher list")]
    for words in lines:
        yield from shape(json.loads(output(program, *words)), " ".join(words) + " ")
    output(program, "kill", "work")
    output(program, "stage", "discard")
    for words in (["true"], ["sh", "-c", "kill $$"], ["--ro", "/nowhere", "true"], ["nothing"],
                  ["--deny-exec", "id -u", "sh", "-c", "id -u"],
                  ["--monitor=file", "cat", os.path.abspath("empty.json")]):
        yield from shape(events(program, *words), f"events of {' '.join(words)} ")


def compare_json() -> Iterator[str]:
    Path("settings.json").write_text(json.dumps({
        "network": {"allowedDomains": ["good.test"], "deniedDomains": ["other.test"]},
        "filesystem": {"allowWrite": ["."], "denyRead": ["~/.ssh"], "denyWrite": [".env"]}}))
    before = set(printed_shapes(released))
    for wanted in ("[started]", "[denied]", "[exited]", "[failed]", ".leases[].", ".processes[]."):
        some(line for line in before if wanted in line)
    yield from before - set(printed_shapes(current))


def compare_statuses() -> Iterator[str]:
    for status, words in ((7, ["sh", "-c", "exit 7"]), (143, ["sh", "-c", "kill $$"]),
                          (124, ["--timeout", "0.05", "sleep", "infinity"]),
                          (125, ["--no-such-option"]), (125, ["--ro", "/nowhere", "true"]),
                          (126, ["/etc/passwd"]), (126, ["--deny-exec", "id", "id"]),
                          (127, ["no-such-program"])):
        assert run(released, "exec", *words).returncode == status, words
        if run(current, "exec", *words).returncode != status:
            yield f"status {status} of exec {' '.join(words)}"


Path("empty.json").write_text("{}")
lost = sorted(set(globals()[f"compare_{part}"]()))
print("\n".join(f"lost: {line}" for line in lost) or "nothing lost")
sys.exit(bool(lost))
