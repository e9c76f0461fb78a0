"""Saves a screenshot of each phase: `python -m tests.web.screenshots DIRECTORY [en|fr] [phone]`."""

import asyncio
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.servers import ServerProcess
from tests.web.browser import DESKTOP, PHONE, open_site
from tests.web.tour import visit_all_pages


async def capture_screenshots(output_directory, locale, size):
    with (
        TemporaryDirectory() as temporary_directory,
        ServerProcess(Path(temporary_directory, "diktat.db")) as server,
    ):
        async with open_site(server) as site:
            visitor = await site.visitor(PHONE if size == "phone" else DESKTOP, locale)

            async def take_screenshot(name):
                await visitor.page.screenshot(
                    path=Path(output_directory, f"{size}-{locale}-{name}.png")
                )

            await visit_all_pages(visitor, take_screenshot, "Velvet")


def main(output_directory, locale="en", size="desktop"):
    asyncio.run(capture_screenshots(output_directory, locale, size))


if __name__ == "__main__":
    main(*sys.argv[1:])
