import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from diktat_client import Client
from tests.clients.leagues import League
from tests.clients.programs import open_launcher
from tests.clients.projects import LANGUAGES, Project
from tests.clients.relay import Relay
from tests.clients.silence import open_idle_streams


@pytest.fixture(scope="session")
def projects(tmp_path_factory, server):
    """Build each language's project concurrently, and return the projects by language."""
    directory = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        directory = directory.parent
    with League(server.address, max_wait={}) as league, ThreadPoolExecutor() as pool:
        env = {"SERVER": server.address, "LADDER": league.id}
        built_projects = pool.map(lambda name: Project(name, directory, env), LANGUAGES)
        return dict(zip(LANGUAGES, built_projects, strict=True))


@pytest.fixture(params=LANGUAGES)
def language(request):
    return request.param


@pytest.fixture(scope="session")
def silent_watches(projects, tmp_path_factory):
    with open_idle_streams(projects, tmp_path_factory.mktemp("silence")) as watches:
        yield watches


@pytest.fixture
def start_program(projects, tmp_path, request):
    """Yield `start(language, program, *arguments, **env)`, which returns a `Program`.

    `program` is "bot", "ladder" or "probe".
    """
    if any("silent_watches" in test.fixturenames for test in request.session.items):
        request.getfixturevalue("silent_watches")  # Overlap its idle minute with other tests.
    with open_launcher(projects, tmp_path) as start:
        yield start


@pytest.fixture
def client(server):
    with Client(server.address) as client:
        yield client


@pytest.fixture
def relay(server):
    with Relay(server.address) as relay:
        yield relay
