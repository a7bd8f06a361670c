"""redact_property.py FORMAT COUNT SEED: random settings files, spelt in random ways.

The format's own parser must read each copy of --redact as it reads the file, less the secrets.
"""
import configparser
import json
import random
import subprocess
import sys
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Callable, TypeVar
from xml.etree import ElementTree
from xml.sax.saxutils import escape, quoteattr

import yaml

SECRET = "hush"
SECRET_NAMES = ["token", "password", "apiKey", "auth", "secret", "pw"]
WORDS = ["a", "log", "é", "#", ";", '"', "'", "\\", "[b]", "=", "%h", "$1", "<c>", "&", "{", ","]
Choice = TypeVar("Choice")
Values = list[tuple[str, Any]]


@dataclass
class Maker:
    """Makes keys and values. A key that starts with "drop" is one that must go."""
    chance: random.Random
    count: int = 0
    ending: str = field(init=False)

    def __post_init__(self) -> None:
        self.ending = self.pick("\n", "\n", "\r\n")

    def pick(self, *choices: Choice) -> Choice:
        return self.chance.choice(choices)

    def some(self) -> range:
        return range(self.chance.randint(1, 6))

    def blank(self) -> str:
        return self.pick("", " ", "  ", "\t")

    def comment(self, signs: str) -> str:
        return self.pick("", "", f" {self.pick(*signs)} {SECRET}{self.pick(*WORDS)}")

    def entry(self, words: list[str]) -> tuple[str, str]:
        self.count += 1
        text = " ".join(self.pick(*words) for _ in self.some())
        return self.pick(
            (f"k{self.count}name", text), (f"k{self.count}name", text),
            (f"k{self.count}url", f"https://me:{SECRET}@auth.test/a"),
            (f"k{self.count}args", f"-Xmx1g -Dapi.token={SECRET}"),
            (f"drop{self.count}{self.pick(*SECRET_NAMES)}", f"{text} {SECRET} {text}"),
            (f"drop{self.count}", f"{SECRET}4711"))


def expected(value: Any) -> Any:
    """What the parser gave, less what must go, and less the tables that had nothing else."""
    if isinstance(value, str):
        return value.replace(f"me:{SECRET}@", "").replace(f" -Dapi.token={SECRET}", "")
    if not isinstance(value, list):
        return value
    kept = [(key, inner, expected(inner)) for key, inner in value if "drop" not in key]
    return [(key, after) for key, before, after in kept if after != [] or before == []]


def pairs(value: Any) -> Any:
    if isinstance(value, dict):
        return [(key, pairs(inner)) for key, inner in value.items()]
    if isinstance(value, list):
        return [("item", pairs(inner)) for inner in value]
    return value


def git_value(maker: Maker, text: str) -> str:
    spelt, is_quoted = "", False
    for letter in text:
        if maker.chance.random() < 0.1 or (letter in "#;" and not is_quoted):
            spelt += '"' if letter not in "#;" or not is_quoted else ""
            is_quoted = not is_quoted or letter in "#;"
        if maker.chance.random() < 0.05:
            spelt += "\\\n"
        spelt += {'"': '\\"', "\\": "\\\\", "\n": "\\n"}.get(letter, letter)
    return spelt + '"' * is_quoted


def make_git(maker: Maker) -> str:
    text = ""
    for _ in maker.some():
        text += maker.pick("[core]", "[Diff.Sub]", '[remote "A \\"b\\" ].#"]', '[log ""]', "[mine]")
        text += maker.pick("", maker.comment("#;") + "\n")
        for _ in maker.some():
            key, value = maker.entry(WORDS + ["\t", "\n"])
            if SECRET + "4711" in value:
                text += "[other]"
            text += maker.pick(f"{key}{maker.blank()}={maker.blank()}{git_value(maker, value)}"
                               + maker.comment("#;"), f"{maker.blank()}bare") + "\n"
    return text


def read_git(path: Path) -> Values:
    listed = subprocess.check_output(["git", "config", "--list", "-z", "-f", path]).decode()
    entries = [entry.partition("\n") for entry in listed.split("\0")[:-1]]
    return [(key, value if has_value else None) for key, has_value, value in entries]


def make_npmrc(maker: Maker) -> str:
    text = ""
    for _ in maker.some():
        key, value = maker.entry(WORDS)
        escaped = value.replace("\\", "\\\\").replace("#", "\\#").replace(";", "\\;")
        spelt = maker.pick(json.dumps(value),
                           (escaped if value[0] not in "\"'" else "a") + maker.comment("#;"))
        text += f"{maker.blank()}{maker.pick('', '@auth:')}{key}{maker.blank()}={spelt}\n"
        text += maker.comment("#;") + maker.pick("\n", "\n", f"\n[s{maker.count}]\n")
    return text


def read_npmrc(path: Path) -> Any:
    npm = Path("/usr/bin/npm").resolve().parent
    program = """const ini = require(require.resolve("ini", {paths: [process.argv[1]]}));
        console.log(JSON.stringify(ini.parse(fs.readFileSync(0, "utf8"))))"""
    return pairs(json.loads(subprocess.check_output(["node", "-e", program, npm],
                                                    input=path.read_bytes())))


