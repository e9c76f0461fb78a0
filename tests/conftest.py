import logging
import os
import re
import signal
import sys

import pytest

from diktat_cli.workers import get_cpu_count
from tests.support.servers import ServerProcess

# A developer's own settings must not reach the servers and commands under test.
for name in [name for name in os.environ if name.startswith("DIKTAT_")]:
    if name not in ("DIKTAT_FUZZ_ROUNDS", "DIKTAT_COMPILE"):
        del os.environ[name]

# A shell's background job ignores Ctrl-C, and so would the commands that tests send it to.
signal.signal(signal.SIGINT, signal.default_int_handler)


# `make test` and `make fuzz` select these, with only the `test` dependency group installed.
WITHOUT_TOOLS = ("not tools", "fuzz")
TOOL_LIBRARIES = (
    "mcp",
    "open_spiel",
    "pettingzoo",
    "playwright",
    "psycopg",
    "pyspiel",
    "selenium",
)


def pytest_configure(config):
    """Hide the libraries that those runs may lack, so that a stray import fails everywhere."""
    if config.getoption("markexpr") in WITHOUT_TOOLS:
        sys.modules.update(dict.fromkeys(TOOL_LIBRARIES))


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """A test spends about a third of its time waiting for a timer or another process."""
    return get_cpu_count() * 3 // 2


def pytest_ignore_collect(collection_path, config):
    """Only a file with `pytestmark = pytest.mark.tools` may import them at its top."""
    if config.getoption("markexpr") in WITHOUT_TOOLS and collection_path.suffix == ".py":
        source = collection_path.read_text(encoding="utf-8")
        return True if re.search(r"^pytestmark = .*mark\.tools", source, re.MULTILINE) else None
    return None


@pytest.fixture(autouse=True)
def sdk_log_level():
    """A command that a test runs in this process quietens the SDK's log."""
    logging.getLogger("diktat_client").setLevel(logging.NOTSET)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """A `diktat serve` with its defaults, shared by the tests that do it no harm."""
    with ServerProcess(tmp_path_factory.mktemp("server") / "diktat.db") as process:
        yield process


@pytest.fixture(scope="session")
def postgres():
    from tests.support.postgres import PostgresServer  # `make test` lacks its driver.

    with PostgresServer() as server:
        yield server


@pytest.fixture
def url(postgres):
    return postgres.reset_database()
