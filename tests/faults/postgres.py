"""A PostgreSQL server of the suite's own."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from node import ROOT


class Postgres:
    def __init__(self) -> None:
        # Not under pytest's folder, which the server's user could not reach.
        self.folder = Path(tempfile.mkdtemp(prefix="interlock-faults-"))
        self.data = self.folder / "data"
        self.start()

    def close(self) -> None:
        if self.is_running():
            self.crash()
        shutil.rmtree(self.folder)

    def is_running(self) -> bool:
        return (self.data / "postmaster.pid").exists()

    def start(self) -> None:
        if not self.is_running():
            self._cluster("start")

    def stop(self) -> None:
        self._cluster("stop")

    def crash(self) -> None:
        """No checkpoint, and no word to its clients. The next start recovers from the log."""
        self._cluster("run", "pg_ctl", "stop", "--mode", "immediate", "--pgdata", str(self.data))

    def drop_checksums(self) -> None:
        self.stop()
        self._cluster("run", "pg_checksums", "--disable", "--no-sync", "--pgdata", str(self.data))
        self.start()

    def new_database(self, name: str) -> str:
        return self._cluster("database", name)

    def sql(self, database: str, statement: str) -> str:
        return self._cluster("sql", database, statement)

    def _cluster(self, verb: str, *words: str) -> str:
        line = [str(ROOT / "tests/postgres/cluster"), verb, str(self.folder), *words]
        return subprocess.run(line, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()
