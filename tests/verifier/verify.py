"""A second verifier of exports, which follows docs/export-format.md and shares no code with Interlock.

    verify.py FILE --key KEY [--extends FILE]

It exits 0, or 1 with the first line that is wrong.
"""

import argparse
import hashlib
import json
import re
import sys
from collections import Counter, deque
from datetime import UTC, datetime, timedelta
from typing import Any, BinaryIO

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

Json = dict[str, Any]

ZEROS = bytes(32)
HOUR = 3_600_000
LONGEST_LINE = 33 << 20
KINDS = ["definition", "action", "conversation", "run"]
RECORD_FIELDS = ["format", "stream", "seq", "at", "kind", "salt", "payload", "digest", "hash"]
LINE = re.compile(rb'\{"link":"([0-9a-f]{16})","([a-z]+)":(\{.*\})\}')
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)


class Flaw(Exception):
    pass


def require(holds: object, problem: str) -> None:
    if not holds:
        raise Flaw(problem)


def H(*parts: bytes | str) -> bytes:
    raw = (part.encode() if isinstance(part, str) else part for part in parts)
    return hashlib.sha256(b"".join(u64(len(part)) + part for part in raw)).digest()


def u32(number: int) -> bytes:
    return number.to_bytes(4, "big")


def u64(number: int) -> bytes:
    return number.to_bytes(8, "big")


def millis(time: str) -> int:
    return (datetime.fromisoformat(time) - datetime(1970, 1, 1, tzinfo=UTC)) // timedelta(milliseconds=1)


def unhex(text: str) -> bytes:
    require(re.fullmatch("[0-9a-f]*", text), "not lower-case hexadecimal")
    return bytes.fromhex(text)


def check_signature(key: str, signature: str, digest: bytes) -> None:
    try:
        Ed25519PublicKey.from_public_bytes(unhex(key)).verify(unhex(signature), digest)
    except InvalidSignature:
        raise Flaw("the signature is wrong") from None


def seal_hash(seal: Json) -> bytes:
    head = u64(seal["number"]), u64(millis(seal["at"])), unhex(seal["previous"]), u32(seal["heads"])
    return H("interlock seal", *head, unhex(seal["root"]), unhex(seal["key"]), unhex(seal["successor"] or ""))


def root_from(name: str, entry: Json, width: int) -> bytes:
    digest = H("head", name, u64(entry["length"]), unhex(entry["hash"]))
    position, path = entry["position"], deque(map(unhex, entry["path"]))
    require(0 <= position < width, "the position is outside the seal")
    while width > 1:
        if position % 2:
            digest = H("node", path.popleft(), digest)
        elif position + 1 < width:
            digest = H("node", digest, path.popleft())
        position, width = position // 2, (width + 1) // 2
    require(not path, "the path is too long")
    return digest


class Lines:
    """Stands on one line, whose link it has checked. After the last, `kind` is empty."""

    def __init__(self, file: BinaryIO) -> None:
        self.file, self.number = file, 0
        self.before = self.running = ZEROS
        self.kind, self.text = "", b""

    def advance(self) -> None:
        self.kind, line = "", b""
        while not line:
            self.number += 1
            if not (line := self.file.readline(LONGEST_LINE + 1)):
                return
            require(len(line) <= LONGEST_LINE, "the line is too long")
            line = (line.removeprefix(b"\xef\xbb\xbf") if self.number == 1 else line).rstrip(b" \t\r\n\f")
        if not (parts := LINE.fullmatch(line)):
            raise Flaw("not a line of an export")
        self.before, self.running = self.running, H(self.running, line[27:])
        require(parts[1].decode() == self.running.hex()[:16], "the link is wrong")
        self.kind, self.text = parts[2].decode(), parts[3]

    def value(self, kind: str) -> Json:
        require(self.kind == kind, f"expected `{kind}`")
        value: Json = json.loads(self.text.decode())
        return value


