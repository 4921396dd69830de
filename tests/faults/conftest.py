import uuid
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pytest
from bank import Bank
from deployment import Deployment
from postgres import Postgres


@pytest.fixture
def bank() -> Iterator[Bank]:
    with closing(Bank()) as bank:
        yield bank


@pytest.fixture
def embedded(tmp_path: Path, bank: Bank) -> Iterator[Deployment]:
    """One node on the embedded store."""
    with closing(Deployment(tmp_path, tmp_path / "store", bank)) as deployment:
        deployment.add_node()
        yield deployment


@pytest.fixture(scope="session")
def postgres() -> Iterator[Postgres]:
    with closing(Postgres()) as postgres:
        yield postgres


@pytest.fixture
def database() -> str:
    return f"store_{uuid.uuid4().hex}"


@pytest.fixture
def cluster(tmp_path: Path, bank: Bank, postgres: Postgres, database: str) -> Iterator[Deployment]:
    """Three nodes on PostgreSQL."""
    # A test that failed may have left it stopped.
    postgres.start()
    with closing(Deployment(tmp_path, postgres.new_database(database), bank)) as deployment:
        for _ in range(3):
            deployment.add_node()
        yield deployment
