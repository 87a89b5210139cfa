"""Tests against `manage.py serve`, its real workers and a real browser."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.live.desk import Desk
from tests.live.sites import new_site
from tests.needs import program

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """One site for the tests that can share it; each makes its own project and accounts."""
    with new_site(tmp_path_factory.mktemp("site")) as site:
        yield site


@pytest.fixture(scope="session")
def owner(site):
    """A site admin's API client."""
    return site.client("owner", admin=True)


@pytest.fixture(scope="module")
def browser():
    # Not for the whole session: Django's ORM refuses to run beside Playwright's event loop.
    chromium = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def new_page(browser):
    """Opens pages in contexts of their own. `page.errors` collects the console's errors."""
    contexts = []

    def open_page(**options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.errors = []
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        page.on("console", lambda line: line.type == "error" and page.errors.append(line.text))
        return page

    yield open_page
    for context in contexts:
        context.close()


@pytest.fixture
def desk(site, owner, new_page):
    def make(browser=None, **options):
        return Desk(site, owner, new_page(**(browser or {})), **options)

    return make


@pytest.fixture
def site_admin(site, desk):
    made = desk(role="admin")
    site.client(made.name, admin=True)
    return made