class Verifier:
    def __init__(self, lines: Lines, key: str, earlier: Json | None) -> None:
        self.lines, self.key, self.earlier = lines, key, earlier
        self.trees: dict[int, tuple[int, bytes]] = {}
        self.proved: Counter[int] = Counter()
        self.keys: list[str] = []
        self.erasures: set[int] | None = None

    def export(self) -> None:
        self.lines.advance()
        header = self.lines.value("export")
        require(header["format"] == 1, "the format is not 1")
        is_archive = header.get("archive") is not None
        require(not (is_archive and self.earlier), "an archive cannot be held to an earlier seal")
        is_whole = not header["filter"] and not is_archive
        self.erasures = set() if is_whole else None
        self.lines.advance()
        last_seal = self.seals(is_archive)
        self.streams()

        end = self.lines.value("end")
        require(end["seal"] == last_seal, "the closing seal is not the last seal")
        check_signature(last_seal["key"], end["signature"], H("interlock export", self.lines.before))
        if is_whole:
            for number, (heads, _) in self.trees.items():
                require(self.proved[number] == heads, f"a stream of seal {number} is missing")
        self.lines.advance()
        require(not self.lines.kind, "a line follows the end")

    def seals(self, may_skip: bool) -> Json:
        """Gives the last one."""
        number, previous, announced, trusted, extends = 0, ZEROS, None, False, False
        while number == 0 or self.lines.kind == "seal":
            seal = self.lines.value("seal")
            if seal["number"] == number + 1:
                require(unhex(seal["previous"]) == previous, "it does not name the seal before")
            else:
                require(may_skip and seal["number"] > number, "the seal is out of order")
            number, previous = seal["number"], seal_hash(seal)
            check_signature(seal["key"], seal["signature"], previous)
            if announced not in (None, seal["key"]):
                print(f"seal {number} has a key that was not announced")
            if seal["key"] not in self.keys[-1:]:
                require(seal["key"] not in self.keys, "the key had been retired")
                self.keys.append(seal["key"])
            trusted = seal["key"] == self.key or (trusted and seal["key"] == announced)
            announced = seal["successor"] or seal["key"]
            extends |= self.earlier is not None and previous == seal_hash(self.earlier)
            self.trees[number] = seal["heads"], unhex(seal["root"])
            self.lines.advance()
        require(trusted, "the key does not vouch for the last seal")
        require(extends or not self.earlier, "the earlier seal is not in the chain")
        return seal

    def streams(self) -> None:
        last = (-1, 0, "")
        while self.lines.kind == "stream":
            stream = self.lines.value("stream")
            kind, own_name = stream["name"].split("/")
            place = KINDS.index(kind), int(own_name) if kind == "action" else 0, own_name
            require(place > last, "the stream is out of order")
            last = place
            self.proofs(stream["name"], stream["sealed"])
            if stream.get("archive") is None:
                self.records(stream["name"], stream["sealed"])
            else:
                require(kind in ("conversation", "run"), "this cannot be archived")
            self.lines.advance()

    def proofs(self, name: str, sealed: list[Json]) -> None:
        require(sealed, "the stream is in no seal")
        seal = length = 0
        for entry in sealed:
            require(entry["seal"] > seal and entry["length"] > length, "the proofs do not rise")
            seal, length = entry["seal"], entry["length"]
            heads, root = self.trees[seal]
            require(root_from(name, entry, heads) == root, f"seal {seal} does not have this stream")
            self.proved[seal] += 1

    def records(self, name: str, sealed: list[Json]) -> None:
        previous, start, blanks = ZEROS, 0, 0
        for entry in sealed:
            for seq in range(start, entry["length"]):
                self.lines.advance()
                record = self.lines.value("record")
                previous = self.record(record, name, seq, previous)
                blanks += record["salt"] is None
                if self.earlier and entry["seal"] > self.earlier["number"] and not name.startswith("definition/"):
                    require(millis(record["at"]) >= millis(self.earlier["at"]) - HOUR, "the record is backdated")
            require(previous == unhex(entry["hash"]), f"seal {entry['seal']} has another record")
            start = entry["length"]
        is_erased = record["kind"] == "erased" and record["payload"] is not None
        require(blanks == (start - 1 if is_erased else 0), "the blanks do not fit an erasure")
        if self.erasures is not None and name.startswith("action/"):
            self.erasures |= {int(name.removeprefix("action/"))} if record["kind"] == "customer_erased" else set()
        elif self.erasures is not None and is_erased:
            require(record["payload"]["erasure"] in self.erasures, "the erasure has no action")
        if name.startswith("definition/"):
            require(name == f"definition/{H(record['payload']['source']).hex()}", "the source has another digest")

    def record(self, record: Json, name: str, seq: int, previous: bytes) -> bytes:
        """Gives its hash."""
        require(list(record) == RECORD_FIELDS, "these are not the fields of a record")
        require((record["format"], record["stream"], record["seq"]) == (1, name, seq), "the record is out of place")
        digest = unhex(record["digest"])
        if record["salt"] is not None or record["payload"] is not None:
            payload = self.lines.text.partition(b',"payload":')[2].rpartition(b',"digest":')[0]
            require(H(unhex(record["salt"]), payload) == digest, "the payload does not fit its digest")
        found = H(u32(1), name, u64(seq), u64(millis(record["at"])), record["kind"], digest, previous)
        require(found == unhex(record["hash"]), "the record does not fit its hash")
        return found


def seal_in(path: str) -> Json:
    with open(path, encoding="utf-8-sig") as file:
        last = json.loads(deque(filter(str.strip, file), maxlen=1)[0])
    seal: Json = last["end"]["seal"] if "end" in last else last
    return seal


def main() -> int:
    parser = argparse.ArgumentParser(description="Verify an export of Interlock.")
    parser.add_argument("file", type=argparse.FileType("rb"))
    parser.add_argument("--key", required=True, type=str.lower)
    parser.add_argument("--extends", type=seal_in, metavar="FILE")
    args = parser.parse_args()
    lines = Lines(args.file)
    try:
        Verifier(lines, args.key, args.extends).export()
    except (Flaw, *MALFORMED) as error:
        print(f"line {lines.number}: {error if isinstance(error, Flaw) else f'malformed: {error!r}'}")
        return 1
    print("verified")
    return 0


if __name__ == "__main__":
    sys.exit(main())
