"""Holds `interlock audit verify` and verify.py to the same answers."""

import json
import random
import re
import subprocess
import sys

import pytest
import verify
from cryptography.hazmat.primitives.serialization import load_pem_private_key

WHOLE = ["waiting", "approved", "talked", "rotated", "erased", "archived", "rekeyed"]
EXPORTS = [*WHOLE, "filtered", "empty", "archive"]


def flaws(history, file, key, extends=None):
    """The line that each verifier names, or None where it accepts the file."""
    words = [str(file), "--key", history.keys[key], *(["--extends", extends] if extends else [])]
    first = json.loads(history.interlock("audit", "verify", "--json", *words, *(["--partly"] if extends else []), exits=None))
    command = [sys.executable, verify.__file__, *words]
    second = subprocess.run(command, cwd=history.folder, capture_output=True, text=True, timeout=120, check=False)
    named = re.search(r"^line (\d+): ", second.stdout, re.MULTILINE)
    assert (second.returncode, second.stderr) == (1 if named else 0, "")
    return None if first["verified"] else first["line"], named and int(named[1])


def lines_of(history, name):
    return (history.folder / name).read_bytes().splitlines()


def save(folder, lines):
    (folder / "copy").write_bytes(b"".join(line + b"\n" for line in lines))
    return folder / "copy"


def relink(lines):
    """Gives the lines with their links worked out again, and the running digest."""
    running, linked = verify.ZEROS, []
    for line in lines:
        running = verify.H(running, line[27:])
        linked.append(b'{"link":"%s",%s' % (running.hex()[:16].encode(), line[27:]))
    return linked, running


def sign_again(history, lines):
    """What the holder of the last key can do to the export `rekeyed`."""
    key = load_pem_private_key((history.folder / "key.pem").read_bytes(), None)
    signature = key.sign(verify.H("interlock export", relink(lines[:-1])[1])).hex()
    old = json.loads(lines[-1])["end"]["signature"]
    return relink([*lines[:-1], lines[-1].replace(old.encode(), signature.encode())])[0]


def change_digit(lines, at, dice):
    digit = dice.choice(list(re.compile(rb"\d").finditer(lines[at], 27)))
    lines[at] = b"%s%d%s" % (lines[at][: digit.start()], (int(digit[0]) + 1) % 10, lines[at][digit.end() :])


def drop(lines, at, _):
    del lines[at]


def repeat(lines, at, _):
    lines.insert(at, lines[at])


def swap(lines, at, _):
    lines[at - 1], lines[at] = lines[at], lines[at - 1]


def cut(lines, at, _):
    del lines[at:]


def test_the_exports_have_what_they_are_named_for(history):
    for name, text in [
        ("talked", b'"name":"conversation/'),
        ("approved", b'"name":"action/10"'),
        ("rotated", b'"successor":"'),
        ("erased", b'"payload":null'),
        ("archived", b'"archive":"'),
    ]:
        assert text in (history.folder / name).read_bytes(), name


@pytest.mark.parametrize("name", EXPORTS)
def test_an_honest_export_verifies(history, name):
    assert flaws(history, name, name) == (None, None)


def test_line_ends_and_a_byte_order_mark_change_nothing(history, tmp_path):
    (tmp_path / "copy").write_bytes(b"\xef\xbb\xbf" + b" \t\r\n\r\n".join(lines_of(history, "talked")))
    assert flaws(history, tmp_path / "copy", "talked") == (None, None)


@pytest.mark.parametrize(
    ("name", "key", "trusted"),
    [("rotated", "waiting", True), ("archive", "waiting", True), ("waiting", "rotated", False), ("rekeyed", "rotated", False)],
)
def test_trust_passes_only_forward_and_by_a_handover(history, name, key, trusted):
    assert [line is None for line in flaws(history, name, key)] == [trusted, trusted]


@pytest.mark.parametrize(
    ("name", "earlier", "extends"),
    [
        *((name, "seal", True) for name in [*WHOLE[1:], "filtered"]),
        ("erased", "talked", True),
        ("talked", "erased", False),
        ("archive", "seal", False),
    ],
)
def test_an_export_extends_only_earlier_seals(history, name, earlier, extends):
    assert [line is None for line in flaws(history, name, name, earlier)] == [extends, extends]


@pytest.mark.parametrize("relinked", [False, True])
@pytest.mark.parametrize("tamper", [change_digit, drop, repeat, swap, cut])
@pytest.mark.parametrize("seed", range(5))
def test_a_tampered_copy_is_refused(history, tmp_path, seed, tamper, relinked):
    dice = random.Random(f"{seed} {tamper.__name__}")
    name = dice.choice(EXPORTS)
    lines = lines_of(history, name)
    kind = [b'"seal"', b'"stream"', b'"record"', b'"record"', b'"end"'][seed]
    tamper(lines, dice.choice([at for at, line in enumerate(lines) if line.startswith(kind, 27)]), dice)
    first, second = flaws(history, save(tmp_path, relink(lines)[0] if relinked else lines), name)
    assert first and second
    # With good links, the line that is named depends on the order of a verifier's checks.
    assert relinked or first == second


def test_signing_again_alone_changes_nothing(history):
    lines = lines_of(history, "rekeyed")
    assert sign_again(history, lines) == lines


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [
        pytest.param(rb'(?m)^.*"action/3".*\n', b"", id="drop a stream"),
        pytest.param("盘点".encode(), b"", id="change a payload"),
        pytest.param(rb'("action/3".*"salt":).*(,"digest":)', rb'\1null,"payload":null\2', id="blank a payload"),
        pytest.param(rb'("action/3".*"at":")2', rb"\g<1>3", id="change a time"),
        pytest.param(rb'("name":"action/3".*"position":)', rb"\g<1>1", id="change a proof"),
        pytest.param(rb'(?m)^((?:.*"action/3".*\n)+)((?:.*"action/4".*\n)+)', rb"\2\1", id="swap two streams"),
    ],
)
def test_the_key_does_not_excuse_a_change_under_a_seal(history, tmp_path, pattern, replacement):
    text, changes = re.subn(pattern, replacement, (history.folder / "rekeyed").read_bytes())
    assert changes
    assert all(flaws(history, save(tmp_path, sign_again(history, text.splitlines())), "rekeyed"))
