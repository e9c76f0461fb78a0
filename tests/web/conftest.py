import subprocess
from pathlib import Path

import pytest
import pytest_asyncio
from filelock import FileLock

ROOT = Path(__file__).parents[2]
WEB = ROOT / "clients" / "web"


@pytest.fixture(scope="session")
def web_directory():
    """Install the web client's npm packages, and return its source directory."""
    with FileLock(WEB / ".install.lock"):
        subprocess.run(["make", "-s", "web-packages"], cwd=ROOT, check=True)
    return WEB


def pytest_itemcollected(item):
    """Run a module's async tests in one event loop, because they share a browser."""
    if pytest_asyncio.is_async_test(item):
        item.add_marker(pytest.mark.asyncio(loop_scope="module"), append=False)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def chromium(web_directory):
    from tests.web.browser import open_chromium  # `make test` reads this file without Playwright.

    async with open_chromium() as browser:
        yield browser


@pytest_asyncio.fixture(loop_scope="module")
async def site(server, chromium):
    from tests.web.browser import open_site

    async with open_site(server, chromium) as opened:
        yield opened
