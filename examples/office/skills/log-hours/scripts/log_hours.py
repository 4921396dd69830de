"""Adds an entry to a person's timesheet, once for each key."""

import hashlib
import json
import os
import sys
from pathlib import Path

DATA = Path("/data")


def save(timesheet: Path, text: str) -> None:
    """Replaces the file whole, so that a kill leaves the old entries or the new."""
    draft = timesheet.with_suffix(".draft")
    with draft.open("w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(timesheet)


def sync_folder() -> None:
    folder = os.open(DATA, os.O_RDONLY)
    os.fsync(folder)
    os.close(folder)


def main() -> None:
    # Hours are kept as text, so that no digit passes through a float.
    args = json.load(sys.stdin, parse_float=str, parse_int=str)
    key = os.environ["INTERLOCK_KEY"]
    # The tool's lock lets one run at a time at a timesheet.
    timesheet = DATA / f"{hashlib.sha256(args['person'].encode()).hexdigest()}.json"
    entries: list[dict[str, str]] = json.loads(timesheet.read_bytes()) if timesheet.exists() else []
    if all(entry["key"] != key for entry in entries):
        entries.append({**args, "key": key})
        save(timesheet, json.dumps(entries, ensure_ascii=False, indent=1))
    # For a repeat too: the first attempt may have been killed just before this.
    sync_folder()
    print(json.dumps({"entry": [entry["key"] for entry in entries].index(key) + 1}))


if __name__ == "__main__":
    main()
