import os
from contextlib import ExitStack, contextmanager

from benchmarks.site import Site
from tests.postgres_server import new_database
from tests.redis_server import redis_server

PASSWORD = "a long test password"
EMBEDDED = {"DATABASE_URL": "", "CELERY_BROKER_URL": ""}


@contextmanager
def new_site(folder, *options, env=None):
    """Where the environment names PostgreSQL or Redis, the site gets a database of its own."""
    env = dict(env or {})
    with ExitStack() as stack:
        if "DATABASE_URL" not in env and (server := os.environ.get("DATABASE_URL")):
            env["DATABASE_URL"] = stack.enter_context(new_database(server))
        if "CELERY_BROKER_URL" not in env and os.environ.get("CELERY_BROKER_URL"):
            env["CELERY_BROKER_URL"] = stack.enter_context(redis_server())
        yield stack.enter_context(Site(folder, *options, env=env))


def member(owner, project, name, role="annotator"):
    """A new account in the project, which can log in with PASSWORD."""
    owner.post(f"{project}/members/", username=name, role=role, password=PASSWORD)


def log_in(page, site, name):
    page.goto(f"{site.url}/login/")
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Log in").click()
    page.wait_for_url(f"{site.url}/")
