"""A whole game with the default rules, and every page around it, each checked by axe."""

import pytest
from playwright.async_api import expect

from tests.web.browser import DESKTOP, PHONE
from tests.web.tour import visit_all_pages

pytestmark = pytest.mark.tools


@pytest.mark.parametrize(
    ("device", "locale", "expected_heading"),
    [(DESKTOP, "en-GB", "Your tables"), (PHONE, "fr-FR", "Vos tables")],
    ids=["desktop", "phone"],
)
async def test_full_game_by_clicks_has_no_accessibility_or_overflow_error(
    site, device, locale, expected_heading
):
    visitor = await site.visitor(device, locale)
    errors = {}

    async def check_page(name):
        if name not in errors:
            errors[name] = await visitor.get_axe_violations()
            errors[name] += await visitor.get_overflowing_elements()

    played = await visit_all_pages(visitor, check_page, "Prague")

    report = [f"{name}: {error}" for name, page_errors in errors.items() for error in page_errors]
    assert not report, "\n".join(report)
    assert {"first", "send", "spy", "resolve"} <= set(played)
    await expect(visitor("html")).to_have_attribute("lang", locale[:2])
    await expect(visitor(".listings h2").first).to_have_text(expected_heading)