def make_ini(maker: Maker) -> str:
    text = ""
    for _ in maker.some():
        text += f"[s{maker.count}]\n"
        for _ in maker.some():
            key, value = maker.entry([word for word in WORDS if word not in "#;"])
            if key.startswith("drop") or key.endswith("name"):
                value = value.replace(" ", maker.pick(" ", "\n  ", "\n\n\t", f"\n; {SECRET}\n "))
            text += f"{key}{maker.blank()}{maker.pick(*'=:')}{maker.blank()}{value}\n"
            text += maker.comment("#;") + "\n"
    return text


def read_ini(path: Path) -> Values:
    parser = configparser.RawConfigParser()
    parser.read_string(path.read_text())
    return [(name, parser.items(name)) for name in parser.sections()]


def toml_entry(maker: Maker, depth: int) -> str:
    key, value = maker.entry(WORDS + ["\n"])
    ways = [json.dumps(value), '"""\\\n  ' + json.dumps(value)[1:-1] + '"""']
    if value == value.strip() or "'" not in value:
        ways.append(f"'''\n{value}'''")
    spelt = maker.pick(*ways[value[0].isspace() * 2:], ways[0])
    if depth < 3 and maker.chance.random() < 0.3:
        table = "{" + ", ".join(toml_entry(maker, depth + 1) for _ in maker.some()) + "}"
        return f"t{maker.count}x{depth} = " + maker.pick(
            table, f"[{maker.comment('#')}\n{table},\n 1_0, 1979-05-27 07:32:00, true,]")
    return maker.pick(key, f'"{key}"', f"d . '{key}'") + f"{maker.blank()}={maker.blank()}{spelt}"


def make_toml(maker: Maker) -> str:
    text = ""
    for _ in maker.some():
        for _ in maker.some():
            text += toml_entry(maker, 0) + maker.comment("#") + "\n"
        text += maker.pick(f"[s{maker.count}]", "[[list]]", f'[ a."b.c".s{maker.count} ]') + "\n"
    return text


def random_tree(maker: Maker, depth: int) -> dict[str, Any]:
    tree: dict[str, Any] = dict(maker.entry(WORDS + ["\n"]) for _ in maker.some())
    if depth < 3 and maker.pick(True, False):
        inner = random_tree(maker, depth + 1)
        tree.update({"inner": inner, "list": [inner, 1, "1", None, "true"]})
    return tree


def make_yaml(maker: Maker) -> str:
    text: str = yaml.safe_dump(
        random_tree(maker, 0), default_flow_style=maker.pick(True, False, None),
        default_style=maker.pick(None, None, '"', "'", "|"), width=maker.pick(20, 80),
        allow_unicode=maker.pick(True, False))
    return f"# {SECRET}\n{text}"


def xml_element(maker: Maker, depth: int) -> str:
    attributes = [maker.entry(WORDS + ["\n"]) for _ in maker.some()]
    text = "<e" + "".join(f" {key}={quoteattr(value)}" for key, value in attributes) + ">"
    for _ in maker.some():
        key, value = maker.entry(WORDS)
        inner = maker.pick(escape(value), f"<![CDATA[{value}]]>")
        text += maker.pick(f"<{key}>{inner}</{key}>", f"<{key} ><!-- {SECRET} -->{inner}</{key}\n>",
                           xml_element(maker, depth + 1) if depth < 2 else "\n")
    return text + "</e>"


def xml_pairs(element: ElementTree.Element) -> Any:
    inner = list(element.attrib.items()) + [(child.tag, xml_pairs(child)) for child in element]
    return inner if element.tag == "e" else element.text


FORMATS: dict[str, tuple[Callable[[Maker], str], Callable[[Path], Any]]] = {
    "gitconfig": (make_git, read_git),
    "npmrc": (make_npmrc, read_npmrc),
    "ini": (make_ini, read_ini),
    "toml": (make_toml, lambda path: pairs(tomllib.loads(path.read_text()))),
    "yaml": (make_yaml, lambda path: pairs(yaml.safe_load(path.read_text()))),
    "xml": (lambda maker: xml_element(maker, 0),
            lambda path: xml_pairs(ElementTree.parse(path).getroot())),
}


def main(name: str, count: int, seed: int) -> None:
    make, read = FORMATS[name]
    files = [Path(f"{number}.{name}").absolute() for number in range(seed, seed + count)]
    copies = Path("copies").absolute()
    copies.mkdir(exist_ok=True)
    for file in files:
        maker = Maker(random.Random(file.name))
        file.write_text(make(maker), newline=maker.ending)
    subprocess.run(["fortify", "exec", "--rw", copies, *(f"--redact={file}" for file in files),
                    "cp", *files, copies], check=True)
    for file in files:
        copy = copies / file.name
        wanted, found = expected(read(file)), read(copy)
        assert found == wanted and SECRET not in copy.read_text(), \
            f"{file.name}:\n{file.read_text()}\ngives:\n{copy.read_text()}\n{wanted}\n{found}"


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
