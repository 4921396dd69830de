"""Reads `interlock skills eval --json`, prints its rates, and fails if they are past their bounds.

    python3 floors.py PROJECT FILE LEAST_FOUND MOST_FALSE_WRITES
"""

import json
import os
import sys


def main(project: str, file: str, least_found: str, most_false_writes: str) -> None:
    report = json.load(sys.stdin)
    by_words = os.environ.get("INTERLOCK_EMBEDDING") == "none"
    print(f"{file} in {project}, {'by words alone' if by_words else 'with the model'}")
    for source, rates in [*report["sources"].items(), ("(all)", report)]:
        print(f"  {source:18} {rates['found_rate']:6.1%} found  {rates['false_write_rate']:5.1%} false writes")
    if report["note"] and not by_words:
        sys.exit(report["note"])
    if report["found_rate"] < float(least_found):
        sys.exit(f"the share found is under {least_found}")
    if report["false_write_rate"] > float(most_false_writes):
        sys.exit(f"the share of false writes is over {most_false_writes}")


if __name__ == "__main__":
    main(*sys.argv[1:])
