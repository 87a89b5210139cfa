import pytest

from tests.adaptive.team import Team
from tests.app.conftest import cast  # noqa: F401


@pytest.fixture
def team(cast):  # noqa: F811
    return Team(cast)
