"""A copy of an example, and the binary at work in it."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = os.path.abspath(os.environ.get("INTERLOCK_BIN", ROOT / "target/debug/interlock"))
# Only a test that fails waits this long.
PATIENCE = 120


def eventually(look):
    """Gives the first true value of `look()`."""
    deadline = time.monotonic() + PATIENCE
    while not (seen := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return seen


def kill(process):
    """SIGKILL for a process that `Example.spawn` started, and for its children."""
    if process.poll() is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


class Example:
    def __init__(self, name, folder, stack):
        """With no name, its folder is empty."""
        self.folder, self.stack = folder / (name or "empty"), stack
        leftovers = shutil.ignore_patterns(".interlock", "node_modules", "__pycache__")
        if name:
            shutil.copytree(ROOT / "examples" / name, self.folder, ignore=leftovers)
        else:
            self.folder.mkdir()
        programs = folder / "bin"
        programs.mkdir()
        (programs / "interlock").symlink_to(BINARY)
        self.env = {"PATH": f"{programs}:{os.environ['PATH']}", "HOME": str(folder), "INTERLOCK_EMBEDDING": "none"}

    def edit(self, path, old, new):
        """Changes the copy, as to shorten a wait."""
        file = self.folder / path
        text = file.read_text()
        assert old in text, f"{path} has no {old!r}"
        file.write_text(text.replace(old, new))

    def spawn(self, *command, **options):
        """Any program, in the folder. It is killed when the test ends."""
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, **options}
        process = subprocess.Popen(command, cwd=self.folder, env=self.env, text=True, process_group=0, **options)
        self.stack.enter_context(process)
        self.stack.callback(kill, process)
        return process

    def listen(self, *command):
        """A server whose first line holds its address, which becomes the process's `url`."""
        process = self.spawn(*command)
        line = process.stdout.readline()
        address = re.search(r"http://127\.0\.0\.1:\d+", line)
        assert address, f"{command} printed {line!r}"
        process.url = address[0]
        return process

    def serve(self):
        return self.listen(BINARY, "serve", "--listen", "127.0.0.1:0")

    def start(self, *words):
        """A command that is left running."""
        return self.spawn(BINARY, "--json", *words)

    def finish(self, *command):
        process = self.spawn(*command, stderr=subprocess.PIPE)
        output, errors = process.communicate(timeout=PATIENCE)
        return subprocess.CompletedProcess(command, process.returncode, output, errors)

    def command(self, *words):
        """Gives `returncode`, `stdout` and `stderr`."""
        return self.finish(BINARY, *words)

    def shell(self, script):
        """The same for lines of bash, which find `interlock` on their path."""
        return self.finish("bash", "-c", script)

    def ask(self, *words):
        """Gives a command's JSON."""
        done = self.command("--json", *words)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    def start_run(self, workflow, subject, fields, *flags):
        return self.start("run", workflow, "--subject", subject, "--input", json.dumps(fields), *flags)

    def run(self, workflow, subject, fields, *flags):
        return self.ask("run", workflow, "--subject", subject, "--input", json.dumps(fields), *flags)

    def runs(self):
        return self.ask("runs", "list")

    def show(self, run):
        return self.ask("runs", "show", run["id"])

    def ended(self, run):
        """Gives the run once a server has taken it as far as it goes without a person."""
        return eventually(lambda: (now := self.show(run))["status"] not in ("running", "waiting") and now)

    def decide(self, run, decision="approve", by="fin-1"):
        """Votes on the run's only card, and gives the run."""
        [card] = run["approvals"]
        return self.ask("approvals", decision, card["id"], "--digest", card["digest"], "--as", by, "--role", card["role"])

    def journal(self):
        segments = (self.folder / ".interlock/journal").glob("*.seg")
        return b"".join(path.read_bytes() for path in segments).replace(b"\0", b"").decode(errors="replace")

    def readme_blocks(self):
        """The README's blocks of shell commands."""
        return re.findall(r"^```sh\n(.*?)^```", (self.folder / "README.md").read_text(), re.DOTALL | re.MULTILINE)
