import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BINARY = os.environ.get("INTERLOCK_BIN", ROOT / "target/debug/interlock")


class Project:
    """A project folder and the binary. JSON is YAML, so its files are written as JSON."""

    def __init__(self, folder):
        self.folder = folder
        self.tools = {}
        self.env = {"PATH": os.environ["PATH"], "HOME": str(folder.parent), "TOKEN": "tok-0123456789"}
        self.write("interlock.yaml", "")

    def write(self, path, content):
        path = self.folder / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))

    def add_tool(self, name, effect, **keys):
        """With a workflow of the same name, which calls it and gives its result."""
        rules = {"lock": name, "requires": []} if effect == "write" else {}
        self.tools[name] = {"effect": effect, "timeout": "60s", **rules, **keys}
        self.write("tools.yaml", self.tools)
        step = {"id": "it", "call": name, "with": "${{ input }}", "refusal": "No."}
        workflow = {"name": name, "version": "1.0.0", "input": keys.get("input", {}), "steps": [step]}
        self.write(f"workflows/{name}.yaml", {**workflow, "output": "${{ steps.it }}"})

    def start(self, *words, **options):
        command = [BINARY, "--project", self.folder, "--json", *words]
        return subprocess.Popen(command, env=self.env, stdout=subprocess.PIPE, text=True, **options)

    def ask(self, *words):
        with self.start(*words) as process:
            try:
                return json.loads(process.communicate(timeout=120)[0])
            finally:
                process.kill()

    def run(self, workflow, subject="e-17", **fields):
        return self.ask("run", workflow, "--subject", subject, "--input", json.dumps(fields))

    def output(self, workflow, **fields):
        run = self.run(workflow, **fields)
        assert run["status"] == "completed", self.journal()[-3000:]
        return run["output"]

    def journal(self):
        segments = (self.folder / ".interlock/journal").glob("*.seg")
        return b"".join(path.read_bytes() for path in segments).replace(b"\0", b"").decode(errors="replace")


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture
def office(project):
    leftovers = shutil.ignore_patterns("data", ".interlock")
    shutil.copytree(ROOT / "examples/office", project.folder, ignore=leftovers, dirs_exist_ok=True)
    return project
