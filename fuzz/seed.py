"""Fills fuzz/corpus from the project's own files."""

import hashlib
import json
import random
import re
import struct
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
STORES = ROOT / "crates/runtime/tests/stores"
SEGMENT_HEADER, FRAME_HEADER = 36, 32


def files(*patterns: str) -> Iterator[bytes]:
    for pattern in patterns:
        for path in sorted(ROOT.glob(pattern)):
            if "node_modules" not in path.parts:
                yield path.read_bytes()


def segments() -> Iterator[bytes]:
    """Each journal up to the end of each of its first frames."""
    for segment in files("crates/runtime/tests/stores/*/journal/0000000001.seg"):
        end = SEGMENT_HEADER
        while end < min(len(segment), 16_000):
            end += FRAME_HEADER + struct.unpack_from("<I", segment, end + 20)[0]
            yield segment[:end]


def histories() -> Iterator[bytes]:
    """`recovery` makes a history and its harms out of any bytes."""
    return (random.Random(seed).randbytes(160) for seed in range(20))


def templates() -> Iterator[bytes]:
    for text in files("workflows/*.yaml", "tools.yaml", "examples/*/workflows/*.yaml"):
        yield from re.findall(rb": (.*\$\{\{.*)", text)
    for text in files("crates/spec/src/expr/tests/*.rs"):
        for case in re.findall(rb"^ +(\S.*?) => ", text, re.MULTILINE):
            yield case if b"${{" in case else b"${{ " + case + b" }}"


def skills() -> Iterator[bytes]:
    """Without their bodies, and without the other skills that they would need to load."""
    for text in files("skills/**/SKILL.md", "examples/*/skills/*/SKILL.md", "crates/cli/starter/skills/*/SKILL.md"):
        frontmatter = text.split(b"\n---\n")[0] + b"\n"
        entries = re.findall(rb"^\w.*\n(?: .*\n)*", frontmatter, re.MULTILINE)
        alone = [entry for entry in entries if not entry.startswith((b"dependencies", b"excludes"))]
        yield b"---\n" + b"".join(alone) + b"---\nBody.\n"
        for entry in entries[2:]:
            yield b"---\nname: a\ndescription: Use when: asked\n" + entry + b"---\nBody.\n"


def exports() -> Iterator[bytes]:
    """An archive, and each stream of an export: alone, and with the definitions that it is replayed under."""
    yield from files("crates/runtime/tests/stores/0.4.0/archive/*.jsonl")
    *lines, end = (STORES / "0.4.0/export.jsonl").read_bytes().splitlines(keepends=True)
    parts = [b""]
    for line in lines:
        if "stream" in json.loads(line):
            parts.append(b"")
        parts[-1] += line
    head, *streams = parts
    names = [json.loads(stream.splitlines()[0])["stream"]["name"].encode() for stream in streams]
    for stream in streams:
        yield head + stream + end
        named = [it for name, it in zip(names, streams) if name.startswith(b"definition/") and name[11:] in stream]
        yield head + b"".join(named) + stream + end


def batches() -> Iterator[bytes]:
    for text in files("examples/nightly/refunds.csv"):
        yield text
        yield b"sep=;\n" + text.replace(b",", b";").replace(b".", b",")
    yield b'subject,order_id,amount,urgent,day,tags,address.floor\nc-1,7,"$1,200.50",yes,31/01/2027,[1],2\nTotal,,1200.50\n'
    yield b'{"subject": "c-1", "input": {"order_id": "7", "amount": 1.50}}\n'


if __name__ == "__main__":
    makers = {
        "batch": batches,
        "export": exports,
        "frontmatter": skills,
        "recovery": histories,
        "segment": segments,
        "template": templates,
    }
    for target, make in makers.items():
        folder = ROOT / "fuzz/corpus" / target
        folder.mkdir(parents=True, exist_ok=True)
        for seed in make():
            (folder / hashlib.sha256(seed).hexdigest()[:16]).write_bytes(seed)
