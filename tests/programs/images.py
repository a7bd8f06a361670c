#!/usr/bin/python3
"""images.py layout DIR CONFIG LAYER...: an OCI layout with that JSON as "config", and those tars.
images.py random DIR SEED BASE: one with random layers on BASE. Prints what /r must then hold."""
import gzip
import hashlib
import io
import json
import platform
import random
import sys
import tarfile
from pathlib import Path
from typing import Any

TYPE = "application/vnd.oci.image."


def add_blob(top: Path, kind: str, data: bytes) -> dict[str, Any]:
    digest = hashlib.sha256(data).hexdigest()
    (top / "blobs/sha256" / digest).write_bytes(data)
    return {"mediaType": TYPE + kind, "digest": f"sha256:{digest}", "size": len(data)}


def write_layout(top: Path, config: object, layers: list[bytes]) -> None:
    (top / "blobs/sha256").mkdir(parents=True, exist_ok=True)
    whole = {"os": "linux", "architecture": {"x86_64": "amd64"}.get(platform.machine(), "arm64"),
             "config": config, "rootfs": {"type": "layers", "diff_ids": [
                 f"sha256:{hashlib.sha256(layer).hexdigest()}" for layer in layers]}}
    manifest = {"schemaVersion": 2, "mediaType": TYPE + "manifest.v1+json",
                "config": add_blob(top, "config.v1+json", json.dumps(whole).encode()),
                "layers": [add_blob(top, "layer.v1.tar+gzip", gzip.compress(layer, 1, mtime=0))
                           for layer in layers]}
    entry = add_blob(top, "manifest.v1+json", json.dumps(manifest).encode())
    (top / "index.json").write_text(json.dumps({"schemaVersion": 2, "manifests": [entry]}))
    (top / "oci-layout").write_text('{"imageLayoutVersion": "1.0.0"}')


def drop(tree: dict[str, str], prefix: str) -> None:
    for path in [each for each in tree if (each + "/").startswith(prefix)]:
        del tree[path]


def add_entry(archive: tarfile.TarFile, path: str, kind: str, owner: int) -> None:
    entry = tarfile.TarInfo(path)
    entry.type = {"d": tarfile.DIRTYPE, "f": tarfile.REGTYPE, "l": tarfile.SYMTYPE}[kind]
    entry.uid, entry.gid, entry.mode, entry.linkname = owner, owner, 0o700, "/etc"
    archive.addfile(entry)


def change(chance: random.Random, archive: tarfile.TarFile, tree: dict[str, str], top: str) -> None:
    """Changes the directory TOP, both in a layer and in the TREE of what must come of it."""
    owner = chance.choice([0, 7, 65534])
    add_entry(archive, top, "d", owner)
    if chance.random() < 0.2 or not tree.get(top, "").startswith("d"):
        add_entry(archive, f"{top}/.wh..wh..opq", "f", 0)
        drop(tree, top + "/")
    tree[top] = f"d {owner}"
    for name in chance.sample("abcd", 2):
        path, kind = f"{top}/{name}", chance.choice("ddflw" if len(top) < 6 else "flw")
        if kind == "d":
            change(chance, archive, tree, path)
        if kind == "d" or (kind == "w" and path not in tree):
            continue
        drop(tree, path + "/")
        add_entry(archive, f"{top}/.wh.{name}" if kind == "w" else path, kind.replace("w", "f"), 7)
        if kind != "w":
            tree[path] = f"{kind} 7"


def write_random(top: Path, seed: int, base: bytes) -> None:
    chance = random.Random(seed)
    tree: dict[str, str] = {}
    layers = [base]
    for _ in range(6):
        buffer = io.BytesIO()
        with tarfile.open(fileobj=buffer, mode="w") as archive:
            change(chance, archive, tree, "r")
        layers.append(buffer.getvalue())
    write_layout(top, {}, layers)
    for path, what in sorted(tree.items()):
        print(f"/{path} {what}")


if sys.argv[1] == "layout":
    write_layout(Path(sys.argv[2]), json.loads(sys.argv[3]),
                 [Path(each).read_bytes() for each in sys.argv[4:]])
else:
    write_random(Path(sys.argv[2]), int(sys.argv[3]), Path(sys.argv[4]).read_bytes())
