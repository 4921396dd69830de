"""Lists the transcripts, or gives one. A transcript's first line is its title."""

import json
import sys
from pathlib import Path


def title(transcript: Path) -> str:
    with transcript.open(encoding="utf-8") as file:
        return file.readline().strip()


def main() -> None:
    # An id is looked up here and never joined to a path.
    transcripts = {path.stem: path for path in sorted(Path("transcripts").glob("*.txt"), reverse=True)}
    if sys.argv[1] == "list":
        print(json.dumps({"meetings": [{"id": name, "title": title(path)} for name, path in transcripts.items()]}))
    elif transcript := transcripts.get(json.load(sys.stdin)["id"]):
        print(json.dumps({"transcript": transcript.read_text(encoding="utf-8")}))
    else:
        print(json.dumps({"declined": "there is no such meeting"}))
        sys.exit(3)


if __name__ == "__main__":
    main()
