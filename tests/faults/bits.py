"""Damage to a file, which is put right afterwards so that the judge can read everything."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def flipped(path: Path, pattern: bytes, match: int = -1) -> Iterator[int]:
    """The lowest bit of a match's last byte. Gives its offset."""
    offset = [*re.finditer(pattern, path.read_bytes())][match].end() - 1
    flip(path, offset)
    try:
        yield offset
    finally:
        flip(path, offset)


def flip(path: Path, offset: int) -> None:
    with path.open("r+b") as file:
        file.seek(offset)
        [byte] = file.read(1)
        file.seek(offset)
        file.write(bytes([byte ^ 1]))
