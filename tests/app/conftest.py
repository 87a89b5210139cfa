"""A fixed cast around one project. Jobs are performed by `cast.work()`, as a worker would."""

import pytest

from tests.app.cast import Cast


@pytest.fixture
def cast(db):
    return Cast()
