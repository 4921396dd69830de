"""Adds up a person's hours between two days."""

import hashlib
import json
import sys
from collections import defaultdict
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import NoReturn

DATA = Path("/data")


def decline(why: str) -> NoReturn:
    print(json.dumps({"declined": why}))
    sys.exit(3)


def main() -> None:
    args: dict[str, str] = json.load(sys.stdin)
    try:
        first = date.fromisoformat(args["day"])
        last = date.fromisoformat(args.get("last_day", args["day"]))
    except ValueError:
        decline("there is no such day")
    if last < first:
        decline("the last day is before the first")

    timesheet = DATA / f"{hashlib.sha256(args['person'].encode()).hexdigest()}.json"
    entries: list[dict[str, str]] = json.loads(timesheet.read_bytes()) if timesheet.exists() else []
    hours: defaultdict[str, Decimal] = defaultdict(Decimal)
    for entry in entries:
        if first <= date.fromisoformat(entry["day"]) <= last:
            hours[entry["project"]] += Decimal(entry["hours"])

    # Quarters of an hour are exact as floats.
    projects = [{"project": name, "hours": float(hours[name])} for name in sorted(hours)]
    print(json.dumps({"total": float(sum(hours.values())), "projects": projects}))


if __name__ == "__main__":
    main()
