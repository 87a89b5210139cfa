from contextlib import contextmanager

from benchmarks.site import Site

PASSWORD = "a long test password"


@contextmanager
def new_site(folder, *options, env=None):
    with Site(folder, *options, env=env) as site:
        yield site


def member(owner, project, name, role="annotator"):
    """A new account in the project, which can log in with PASSWORD."""
    owner.post(f"{project}/members/", username=name, role=role, password=PASSWORD)


def log_in(page, site, name):
    page.goto(f"{site.url}/login/")
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Log in").click()
    page.wait_for_url(f"{site.url}/")
