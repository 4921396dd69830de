"""Runs docs/guide.md as its reader would.

An `sh` block is run, and must print the `text` block after it, or nothing if there is none. `exit=N` on that
block gives another exit code than 0. There `…` stands for any text, and a placeholder for whatever it first matched.
"""

import re

from example import BINARY, ROOT, Example

SHOP = "http://127.0.0.1:7411"
PLACEHOLDER = r"\b(?:[A-Z_]+_ID|DIGEST)\b"


def steps(page):
    blocks = re.findall(r"^```(\w*) ?(.*)\n((?:.*\n)*?)```$", page, re.MULTILINE)
    assert {kind for kind, _, _ in blocks} == {"sh", "text"}
    for (kind, mark, text), after in zip(blocks, [*blocks[1:], ("sh", "", "")], strict=True):
        if kind == "text":
            assert after[0] == "sh", f"no command prints {after[2]}"
        elif after[0] == "text":
            yield mark, text, int(after[1].removeprefix("exit=") or 0), after[2]
        else:
            yield mark, text, 0, ""


def pattern(shown):
    exact = re.sub(PLACEHOLDER, lambda name: f"(?P<{name[0]}>[0-9a-f-]+)", re.escape(shown))
    return re.sub(r"(?m)^…\\\n", lambda _: r"(?:.*\n)*?", exact).replace("…", ".+")


def test_the_guide_does_what_it_says(stack, tmp_path):
    reader, known, ran = Example(None, tmp_path, stack), {}, 0

    def filled(text):
        return re.sub(f"{re.escape(SHOP)}|{PLACEHOLDER}", lambda word: known.get(word[0], word[0]), text)

    for mark, script, code, shown in steps((ROOT / "docs/guide.md").read_text()):
        if mark == "background":
            assert script == "interlock shop\n"
            known[SHOP] = reader.listen(BINARY, "shop", "--port", "0").url
            continue
        done = reader.shell(f"set -e\nexec 2>&1\n{filled(script)}")
        printed = re.fullmatch(pattern(filled(shown)), done.stdout)
        assert printed, f"{script}printed:\n{done.stdout}"
        assert done.returncode == code, script
        known |= printed.groupdict()
        ran += 1
    assert ran > 10
    assert [run["status"] for run in reader.runs()] == ["completed", "refused", "refused", "completed"]
