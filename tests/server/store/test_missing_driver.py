import subprocess
import sys

import pytest


@pytest.mark.parametrize("call", ["create_store(url)", "transfer_store('diktat.db', url)"])
def test_missing_driver_error_names_the_postgres_extra(call):
    code = (
        "import sys; sys.modules['psycopg'] = None; from diktat_server.store import *; "
        f"url = 'postgresql://localhost/db'; {call}"
    )
    process = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=False
    )
    assert (
        "StartupError: A PostgreSQL store needs this package's `postgres` extra" in process.stderr
    )
