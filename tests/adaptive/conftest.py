import pytest

from annotations.adaptive import shortlist
from tests.adaptive.team import Team
from tests.app.conftest import cast  # noqa: F401


@pytest.fixture
def team(cast, monkeypatch):  # noqa: F811
    monkeypatch.setattr(shortlist, "SLOW_SECONDS", 60)  # a busy machine must not change the order
    return Team(cast)
